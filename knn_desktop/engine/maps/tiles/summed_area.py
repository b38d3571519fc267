"""Summed-area tables of class counts, which bound a tile's vote without listing its rows.

If some box around a tile holds k rows, no voter of the tile is farther than that box's corners. So all of
them lie in a somewhat larger box, the tile's *window*. Boxes are (2, 2, tiles): the first bin and the one
past the last, each as a column and a row.
"""

from __future__ import annotations

from functools import cached_property, partial

import numpy as np

from knn_desktop.engine.maps.tiles.candidates import APART, SiteLayout
from knn_desktop.engine.runtime.arrays import Floats, Ints, runs
from knn_desktop.engine.runtime.threads import in_background

MOST_COUNTS = 6_000_000
"""Bins × classes."""
SLACK = 0.01
"""In pixels: above the rounding error of any position, on a grid that `can_bin`."""
GROWTH = 1.2
BALL_AREA = 2.8
"""Of radius 1: between Manhattan's 2 and Chebyshev's 4."""


def can_bin(layout: SiteLayout) -> bool:
    return layout.geometry.is_uniform and layout.grid.is_even(SLACK / 10)


class SummedAreaTable:
    """The bins cover the map, and a ring of bins around them takes every row beyond it."""

    def __init__(self, layout: SiteLayout, labels: Ints, classes: int) -> None:
        grid = layout.grid
        self._geometry, self._steps = layout.geometry, np.abs(grid.steps)[:, None]
        self._pixels_per_unit = layout.geometry.extents()[:, None] / self._steps
        sizes, positions = np.array(grid.shape[::-1]), layout.geometry.positions
        self.side = 1
        """Of a bin, in pixels."""
        while np.prod(-(-sizes // self.side)) > min(4 * len(labels), MOST_COUNTS // classes):
            self.side *= 2
        self.sizes = -(-sizes[:, None] // self.side) + 2
        bins = positions - [[grid.x[0]], [grid.y[0]]]
        bins /= grid.steps[:, None] * self.side
        bins += 1
        columns, rows = bins.clip(0, self.sizes - 1, out=bins).astype(np.int32)
        # A first row and column of zeros let sums over boxes start anywhere.
        self._width, height = self.sizes[:, 0] + 1
        self._bins = (rows + 1) * self._width + (columns + 1)
        self._sorting = in_background(partial(_by_bin, self._bins, height * self._width))
        counts = np.bincount(self._bins * classes + labels, layout.counts, height * self._width * classes)
        self._sums = counts.reshape(height, self._width, classes).cumsum(1, np.int32)
        for row in range(1, height):  # far quicker than cumsum along the first axis
            self._sums[row] += self._sums[row - 1]
        self._sums = self._sums.reshape(-1, classes)
        self._totals = np.einsum("bc->b", self._sums)

    def windows(self, side: int, corners: Ints, k: int) -> Ints:
        span, first = side // self.side, corners // self.side + 1
        # Boxes of a few sizes, from the tile's middle out to the whole map.
        halves = GROWTH ** np.arange(np.log(self.sizes.max() + span) / np.log(GROWTH) + 1)
        borders = np.unique(halves.astype(np.intp)) - 1 - (span - 1) // 2
        farthest = self._geometry.drift((borders * self.side + side - 0.5 + SLACK) * self._steps)
        reaches = farthest * (1 + APART) * self._pixels_per_unit - 0.5 + SLACK
        margins = np.ceil(np.minimum(np.append(reaches, [[np.inf]] * 2, 1) / self.side, self.sizes + span))
        choices, short = np.full(first.shape[1], len(borders)), np.arange(first.shape[1])
        for choice, border in enumerate(borders):
            boxes = first.take(short, 1) + np.array([-border, span + border])[:, None, None]
            enough = self.rows_in(boxes.clip(1, self.sizes - 1)) >= k
            choices[short[enough]], short = choice, short[~enough]
            if not len(short):
                break
        return self.around(side, corners, margins.astype(np.intp).take(choices, 1))

    def likely_windows(self, side: int, corners: Ints, windows: Ints, rows: float) -> tuple[Ints, Floats]:
        """Narrower boxes, which would hold about this many rows around each pixel if the windows were evenly
        filled; and the distance from a pixel up to which its box holds every site."""
        density = self.rows_in(windows) / (windows[1] - windows[0]).prod(0) / self.side**2
        radii = np.sqrt(rows / (BALL_AREA * self._pixels_per_unit.prod() * density))
        margins = np.ceil(np.minimum((radii * self._pixels_per_unit - 0.5) / self.side, self.sizes))
        reaches = ((margins * self.side + 0.5 - SLACK) / self._pixels_per_unit).min(0)
        return self.around(side, corners, margins.astype(np.intp)), reaches

    def rows_in(self, boxes: Ints) -> Ints:
        return self._in_boxes(self._totals, boxes)

    def counts(self, boxes: Ints) -> Ints:
        """The rows of each class: (classes, tiles)."""
        return np.ascontiguousarray(self._in_boxes(self._sums, boxes).T)

    def lists(self, boxes: Ints) -> tuple[Ints, Ints]:
        """How many sites each box holds, and those sites end to end."""
        firsts, starts, lengths = self._lines(boxes)
        return np.add.reduceat(lengths, firsts), self._by_bin[0][runs(starts, lengths)]

    def one_in_each(self, boxes: Ints) -> Ints:
        """A site of each box. None may be empty."""
        firsts, starts, lengths = self._lines(boxes)
        return self._by_bin[0][np.maximum.reduceat(starts * (lengths > 0), firsts)]

    def _lines(self, boxes: Ints) -> tuple[Ints, Ints, Ints]:
        """The boxes' lines of bins, end to end: each box's first line, and each line's run of sites."""
        (left, top), (right, bottom) = boxes
        heights = bottom - top
        lines, ends = (runs(top, heights) + 1) * self._width, self._by_bin[1]
        starts = ends[lines + left.repeat(heights)]
        return heights.cumsum() - heights, starts, ends[lines + right.repeat(heights)] - starts

    @cached_property
    def _by_bin(self) -> tuple[Ints, Ints]:
        return self._sorting.result()

    def around(self, side: int, corners: Ints, margins: Ints | int) -> Ints:
        """The tiles' own bins, and so many more on each side."""
        first = corners // self.side + 1
        return np.array([first - margins, first + side // self.side + margins]).clip(0, self.sizes)

    def _in_boxes(self, sums: np.ndarray, boxes: Ints) -> Ints:
        (left, top), (right, bottom) = boxes
        top, bottom = top * self._width, bottom * self._width
        below = sums.take(bottom + right, 0) - sums.take(bottom + left, 0)
        return below - sums.take(top + right, 0) + sums.take(top + left, 0)


def _by_bin(bins: Ints, count: int) -> tuple[Ints, Ints]:
    """The sites in the order of their bins, and where each bin ends."""
    keys = bins << 32
    keys |= np.arange(len(bins))
    keys.sort()
    keys &= 2**32 - 1
    return keys, np.bincount(bins, minlength=count).cumsum()
