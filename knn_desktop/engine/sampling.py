"""Seeded samples, for work that would be too slow on every row."""

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints
from knn_desktop.engine.space import Space

SCORED_ROWS = 20_000
"""Past this, a caption, a report or a held-out score is an estimate from a sample, and says so."""
GAUGING_ROWS = 100


def sample_of(rows: Ints, most: int | None, seed: int = 0) -> Ints:
    """All the rows, or a seeded `most` of them, in their order."""
    if most is None or len(rows) <= most:
        return rows
    return rows[np.sort(np.random.default_rng(seed).choice(len(rows), most, replace=False))]


def some_distances(space: Space) -> Floats:
    """The square matrix of a few rows, which tells how large distances are in this space."""
    sample = space.rows.take(sample_of(np.arange(len(space.rows)), GAUGING_ROWS))
    return space.distances(sample, sample)
