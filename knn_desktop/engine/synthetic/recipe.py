"""How a table was generated, and so the truth behind it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.arrays import Floats
from knn_desktop.engine.column import Column
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.errors import InputError
from knn_desktop.engine.evaluation.folds import check_seed
from knn_desktop.engine.synthetic.shapes import SHAPES

MOST_ROWS = 1_000_000
MOST_NOISE = 100
CURVE_SPAN = (0.0, 10.0)
CLASS_NAMES = ("circle", "square", "triangle")
"""After the marks that a table's first classes get."""
DECIMALS = 4
SLICES = 64
"""Across each cluster, in the integral that gives the Bayes error."""


@dataclass(frozen=True)
class Recipe:
    shape: str
    rows: int
    noise: float
    """The standard deviation of the Gaussian scatter."""
    seed: int = 0
    mislabeled: float = 0.0
    """The share of rows that get another class."""

    def __post_init__(self) -> None:
        if self.shape not in SHAPES:
            raise InputError(f"There is no shape “{self.shape}”. Choose from {', '.join(SHAPES)}.")
        if not 1 <= self.rows <= MOST_ROWS:
            raise InputError(f"From 1 to {MOST_ROWS:,} rows can be generated, not {self.rows:,}.")
        if not 0 <= self.noise <= MOST_NOISE:
            raise InputError(f"The noise must be from 0 to {MOST_NOISE}, not {self.noise:g}.")
        if not 0 <= self.mislabeled <= 1:
            raise InputError(f"The share of wrong labels must be from 0 to 1, not {self.mislabeled:g}.")
        check_seed(self.seed)

    @classmethod
    def usual(cls, shape: str, rows: int = 200, seed: int = 0) -> Recipe:
        return cls(shape, rows, SHAPES[shape].usual_noise if shape in SHAPES else 0, seed)

    def table(self, rows: int | None = None, sample: int = 0) -> Dataset:
        """Each `sample` is a fresh draw from the same source. The classes are equal in size."""
        shape, rows = SHAPES[self.shape], rows or self.rows
        rng = np.random.default_rng([self.seed, 1, sample])
        scatter = self.noise * rng.normal(size=(2, rows))
        if shape.curve:
            x = rng.uniform(*CURVE_SPAN, rows).round(DECIMALS)
            return Dataset((_numbers("x", x), _numbers("y", shape.curve(x) + scatter[1])), "y", recipe=self)
        labels = np.arange(rows) % shape.classes
        if shape.path:
            places = shape.path(labels, rng)
        else:
            places = self.centers[labels, rng.integers(self.centers.shape[1], size=rows)]
        wrong = (rng.random(rows) < self.mislabeled) * rng.integers(1, shape.classes, rows)
        target = Column(
            "class", "nominal", (labels + wrong) % shape.classes * 1.0, CLASS_NAMES[: shape.classes]
        )
        columns = _numbers("x", places.real + scatter[0]), _numbers("y", places.imag + scatter[1]), target
        return Dataset(columns, "class", recipe=self)

    def describes(self, data: Dataset) -> bool:
        """Whether the table's attributes and target are still those that were generated."""
        shape = SHAPES[self.shape]
        names, target = (["x"], "y") if shape.curve else (["x", "y"], "class")
        roles = [(column.name, column.kind) for column in data.attributes], data.target, len(data.class_names)
        return roles == ([(name, "numeric") for name in names], target, shape.classes)

    @property
    def has_bayes_rule(self) -> bool:
        return SHAPES[self.shape].path is None

    @property
    def centers(self) -> np.ndarray:
        centers = SHAPES[self.shape].centers
        assert centers is not None
        return centers(np.random.default_rng([self.seed, 0]))

    def true_values(self, x: Floats) -> Floats:
        curve = SHAPES[self.shape].curve
        assert curve is not None
        return curve(x)

    def posteriors(self, x: Floats, y: Floats) -> Floats:
        """The true chance of each class at these positions: (…, classes)."""
        squares = np.abs((x + 1j * y)[..., None, None] - self.centers) ** 2
        squares -= squares.min((-2, -1), keepdims=True)
        densities = np.exp(-squares / (2 * max(self.noise, 1e-9) ** 2)).sum(-1)
        chances = densities / densities.sum(-1, keepdims=True)
        return (1 - self.mislabeled) * chances + self.mislabeled * (1 - chances) / (chances.shape[-1] - 1)

    @property
    def bayes_error(self) -> float:
        """The least error that any model can expect: a share of wrong classes, or an RMSE."""
        if SHAPES[self.shape].curve:
            return self.noise
        steps = np.linspace(-5, 5, SLICES)
        offsets = (steps + 1j * steps[:, None]).ravel()
        places = self.centers.reshape(-1, 1) + self.noise * offsets
        errors = 1 - self.posteriors(places.real, places.imag).max(-1)
        return float(np.average(errors.mean(0), weights=np.exp(-(np.abs(offsets) ** 2) / 2)))


def source_of(data: Dataset) -> Recipe | None:
    """The recipe that can give more rows like the table's."""
    return data.recipe if data.recipe and data.recipe.describes(data) else None


def truth_of(data: Dataset) -> Recipe | None:
    """The same, if its Bayes rule is known."""
    recipe = source_of(data)
    return recipe if recipe and recipe.has_bayes_rule else None


def _numbers(name: str, values: Floats) -> Column:
    return Column(name, "numeric", values.round(DECIMALS))
