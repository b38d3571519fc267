"""The actions for a class: comparing settings, presenting, generating points and adding noise."""

from functools import partial

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication, QSplitter

from knn_desktop.document.document import Document
from knn_desktop.document.edits.settings import add_panel, choose_panel, stop_comparing
from knn_desktop.figures.presentation import PresentationStyle
from knn_desktop.project import PANEL_NAMES
from knn_desktop.ui.files import Files
from knn_desktop.ui.teaching.compare_panels import ComparePanels
from knn_desktop.ui.teaching.data_dialogs import GenerateDialog, NoiseDialog
from knn_desktop.ui.widgets.controls import action

TYPE_SCALE, MARK_SCALE = 1.3, 1.5
"""In presentation mode."""


class Teaching(QObject):
    def __init__(self, document: Document, files: Files, panels: ComparePanels, sides: QSplitter) -> None:
        super().__init__(sides)
        self._document, self._panels, self._sides = document, panels, sides
        self._usual_font, self._usual_width = QApplication.font(), 0
        self.compare = action(self, "", partial(add_panel, document), "C")
        self.next_panel = action(self, "Choose the Ne&xt Panel", self._choose_next_panel, "N")
        self.stop = action(self, "&Stop Comparing", partial(stop_comparing, document), "Shift+C")
        self.enlarge = action(self, "Prese&ntation Mode", self._resize, "F5", tip="Enlarge type and marks")
        self.hide_answer = action(
            self, "&Hide the Answer", self._present, "H", tip="Hide votes, neighbors and distances"
        )
        for each in (self.enlarge, self.hide_answer):
            each.setCheckable(True)
        window = sides.window()
        self.generate = action(
            self, "&Generate…", lambda: GenerateDialog(document, window, files.after_saving).open(), "Ctrl+G"
        )
        self.add_noise = action(self, "Add N&oise…", lambda: NoiseDialog(document, window).open())
        document.changed.connect(self._enable)
        self._enable()

    def leave_presentation(self) -> None:
        if self.enlarge.isChecked():
            self.enlarge.trigger()
            self._widen_settings(self._usual_width)

    def _enable(self) -> None:
        count = len(self._document.project.panels)
        self.compare.setText("&Compare Settings" if count == 1 else "&Compare One More")
        self.compare.setEnabled(count < len(PANEL_NAMES))
        for each in (self.next_panel, self.stop):
            each.setEnabled(count > 1)

    def _choose_next_panel(self) -> None:
        project = self._document.project
        choose_panel(self._document, (project.panel + 1) % len(project.panels))

    def _resize(self) -> None:
        scale, font = TYPE_SCALE if self.enlarge.isChecked() else 1, QFont(self._usual_font)
        if self.enlarge.isChecked():
            self._usual_width = self._sides.sizes()[-1]
        font.setPointSizeF(font.pointSizeF() * scale)
        QApplication.setFont(font)
        self._present()
        # Once the panels have told the splitter their new minimum widths.
        QTimer.singleShot(0, self, lambda: self._widen_settings(round(self._usual_width * scale)))

    def _widen_settings(self, width: int) -> None:
        *left, middle, right = self._sides.sizes()
        self._sides.setSizes([*left, middle + right - width, width])

    def _present(self) -> None:
        hides = self.hide_answer.isChecked()
        self._document.hide_answer(hides)
        self._panels.stage(PresentationStyle(MARK_SCALE if self.enlarge.isChecked() else 1, hides))
