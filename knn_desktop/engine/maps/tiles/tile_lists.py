"""Squares of pixels, each with its own list of the sites that can matter inside it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask, runs

CANDIDATES_AT_ONCE = 100_000
"""Few enough for the processor's cache, and enough to be worth the calls."""


@dataclass(frozen=True, eq=False)
class Tiles:
    """The lists lie end to end in `sites`, and none is empty. An entry of a list is a *candidate*."""

    side: int
    corners: Ints
    """(2, tiles): the column and the row of each tile's first pixel."""
    lengths: Ints
    sites: Ints
    quota: Ints
    """How many rows each tile takes from its list: k, less the rows in `counted`."""
    counted: Floats | None = None
    """(classes, tiles): rows that vote throughout the tile, and have been taken off its list."""

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def starts(self) -> Ints:
        return self.lengths.cumsum() - self.lengths

    @cached_property
    def owners(self) -> Ints:
        """The tile of each candidate."""
        return self.spread(np.arange(len(self)))

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Returns each tile's value for each of its candidates: from (…, tiles) to (…, candidates)."""
        return values.repeat(self.lengths, -1)

    def reduce(self, operation: np.ufunc, values: np.ndarray) -> np.ndarray:
        """Returns the operation over each tile's list: from (candidates,) to (tiles,)."""
        return operation.reduceat(values, self.starts)

    def count(self, marked: Mask) -> Ints:
        return np.add.reduceat(marked, self.starts, dtype=np.intp)

    def padded(self, values: np.ndarray, padding: float, dtype: type, width: int = 0) -> np.ndarray:
        """Returns the candidates' values as a table: (tiles, the longest list or `width`)."""
        listed = np.arange(max(self.lengths.max(), width)) < self.lengths[:, None]
        table: np.ndarray = np.full(listed.shape, padding, dtype)
        table[listed] = values
        return table

    def take(self, chosen: Ints) -> Tiles:
        return self._copies(chosen, self.side, self.corners.take(chosen, 1))

    def with_sites(self, sites: Ints) -> Tiles:
        return Tiles(self.side, self.corners, self.lengths, sites, self.quota, self.counted)

    def keep(self, candidates: Ints) -> Tiles:
        """Returns the tiles with only these candidates, given in ascending order."""
        lengths = np.bincount(self.owners[candidates], minlength=len(self))
        return Tiles(self.side, self.corners, lengths, self.sites[candidates], self.quota, self.counted)

    def split(self, chosen: Ints, side: int, shape: tuple[int, int]) -> Tiles:
        """The children of the chosen tiles, which inherit their lists."""
        parents, corners = children(self.corners.take(chosen, 1), self.side, side, shape)
        return self._copies(chosen[parents], side, corners)

    def _copies(self, chosen: Ints, side: int, corners: Ints) -> Tiles:
        sites = self.sites[runs(self.starts[chosen], self.lengths[chosen])]
        counted = None if self.counted is None else self.counted.take(chosen, 1)
        return Tiles(side, corners, self.lengths[chosen], sites, self.quota[chosen], counted)


def children(corners: Ints, side: int, child: int, shape: tuple[int, int]) -> tuple[Ints, Ints]:
    """The smaller tiles that cover these, as far as the map goes: each one's parent, and their corners."""
    height, width = shape
    columns = corners[0, :, None, None] + np.arange(0, min(side, width), child)
    rows = corners[1, :, None, None] + np.arange(0, min(side, height), child)[:, None]
    parents, down, across = ((columns < width) & (rows < height)).nonzero()
    return parents, np.array([columns[parents, 0, across], rows[parents, down, 0]])


def batches(chosen: Ints, loads: Ints, most: int = CANDIDATES_AT_ONCE) -> Iterator[Ints]:
    """The chosen tiles in batches of about equal load, counted in candidates."""
    totals = loads[chosen].cumsum()
    count = -(-int(totals.max(initial=0)) // most)
    if count <= 1:
        return iter([chosen] * count)
    cuts = totals.searchsorted(np.arange(1, count) * (totals[-1] / count))
    return (batch for batch in np.split(chosen, np.unique(cuts)) if len(batch))


def alike_groups(chosen: Ints, sizes: Ints, loads: Ints, least: int, most: int) -> Iterator[Ints]:
    """The chosen tiles in groups of about one size, so that padding costs little. With every tile padded to
    the heaviest, a group's load is between about `least` and `most`."""
    chosen = chosen[sizes[chosen].argsort(kind="stable")]
    sizes, heaviest, stop = sizes[chosen], np.maximum.accumulate(loads[chosen]), len(chosen)
    while stop:
        load, similar = int(heaviest[stop - 1]), stop - int(sizes.searchsorted(0.7 * sizes[stop - 1]))
        start = max(stop - min(max(similar, least // load), most // load + 1), 0)
        yield chosen[start:stop]
        stop = start
