"""Who is among the k nearest, and with what share."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.engine.knn.decision import TIE
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.knn.training_set import TrainingSet
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask


def k_nearest(
    training: TrainingSet, queries: Points, distances: Floats, k: int | None, candidates: Ints | None = None
) -> Neighbors:
    """Returns each query's k nearest, with all that tie with the k-th and perhaps a few more.

    The distances are to the `candidates`, or else to every site.
    """
    sites = np.broadcast_to(np.arange(len(training)), distances.shape) if candidates is None else candidates
    if k is not None and candidates is None and 3 * (k + 1) < len(training):
        # Every site holds a row, so the k-th site is no nearer than the k-th row.
        within = distances <= with_ties(np.partition(distances, k - 1)[:, k - 1 : k])
        if 2 * (kept := int(np.count_nonzero(within, -1).max())) <= len(training):
            sites = (
                np.flatnonzero(within)[None]
                if len(queries) == 1
                else distances.argpartition(kept - 1)[:, :kept]
            )
            distances = np.take_along_axis(distances, sites, -1)
    return Neighbors(
        training, queries, sites, distances, None if training.counts is None else training.counts[sites]
    )


def with_ties(distances: Floats) -> Floats:
    """Returns distances past which nothing ties with these."""
    return distances * (1 + 2 * TIE)


@dataclass(frozen=True, eq=False)
class Neighbors:
    """For each query, sites that include all its voters, in any order. Arrays are (queries, sites)."""

    training: TrainingSet
    queries: Points
    sites: Ints
    distances: Floats
    """Infinite for a site that cannot vote, such as one whose only row is left out."""
    counts: Ints | None = None
    """The rows at each site; None if one each."""

    def __len__(self) -> int:
        return len(self.sites)

    def of_queries(self, chosen: Ints) -> Neighbors:
        counts = None if self.counts is None else self.counts[chosen]
        return Neighbors(
            self.training, self.queries.take(chosen), self.sites[chosen], self.distances[chosen], counts
        )

    def in_order(self, order: Ints | None = None) -> Neighbors:
        """Returns the same, nearest first or in the given order."""
        flat = self.distances.argsort(-1) if order is None else order
        flat = flat + self.sites.shape[1] * np.arange(len(self))[:, None]
        counts = None if self.counts is None else self.counts.take(flat)
        return replace(self, sites=self.sites.take(flat), distances=self.distances.take(flat), counts=counts)

    def without(self, lost: Ints | Mask) -> Neighbors:
        """Returns the same with so many rows gone from each site."""
        counts = None if self.counts is None else self.counts - lost
        distances = np.where(lost if counts is None else counts == 0, np.inf, self.distances)
        return replace(self, distances=distances, counts=counts)

    def kth_distance(self, k: int) -> Floats:
        """Returns (queries, 1); infinite where the sites hold fewer than k rows."""
        if self.counts is None:
            if k > self.distances.shape[1]:
                return np.full((len(self), 1), np.inf)
            return np.sort(self.distances, -1)[:, k - 1 : k]
        order = self.distances.argsort(-1) + self.sites.shape[1] * np.arange(len(self))[:, None]
        is_enough = self.counts.take(order).cumsum(-1) >= k
        kth = self.distances.take(order[np.arange(len(self)), is_enough.argmax(-1)])
        return np.where(is_enough[:, -1], kth, np.inf)[:, None]

    def shares(self, k: int | None) -> Floats:
        """Returns each row's share: 1 if nearer than the k-th distance, and (k − nearer) / tied if at it.

        None means all rows.
        """
        if k is None or k >= len(self.training.rows):
            return np.isfinite(self.distances).astype(float)
        kth = self.kth_distance(k)
        nearer = self.distances < kth * (1 - TIE)
        tied = (self.distances <= kth * (1 + TIE)) & ~nearer & np.isfinite(kth)
        return nearer + tied * ((k - self._rows_in(nearer)) / np.maximum(self._rows_in(tied), 1))

    def _rows_in(self, chosen: Mask) -> Ints:
        rows = chosen.astype(np.intp) if self.counts is None else chosen * self.counts
        return np.einsum("qs->q", rows)[:, None]  # several times as quick as `sum` along a short axis

    def nearest_members(self, classes: int, chosen: Ints | Mask | slice = slice(None)) -> Floats:
        """Returns the distance from the chosen queries to each class: (classes, queries)."""
        distances, labels = self.distances[chosen], self.training.classes[self.sites[chosen]]
        nearest = np.full(classes * len(labels), np.inf)
        np.minimum.at(
            nearest, (labels * len(labels) + np.arange(len(labels))[:, None]).ravel(), distances.ravel()
        )
        return nearest.reshape(classes, -1)
