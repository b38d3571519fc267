"""How far distances can move, and move against each other, while a query roams one tile.

Offsets and halves have x and y along their first axis.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.knn.fitted_metric import FittedMetric
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.tiles.tile_lists import Tiles
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints, norm

SMALLEST, LARGEST = 1e-100, 1e100
"""Between these, squares of distances neither underflow nor overflow."""
LARGEST_P = 1e6


@dataclass(frozen=True, eq=False)
class CenterDistances:
    """The candidates as seen from their tiles' centers, with each list in order of distance."""

    tiles: Tiles
    offsets: Floats
    distances: Floats
    halves: Floats
    """How far each tile's pixels lie from its center, in the attributes' units."""
    drift: Floats
    """For each tile, the most that any distance changes between its center and one of its pixels."""


class Minkowski:
    """Any finite p. It compares *powers*, (distance / unit)ᵖ, in which the two axes simply add up."""

    rounding = 1e-14
    """Above the relative error of a distance."""
    condition = 1.0
    """How many times an offset's relative error can grow on its way into a distance."""
    is_uniform = True
    """Whether every site is measured alike."""

    def __init__(self, positions: Floats, scales: Floats, p: float) -> None:
        self.positions, self.scales, self.p = positions, scales[:, None], p
        self.exponent = p

    def measure(self, points: Floats, sites: Ints) -> tuple[Floats, Floats]:
        """The scaled offsets from the sites to as many points, and the distances."""
        offsets = self.scaled(points - self.positions.take(sites, 1))
        return offsets, norm(offsets, self.p)

    def scaled(self, offsets: Floats) -> Floats:
        """From the attributes' units to those in which the distance is a plain p-norm."""
        return offsets * self.scales

    def drift(self, halves: Floats) -> Floats:
        return norm(halves * self.scales, self.p)

    def extents(self) -> Floats:
        """How far along x, and along y, a site can be for each unit of distance."""
        return 1 / self.scales[:, 0]

    def gaps(self, view: CenterDistances, references: Ints, units: Floats) -> tuple[Floats, Floats]:
        """The least and the most, over its tile, of each candidate's power less the reference's.

        Along an axis |t − a|ᵖ − |t − b|ᵖ only rises or only falls, so its extremes are at the tile's edges.
        """
        spread = view.tiles.spread
        offsets, halves = view.offsets / spread(units), spread(view.halves * self.scales / units)
        before, after = self._raised(offsets - halves), self._raised(offsets + halves)
        before -= spread(before.take(references, 1))
        after -= spread(after.take(references, 1))
        return np.minimum(before, after).sum(0), np.maximum(before, after).sum(0)

    def powers(self, xs: Floats, ys: Floats, sites: Ints, units: Floats) -> Floats:
        """(candidates, rows, columns, tiles), for sites (candidates, tiles) and xs (columns, tiles)."""
        return self.joined(*self._sides(xs, ys, sites, self.scales / units))

    def joined(self, across: np.ndarray, down: np.ndarray) -> np.ndarray:
        """The powers of these scaled offsets, in their own precision."""
        return self._raised(across) + self._raised(down)

    def _sides(self, xs: Floats, ys: Floats, sites: Ints, scales: Floats) -> tuple[Floats, Floats]:
        x, y = self.positions.take(sites, 1)[:, :, None, None]
        return (xs - x) * scales[0], (ys[:, None] - y) * scales[1]

    def _raised(self, offsets: Floats) -> Floats:
        if self.p == 3:  # ten times as quick as numpy's power
            return np.abs(offsets) * offsets * offsets
        return offsets * offsets if self.p == 2 else np.abs(offsets) ** self.p


class Euclidean(Minkowski):
    def __init__(self, positions: Floats, scales: Floats) -> None:
        super().__init__(positions, scales, 2)

    def gaps(self, view: CenterDistances, references: Ints, units: Floats) -> tuple[Floats, Floats]:
        """A difference of two squared distances is linear in the query."""
        spread = view.tiles.spread
        slopes = np.abs(self._slopes(view.offsets - spread(view.offsets.take(references, 1))))
        slopes *= spread(2 * view.halves * self.scales / units**2)
        middles = (view.distances / spread(units)) ** 2
        middles -= spread(middles[references])
        swings = slopes[0] + slopes[1]
        return middles - swings, middles + swings

    def _slopes(self, offsets: Floats) -> Floats:
        return offsets


class Mahalanobis(Euclidean):
    def __init__(self, positions: Floats, scales: Floats, mixing: Floats) -> None:
        super().__init__(positions, scales)
        self.mixing = mixing
        self.condition = float(np.linalg.cond(mixing))
        self.rounding *= self.condition

    def scaled(self, offsets: Floats) -> Floats:
        return self.mixing @ super().scaled(offsets)

    def drift(self, halves: Floats) -> Floats:
        corner = halves * self.scales
        return np.maximum(norm(self.mixing @ corner, 2), norm(self.mixing * [1, -1] @ corner, 2))

    def extents(self) -> Floats:
        return super().extents() * np.linalg.norm(np.linalg.inv(self.mixing), axis=1)

    def joined(self, across: np.ndarray, down: np.ndarray) -> np.ndarray:
        (a, b), (c, d) = self.mixing.tolist()
        return (a * across + b * down) ** 2 + (c * across + d * down) ** 2

    def _slopes(self, offsets: Floats) -> Floats:
        return self.mixing.T @ offsets


class Chebyshev(Minkowski):
    def __init__(self, positions: Floats, scales: Floats) -> None:
        super().__init__(positions, scales, math.inf)
        self.exponent = 1

    def gaps(self, view: CenterDistances, references: Ints, units: Floats) -> tuple[Floats, Floats]:
        """max(x, y) − max(x′, y′) is the smaller of max(x − x′, y − x′) and max(y − y′, x − y′)."""
        spread = view.tiles.spread
        offsets, halves = view.offsets / spread(units), spread(view.halves * self.scales / units)
        before, after = np.abs(offsets - halves), np.abs(offsets + halves)
        least, most = np.maximum(np.abs(offsets) - halves, 0), np.maximum(before, after)
        before -= spread(before.take(references, 1))
        after -= spread(after.take(references, 1))
        low = np.maximum(np.minimum(before, after), least[::-1] - spread(most.take(references, 1)))
        high = np.maximum(np.maximum(before, after), most[::-1] - spread(least.take(references, 1)))
        return low.min(0), high.min(0)

    def joined(self, across: np.ndarray, down: np.ndarray) -> np.ndarray:
        return np.maximum(np.abs(across), np.abs(down))


class GowerWithGaps(Minkowski):
    """Manhattan with each site's own scales: one that lacks a value is measured by the other alone."""

    is_uniform = False

    def __init__(self, positions: Floats, scales: Floats, weights: Floats) -> None:
        super().__init__(np.nan_to_num(positions), scales / weights.sum(), 1)
        known = ~np.isnan(positions)
        self.patterns = known[0] + 2 * known[1]
        self.site_scales = known * scales[:, None] / np.where(self.patterns, weights @ known, 1)
        self.floors = (self.patterns == 0) * 1.0
        self._pattern_scales = self.site_scales[:, np.unique(self.patterns, return_index=True)[1]]

    def measure(self, points: Floats, sites: Ints) -> tuple[Floats, Floats]:
        offsets = (points - self.positions.take(sites, 1)) * self.site_scales.take(sites, 1)
        return offsets, norm(offsets, 1) + self.floors[sites]

    def drift(self, halves: Floats) -> Floats:
        return np.maximum((self._pattern_scales.T @ halves).max(0), super().drift(halves))

    def gaps(self, view: CenterDistances, references: Ints, units: Floats) -> tuple[Floats, Floats]:
        """As for Manhattan between whole rows. Otherwise, each of the two distances drifts by itself."""
        spread, sites = view.tiles.spread, view.tiles.sites
        drifts = (spread(view.halves) * self.site_scales.take(sites, 1)).sum(0)
        middles = (view.distances - spread(view.distances[references])) / spread(units)
        swings = (drifts + spread(drifts[references])) / spread(units)
        swings[references] = 0
        whole = self.patterns[sites] == 3
        whole &= spread(whole[references])
        low, high = super().gaps(view, references, units)
        return np.where(whole, low, middles - swings), np.where(whole, high, middles + swings)

    def powers(self, xs: Floats, ys: Floats, sites: Ints, units: Floats) -> Floats:
        across, down = self._sides(xs, ys, sites, (self.site_scales.take(sites, 1) / units)[:, :, None, None])
        return np.abs(across) + (self.floors[sites] / units)[:, None, None] + np.abs(down)


def geometry_of(model: Predictor, grid: Grid) -> Minkowski | None:
    """Returns the metric's geometry; None unless both axes are numbers that count and it has a bound."""
    space, metric = model.space, model.space.metric
    if not metric.has_ball or space.numbers.stop != 2 or LARGEST_P < space.p < math.inf:
        return None
    if model.settings.has_learned_space:
        return None
    values, scales = model.training.points.values, axis_scales(space)
    positions = values if space.order[0] == 0 else values[space.order]
    edges = np.array([grid.x, grid.y], float)
    farthest = np.abs([np.fmin.reduce(positions, 1), np.fmax.reduce(positions, 1), *edges.T]).max(0)
    if not all(SMALLEST < size < LARGEST for size in farthest * scales):
        return None
    if metric.averages:
        # An asymmetric attribute drops out where the query is exactly 0.
        if any(0 in (grid.xs, grid.ys)[axis] for axis in space.order[space.of_kind("asymmetric")]):
            return None
        weights = space.weights[space.order]
        if np.isnan(positions).any():
            return GowerWithGaps(positions, scales, weights)
        return Minkowski(positions, scales / weights.sum(), 1)
    if metric.whitens:
        mixing = axis_mixing(space)
        return Mahalanobis(positions, scales, mixing) if axis_rank(mixing) == 2 else None
    if space.p == math.inf:
        return Chebyshev(positions, scales)
    return Euclidean(positions, scales) if space.p == 2 else Minkowski(positions, scales, space.p)


def axis_scales(space: FittedMetric) -> Floats:
    """What a difference along x, and along y, is multiplied by; 0 for an axis that does not count."""
    scales = np.zeros(2)
    scales[space.order] = space.scales
    return scales


def axis_mixing(space: FittedMetric) -> Floats:
    """Mahalanobis distance is Euclidean after this matrix acts on the scaled differences (x, y)."""
    mixing = np.diag(np.sign(axis_scales(space)))
    measures = space.order[space.measures]
    mixing[np.ix_(measures, measures)] = space.whitening()
    return mixing


def axis_rank(mixing: Floats) -> int:
    """How many directions of the plane count."""
    return int(np.linalg.matrix_rank(mixing, rtol=1e-8))
