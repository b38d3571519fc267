"""A Drawing, painted with Qt."""

from functools import lru_cache
from math import ceil

import numpy as np
from pyqtgraph.functions import arrayToQPolygonF
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPixmap

from knn_desktop.engine.arrays import Floats
from knn_desktop.figures.colors import Pixels
from knn_desktop.figures.drawing import MARK_SIZE, OUTLINES, Drawing, Line, Marks, Symbol, Tags
from knn_desktop.ui.canvas.frame import Frame
from knn_desktop.ui.theme import Theme, translucent

OVERHANG = 15
"""A mark this far outside the frame can still show in it."""
NAME_GAP = 9


def paint_drawing(painter: QPainter, drawing: Drawing, frame: Frame, theme: Theme) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for part in drawing:
        if isinstance(part, Line):
            _paint_line(painter, part, frame, theme)
        elif isinstance(part, Marks):
            _paint_marks(painter, part, frame, theme)
        else:
            _paint_tags(painter, part, frame, theme)


def as_image(pixels: Pixels, image_format: QImage.Format) -> QImage:
    """Shares the array's memory."""
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], image_format)


def paint_image(painter: QPainter, image: QImage, drawn_for: Frame, frame: Frame) -> None:
    """Pixel for pixel if it was made for this frame; else stretched to where its view now lies."""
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
        painter.setPen(edge)
        painter.drawPolygon(outline)
        if symbol.filled:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(color)
            painter.drawPolygon(outline)
    return pixmap


def _paint_line(painter: QPainter, line: Line, frame: Frame, theme: Theme) -> None:
    pen = QPen(translucent(line.color or theme.ink, line.opacity), line.width)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    if line.dashed:
        pen.setDashPattern([5 / line.width, 3 / line.width])
    painter.setPen(pen)
    painter.drawPolyline(arrayToQPolygonF(*frame.to_screen(*line.points.T)))


def _paint_marks(painter: QPainter, marks: Marks, frame: Frame, theme: Theme) -> None:
    left, top, shown = in_view(marks, frame, OVERHANG)
    which = marks.which[shown]
    sprites = {
        place: sprite(marks.symbols[place], theme, frame.density) for place in np.unique(which).tolist()
    }
    halves = {place: pixmap.width() / frame.density / 2 for place, pixmap in sprites.items()}
    for x, y, place in zip(left.tolist(), top.tolist(), which.tolist(), strict=True):
        painter.drawPixmap(QPointF(x - halves[place], y - halves[place]), sprites[place])


def _paint_tags(painter: QPainter, tags: Tags, frame: Frame, theme: Theme) -> None:
    font = painter.font()
    font.setPixelSize(10)
    font.setBold(True)
    painter.setFont(font)
    painter.setPen(QColor(theme.ink))
    left, top, shown = in_view(tags, frame, OVERHANG)
    taken = [QRectF(x - 4, y - 4, 8, 8) for x, y in zip(left.tolist(), top.tolist(), strict=True)]
    for x, y, place in zip(left.tolist(), top.tolist(), np.flatnonzero(shown).tolist(), strict=True):
        text = tags.texts[place]
        if text.isdecimal():
            painter.drawText(QPointF(x + 5, y - 4), text)
        else:
            taken.append(_room_for(painter.fontMetrics().size(0, text), QPointF(x, y), taken, frame))
            painter.drawText(taken[-1], Qt.TextFlag.TextDontClip, text)


def _room_for(size: QSize, mark: QPointF, taken: list[QRectF], frame: Frame) -> QRectF:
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


def in_view(part: Marks | Tags, frame: Frame, margin: float) -> tuple[Floats, Floats, np.ndarray]:
    left, top = frame.to_screen(part.x, part.y)
    shown = (
        (left >= -margin) & (left < frame.width + margin) & (top >= -margin) & (top < frame.height + margin)
    )
    return left[shown], top[shown], shown
