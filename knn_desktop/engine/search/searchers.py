"""Searchers that shortlist the nearest rows in an embedding's coordinates: a k-d tree, a matmul and a scan.

Costs are rough nanoseconds on one core. Only their ratios matter, and they never change an answer.
"""

import math
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Protocol

import numpy as np

from knn_desktop.engine.knn.fitted_metric import FittedMetric
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.engine.runtime.threads import in_blocks
from knn_desktop.engine.search.blocked_scan import EPSILON, blocked_scan, queries_at_once
from knn_desktop.engine.search.embeddings import Embedding, hashed_categories

SAMPLE = 256
CELLS_AT_ONCE = 100_000
CACHED_ROWS = 100_000
ROUNDING = 1e-10
"""Far above the relative error of an embedding's coordinates."""
FARTHEST = 1e12
"""In widths of the data. Powers of larger coordinates could overflow."""
HASHED_COST, HASHED_SPARE = 25, 25
"""Rows of different states can look alike in a hashed category, and crowd a shortlist. Each such category
slows a tree about so many times, and with any, a shortlist has so many spare places."""


class Searcher(Protocol):
    block: int
    """How many queries to pass at once."""
    spare: int
    """How many sites to list beyond the k-th. More make it less likely that a query must go round again."""
    growth: int
    """How many times longer to make a shortlist that was too short."""

    def shortlist(self, queries: Points, count: int) -> tuple[Ints, Floats]:
        """`count` distinct sites for each query, and a distance that no other site is nearer than."""


class EmbeddedRows:
    """An embedding's coordinates, centered and brought to a size near 1 by a sample of the rows."""

    def __init__(self, space: FittedMetric, embedding: Embedding, rows: Points) -> None:
        self.space, self.embedding, self.rows = space, embedding, rows
        self._sample = embedding.coordinates(rows.take(slice(0, None, len(rows) // SAMPLE + 1)), False)
        self.dimensions = self._sample.shape[1]
        self._center = np.sort(self._sample, 0)[len(self._sample) // 2]
        self.unit = float(np.abs(self._sample - self._center).max(initial=0)) or 1.0
        self.offset = float(np.abs(self._center).sum()) / self.unit

    def placed(self, points: Points, as_queries: bool) -> Floats:
        """Returns the points' coordinates, (points, dimensions). Clipping can only shorten a gap."""
        placed = self.embedding.coordinates(points, as_queries) - self._center
        with np.errstate(over="ignore"):
            placed /= self.unit
        return placed.clip(-FARTHEST, FARTHEST, out=placed)

    def fill(self, table: np.ndarray) -> np.ndarray:
        """Writes every row's coordinates into the table."""

        def index(block: slice) -> None:
            table[block] = self.placed(self.rows.take(block), False)

        in_blocks(index, len(table), CELLS_AT_ONCE // self.dimensions + 16)
        return table

    @cached_property
    def tree_cost(self) -> float:
        """Of one query. It about doubles with each dimension; one with two values counts for little, and
        one that follows from the others for half. It grows with the rows once they outgrow the cache."""
        changes = np.diff(np.sort(self._sample, 0), axis=0) != 0
        shares = (self._sample != self._center).mean(0)
        dimensions = np.where(changes.sum(0) > 1, 1, shares).sum()
        width = (self.dimensions / max(dimensions, 1)) ** 0.5
        if dimensions > 4 and self.dimensions < 30:  # elsewhere the choice is clear
            dimensions = (dimensions + min(dimensions, self._effective_rank())) / 2
        base, size = 1.9 + 0.4 / self.embedding.p**2, max(len(self.rows) / CACHED_ROWS, 1) ** 0.45
        crowding = HASHED_COST ** min(hashed_categories(self.space), 5)
        return 2000 + 400 * base ** min(dimensions, 50) * width * size * crowding

    def _effective_rank(self) -> float:
        """Returns how many axes of equal spread the sample amounts to."""
        spreads = np.linalg.svd((self._sample - self._center) / self.unit, compute_uv=False)
        return float(spreads.sum() ** 2 / (spreads**2).sum())


class EmbeddedSearch(ABC):
    """Turns gaps between coordinates into sure bounds on the metric's distances."""

    block: int
    spare, growth = 3, 8

    def __init__(self, embedded: EmbeddedRows) -> None:
        self._embedded, self._p = embedded, embedded.embedding.p
        if hashed_categories(embedded.space):
            self.spare = HASHED_SPARE

    @abstractmethod
    def nearest(self, queries: Floats, count: int) -> tuple[Ints, Floats]:
        """Some rows, and a gap that no other row is nearer than."""

    def shortlist(self, queries: Points, count: int) -> tuple[Ints, Floats]:
        embedded = self._embedded
        placed = embedded.placed(queries, True)
        sizes = np.nansum(np.abs(placed), -1) + embedded.offset
        sites, gaps = self.nearest(placed, count)
        return sites, embedded.embedding.distance((gaps - ROUNDING * (gaps + sizes)) * embedded.unit)


class TreeSearch(EmbeddedSearch):
    spare, growth = 1, 3

    def __init__(self, embedded: EmbeddedRows) -> None:
        from scipy.spatial import KDTree

        super().__init__(embedded)
        rows = embedded.fill(np.empty((len(embedded.rows), embedded.dimensions)))
        self._tree = KDTree(
            rows, 16 if len(rows) < CACHED_ROWS else 32, balanced_tree=False, compact_nodes=False
        )
        # From far outside the rows, a query can visit most of them.
        self.block = 4 * queries_at_once(4 * max(embedded.tree_cost, len(rows) / 20))

    def nearest(self, queries: Floats, count: int) -> tuple[Ints, Floats]:
        gaps, rows = self._tree.query(queries, np.arange(1, count + 1), p=self._p)
        return np.asarray(rows), np.asarray(gaps)[:, -1]


class MatmulSearch(EmbeddedSearch):
    """‖x‖² − 2 q·x by float32 matrix products, less their greatest possible rounding error."""

    def __init__(self, embedded: EmbeddedRows) -> None:
        super().__init__(embedded)
        self._rows = np.empty((len(embedded.rows), embedded.dimensions + 1), np.float32)
        rows = embedded.fill(self._rows[:, :-1])
        # A sum of n products errs by at most n ε Σ|terms| / 2, and here Σ|terms| ≤ 2‖x‖² + ‖q‖².
        self._error = (embedded.dimensions + 8) * EPSILON
        self._rows[:, -1] = np.einsum("ij,ij->i", rows, rows) * np.float32(1 - 2 * self._error)
        # Every block reads all the rows, which costs more the longer they are.
        self.block = queries_at_once(scan_cost(embedded), 600 + embedded.dimensions)

    def nearest(self, queries: Floats, count: int) -> tuple[Ints, Floats]:
        rows, scores = self._lowest(queries, count)
        squares = scores + np.einsum("ij,ij->i", queries, queries) * (1 - self._error) - 1e-30
        return rows, np.sqrt(np.maximum(squares, 0))

    def _lowest(self, queries: Floats, count: int) -> tuple[Ints, Floats]:
        factors = self._factors(queries)
        return blocked_scan(lambda chunk: self._rows[chunk] @ factors, len(self._rows), len(queries), count)

    @staticmethod
    def _factors(queries: np.ndarray) -> np.ndarray:
        """(dimensions + 1, queries), to multiply rows that end in their squares."""
        factors = np.ones((queries.shape[1] + 1, len(queries)), np.float32)
        factors[:-1] = -2 * queries.T
        return factors


class ScanSearch(EmbeddedSearch):
    def __init__(self, embedded: EmbeddedRows) -> None:
        super().__init__(embedded)
        self._rows = embedded.fill(np.empty((len(embedded.rows), embedded.dimensions)))
        self.block = queries_at_once(scan_cost(embedded), 64)

    def nearest(self, queries: Floats, count: int) -> tuple[Ints, Floats]:
        from scipy.spatial.distance import cdist

        rows, queries = self._rows, np.ascontiguousarray(queries)
        return blocked_scan(
            lambda chunk: cdist(rows[chunk], queries, "minkowski", p=self._p), len(rows), len(queries), count
        )


def scoring_cost(dimensions: int, p: float = 2) -> float:
    """Returns the cost of scoring one row for one query."""
    return 0.4 + {2: 0.021, 1: 0.3, math.inf: 0.3}.get(p, 16) * dimensions


def scan_cost(embedded: EmbeddedRows) -> float:
    """Returns the cost of scoring every row for one query."""
    return 6000 + len(embedded.rows) * scoring_cost(embedded.dimensions, embedded.embedding.p)
