"""Attributes as plain Euclidean coordinates, for methods that need more than distances."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.arrays import Floats
from knn_desktop.engine.column import Column
from knn_desktop.engine.knn.attributes import ScaledAttributes
from knn_desktop.engine.knn.points import Points

MOST_STATES = 32
"""Of a category, the commonest so many get a coordinate."""


@dataclass(frozen=True)
class Input:
    """A number becomes (value − mean) × factor, and a category one coordinate for each of `levels`.
    A text has no coordinates."""

    name: str
    kind: str
    levels: tuple[str, ...]
    weight: float
    mean: float
    factor: float

    def describes(self, column: Column) -> bool:
        """Categories are matched by name, so they may come and go; other levels are matched by position."""
        by_name = self.kind in ("nominal", "text")
        return column.kind == self.kind and (by_name or (column.levels or ()) == self.levels)

    @property
    def width(self) -> int:
        """How many coordinates it has."""
        return len(self.levels) if self.kind in ("nominal", "text") else 1

    def coordinates(self, values: Floats, column: Column) -> Floats:
        """(coordinates, points)."""
        if self.kind == "text":
            return np.empty((0, len(values)))
        if self.kind == "nominal":
            codes = {level: code for code, level in enumerate(column.levels or ())}
            states = np.array([codes.get(level, np.nan) for level in self.levels])
            return (values == states[:, None]) * self.factor
        return np.where(np.isnan(values), 0, (values - self.mean) * self.factor)[None]


def inputs_of(attributes: ScaledAttributes) -> tuple[Input, ...]:
    inputs = []
    for place, column in enumerate(attributes.columns):
        levels, weight = column.levels or (), float(attributes.weights[place])
        mean, factor = float(attributes.means[place]), float(attributes.factors[place]) * math.sqrt(weight)
        if column.kind == "nominal":
            # A mismatch shows in two coordinates, which share its cost.
            levels, mean, factor = _commonest(column), 0.0, math.sqrt(attributes.mismatch_weights[place] / 2)
        elif column.kind == "text":
            levels, mean = (), 0.0
        inputs.append(Input(column.name, column.kind, levels, weight, mean, factor))
    return tuple(inputs)


def encode(inputs: Sequence[Input], attributes: ScaledAttributes, points: Points) -> Floats:
    """(points, coordinates)."""
    return np.vstack(list(blocks(inputs, attributes, points))).T


def blocks(inputs: Sequence[Input], attributes: ScaledAttributes, points: Points) -> Iterator[Floats]:
    """For each input, (its coordinates, points)."""
    cells = {c.name: (values, c) for values, c in zip(points.values, attributes.columns, strict=True)}
    return (each.coordinates(*cells[each.name]) for each in inputs)


def _commonest(column: Column) -> tuple[str, ...]:
    levels = column.levels or ()
    if len(levels) <= MOST_STATES:
        return levels
    sizes = np.bincount(column.values[column.known].astype(np.intp), minlength=len(levels))
    return tuple(levels[code] for code in np.argsort(-sizes, kind="stable")[:MOST_STATES])
