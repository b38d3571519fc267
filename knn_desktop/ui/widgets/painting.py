"""Maps the plane to the screen, and paints a Drawing there with Qt."""

from dataclasses import dataclass, replace
from functools import lru_cache
from math import ceil
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from pyqtgraph.functions import arrayToQPolygonF
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPainterPath, QPen, QPixmap
from PySide6.QtWidgets import QWidget

from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.runtime.arrays import Floats
from knn_desktop.figures.colors import Pixels
from knn_desktop.figures.drawing import (
    KEY_SHAPES,
    LABEL_OPACITY,
    LABEL_SIZE,
    MARK_SIZE,
    OUTLINES,
    Drawing,
    Labels,
    Line,
    Marks,
    Symbol,
    Tags,
)
from knn_desktop.project import View
from knn_desktop.ui.widgets.theme import Theme, current, translucent

Number = TypeVar("Number", float, Floats)
WIDEST = 1e100
FINEST = 1e-11
"""The narrowest view, relative to its distance from 0; closer, pixels would run out of digits."""
OVERHANG = 15
"""A mark this far outside the frame can still show in it."""
NAME_GAP = 9
MANY_MARKS = 500
LONG_LINE = 300
"""In points of the line, as a curve has one for each pixel."""
ICON_SIDE = 16


@dataclass(frozen=True)
class ScreenFrame:
    """Screen positions are in points from the plot's top left corner."""

    view: View
    width: float
    height: float
    density: float
    """Device pixels per point."""
    unpadded: View | None = None
    """What `view` was grown from. Pans and zooms act on it, so that the padding never becomes the view."""

    @property
    def unit(self) -> tuple[float, float]:
        """The plane's units per point."""
        return (self.view.x[1] - self.view.x[0]) / self.width, (self.view.y[1] - self.view.y[0]) / self.height

    @property
    def pixels(self) -> tuple[int, int]:
        return max(round(self.height * self.density), 1), max(round(self.width * self.density), 1)

    def grid(self, coarseness: float = 1) -> Grid:
        height, width = (max(round(side / coarseness), 1) for side in self.pixels)
        return Grid(self.view.x, self.view.y, (height, width))

    def to_screen(self, x: Number, y: Number) -> tuple[Number, Number]:
        return (x - self.view.x[0]) / self.unit[0], (self.view.y[1] - y) / self.unit[1]

    def to_plane(self, left: Number, top: Number) -> tuple[Number, Number]:
        return self.view.x[0] + left * self.unit[0], self.view.y[1] - top * self.unit[1]

    def rectangle(self, view: View) -> QRectF:
        return QRectF(
            QPointF(*self.to_screen(view.x[0], view.y[1])), QPointF(*self.to_screen(view.x[1], view.y[0]))
        )

    def panned(self, right: float, down: float) -> View:
        """The view after the picture is dragged this far."""
        view, across, up = self.unpadded or self.view, -right * self.unit[0], down * self.unit[1]
        return replace(view, x=(view.x[0] + across, view.x[1] + across), y=(view.y[0] + up, view.y[1] + up))

    def zoomed(self, factor: float, left: float, top: float) -> View:
        """The view magnified about a screen position, as far as numbers allow."""
        view, (x, y) = self.unpadded or self.view, self.to_plane(left, top)
        x_edges = x + (view.x[0] - x) / factor, x + (view.x[1] - x) / factor
        y_edges = y + (view.y[0] - y) / factor, y + (view.y[1] - y) / factor
        for low, high in (x_edges, y_edges):
            too_far = high - low < max(FINEST * abs(low), 1 / WIDEST) if factor > 1 else high - low > WIDEST
            if too_far:
                return view
        return replace(view, x=x_edges, y=y_edges)


def paint_drawing(painter: QPainter, drawing: Drawing, frame: ScreenFrame, theme: Theme) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for part in drawing:
        if isinstance(part, Line):
            _paint_line(painter, part, frame, theme)
        elif isinstance(part, Marks):
            _paint_marks(painter, part, frame, theme)
        elif isinstance(part, Labels):
            _paint_labels(painter, part, frame, theme)
        else:
            _paint_tags(painter, part, frame, theme)


def as_image(pixels: Pixels, image_format: QImage.Format) -> QImage:
    """Returns an image that shares the array's memory."""
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], image_format)


def paint_image(painter: QPainter, image: QImage, drawn_for: ScreenFrame, frame: ScreenFrame) -> None:
    """Paints an image pixel for pixel if it was made for this frame, or else stretched to its view."""
    if drawn_for == frame and (image.height(), image.width()) == frame.pixels:
        image.setDevicePixelRatio(frame.density)
        painter.drawImage(QPointF(), image)
    else:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawImage(frame.rectangle(drawn_for.view), image)


@lru_cache(maxsize=4096)
def sprite(symbol: Symbol, theme: Theme, density: float, side: float | None = None) -> QPixmap:
    """The symbol at the center of a clear square."""
    size = MARK_SIZE * symbol.scale
    pixels = ceil((side or 1.5 * size + 4) * density)
    pixmap = QPixmap(pixels, pixels)
    pixmap.setDevicePixelRatio(density)
    pixmap.fill(Qt.GlobalColor.transparent)
    outline = arrayToQPolygonF(*(OUTLINES[symbol.shape] * (size, -size) + pixels / density / 2).T)
    color = QColor(symbol.color or theme.ink)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setOpacity(symbol.opacity)
        edge = (
            QPen(QColor(theme.edge if symbol.color else theme.paper), 1.6)
            if symbol.filled
            else QPen(color, 1.5)
        )
        edge.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.setPen(Qt.PenStyle.NoPen if symbol.shape in KEY_SHAPES else edge)
        painter.drawPolygon(outline)
        if symbol.filled:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(color)
            painter.drawPolygon(outline)
    return pixmap


def _paint_line(painter: QPainter, line: Line, frame: ScreenFrame, theme: Theme) -> None:
    color = translucent(line.color or theme.ink, line.opacity)
    xs, ys = frame.to_screen(*line.points.T)
    if line.filled:
        outline = QPainterPath()
        outline.addPolygon(arrayToQPolygonF(xs, ys))
        painter.fillPath(outline, color)
        return
    if len(xs) > LONG_LINE and line.width > 1 and line.opacity == 1 and not line.dashed:
        # Qt paints loose segments up to six times as fast. Their ends overlap, which thickens them a little.
        painter.setPen(QPen(color, line.width - 0.3, Qt.PenStyle.SolidLine, Qt.PenCapStyle.SquareCap))
        painter.drawLines(arrayToQPolygonF(xs.repeat(2)[1:-1], ys.repeat(2)[1:-1]).toList())
        return
    pen = QPen(color, line.width)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    if line.dashed:
        pen.setDashPattern([5 / line.width, 3 / line.width])
    painter.setPen(pen)
    painter.drawPolyline(arrayToQPolygonF(xs, ys))


def clear_image(frame: ScreenFrame) -> QImage:
    """Returns a transparent image that covers the frame."""
    height, width = frame.pixels
    image = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(frame.density)
    image.fill(Qt.GlobalColor.transparent)
    return image


_painted: WeakKeyDictionary[Marks, tuple[tuple[ScreenFrame, Theme], QImage]] = WeakKeyDictionary()


def _paint_marks(painter: QPainter, marks: Marks, frame: ScreenFrame, theme: Theme) -> None:
    """Many marks keep their image, since most frames move only the probe or k."""
    if len(marks.x) < MANY_MARKS:
        _paint_each_mark(painter, marks, frame, theme)
        return
    if marks not in _painted or _painted[marks][0] != (frame, theme):
        _painted[marks] = (frame, theme), clear_image(frame)
        with QPainter(_painted[marks][1]) as own_painter:
            _paint_each_mark(own_painter, marks, frame, theme)
    paint_image(painter, _painted[marks][1], frame, frame)


def _paint_each_mark(painter: QPainter, marks: Marks, frame: ScreenFrame, theme: Theme) -> None:
    left, top, shown = in_view(marks, frame, OVERHANG)
    which = marks.which[shown]
    sprites = {
        index: sprite(marks.symbols[index], theme, frame.density) for index in np.unique(which).tolist()
    }
    sides = np.zeros(len(marks.symbols), np.intp)
    sides[list(sprites)] = [pixmap.width() for pixmap in sprites.values()]
    xs, ys = np.rint(np.array([left, top]) * frame.density - sides[which] / 2).astype(np.intp).tolist()
    # In whole device pixels: making a QPointF for each mark takes twice as long as painting it.
    painter.save()
    painter.scale(1 / frame.density, 1 / frame.density)
    for x, y, side, index in zip(xs, ys, sides[which].tolist(), which.tolist(), strict=True):
        painter.drawPixmap(x, y, side, side, sprites[index])
    painter.restore()


def _paint_tags(painter: QPainter, tags: Tags, frame: ScreenFrame, theme: Theme) -> None:
    font = painter.font()
    font.setPixelSize(10)
    font.setBold(True)
    painter.setFont(font)
    painter.setPen(QColor(theme.ink))
    left, top, shown = in_view(tags, frame, OVERHANG)
    taken = [QRectF(x - 4, y - 4, 8, 8) for x, y in zip(left.tolist(), top.tolist(), strict=True)]
    for x, y, index in zip(left.tolist(), top.tolist(), np.flatnonzero(shown).tolist(), strict=True):
        text = tags.texts[index]
        if text.isdecimal():
            painter.drawText(QPointF(x + 5, y - 4), text)
        else:
            taken.append(_label_box(painter.fontMetrics().size(0, text), QPointF(x, y), taken, frame))
            painter.drawText(taken[-1], Qt.TextFlag.TextDontClip, text)


def _paint_labels(painter: QPainter, labels: Labels, frame: ScreenFrame, theme: Theme) -> None:
    font = painter.font()
    font.setPixelSize(round(LABEL_SIZE * labels.scale))
    font.setBold(False)
    painter.setFont(font)
    metrics = painter.fontMetrics()
    sizes = np.array([(metrics.horizontalAdvance(text) + 6, metrics.height()) for text in labels.texts])
    spots, ways = np.column_stack(frame.to_screen(labels.x, labels.y)), labels.away / frame.unit * (1, -1)
    centers = labels.centers(spots, ways, sizes, np.array([frame.width, frame.height]), 1)
    painter.setBrush(translucent(theme.paper, LABEL_OPACITY))
    for index in np.flatnonzero(~np.isnan(centers[:, 0])).tolist():
        box = QRectF(*(centers[index] - sizes[index] / 2), *sizes[index].tolist())
        painter.setPen(Qt.PenStyle.NoPen)
        painter.drawRoundedRect(box, 4, 4)
        painter.setPen(QColor(theme.ink))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, labels.texts[index])
    painter.setBrush(Qt.BrushStyle.NoBrush)


def _label_box(size: QSize, mark: QPointF, taken: list[QRectF], frame: ScreenFrame) -> QRectF:
    """The first spot beside a mark, outside its rings, where a name is in view and covers nothing."""
    boxes = [
        QRectF(mark + QPointF(right, down), size)
        for right in (NAME_GAP, -NAME_GAP - size.width())
        for down in (-NAME_GAP / 2 - size.height(), NAME_GAP / 2, -size.height() / 2)
    ]
    area = QRectF(0, 0, frame.width, frame.height)
    return next(
        (box for box in boxes if area.contains(box) and not any(map(box.intersects, taken))), boxes[0]
    )


def in_view(part: Marks | Tags, frame: ScreenFrame, margin: float) -> tuple[Floats, Floats, np.ndarray]:
    left, top = frame.to_screen(part.x, part.y)
    shown = (
        (left >= -margin) & (left < frame.width + margin) & (top >= -margin) & (top < frame.height + margin)
    )
    return left[shown], top[shown], shown


def symbol_pixmap(symbol: Symbol, widget: QWidget) -> QPixmap:
    return sprite(symbol, current(), widget.devicePixelRatioF(), ICON_SIDE)


def symbol_icon(symbol: Symbol, widget: QWidget) -> QIcon:
    """Returns an icon that keeps its color when its row is selected."""
    icon = QIcon(pixmap := symbol_pixmap(symbol, widget))
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon
