"""The map under the rows: regions, borders and cells as shapes, and only continuous shading as an image."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import contourpy
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from scipy.ndimage import find_objects

from knn_desktop.engine.maps.cells import cell_map
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.runtime.arrays import Floats, Mask
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.figure_options import POINTS_PER_INCH
from knn_desktop.figures.colors import SHADES, blend, channels, hex_colors, packed
from knn_desktop.figures.drawing import MOST_SYMBOLS
from knn_desktop.figures.export.grayscale import HATCH_INK, PrintColors, tinted
from knn_desktop.figures.export.marks import MAP_ORDER, add_image
from knn_desktop.figures.export.page import FAINT_INK, INK, PAPER, FigurePage
from knn_desktop.figures.layers.map import BORDER_TINT, CELL_TINT, CONTOURS, MapLayer, edges
from knn_desktop.project import View

PRINT_DPI = 300
FINE_PIXELS, MOST_PIXELS = 1.2e6, 9e6
"""A small figure is traced more finely than it is printed, and a poster is smoothed from this many."""
SHADING_PIXELS, SHADING_SHARE = 3e5, 1 / 8
"""Continuous shading costs a search at every point, so it takes this many, or this share of the pixels."""
MOST_TRACED_CLASSES = 200
"""With more, the map is an image: their outlines take seconds to trace."""
BORDER_WIDTH = 1.8
OVERLAP = 0.75
"""In points: a whole pixel where a figure is viewed at its true size."""
TOLERANCE = 0.99
"""How many pixels an outline may stray: enough to turn a staircase into a straight line."""


class MapPainter:
    def __init__(
        self,
        page: FigurePage,
        axes: Axes,
        print_colors: PrintColors,
        layer: MapLayer,
        view: View,
        progress: Progress,
    ):
        self.page = page
        self.axes = axes
        self.print_colors = print_colors
        self.layer = layer
        self.progress = progress
        width, height = page.size_of(axes)
        dpi = page.dpi if page.kind == "png" else max(page.dpi, PRINT_DPI)
        printed = width * height * (dpi / POINTS_PER_INCH) ** 2
        fine = FINE_PIXELS / len(page.figure.axes)
        pixels = min(max(printed, min(2 * printed, fine) if page.kind == "png" else fine), MOST_PIXELS)
        self.shading_share = min(max(SHADING_PIXELS / pixels, SHADING_SHARE), 1)
        if layer.scale is not None:
            pixels *= self.shading_share
        self.scale = math.sqrt(pixels / width / height)
        """Pixels of the grid per point."""
        self.grid = Grid(
            view.x, view.y, (max(round(height * self.scale), 2), max(round(width * self.scale), 2))
        )

    def paint(self, legend_order: Sequence[str]) -> None:
        layer = self.layer
        if len(layer.model.classes) > MOST_TRACED_CLASSES and not self.print_colors.is_gray:
            line = max(round(BORDER_WIDTH / 2 * self.page.point * self.scale), 1)
            add_image(self.axes, layer.image(self.grid, PAPER, INK, self.progress, line))
            return
        if layer.shows_predictions:
            indices = layer.color_indices(self.grid, self.progress)
            if layer.scale is None:
                self._paint_classes(indices, [legend_order.index(name) for name in layer.model.class_names])
            else:
                self._paint_surface(indices)
        if layer.layers.voronoi:
            self._paint_cells(cell_map(layer.model, self.grid, self.progress))

    def _paint_classes(self, indices: np.ndarray, legend_indices: list[int]) -> None:
        layer, print_colors = self.layer, self.print_colors
        if layer.shows_confidence:
            self._shade_confidence(indices)
        filled = layer.layers.regions and not layer.shows_confidence
        hatched = print_colors.is_gray and (layer.layers.regions or layer.shows_confidence)
        overlap = 0 if hatched and not filled else math.ceil(OVERLAP * self.scale)
        for zone in _zones_of(indices, overlap):
            color, area = layer.colors[zone.value], zone.area(overlap)
            if hatched:
                ground, pattern = print_colors.hatching(legend_indices[zone.value])
                self._add(area, facecolor=ground if filled else "none", hatch=pattern, edgecolor=HATCH_INK)
            elif filled:
                # Smoothing a bare border would mix a color that belongs to no class.
                smooth = layer.layers.borders or self.page.kind != "png"
                self._add(area, facecolor=tinted(color, layer.tints()[0]), antialiased=smooth)
            if layer.layers.borders and print_colors.is_gray:
                self._stroke(zone.border(), FAINT_INK, 1.1)
            elif layer.layers.borders:
                # As on the screen, each side of a border has its own class's color.
                border = self._stroke(zone.border(), tinted(color, BORDER_TINT), BORDER_WIDTH)
                border.set_clip_path(area, self.axes.transAxes)
            self.progress(1)

    def _shade_confidence(self, indices: np.ndarray) -> None:
        """Shades by a coarse map of confidence, while the regions keep their full sharpness."""
        height, width = (math.ceil(count * math.sqrt(self.shading_share)) for count in self.grid.shape)
        coarse = replace(self.grid, shape=(height, width))
        tints = self.layer.tints()
        steps = np.rint(self.layer.confidence(coarse, self.progress) * (len(tints) - 1)).astype(np.uint8)
        for axis, count in enumerate(self.grid.shape):
            steps = steps.take(((np.arange(count) + 0.5) * coarse.shape[axis] / count).astype(np.intp), axis)
        colors = [FAINT_INK if self.print_colors.is_gray else color for color in self.layer.colors]
        table = packed(blend(channels([PAPER]), channels(colors)[:, None], tints[:, None]))
        add_image(self.axes, table[indices, steps])

    def _paint_surface(self, shades: np.ndarray) -> None:
        layer = self.layer
        colors = [self.print_colors.fill(color) for color in layer.colors]
        if layer.layers.regions:
            fills = blend(channels([PAPER]), channels(colors), layer.tints()[0])
            if self.page.kind == "pdf":
                for zone in _zones_of(shades, 1):
                    self._add(zone.area(1), facecolor=hex_colors(fills)[zone.value])
                    self.progress(1)
            else:
                add_image(self.axes, packed(fills)[shades])
        if layer.layers.borders:
            for zone in _zones_of(layer.zones(shades), 0):
                color = colors[min((zone.value + 1) * SHADES // CONTOURS, SHADES - 1)]
                color = FAINT_INK if self.print_colors.is_gray else color
                self._stroke(zone.lower_border(), tinted(color, BORDER_TINT), 0.8)
                self.progress(1)

    def _paint_cells(self, cells: np.ndarray) -> None:
        if np.count_nonzero(np.bincount(cells.ravel())) > MOST_SYMBOLS:
            add_image(self.axes, edges(cells) * packed(channels([INK])[0], 255 * CELL_TINT))
            return
        borders = Path.make_compound_path(*(zone.border() for zone in _zones_of(cells, 0)))
        self._stroke(borders, INK, 0.7).set_alpha(CELL_TINT)

    def _stroke(self, path: Path, color: str, width: float) -> PathPatch:
        return self._add(
            path, fill=False, edgecolor=color, linewidth=width * self.page.point, joinstyle="round"
        )

    def _add(self, path: Path, linewidth: float = 0, **style: Any) -> PathPatch:
        patch = PathPatch(
            path, transform=self.axes.transAxes, zorder=MAP_ORDER, snap=False, linewidth=linewidth, **style
        )
        self.axes.add_artist(patch)
        return patch


@dataclass(frozen=True)
class Zone:
    """One value's part of a map. Its paths are in fractions of the map's width and height."""

    value: int
    crop: np.ndarray
    xs: Floats
    ys: Floats
    shape: tuple[int, int]

    def border(self) -> Path:
        """Where it meets other zones; not the map's own edge."""
        return self._outline(self.crop == self.value)

    def lower_border(self) -> Path:
        """Where it is the lower of the zones that meet."""
        return self._outline(self.crop <= self.value)

    def _outline(self, inside: Mask) -> Path:
        found = contourpy.contour_generator(self.xs, self.ys, inside, line_type="ChunkCombinedCode").lines(
            0.5
        )
        return self._path(found)

    def area(self, overlap: int) -> Path:
        """Its shape, reaching this many pixels under the zones of higher value.

        Shapes that only touch show the paper between them when smoothed. Painted in order, these cannot,
        and nothing but its two neighbors lies under a border.
        """
        inside = _dilated(self.crop == self.value, overlap) & (self.crop >= self.value)
        tracer = contourpy.contour_generator(self.xs, self.ys, inside, fill_type="ChunkCombinedCode")
        return self._path(tracer.filled(0.5, 2))

    def _path(self, traced: tuple | list) -> Path:
        (points,), (codes,) = traced
        if points is None:
            return Path(np.empty((0, 2)))
        on_frame = ((points == 0) | (points == self.shape[::-1])).any(1)
        kept = corners(points, codes == Path.MOVETO, on_frame)
        return Path(points[kept] / self.shape[::-1], codes[kept])


def _zones_of(values: np.ndarray, margin: int) -> Iterator[Zone]:
    """The zones of whole values from 0, in ascending order, each cropped to its pixels and a margin."""
    ys, xs = map(_positions, values.shape)
    for value, box in enumerate(find_objects(values.astype(np.int32) + 1)):
        if box is not None:
            rows, columns = (slice(max(part.start - margin - 1, 0), part.stop + margin + 1) for part in box)
            yield Zone(value, values[rows, columns], xs[columns], ys[rows], (len(ys), len(xs)))


def _positions(count: int) -> Floats:
    """The pixels' centers, with the outermost moved to the frame so that shapes reach it."""
    return np.concatenate([[0], np.arange(1.5, count - 1), [count]])


def _dilated(mask: Mask, reach: int) -> Mask:
    mask = mask.copy()
    for view in (mask, mask.T):
        for _ in range(reach):
            view[1:] |= view[:-1].copy(order="K")
            view[:-1] |= view[1:].copy(order="K")
    return mask


def corners(points: Floats, starts: Mask, on_frame: Mask) -> Mask:
    """The points that Douglas and Peucker's method keeps, found for all the polylines at once."""
    kept = starts | np.roll(starts, -1) | (on_frame & ~(np.roll(on_frame, 1) & np.roll(on_frame, -1)))
    spots = points[:, 0] + 1j * points[:, 1]
    undecided = np.flatnonzero(~kept)
    while len(undecided):
        ends = np.flatnonzero(kept)
        span = np.searchsorted(ends, undecided)
        start = spots[ends[span - 1]]
        chord, offset = spots[ends[span]] - start, spots[undecided] - start
        along = ((offset * chord.conj()).real / np.maximum(np.abs(chord) ** 2, 1e-12)).clip(0, 1)
        strays = np.abs(offset - along * chord)
        is_first = np.diff(span, prepend=-1) > 0
        group = np.cumsum(is_first) - 1
        worst = np.maximum.reduceat(strays, np.flatnonzero(is_first))[group]
        splits = worst > TOLERANCE
        # Of equally far points only the first is kept, or a straight run would keep them all.
        farthest = np.flatnonzero(splits & (strays == worst))
        farthest = farthest[np.diff(group[farthest], prepend=-1) > 0]
        kept[undecided[farthest]] = True
        splits[farthest] = False
        undecided = undecided[splits]
    return kept
