"""The rows that can vote.

Rows that are equal in every attribute and in the target are merged into one *site* with a count. Otherwise a
table of few distinct rows would tie thousands of them for every query.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from knn_desktop.engine.knn.decision import Decision
from knn_desktop.engine.knn.fitted_metric import FittedMetric
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.runtime.arrays import Floats, Ints, group_equal_rows, runs

SAMPLE = 4096
WORTH_MERGING = 0.05
"""Copies per row."""


@dataclass(frozen=True, eq=False)
class TrainingSet:
    space: FittedMetric
    decision: Decision | None
    """None unless the targets are classes."""
    points: Points
    targets: Floats
    """For each site, a value or a class's position in the order of names."""
    rows: Ints
    """The table's rows, site by site."""
    counts: Ints | None = None
    """None if every site is one row."""

    @classmethod
    def of(cls, space: FittedMetric, decision: Decision | None, rows: Ints, targets: Floats) -> TrainingSet:
        """Merges only if a sample shows copies: finding them in a large table costs more than a search."""
        points, total = space.labeled_points(rows), len(rows)
        sample = (
            np.arange(total) if total <= SAMPLE else np.random.default_rng(0).choice(total, SAMPLE, False)
        )
        _, is_first = group_equal_rows(points.take(sample).cells, targets[sample])
        if 2 * (~is_first).sum() * total <= WORTH_MERGING * len(sample) ** 2:
            return cls(space, decision, points, targets, rows)
        order, is_first = group_equal_rows(points.cells, targets)
        firsts, counts = order[is_first], np.diff(np.flatnonzero(is_first), append=total)
        return cls(space, decision, points.take(firsts), targets[firsts], rows[order], counts)

    def __len__(self) -> int:
        return len(self.targets)

    @cached_property
    def classes(self) -> Ints:
        return self.targets.astype(np.intp)

    @cached_property
    def target_coordinates(self) -> Floats:
        """What a mean or a polynomial is fitted to: the values, or their logarithms."""
        target = self.space.target
        return self.targets if target is None else target.coordinates_of(self.targets)

    def values_at(self, fitted: Floats) -> Floats:
        """Returns fitted `target_coordinates` in the target's own units."""
        target = self.space.target
        return fitted if target is None else target.cells_at(fitted)

    def site_of_rows(self) -> Ints:
        """The site of each of `rows`."""
        return np.arange(len(self)) if self.counts is None else np.repeat(np.arange(len(self)), self.counts)

    def members(self, sites: Ints, amounts: Ints) -> Ints:
        """The first rows of each of these sites, as many as its amount, in one flat array."""
        starts = sites if self.counts is None else (np.cumsum(self.counts) - self.counts)[sites]
        return self.rows[runs(starts, amounts)]
