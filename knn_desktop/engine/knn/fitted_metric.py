"""A metric fitted to a table, on its attributes or in a learned space."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress

import numpy as np

from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.samples import sample_of
from knn_desktop.engine.knn.attributes import ScaledAttributes
from knn_desktop.engine.knn.learned.space import MAPPED_AT_ONCE, LearnedSpace, encode
from knn_desktop.engine.knn.metrics import METRICS
from knn_desktop.engine.knn.pairs import Pairs
from knn_desktop.engine.knn.points import WIDE, MappedPoints, Points
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask, equal_columns

CELLS_AT_ONCE = 400_000
"""Queries × rows × attributes; keeps the working arrays in the processor's cache."""
GAUGING_ROWS = 100


class FittedMetric(ScaledAttributes):
    def __init__(self, data: Dataset, settings: Settings) -> None:
        self.metric, self._settings = METRICS[settings.metric], settings
        self.p, self.skips_missing = float(self.metric.p or settings.p), self.metric.skips_missing
        self.takes_logs = "numeric" not in self.metric.skips_absent
        super().__init__(data, settings.weights_for(data), settings.scaling_in_use, settings.one_hot)
        if self.metric.whitens:
            for weights in (self.weights, self.state_weights, self.mismatch_weights, self.stretch):
                weights[self.measures] = 1
        if self.metric.p == math.inf:  # the largest w δ has no root to take
            self.stretch = self.weights

    @property
    def target(self) -> Column | None:
        return self.data.target_column

    def pairs(self, queries: Points, rows: Points, chosen: Ints | None = None) -> Pairs:
        return Pairs(self, queries, rows, chosen)

    def distances(self, queries: Points, rows: Points, chosen: Ints | None = None) -> Floats:
        """Returns (queries, rows); or, for each query, its distances to the rows that `chosen` names for it.

        A row that has none of a query's attributes is infinitely far from it.
        """
        width = len(rows) if chosen is None else chosen.shape[1]
        height, step = self.block_size(width), self.block_size(1)
        if len(queries) <= height and width <= step:
            return self._distances(queries, rows, chosen)
        distances = np.empty((len(queries), width))
        for top in range(0, len(queries), height):
            for left in range(0, width, step):
                some, part = slice(top, top + height), slice(left, left + step)
                others = (rows.take(part), None) if chosen is None else (rows, chosen[some, part])
                distances[some, part] = self._distances(queries.take(some), *others)
        return distances

    def _distances(self, queries: Points, rows: Points, chosen: Ints | None) -> Floats:
        distances = self.metric.terms(self.pairs(queries, rows, chosen)).distances
        if queries.gaps is not None and rows.gaps is not None:
            lacking = rows.gaps[:, None] if chosen is None else rows.gaps[:, chosen]
            distances[(queries.gaps[:, :, None] | lacking).all(0)] = np.inf
        return distances

    def block_size(self, rows: int) -> int:
        """Returns how many queries to compare with so many rows at once."""
        return max(CELLS_AT_ONCE // max(rows * len(self.columns), 1), 1)

    def some_distances(self) -> Floats:
        """Returns the square matrix of a few rows, which tells how large distances are."""
        sample = self.rows.take(sample_of(np.arange(len(self.rows)), GAUGING_ROWS))
        return self.distances(sample.as_rows(), sample)

    def located(self, points: Points) -> Points:
        """Returns points of the table's attributes as this metric takes them."""
        return points

    def located_rows(self, points: Points) -> Points:
        """Returns the same for points that are to be neighbors."""
        return self.located(points)

    def left_out_queries(self, rows: Ints) -> Points:
        """Returns these labeled rows as `located` queries."""
        return self.labeled_points(rows)

    def parts(self, queries: Points) -> Iterator[tuple[Ints, Points, FittedMetric]]:
        """Yields the positions and points of some queries, and the metric that measures them."""
        yield np.arange(len(queries)), queries, self

    def narrowed(self, queries: Points) -> tuple[FittedMetric, Points]:
        """For queries that all lack the same attributes: the space of the others, and the queries in it."""
        assert queries.gaps is not None
        given, weights = ~queries.gaps[:, 0], self._settings.weights_for(self.data)
        weights[self.order[~given]] = 0
        space = FittedMetric(self.data, replace(self._settings, weights=weights.tolist()))
        return space, space.points(list(queries.values[given]), [*compress(queries.words, given[self.texts])])


class LearnedMetric(FittedMetric):
    """In the coordinates of a learned space. A query that lacks attributes is mapped without them, and so are
    the rows that it is compared with."""

    def __init__(self, source: FittedMetric, learned: LearnedSpace, settings: Settings) -> None:
        self.source, self.learned = source, learned
        self.rows = self.located(source.rows)
        axes = (Column(f"axis {n}", "numeric", axis) for n, axis in enumerate(self.rows.values, 1))
        super().__init__(Dataset(tuple(axes)), Settings(metric=settings.metric, p=settings.p, scaling="none"))
        indices = {column.name: index for index, column in enumerate(source.columns)}
        widths = [each.width for each in learned.inputs]
        self._attributes = np.repeat([indices[each.name] for each in learned.inputs], widths)

    @property
    def target(self) -> Column | None:
        return self.source.target

    def located(self, points: Points) -> MappedPoints:
        values = self.learned.coordinates(self.source, points).T
        values = values if len(values) >= WIDE else values.copy()
        return MappedPoints(values, (), points.gaps, origin=points, positions=np.arange(len(points)))

    def inputs(self, points: Points) -> Floats:
        """What the points were mapped from, as (points, inputs)."""
        assert isinstance(points, MappedPoints)
        return encode(self.learned.inputs, self.source, points.sources)

    def given_inputs(self, queries: Points) -> Mask:
        """(queries, inputs), for queries with gaps."""
        assert queries.gaps is not None
        return ~queries.gaps[self._attributes].T

    def without_gaps(self, inputs: Floats, queries: Points) -> Floats:
        """From (queries or 1, points, inputs) to (dimensions, queries, points), by each query's inputs."""
        inputs = inputs * self.given_inputs(queries)[:, None]
        values = self.learned.apply(inputs.reshape(-1, inputs.shape[2]))
        return values.T.reshape(len(self.columns), len(queries), -1)

    def pairs(self, queries: Points, rows: Points, chosen: Ints | None = None) -> Pairs:
        pairs = Pairs(self, queries.as_rows(), rows, chosen)
        if queries.gaps is not None and queries.gaps.any():
            inputs = self.inputs(rows if chosen is None else rows.take(chosen.ravel()))
            inputs = inputs[None] if chosen is None else inputs.reshape(*chosen.shape, -1)
            pairs.queries = self.without_gaps(self.inputs(queries)[:, None], queries)
            pairs.rows = self.without_gaps(inputs, queries)
        return pairs

    def labeled_points(self, rows: Ints) -> Points:
        return self.rows.take(self.source.data.labeled.searchsorted(rows))

    def narrowed(self, queries: Points) -> tuple[FittedMetric, Points]:
        assert isinstance(queries, MappedPoints)
        source, points = self.source.narrowed(queries.sources)
        names, (first, *later) = {column.name for column in source.columns}, self.learned.layers
        learned = replace(
            self.learned,
            inputs=tuple(each for each in self.learned.inputs if each.name in names),
            layers=(replace(first, matrix=first.matrix[:, self.given_inputs(queries)[0]]), *later),
        )
        space = LearnedMetric(source, learned, self._settings)
        return space, space.located(points)


class AutoMetric(FittedMetric):
    """In Auto's coordinates. A query's trend is refitted on the attributes that it has, and the coordinates
    of the others are left out. For a query that is mostly blank, the rows' trend is refitted too."""

    def __init__(self, source: FittedMetric, learned: LearnedSpace, settings: Settings) -> None:
        assert learned.auto is not None
        self.source, self.learned, self.auto = source, learned, learned.auto
        table = self._table(learned.coordinates(source, source.table_points(source.data)))
        super().__init__(table, Settings(metric=settings.metric, p=settings.p, scaling="none"))

    def _table(self, coordinates: Floats) -> Dataset:
        """Returns the source's table with these in place of its attributes."""
        axes = tuple(Column(f"axis {n}", "numeric", axis) for n, axis in enumerate(coordinates.T.copy(), 1))
        if (target := self.source.data.target_column) is None:
            return Dataset(axes)
        return Dataset((*axes, replace(target, name="target")), "target")

    def located_rows(self, points: Points) -> Points:
        return self.points(list(self.learned.coordinates(self.source, points).T))

    def located(self, points: Points) -> Points:
        if points.gaps is None:
            return self.located_rows(points)
        cells = self.learned.cells(self.source, points)
        coordinates = np.empty((len(points), len(self.columns)))
        lacking, _ = self.auto.lacking(cells)
        # In the order of their gaps, so that each pattern is refitted once.
        order = np.concatenate([np.empty(0, np.intp), *(rows for _, rows in equal_columns(lacking.T))])
        for rows in np.split(order, range(MAPPED_AT_ONCE, len(order), MAPPED_AT_ONCE)):
            coordinates[rows] = self.auto.query_coordinates(
                {n: values[rows] for n, values in cells.items()}, lacking[rows]
            )
        coordinates[lacking @ (self.auto.basis.inputs[:, None] == self.auto.sources)] = np.nan
        found = self.points(list(coordinates.T))
        return MappedPoints(found.values, (), found.gaps, origin=points, positions=np.arange(len(points)))

    def left_out_queries(self, rows: Ints) -> Points:
        return self.located(self.source.labeled_points(rows))

    def parts(self, queries: Points) -> Iterator[tuple[Ints, Points, FittedMetric]]:
        if not isinstance(queries, MappedPoints):
            yield from super().parts(queries)
            return
        lacking, is_blank = self.auto.lacking(self.learned.cells(self.source, queries.sources))
        is_blank &= ~lacking.all(1)
        plain, blank = Points(queries.values, (), queries.gaps), np.flatnonzero(is_blank)
        if len(rest := np.flatnonzero(~is_blank)):
            yield rest, plain.take(rest), self
        for pattern, some in equal_columns(lacking[blank].T):
            space = FittedMetric(self._table(self._rows_without(pattern)), self._settings)
            yield blank[some], space.points(list(np.nan_to_num(plain.take(blank[some]).cells))), space

    def _rows_without(self, lacking: Mask) -> Floats:
        """Returns all rows' coordinates without these attributes; NaN for a row that has no other."""
        points = self.source.table_points(self.source.data)
        found = self.learned.coordinates(self.source, points, self.auto.refit(lacking))
        cells = self.learned.cells(self.source, points)
        found[np.isnan([cells[number] for number in self.auto.basis.inputs[~lacking]]).all(0)] = np.nan
        return found
