"""What Settings can hold besides plain choices: a learned space and dropped rows.

All of it is names and arrays, and compares by value.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.data.column import UNORDERED_KINDS, Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.log_scale import LogScale
from knn_desktop.engine.knn.attributes import ScaledAttributes
from knn_desktop.engine.knn.learned.auto_map import AutoMap, Cells
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.runtime.arrays import ComparedByValue, Floats, Ints
from knn_desktop.engine.runtime.threads import in_blocks

MAPPED_AT_ONCE = 4096
MOST_STATES = 32
"""Of a category, the commonest so many get a coordinate."""


@dataclass(frozen=True)
class LearnedInput:
    """A number becomes (value − mean) × factor, and a category one coordinate for each of `levels`.
    A text has no coordinates."""

    name: str
    kind: str
    levels: tuple[str, ...]
    weight: float
    mean: float
    factor: float
    log: LogScale | None = None

    def describes(self, column: Column) -> bool:
        """Whether the column is still this input. Categories match by name, and other levels by position."""
        by_name = self.kind in UNORDERED_KINDS
        is_alike = (column.kind, column.log) == (self.kind, self.log)
        return is_alike and (by_name or (column.levels or ()) == self.levels)

    @property
    def width(self) -> int:
        """How many coordinates it has."""
        return len(self.levels) if self.kind in UNORDERED_KINDS else 1

    def coordinates(self, values: Floats, column: Column) -> Floats:
        """Returns the cells as this input takes them: (coordinates, points)."""
        if self.kind == "text":
            return np.empty((0, len(values)))
        if self.kind == "nominal":
            codes = {level: code for code, level in enumerate(column.levels or ())}
            states = np.array([codes.get(level, np.nan) for level in self.levels])
            return (values == states[:, None]) * self.factor
        scaled = (values - self.mean) * self.factor
        scaled[np.isnan(values)] = 0
        return scaled[None]


def inputs_of(attributes: ScaledAttributes) -> tuple[LearnedInput, ...]:
    inputs = []
    for index, column in enumerate(attributes.columns):
        levels, weight = column.levels or (), float(attributes.weights[index])
        mean, factor = float(attributes.means[index]), float(attributes.factors[index]) * math.sqrt(weight)
        if column.kind == "nominal":
            # A mismatch shows in two coordinates, which share its cost.
            levels, mean, factor = _commonest(column), 0.0, math.sqrt(attributes.mismatch_weights[index] / 2)
        elif column.kind == "text":
            levels, mean = (), 0.0
        log = attributes.data[column.name].log
        inputs.append(LearnedInput(column.name, column.kind, levels, weight, mean, factor, log))
    return tuple(inputs)


def encode(inputs: Sequence[LearnedInput], attributes: ScaledAttributes, points: Points) -> Floats:
    """Returns the points' inputs side by side: (points, coordinates)."""
    coordinates, start = np.empty((sum(each.width for each in inputs), len(points))), 0
    for block in blocks(inputs, attributes, points):
        coordinates[start : start + len(block)] = block
        start += len(block)
    return coordinates.T


def blocks(inputs: Sequence[LearnedInput], attributes: ScaledAttributes, points: Points) -> Iterator[Floats]:
    """For each input, (its coordinates, points)."""
    cells = {c.name: (values, c) for values, c in zip(points.values, attributes.columns, strict=True)}
    return (each.coordinates(*cells[each.name]) for each in inputs)


def _commonest(column: Column) -> tuple[str, ...]:
    levels = column.levels or ()
    if len(levels) <= MOST_STATES:
        return levels
    sizes = np.bincount(column.values[column.known].astype(np.intp), minlength=len(levels))
    return tuple(levels[code] for code in np.argsort(-sizes, kind="stable")[:MOST_STATES])


def softmax(scores: Floats) -> Floats:
    """Returns shares in proportion to exp(score), over the last axis."""
    powers = np.exp(scores - scores.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {
    "linear": lambda sums: sums,
    "tanh": np.tanh,
    "softmax": softmax,
}


@dataclass(frozen=True, eq=False)
class NetworkLayer(ComparedByValue):
    matrix: Floats
    """(outputs, inputs)."""
    bias: Floats
    activation: str = "linear"

    def apply(self, inputs: Floats) -> Floats:
        # Unlike a matrix product, einsum rounds a row the same in any batch, so equal rows stay equal.
        sums = np.einsum("ni,oi->no", np.ascontiguousarray(inputs), np.ascontiguousarray(self.matrix))
        return self.activate(sums)

    def activate(self, sums: Floats) -> Floats:
        """The outputs, from the inputs' weighted sums (points, outputs), which are overwritten."""
        sums += self.bias
        return ACTIVATIONS[self.activation](sums)


@dataclass(frozen=True)
class LearnedSpace:
    """A linear map, a network or Auto's map, from the attributes to the coordinates in which neighbors are
    found."""

    label: str
    target: str | None
    inputs: tuple[LearnedInput, ...]
    layers: tuple[NetworkLayer, ...]
    auto: AutoMap | None = None
    """In place of any layers."""

    @property
    def dimensions(self) -> int:
        return len(self.auto.sources if self.auto else self.layers[-1].bias)

    def fits(self, data: Dataset, weights: Floats) -> bool:
        """Whether the target, the attributes and their weights are still those that it was learned on."""
        used = {c.name: (c, weight) for c, weight in zip(data.attributes, weights, strict=True) if weight}
        return (
            data.target == self.target
            and used.keys() == {each.name for each in self.inputs}
            and all(i.describes(used[i.name][0]) and i.weight == used[i.name][1] for i in self.inputs)
        )

    def coordinates(
        self, attributes: ScaledAttributes, points: Points, refit: Floats | None = None
    ) -> Floats:
        """Returns (points, dimensions) for points taken as rows. `refit` replaces Auto's matrix."""
        if self.auto is None:
            return self.apply(encode(self.inputs, attributes, points))
        auto = self.auto
        cells = self.cells(attributes, points)
        found = np.empty((len(points), self.dimensions))

        def fill(block: slice) -> None:
            some = {index: values[block] for index, values in cells.items()}
            found[block] = auto.mapped(some, auto.matrix if refit is None else refit)

        in_blocks(fill, len(points), MAPPED_AT_ONCE)
        return found

    def cells(self, attributes: ScaledAttributes, points: Points) -> Cells:
        """Returns the cells that Auto's map takes. Categories and texts are matched by name."""
        assert self.auto is not None
        indices, cells = {column.name: index for index, column in enumerate(attributes.columns)}, {}
        for number in set(self.auto.basis.inputs.tolist()):
            each, index = self.inputs[number], indices[self.inputs[number].name]
            values = points.values[index]
            if each.kind in UNORDERED_KINDS:
                is_text = each.kind == "text"
                names = (
                    points.words[index - attributes.texts.start]
                    if is_text
                    else attributes.columns[index].levels
                )
                known = {level: code for code, level in enumerate(each.levels)}
                codes = np.array([*(known.get(name, -1.0) for name in names or ()), -1.0])
                values = codes[np.nan_to_num(values, nan=-1).astype(np.intp)]
            cells[number] = values if points.gaps is None else np.where(points.gaps[index], np.nan, values)
        return cells

    def apply(self, values: Floats) -> Floats:
        """From (points, inputs) to (points, dimensions)."""
        for layer in self.layers:
            values = layer.apply(values)
        return values


@dataclass(frozen=True, eq=False)
class DroppedRows(ComparedByValue):
    """Rows that no longer vote. The dropped are named, not the kept, so that a row added later counts."""

    target: str | None
    ids: Ints

    def kept(self, data: Dataset) -> Ints:
        """The positions of the labeled rows that are left."""
        return data.labeled[~np.isin(data.ids[data.labeled], self.ids)]

    def fits(self, data: Dataset) -> bool:
        return data.target == self.target and len(self.kept(data)) > 0
