"""For a room: larger type and marks, and an answer that stays hidden until a key is pressed."""

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication, QSplitter

from knn_desktop.figures.staging import Staging
from knn_desktop.ui.controls import action
from knn_desktop.ui.labels import plain_label
from knn_desktop.ui.panels.right_side import RightSide

TYPE_SCALE, MARK_SCALE = 1.3, 1.5


class Presentation(QObject):
    changed = Signal(Staging)

    def __init__(self, sides: QSplitter, right: RightSide) -> None:
        super().__init__(sides)
        self._sides, self._usual_width = sides, 0
        self._vote, self._usual_font = right.vote, QApplication.font()
        self.enlarge = action(self, "Prese&ntation Mode", self._resize, "F5", tip="Enlarge type and marks")
        self.hide_answer = action(
            self, "&Hide the Answer", self._follow, "H", tip="Show only the rows and the probe"
        )
        for each in (self.enlarge, self.hide_answer):
            each.setCheckable(True)
        self.question = plain_label("What will the probe's answer be? Press H to see it.", wraps=True)
        self.question.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.question.hide()
        right.layout().addWidget(self.question, 1)  # type: ignore[union-attr, call-arg]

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
        is_hidden = self.hide_answer.isChecked()
        self._vote.setVisible(not is_hidden)
        self.question.setVisible(is_hidden)
        self.changed.emit(Staging(MARK_SCALE if self.enlarge.isChecked() else 1, is_hidden))
