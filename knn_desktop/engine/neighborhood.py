"""Who is among the k nearest, and with what share."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints, Mask

TIE = 1e-9
"""Two distances, or two vote totals, are equal when they agree to this relative tolerance."""


@dataclass(frozen=True, eq=False)
class Neighborhood:
    """For each query, candidate sites that include all its voters, in any order: (queries, candidates)."""

    sites: Ints
    distances: Floats
    """Infinite for a site that cannot vote, such as one whose only row is left out."""
    counts: Ints | None = None
    """The rows at each site; None if one each."""

    def __len__(self) -> int:
        return len(self.sites)

    def of_queries(self, queries: Ints | Mask) -> Neighborhood:
        counts = None if self.counts is None else self.counts[queries]
        return Neighborhood(self.sites[queries], self.distances[queries], counts)

    def of_candidates(self, places: Ints) -> Neighborhood:
        """`places` is (queries, kept)."""
        at = np.arange(len(self))[:, None], places
        return Neighborhood(
            self.sites[at], self.distances[at], None if self.counts is None else self.counts[at]
        )

    def nearest_first(self) -> Neighborhood:
        return self.of_candidates(self.distances.argsort(-1))

    def kth_distance(self, k: int) -> Floats:
        """(queries, 1); infinite where the candidates hold fewer than k rows."""
        if self.counts is None:
            if k > self.distances.shape[1]:
                return np.full((len(self), 1), np.inf)
            return np.sort(self.distances, -1)[:, k - 1 : k]
        ranked = self.nearest_first()
        assert ranked.counts is not None
        return np.where(ranked.counts.cumsum(-1) >= k, ranked.distances, np.inf).min(-1, keepdims=True)

    def shares(self, k: int | None) -> Floats:
        """Each row's share: 1 if nearer than the k-th distance, and (k − nearer) / tied if at it.

        None means all rows.
        """
        if k is None:
            return np.isfinite(self.distances).astype(float)
        kth = self.kth_distance(k)
        nearer = self.distances < kth * (1 - TIE)
        tied = (self.distances <= kth * (1 + TIE)) & ~nearer & np.isfinite(kth)
        return nearer + tied * ((k - self._rows_in(nearer)) / np.maximum(self._rows_in(tied), 1))

    def _rows_in(self, chosen: Mask) -> Ints:
        return (chosen if self.counts is None else chosen * self.counts).sum(-1, keepdims=True)
