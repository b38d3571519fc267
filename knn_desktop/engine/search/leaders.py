"""Each query's lowest scores so far."""

import numpy as np
from numpy.typing import DTypeLike

from knn_desktop.engine.arrays import Ints


class Leaders:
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
