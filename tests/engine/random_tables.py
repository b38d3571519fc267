"""Seeded tables full of ties, duplicates and gaps."""

import numpy as np

from knn_desktop import Dataset, Settings
from knn_desktop.engine.data.column import Column
from knn_desktop.engine.knn.scalings import SCALINGS
from knn_desktop.engine.knn.weightings import WEIGHTINGS

LEVELS = {
    "ordinal": ("low", "middle", "high", "top"),
    "nominal": ("ash", "elm", "oak"),
    "binary": ("no", "yes"),
    "asymmetric": ("no", "yes"),
    "text": ("kitten", "sitting", "mitten", "kit", "élan"),
}


def random_table(rng, kinds, rows, gaps=0.0, values=False):
    def with_gaps(cells):
        return np.where(rng.random(rows) < gaps, np.nan, cells)

    columns = []
    for place, kind in enumerate(kinds):
        levels = LEVELS.get(kind)
        cells = (
            rng.integers(len(levels), size=rows) if levels else rng.integers(-2, 4, rows) * 0.1 * (place + 1)
        )
        columns.append(Column(f"a{place}", kind, with_gaps(cells), levels))
    target = with_gaps(rng.integers(3, size=rows))
    target[:2] = 0, 1
    kind, levels = ("numeric", None) if values else ("nominal", ("pear", "apple", "fig"))
    return Dataset((*columns, Column("target", kind, target, levels)), "target")


def random_kinds(rng):
    count = rng.choice([1, 2, 3, 5, 14])
    return rng.choice(
        ["numeric", "numeric", "date", *LEVELS] if rng.random() < 0.6 else ["numeric"], count
    ).tolist()


def random_settings(rng, metric, attributes):
    weights = rng.choice([0, 0.5, 1, 3], attributes)
    weights[0] = 2
    return Settings(
        k=[1, 2, 3, 4, 7, 500, None][rng.integers(7)],
        metric=metric,
        p=float(rng.choice([1, 1.5, 3, 40])),
        weighting=str(rng.choice(list(WEIGHTINGS))),
        width=float(rng.choice([0.2, 2])),
        scaling=str(rng.choice(list(SCALINGS))),
        weights=weights if rng.random() < 0.4 else None,
        one_hot=rng.random() < 0.3,
        balance=rng.random() < 0.2,
    )
