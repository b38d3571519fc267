"""The metric in the coordinates of a learned space.

A query that lacks attributes is mapped without them, and so are the rows that it is compared with.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints, Mask
from knn_desktop.engine.column import Column
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.learning.inputs import encode
from knn_desktop.engine.learning.learned import LearnedSpace
from knn_desktop.engine.pairs import WIDE, Pairs, Points
from knn_desktop.engine.settings import Settings
from knn_desktop.engine.space import Space


@dataclass(frozen=True, eq=False)
class MappedPoints(Points):
    """`values` are the learned coordinates, while `gaps` still go by the table's attributes."""

    origin: Points = field(kw_only=True)
    positions: Ints = field(kw_only=True)
    """Of each among the points of `origin`, which is shared so that `take` stays cheap."""

    def take(self, chosen: Ints | slice) -> Points:
        return replace(super().take(chosen), positions=self.positions[chosen])  # type: ignore[call-arg]

    @property
    def sources(self) -> Points:
        """The points before they were mapped."""
        return self.origin.take(self.positions)

    @property
    def cells(self) -> Floats:
        return self.sources.cells


class MappedSpace(Space):
    def __init__(self, source: Space, learned: LearnedSpace, settings: Settings) -> None:
        self.source, self.learned = source, learned
        self.rows = self.mapped(source.rows)
        axes = (Column(f"axis {n}", "numeric", axis) for n, axis in enumerate(self.rows.values, 1))
        super().__init__(Dataset(tuple(axes)), Settings(metric=settings.metric, p=settings.p, scaling="none"))
        places = {column.name: place for place, column in enumerate(source.columns)}
        widths = [each.width for each in learned.inputs]
        self._attributes = np.repeat([places[each.name] for each in learned.inputs], widths)

    def mapped(self, points: Points) -> MappedPoints:
        """Points of the source in this space."""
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

    def positions_of(self, rows: Ints) -> Ints:
        return self.source.positions_of(rows)

    def narrowed(self, queries: Points) -> tuple[Space, Points]:
        assert isinstance(queries, MappedPoints)
        source, points = self.source.narrowed(queries.sources)
        names, (first, *later) = {column.name for column in source.columns}, self.learned.layers
        learned = replace(
            self.learned,
            inputs=tuple(each for each in self.learned.inputs if each.name in names),
            layers=(replace(first, matrix=first.matrix[:, self.given_inputs(queries)[0]]), *later),
        )
        space = MappedSpace(source, learned, self._settings)
        return space, space.mapped(points)
