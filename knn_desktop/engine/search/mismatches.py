"""Gower, Hamming, matching and Jaccard in float32.

No fixed coordinates can stand for these, since the attributes that count differ from pair to pair. But each
is Σ w δ / Σ w with δ = min(|a − b|, cap), over the attributes where a − b is a number. A gap is NaN, and an
absence that is skipped when shared is ∞, since ∞ − ∞ is NaN too.
"""

from __future__ import annotations

import numpy as np

from knn_desktop.engine.arrays import Floats, Mask
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.search.sweeps import EPSILON
from knn_desktop.engine.space import Space

FARTHEST = 1e6
"""In ranges of an attribute. Clipping can only shorten a difference."""
LIGHTEST = 1e-12
"""Of the heaviest weight."""
NOTHING = np.float32(1e-25)
"""Added above and below the line, it settles a pair with no attribute left and changes no other."""
UNSEEN, ROW_GAP = -1, -2


class Mismatches:
    @staticmethod
    def suit(space: Space) -> bool:
        if space.metric.compares is None or space.of_kind("text").any():
            return False
        return bool(space.mismatch_weights.min() > LIGHTEST * space.state_weights.max())

    def __init__(self, space: Space, rows: Points) -> None:
        self._space, by = space, space.metric.compares
        self._absences = space.of_kind(*space.metric.skips_absent)
        self._measured = np.zeros(len(space.columns), bool)
        self._measured[space.numbers] = by == "size"
        self._measured &= ~self._absences
        self._distinct = [
            None if skip else np.unique(values)
            for values, skip in zip(rows.values, self._measured | self._absences, strict=True)
        ]
        self.caps = np.where(self._measured, np.inf, 1).astype(np.float32)
        self._heaviest = space.state_weights.max()
        self.costs = (space.mismatch_weights / self._heaviest).astype(np.float32)
        # Of a one-hot category, Jaccard counts one state or two. The larger sum keeps the bound safe.
        weights = space.mismatch_weights if by == "presence" else space.state_weights
        self.weights = (weights / self._heaviest).astype(np.float32)
        self._with_nothing_left = NOTHING * (not self._absences.all())

    def coded(self, points: Points, as_queries: bool) -> np.ndarray:
        """(attributes, points)."""
        space = self._space
        codes = np.empty(points.values.shape, np.float32)
        for place, (values, distinct) in enumerate(zip(points.values, self._distinct, strict=True)):
            if distinct is not None:
                ranks = distinct.searchsorted(values).clip(max=len(distinct) - 1)
                found = np.where(distinct[ranks] == values, ranks, UNSEEN if as_queries else ROW_GAP)
            elif self._absences[place]:
                found = np.where(values == 0, np.inf, 1)
            else:
                with np.errstate(over="ignore"):
                    found = ((values - space.means[place]) * space.factors[place]).clip(-FARTHEST, FARTHEST)
            codes[place] = found
        if points.gaps is not None and (as_queries or space.metric.skips_missing):
            codes[points.gaps] = np.nan
        return codes

    def ratio(self, costs: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The scores, from Σ w δ and Σ w. Both are overwritten."""
        if self._space.metric.skips_missing:
            costs += self._with_nothing_left
            weights += NOTHING
            costs /= weights
        return costs

    def distances(self, scores: Floats, queries: Points, codes: np.ndarray) -> Floats:
        """The least that these scores, one for each query, can stand for."""
        space = self._space
        sizes = np.fmax.reduce(np.abs(codes[self._measured]), 0, initial=0) + self._measured.any()
        least = scores * (1 - (2 * len(codes) + 8) * EPSILON) - 2 * EPSILON * sizes - 1e-12
        least[self._is_between_states(queries)] = 0
        if self._with_nothing_left and self._absences.any():
            # A query that has only absences is at 0 from a row that shares them, though nothing is left.
            least[~np.isfinite(codes).any(0)] = 0
        return least if space.metric.skips_missing else least * self._heaviest

    def _is_between_states(self, queries: Points) -> Mask:
        """On a map, a flag's axis has every value. Gower measures those, which ∞ cannot."""
        flags = queries.values[self._absences & (self._space.metric.compares == "size")]
        return ((flags != 0) & (np.abs(flags - 1) > 0)).any(0)


def parts(differences: np.ndarray, caps: np.ndarray) -> tuple[np.ndarray, Mask]:
    """δ, which is 0 where it does not count, and where it counts. The differences are overwritten."""
    counted = differences == differences
    np.abs(differences, out=differences)
    for row, cap in zip(differences, caps, strict=True):
        if cap < np.inf:
            row.clip(0, cap, out=row)
    return np.fmax(differences, np.zeros(differences.shape[1:], np.float32), out=differences), counted
