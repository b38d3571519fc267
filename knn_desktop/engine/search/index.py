"""The one search interface. It widens a shortlist until no row outside it could vote."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints, Mask, equal_columns
from knn_desktop.engine.errors import Progress, portion, unwatched
from knn_desktop.engine.neighborhood import TIE, Neighborhood
from knn_desktop.engine.pairs import Points
from knn_desktop.engine.parallel import CORES, in_blocks
from knn_desktop.engine.search.line_up import LineUp
from knn_desktop.engine.search.masked import queries_to_narrow
from knn_desktop.engine.search.planner import FEW_CELLS, FEW_QUERIES, Planner
from knn_desktop.engine.sites import Sites
from knn_desktop.engine.space import Space

Visitor = Callable[[Ints, Neighborhood], None]
"""Takes the positions of some of the queries, and their neighborhood. Called from several threads."""
Reach = Callable[[Floats], Floats]
"""From the k-th distances to the greatest distances that matter."""

CELLS_AT_ONCE = 400_000
"""Queries × candidates × attributes; keeps the working arrays in the processor's cache."""
LONG = 12
"""A row on a shortlist costs about this many times as much as in a comparison with all."""
MANY_TIED = 50
"""Sites that agree in all that a query has."""


def with_ties(distances: Floats) -> Floats:
    return distances * (1 + 2 * TIE)


@dataclass(frozen=True, eq=False)
class Batch:
    """Some queries, with the index that suits their gaps."""

    chosen: Ints
    """Their positions among all the queries."""
    queries: Points
    index: Index
    whole_sites: Ints | None = None
    """If the index has only the queries' attributes: for each of its sites, one of the whole index's."""

    def in_whole(self, found: Neighborhood) -> Neighborhood:
        """With sites of the whole index, which have the same targets and the same given attributes."""
        return found if self.whole_sites is None else replace(found, sites=self.whole_sites[found.sites])


class Index:
    def __init__(self, space: Space, sites: Sites) -> None:
        self.space, self.sites = space, sites
        self.planner = Planner(space, sites.points)

    @cached_property
    def rows_with(self) -> Ints:
        """For each attribute, how many rows have it."""
        gaps, counts = self.sites.points.gaps, self.sites.counts
        lacking = 0 if gaps is None else gaps.sum(1) if counts is None else gaps @ counts
        return np.atleast_1d(len(self.sites.rows) - lacking)

    def can_answer(self, queries: Points) -> Mask:
        """The queries that share an attribute with some row."""
        if queries.gaps is None:
            return np.ones(len(queries), bool)
        return np.asarray((~queries.gaps & (self.rows_with > 0)[:, None]).any(0))

    def batches(self, queries: Points) -> Iterator[Batch]:
        """Complete queries; then those with each common pattern of gaps; then the rest.

        One that no row can answer is searched as if complete, for the caller to discard.
        """
        if queries.gaps is None:
            yield Batch(np.arange(len(queries)), queries, self)
            return
        scattered = []
        for gaps, chosen in equal_columns(queries.gaps & self.can_answer(queries)):
            if not gaps.any():
                yield Batch(chosen, queries.take(chosen).as_rows(), self)
            elif self._is_worth_narrowing(gaps, len(chosen)):
                yield self._narrowed(chosen, queries.take(chosen), gaps)
            else:
                scattered.append((gaps.sum(), chosen))
        if scattered:
            # A block of queries costs as much as its emptiest.
            chosen = np.concatenate([some for _, some in sorted(scattered, key=lambda each: each[0])])
            yield Batch(chosen, queries.take(chosen), self)

    def _is_worth_narrowing(self, gaps: Mask, queries: int) -> bool:
        if queries <= 2 * FEW_QUERIES or queries * self.sites.points.values.size <= 4 * FEW_CELLS:
            return False
        if queries >= self._queries_to_narrow:
            return True
        # Rows that agree in the given attributes all tie, and only an index of those merges them.
        return bool(np.log(self._values_in_sample[~gaps]).sum() < np.log(len(self.sites) / MANY_TIED))

    @cached_property
    def _queries_to_narrow(self) -> int:
        return queries_to_narrow(self.space)

    @cached_property
    def _values_in_sample(self) -> Ints:
        """For each attribute, how many distinct values a few rows have."""
        cells = np.sort(self.sites.points.take(slice(0, None, len(self.sites) // 4096 + 1)).cells)
        return (np.diff(cells) > 0).sum(1) + 1

    def _narrowed(self, chosen: Ints, queries: Points, gaps: Mask) -> Batch:
        (space, queries), sites = self.space.narrowed(queries), self.sites
        members = np.argsort(sites.rows, kind="stable")
        owners = sites.site_of_rows()[members]
        if sites.points.gaps is not None:
            has_any = ~np.asarray(sites.points.gaps[~gaps].all(0))[owners]
            members, owners = members[has_any], owners[has_any]
        rows = sites.rows[members]
        narrow = Sites.of(space.rows.take(space.positions_of(rows)), sites.targets[owners], rows)
        firsts = narrow.members(np.arange(len(narrow)), np.ones(len(narrow), np.intp))
        return Batch(chosen, queries, Index(space, narrow), owners[rows.searchsorted(firsts)])

    def visit(
        self,
        queries: Points,
        k: int | None,
        visitor: Visitor,
        progress: Progress = unwatched,
        reach: Reach = with_ties,
    ) -> None:
        """Shows the visitor every query once, with all sites within reach of its k-th row; None is all."""

        def show(batch: Batch, chosen: Ints, found: Neighborhood) -> None:
            visitor(batch.chosen[chosen], batch.in_whole(found))

        done = 0
        for batch in self.batches(queries):
            report = portion(progress, done, len(batch.chosen), len(queries))
            batch.index.search(batch.queries, k, partial(show, batch), None, report, reach)
            done += len(batch.chosen)

    def search(
        self,
        queries: Points,
        k: int | None,
        visitor: Visitor,
        without: Ints | None = None,
        progress: Progress = unwatched,
        reach: Reach = with_ties,
    ) -> None:
        """As `visit`, for one batch. `without` names for each query a site that loses one row."""
        everything, line = len(self.sites), LineUp.of(queries, without, self.sites)
        first = everything if k is None else k + (without is not None)
        route = self.planner.route(queries, len(line), progress) if self._is_short(first + 1) else None
        first += route.spare if route else 0

        def show(places: Ints, found: Neighborhood) -> Iterator[None]:
            for part in line.shared_out(places, found):
                visitor(*part)
                yield

        def search_block(block: slice) -> Iterator[None]:
            """Queries whose shortlist might miss a voter go round again, with a longer one."""
            waiting = [(np.arange(block.start, block.stop), first)]
            while waiting:
                places, count = waiting.pop()
                is_listed = route is not None and self._is_short(count)
                size = self._block_size(count, 4) if is_listed else self._block_size(everything)
                if len(places) > size:
                    waiting.append((places[size:], count))
                    places = places[:size]
                chosen = line.firsts(places)
                points, own = queries.take(chosen), None if without is None else without[chosen]
                if k is None or route is None or not is_listed:
                    yield from show(places, self._among_all(points, k, own, reach))
                    continue
                sites, beyond = route.shortlist(points, count)
                found = self.measure(points, sites, own)
                needed = reach(found.kth_distance(k))
                complete = beyond > needed[:, 0]
                if complete.any():
                    yield from show(places[complete], found if complete.all() else found.of_queries(complete))
                rest = np.flatnonzero(~complete)
                counts = np.full(len(rest), route.growth * count)
                # Under a kernel, or after a second miss, many rows may be in reach. A sample tells how many.
                if len(rest) and (reach is not with_ties or count > first):
                    counts = self._counts_within(points.take(rest), needed[rest], route.growth * count)
                counts[LONG * counts > everything] = everything
                waiting += [(places[rest[counts == each]], each) for each in sorted(set(counts.tolist()))]
                yield

        size = self._block_size(everything) if route is None else route.block
        # Blocks of one size, as many for each core, end together. Only brief work stays in this thread.
        blocks = -(-len(line) // size)
        blocks += -blocks % CORES * (4 * len(line) > size)
        in_blocks(search_block, len(line), -(-len(line) // max(blocks, 1)), progress)

    def measure(
        self, queries: Points, sites: Ints | None = None, without: Ints | None = None
    ) -> Neighborhood:
        """Exact distances to these candidate sites (queries, candidates), or to all."""
        distances = self._distances(queries, self.sites.points, sites)
        if sites is None:
            sites = np.broadcast_to(np.arange(len(self.sites)), distances.shape)
        counts = None if self.sites.counts is None else self.sites.counts[sites]
        if without is not None:
            own = sites == without[:, None]
            counts = None if counts is None else counts - own
            distances[own if counts is None else counts == 0] = np.inf
        return Neighborhood(sites, distances, counts)

    def _distances(self, queries: Points, rows: Points, chosen: Ints | None = None) -> Floats:
        """As `Space.distances`, in pieces that fit the cache."""
        width, space = len(rows) if chosen is None else chosen.shape[1], self.space
        height, step = self._block_size(width), self._block_size(1)
        if len(queries) <= height and width <= step:
            return space.distances(queries, rows, chosen)
        distances = np.empty((len(queries), width))
        for top in range(0, len(queries), height):
            for left in range(0, width, step):
                some, part = slice(top, top + height), slice(left, left + step)
                others = (rows.take(part), None) if chosen is None else (rows, chosen[some, part])
                distances[some, part] = space.distances(queries.take(some), *others)
        return distances

    def _among_all(self, queries: Points, k: int | None, without: Ints | None, reach: Reach) -> Neighborhood:
        found = self.measure(queries, None, without)
        if k is None or not self._is_short(k + 1):
            return found
        # Every site holds a row, so the k-th site is no nearer than the k-th row.
        within = found.distances <= reach(np.partition(found.distances, k - 1)[:, k - 1 : k])
        kept = int(np.count_nonzero(within, -1).max())
        if 2 * kept > len(self.sites):
            return found
        if len(queries) == 1:
            return found.of_candidates(np.flatnonzero(within)[None])
        return found.of_candidates(found.distances.argpartition(kept - 1)[:, :kept])

    def _counts_within(self, queries: Points, distances: Floats, least: int) -> Ints:
        """A likely length for each query's shortlist: `least` times a power of 2."""
        sample = self.sites.points.take(slice(0, None, int(len(self.sites) ** 0.5 / 2) + 1))
        hits = np.count_nonzero(self._distances(queries, sample) <= distances, -1)
        likely = (hits + 2 * np.sqrt(hits)) * len(self.sites) / len(sample)
        return least << np.ceil(np.log2(np.maximum(likely / least, 1))).astype(np.intp)

    def _is_short(self, count: int) -> bool:
        return 3 * count < len(self.sites)

    def _block_size(self, candidates: int, attributes: int | None = None) -> int:
        return max(CELLS_AT_ONCE // (candidates * (attributes or len(self.space.columns))), 1)
