"""Each query's lowest scores among all rows, found a cacheful of rows at a time."""

from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike

from knn_desktop.engine.runtime.arrays import Floats, Ints


class TopK:
    """Every row that was seen and is not among `rows` scores at least its query's limit."""

    def __init__(self, queries: int, count: int, dtype: DTypeLike) -> None:
        self.count = count
        self.rows = np.zeros((queries, count), np.intp)
        self.limits = np.full(queries, np.inf, dtype)
        self._scores = np.full((queries, count), np.inf, dtype)
        self._waiting: list[tuple[Ints, Ints, np.ndarray]] = []
        self._waiting_rows = 0

    def expect(self, owners: Ints, scores: np.ndarray) -> None:
        """Lowers these queries' limits, knowing that distinct rows have these scores: (owners, rows)."""
        if scores.shape[1] >= self.count:
            last = np.partition(scores, self.count - 1)[:, self.count - 1]
            np.minimum.at(self.limits, owners, np.nextafter(last, np.inf))

    def add(self, owners: Ints, rows: Ints, scores: np.ndarray) -> None:
        """Rows that are under their queries' limits, as three flat arrays."""
        self._waiting.append((owners, rows, scores))
        self._waiting_rows += len(rows)
        if self._waiting_rows > 2 * self.rows.size:
            self.settle()

    def settle(self) -> None:
        """Brings `rows` and `limits` up to date."""
        if not self._waiting_rows:
            return
        queries, count = self.rows.shape
        so_far = np.arange(queries).repeat(count), self.rows.ravel(), self._scores.ravel()
        owners, rows, scores = map(np.concatenate, zip(so_far, *self._waiting, strict=True))
        self._waiting, self._waiting_rows = [], 0
        order = scores.argsort()
        order = order[owners.astype(np.min_scalar_type(queries))[order].argsort(kind="stable")]
        lengths = np.bincount(owners)
        best = order[(lengths.cumsum() - lengths)[:, None] + np.arange(count)]
        self.rows, self._scores = rows[best], scores[best]
        np.minimum(self.limits, self._scores[:, -1], out=self.limits)


SCORES_AT_ONCE = 2**20
LONGEST_SCAN = 5e8
"""In nanoseconds. A scan runs to its end, even after its search is canceled."""
GROUP = 16
EPSILON = float(np.finfo(np.float32).eps)


def blocked_scan(
    score: Callable[[slice], np.ndarray], rows: int, queries: int, count: int
) -> tuple[Ints, Floats]:
    """Each query's `count` lowest-scoring rows, and a score that no other row is under.

    `score` gives (rows, queries) for a slice of the rows.
    """
    size = SCORES_AT_ONCE // max(queries, GROUP) // GROUP * GROUP
    whole = rows - rows % GROUP
    chunks = [slice(start, min(start + size, whole)) for start in range(0, whole, size)]
    # In a sorted table, each chunk could be nearer than all before it.
    chunks = [chunks[index] for index in np.random.default_rng(0).permutation(len(chunks))]
    top_k, each = None, np.arange(queries)
    for chunk in chunks + [slice(whole, rows)] * (whole < rows):
        scores = score(chunk)
        top_k = top_k or TopK(queries, count, scores.dtype)
        # A minimum is far cheaper than a comparison, and most groups need no second look.
        groups = scores.reshape(min(GROUP, len(scores)), -1)
        minima = groups.min(0).reshape(-1, queries)
        hits = np.flatnonzero(minima < top_k.limits)
        if len(hits) > count * queries or len(hits) == minima.size:
            top_k.expect(each, (minima if len(minima) > 2 * count else scores).T)
            hits = np.flatnonzero(minima < top_k.limits)
        indices, owners = np.divmod(hits, queries)
        members = groups.take(hits, 1)
        under = np.flatnonzero(members < top_k.limits[owners])
        ranks, at = np.divmod(under, max(len(hits), 1))
        top_k.add(owners[at], chunk.start + ranks * len(minima) + indices[at], members.take(under))
    assert top_k is not None
    top_k.settle()
    return top_k.rows, top_k.limits.astype(float)


def queries_at_once(nanoseconds_each: float, most: int = 256) -> int:
    return int(np.clip(LONGEST_SCAN / nanoseconds_each, 1, most))
