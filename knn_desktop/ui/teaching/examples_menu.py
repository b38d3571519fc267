"""The Examples menu, and opening an example's pages. The files are first read when the menu is."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu, QVBoxLayout, QWidget

from knn_desktop.engine.errors import InputError, Progress
from knn_desktop.figures.staging import Staging
from knn_desktop.project import Project
from knn_desktop.ui.canvas.tools import TOOLS
from knn_desktop.ui.controls import action
from knn_desktop.ui.labels import plain_caption
from knn_desktop.ui.questions import ask_for_path

if TYPE_CHECKING:
    from knn_desktop.examples.example_file import Example, Page
    from knn_desktop.ui.teaching.guide import Guide
    from knn_desktop.ui.window import Window

GUIDE_WIDTH = 330


class Examples(QObject):
    def __init__(self, window: Window, menu: QMenu) -> None:
        super().__init__(window)
        self._window, self._document, self._menu = window, window.document, menu
        self.guide: Guide | None = None
        self._hides_answer = False
        self._widths: list[int] = []
        self._side = QWidget()
        self._column = QVBoxLayout(self._side)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(0)
        window.sides.replaceWidget(window.sides.indexOf(window.left), self._side)
        self._column.addWidget(window.left)
        window.left.show()
        menu.addSeparator()
        menu.addAction(action(self, "&Open an Example File…", self._choose))
        window.files.example_given.connect(self.open)
        menu.aboutToShow.connect(self._fill)
        self._document.opened.connect(self.leave)

    def open(self, path: Path, number: int = 0) -> None:
        """The file is read again for every page, so that its author sees each change."""

        def work(progress: Progress) -> tuple[Example, Project]:
            from knn_desktop.examples.example_file import read_example
            from knn_desktop.examples.pages import page_project

            example = read_example(path)
            if number >= len(example.pages):
                raise InputError(f"“{path.name}” no longer has a page {number + 1}.")
            return example, page_project(example, number, progress)

        def done(result: tuple[Example, Project]) -> None:
            self._window.files.after_saving(lambda: self._show(*result, number))

        self._document.jobs.start("open", work, done, title="Opening the example")

    def stage(self, staging: Staging) -> None:
        self._hides_answer = staging.hides_answer
        if self.guide:
            self.guide.hide_answer(staging.hides_answer)

    def leave(self) -> None:
        if self.guide is not None and self.guide.example is not None:
            self.guide.show_page(None)
            self._make_room(False)
            self._window.sides.setSizes(self._widths)

    def _choose(self) -> None:
        ask_for_path(self._window, "Open an Example", "Examples (*.toml)", self.open)

    def _fill(self) -> None:
        from knn_desktop.examples.example_file import EXAMPLES, SAMPLES, read_example, shipped

        self._menu.aboutToShow.disconnect(self._fill)
        first = self._menu.actions()[0]
        for folder in (EXAMPLES, SAMPLES):
            self._menu.insertSeparator(first)
            for path in shipped(folder):
                with self._document.refusals():
                    title = plain_caption(read_example(path).title)
                    self._menu.insertAction(first, action(self, title, partial(self.open, path)))

    def _show(self, example: Example, project: Project, number: int) -> None:
        window, guide = self._window, self.guide or self._build_guide()
        was_open, guide.example = guide.example is not None, None  # so that opening does not fold it away
        self._document.open(project, example.title)
        guide.show_page(example, number)
        if not was_open:
            self._widths = left, middle, right = window.sides.sizes()
            self._make_room(True)
            window.sides.setSizes([GUIDE_WIDTH, left + middle - GUIDE_WIDTH, right])
        with self._document.refusals():
            self._set_up(example.pages[number])
        window.canvas.setFocus()

    def _set_up(self, page: Page) -> None:
        from knn_desktop.figures.experiments import EXPERIMENTS

        drawer = self._window.drawer
        steps: list[tuple[str, list[str], Callable[[str], object]]] = [
            ("tool", list(TOOLS), lambda tool: self._document.set_brush(tool=tool)),
            ("tab", list(drawer.tabs), drawer.open),
            ("experiment", list(EXPERIMENTS), lambda key: drawer.open("Experiments").choose(key)),  # type: ignore[attr-defined]
        ]
        for tab in drawer.tabs.values():
            if tab.isChecked():
                tab.trigger()
        for key, choices, take in steps:
            if key in page and page[key] not in choices:
                raise InputError(f"There is no {key} “{page[key]}”. Choose from {', '.join(choices)}.")
            if key in page:
                take(page[key])

    def _build_guide(self) -> Guide:
        from knn_desktop.ui.teaching.guide import Guide

        guide = self.guide = Guide(self._document)
        guide.hide_answer(self._hides_answer)
        guide.close_button.clicked.connect(self.leave)
        guide.turned.connect(self._turn)
        self._column.insertWidget(0, guide, 1)
        return guide

    def _turn(self, number: int) -> None:
        if self.guide and self.guide.example:
            self.open(self.guide.example.path, number)

    def _make_room(self, for_guide: bool) -> None:
        """Under the text, the legend and the layers stand side by side."""
        assert self.guide is not None
        self.guide.setVisible(for_guide)
        self._window.left.lay_out(for_guide)
        self._column.activate()  # so that the splitter knows the new least width
