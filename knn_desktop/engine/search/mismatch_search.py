"""Searchers for Gower, Hamming, matching and Jaccard, in float32.

No fixed coordinates can stand for these, since the attributes that count differ from pair to pair. But each
is Σ w δ / Σ w with δ = min(|a − b|, cap), over the attributes where a − b is a number. A gap is NaN, and an
absence that is skipped when shared is ∞, since ∞ − ∞ is NaN too.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from knn_desktop.engine.knn.fitted_metric import FittedMetric
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask
from knn_desktop.engine.search.blocked_scan import EPSILON, TopK, blocked_scan, queries_at_once
from knn_desktop.engine.search.searchers import Searcher

FARTHEST = 1e6
"""In ranges of an attribute. Clipping can only shorten a difference."""
LIGHTEST = 1e-12
"""Of the heaviest weight."""
NOTHING = np.float32(1e-25)
"""Added above and below the line, it settles a pair with no attribute left and changes no other."""
UNSEEN, ROW_GAP = -1, -2


class MismatchCodes:
    @staticmethod
    def suit(space: FittedMetric) -> bool:
        if space.metric.compares is None or space.of_kind("text").any():
            return False
        return bool(space.mismatch_weights.min() > LIGHTEST * space.state_weights.max())

    def __init__(self, space: FittedMetric, rows: Points) -> None:
        self._space, by = space, space.metric.compares
        self._absences = space.of_kind(*space.metric.skips_absent)
        self._measured = np.zeros(len(space.columns), bool)
        self._measured[space.numbers] = by == "size"
        self._measured &= ~self._absences
        self._distinct = [
            None if skip else np.unique(values)
            for values, skip in zip(rows.values, self._measured | self._absences, strict=True)
        ]
        self.caps = np.where(self._measured, np.inf, 1).astype(np.float32)
        self._heaviest = space.state_weights.max()
        self.costs = (space.mismatch_weights / self._heaviest).astype(np.float32)
        # Of a one-hot category, Jaccard counts one state or two. The larger sum keeps the bound safe.
        weights = space.mismatch_weights if by == "presence" else space.state_weights
        self.weights = (weights / self._heaviest).astype(np.float32)
        self._with_nothing_left = NOTHING * (not self._absences.all())

    def coded(self, points: Points, as_queries: bool) -> np.ndarray:
        """Returns the points in float32, with gaps as NaN and skipped absences as ∞: (attributes, points)."""
        space = self._space
        codes = np.empty(points.values.shape, np.float32)
        for index, (values, distinct) in enumerate(zip(points.values, self._distinct, strict=True)):
            if distinct is not None:
                ranks = distinct.searchsorted(values).clip(max=len(distinct) - 1)
                found = np.where(distinct[ranks] == values, ranks, UNSEEN if as_queries else ROW_GAP)
            elif self._absences[index]:
                found = np.where(values == 0, np.inf, 1)
            else:
                with np.errstate(over="ignore"):
                    found = ((values - space.means[index]) * space.factors[index]).clip(-FARTHEST, FARTHEST)
            codes[index] = found
        if points.gaps is not None and (as_queries or space.metric.skips_missing):
            codes[points.gaps] = np.nan
        return codes

    def ratio(self, costs: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The scores, from Σ w δ and Σ w. Both are overwritten."""
        if self._space.metric.skips_missing:
            costs += self._with_nothing_left
            weights += NOTHING
            costs /= weights
        return costs

    def distances(self, scores: Floats, queries: Points, codes: np.ndarray) -> Floats:
        """The least that these scores, one for each query, can stand for."""
        space = self._space
        sizes = np.fmax.reduce(np.abs(codes[self._measured]), 0, initial=0) + self._measured.any()
        least = scores * (1 - (2 * len(codes) + 8) * EPSILON) - 2 * EPSILON * sizes - 1e-12
        least[self._is_between_states(queries)] = 0
        if self._with_nothing_left and self._absences.any():
            # A query that has only absences is at 0 from a row that shares them, though nothing is left.
            least[~np.isfinite(codes).any(0)] = 0
        return least if space.metric.skips_missing else least * self._heaviest

    def _is_between_states(self, queries: Points) -> Mask:
        """On a map, a flag's axis has every value. Gower measures those, which ∞ cannot."""
        flags = queries.values[self._absences & (self._space.metric.compares == "size")]
        return ((flags != 0) & (np.abs(flags - 1) > 0)).any(0)


def parts(differences: np.ndarray, caps: np.ndarray) -> tuple[np.ndarray, Mask]:
    """δ, which is 0 where it does not count, and where it counts. The differences are overwritten."""
    counted = differences == differences
    np.abs(differences, out=differences)
    for row, cap in zip(differences, caps, strict=True):
        if cap < np.inf:
            row.clip(0, cap, out=row)
    return np.fmax(differences, np.zeros(differences.shape[1:], np.float32), out=differences), counted


CELLS_AT_ONCE = 2**18
FEW_STATES = 8
"""For each attribute."""
SPLITS = 3
"""Boxes rule rows out only if there are enough to split every attribute about this many ways."""
MOST_STATE_CELLS = 100_000_000


def mismatch_searcher(space: FittedMetric, rows: Points) -> Searcher:
    mismatches = MismatchCodes(space, rows)
    codes = mismatches.coded(rows, False)
    if len(rows) < SPLITS ** len(codes) * (10 if np.isnan(codes).any() else 1):
        states = [np.unique(values[~np.isnan(values)]) for values in codes]
        total = sum(map(len, states))
        if 0 < total <= min(FEW_STATES * len(codes), MOST_STATE_CELLS // len(rows)):
            return OneHotSearch(mismatches, codes, states)
    return BoxSearch(mismatches, codes)


class OneHotSearch:
    """For many attributes with few values each. With the rows one-hot, both sums are matrix products."""

    spare, growth = 20, 8

    def __init__(self, mismatches: MismatchCodes, codes: np.ndarray, states: list[np.ndarray]) -> None:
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
        costs = deltas * mismatches.costs[attributes, None]
        weights = counted * mismatches.weights[attributes, None]

        def score(chunk: slice) -> np.ndarray:
            return mismatches.ratio(self._rows[chunk] @ costs, self._rows[chunk] @ weights)

        sites, scores = blocked_scan(score, len(self._rows), len(queries), count)
        return sites, mismatches.distances(scores, queries, codes)


class BoxSearch:
    """Rows that are alike share a box. A query opens only the boxes that could hold one of its nearest."""

    spare, growth = 8, 4

    def __init__(self, mismatches: MismatchCodes, codes: np.ndarray) -> None:
        self._mismatches = mismatches
        attributes, total = codes.shape
        size = max(int(total**0.5 / 2), 4)
        # Gaps and categories are split first. Splitting codes that seldom repeat would rule nothing out.
        indices = np.nan_to_num(codes, nan=-2, posinf=0)
        spans = indices.max(1)
        scales = np.where(spans > size, 0.1 / np.maximum(spans, 1), 1)
        boxes = list(_boxes(indices.T * (scales * mismatches.costs), size))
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
        ranked, top_k = np.sort(bounds), TopK(len(queries), count, np.float32)
        opened, step = 2, CELLS_AT_ONCE // self._codes[:, 0].size + 1
        # The likeliest boxes go first, since what they hold rules out most of the others.
        while (wanted := bounds < top_k.limits[:, None]).any():
            wanted &= bounds <= ranked[:, min(opened, ranked.shape[1]) - 1, None]
            bounds[wanted] = np.inf
            owners, boxes = np.divmod(np.flatnonzero(wanted), bounds.shape[1])
            for at in range(0, len(owners), step):
                self._open(boxes[at : at + step], owners[at : at + step], codes, top_k)
            top_k.settle()
            opened *= 4
        return top_k.rows, self._mismatches.distances(top_k.limits.astype(float), queries, codes)

    def _bounds(self, queries: np.ndarray) -> np.ndarray:
        """(queries, boxes): the least cost of any row in the box, over the most weight."""
        mismatches = self._mismatches
        outside = self._low[:, None] - queries[:, :, None]
        np.maximum(outside, queries[:, :, None] - self._high[:, None], out=outside)
        np.fmax(outside, np.zeros(outside.shape[1:], np.float32), out=outside)
        np.minimum(outside, mismatches.caps[:, None, None], out=outside)
        weights = np.isfinite(queries).T @ self._any_known + np.isinf(queries).T @ self._any_present
        return mismatches.ratio(_added(mismatches.costs, outside), weights)

    def _open(self, boxes: Ints, owners: Ints, queries: np.ndarray, top_k: TopK) -> None:
        mismatches = self._mismatches
        differences = self._codes.take(boxes, 1)
        differences -= queries.take(owners, 1)[:, :, None]
        deltas, counted = parts(differences, mismatches.caps)
        costs = _added(mismatches.costs, deltas)
        deltas[...] = counted
        scores = mismatches.ratio(costs, _added(mismatches.weights, deltas))
        scores += self._padding.take(boxes, 0)
        if np.isinf(top_k.limits[owners]).any():
            top_k.expect(owners, scores)
        under = np.flatnonzero(scores < top_k.limits[owners, None])
        pairs, indices = np.divmod(under, scores.shape[1])
        top_k.add(owners[pairs], self._sites[boxes[pairs], indices], scores.take(under))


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
