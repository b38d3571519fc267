"""A HeatMap on screen."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from knn_desktop.figures.heat_map import HeatMap
from knn_desktop.ui import theme
from knn_desktop.ui.canvas.painting import as_image
from knn_desktop.ui.canvas.steering import ARROWS
from knn_desktop.ui.labels import describe, plain_tip

STRIP = 7
WIDEST_NAME = 110


class HeatView(QWidget):
    picked = Signal(int, int)
    """Two places in the matrix."""

    def __init__(self) -> None:
        super().__init__()
        self.heat: HeatMap | None = None
        self.pair: tuple[int, int] | None = None
        self._image, self._names_width = QImage(), 0
        describe(self, "Heat map of the distances", "Click, or use the arrow keys, to pick a pair of rows")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(140, 60)

    def show_heat(self, heat: HeatMap) -> None:
        self.heat, pixels = heat, heat.pixels()
        self._image = as_image(pixels, QImage.Format.Format_RGB32).copy()
        widths = [self.fontMetrics().horizontalAdvance(band.name) + 8 for band in heat.bands]
        self._names_width = min(max(widths, default=0), WIDEST_NAME)
        self.update()

    @property
    def square(self) -> QRectF:
        side = min(self.height() - STRIP, self.width() - self._names_width - STRIP) - 2
        return QRectF(self.width() - side - 2, STRIP, side, side)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.heat is None or not len(self.heat.rows):
            return
        square, metrics = self.square, self.fontMetrics()
        cell, free = square.width() / len(self.heat.rows), 0.0
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, cell < 1)
            painter.drawImage(square, self._image)
            for name, color, start, stop in self.heat.bands:
                begin, length = start * cell, (stop - start) * cell
                painter.fillRect(QRectF(square.left() + begin, 0, length, STRIP - 2), QColor(color))
                painter.fillRect(
                    QRectF(square.left() - STRIP, STRIP + begin, STRIP - 2, length), QColor(color)
                )
                top = min(STRIP + begin + (length - metrics.height()) / 2, self.height() - metrics.height())
                if top >= free:
                    free = top + metrics.height() - 2
                    label = metrics.elidedText(name, Qt.TextElideMode.ElideRight, self._names_width - 4)
                    box = QRectF(0, top, square.left() - STRIP - 4, metrics.height())
                    painter.drawText(box, Qt.AlignmentFlag.AlignRight, label)
            if self.pair is not None:
                middle = square.topLeft() + QPointF(self.pair[1] + 0.5, self.pair[0] + 0.5) * cell
                reach = max(cell / 2, 4)
                for color, width in ((theme.LIGHT.ink, 4), (theme.LIGHT.paper, 2)):
                    painter.setPen(QPen(QColor(color), width))
                    painter.drawRect(QRectF(middle.x() - reach, middle.y() - reach, 2 * reach, 2 * reach))

    def _pair_at(self, position: QPointF) -> tuple[int, int] | None:
        square = self.square
        if self.heat is None or not len(self.heat.rows) or not square.contains(position):
            return None
        count = len(self.heat.rows)
        offset = (position - square.topLeft()) * (count / square.width())
        return min(int(offset.y()), count - 1), min(int(offset.x()), count - 1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if pair := self._pair_at(event.position()):
            self.picked.emit(*pair)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.heat is None or not len(self.heat.rows) or event.key() not in ARROWS:
            event.ignore()
            return
        moved = zip(self.pair or (0, 0), reversed(ARROWS[Qt.Key(event.key())]), strict=True)
        self.picked.emit(*(min(max(at + step, 0), len(self.heat.rows) - 1) for at, step in moved))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.heat and (pair := self._pair_at(QPointF(event.pos()))):
            first, second = (self.heat.names[place] for place in pair)
            text = f"{first} and {second}: {self.heat.values[pair]:.4g}"
            QToolTip.showText(event.globalPos(), plain_tip(text), self)
            return True
        return super().event(event)
