"""The map under the rows. It holds a model, not pixels: each renderer asks at its own resolution."""

from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.maps.cells import cell_map
from knn_desktop.engine.maps.confidence import confidence_map
from knn_desktop.engine.maps.exact import exact_map
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Mask
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.figures.colors import SHADES, ColorScale, Pixels, blend, channels, packed
from knn_desktop.figures.drawing import Line
from knn_desktop.project import Layers

REGION_TINT = 0.2
"""How much of its class's color a region has over the paper."""
SURFACE_TINT = 0.55
BORDER_TINT = 0.75
CELL_TINT = 0.3
"""How much ink a Voronoi edge has."""
CONFIDENCE_TINTS = (0.02, 0.42)
"""At an even split of the vote, and at a unanimous one."""
CONFIDENCE_STEPS = 32
CONTOURS = 8


@dataclass(frozen=True)
class MapLayer:
    model: Predictor
    layers: Layers
    colors: tuple[str, ...]
    """One for each of the model's classes, or for each shade of the scale."""
    scale: ColorScale | None = None
    is_curve: bool = False
    """Values against one attribute: a line, not an image."""

    @property
    def shows_predictions(self) -> bool:
        wanted = self.layers.regions or self.layers.borders or self.shows_confidence
        return wanted and self.model.data.target is not None and not self.is_curve

    @property
    def has_lines(self) -> bool:
        return not self.is_curve and (self.layers.voronoi or (self.layers.borders and self.shows_predictions))

    @property
    def shows_confidence(self) -> bool:
        return self.layers.confidence and self.model.data.has_classes

    def color_indices(self, grid: Grid, progress: Progress = no_progress) -> np.ndarray:
        """Each pixel's position among `colors`."""
        predictions = exact_map(self.model, grid, progress)
        return predictions if self.scale is None else self.scale.shades(predictions)

    def zones(self, color_indices: np.ndarray) -> np.ndarray:
        """What the borders lie between: classes, or bands of values."""
        return color_indices if self.scale is None else color_indices // (SHADES // CONTOURS)

    def confidence(self, grid: Grid, progress: Progress = no_progress) -> Floats:
        """Each pixel's confidence, from 0 at an even split of the vote to 1."""
        even = 1 / max(min(len(self.colors), self.model.k or len(self.colors)), 2)
        return ((confidence_map(self.model, grid, progress) - even) / (1 - even)).clip(0, 1)

    def tints(self) -> Floats:
        """The strengths at which a color fills its region: one, or a step for each degree of confidence."""
        if self.shows_confidence:
            return np.linspace(*CONFIDENCE_TINTS, CONFIDENCE_STEPS)
        return np.array([self.layers.regions * (REGION_TINT if self.scale is None else SURFACE_TINT)])

    def curve(self, x: tuple[float, float], samples: int, progress: Progress = no_progress) -> Line:
        grid = Grid(x, (0, 1), (1, samples))
        target = self.model.require_target()
        values = exact_map(self.model, grid, progress)[0]
        return Line(np.column_stack([grid.xs, target.coordinates_of(values)]), width=2)

    def image(
        self, grid: Grid, paper: str, ink: str, progress: Progress = no_progress, line: int = 1
    ) -> Pixels:
        """Every layer that is on, as opaque pixels, with lines `line` pixels thick. Row 0 is at y[0]."""
        ground, pen = channels([paper, ink])
        # Each pixel is an index into a table of (color, tint); a border is one more tint of the same color.
        tints = np.append(self.tints(), BORDER_TINT)
        table = blend(ground, channels(self.colors or [paper])[:, None], tints[:, None]).reshape(-1, 3)
        kind = np.min_scalar_type(2 * len(table))
        if self.shows_predictions:
            colors = self.color_indices(grid, progress).astype(kind, copy=False)
            index = colors * kind.type(len(tints))
            steps = np.zeros(grid.shape, kind)
            if self.shows_confidence:
                steps[:] = np.rint(self.confidence(grid, progress) * (CONFIDENCE_STEPS - 1))
            if self.layers.borders:
                steps[edges(self.zones(colors), line, both_sides=self.scale is None)] = len(tints) - 1
            index += steps
        else:
            table, index = ground[None], np.zeros(grid.shape, kind)
        if self.layers.voronoi:
            index += edges(cell_map(self.model, grid, progress), line) * kind.type(len(table))
            table = np.vstack([table, blend(table, pen, CELL_TINT)])
        return packed(table).take(index)


def edges(zones: np.ndarray, reach: int = 1, both_sides: bool = False) -> Mask:
    """The pixels within `reach` of a change of zone."""
    found = np.zeros(zones.shape, bool)
    across, along = zones[:, reach:] != zones[:, :-reach], zones[reach:] != zones[:-reach]
    found[:, reach:] = across
    found[reach:] |= along
    if both_sides:
        found[:, :-reach] |= across
        found[:-reach] |= along
    return found
