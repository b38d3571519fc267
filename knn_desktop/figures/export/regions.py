"""The map under the rows: regions, borders and cells as shapes, and only continuous shading as an image."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from knn_desktop.engine.errors import Progress
from knn_desktop.engine.maps.cells import cell_map
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.figure_options import POINTS_PER_INCH
from knn_desktop.figures.colors import SHADES, blend, channels, packed
from knn_desktop.figures.drawing import MOST_SYMBOLS
from knn_desktop.figures.export.inks import HATCH_INK, Inks, tinted
from knn_desktop.figures.export.marks import MAP_ORDER, add_image
from knn_desktop.figures.export.page import FAINT_INK, INK, PAPER, Page
from knn_desktop.figures.export.tracing import zones_of
from knn_desktop.figures.map_layer import BORDER_TINT, CELL_TINT, CONTOURS, MapLayer, edges
from knn_desktop.project import View

PRINT_DPI = 300
FINE_PIXELS, MOST_PIXELS = 1.2e6, 9e6
"""A small figure is traced more finely than it is printed, and a poster is smoothed from this many."""
SHADING_PIXELS, SHADING_SHARE = 3e5, 1 / 8
"""Continuous shading costs a search at every point, so it takes this many, or this share of the pixels."""
OVERLAP = 0.75
"""In points: a whole pixel where a figure is viewed at its true size."""


class MapPainter:
    def __init__(self, page: Page, axes: Axes, inks: Inks, layer: MapLayer, view: View, progress: Progress):
        self.page, self.axes, self.inks, self.layer, self.progress = page, axes, inks, layer, progress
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
        if layer.shows_predictions:
            indices = layer.color_indices(self.grid, self.progress)
            if layer.scale is None:
                self._paint_classes(indices, [legend_order.index(name) for name in layer.model.class_names])
            else:
                self._paint_surface(indices)
        if layer.layers.voronoi:
            self._paint_cells(cell_map(layer.model, self.grid, self.progress))

    def _paint_classes(self, indices: np.ndarray, places: list[int]) -> None:
        layer, inks = self.layer, self.inks
        if layer.shows_confidence:
            self._shade_confidence(indices)
        filled = layer.layers.regions and not layer.shows_confidence
        hatched = inks.is_gray and (layer.layers.regions or layer.shows_confidence)
        overlap = 0 if hatched and not filled else math.ceil(OVERLAP * self.scale)
        for zone in zones_of(indices, overlap):
            color, area = layer.colors[zone.value], zone.area(overlap)
            if hatched:
                ground, pattern = inks.hatching(places[zone.value])
                self._add(area, facecolor=ground if filled else "none", hatch=pattern, edgecolor=HATCH_INK)
            elif filled:
                # Smoothing a bare border would mix a color that belongs to no class.
                smooth = layer.layers.borders or self.page.kind != "png"
                self._add(area, facecolor=tinted(color, layer.tints()[0]), antialiased=smooth)
            if layer.layers.borders and inks.is_gray:
                self._stroke(zone.border(), FAINT_INK, 1.1)
            elif layer.layers.borders:
                # As on the screen, each side of a border has its own class's color.
                border = self._stroke(zone.border(), tinted(color, BORDER_TINT), 1.8)
                border.set_clip_path(area, self.axes.transAxes)
            self.progress(1)

    def _shade_confidence(self, indices: np.ndarray) -> None:
        """The regions keep their full sharpness under a coarser shading."""
        height, width = (math.ceil(count * math.sqrt(self.shading_share)) for count in self.grid.shape)
        coarse = replace(self.grid, shape=(height, width))
        tints = self.layer.tints()
        steps = np.rint(self.layer.sureness(coarse, self.progress) * (len(tints) - 1)).astype(np.uint8)
        for axis, count in enumerate(self.grid.shape):
            steps = steps.take(((np.arange(count) + 0.5) * coarse.shape[axis] / count).astype(np.intp), axis)
        colors = [FAINT_INK if self.inks.is_gray else color for color in self.layer.colors]
        table = packed(blend(channels([PAPER]), channels(colors)[:, None], tints[:, None]))
        add_image(self.axes, table[indices, steps])

    def _paint_surface(self, shades: np.ndarray) -> None:
        layer = self.layer
        colors = [self.inks.fill(color) for color in layer.colors]
        if layer.layers.regions:
            add_image(self.axes, packed(blend(channels([PAPER]), channels(colors), layer.tints()[0]))[shades])
        if layer.layers.borders:
            for zone in zones_of(layer.zones(shades), 0):
                color = colors[min((zone.value + 1) * SHADES // CONTOURS, SHADES - 1)]
                color = FAINT_INK if self.inks.is_gray else color
                self._stroke(zone.lower_border(), tinted(color, BORDER_TINT), 0.8)
                self.progress(1)

    def _paint_cells(self, cells: np.ndarray) -> None:
        if np.count_nonzero(np.bincount(cells.ravel())) > MOST_SYMBOLS:
            add_image(self.axes, edges(cells) * packed(channels([INK])[0], 255 * CELL_TINT))
            return
        borders = Path.make_compound_path(*(zone.border() for zone in zones_of(cells, 0)))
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
