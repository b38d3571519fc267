"""The key to a picture's lines and shadings, as a column or as wrapped lines."""

from dataclasses import replace

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from knn_desktop.figures.key import REGION, Entries
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.painting import sprite

SYMBOL_SIDE, GAP, USUAL_LINE = 22, 10, 14
LARGEST = 1.3
"""Of a symbol's scale."""


class PlotKey(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.entries: Entries = ()
        self.is_column = True
        self.setAccessibleName("Key")

    def show_entries(self, entries: Entries) -> None:
        self.entries = entries
        self.setAccessibleDescription(", ".join(name for name, _ in entries))
        self.update()

    def size_for(self, width: int, is_column: bool) -> QSize:
        # A column has room for the usual entries, so that the plot stays put as the first points are added.
        usual = self._side + 2 + self.fontMetrics().horizontalAdvance(REGION) + GAP
        whole = QRect(0, 0, usual, 1) if self.entries else QRect()
        for box in self._boxes(width, is_column):
            whole |= box
        return whole.size()

    @property
    def _side(self) -> int:
        """Of a symbol's square, which grows with the type."""
        return round(SYMBOL_SIDE * max(self.fontMetrics().height() / USUAL_LINE, 1))

    def _boxes(self, width: int, is_column: bool) -> list[QRect]:
        metrics, boxes = self.fontMetrics(), list[QRect]()
        height = metrics.height() + (8 if is_column else 3)
        for name, _ in self.entries:
            box = QRect(0, 0, self._side + 2 + metrics.horizontalAdvance(name) + GAP, height)
            if boxes and not is_column and boxes[-1].right() + box.width() < width:
                box.moveTo(boxes[-1].right() + 1, boxes[-1].top())
            elif boxes:
                box.moveTop(boxes[-1].bottom() + 1)
            boxes.append(box)
        return boxes

    def paintEvent(self, event: QPaintEvent) -> None:
        colors = theme.current()
        with QPainter(self) as painter:
            painter.setPen(QColor(colors.muted))
            for (name, symbol), box in zip(
                self.entries, self._boxes(self.width(), self.is_column), strict=True
            ):
                small = replace(symbol, scale=min(symbol.scale, LARGEST) * self._side / SYMBOL_SIDE)
                image = sprite(small, colors, self.devicePixelRatioF(), self._side)
                painter.drawPixmap(box.left(), box.top() + (box.height() - self._side) // 2, image)
                painter.drawText(box.adjusted(self._side + 2, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, name)
