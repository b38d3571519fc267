"""Ways to shortlist the nearest rows under the metrics of `mismatches.py`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.search.leaders import Leaders
from knn_desktop.engine.search.mismatches import Mismatches, parts
from knn_desktop.engine.search.routes import Route
from knn_desktop.engine.search.sweeps import queries_at_once, sweep
from knn_desktop.engine.space import Space

CELLS_AT_ONCE = 2**18
FEW_STATES = 8
"""For each attribute."""
SPLITS = 3
"""Boxes rule rows out only if there are enough to split every attribute about this many ways."""
MOST_STATE_CELLS = 100_000_000


def mismatch_route(space: Space, rows: Points) -> Route:
    mismatches = Mismatches(space, rows)
    codes = mismatches.coded(rows, False)
    if len(rows) < SPLITS ** len(codes) * (10 if np.isnan(codes).any() else 1):
        states = [np.unique(values[~np.isnan(values)]) for values in codes]
        total = sum(map(len, states))
        if 0 < total <= min(FEW_STATES * len(codes), MOST_STATE_CELLS // len(rows)):
            return States(mismatches, codes, states)
    return Boxes(mismatches, codes)


class States:
    """For many attributes with few values each. With the rows one-hot, both sums are matrix products."""

    spare, growth = 20, 8

    def __init__(self, mismatches: Mismatches, codes: np.ndarray, states: list[np.ndarray]) -> None:
        self._mismatches, self._states = mismatches, np.concatenate(states)[:, None]
        self._attributes = np.arange(len(states)).repeat([len(each) for each in states])
        self._rows = np.empty((codes.shape[1], len(self._states)), np.float32)
        step = CELLS_AT_ONCE // len(self._states) + 1
        for start in range(0, len(self._rows), step):
            self._rows[start : start + step] = (
                codes[self._attributes, start : start + step] == self._states
            ).T
        self.block = queries_at_once(self._rows.size * 0.05)

    @np.errstate(invalid="ignore")
    def shortlist(self, queries: Points, count: int) -> tuple[Ints, Floats]:
        mismatches, attributes = self._mismatches, self._attributes
        codes = mismatches.coded(queries, True)
        deltas, counted = parts(codes[attributes] - self._states, mismatches.caps[attributes])
        costs, weights = (
            deltas * mismatches.costs[attributes, None],
            counted * mismatches.weights[attributes, None],
        )

        def score(chunk: slice) -> np.ndarray:
            return mismatches.ratio(self._rows[chunk] @ costs, self._rows[chunk] @ weights)

        sites, scores = sweep(score, len(self._rows), len(queries), count)
        return sites, mismatches.distances(scores, queries, codes)


class Boxes:
    """Rows that are alike share a box. A query opens only the boxes that could hold one of its nearest."""

    spare, growth = 8, 4

    def __init__(self, mismatches: Mismatches, codes: np.ndarray) -> None:
        self._mismatches = mismatches
        attributes, total = codes.shape
        size = max(int(total**0.5 / 2), 4)
        # Gaps and categories are split first. Splitting codes that seldom repeat would rule nothing out.
        places = np.nan_to_num(codes, nan=-2, posinf=0)
        spans = places.max(1)
        scales = np.where(spans > size, 0.1 / np.maximum(spans, 1), 1)
        boxes = list(_boxes(places.T * (scales * mismatches.costs), size))
        # A box that is not full repeats its rows, and the repeats never score.
        self._sites = np.array([np.resize(box, size) for box in boxes])
        lengths = np.array([len(box) for box in boxes])
        self._padding = np.where(np.arange(size) < lengths[:, None], 0, np.inf).astype(np.float32)
        self._codes = codes.take(self._sites, 1)
        self._low, self._high = self._codes.min(-1), self._codes.max(-1)
        """NaN if any row has a gap, which then might cost nothing."""
        self._any_known = (~np.isnan(self._codes)).any(-1) * mismatches.weights[:, None]
        self._any_present = np.isfinite(self._codes).any(-1) * mismatches.weights[:, None]
        self.block = queries_at_once(total * attributes / 2)

    @np.errstate(invalid="ignore")
    def shortlist(self, queries: Points, count: int) -> tuple[Ints, Floats]:
        codes = self._mismatches.coded(queries, True)
        step = CELLS_AT_ONCE // self._low.size + 1
        bounds = np.vstack([self._bounds(codes[:, at : at + step]) for at in range(0, len(queries), step)])
        ranked, leaders = np.sort(bounds), Leaders(len(queries), count, np.float32)
        opened, step = 2, CELLS_AT_ONCE // self._codes[:, 0].size + 1
        # The likeliest boxes go first, since what they hold rules out most of the others.
        while (wanted := bounds < leaders.limits[:, None]).any():
            wanted &= bounds <= ranked[:, min(opened, ranked.shape[1]) - 1, None]
            bounds[wanted] = np.inf
            owners, boxes = np.divmod(np.flatnonzero(wanted), bounds.shape[1])
            for at in range(0, len(owners), step):
                self._open(boxes[at : at + step], owners[at : at + step], codes, leaders)
            leaders.settle()
            opened *= 4
        return leaders.rows, self._mismatches.distances(leaders.limits.astype(float), queries, codes)

    def _bounds(self, queries: np.ndarray) -> np.ndarray:
        """(queries, boxes): the least cost of any row in the box, over the most weight."""
        mismatches = self._mismatches
        outside = self._low[:, None] - queries[:, :, None]
        np.maximum(outside, queries[:, :, None] - self._high[:, None], out=outside)
        np.fmax(outside, np.zeros(outside.shape[1:], np.float32), out=outside)
        np.minimum(outside, mismatches.caps[:, None, None], out=outside)
        weights = np.isfinite(queries).T @ self._any_known + np.isinf(queries).T @ self._any_present
        return mismatches.ratio(_added(mismatches.costs, outside), weights)

    def _open(self, boxes: Ints, owners: Ints, queries: np.ndarray, leaders: Leaders) -> None:
        mismatches = self._mismatches
        differences = self._codes.take(boxes, 1)
        differences -= queries.take(owners, 1)[:, :, None]
        deltas, counted = parts(differences, mismatches.caps)
        costs = _added(mismatches.costs, deltas)
        deltas[...] = counted
        scores = mismatches.ratio(costs, _added(mismatches.weights, deltas))
        scores += self._padding.take(boxes, 0)
        if np.isinf(leaders.limits[owners]).any():
            leaders.expect(owners, scores)
        under = np.flatnonzero(scores < leaders.limits[owners, None])
        pairs, places = np.divmod(under, scores.shape[1])
        leaders.add(owners[pairs], self._sites[boxes[pairs], places], scores.take(under))


def _added(weights: np.ndarray, terms: np.ndarray) -> np.ndarray:
    return (weights @ terms.reshape(len(terms), -1)).reshape(terms.shape[1:])


def _boxes(rows: np.ndarray, size: int) -> Iterator[Ints]:
    """The leaves of a k-d tree, with small neighbors joined."""
    from scipy.spatial import cKDTree

    tree = cKDTree(rows, size, balanced_tree=False)
    nodes: list[Any] = [tree.tree]
    start = stop = 0
    while nodes:
        node = nodes.pop()
        if node.lesser is not None and node.greater is not None:
            nodes += [node.greater, node.lesser]
            continue
        if stop + node.children - start > size and stop > start:
            yield tree.indices[start:stop]
            start = stop
        stop += node.children
        while stop - start > size:
            yield tree.indices[start : start + size]
            start += size
    yield tree.indices[start:stop]
