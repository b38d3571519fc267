"""Ways to shortlist the nearest rows in plain coordinates.

Each gives, for every query, some distinct rows and a gap that no other row is nearer than.
"""

from typing import Protocol

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints
from knn_desktop.engine.parallel import CORES

TREE_DIMENSIONS = 9
"""In more, a k-d tree visits most rows anyway."""
SCORES_AT_ONCE = 4_000_000
GROUP = 16


class Route(Protocol):
    block: int
    """How many queries to pass at once."""
    threads: int

    def shortlist(self, queries: Floats, count: int) -> tuple[Ints, Floats]: ...


def choose_route(rows: Floats, p: float) -> Route:
    if rows.shape[1] <= TREE_DIMENSIONS:
        return Tree(rows, p)
    return Products(rows) if p == 2 else Scan(rows, p)


class Tree:
    block, threads = 2048, CORES

    def __init__(self, rows: Floats, p: float) -> None:
        from scipy.spatial import KDTree

        self._tree, self._p = KDTree(rows, balanced_tree=False, compact_nodes=False), p

    def shortlist(self, queries: Floats, count: int) -> tuple[Ints, Floats]:
        gaps, rows = self._tree.query(queries, np.arange(1, count + 1), p=self._p)
        return np.asarray(rows), np.asarray(gaps)[:, -1]


class Products:
    """‖x‖² − 2 q·x by float32 matrix products, less their greatest possible rounding error."""

    threads = 1  # the matrix product has its own

    def __init__(self, rows: Floats) -> None:
        self._center = rows.mean(0)
        self._rows = np.empty((len(rows), rows.shape[1] + 1), np.float32)
        np.subtract(rows, self._center, out=self._rows[:, :-1], casting="same_kind")
        # A dot product of n terms errs by at most n ε Σ|terms|, and Σ|terms| ≤ 2‖x‖² + ‖q‖².
        self._error = (rows.shape[1] + 8) * float(np.finfo(np.float32).eps)
        squares = np.einsum("ij,ij->i", self._rows[:, :-1], self._rows[:, :-1], dtype=float)
        self._rows[:, -1] = squares * (1 - 2 * self._error)
        self.block = max(SCORES_AT_ONCE // len(rows), 16)

    def shortlist(self, queries: Floats, count: int) -> tuple[Ints, Floats]:
        queries = queries - self._center
        factors = np.ones((len(queries), queries.shape[1] + 1), np.float32)
        factors[:, :-1] = -2 * queries
        rows, score = _smallest(factors @ self._rows.T, count)
        squares = score + np.einsum("ij,ij->i", queries, queries) * (1 - self._error) - 1e-30
        return rows, np.sqrt(np.maximum(squares, 0))


class Scan:
    threads = CORES

    def __init__(self, rows: Floats, p: float) -> None:
        self._rows, self._p = np.ascontiguousarray(rows), p
        self.block = SCORES_AT_ONCE // rows.size + 1

    def shortlist(self, queries: Floats, count: int) -> tuple[Ints, Floats]:
        from scipy.spatial.distance import cdist

        return _smallest(cdist(queries, self._rows, "minkowski", p=self._p), count)


def _smallest(scores: Floats, count: int) -> tuple[Ints, Floats]:
    """The columns of each row's `count` smallest scores, and the largest of those scores."""
    queries, total = scores.shape
    each = np.arange(queries)[:, None]
    groups = total // GROUP
    columns = np.broadcast_to(np.arange(total), scores.shape)
    if groups > 4 * count:
        # They lie in the groups with the smallest minima, and a minimum is far cheaper than a partition.
        minima = scores[:, : groups * GROUP].reshape(queries, GROUP, groups).min(1)
        best = minima.argpartition(count - 1)[:, :count]
        grouped = (best[:, :, None] + groups * np.arange(GROUP)).reshape(queries, -1)
        columns = np.hstack([grouped, columns[:, groups * GROUP :]])
        scores = scores[each, columns]
    places = scores.argpartition(count - 1)[:, :count]
    return columns[each, places], scores[each, places[:, -1:]][:, 0].astype(float)
