"""Which of a tile's candidates vote throughout it, which vote nowhere in it, and which are contested."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.knn.decision import TIE
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.tiles.geometry import SMALLEST, CenterDistances, Minkowski
from knn_desktop.engine.maps.tiles.tile_lists import Tiles, children
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask

APART = 10 * TIE
"""Distances that differ by this share are not tied, whatever the rounding."""
UNDERFLOW = 1e-280
"""A power or a weight below this may have lost its digits."""
LEVEL = TIE / 4
"""Distances that are all within this share of one distance are tied with each other."""


@dataclass(frozen=True, eq=False)
class Candidates:
    """Tiles whose lists hold only sites that may vote in them, nearest to the center first."""

    tiles: Tiles
    sure: Mask
    """The candidates that have a full share at every pixel. The others are contested."""
    steady: Mask
    """The tiles whose contested candidates are all tied with each other at every pixel."""
    distances: Floats
    """From the center."""
    drift: Floats


@dataclass(frozen=True, eq=False)
class PowerBounds:
    """Each candidate against one of its tile's, over the whole tile, as the geometry's `gaps`."""

    low: Floats
    high: Floats
    tied: Mask


class SiteLayout:
    """A model's sites under the pixels of a grid."""

    def __init__(self, geometry: Minkowski, counts: Ints | None, grid: Grid) -> None:
        self.geometry, self.counts, self.shape = geometry, counts, grid.shape
        self.grid, self.xs, self.ys = grid, grid.xs, grid.ys
        self.margin = self.tolerance(APART)

    def tolerance(self, share: float) -> float:
        """What a relative difference between distances comes to between their powers."""
        return (1 + share) ** self.geometry.exponent - 1

    def in_metric(self, distances: Floats) -> Floats:
        """The geometry's distances as the model's."""
        return distances

    def centers(self, columns: Ints, rows: Ints) -> tuple[Floats, Floats]:
        """Returns the centers of these pixels. Those past the map's edge repeat its last ones."""
        return self.xs.take(columns, mode="clip"), self.ys.take(rows, mode="clip")

    def boxes(self, side: int, corners: Ints) -> tuple[Floats, Floats]:
        """The centers of tiles, and how far their pixels' centers lie from there: each (2, tiles)."""
        first, last = np.array(self.centers(*corners)), np.array(self.centers(*(corners + (side - 1))))
        centers = (first + last) / 2
        return centers, np.maximum(np.abs(first - centers), np.abs(last - centers))

    def cover(self, side: int, k: int) -> Tiles:
        """Tiles over the whole map. Each lists the sites within two drifts of its center's k-th distance."""
        geometry, (height, width) = self.geometry, self.shape
        corners = children(np.zeros((2, 1), np.intp), max(height, width), side, self.shape)[1]
        centers, halves = self.boxes(side, corners)
        across, sites = -(-width // side), np.arange(geometry.positions.shape[1])
        unit = geometry.drift(halves).max(keepdims=True) + SMALLEST
        powers = geometry.powers(centers[0, :across, None], centers[1, ::across, None], sites[:, None], unit)
        powers = powers.reshape(len(sites), -1).T.copy()
        index = min(k, len(sites)) - 1
        kth = np.maximum(np.partition(powers, index)[:, index, None], UNDERFLOW) ** (1 / geometry.exponent)
        owners, sites = np.divmod(
            np.flatnonzero(powers <= ((kth + 2) * (1 + APART)) ** geometry.exponent), len(sites)
        )
        return Tiles(side, corners, np.bincount(owners), sites, np.full(len(powers), k))

    def view(self, tiles: Tiles) -> CenterDistances:
        centers, halves = self.boxes(tiles.side, tiles.corners)
        offsets, distances = self.geometry.measure(tiles.spread(centers), tiles.sites)
        order = _nearest_first(tiles, distances)
        drift = self.geometry.drift(halves) + SMALLEST
        return CenterDistances(
            tiles.with_sites(tiles.sites[order]), offsets.take(order, 1), distances[order], halves, drift
        )

    def compare(self, view: CenterDistances, references: Ints) -> PowerBounds:
        distances = view.distances[references]
        units = distances + view.drift
        low, high = self.geometry.gaps(view, references, units)
        least = (np.maximum(distances - view.drift, 0) / units) ** self.geometry.exponent
        level = least * -self.tolerance(-LEVEL) - 10 * self.geometry.rounding * self.geometry.exponent
        tied = np.maximum(-low, high) <= view.tiles.spread(level)
        tied[references] = True
        return PowerBounds(low, high, tied)

    def candidates(self, tiles: Tiles, slack: float = 0.0) -> Candidates:
        """Splits each list at the center's k-th row. A site that stays nearer than all those after the split
        is sure, and one that stays farther than all those up to it is dropped: by more than `slack`."""
        view = self.view(tiles)
        tiles = view.tiles
        if self.counts is None:
            references = tiles.starts + (tiles.quota - 1)
            after = references + 1
        else:
            totals = self.counts[tiles.sites].cumsum()
            wanted = totals[tiles.starts] - self.counts[tiles.sites[tiles.starts]] + tiles.quota
            references = totals.searchsorted(wanted)
            # A site with more rows than there are places left lies on both sides.
            after = references + (totals[references] == wanted)
        gaps = self.compare(view, references)
        inner = _between(np.maximum, gaps.high, tiles.starts, references + 1, np.inf)
        outer = _between(np.minimum, gaps.low, after, tiles.starts + tiles.lengths, np.inf)
        margins = self.margin * (1 + inner)
        if slack:
            # No site up to the split is ever farther than the unit, and a power rises ever more steeply.
            margins += self.tolerance(slack / (view.distances[references] + view.drift) + APART)
        kept = (~(gaps.low > tiles.spread(inner + margins))).nonzero()[0]
        tiles = tiles.keep(kept)
        sure = gaps.high[kept] < tiles.spread(outer - margins)
        steady = tiles.reduce(np.logical_and, sure | gaps.tied[kept])
        return Candidates(tiles, sure, steady, view.distances[kept], view.drift)


def _nearest_first(tiles: Tiles, distances: Floats) -> Ints:
    """One sort of keys that pack the tile, the distance's leading bits and the candidate.

    That is several times as quick as an argsort. A near tie may come out in either order; the bounds hold
    for any order, and are only tighter for the right one.
    """
    tile_bits, candidate_bits = len(tiles).bit_length(), len(distances).bit_length()
    keys = distances.view(np.int64) >> (tile_bits + candidate_bits) << candidate_bits
    keys |= tiles.spread(np.arange(len(tiles)) << (63 - tile_bits))
    keys |= np.arange(len(keys))
    keys.sort()
    return keys & ((1 << candidate_bits) - 1)


def _between(operation: np.ufunc, values: Floats, starts: Ints, stops: Ints, empty: float) -> Floats:
    """The operation over each of the slices starts[i]:stops[i]."""
    edges = np.empty(2 * len(starts), np.intp)
    edges[::2], edges[1::2] = starts, stops
    return np.where(starts < stops, operation.reduceat(np.append(values, empty), edges)[::2], empty)
