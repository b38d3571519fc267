"""Euclidean search among many attributes that move together.

Along a few principal axes, rows are never farther apart than along all. So a cheap scan in those rules out
most rows, and only the rest are measured in every dimension.
"""

import numpy as np

from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.engine.runtime.threads import in_blocks, one_blas_thread
from knn_desktop.engine.search.blocked_scan import (
    EPSILON,
    SCORES_AT_ONCE,
    TopK,
    blocked_scan,
    queries_at_once,
)
from knn_desktop.engine.search.searchers import EmbeddedRows, MatmulSearch, scoring_cost

AXES = (8, 16, 32, 64, 128)
SAMPLE, TRIAL_QUERIES, TRIAL_COUNT = 384, 24, 9
CELLS_AT_ONCE, ROWS_AT_ONCE = 100_000, 2000
WORTHWHILE = 0.8
"""Of the time of a scan in every dimension."""


class PrincipalAxesSearch(MatmulSearch):
    """Falls back on MatmulSearch wherever the axes rule out too few rows."""

    def __init__(self, embedded: EmbeddedRows) -> None:
        super().__init__(embedded)
        rows = self._rows[:, :-1]
        self._full_cost = len(rows) * scoring_cost(embedded.dimensions)
        self._pair_cost = 60 + 0.6 * embedded.dimensions
        with one_blas_thread():  # its own threads would go on spinning beside the search
            axes = _principal_axes(rows[:: len(rows) // SAMPLE + 1].astype(float)).astype(np.float32)
            along = np.empty((len(rows), axes.shape[1]), np.float32)

            def project(block: slice) -> None:
                along[block] = rows[block] @ axes

            in_blocks(project, len(rows), ROWS_AT_ONCE)
            kept = self._best_number(along)
        self._axes = np.ascontiguousarray(axes[:, :kept])
        # Each coordinate errs by at most n ε ‖x‖, and a squared gap by 5 times that share of ‖x‖² + ‖q‖².
        self._slack = 6 * (kept**0.5 + 1) * self._error
        along = along[:, :kept]
        squares = np.einsum("ij,ij->i", along, along) - self._rows[:, -1] * np.float32(self._slack)
        self._projected = np.column_stack([along, squares])
        if kept:
            self.block = queries_at_once(self._full_cost)

    def _best_number(self, along: np.ndarray) -> int:
        """Returns how many axes are quickest, by trying some rows as queries; 0 if none would help."""
        rows = self._rows
        trial = np.arange(len(rows))[len(rows) // (2 * TRIAL_QUERIES) :: len(rows) // TRIAL_QUERIES + 1]
        squares = self._factors(rows[trial, :-1]).T @ rows.T + rows[trial, -1:]
        limits = np.partition(squares, TRIAL_COUNT)[:, TRIAL_COUNT, None]
        costs = {0: WORTHWHILE * self._full_cost}
        for number in (number for number in AXES if number <= along.shape[1]):
            cost = 2 * len(rows) * scoring_cost(number)
            if cost < min(costs.values()):
                some = along[:, :number]
                sizes = np.einsum("ij,ij->i", some, some)
                left = np.count_nonzero(sizes - 2 * some[trial] @ some.T < limits - sizes[trial, None])
                costs[number] = cost + left / len(trial) * self._pair_cost
        return min(costs, key=costs.__getitem__)

    def _lowest(self, queries: Floats, count: int) -> tuple[Ints, Floats]:
        if not self._axes.size or 10 * count * self._pair_cost > self._full_cost:
            return super()._lowest(queries, count)
        along = queries @ self._axes
        factors, full = self._factors(along), np.ascontiguousarray(self._factors(queries).T)
        total, each = len(self._rows), np.arange(len(queries))

        # The rows that are nearest along the axes set the limits.
        first = blocked_scan(lambda chunk: self._projected[chunk] @ factors, total, len(queries), count)[0]
        top_k = TopK(len(queries), count, np.float32)
        self._measure(first.ravel(), each.repeat(count), full, top_k)
        top_k.settle()

        # A score is a squared distance less the query's own square, which is smaller along the axes.
        sizes = np.einsum("ij,ij->i", queries, queries)
        shifts = sizes * (1 + self._slack) - np.einsum("ij,ij->i", along, along) + 1e-30
        step, spare = SCORES_AT_ONCE // len(queries), self._full_cost * len(queries)
        for start in range(0, total, step):
            limits = (top_k.limits + shifts).astype(np.float32)
            limits += np.abs(limits) * EPSILON
            hits = np.flatnonzero(self._projected[start : start + step] @ factors <= limits)
            spare -= len(hits) * self._pair_cost
            if spare < 0:
                return super()._lowest(queries, count)
            rows, owners = np.divmod(hits + start * len(queries), len(queries))
            new = (first.T.take(owners, 1) != rows).all(0)
            self._measure(rows[new], owners[new], full, top_k)
        top_k.settle()
        return top_k.rows, top_k.limits.astype(float)

    def _measure(self, rows: Ints, owners: Ints, factors: np.ndarray, top_k: TopK) -> None:
        """Scores these pairs in every dimension. `factors` is (queries, dimensions + 1)."""
        scores, step = np.empty(len(rows), np.float32), CELLS_AT_ONCE // factors.shape[1] + 1
        for start in range(0, len(rows), step):
            some = slice(start, start + step)
            scores[some] = np.einsum(
                "pd,pd->p", self._rows.take(rows[some], 0), factors.take(owners[some], 0)
            )
        under = scores < top_k.limits[owners]
        top_k.add(owners[under], rows[under], scores[under])


def _principal_axes(sample: Floats) -> Floats:
    """(dimensions, axes), widest first. Only their being orthonormal matters to the answer."""
    sample = sample - sample.mean(0)
    most = min(AXES[-1], sample.shape[1] // 4)
    mixtures = np.linalg.eigh(sample @ sample.T)[1][:, ::-1][:, :most]
    return np.linalg.qr(sample.T @ mixtures)[0]
