"""Words that float over the plot: the verdict at the probe, and the name of the row under the pointer."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen

from knn_desktop.ui.widgets.labels import scaled_font
from knn_desktop.ui.widgets.painting import ScreenFrame
from knn_desktop.ui.widgets.theme import Theme, translucent

PADDING, GAP = 8, 22
"""The gap leaves room for the name of a row beside the point."""
FARTHEST = 110
"""A callout clears its marks only while that keeps it this near."""


@dataclass(frozen=True)
class Callout:
    at: tuple[float, float]
    title: str
    detail: str = ""
    color: str | None = None
    clears: tuple[float, float] = (0, 0)
    """The lowest and highest y of the marks that it should not cover, from its own."""
    scale: float = 1.0
    is_under: bool = False
    marks: tuple[tuple[float, float], ...] = ()
    """Where it cannot clear them all, it takes the side that covers fewer of these."""

    def box(self, frame: ScreenFrame) -> QRectF:
        """Returns its place: above or under its marks, and on the other side if the plot ends there."""
        bold, plain = (QFontMetrics(scaled_font(self.scale, bold)) for bold in (True, False))
        width = bold.horizontalAdvance(self.title) + plain.horizontalAdvance(self._detail) + 2 * PADDING
        height, (x, y) = bold.height() + 6, frame.to_screen(*self.at)
        below, above = (abs(reach) / frame.unit[1] for reach in self.clears)
        over = y - (above if above < FARTHEST else 0) - GAP - height
        under = y + (below if below < FARTHEST else 0) + GAP
        left = max(min(x - width / 2, frame.width - width - 2), 2)
        upper, lower = (QRectF(left, top, width, height) for top in (over, under))
        spots = [QPointF(*frame.to_screen(*mark)) for mark in self.marks]

        def covered(box: QRectF) -> int:
            return sum(map(box.adjusted(-PADDING, -PADDING, PADDING, PADDING).contains, spots))

        prefers_lower = self.is_under or covered(lower) < covered(upper)
        return lower if over < 0 or (prefers_lower and lower.bottom() < frame.height) else upper

    @property
    def _detail(self) -> str:
        return f"  {self.detail}" if self.detail else ""

    def paint(self, painter: QPainter, frame: ScreenFrame, theme: Theme) -> None:
        if not QRectF(0, 0, frame.width, frame.height).contains(QPointF(*frame.to_screen(*self.at))):
            return
        box = self.box(frame)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(self.color or theme.muted), 1.5 if self.color else 1))
        painter.setBrush(translucent(theme.paper, 0.88))
        painter.drawRoundedRect(box, 7, 7)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        words = box.adjusted(PADDING, 0, 0, 0)
        for text, is_title in ((self.title, True), (self._detail, False)):
            painter.setFont(scaled_font(self.scale, is_title))
            painter.setPen(QColor(theme.ink if is_title else theme.muted))
            painter.drawText(words, Qt.AlignmentFlag.AlignVCenter, text)
            words.adjust(painter.fontMetrics().horizontalAdvance(text), 0, 0, 0)
