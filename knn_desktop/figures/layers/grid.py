"""Squared paper behind the rows, and the positions that snap to it."""

import math

import numpy as np

from knn_desktop.engine.data.column import Column
from knn_desktop.engine.projection import Projection
from knn_desktop.engine.runtime.arrays import Floats
from knn_desktop.figures.drawing import Drawing, Line
from knn_desktop.project import View

FEWEST_CELLS, MOST_CELLS = 6, 30
"""Along a side of the view."""
BEYOND = 2
"""How many views the lines reach past each edge, since a renderer may show more than the view."""
OPACITY = 0.14


def is_ruled(column: Column) -> bool:
    """Whether its axis has a grid: it shows plain numbers."""
    return column.kind == "numeric" and column.log is None


def grid_steps(projection: Projection, view: View) -> tuple[float | None, float | None]:
    """The spacing of the lines along x and y; None for an axis without any."""
    spans = [view.x[1] - view.x[0], view.y[1] - view.y[0]]
    if view.aspect == 1:
        spans = [max(spans)] * 2
    return _step(projection.x_column, spans[0]), _step(projection.y_column, spans[1])


def _step(column: Column, span: float) -> float | None:
    """1 or 5 times a power of ten, so that every tick has its line."""
    if not is_ruled(column):
        return None
    power = 10.0 ** math.floor(math.log10(span / FEWEST_CELLS))
    return power if span <= MOST_CELLS * power else 5 * power


def snapped(positions: Floats, step: float | None) -> Floats:
    """The nearest multiples of the step, as they would be typed: 0.3 and not 0.30000000000000004."""
    if step is None:
        return positions
    return np.array([float(f"{count * step:z.15g}") for count in np.rint(positions / step).tolist()])


def grid_lines(projection: Projection, view: View) -> Drawing:
    """One line for each axis, which runs back and forth and turns far outside the view."""
    x, y = ((low - BEYOND * (high - low), high + BEYOND * (high - low)) for low, high in (view.x, view.y))
    lines = []
    for axis, (step, along, across) in enumerate(
        zip(grid_steps(projection, view), (x, y), (y, x), strict=True)
    ):
        if step is not None:
            positions = np.repeat(step * np.arange(along[0] // step, along[1] // step + 1), 2)
            ends = np.resize([*across, *across[::-1]], len(positions))
            lines.append(Line(np.roll(np.column_stack([positions, ends]), axis, 1), opacity=OPACITY))
    return tuple(lines)
