"""Draws a Chart."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from knn_desktop.engine.runtime.arrays import Floats
from knn_desktop.figures.charts import Chart
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.labels import describe
from knn_desktop.ui.widgets.painting import ScreenFrame, paint_drawing

Align = Qt.AlignmentFlag
KEY = 14
"""The length of a line in the legend."""
REACH = 10
"""How near to a point a click must be."""


class ChartView(QWidget):
    pressed = Signal(QPointF)
    pointed = Signal(float)
    """The x under the pointer, while its button is down."""
    released = Signal()
    dragged = Signal(QPointF)
    """The pointer in the widget, while its button is down."""

    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        describe(self, name, tip)
        self.chart: Chart | None = None
        self.setMinimumSize(170, 130)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # the plot last clicked is the first to be exported

    def show_chart(self, chart: Chart | None) -> None:
        self.chart = chart
        self.update()

    def pictures(self) -> dict[str, object]:
        """Returns the chart by name, for export."""
        return {self.accessibleName(): self.chart} if self.chart else {}

    def to_widget(self, x: float, y: float) -> QPointF:
        """Where a point of the chart lies in the widget."""
        area, frame = self._layout()
        return area.topLeft() + QPointF(*frame.to_screen(x, y))

    def point_at(self, spot: QPointF, x: Floats, y: Floats, reach: float = REACH) -> int | None:
        """Returns which of these points of the chart is nearest to a spot in the widget, if any is near."""
        area, frame = self._layout()
        left, top = frame.to_screen(x, y)
        distances = np.hypot(left + area.left() - spot.x(), top + area.top() - spot.y())
        return int(distances.argmin()) if len(distances) and distances.min() <= reach else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.pressed.emit(event.position())
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.chart is not None and event.buttons() & Qt.MouseButton.LeftButton:
            area, frame = self._layout()
            self.dragged.emit(event.position())
            self.pointed.emit(frame.to_plane(event.position().x() - area.left(), 0.0)[0])

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.released.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        colors = theme.current()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colors.paper))
            if self.chart is None:
                return
            painter.setFont(self.small_font)
            area, frame = self._layout()
            self._paint_legend(painter, self.chart)
            painter.translate(area.topLeft())
            self._paint_axes(painter, self.chart, frame, area.left())
            painter.setClipRect(QRectF(0, 0, frame.width, frame.height))
            paint_drawing(painter, self.chart.drawing, frame, colors)

    @property
    def small_font(self) -> QFont:
        """A font a little smaller than the window's."""
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * 0.9)
        return font

    def _layout(self) -> tuple[QRectF, ScreenFrame]:
        assert self.chart is not None
        chart, metrics = self.chart, QFontMetrics(self.small_font)
        line = metrics.height()
        top = max((key.y() + line for key in self._keys(chart)), default=4) + 4
        height = max(self.height() - top - 2 * line - 6, 1)
        labels = [label for _, label in chart.y_axis.ticks(*chart.view.y, int(height / 28))]
        left = line + 10 + max(map(metrics.horizontalAdvance, [*labels, "000"]))
        area = QRectF(left, top, max(self.width() - left - 12, 1), height)
        return area, ScreenFrame(chart.view, area.width(), area.height(), self.devicePixelRatioF())

    def _keys(self, chart: Chart) -> list[QPointF]:
        """The top left corner of each entry in the legend, which wraps."""
        corners: list[QPointF] = []
        at, metrics = QPointF(8, 3), QFontMetrics(self.small_font)
        for name, _ in chart.legend:
            width = KEY + 4 + metrics.horizontalAdvance(name)
            if corners and at.x() + width > self.width():
                at = QPointF(8, at.y() + metrics.height())
            corners.append(at)
            at = at + QPointF(width + 10, 0)
        return corners

    def _paint_legend(self, painter: QPainter, chart: Chart) -> None:
        colors, metrics = theme.current(), painter.fontMetrics()
        for (name, line), corner in zip(chart.legend, self._keys(chart), strict=True):
            style = Qt.PenStyle.DashLine if line.dashed else Qt.PenStyle.SolidLine
            painter.setPen(QPen(theme.translucent(line.color or colors.ink, line.opacity), line.width, style))
            middle = corner + QPointF(0, metrics.height() / 2)
            painter.drawLine(middle, middle + QPointF(KEY, 0))
            painter.setPen(QColor(colors.ink))
            shown = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, self.width() - KEY - 14)
            painter.drawText(corner + QPointF(KEY + 4, metrics.ascent()), shown)

    def _paint_axes(self, painter: QPainter, chart: Chart, frame: ScreenFrame, left: float) -> None:
        colors, line = theme.current(), painter.fontMetrics().height()
        grid = theme.translucent(colors.rule, 0.45)
        for x, label in chart.x_axis.ticks(*chart.view.x, int(frame.width / 42)):
            at = frame.to_screen(x, 0.0)[0]
            painter.fillRect(QRectF(round(at), 0, 1, frame.height), grid)
            painter.setPen(QColor(colors.muted))
            at = min(at, self.width() - left - painter.fontMetrics().horizontalAdvance(label) / 2 - 1)
            painter.drawText(QRectF(at - 50, frame.height + 2, 100, line), Align.AlignCenter, label)
        for y, label in chart.y_axis.ticks(*chart.view.y, int(frame.height / 28)):
            at = frame.to_screen(0.0, y)[1]
            painter.fillRect(QRectF(0, round(at), frame.width, 1), grid)
            painter.setPen(QColor(colors.muted))
            painter.drawText(QRectF(-left, at - line / 2, left - 4, line), Align.AlignRight, label)
        painter.setPen(QColor(colors.ink))
        # A title that is wider than the plot reaches left, under the y labels.
        width = max(painter.fontMetrics().horizontalAdvance(chart.x_axis.title) + 2, frame.width)
        below = QRectF(frame.width - width, frame.height + line + 2, width, line)
        painter.drawText(below, Align.AlignCenter, chart.x_axis.title)
        painter.rotate(-90)
        painter.drawText(
            QRectF(-frame.height - 50, 2 - left, frame.height + 100, line),
            Align.AlignCenter,
            chart.y_axis.title,
        )
        painter.rotate(90)
