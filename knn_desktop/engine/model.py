"""The public Model. Nothing else in the engine imports it."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.queries import Queries
from knn_desktop.engine.evaluation.curves import leave_one_out_scores
from knn_desktop.engine.evaluation.predictions import Predictions, evaluate_queries, left_out_predictions
from knn_desktop.engine.knn.explanation import Explanation
from knn_desktop.engine.knn.fitted_metric import FittedMetric
from knn_desktop.engine.knn.neighbors import Neighbors
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.maps.exact import exact_map
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.search.index import nearest
from knn_desktop.engine.uncertainty.intervals import USUAL_LEVEL, intervals
from knn_desktop.engine.uncertainty.remoteness import unlike_anything
from knn_desktop.engine.uncertainty.row_scores import row_scores


class Model(Predictor):
    """k nearest neighbors on one table with one set of settings. It never changes once made."""

    def __init__(
        self, data: Dataset, settings: Settings | None = None, space: FittedMetric | None = None
    ) -> None:
        super().__init__(data, settings, space)
        (settings or self.settings).require_fit(data)

    def evaluate(self, queries: Dataset | None = None) -> Predictions:
        """Held-out predictions of the table's rows, with every score; or those of a second table."""
        return left_out_predictions(self) if queries is None else evaluate_queries(self, queries)

    def probabilities(self, queries: Queries) -> Floats:
        """(queries, classes)."""
        return self.classify(queries)[1]

    def intervals(self, queries: Queries, level: float = USUAL_LEVEL) -> tuple[Floats, Floats]:
        """The lower and upper ends of conformal intervals, which hold about this share of the true values."""
        found = intervals(self, self.space.query_points(queries), level)
        return found.lower, found.upper

    def is_unlike(self, queries: Queries) -> Mask:
        """Which queries are farther from the table than 99% of its own rows."""
        return unlike_anything(self, queries)

    def row_scores(self) -> dict[str, np.ndarray]:
        """Each row's held-out `prediction`, its `surprise` and its `remoteness`; larger is odder."""
        scores = row_scores(self)
        found: dict[str, np.ndarray] = {column.name: column.values for column in scores.columns}
        if self.data.has_classes:
            names = scores.columns[0].texts()
            found["prediction"] = np.array([self.data.labels.get(name, name or None) for name in names])
        return found

    def neighbors(self, queries: Queries) -> tuple[Floats, Ints]:
        """Distances and row numbers, each (queries, k), nearest first.

        Of rows that tie for the last places, it gives some; `explain` gives all. Where a query has fewer than
        k rows that share an attribute with it, the rest are NaN and −1.
        """
        points = self.space.query_points(queries)
        k = self.k or len(self.voting_rows)
        distances, rows = np.full((len(points), k), np.inf), np.empty((len(points), k), np.intp)

        def keep(chosen: Ints, found: Neighbors) -> None:
            found, most = found.in_order(np.lexsort((found.sites, found.distances))), len(found.training.rows)
            counts = np.ones_like(found.sites) if found.counts is None else found.counts
            amounts = np.diff(np.minimum(counts.cumsum(-1), k), prepend=0).ravel()
            distances[chosen, :most] = np.repeat(found.distances, amounts).reshape(len(found), -1)
            rows[chosen, :most] = found.training.members(found.sites.ravel(), amounts).reshape(len(found), -1)

        self.index.visit(self.located(points), self.k, partial(nearest, self.k), keep)
        absent = np.isinf(distances) | ~self.can_answer(points)[:, None]
        distances[absent], rows[absent] = np.nan, -1
        return distances, rows

    def explain(self, query: Queries) -> Explanation:
        points = self.space.query_points(query)
        if len(points) != 1:
            raise InputError(f"Only one query can be explained at a time, not {len(points)}.")
        return self.explain_point(points)

    def leave_one_out(self, ks: Iterable[int | None] | int | None = None) -> Floats:
        """The chosen score, or else accuracy or RMSE, for each k; for the model's own if none is given."""
        if isinstance(ks, Iterable):
            return leave_one_out_scores(self, list(ks))
        return leave_one_out_scores(self, [self.settings.k if ks is None else ks])

    def regions(self, x: tuple[float, float], y: tuple[float, float], shape: tuple[int, int]) -> np.ndarray:
        """The prediction at the center of each pixel, as positions in `classes` or values.

        For two attributes, in their units. `shape` is (height, width), and [0, 0] is the corner (x0, y0).
        Pixels are spaced evenly on each attribute's own scale, linear or logarithmic.
        """
        grid, attributes = Grid.given(x, y, shape), self.data.attributes
        edges = [grid.x, grid.y]
        for axis, column in enumerate(attributes[:2]):
            edges[axis] = tuple(column.coordinates_of(np.array(edges[axis])).tolist())
        return exact_map(self, Grid(edges[0], edges[1], grid.shape))
