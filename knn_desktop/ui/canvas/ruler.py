"""A pyqtgraph axis that shows a Scene's Axis."""

import html

import pyqtgraph as pg
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QApplication

from knn_desktop.figures.axis import Axis
from knn_desktop.ui.theme import Theme


class Ruler(pg.AxisItem):
    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=4)
        self.enableAutoSIPrefix(False)
        self.setStyle(hideOverlappingLabels=False, textFillLimits=[(0, 10)], tickAlpha=255)
        self._is_upright = side == "left"
        self._metrics = QFontMetrics(QApplication.font())
        self._shown: tuple[Axis, Theme] | None = None
        self._ticks: tuple[float, float, float] | None = None
        self._label_width = 0

    def show_axis(self, axis: Axis, theme: Theme) -> None:
        metrics = QFontMetrics(QApplication.font())
        if (axis, theme) != self._shown or metrics != self._metrics:
            self._metrics = metrics
            self.setStyle(tickFont=QApplication.font())
            self.label.setFont(QApplication.font())
            self._shown = axis, theme
            self.release_width()
            self.setPen(theme.rule)
            self.setTextPen(theme.muted)
            self.setLabel(html.escape(axis.title) or " ", color=theme.ink)
            if not self._is_upright:
                self.setHeight(2 * self._metrics.height() + 12)

    def release_width(self) -> None:
        self._ticks, self._label_width = None, 0

    def show_range(self, low: float, high: float, length: float) -> None:
        if self._shown is None or self._ticks == (low, high, length):
            return
        self._ticks, axis = (low, high, length), self._shown[0]
        most = int(length / (24 if axis.lanes and self._is_upright else 60))
        if self._is_upright:  # a short one still has room for a few
            most = max(most, min(int(length / 30), 5))
        ticks = axis.ticks(low, high, most)
        while not self._is_upright and most > 2 and len(ticks) * (self._widest(ticks) + 12) > length:
            most -= 1
            ticks = axis.ticks(low, high, most)
        self.setRange(low, high)
        self.setTicks([ticks])
        # It only widens, and starts with room to spare, so that panning does not jiggle the plot.
        if self._is_upright and self._widest(ticks) >= self._label_width:
            self._label_width = self._widest(ticks) + (
                1 if axis.lanes else self._metrics.horizontalAdvance("−0")
            )
            self.setWidth(self._label_width + self._metrics.height() + 14)

    def _widest(self, ticks: list[tuple[float, str]]) -> int:
        return max((self._metrics.horizontalAdvance(label) for _, label in ticks), default=0)
