"""A metric fitted to a table's attributes."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress

import numpy as np

from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.samples import sample_of
from knn_desktop.engine.knn.attributes import ScaledAttributes
from knn_desktop.engine.knn.metrics import METRICS
from knn_desktop.engine.knn.pairs import Pairs
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.runtime.arrays import Floats, Ints

CELLS_AT_ONCE = 400_000
"""Queries × rows × attributes; keeps the working arrays in the processor's cache."""
GAUGING_ROWS = 100


class FittedMetric(ScaledAttributes):
    def __init__(self, data: Dataset, settings: Settings) -> None:
        self.metric, self._settings = METRICS[settings.metric], settings
        self.p, self.skips_missing = float(self.metric.p or settings.p), self.metric.skips_missing
        self.takes_logs = "numeric" not in self.metric.skips_absent
        super().__init__(data, settings.weights_for(data), settings.scaling_in_use, settings.one_hot)
        if self.metric.whitens:
            for weights in (self.weights, self.state_weights, self.mismatch_weights, self.stretch):
                weights[self.measures] = 1
        if self.metric.p == math.inf:  # the largest w δ has no root to take
            self.stretch = self.weights

    @property
    def target(self) -> Column | None:
        return self.data.target_column

    def pairs(self, queries: Points, rows: Points, chosen: Ints | None = None) -> Pairs:
        return Pairs(self, queries, rows, chosen)

    def distances(self, queries: Points, rows: Points, chosen: Ints | None = None) -> Floats:
        """Returns (queries, rows); or, for each query, its distances to the rows that `chosen` names for it.

        A row that has none of a query's attributes is infinitely far from it.
        """
        width = len(rows) if chosen is None else chosen.shape[1]
        height, step = self.block_size(width), self.block_size(1)
        if len(queries) <= height and width <= step:
            return self._distances(queries, rows, chosen)
        distances = np.empty((len(queries), width))
        for top in range(0, len(queries), height):
            for left in range(0, width, step):
                some, part = slice(top, top + height), slice(left, left + step)
                others = (rows.take(part), None) if chosen is None else (rows, chosen[some, part])
                distances[some, part] = self._distances(queries.take(some), *others)
        return distances

    def _distances(self, queries: Points, rows: Points, chosen: Ints | None) -> Floats:
        distances = self.metric.terms(self.pairs(queries, rows, chosen)).distances
        if queries.gaps is not None and rows.gaps is not None:
            lacking = rows.gaps[:, None] if chosen is None else rows.gaps[:, chosen]
            distances[(queries.gaps[:, :, None] | lacking).all(0)] = np.inf
        return distances

    def block_size(self, rows: int) -> int:
        """Returns how many queries to compare with so many rows at once."""
        return max(CELLS_AT_ONCE // max(rows * len(self.columns), 1), 1)

    def some_distances(self) -> Floats:
        """Returns the square matrix of a few rows, which tells how large distances are."""
        sample = self.rows.take(sample_of(np.arange(len(self.rows)), GAUGING_ROWS))
        return self.distances(sample.as_rows(), sample)

    def located(self, points: Points) -> Points:
        """Returns points of the table's attributes as this metric takes them."""
        return points

    def located_rows(self, points: Points) -> Points:
        """Returns the same for points that are to be neighbors."""
        return self.located(points)

    def left_out_queries(self, rows: Ints) -> Points:
        """Returns these labeled rows as `located` queries."""
        return self.labeled_points(rows)

    def parts(self, queries: Points) -> Iterator[tuple[Ints, Points, FittedMetric]]:
        """Yields the positions and points of some queries, and the metric that measures them."""
        yield np.arange(len(queries)), queries, self

    def narrowed(self, queries: Points) -> tuple[FittedMetric, Points]:
        """For queries that all lack the same attributes: the space of the others, and the queries in it."""
        assert queries.gaps is not None
        given, weights = ~queries.gaps[:, 0], self._settings.weights_for(self.data)
        weights[self.order[~given]] = 0
        space = FittedMetric(self.data, replace(self._settings, weights=weights.tolist()))
        return space, space.points(list(queries.values[given]), [*compress(queries.words, given[self.texts])])
