"""Shortlists for queries with scattered gaps. Each query leaves out coordinates of its own, marked by NaN."""

from collections.abc import Callable

import numpy as np

from knn_desktop.engine.knn.fitted_metric import FittedMetric
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.learned_metrics import LearnedMetric
from knn_desktop.engine.runtime.arrays import Floats, Ints, equal_columns, norm
from knn_desktop.engine.search.blocked_scan import EPSILON, blocked_scan, queries_at_once
from knn_desktop.engine.search.searchers import (
    ROUNDING,
    EmbeddedRows,
    EmbeddedSearch,
    ScanSearch,
    Searcher,
    scan_cost,
    scoring_cost,
)

WELL_CONDITIONED = 1e6
"""The largest ratio of variances under which a whitening is precise enough to bound with."""
TINY = 1e-15
"""Its square is still a float32."""
CELLS_AT_ONCE = 200_000


def masked_searcher(
    space: FittedMetric, embedded: EmbeddedRows | None
) -> Callable[[EmbeddedRows], Searcher] | None:
    """Returns None if every row must be compared."""
    metric = space.metric
    if embedded is None or metric.averages:
        return None
    if isinstance(space, LearnedMetric):
        return MaskedLayers if metric.is_norm and not metric.whitens else None
    if metric.whitens:
        if len(space.rows) <= 2 * space.measures.stop:
            return None
        varied = space.covariance.diagonal() > 0
        variances = np.linalg.eigvalsh(space.covariance[np.ix_(varied, varied)])
        is_sound = variances.max(initial=0) <= WELL_CONDITIONED * variances.min(initial=np.inf)
        return MaskedWhitened if is_sound else None
    return MaskedCosines if metric.is_angular else MaskedMatmul if embedded.embedding.p == 2 else MaskedScan


class MaskedMatmul(EmbeddedSearch):
    """Σ x² − 2 q·x over a query's own coordinates: one float32 product with the rows and their squares."""

    def __init__(self, embedded: EmbeddedRows) -> None:
        super().__init__(embedded)
        self._rows = np.empty((len(embedded.rows), 2 * embedded.dimensions), np.float32)
        np.square(
            embedded.fill(self._rows[:, : embedded.dimensions]), out=self._rows[:, embedded.dimensions :]
        )
        self._error = (2 * embedded.dimensions + 8) * EPSILON
        self.block = queries_at_once(2 * scan_cost(embedded), 600)

    def nearest(self, queries: Floats, count: int, ignored: np.ndarray | None = None) -> tuple[Ints, Floats]:
        """`ignored` has further unit directions to leave out: (directions, dimensions, queries)."""
        given, queries = ~np.isnan(queries), np.nan_to_num(queries)
        slack = 2 * self._error * (1 + (0 if ignored is None else len(ignored)))
        factors = np.hstack([-2 * queries, given * (1 - slack)]).T.astype(np.float32)

        def score(chunk: slice) -> np.ndarray:
            scores = self._rows[chunk] @ factors
            for directions in () if ignored is None else ignored:
                along = self._rows[chunk, : len(directions)] @ directions
                scores -= np.square(along, out=along)
            return scores

        rows, scores = blocked_scan(score, len(self._rows), len(queries), count)
        squares = scores + np.einsum("ij,ij->i", queries, queries) * (1 - slack) - 1e-30
        return rows, np.sqrt(np.maximum(squares, 0))


class MaskedWhitened(MaskedMatmul):
    """Mahalanobis distance on some measures is the whole one, less its part along the others' directions."""

    def shortlist(self, queries: Points, count: int) -> tuple[Ints, Floats]:
        assert queries.gaps is not None
        embedded, whitening = self._embedded, self._embedded.space.whitening()
        measures = len(whitening)
        gaps, others = queries.gaps[:measures].T, queries.gaps.copy()
        others[:measures] = False
        placed = embedded.placed(Points(queries.values, queries.words, others), True)
        sizes = np.nansum(np.abs(placed), -1) + embedded.offset
        lacking = np.argsort(~gaps, kind="stable")[:, : gaps.sum(1).max()]
        bases = np.linalg.qr(whitening[lacking].transpose(0, 2, 1))[0]
        bases *= np.take_along_axis(gaps, lacking, 1)[:, None]
        along = np.einsum("qmd,qm->qd", bases, placed[:, :measures])
        placed[:, :measures] -= np.einsum("qmd,qd->qm", bases, along)
        sites, least = self.nearest(placed, count, np.ascontiguousarray(bases.T, np.float32))
        return sites, (least - 100 * ROUNDING * (least + sizes)) * embedded.unit


class MaskedScan(ScanSearch):
    def nearest(self, queries: Floats, count: int) -> tuple[Ints, Floats]:
        from scipy.spatial.distance import cdist

        groups, queries = list(equal_columns(np.isnan(queries).T)), np.nan_to_num(queries)

        def score(chunk: slice) -> np.ndarray:
            rows = self._rows[chunk]
            scores = np.empty((len(queries), len(rows)))
            for gaps, some in groups:
                scores[some] = cdist(queries[some], rows, "minkowski", p=self._p, w=~gaps * 1.0)
            return np.ascontiguousarray(scores.T)

        return blocked_scan(score, len(self._rows), len(queries), count)


class MaskedCosines:
    """One product gives q·x, and another each row's length in the query's own coordinates."""

    spare, growth = 3, 8

    def __init__(self, embedded: EmbeddedRows) -> None:
        self._coordinates, rows = embedded.embedding.coordinates, embedded.rows
        self._rows = self._coordinates(rows, False).astype(np.float32, order="C")
        self._squares = self._rows**2
        self.block = queries_at_once(3 * len(rows) * scoring_cost(self._rows.shape[1]))

    def shortlist(self, queries: Points, count: int) -> tuple[Ints, Floats]:
        unit = self._coordinates(queries, True).T
        given, opposite = (~np.isnan(unit)).astype(np.float32), np.nan_to_num(-unit).astype(np.float32)

        def score(chunk: slice) -> np.ndarray:
            """−cos. What is added keeps it a lower bound where a length underflows."""
            products, squares = self._rows[chunk] @ opposite, self._squares[chunk] @ given
            products -= 2 * TINY
            squares += TINY**2
            return np.divide(products, np.sqrt(squares, out=squares), out=products)

        sites, scores = blocked_scan(score, len(self._rows), len(queries), count)
        return sites, 1 + scores - (2 * len(unit) + 16) * EPSILON


class MaskedLayers:
    """In a learned space, each query has a first layer of its own, without the inputs that it lacks."""

    spare, growth = 3, 8

    def __init__(self, embedded: EmbeddedRows) -> None:
        space, rows = embedded.space, embedded.rows
        assert isinstance(space, LearnedMetric)
        self._space, self._rows = space, space.inputs(rows)
        self._size = np.abs(rows.values).max(1).sum()
        self.block = queries_at_once(len(rows) * len(rows.values) * 5, 16)

    def shortlist(self, queries: Points, count: int) -> tuple[Ints, Floats]:
        space = self._space
        first, *later = space.learned.layers
        placed = space.without_gaps(space.inputs(queries)[:, None], queries)
        # (outputs × queries, inputs), so that every later step runs along the table's rows.
        matrix = np.vstack(list(first.matrix[:, None] * space.given_inputs(queries)))

        def score_some(rows: Floats) -> Floats:
            values = first.activate((matrix @ rows.T).reshape(len(first.bias), -1).T)
            for layer in later:
                values = layer.activate((layer.matrix @ values.T).T)
            values = values.T.reshape(-1, len(queries), len(rows))
            values -= placed
            return norm(values, space.p)

        def score(chunk: slice) -> Floats:
            rows, step = self._rows[chunk], CELLS_AT_ONCE // len(matrix) + 1
            return np.vstack([score_some(rows[at : at + step]).T for at in range(0, len(rows), step)])

        sites, least = blocked_scan(score, len(self._rows), len(queries), count)
        return sites, least - ROUNDING * (least + self._size + np.abs(placed).sum((0, 2)))
