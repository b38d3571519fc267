"""Fewer rows: Hart's condensing keeps those that shape the borders, and Wilson's editing drops the noise."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.evaluation.folds import without_folds
from knn_desktop.engine.evaluation.groups import held_out_groups
from knn_desktop.engine.evaluation.held_out_votes import left_out_answers
from knn_desktop.engine.knn.learned.space import DroppedRows
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Ints, Mask
from knn_desktop.engine.runtime.progress import Progress, no_progress, stage

GROWTH = 0.02
"""Hart adds one row at a time. Past 50, adding this share at once keeps the work near n log n."""
FEWEST_CHECKED = 64


def condense(data: Dataset, settings: Settings, seed: int = 0, progress: Progress = no_progress) -> Settings:
    kept = np.zeros(len(data), bool)
    kept[np.concatenate([*condensing(data, settings, seed, progress)])] = True
    return _keeping(kept, Predictor(data, replace(settings, k=1)))


def condensing(
    data: Dataset, settings: Settings, seed: int = 0, progress: Progress = no_progress
) -> Iterator[Ints]:
    """Goes round the rows in a seeded order, keeping each that the kept ones get wrong, until none is.

    Yields the rows that each step adds.
    """
    whole = Predictor(data, replace(settings, k=1))
    rows = np.random.default_rng(seed).permutation(whole.voting_rows)
    points = whole.points_of(rows)
    wanted = whole.answers(points, stage(progress, 0, 4))
    kept = np.zeros(len(data), bool)
    kept[rows[0]] = True
    subset = Predictor(data, _keeping(kept, whole), whole.space)
    yield rows[:1]
    seen = right_in_a_row = 0
    while right_in_a_row < len(rows):
        size = len(subset.voting_rows)
        turn = (seen + np.arange(min(max(FEWEST_CHECKED, size // 4), len(rows)))) % len(rows)
        wrong = np.flatnonzero(subset.answers(points.take(turn)) != wanted[turn])[: 1 + int(GROWTH * size)]
        for index in turn[wrong].tolist():
            kept[_row_that_gives(int(wanted[index]), int(rows[index]), kept, whole)] = True
        seen += wrong[-1] + 1 if len(wrong) else len(turn)
        if kept.sum() > size:
            yield np.setdiff1d(np.flatnonzero(kept), subset.voting_rows, True)
            subset, right_in_a_row = Predictor(data, _keeping(kept, whole), whole.space), 0
        else:
            right_in_a_row += wrong[-1] + 1 if len(wrong) else len(turn)
        progress(1 - 0.75 / (1 + seen / len(rows)))


def edit(data: Dataset, settings: Settings, seed: int = 0, progress: Progress = no_progress) -> Settings:
    """Drops, all at once, the rows that their k neighbors outvote."""
    model = Predictor(data, settings)
    if data.by_time is not None:  # the first rows in time need a vote too
        model = without_folds(model)
    rows = model.voting_rows
    kept = np.zeros(len(data), bool)
    kept[rows] = left_out_answers(model, rows, progress, held_out_groups(model)) == model.targets[rows]
    return replace(_keeping(kept, model), lesson=settings.lesson) if kept.any() else settings


def _row_that_gives(label: int, row: int, kept: Mask, whole: Predictor) -> Ints:
    """The row itself, unless equal rows of another class outvote it: then one of those."""
    if not kept[row] and whole.targets[row] == label:
        return np.array([row])
    voters = whole.explain_point(whole.points_of(np.array([row]))).rows
    return voters[~kept[voters] & (whole.targets[voters] == label)][:1]


def _keeping(kept: Mask, model: Predictor) -> Settings:
    data = model.data
    ids = data.ids[data.labeled[~kept[data.labeled]]]
    return replace(model.settings, dropped=DroppedRows(data.target, ids) if len(ids) else None)
