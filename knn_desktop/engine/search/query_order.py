"""The order in which queries are searched. Equal ones are searched once, and near ones one after another."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.knn.points import WIDE, Points
from knn_desktop.engine.knn.training_set import TrainingSet
from knn_desktop.engine.runtime.arrays import Floats, Ints, group_equal_rows, runs

MANY_QUERIES = 1000
MANY_SITES = 50_000
"""From this many, an index no longer fits the processor's cache."""
CANDIDATES_AT_ONCE = 100_000


@dataclass(frozen=True, eq=False)
class QueryOrder:
    """A *slot* in the order holds one query, or several equal ones."""

    order: Ints
    edges: Ints | None = None
    """Where each slot starts in `order`, and where the last ends. None if each holds one query."""

    @classmethod
    def of(cls, queries: Points, sites: TrainingSet) -> QueryOrder:
        total = len(queries)
        if total >= MANY_QUERIES and sites.counts is not None:
            order, is_first = group_equal_rows(queries.cells, np.zeros(total))
            if 2 * is_first.sum() < total:
                return cls(order, np.append(np.flatnonzero(is_first), total))
        if len(sites) >= MANY_SITES and 5 * total >= len(sites) and len(queries.values) < WIDE:
            return cls(_cells(queries.values[:5]).argsort(kind="stable"))
        return cls(np.arange(total))

    def __len__(self) -> int:
        return len(self.order) if self.edges is None else len(self.edges) - 1

    def firsts(self, slots: Ints) -> Ints:
        """One query for each of these slots."""
        return self.order[slots if self.edges is None else self.edges[slots]]

    def shared_out(self, slots: Ints, width: int) -> Iterator[tuple[Ints, Ints | None]]:
        """Yields all the queries at these slots, a few at a time, and for each the position of its slot.

        That is None where they match one to one. `width` is how many neighbors each has.
        """
        if self.edges is None:
            yield self.order[slots], None
            return
        lengths = self.edges[slots + 1] - self.edges[slots]
        owners = np.arange(len(slots)).repeat(lengths)
        queries = self.order[runs(self.edges[slots], lengths)]
        step = CANDIDATES_AT_ONCE // width + 1
        for start in range(0, len(owners), step):
            yield queries[start : start + step], owners[start : start + step]


@np.errstate(all="ignore")
def _cells(values: Floats) -> np.ndarray:
    """Each point's cell in a coarse grid, in 16 bits, which sort quickly."""
    sides, cells = int(2 ** (15 / len(values))), np.zeros(values.shape[1], np.uint16)
    for along in values:
        low, high = np.fmin.reduce(along), np.fmax.reduce(along)
        cells *= np.uint16(sides)
        cells += np.nan_to_num((along - low) * ((sides - 1) / (high - low))).astype(np.uint16)
    return cells
