"""Puts this folder's parts into the window. The larger ones are imported on first use."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from knn_desktop.document.settings import add_panel, choose_panel, stop_comparing
from knn_desktop.figures.staging import Staging
from knn_desktop.project import PANEL_NAMES
from knn_desktop.ui.controls import action
from knn_desktop.ui.teaching.examples import Examples
from knn_desktop.ui.teaching.examples_menu import ExamplesMenu
from knn_desktop.ui.teaching.presentation import Presentation

if TYPE_CHECKING:
    from knn_desktop.document.document import Document
    from knn_desktop.ui.window import Window


def experiments_tab(document: Document) -> QWidget:
    from knn_desktop.ui.teaching.experiments_tab import ExperimentsTab

    return ExperimentsTab(document)


class Teaching(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, document = window, window.document
        self.examples = Examples(window)
        ExamplesMenu(document, window.menus["Examples"], self.examples.open)
        self.presentation = Presentation(window.sides)
        self.presentation.changed.connect(self._stage)

        self.compare = action(self, "", partial(add_panel, document), "C")
        self.next_panel = action(self, "Choose the Ne&xt Panel", self._choose_next_panel, "N")
        self.stop = action(self, "&Stop Comparing", partial(stop_comparing, document), "Shift+C")
        generate = action(self, "&Generate…", self._generate, "Ctrl+G")
        for title, actions in (
            ("View", [self.compare, self.next_panel, self.stop]),
            ("View", [self.presentation.enlarge, self.presentation.hide_answer]),
            ("Data", [generate, action(self, "Add N&oise…", self._add_noise)]),
        ):
            window.menus[title].addSeparator()
            window.menus[title].addActions(actions)
        document.changed.connect(self._refresh)
        self._refresh()

    def leave(self) -> None:
        """Back to the usual layout, which is the one to remember."""
        self.presentation.leave()
        self.examples.leave()

    def _stage(self, staging: Staging) -> None:
        self._window.document.hide_answer(staging.hides_answer)
        self._window.panels.stage(staging)
        self._window.right.hide_answer(staging.hides_answer)

    def _refresh(self) -> None:
        count = len(self._window.document.project.panels)
        self.compare.setText("&Compare Settings" if count == 1 else "&Compare One More")
        self.compare.setEnabled(count < len(PANEL_NAMES))
        for each in (self.next_panel, self.stop):
            each.setEnabled(count > 1)

    def _choose_next_panel(self) -> None:
        document = self._window.document
        choose_panel(document, (document.project.panel + 1) % len(document.project.panels))

    def _generate(self) -> None:
        from knn_desktop.ui.teaching.dialogs import GenerateDialog

        GenerateDialog(self._window.document, self._window, self._window.files.after_saving).open()

    def _add_noise(self) -> None:
        from knn_desktop.ui.teaching.dialogs import NoiseDialog

        NoiseDialog(self._window.document, self._window).open()
