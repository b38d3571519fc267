"""Generated tables: those of a Recipe, and the catch of fish that the window opens on."""

from __future__ import annotations

import numpy as np

from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.synthetic_recipe import SHAPES, Recipe
from knn_desktop.engine.runtime.arrays import Floats

CLASS_NAMES = ("circle", "square", "triangle")
"""After the marks that a table's first classes get."""

CURVE_SPAN = (0.0, 10.0)
DECIMALS = 4

SPECIES = {
    # (lightness in percent, length in cm): the mean, and the standard deviation
    "salmon": ((36, 52), (10, 9)),
    "sea bass": ((63, 57), (11, 10)),
    "eel": ((44, 80), (12, 8)),
}
FISH_OF_EACH = 20


def generate(recipe: Recipe, rows: int | None = None, sample: int = 0) -> Dataset:
    """Returns a table with classes of equal size. Each `sample` is a fresh draw from the same source."""
    shape, rows = SHAPES[recipe.shape], rows or recipe.rows
    rng = np.random.default_rng([recipe.seed, 1, sample])
    scatter = recipe.noise * rng.normal(size=(2, rows))
    if shape.curve:
        x = rng.uniform(*CURVE_SPAN, rows).round(DECIMALS)
        return Dataset((_numbers("x", x), _numbers("y", shape.curve(x) + scatter[1])), "y", recipe=recipe)
    labels = np.arange(rows) % shape.classes
    if shape.path:
        positions = shape.path(labels, rng)
    else:
        positions = recipe.centers[labels, rng.integers(recipe.centers.shape[1], size=rows)]
    wrong = (rng.random(rows) < recipe.mislabeled) * rng.integers(1, shape.classes, rows)
    target = Column("class", "nominal", (labels + wrong) % shape.classes * 1.0, CLASS_NAMES[: shape.classes])
    columns = _numbers("x", positions.real + scatter[0]), _numbers("y", positions.imag + scatter[1]), target
    return Dataset(columns, "class", recipe=recipe)


def _describes(recipe: Recipe, data: Dataset) -> bool:
    """Whether the table's attributes and target are still those that were generated."""
    shape = SHAPES[recipe.shape]
    names, target = (["x"], "y") if shape.curve else (["x", "y"], "class")
    roles = [(column.name, column.kind) for column in data.attributes], data.target, len(data.class_names)
    is_linear = not any(column.log for column in data.columns)
    return is_linear and roles == ([(name, "numeric") for name in names], target, shape.classes)


def source_of(data: Dataset) -> Recipe | None:
    """The recipe that can give more rows like the table's."""
    return data.recipe if data.recipe and _describes(data.recipe, data) else None


def truth_of(data: Dataset) -> Recipe | None:
    """The same, if its Bayes rule is known."""
    recipe = source_of(data)
    return recipe if recipe and recipe.has_bayes_rule else None


def _numbers(name: str, values: Floats) -> Column:
    return Column(name, "numeric", values.round(DECIMALS))


def fish_catch(seed: int = 11) -> Dataset:
    rng = np.random.default_rng(seed)
    fish = np.vstack(
        [rng.normal(mean, spread, (FISH_OF_EACH, 2)) for mean, spread in SPECIES.values()]
    ).round(1)
    species = Column(
        "species", "nominal", np.repeat(np.arange(len(SPECIES), dtype=float), FISH_OF_EACH), tuple(SPECIES)
    )
    lightness, length = (
        Column(name, "numeric", fish[:, i].copy()) for i, name in enumerate(["lightness", "length"])
    )
    return Dataset((lightness, length, species), species.name)
