"""Draws a Scene. It knows nothing of the pointer."""

import html
import math
from collections.abc import Callable
from dataclasses import replace
from weakref import WeakKeyDictionary

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QMargins, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QGraphicsWidget, QStyleOptionGraphicsItem, QWidget

from knn_desktop.document.jobs import Jobs
from knn_desktop.figures.axis import Axis
from knn_desktop.figures.drawing import SMALLEST_LABELS, Drawing, Part, resized
from knn_desktop.figures.scene import Scene
from knn_desktop.project import View
from knn_desktop.ui.canvas.callouts import Callout
from knn_desktop.ui.canvas.live_clouds import LiveClouds
from knn_desktop.ui.canvas.live_map import LiveMap, MapRequest
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.painting import ScreenFrame
from knn_desktop.ui.widgets.theme import Theme

MARGINS = QMargins(6, 0, 14, 4)
SMALLEST_PLOT = 20
USUAL_SIDE = 480
"""Marks have their own size in a plot as large as a square of this side."""
MARK_SCALES = (0.6, 1.6)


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
        self._title: object = None

    def show_axis(self, axis: Axis, theme: Theme) -> None:
        metrics = QFontMetrics(QApplication.font())
        if (axis, theme) != self._shown or metrics != self._metrics:
            self._metrics = metrics
            self.setStyle(tickFont=QApplication.font())
            self.label.setFont(QApplication.font())
            self._shown = axis, theme
            self.release_width()
            self.setPen(pg.mkPen(None))
            self.setTickPen(theme.rule)
            self.setTextPen(theme.muted)
            if not self._is_upright:
                self.setHeight(2 * self._metrics.height() + 12)

    def release_width(self) -> None:
        self._ticks, self._label_width = None, 0

    def show_range(self, low: float, high: float, length: float) -> None:
        if self._shown is None or self._ticks == (low, high, length):
            return
        self._ticks, (axis, theme) = (low, high, length), self._shown
        title = self._metrics.elidedText(axis.title, Qt.TextElideMode.ElideRight, int(length))
        if (title, theme, self._metrics) != self._title:
            self._title = title, theme, self._metrics
            self.setLabel(html.escape(title) or " ", color=theme.ink)
            self.resizeEvent()  # which centers it
        most = int(length / self._metrics.height() / (1.7 if axis.lanes and self._is_upright else 3.8))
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
                1 if axis.lanes else self._metrics.horizontalAdvance("−")
            )
            self.setWidth(self._label_width + self._metrics.height() + 14)

    def _widest(self, ticks: list[tuple[float, str]]) -> int:
        return max((self._metrics.horizontalAdvance(label) for _, label in ticks), default=0)


class PlotArea(pg.GraphicsWidget):
    """The rectangle between the rulers. It paints in screen points, since Qt's transforms lose precision
    on coordinates as large as timestamps."""

    def __init__(self, paint: Callable[[QPainter], None]) -> None:
        super().__init__()
        self._paint = paint

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        painter.setClipRect(self.rect())
        self._paint(painter)


class SceneView(pg.GraphicsLayoutWidget):
    def __init__(self, jobs: Jobs, key: str = "map") -> None:
        super().__init__()
        self.picture: Scene | None = None
        self.overlay: Drawing = ()
        """Drawn on top, and not part of any figure."""
        self.pointer_marks: Drawing = ()
        """The same, at their own size."""
        self.callouts: dict[str, Callout | None] = {}
        self.notice = ""
        """Written in the middle."""
        self.in_motion = False
        self.room_scale = 1.0
        """How much larger marks are than the plot's size calls for, to be seen across a room."""
        self._resized: tuple[float, WeakKeyDictionary[Part, Part]] = 1.0, WeakKeyDictionary()
        self.live_map = LiveMap(jobs, key, self)
        self._clouds = LiveClouds(jobs, key, self)
        for layer in (self.live_map, self._clouds):
            layer.changed.connect(self.redraw)
        self.area: QGraphicsWidget = PlotArea(self._paint)
        self.x_ruler, self.y_ruler = Ruler("bottom"), Ruler("left")
        self.ci.setSpacing(0)
        self._margins = QMargins()
        self.ci.addItem(self.y_ruler, 0, 0)
        self.ci.addItem(self.area, 0, 1)
        self.ci.addItem(self.x_ruler, 1, 1)
        self.setAcceptDrops(False)  # or it would take them before the window
        self.setBackground(theme.current().paper)

    @property
    def frame(self) -> ScreenFrame | None:
        if self.picture is None:
            return None
        width, height = max(self.area.size().width(), 1), max(self.area.size().height(), 1)
        view = self.picture.view
        return ScreenFrame(view.filling(width, height), width, height, self.devicePixelRatioF(), view)

    @property
    def mark_scale(self) -> float:
        """Marks shrink in a small plot and grow in a large one, in steps."""
        side = math.sqrt(self.area.size().width() * self.area.size().height())
        scale = min(max((side / USUAL_SIDE) ** 0.55, MARK_SCALES[0]), MARK_SCALES[1])
        return round(scale * self.room_scale, 1)

    def _at_mark_scale(self, drawing: Drawing) -> Drawing:
        """A part that lasts keeps its copy, or a large table would be stamped again in every frame."""
        if (scale := self.mark_scale) == 1:
            return drawing
        if scale != self._resized[0]:
            self._resized = scale, WeakKeyDictionary()
        copies = self._resized[1]
        copies.update({part: resized(part, scale) for part in drawing if part not in copies})
        return tuple(copies[part] for part in drawing)

    def to_area(self, position: QPointF) -> QPointF:
        """Converts a position from the widget's coordinates to the plot's."""
        return position - self.area.scenePos()

    def show_scene(self, scene: Scene | None) -> None:
        before, self.picture = self.picture, scene
        if (
            scene is None
            or scene.map is None
            or (before is not None and before.projection.axes != scene.projection.axes)
        ):
            self.live_map.forget()
            self._clouds.forget()
        self._lay_out()
        self.redraw()

    def redraw(self) -> None:
        """Repaints the plot. The rulers ask for that themselves when they change."""
        self.viewport().update(self.area.geometry().toAlignedRect())

    def _lay_out(self) -> None:
        self.x_ruler.setOpacity(self.picture is not None)
        self.y_ruler.setOpacity(self.picture is not None)
        if self.picture is None:
            return
        self.x_ruler.show_axis(self.picture.x_axis, theme.current())
        self.y_ruler.show_axis(self.picture.y_axis, theme.current())
        # The upright ruler's labels set its width, and so the area's.
        for _ in range(3):
            width = self.y_ruler.maximumWidth()
            self._shape_plot(self.picture.view)
            self.ci.layout.activate()
            frame = self.frame
            assert frame is not None
            self.y_ruler.show_range(*frame.view.y, frame.height)
            self.x_ruler.show_range(*frame.view.x, frame.width)
            if self.y_ruler.maximumWidth() == width:
                break

    def _shape_plot(self, view: View) -> None:
        """Centers a plot of the view's own shape, so that units stay equal and the axes are not padded."""
        least = MARGINS + QMargins(0, self.fontMetrics().height() // 2, 0, 0)  # for the top tick's label
        inner = self.viewport().size().shrunkBy(least)
        width = max(inner.width() - int(self.y_ruler.maximumWidth()), SMALLEST_PLOT)
        height = max(inner.height() - int(self.x_ruler.maximumHeight()), SMALLEST_PLOT)
        plot_width, plot_height = view.size_in(width, height)
        across, up = width - round(plot_width), height - round(plot_height)
        margins = least + QMargins(across // 2, up // 2, across - across // 2, up - up // 2)
        if margins != self._margins:
            self._margins = margins
            self.ci.setContentsMargins(margins.left(), margins.top(), margins.right(), margins.bottom())
            self.viewport().update()
        # Margins for a larger room may have made it grow, and it never shrinks by itself.
        self.ci.setGeometry(QRectF(self.viewport().rect()))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None:  # pyqtgraph passes None while the view is being built
            self.y_ruler.release_width()
            self._lay_out()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "area"):
            self.setBackground(theme.current().paper)
            self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        scene, frame, colors = self.picture, self.frame, theme.current()
        if scene is not None and frame is not None:
            drawing = self._at_mark_scale((*scene.under, *scene.rows, *scene.over, *self.overlay))
            self._clouds.ask((*drawing, *self.pointer_marks), frame, colors)
            if scene.map is not None:
                self.live_map.ask(MapRequest(scene.map, frame, colors), self.in_motion)
        super().paintEvent(event)

    def _paint(self, painter: QPainter) -> None:
        scene, frame, colors = self.picture, self.frame, theme.current()
        if scene is not None and frame is not None:
            self.live_map.paint(painter, frame, colors)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            painter.setPen(QColor(colors.rule))
            painter.drawRect(QRectF(0, 0, frame.width - 1, frame.height - 1))
            self._clouds.paint(painter, frame, colors)
            shrinking = min(max(self.mark_scale / self.room_scale, SMALLEST_LABELS), 1.2)
            for callout in filter(None, self.callouts.values()):
                replace(callout, scale=callout.scale * shrinking).paint(painter, frame, colors)
        if self.notice:
            painter.setFont(self.font())
            painter.setPen(QColor(colors.muted))
            box = QRectF(self.area.rect()).adjusted(40, 0, -40, 0)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.notice)
