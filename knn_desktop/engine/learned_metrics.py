"""Distances in a learned space, for which queries are mapped without the attributes that they lack."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.knn.fitted_metric import FittedMetric
from knn_desktop.engine.knn.learned.space import MAPPED_AT_ONCE, LearnedSpace, encode
from knn_desktop.engine.knn.pairs import Pairs
from knn_desktop.engine.knn.points import WIDE, MappedPoints, Points
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask, equal_columns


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
        """Returns which inputs each query has, (queries, inputs), for queries with gaps."""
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
