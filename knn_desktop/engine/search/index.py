"""The one search interface. It shortens each query's list of candidates, and proves that none is missing."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import TypeVar

import numpy as np

from knn_desktop.engine.knn.decision import Decision
from knn_desktop.engine.knn.fitted_metric import FittedMetric
from knn_desktop.engine.knn.neighbors import Neighbors, k_nearest, with_ties
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.knn.predict import Prediction
from knn_desktop.engine.knn.training_set import TrainingSet
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask, equal_columns
from knn_desktop.engine.runtime.progress import Progress, no_progress, portion
from knn_desktop.engine.runtime.threads import CORES, in_blocks
from knn_desktop.engine.search.planner import Planner
from knn_desktop.engine.search.query_order import QueryOrder

Found = TypeVar("Found", Neighbors, Prediction)
Step = Callable[[TrainingSet, Points, Ints | None], Found]
"""kNN for some queries, on a list of candidates for each or on every row."""
Visitor = Callable[[Ints, Found], None]
"""Takes the positions of some of the queries, and what was found for them. Called from several threads."""
Reach = Callable[[Floats], Floats]
"""From the k-th distances to the greatest distances that matter."""

LISTED_AT_ONCE = 100_000
"""Queries × candidates."""
LONG = 12
"""A row on a shortlist costs about this many times as much as in a comparison with all."""


def nearest(k: int | None, training: TrainingSet, queries: Points, candidates: Ints | None) -> Neighbors:
    """The Step that stops before the vote."""
    return k_nearest(
        training, queries, training.space.distances(queries, training.points, candidates), k, candidates
    )


class Index:
    def __init__(self, training: TrainingSet, planner: Planner | None = None) -> None:
        self.training = training
        self.planner = planner or Planner(training.space, training.points)

    def deciding_by(self, decision: Decision | None) -> Index:
        """Returns an index of the same rows, which shares all that was built."""
        return Index(replace(self.training, decision=decision), self.planner)

    @cached_property
    def _is_known(self) -> Mask:
        """For each attribute, whether any row has it."""
        gaps = self.training.points.gaps
        return np.ones(1, bool) if gaps is None else ~np.asarray(gaps.all(1))

    def can_answer(self, queries: Points) -> Mask:
        """Returns which queries share an attribute with some row."""
        if queries.gaps is None:
            return np.ones(len(queries), bool)
        return np.asarray((~queries.gaps & self._is_known[:, None]).any(0))

    def visit(
        self,
        queries: Points,
        k: int | None,
        step: Step[Found],
        visitor: Visitor[Found],
        progress: Progress = no_progress,
        reach: Reach = with_ties,
    ) -> None:
        """Shows the visitor every query once, after a step on all sites within reach of its k-th row."""

        def show(chosen: Ints, some: Ints, found: Found) -> None:
            visitor(chosen[some], found)

        done = 0
        for chosen, points, index in self.batches(queries):
            report = portion(progress, done, len(chosen), len(queries))
            index.search(points, k, step, partial(show, chosen), report, reach)
            done += len(chosen)

    def batches(self, queries: Points) -> Iterator[tuple[Ints, Points, Index]]:
        """Yields the positions and points of some queries, and the index that suits their gaps.

        A query that no row can answer is searched as if complete, for the caller to discard.
        """
        for chosen, points, space in self.training.space.parts(queries):
            index = self if space is self.training.space else self._in(space)
            for some, batch, narrow in index._batches(points):
                yield chosen[some], batch, narrow

    def _batches(self, queries: Points) -> Iterator[tuple[Ints, Points, Index]]:
        if queries.gaps is None:
            yield np.arange(len(queries)), queries, self
            return
        scattered = []
        for gaps, chosen in equal_columns(queries.gaps & self.can_answer(queries)):
            if not gaps.any():
                yield chosen, queries.take(chosen).as_rows(), self
            elif self.planner.is_worth_narrowing(gaps, len(chosen)):
                space, points = self.training.space.narrowed(queries.take(chosen))
                yield chosen, points, self._in(space)
            else:
                scattered.append((gaps.sum(), chosen))
        if scattered:
            # A block of queries costs as much as its emptiest.
            chosen = np.concatenate([some for _, some in sorted(scattered, key=lambda each: each[0])])
            yield chosen, queries.take(chosen), self

    def _in(self, space: FittedMetric) -> Index:
        """Returns an index of the same rows under another metric, less any with none of its attributes."""
        training, order = self.training, self.training.rows.argsort(kind="stable")
        rows, targets = training.rows[order], training.targets[training.site_of_rows()[order]]
        gaps = space.labeled_points(rows).gaps
        if gaps is not None and (has_any := ~np.asarray(gaps.all(0))).any():
            rows, targets = rows[has_any], targets[has_any]
        return Index(TrainingSet.of(space, training.decision, rows, targets))

    def search(
        self,
        queries: Points,
        k: int | None,
        step: Step[Found],
        visitor: Visitor[Found],
        progress: Progress = no_progress,
        reach: Reach = with_ties,
    ) -> None:
        """As `visit`, for one batch. A k of None is all rows."""
        training, order = self.training, QueryOrder.of(queries, self.training)
        everything = len(training)
        first = everything if k is None else k
        searcher = self.planner.searcher(queries, len(order), progress) if self._is_short(first + 1) else None
        first += searcher.spare if searcher else 0

        def show(slots: Ints, found: Found) -> Iterator[None]:
            width = (found.neighbors if isinstance(found, Prediction) else found).sites.shape[1]
            for chosen, owners in order.shared_out(slots, width):
                visitor(chosen, found if owners is None else found.of_queries(owners))
                yield

        def search_block(block: slice) -> Iterator[None]:
            """Queries whose shortlist might miss a voter go round again, with a longer one."""
            waiting = [(np.arange(block.start, block.stop), first)]
            while waiting:
                slots, count = waiting.pop()
                is_listed = searcher is not None and self._is_short(count)
                size = max(LISTED_AT_ONCE // count, 1) if is_listed else training.space.block_size(everything)
                if len(slots) > size:
                    waiting.append((slots[size:], count))
                    slots = slots[:size]
                points = queries.take(order.firsts(slots))
                if k is None or searcher is None or not is_listed:
                    yield from show(slots, step(training, points, None))
                    continue
                candidates, beyond = searcher.shortlist(points, count)
                found = step(training, points, candidates)
                needed = reach(found.kth_distance(k))
                is_complete = beyond > needed[:, 0]
                complete, rest = np.flatnonzero(is_complete), np.flatnonzero(~is_complete)
                if len(complete):
                    yield from show(slots[complete], found.of_queries(complete) if len(rest) else found)
                counts = np.full(len(rest), searcher.growth * count)
                # Under a kernel, or after a second miss, many rows may be in reach. A sample tells how many.
                if len(rest) and (reach is not with_ties or count > first):
                    counts = self._counts_within(points.take(rest), needed[rest], searcher.growth * count)
                counts[LONG * counts > everything] = everything
                waiting += [(slots[rest[counts == each]], each) for each in sorted(set(counts.tolist()))]
                yield

        size = training.space.block_size(everything) if searcher is None else searcher.block
        # Blocks of one size, as many for each core, end together. Only brief work stays in this thread.
        blocks = -(-len(order) // size)
        blocks += -blocks % CORES * (4 * len(order) > size)
        in_blocks(search_block, len(order), -(-len(order) // max(blocks, 1)), progress)

    def _counts_within(self, queries: Points, distances: Floats, least: int) -> Ints:
        """Returns a likely length for each query's shortlist: `least` times a power of 2."""
        training = self.training
        sample = training.points.take(slice(0, None, int(len(training) ** 0.5 / 2) + 1))
        hits = np.count_nonzero(training.space.distances(queries, sample) <= distances, -1)
        likely = (hits + 2 * np.sqrt(hits)) * len(training) / len(sample)
        return least << np.ceil(np.log2(np.maximum(likely / least, 1))).astype(np.intp)

    def _is_short(self, count: int) -> bool:
        return 3 * count < len(self.training)
