"""Adds noise to a table: attributes that mean nothing, and wrong labels."""

import math
import re
from dataclasses import replace

import numpy as np

from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.samples import check_seed
from knn_desktop.engine.runtime import limits
from knn_desktop.engine.runtime.errors import InputError

MOST_ATTRIBUTES = 1000
NOISE_NAME = re.compile(r"added noise \d+")
SPREAD_ROWS = 2000


def noise_attributes(data: Dataset) -> list[str]:
    return [name for name in data.names if NOISE_NAME.fullmatch(name) and name != data.target]


def with_noise_attributes(data: Dataset, count: int, seed: int = 0) -> Dataset:
    """Returns the table with this many noise attributes in all. Those that it has are kept; new ones are
    Gaussian, and spread about as widely as the table's own numbers."""
    check_seed(seed)
    if not 0 <= count <= MOST_ATTRIBUTES:
        raise InputError(f"From 0 to {MOST_ATTRIBUTES:,} noise attributes can be added, not {count:,}.")
    added = noise_attributes(data)
    limits.check_shape(len(data), len(data.columns) - len(added) + count)
    surplus, names = set(added[count:]), set(data.names)
    spread = _usual_spread([c for c in data.attributes if c.kind == "numeric" and c.name not in added])
    free = [number for number in range(1, count + 2) if f"added noise {number}" not in names]
    new = (
        Column(
            f"added noise {number}",
            "numeric",
            np.random.default_rng([seed, number])
            .normal(0, spread, len(data))
            .round(3 - math.floor(math.log10(spread))),
        )
        for number in free[: max(count - len(added), 0)]
    )
    return replace(data, columns=(*(c for c in data.columns if c.name not in surplus), *new))


def with_wrong_labels(data: Dataset, share: float, seed: int = 0) -> Dataset:
    """Returns the table with this share of its labeled rows given another class, or another row's value."""
    check_seed(seed)
    if not 0 <= share <= 1:
        raise InputError(f"The share of wrong labels must be from 0% to 100%, not {100 * share:g}%.")
    count, target = round(share * len(data.labeled)), data.target_column
    if not count:
        return data
    if target is None or len(present := np.unique(target.values[data.labeled])) < 2:
        raise InputError("Labels can be made wrong only if the target has two different classes or values.")
    rng = np.random.default_rng(seed)
    rows = rng.permutation(data.labeled)[:count]
    indices = np.searchsorted(present, target.values[rows]) + rng.integers(1, len(present), count)
    noisy = data.with_cells(target.name, rows, present[indices % len(present)])
    if data.recipe is None or data.has_values:
        return replace(noisy, recipe=None)
    # A label that was wrong already can be put right by the second change.
    before = data.recipe.mislabeled
    wrong = before + share - before * share * len(present) / (len(present) - 1)
    return replace(noisy, recipe=replace(data.recipe, mislabeled=max(wrong, 0)))


def _usual_spread(columns: list[Column]) -> float:
    samples = (column.values[:: len(column.values) // SPREAD_ROWS + 1] for column in columns)
    spreads = [float(np.nanstd(values)) for values in samples if not np.isnan(values).all()]
    return float(np.median([spread for spread in spreads if 0 < spread < math.inf] or [1]))
