"""The public Model. It stands above the table reader, so that it can read a frame of queries."""

import warnings
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.queries import Queries, column_names, is_frame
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
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.engine.search.index import nearest
from knn_desktop.engine.uncertainty.intervals import intervals
from knn_desktop.engine.uncertainty.remoteness import unlike_anything
from knn_desktop.engine.uncertainty.row_scores import row_scores
from knn_desktop.files.options import ReadOptions
from knn_desktop.wording import quoted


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

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds only the table and the settings; the search index is built again."""
        return type(self), (self.data, self.settings)

    def _read(self, queries: Queries) -> Queries:
        """Returns a frame with named columns as a second file would be read, and anything else as it is."""
        if not is_frame(queries) or not len(queries) or not column_names(queries, self.data):  # type: ignore[arg-type]
            return queries
        from knn_desktop.files.tables.read import read_frame  # slow to load

        reading = read_frame(queries, ReadOptions(like=self.data.select(c.name for c in self.space.columns)))
        names = [quoted(column.name) for column in self.space.columns]
        for note in reading.warnings:
            if any(name in note for name in names):
                warnings.warn(note, stacklevel=3)
        return reading.data

    def predict(self, queries: Queries, progress: Progress = no_progress) -> np.ndarray:
        return super().predict(self._read(queries), progress)

    def classify(self, queries: Queries, progress: Progress = no_progress) -> tuple[Ints, Floats]:
        return super().classify(self._read(queries), progress)

    def probabilities(self, queries: Queries) -> Floats:
        """Returns each class's share of the vote: (queries, classes)."""
        return self.classify(queries)[1]

    def intervals(self, queries: Queries, level: float | None = None) -> tuple[Floats, Floats]:
        """The lower and upper ends of conformal intervals, which hold about this share of the true values.

        The level is that of the settings, unless it is given.
        """
        level = self.settings.interval if level is None else level
        found = intervals(self, self.space.query_points(self._read(queries)), level)
        return found.lower, found.upper

    def is_unlike(self, queries: Queries) -> Mask:
        """Which queries are farther from the table than 99% of its own rows."""
        return unlike_anything(self, self._read(queries))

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
        points = self.space.query_points(self._read(queries))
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
        points = self.space.query_points(self._read(query))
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
