"""Marks, lines and tags on matplotlib axes."""

import math
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgba
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, offset_copy

from knn_desktop.engine.runtime.arrays import Floats, Mask
from knn_desktop.figure_options import POINTS_PER_INCH
from knn_desktop.figures.colors import Pixels
from knn_desktop.figures.drawing import (
    KEY_SHAPES,
    LABEL_OPACITY,
    LABEL_SIZE,
    MARK_SIZE,
    MOST_SYMBOLS,
    OUTLINES,
    Drawing,
    Labels,
    Line,
    Marks,
    Symbol,
    Tags,
    cloud_image,
)
from knn_desktop.figures.export.fonts import width_in_ems
from knn_desktop.figures.export.grayscale import PrintColors
from knn_desktop.figures.export.page import INK, PAPER, FigurePage

SHAPES = {name: Path(np.vstack([corners, corners[:1]]), closed=True) for name, corners in OUTLINES.items()}
SCREEN_SIDE = 700
"""Clouds are sized for a canvas as large as a square of this side, in screen points."""
MOST_COVERED = 0.17
"""The share of the axes that marks may cover before they shrink."""
MOST_PDF_MARKS = 20_000
"""A PDF stores each mark in a few bytes, so it keeps more of them as shapes."""
MOST_CLOUD_PIXELS = 9e6
MAP_ORDER, DRAWING_ORDER = 1, 2
"""matplotlib draws artists of one order as they were added, and the frame over these."""


def draw(page: FigurePage, axes: Axes, print_colors: PrintColors, drawing: Drawing) -> None:
    """Adds a drawing to axes that have their final size and limits."""
    # A figure is smaller than a screen, so a crowd needs smaller marks to stay apart.
    covered = max((_area(axes, part) for part in drawing if isinstance(part, Marks)), default=0)
    roomy = math.sqrt(MOST_COVERED * math.prod(page.size_of(axes)) / max(covered, 1))
    point = float(np.clip(roomy, 0.45 * page.point, page.point))
    for part in drawing:
        if isinstance(part, Line) and part.filled:
            color = print_colors.stroke(part.color)
            axes.add_artist(Polygon(part.points, fc=color, lw=0, alpha=part.opacity, zorder=DRAWING_ORDER))
        elif isinstance(part, Line):
            axes.add_artist(line_of(page, print_colors, part))
        elif isinstance(part, Tags):
            _draw_tags(page, axes, part, point)
        elif isinstance(part, Labels):
            _draw_labels(page, axes, part)
        else:
            inside = _inside(axes, part.x, part.y)
            shown = replace(part, x=part.x[inside], y=part.y[inside], which=part.which[inside])
            if len(shown.x) > (MOST_PDF_MARKS if page.kind == "pdf" else MOST_SYMBOLS):
                _draw_cloud(page, axes, print_colors, shown)
            elif len(shown.x):
                axes.add_artist(MarkerArtist(shown, print_colors, point))


def line_of(page: FigurePage, print_colors: PrintColors, line: Line) -> Line2D:
    return Line2D(
        line.points[:, 0],
        line.points[:, 1],
        color=print_colors.stroke(line.color),
        linewidth=line.width * page.point,
        linestyle=(0, (4, 2.5)) if line.dashed else "-",
        alpha=line.opacity,
        solid_capstyle="round",
        zorder=DRAWING_ORDER,
    )


def key_of(page: FigurePage, print_colors: PrintColors, symbol: Symbol) -> Line2D:
    """The symbol as a legend shows it."""
    face, edge, width = _paints(symbol, print_colors)
    return Line2D(
        [],
        [],
        linestyle="none",
        marker=SHAPES[symbol.shape],
        # matplotlib scales a marker to its farthest corner.
        markersize=2 * np.abs(OUTLINES[symbol.shape]).max() * MARK_SIZE * min(symbol.scale, 1) * page.point,
        markerfacecolor=face or "none",
        markeredgecolor=edge,
        markeredgewidth=width * page.point,
        alpha=symbol.opacity,
    )


def add_image(axes: Axes, pixels: Pixels) -> None:
    """Adds an image over the whole axes, with row 0 at the bottom."""
    image = AxesImage(
        axes, origin="lower", extent=(0, 1, 0, 1), interpolation="none", transform=axes.transAxes
    )
    image.set_data(pixels.astype("<u4").view(np.uint8).reshape(*pixels.shape, 4)[..., [2, 1, 0, 3]])
    image.set_zorder(max((child.zorder for child in axes.artists), default=MAP_ORDER))
    axes.add_artist(image)


class MarkerArtist(Artist):
    """Marks in their own order. Each symbol is defined once in the file, which a scatter plot cannot do."""

    def __init__(self, marks: Marks, print_colors: PrintColors, point: float) -> None:
        super().__init__()
        self.marks, self.point = marks, point
        self.paints = [_paints(symbol, print_colors) for symbol in marks.symbols]
        if len(marks.x) > MOST_SYMBOLS:  # edges in the paper's color would wash a crowd out
            self.paints = [
                (face, face, 0) if face else (face, edge, width) for face, edge, width in self.paints
            ]
        self.set_zorder(DRAWING_ORDER)

    def draw(self, renderer: RendererBase) -> None:
        marks, pen = self.marks, renderer.new_gc()
        pen.set_clip_rectangle(self.get_clip_box())
        pen.set_joinstyle("round")
        pen.set_snap(False)
        spots = np.column_stack([marks.x, marks.y])
        size: Any = renderer.points_to_pixels(MARK_SIZE * self.point)
        for start, stop in pairwise([0, *(np.flatnonzero(np.diff(marks.which)) + 1), len(spots)]):
            symbol, (face, edge, width) = marks.symbols[marks.which[start]], self.paints[marks.which[start]]
            pen.set_foreground(to_rgba(edge, symbol.opacity))
            pen.set_linewidth(width * self.point)
            renderer.draw_markers(
                pen,
                SHAPES[symbol.shape],
                Affine2D().scale(size * symbol.scale),
                Path(spots[start:stop]),
                self.get_transform(),
                to_rgba(face, symbol.opacity) if face else None,
            )
        pen.restore()


def _paints(symbol: Symbol, print_colors: PrintColors) -> tuple[str | None, str, float]:
    """The fill, the edge, and the edge's width."""
    if not symbol.filled:
        return None, print_colors.stroke(symbol.color), 1.3
    is_thin = symbol.shape in (*KEY_SHAPES, "sight")  # an edge would cover it
    edge = INK if print_colors.is_gray and symbol.color else PAPER
    return print_colors.fill(symbol.color), edge, 0 if is_thin else 0.8


def _area(axes: Axes, marks: Marks) -> float:
    """The area of the marks in view, in square screen points."""
    widths = MARK_SIZE * np.array([symbol.scale for symbol in marks.symbols])
    return float((widths**2)[marks.which[_inside(axes, marks.x, marks.y)]].sum())


def _inside(axes: Axes, x: Floats, y: Floats) -> Mask:
    (left, right), (bottom, top) = sorted(axes.get_xlim()), sorted(axes.get_ylim())
    return (left <= x) & (x <= right) & (bottom <= y) & (y <= top)


def _draw_tags(page: FigurePage, axes: Axes, tags: Tags, point: float) -> None:
    shift = 0.5 * MARK_SIZE * point
    beside = offset_copy(axes.transData, page.figure, shift, shift, units="points")
    spots = axes.transData.transform(np.column_stack([tags.x, tags.y])) * POINTS_PER_INCH / page.dpi
    written: list[int] = []
    for tag in np.flatnonzero(_inside(axes, tags.x, tags.y)).tolist():
        # Counts that overlap cannot be read.
        if (np.abs(spots[written] - spots[tag]).max(1) < 0.8 * page.em).any():
            continue
        written.append(tag)
        at = tags.x[tag], tags.y[tag]
        axes.text(
            *at, tags.texts[tag], size=0.62 * page.em, transform=beside, clip_on=True, zorder=DRAWING_ORDER
        )


def _draw_labels(page: FigurePage, axes: Axes, labels: Labels) -> None:
    size, room = LABEL_SIZE * labels.scale * page.point, np.array(page.size_of(axes))
    edges = np.array([axes.get_xlim(), axes.get_ylim()])
    per_unit = room / (edges[:, 1] - edges[:, 0])
    spots = (np.column_stack([labels.x, labels.y]) - edges[:, 0]) * per_unit
    sizes = size * np.array([(width_in_ems(text) + 0.4, 1.3) for text in labels.texts])
    centers = labels.centers(spots, labels.away * per_unit, sizes, room, page.point) / room
    patch = {"boxstyle": "round,pad=0.15", "facecolor": PAPER, "edgecolor": "none", "alpha": LABEL_OPACITY}
    style: dict[str, Any] = {"size": size, "ha": "center", "va": "center_baseline", "bbox": patch}
    for (x, y), text in zip(centers.tolist(), labels.texts, strict=True):
        if not math.isnan(x):
            axes.text(x, y, text, transform=axes.transAxes, zorder=DRAWING_ORDER, **style)


def _draw_cloud(page: FigurePage, axes: Axes, print_colors: PrintColors, marks: Marks) -> None:
    width, height = page.size_of(axes)
    scale = min(page.dpi / POINTS_PER_INCH, math.sqrt(MOST_CLOUD_PIXELS / width / height))
    shape = math.ceil(height * scale), math.ceil(width * scale)
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    columns = ((marks.x - left) / (right - left) * shape[1]).clip(0, shape[1] - 1)
    rows = ((top - marks.y) / (top - bottom) * shape[0]).clip(0, shape[0] - 1)
    symbols = tuple(replace(symbol, color=print_colors.stroke(symbol.color)) for symbol in marks.symbols)
    density = math.sqrt(math.prod(shape)) / SCREEN_SIDE
    add_image(axes, cloud_image(columns, rows, marks.which, symbols, shape, density, INK)[::-1])
