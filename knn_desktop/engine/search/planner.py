"""Chooses a route for the queries in hand, and builds it only once enough of them have come to repay it."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import cached_property, partial
from typing import Any

from knn_desktop.engine.errors import Progress
from knn_desktop.engine.pairs import Points
from knn_desktop.engine.parallel import aside, awaited
from knn_desktop.engine.search.masked import masked_route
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


class Planner:
    def __init__(self, space: Space, rows: Points) -> None:
        self._space, self._rows = space, rows
        self._asked = 0
        self._built: dict[Callable[..., Route], Route | Future[Route]] = {}

    @cached_property
    def _frame(self) -> Frame | None:
        embedding = self._space.embedding
        return None if embedding is None else Frame(embedding, self._rows)

    def route(self, queries: Points, distinct: int, progress: Progress) -> Route | None:
        """None if the queries are best compared with every row."""
        self._asked += distinct
        if distinct * self._rows.values.size <= FEW_CELLS or self._asked <= FEW_QUERIES:
            return None
        space, frame = self._space, self._frame
        if queries.gaps is not None and not Mismatches.suit(space):
            masked = masked_route(space)
            return None if masked is None else self._build(masked, progress, space, self._rows)
        kind = None if frame is None else quickest(frame, self._asked, Tree in self._built)
        if Mismatches.suit(space) and (kind is not Tree or queries.gaps is not None):
            return self._build(mismatch_route, progress, space, self._rows)
        return None if kind is None else self._build(kind, progress, frame)

    def expect(self, queries: int) -> None:
        """Starts on the tree that so many queries would need, while the caller does other work."""
        if self._frame is not None and quickest(self._frame, queries) is Tree:
            self._started(Tree, self._frame)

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
