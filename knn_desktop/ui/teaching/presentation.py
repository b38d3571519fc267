"""For a room: larger type and marks, and an answer that stays hidden until a key is pressed."""

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication, QSplitter

from knn_desktop.figures.staging import Staging
from knn_desktop.ui.controls import action

TYPE_SCALE, MARK_SCALE = 1.3, 1.5


class Presentation(QObject):
    changed = Signal(Staging)

    def __init__(self, sides: QSplitter) -> None:
        super().__init__(sides)
        self._sides, self._usual_width = sides, 0
        self._usual_font = QApplication.font()
        self.enlarge = action(self, "Prese&ntation Mode", self._resize, "F5", tip="Enlarge type and marks")
        self.hide_answer = action(
            self, "&Hide the Answer", self._follow, "H", tip="Hide votes, neighbors and distances"
        )
        for each in (self.enlarge, self.hide_answer):
            each.setCheckable(True)

    def leave(self) -> None:
        if self.enlarge.isChecked():
            self.enlarge.trigger()
            self._widen_settings(self._usual_width)

    def _resize(self) -> None:
        scale, font = TYPE_SCALE if self.enlarge.isChecked() else 1, QFont(self._usual_font)
        if self.enlarge.isChecked():
            self._usual_width = self._sides.sizes()[-1]
        font.setPointSizeF(font.pointSizeF() * scale)
        QApplication.setFont(font)
        self._follow()
        # Once the panels have told the splitter their new least widths.
        QTimer.singleShot(0, self, lambda: self._widen_settings(round(self._usual_width * scale)))

    def _widen_settings(self, width: int) -> None:
        left, middle, right = self._sides.sizes()
        self._sides.setSizes([left, middle + right - width, width])

    def _follow(self) -> None:
        self.changed.emit(
            Staging(MARK_SCALE if self.enlarge.isChecked() else 1, self.hide_answer.isChecked())
        )
