"""Finds the attributes that alone give the target away. docs/evaluation.md defines the test."""

import numpy as np

from knn_desktop.engine.data.column import NUMBER_KINDS, Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.samples import sample_of
from knn_desktop.engine.evaluation.scores import losses_of
from knn_desktop.engine.knn.measures import largest_class
from knn_desktop.engine.runtime.arrays import Floats, Ints, unit_of
from knn_desktop.engine.runtime.progress import Progress, no_progress

GIVES_AWAY = 0.98
"""The share of the baseline's errors, or of its squared error, that a leak removes."""
FEWEST_ROWS, FEWEST_ERRORS = 30, 10
"""With fewer rows, or fewer outside the largest class, a perfect attribute can be luck."""
MOST_ROWS, SCREENED_ROWS = 5000, 250
FOLDS = 10
LEAST_COVERED = 0.8
"""The share of the rows whose category must occur in the other folds."""


def find_leaks(data: Dataset, columns: list[Column], progress: Progress = no_progress) -> list[str]:
    """The names of those of the columns that alone predict held-out rows, or groups, almost perfectly."""
    if not columns or data.target_column is None or len(data.labeled) < FEWEST_ROWS:
        return []
    rng = np.random.default_rng(0)
    rows = rng.permutation(sample_of(data.labeled, MOST_ROWS))
    targets, has_classes = data.target_column.values[rows], data.has_classes
    targets = targets if has_classes else targets / unit_of(targets)
    usual = largest_class(targets) if has_classes else targets.mean()
    baseline = losses_of(np.full(len(rows), usual), targets, has_classes)
    if not np.ptp(targets) or np.count_nonzero(baseline) < FEWEST_ERRORS:
        return []
    sets = np.unique(rows if data.groups is None else data.groups[rows], return_inverse=True)[1]
    folds, found = rng.permutation(sets.max() + 1)[sets] % FOLDS, []
    for number, column in enumerate(columns):
        progress(number / len(columns))
        is_number = column.kind in NUMBER_KINDS
        few = slice(SCREENED_ROWS if is_number or len(column.levels or ()) < SCREENED_ROWS / 10 else None)
        if not _sorts_targets(column.values[rows[few]], targets[few], has_classes):
            continue
        answers = _held_out_answers(column.values[rows], is_number, targets, has_classes, folds)
        covered = ~np.isnan(answers)
        errors = losses_of(answers, targets, has_classes)[covered].sum()
        if covered.mean() >= LEAST_COVERED and errors < (1 - GIVES_AWAY) * baseline[covered].sum():
            found.append(column.name)
    return found


def _sorts_targets(values: Floats, targets: Floats, has_classes: bool) -> bool:
    """A quick test, on rows in random order: whether sorting by the values puts like targets together."""
    ordered = targets[values.argsort(kind="stable")]
    after, before = (losses_of(each[1:], each[:-1], has_classes).sum() for each in (ordered, targets))
    return bool(after <= before / 2 + (2 if has_classes else 0))


def _held_out_answers(
    values: Floats, is_number: bool, targets: Floats, has_classes: bool, folds: Ints
) -> Floats:
    """For each row, the usual target of the nearest number, or of its own category, in the other folds.

    A gap is a category of its own. The answer is NaN where the other folds lack the row's category.
    """
    distinct, codes = np.unique(values, return_inverse=True)
    answers, classes = np.full(len(values), np.nan), int(targets.max()) + 1
    for fold in np.unique(folds).tolist() if np.ptp(folds) else ():
        test = folds == fold
        seen, states = np.unique(codes[~test], return_inverse=True)
        if has_classes:
            pairs, counts = np.unique(states * classes + targets[~test].astype(np.intp), return_counts=True)
            pairs = pairs[np.lexsort((counts, pairs // classes))]
            usual = pairs[np.append(np.diff(pairs // classes) > 0, True)] % classes
        else:
            usual = np.bincount(states, targets[~test]) / np.bincount(states)
        above = seen.searchsorted(codes[test]).clip(max=len(seen) - 1)
        is_seen, below = seen[above] == codes[test], np.maximum(above - 1, 0)
        up, down = (np.abs(distinct[seen[side]] - values[test]) for side in (above, below))
        nearest = np.where(is_seen | (up < down), above, below)
        answers[test] = np.where(is_seen | (is_number & ~np.isnan(values[test])), usual[nearest], np.nan)
    return answers
