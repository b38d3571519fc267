"""Seeded samples, for work that would be too slow on every row."""

import numpy as np

from knn_desktop.engine.runtime.arrays import Ints
from knn_desktop.engine.runtime.errors import InputError

SCORED_ROWS = 20_000
"""Past this, a caption, a report or a held-out score is an estimate from a sample, and says so."""
FEWEST_OF_A_CLASS = 100


def estimate_rows(voters: int) -> int:
    """How many rows to score for an estimate: SCORED_ROWS, or fewer against very many voters."""
    return int(np.clip(4_000_000_000 // max(voters, 1), 4000, SCORED_ROWS))


def sample_of(rows: Ints, most: int | None, seed: int = 0) -> Ints:
    """All the rows, or a seeded `most` of them, in their order."""
    if most is None or len(rows) <= most:
        return rows
    return rows[np.sort(np.random.default_rng(seed).choice(len(rows), most, replace=False))]


def stratified_sample(rows: Ints, classes: Ints, most: int | None, even: bool, seed: int = 0) -> Ints:
    """All the rows, or a seeded `most` of them, in their order, with some of every class.

    `classes` has one entry for each of `rows`. If `even`, the classes get shares as equal as their sizes
    allow. Otherwise the sample is uniform, but for topping up the rare classes with at most half of it.
    """
    if most is None or len(rows) <= most:
        return rows
    shuffled, sizes = np.random.default_rng(seed).permutation(len(rows)), np.bincount(classes)
    ranks = np.empty(len(rows), np.intp)  # within the class; small integers sort in linear time
    by_class = classes.astype(np.uint16)[shuffled].argsort(kind="stable")
    ranks[by_class] = np.arange(len(rows)) - np.repeat(sizes.cumsum() - sizes, sizes)
    quota = most if even else min(FEWEST_OF_A_CLASS, most // (2 * int(np.count_nonzero(sizes))))
    early = np.flatnonzero(ranks < quota)
    early = early[ranks[early].argsort(kind="stable")]
    return rows[np.sort(shuffled[np.append(early, np.flatnonzero(ranks >= quota)[:most])[:most]])]


LARGEST_SEED = 2**32 - 1


def check_seed(seed: int) -> None:
    if not 0 <= seed <= LARGEST_SEED:
        raise InputError(f"The seed must be a whole number from 0 to {LARGEST_SEED}, not {seed}.")
