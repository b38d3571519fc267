"""The one search interface. It widens a shortlist until no row outside it could vote."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints
from knn_desktop.engine.errors import Progress, unwatched
from knn_desktop.engine.neighborhood import TIE, Neighborhood
from knn_desktop.engine.pairs import Points
from knn_desktop.engine.parallel import CORES, in_blocks
from knn_desktop.engine.search.routes import Route, choose_route
from knn_desktop.engine.sites import Sites
from knn_desktop.engine.space import Space

Visitor = Callable[[Ints, Neighborhood], None]
"""Takes the positions of some of the queries, and their neighborhood. Called from several threads."""

CELLS_AT_ONCE = 400_000
"""Queries × candidates × attributes; keeps the working arrays in the processor's cache."""
FEW_CELLS = 50_000
"""Up to this, comparing with every row is quicker than building an index."""
ROUNDING = 1e-10
"""Far above the relative error of an embedding's coordinates."""
FARTHEST = 1e12
"""In widths of the data. Powers of a farther query's coordinates could overflow."""


class Shortlister:
    """A route over the embedded sites, with its gaps turned into sure bounds on the metric's distances."""

    def __init__(self, space: Space, sites: Sites) -> None:
        embedding = space.embedding
        assert embedding is not None
        self._embedding = embedding
        rows = embedding.coordinates(sites.points, False)
        self._unit = float(max(rows.max(initial=0), -rows.min(initial=0))) or 1.0
        self.route: Route = choose_route(rows / self._unit, embedding.p)

    def shortlist(self, queries: Points, count: int) -> tuple[Ints, Floats]:
        """`count` sites for each query, and a distance that no other site is nearer than."""
        placed = self._embedding.coordinates(queries, True) / self._unit
        sizes = np.abs(placed).sum(-1)
        unbounded = ~(sizes < FARTHEST)
        placed[unbounded] = 0
        sites, gaps = self.route.shortlist(placed, count)
        gaps = np.where(unbounded, 0, gaps - ROUNDING * (gaps + sizes))
        return sites, self._embedding.distance(gaps * self._unit)


class Index:
    def __init__(self, space: Space, sites: Sites) -> None:
        self.space, self.sites = space, sites

    @cached_property
    def shortlister(self) -> Shortlister | None:
        return None if self.space.embedding is None else Shortlister(self.space, self.sites)

    def visit(
        self,
        queries: Points,
        k: int | None,
        visitor: Visitor,
        without: Ints | None = None,
        progress: Progress = unwatched,
    ) -> None:
        """Shows the visitor every query once, with all sites up to and tied with its k-th row.

        k is at most the number of rows, or None for all. `without` names for each query a site that loses
        one row: that is leave-one-out.
        """
        cells = len(queries) * self.sites.points.values.size
        count = len(self.sites) if k is None or cells <= FEW_CELLS else k + 1 + (without is not None)
        shortlister = self.shortlister if self._is_short(count) else None

        def search(block: Ints, count: int) -> None:
            """In pieces that fit the cache; queries whose shortlist might miss a voter go round again."""
            shortlisting = shortlister is not None and self._is_short(count)
            size = self._block_size(count if shortlisting else len(self.sites))
            for start in range(0, len(block), size):
                chosen = block[start : start + size]
                points, own = queries.take(chosen), None if without is None else without[chosen]
                if k is None or shortlister is None or not shortlisting:
                    visitor(chosen, self._among_all(points, k, own))
                    continue
                sites, beyond = shortlister.shortlist(points, count)
                found = self.measure(points, sites, own)
                complete = beyond > found.kth_distance(k)[:, 0] * (1 + 2 * TIE)
                if complete.all():
                    visitor(chosen, found)
                    continue
                if complete.any():
                    visitor(chosen[complete], found.of_queries(complete))
                search(chosen[~complete], 3 * count)

        size = shortlister.route.block if shortlister else self._block_size(len(self.sites))
        threads = shortlister.route.threads if shortlister else CORES
        positions = np.arange(len(queries))
        in_blocks(lambda block: search(positions[block], count), len(queries), size, progress, threads)

    def measure(
        self, queries: Points, sites: Ints | None = None, without: Ints | None = None
    ) -> Neighborhood:
        """Exact distances to these candidate sites (queries, candidates), or to all."""
        distances = self.space.distances(queries, self.sites.points, sites)
        if sites is None:
            sites = np.broadcast_to(np.arange(len(self.sites)), distances.shape)
        counts = None if self.sites.counts is None else self.sites.counts[sites]
        if without is not None:
            own = sites == without[:, None]
            counts = None if counts is None else counts - own
            distances[own if counts is None else counts == 0] = np.inf
        return Neighborhood(sites, distances, counts)

    def _among_all(self, queries: Points, k: int | None, without: Ints | None) -> Neighborhood:
        found = self.measure(queries, None, without)
        if k is None or not self._is_short(k + 1):
            return found
        # Every site holds a row, so the k-th site is no nearer than the k-th row.
        reach = np.partition(found.distances, k - 1)[:, k - 1 : k] * (1 + 2 * TIE)
        kept = int((found.distances <= reach).sum(-1).max())
        return found.of_candidates(found.distances.argpartition(kept - 1)[:, :kept])

    def _is_short(self, count: int) -> bool:
        return 3 * count < len(self.sites)

    def _block_size(self, candidates: int) -> int:
        return max(CELLS_AT_ONCE // (candidates * len(self.space.columns)), 1)
