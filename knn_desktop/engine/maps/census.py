"""A large table's rows counted in square bins, so that a tile can be judged without listing them.

If some box around a tile holds k rows, no voter of the tile is farther than that box's corners. So all of
them lie in a somewhat larger box, the tile's *window*. Boxes are (2, 2, tiles): the first bin and the one
past the last, each as a column and a row.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np

from knn_desktop.engine.arrays import Ints, runs
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.voters import APART, Plane

MOST_COUNTS = 6_000_000
"""Bins × classes."""
SLACK = 0.01
"""In pixels: above the rounding error of any position, on a grid that `can_bin`."""
GROWTH = 1.2


def can_bin(plane: Plane, grid: Grid) -> bool:
    is_sharp = (np.abs(grid.steps) > 1e-12 * np.abs([grid.x, grid.y]).max(1)).all()
    return bool(is_sharp and np.isfinite(plane.geometry.extents()).all())


class Census:
    """The bins cover the map, and a ring of bins around them takes every row beyond it."""

    def __init__(self, plane: Plane, grid: Grid, labels: Ints, classes: int) -> None:
        self._geometry, self._steps = plane.geometry, np.abs(grid.steps)[:, None]
        sizes, positions = np.array(grid.shape[::-1]), plane.geometry.positions
        self.side = 1
        """Of a bin, in pixels."""
        while np.prod(-(-sizes // self.side)) > min(4 * len(labels), MOST_COUNTS // classes):
            self.side *= 2
        self._sizes = -(-sizes[:, None] // self.side) + 2
        bins = positions - [[grid.x[0]], [grid.y[0]]]
        bins /= grid.steps[:, None] * self.side
        bins += 1
        columns, rows = bins.clip(0, self._sizes - 1, out=bins).astype(np.int32)
        # A first row and column of zeros let sums over boxes start anywhere.
        self._width, height = self._sizes[:, 0] + 1
        self._bins = (rows + 1) * self._width + (columns + 1)
        counts = np.bincount(self._bins * classes + labels, plane.counts, height * self._width * classes)
        self._sums = counts.reshape(height, self._width, classes).cumsum(1, np.int32)
        for row in range(1, height):  # far quicker than cumsum along the first axis
            self._sums[row] += self._sums[row - 1]
        self._sums = self._sums.reshape(-1, classes)
        self._totals = np.einsum("bc->b", self._sums)

    def windows(self, side: int, corners: Ints, k: int) -> Ints:
        span, first = side // self.side, corners // self.side + 1
        # Boxes of a few sizes, from the tile's middle out to the whole map.
        halves = GROWTH ** np.arange(np.log(self._sizes.max() + span) / np.log(GROWTH) + 1)
        borders = np.unique(halves.astype(np.intp)) - 1 - (span - 1) // 2
        farthest = self._geometry.drift((borders * self.side + side - 0.5 + SLACK) * self._steps)
        reaches = farthest * (1 + APART) * self._geometry.extents()[:, None] / self._steps - 0.5 + SLACK
        margins = np.ceil(np.minimum(np.append(reaches, [[np.inf]] * 2, 1) / self.side, self._sizes + span))
        choices, short = np.full(first.shape[1], len(borders)), np.arange(first.shape[1])
        for choice, border in enumerate(borders):
            boxes = first.take(short, 1) + np.array([-border, span + border])[:, None, None]
            enough = self._in_boxes(self._totals, boxes.clip(1, self._sizes - 1)) >= k
            choices[short[enough]], short = choice, short[~enough]
            if not len(short):
                break
        margins = margins.astype(np.intp).take(choices, 1)
        return np.array([first - margins, first + span + margins]).clip(0, self._sizes)

    def counts(self, boxes: Ints) -> Ints:
        """The rows of each class: (classes, tiles)."""
        return np.ascontiguousarray(self._in_boxes(self._sums, boxes).T)

    def lists(self, boxes: Ints) -> tuple[Ints, Ints]:
        """How many sites each box holds, and those sites end to end."""
        (left, top), (right, bottom) = boxes
        heights = bottom - top
        lines = (runs(top, heights) + 1) * self._width
        order, ends = self._by_bin
        starts = ends[lines + left.repeat(heights)]
        lengths = ends[lines + right.repeat(heights)] - starts
        return np.add.reduceat(lengths, heights.cumsum() - heights), order[runs(starts, lengths)]

    @cached_property
    def _by_bin(self) -> tuple[Ints, Ints]:
        """The sites in the order of their bins, and where each bin ends."""
        keys = np.sort(self._bins.astype(np.int64) << 32 | np.arange(len(self._bins)))
        return keys & (2**32 - 1), np.bincount(self._bins, minlength=len(self._totals)).cumsum()

    def _in_boxes(self, sums: np.ndarray, boxes: Ints) -> Ints:
        (left, top), (right, bottom) = boxes
        top, bottom = top * self._width, bottom * self._width
        below = sums.take(bottom + right, 0) - sums.take(bottom + left, 0)
        return below - sums.take(top + right, 0) + sums.take(top + left, 0)
