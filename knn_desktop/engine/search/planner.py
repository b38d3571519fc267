"""Chooses a route for the queries in hand, and builds it only once enough of them have come to repay it."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import cached_property, partial
from typing import Any

import numpy as np

from knn_desktop.engine.arrays import Ints, Mask
from knn_desktop.engine.errors import Progress
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.parallel import aside, awaited
from knn_desktop.engine.search.embeddings import embedding_of
from knn_desktop.engine.search.masked import MaskedLayers, MaskedScan, masked_route
from knn_desktop.engine.search.mismatch_routes import mismatch_route
from knn_desktop.engine.search.mismatches import Mismatches
from knn_desktop.engine.search.projections import Projections
from knn_desktop.engine.search.routes import Embedded, Frame, Products, Route, Scan, Tree, sweep_cost
from knn_desktop.engine.space import Space

FEW_CELLS = 50_000
"""Queries × rows × attributes. Up to this, comparing with every row is quicker than any route."""
FEW_QUERIES = 4
"""Building any route takes about as long as comparing this many with every row."""
LARGE = 200_000
"""From this many cells, a route takes long enough to build that it must be possible to cancel."""
TREE_COST = 200
"""Of building it, in nanoseconds for each row."""
MANY_DIMENSIONS, MANY_ROWS, MANY_QUERIES, LONG_SWEEPS = 100, 1000, 1000, 4e8
"""From these, looking for principal axes costs little beside the sweeps that they might shorten."""
NARROW_A_SCAN, NARROW_A_PRODUCT = 60, 1000
"""From this many queries with the same gaps, an index of their attributes beats masking each."""
MANY_TIED = 50
"""Sites that agree in all that a query has."""


class Planner:
    def __init__(self, space: Space, rows: Points) -> None:
        self._space, self._rows = space, rows
        self._asked = 0
        self._built: dict[Callable[..., Route], Route | Future[Route]] = {}

    @cached_property
    def frame(self) -> Frame | None:
        embedding = embedding_of(self._space)
        return None if embedding is None else Frame(self._space, embedding, self._rows)

    @cached_property
    def _masked(self) -> Callable[[Frame], Route] | None:
        return masked_route(self._space, self.frame)

    def is_worth_narrowing(self, gaps: Mask, queries: int) -> bool:
        """Returns whether so many queries with these gaps are best given an index of their own attributes."""
        if queries <= 2 * FEW_QUERIES or queries * self._rows.values.size <= 4 * FEW_CELLS:
            return False
        if not (self._masked or Mismatches.suit(self._space)):
            return True
        if queries >= (NARROW_A_SCAN if self._masked in (MaskedScan, MaskedLayers) else NARROW_A_PRODUCT):
            return True
        # Rows that agree in the given attributes all tie, and only an index of those merges them.
        return bool(np.log(self._values_in_sample[~gaps]).sum() < np.log(len(self._rows) / MANY_TIED))

    @cached_property
    def _values_in_sample(self) -> Ints:
        """For each attribute, how many distinct values a few rows have."""
        cells = np.sort(self._rows.take(slice(0, None, len(self._rows) // 4096 + 1)).cells)
        return (np.diff(cells) > 0).sum(1) + 1

    def route(self, queries: Points, distinct: int, progress: Progress) -> Route | None:
        """None if the queries are best compared with every row."""
        self._asked += distinct
        if distinct * self._rows.values.size <= FEW_CELLS or self._asked <= FEW_QUERIES:
            return None
        space, frame = self._space, self.frame
        if queries.gaps is not None and not Mismatches.suit(space):
            return self._masked and self._build(self._masked, progress, frame)
        kind = None if frame is None else quickest(frame, self._asked, Tree in self._built)
        if Mismatches.suit(space) and (kind is not Tree or queries.gaps is not None):
            return self._build(mismatch_route, progress, space, self._rows)
        return None if kind is None else self._build(kind, progress, frame)

    def expect(self, queries: int) -> None:
        """Starts on the tree that so many queries would need, while the caller does other work."""
        if self.frame is not None and quickest(self.frame, queries) is Tree:
            self._started(Tree, self.frame)

    def _build(self, kind: Callable[..., Route], progress: Progress, *arguments: Any) -> Route:
        built = self._started(kind, *arguments)
        return awaited(built, progress) if isinstance(built, Future) else built

    def _started(self, kind: Callable[..., Route], *arguments: Any) -> Route | Future[Route]:
        """A canceled search leaves its route being built, for the next to use."""
        if kind not in self._built:
            build = partial(kind, *arguments)
            self._built[kind] = aside(build) if self._rows.values.size >= LARGE else build()
        return self._built[kind]


def quickest(frame: Frame, queries: int, has_tree: bool = False) -> Callable[[Frame], Embedded]:
    """The route that answers this many queries soonest, counting the time to build it."""
    if TREE_COST * len(frame.rows) * (not has_tree) + queries * frame.tree_cost < queries * sweep_cost(frame):
        return Tree
    if frame.embedding.p != 2:
        return Scan
    is_long = queries >= MANY_QUERIES and queries * sweep_cost(frame) > LONG_SWEEPS
    is_large = frame.dimensions >= MANY_DIMENSIONS and len(frame.rows) > MANY_ROWS
    return Projections if is_long and is_large else Products
