"""Squared paper behind the rows, and the positions that snap to it."""

import math
from dataclasses import dataclass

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


@dataclass(frozen=True, eq=False)
class SquaredPaper:
    steps: tuple[float | None, float | None] = (None, None)
    """The spacing of the lines along x and y; None for an axis without any."""
    lines: Drawing = ()

    @classmethod
    def of(cls, projection: Projection, view: View) -> "SquaredPaper":
        spans = [view.x[1] - view.x[0], view.y[1] - view.y[0]]
        if view.aspect == 1:
            spans = [max(spans)] * 2
        steps = _step(projection.x_column, spans[0]), _step(projection.y_column, spans[1])
        x, y = (
            (low - BEYOND * span, high + BEYOND * span)
            for (low, high), span in zip((view.x, view.y), spans, strict=True)
        )
        upright = [_zigzag(steps[0], x, y)] if steps[0] else []
        level = [_zigzag(steps[1], y, x)[:, ::-1]] if steps[1] else []
        return cls(steps, tuple(Line(points, opacity=OPACITY) for points in upright + level))

    def snap(self, at: tuple[float, float]) -> tuple[float, float]:
        """The nearest crossing, as it would be typed: 0.3 and not 0.30000000000000004."""
        x, y = (
            float(f"{round(position / step) * step:.15g}") if step else position
            for position, step in zip(at, self.steps, strict=True)
        )
        return x, y


NO_GRID = SquaredPaper()


def is_ruled(column: Column) -> bool:
    """Whether its axis has a grid: it shows plain numbers."""
    return column.kind == "numeric" and column.log is None


def _step(column: Column, span: float) -> float | None:
    """1 or 5 times a power of ten, so that every tick has its line."""
    if not is_ruled(column):
        return None
    power = 10.0 ** math.floor(math.log10(span / FEWEST_CELLS))
    return power if span <= MOST_CELLS * power else 5 * power


def _zigzag(step: float, along: tuple[float, float], across: tuple[float, float]) -> Floats:
    """All of one axis's lines as one, which runs back and forth and turns far outside the view."""
    positions = np.repeat(step * np.arange(along[0] // step, along[1] // step + 1), 2)
    return np.column_stack([positions, np.resize([*across, *across[::-1]], len(positions))])
