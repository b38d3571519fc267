"""Chooses a Searcher for the queries in hand, and builds it once enough of them have come to repay it."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import cached_property, partial
from typing import Any

import numpy as np

from knn_desktop.engine.knn.fitted_metric import FittedMetric
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.runtime.arrays import Ints, Mask
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.engine.runtime.threads import awaited, in_background
from knn_desktop.engine.search.embeddings import embedding_of
from knn_desktop.engine.search.masked import MaskedLayers, MaskedScan, masked_searcher
from knn_desktop.engine.search.mismatch_search import MismatchCodes, mismatch_searcher
from knn_desktop.engine.search.principal_axes import PrincipalAxesSearch
from knn_desktop.engine.search.searchers import (
    EmbeddedRows,
    EmbeddedSearch,
    MatmulSearch,
    ScanSearch,
    Searcher,
    TreeSearch,
    scan_cost,
)

FEW_CELLS = 50_000
"""Queries × rows × attributes. Up to this, comparing with every row is quicker than any searcher."""
FEW_QUERIES = 4
"""Building any searcher takes about as long as comparing this many with every row."""
LARGE = 200_000
"""From this many cells, a searcher takes long enough to build that it must be possible to cancel."""
TREE_COST = 200
"""Of building it, in nanoseconds for each row."""
MANY_DIMENSIONS, MANY_ROWS, MANY_QUERIES, LONG_SCANS = 100, 1000, 1000, 4e8
"""From these, looking for principal axes costs little beside the scans that they might shorten."""
NARROW_A_SCAN, NARROW_A_PRODUCT = 60, 1000
"""From this many queries with the same gaps, an index of their attributes beats masking each.
The fewer attributes they have, the sooner it does."""
MANY_TIED = 50
"""Sites that agree in all that a query has."""


class Planner:
    def __init__(self, space: FittedMetric, rows: Points) -> None:
        self._space, self._rows = space, rows
        self._asked = 0
        self._built: dict[Callable[..., Searcher], Searcher | Future[Searcher]] = {}

    @cached_property
    def embedded(self) -> EmbeddedRows | None:
        embedding = embedding_of(self._space)
        return None if embedding is None else EmbeddedRows(self._space, embedding, self._rows)

    @cached_property
    def _masked(self) -> Callable[[EmbeddedRows], Searcher] | None:
        return masked_searcher(self._space, self.embedded)

    def is_worth_narrowing(self, gaps: Mask, queries: int) -> bool:
        """Returns whether so many queries with these gaps are best given an index of their own attributes."""
        if queries <= 2 * FEW_QUERIES or queries * self._rows.values.size <= 4 * FEW_CELLS:
            return False
        if not (self._masked or MismatchCodes.suit(self._space)):
            return True
        enough = NARROW_A_SCAN if self._masked in (MaskedScan, MaskedLayers) else NARROW_A_PRODUCT
        if queries >= enough * (~gaps).mean():
            return True
        # Rows that agree in the given attributes all tie, and only an index of those merges them.
        return bool(np.log(self._values_in_sample[~gaps]).sum() < np.log(len(self._rows) / MANY_TIED))

    @cached_property
    def _values_in_sample(self) -> Ints:
        """For each attribute, how many distinct values a few rows have."""
        cells = np.sort(self._rows.take(slice(0, None, len(self._rows) // 4096 + 1)).cells)
        return (np.diff(cells) > 0).sum(1) + 1

    def searcher(self, queries: Points, distinct: int, progress: Progress) -> Searcher | None:
        """Returns the quickest searcher; None if the queries are best compared with every row."""
        self._asked += distinct
        if distinct * self._rows.values.size <= FEW_CELLS or self._asked <= FEW_QUERIES:
            return None
        space, embedded = self._space, self.embedded
        if queries.gaps is not None and not MismatchCodes.suit(space):
            return self._masked and self._build(self._masked, progress, embedded)
        kind = None if embedded is None else quickest(embedded, self._asked, TreeSearch in self._built)
        if MismatchCodes.suit(space) and (kind is not TreeSearch or queries.gaps is not None):
            return self._build(mismatch_searcher, progress, space, self._rows)
        return None if kind is None else self._build(kind, progress, embedded)

    def expect(self, queries: int) -> None:
        """Starts on the tree that so many queries would need, while the caller does other work."""
        if self.embedded is not None and quickest(self.embedded, queries) is TreeSearch:
            self._started(TreeSearch, self.embedded)

    def _build(self, kind: Callable[..., Searcher], progress: Progress, *arguments: Any) -> Searcher:
        built = self._started(kind, *arguments)
        return awaited(built, progress) if isinstance(built, Future) else built

    def _started(self, kind: Callable[..., Searcher], *arguments: Any) -> Searcher | Future[Searcher]:
        """A canceled search leaves its searcher being built, for the next to use."""
        if kind not in self._built:
            build = partial(kind, *arguments)
            self._built[kind] = in_background(build) if self._rows.values.size >= LARGE else build()
        return self._built[kind]


def quickest(
    embedded: EmbeddedRows, queries: int, has_tree: bool = False
) -> Callable[[EmbeddedRows], EmbeddedSearch]:
    """The searcher that answers this many queries soonest, counting the time to build it."""
    if TREE_COST * len(embedded.rows) * (not has_tree) + queries * embedded.tree_cost < queries * scan_cost(
        embedded
    ):
        return TreeSearch
    if embedded.embedding.p != 2:
        return ScanSearch
    is_long = queries >= MANY_QUERIES and queries * scan_cost(embedded) > LONG_SCANS
    is_large = embedded.dimensions >= MANY_DIMENSIONS and len(embedded.rows) > MANY_ROWS
    return PrincipalAxesSearch if is_long and is_large else MatmulSearch
