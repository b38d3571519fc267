"""The two coordinates that are drawn, and kNN on exactly those."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.engine.arrays import Floats, Mask
from knn_desktop.engine.column import Column
from knn_desktop.engine.components import Components
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.errors import InputError
from knn_desktop.engine.explanation import Explanation
from knn_desktop.engine.maps.geometry import axis_scales
from knn_desktop.engine.maps.pixels import LANE_KINDS, plane_points
from knn_desktop.engine.model import Model
from knn_desktop.engine.queries import conformed, place_queries
from knn_desktop.engine.settings import Settings


@dataclass(frozen=True)
class Axes:
    """Two attributes; a table's only attribute, as x; or, with neither, the principal components."""

    x: str | None = None
    y: str | None = None
    by_score: bool = False
    """Whether they were chosen for scoring best, which makes the map's score optimistic."""

    @property
    def are_components(self) -> bool:
        return self.x is None

    def fitting(self, data: Dataset) -> Axes:
        """These axes if the table can be drawn on them, and else the nearest that it can."""
        names = [column.name for column in data.attributes]
        if self.are_components and len(names) > 1:
            return self
        if len(names) < 2:
            return Axes(names[0] if names else None)
        spare = [name for name in names if name not in (self.x, self.y)]
        x = self.x if self.x in names else spare.pop(0)
        y = self.y if self.y in names and self.y != x else spare.pop(0)
        return self if (x, y) == (self.x, self.y) else Axes(x, y)


class Plane:
    """`whole` uses every attribute and makes the predictions; `model` uses those drawn and makes the map."""

    model: Model

    def __init__(self, whole: Model, axes: Axes, before: Plane | None = None) -> None:
        """`before` is an earlier plane, whose work is kept where it still holds."""
        data = whole.data
        self.whole, self.axes = whole, axes.fitting(data)
        if whole.settings.has_learned_space and len(data.attributes) > 2:
            self.axes = Axes()
        if before and before.whole.space is whole.space and before.axes == self.axes:
            self.components: Components | None = before.components
            drawn = before.model.data
        else:
            self.components = Components(whole) if self.axes.are_components else None
            drawn = self._drawn_table()
        self.is_whole = self.components is None and len(data.attributes) <= 2
        """Whether the map shows the very model that predicts."""
        self.has_map = self.components is None or whole.space.metric.has_ball
        """Components are centered and mixed, so they keep no angle at the origin and no mismatch."""

        if drawn is data:
            self.model = whole
        elif before and before.model.data is drawn:
            self.model = before.model.with_settings(self._map_settings(drawn))
        else:
            self.model = Model(drawn, self._map_settings(drawn))
        self.x_column = drawn.attributes[0]
        self.y_column = drawn.attributes[1] if len(drawn.attributes) > 1 else _beside(data)
        positions = self._positions(self.x_column.values, self.y_column.values)
        self.x, self.y, self.hollow, self.is_drawn = positions
        """Of every row. One that lacks an axis value is hollow, and one that lacks both is not drawn."""

    def _drawn_table(self) -> Dataset:
        data = self.whole.data
        if self.components is not None:
            columns = self.components.columns(self.whole.points_of())
            return replace(data, columns=(*columns, *data.select([]).columns))
        names = [name for name in (self.axes.x, self.axes.y) if name is not None]
        return data if names == [column.name for column in data.attributes] else data.select(names)

    def _map_settings(self, drawn: Dataset) -> Settings:
        settings = self.whole.settings
        if self.components is not None:
            return replace(settings, scaling="none", weights=None)
        every = settings.weights_by_name(self.whole.data)
        weights = {column.name: every[column.name] for column in drawn.attributes}
        return replace(settings, weights=weights if any(weights.values()) else None)

    @property
    def has_one_attribute(self) -> bool:
        return len(self.model.data.attributes) == 1

    @property
    def is_curve(self) -> bool:
        """Values against one attribute, where y is the target."""
        return self.has_one_attribute and self.model.data.has_values

    def _positions(self, x: Floats, y: Floats) -> tuple[Floats, Floats, Mask, Mask]:
        x_gaps, y_gaps = _gaps(x, self.x_column), _gaps(y, self.y_column)
        if x_gaps.any():
            x = np.where(x_gaps, self._place_of_gaps(self.x_column), x)
        if y_gaps.any():
            y = np.where(y_gaps, self._place_of_gaps(self.y_column), y)
        if self.has_one_attribute:
            y_gaps = x_gaps
        return x, y, x_gaps ^ y_gaps, ~(x_gaps & y_gaps)

    def _place_of_gaps(self, column: Column) -> float:
        """The mean, where the model puts a missing number; for a category, a lane of its own."""
        if column.kind in LANE_KINDS or (column.levels is not None and column.name == self.whole.data.target):
            return len(column.levels or ())
        values = column.values[self.whole.data.labeled]
        known = values[~np.isnan(values)]
        return float(known.mean()) if len(known) else 0.0

    def place(self, queries: Dataset) -> tuple[Floats, Floats, Mask]:
        """Where rows of another table lie: x, y, and which have any axis value to be drawn by."""
        if self.components is not None:
            points, _ = place_queries(queries, self.whole.data, self.whole.space)
            x, y = (column.values for column in self.components.columns(points))
        else:
            x, y = (_cells_like(queries, column) for column in (self.x_column, self.y_column))
        x, y, _, is_drawn = self._positions(x, y)
        return x, y, is_drawn

    def cells_at(self, x: Floats, y: Floats) -> dict[str, Floats]:
        """The cells, by column, of rows at these positions."""
        if self.components is not None:
            raise InputError(
                "Points cannot be added or moved on principal components. Choose two attributes."
            )
        placed = [(self.x_column, x)]
        if self.is_curve or not self.has_one_attribute:
            placed.append((self.y_column, y))
        return {
            column.name: values
            if column.levels is None
            else np.rint(values).clip(0, len(column.levels) - 1) + 0.0
            for column, values in placed
        }

    def explain(self, x: float, y: float) -> Explanation:
        if not (self.has_map and len(self.model.voting_rows)):
            return Explanation()
        return self.model.explain_point(plane_points(self.model, np.array([x]), np.array([y])))

    def stretch(self) -> tuple[float, float] | None:
        """The distance that a unit along x and along y stands for; None if an axis is not measured so."""
        space = self.model.space
        if space.numbers.stop != 2:
            return None
        x, y = axis_scales(space).tolist()
        return (x, y) if x > 0 and y > 0 else None


def _beside(data: Dataset) -> Column:
    """What a single attribute is drawn against: the target, or nothing."""
    return data.target_column or Column("", "nominal", np.zeros(len(data)), ("",))


def _gaps(values: Floats, column: Column) -> Mask:
    return ~(values >= 0) if column.kind in LANE_KINDS else np.isnan(values)


def _cells_like(queries: Dataset, column: Column) -> Floats:
    if queries.find(column.name) is None:
        return np.full(len(queries), np.nan if column.name else 0.0)
    return conformed(
        queries[column.name], replace(column, kind="nominal") if column.kind == "text" else column
    )
