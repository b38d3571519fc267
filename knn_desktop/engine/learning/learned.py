"""What Settings can hold besides plain choices. All of it is names and arrays, and compares by value."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.knn.attributes import ScaledAttributes
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.learning.inputs import Input, encode

if TYPE_CHECKING:
    from knn_desktop.engine.settings import Settings


def softmax(scores: Floats) -> Floats:
    """Over the last axis."""
    powers = np.exp(scores - scores.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {
    "linear": lambda sums: sums,
    "tanh": np.tanh,
    "softmax": softmax,
}


class ComparedByValue:
    def __eq__(self, other: object) -> bool:
        return self is other or (
            type(other) is type(self)
            and all(np.array_equal(value, vars(other)[name]) for name, value in vars(self).items())
        )


@dataclass(frozen=True, eq=False)
class Layer(ComparedByValue):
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
    """A linear map or a network, from the attributes to the coordinates in which neighbors are found."""

    label: str
    target: str | None
    inputs: tuple[Input, ...]
    layers: tuple[Layer, ...]

    @property
    def dimensions(self) -> int:
        return len(self.layers[-1].bias)

    def fits(self, data: Dataset, weights: Floats) -> bool:
        """Whether the target, the attributes and their weights are still those that it was learned on."""
        used = {c.name: (c, weight) for c, weight in zip(data.attributes, weights, strict=True) if weight}
        return (
            data.target == self.target
            and used.keys() == {each.name for each in self.inputs}
            and all(i.describes(used[i.name][0]) and i.weight == used[i.name][1] for i in self.inputs)
        )

    def coordinates(self, attributes: ScaledAttributes, points: Points) -> Floats:
        """(points, dimensions)."""
        return self.apply(encode(self.inputs, attributes, points))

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


@dataclass(frozen=True)
class Lesson:
    """How settings were learned from the targets, so that they can be learned again without some rows."""

    method: str
    seed: int
    before: Settings
    """With its own lesson, if one was learned earlier."""
    after: Settings
