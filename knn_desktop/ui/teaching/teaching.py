"""The actions for a class: comparing settings, hiding the answer, generating points and adding noise."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from knn_desktop.document.document import Document
from knn_desktop.document.edits.settings import add_panel, choose_panel, stop_comparing
from knn_desktop.project import PANEL_NAMES
from knn_desktop.ui.files import Files
from knn_desktop.ui.teaching.data_dialogs import GenerateDialog, NoiseDialog
from knn_desktop.ui.widgets.controls import action


class Teaching(QObject):
    def __init__(self, document: Document, files: Files, window: QWidget) -> None:
        super().__init__(window)
        self._document = document
        self.compare = action(self, "", partial(add_panel, document), "C")
        self.compare_copy = action(
            self, "Compare &with the Same k", partial(add_panel, document, True), "Ctrl+D"
        )
        self.next_panel = action(self, "Choose the Ne&xt Panel", self._choose_next_panel, "N")
        self.stop = action(self, "&Stop Comparing", partial(stop_comparing, document), "Shift+C")
        self.hide_answer = action(
            self, "&Hide the Answer", self._hide, "H", tip="Hide votes, neighbors and distances"
        )
        self.hide_answer.setCheckable(True)
        self.generate = action(
            self, "&Generate…", lambda: GenerateDialog(document, window, files.after_saving).open(), "Ctrl+G"
        )
        self.add_noise = action(self, "Add N&oise…", lambda: NoiseDialog(document, window).open())
        document.changed.connect(self._enable)
        document.hiding_changed.connect(lambda: self.hide_answer.setChecked(document.hides_answer))
        self._enable()

    def _enable(self) -> None:
        count = len(self._document.project.panels)
        self.compare.setText("&Compare Settings" if count == 1 else "&Compare One More")
        for each in (self.compare, self.compare_copy):
            each.setEnabled(count < len(PANEL_NAMES))
        for each in (self.next_panel, self.stop):
            each.setEnabled(count > 1)

    def _choose_next_panel(self) -> None:
        project = self._document.project
        choose_panel(self._document, (project.panel + 1) % len(project.panels))

    def _hide(self) -> None:
        self._document.hide_answer(self.hide_answer.isChecked())
