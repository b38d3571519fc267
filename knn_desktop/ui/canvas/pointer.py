"""A position of the pointer, and the rows near it."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.engine.projection import Projection
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.figures.layers.grid import NO_GRID, SquaredPaper
from knn_desktop.ui.widgets.painting import ScreenFrame

GRAB_RADIUS = 8
BRUSH_RADIUS = 26
DRAG_START = 4


@dataclass(frozen=True)
class Pointer:
    left: float
    top: float
    frame: ScreenFrame
    projection: Projection
    extends: bool = False
    """Whether Shift is down."""
    grid: SquaredPaper = NO_GRID

    @property
    def at(self) -> tuple[float, float]:
        return self.frame.to_plane(self.left, self.top)

    @property
    def snapped(self) -> tuple[float, float]:
        return self.snap(self.at)

    def snap(self, at: tuple[float, float]) -> tuple[float, float]:
        """Returns the grid's nearest crossing; without one, the position in as few digits as show."""
        columns = self.projection.x_column, self.projection.y_column
        axes = zip(columns, self.rounded(*np.array([at]).T), self.frame.unit, strict=True)
        x, y = (float(column.coordinates_of(column.cells_at(each, unit))[0]) for column, each, unit in axes)
        return self.grid.snap((x, y))

    def confined(self) -> Pointer:
        """Returns the nearest position inside the plot."""
        left, top = np.clip((self.left, self.top), 1, (self.frame.width - 1, self.frame.height - 1)).tolist()
        return replace(self, left=left, top=top)

    def is_drag_to(self, other: Pointer) -> bool:
        return math.hypot(other.left - self.left, other.top - self.top) >= DRAG_START

    def is_on(self, position: tuple[float, float] | None) -> bool:
        return (
            position is not None
            and math.dist(self.frame.to_screen(*position), (self.left, self.top)) <= GRAB_RADIUS + 2
        )

    def rounded(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Rounds coordinates to the digits that the screen can tell apart."""
        x_digits, y_digits = (-math.floor(math.log10(unit)) for unit in self.frame.unit)
        return x.round(x_digits), y.round(y_digits)

    def row_id(self) -> int | None:
        """The nearest row within reach; of a stack, the last."""
        rows, left, top = self._rows_around(self, GRAB_RADIUS)
        gaps = np.hypot(left - self.left, top - self.top)
        if not len(rows) or gaps.min() > GRAB_RADIUS:
            return None
        return int(self.projection.model.data.ids[rows[gaps == gaps.min()][-1]])

    def rows_swept_from(self, start: Pointer) -> Ints:
        """The ids under the brush anywhere on its way here, however fast it moved."""
        rows, left, top = self._rows_around(start, BRUSH_RADIUS)
        offsets = left - start.left + 1j * (top - start.top)
        stroke = complex(self.left - start.left, self.top - start.top)
        along = (offsets / stroke).real.clip(0, 1) if stroke else 0
        return self.projection.model.data.ids[rows[np.abs(offsets - along * stroke) <= BRUSH_RADIUS]]

    def rows_inside(self, path: Floats) -> Ints:
        """The ids inside a closed path of the plane, by the number of times that it winds around them."""
        rows = self._rows_within(path.min(0), path.max(0))
        rows = rows[self.projection.y[rows].argsort()]
        x, y = self.projection.x[rows], self.projection.y[rows]
        winding = np.zeros(len(rows), np.intp)
        for (x0, y0), (x1, y1) in zip(path, np.roll(path, -1, 0), strict=True):
            level = slice(*np.searchsorted(y, sorted((y0, y1))))
            if y0 != y1:
                winding[level] += np.where(
                    x[level] < x0 + (y[level] - y0) / (y1 - y0) * (x1 - x0), 1 if y1 > y0 else -1, 0
                )
        return self.projection.model.data.ids[rows[winding != 0]]

    def _rows_around(self, other: Pointer, margin: float) -> tuple[Ints, Floats, Floats]:
        """The rows in the box around both pointers, and their screen positions."""
        corners, reach = np.array([self.at, other.at]), margin * np.array(self.frame.unit)
        rows = self._rows_within(corners.min(0) - reach, corners.max(0) + reach)
        return rows, *self.frame.to_screen(self.projection.x[rows], self.projection.y[rows])

    def _rows_within(self, low: Floats, high: Floats) -> Ints:
        """The rows in a box that are on screen. No tool reaches the others."""
        starts, ends = zip(self.frame.view.x, self.frame.view.y, strict=True)
        low, high = np.maximum(low, starts), np.minimum(high, ends)
        rows = np.flatnonzero((self.projection.x >= low[0]) & (self.projection.x <= high[0]))
        return rows[
            (self.projection.y[rows] >= low[1])
            & (self.projection.y[rows] <= high[1])
            & self.projection.is_drawn[rows]
        ]
