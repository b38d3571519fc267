"""The table's own rows as stand-ins for queries: held out, and with the queries' blanks."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.samples import SCORED_ROWS, sample_of
from knn_desktop.engine.data.splits import Split
from knn_desktop.engine.evaluation.folds import models_of_splits
from knn_desktop.engine.evaluation.groups import held_out_groups
from knn_desktop.engine.evaluation.leave_one_out import LeftOut, visit_folds, visit_rows
from knn_desktop.engine.evaluation.schemes import sampled_folds
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Ints, Mask, equal_columns
from knn_desktop.engine.runtime.cache import WeakCache
from knn_desktop.engine.runtime.progress import Progress, stage

MOST_PATTERNS = 20
"""Of blanks, that are each calibrated on their own; and that stand for a pool of the rarer ones."""
MOST_KEPT = 200
"""Calibrations, for one model."""

_RELEARNED = WeakCache[list[tuple[Split, Settings]]]()


def no_blanks(model: Predictor) -> Mask:
    """Returns the one pattern of a query that has every attribute."""
    return np.zeros((len(model.space.columns), 1), bool)


def blank_patterns(queries: Points) -> Iterator[tuple[Ints, Mask]]:
    """Yields the positions of some queries, and the blanks to calibrate them with: (attributes, patterns).

    A pattern of blanks stands alone, unless there are many. The rarer ones are then pooled with those that
    have about as many blanks. Queries that are wholly blank are skipped.
    """
    if queries.gaps is None:
        yield np.arange(len(queries)), np.zeros((len(queries.values), 1), bool)
        return
    groups = [(gaps, chosen) for gaps, chosen in equal_columns(queries.gaps) if not gaps.all()]
    groups.sort(key=lambda group: (bool(group[0].any()), -len(group[1])))
    pools: dict[int, list[Ints]] = {}
    for gaps, chosen in groups[:MOST_PATTERNS]:
        yield chosen, gaps[:, None]
    for gaps, chosen in groups[MOST_PATTERNS:]:
        pools.setdefault(int(gaps.sum()).bit_length(), []).append(chosen)
    for chosen in map(np.concatenate, pools.values()):
        yield chosen, queries.gaps[:, sample_of(chosen, MOST_PATTERNS)]


def blanked(model: Predictor, rows: Ints, patterns: Mask) -> tuple[Ints, Dataset]:
    """Gives these rows the patterns of blanks in turn. Returns those that can still be answered, and a table
    of them."""
    table = model.data.take(rows)
    if not patterns.any():
        return rows, table
    blanks = patterns[:, np.arange(len(rows)) % patterns.shape[1]]
    cells = {
        column.name: np.where(is_blank, np.nan, column.values[rows])
        for column, is_blank in zip(model.space.columns, blanks, strict=True)
    }
    table = table.with_block(np.arange(len(rows)), cells)
    kept = model.can_answer(model.space.table_points(table))
    return rows[kept], table.take(kept)


def visit_held_out(
    model: Predictor, rows: Ints, asked: Dataset, visitor: Callable[[LeftOut], None], progress: Progress
) -> None:
    """Shows the visitor these labeled rows among neighbors that were found without their targets' help.

    `asked` has their cells. Weights, a space or dropped rows that were learned are learned again by folds.
    """
    if not _must_relearn(model.settings):
        groups = held_out_groups(model)
        visit_rows(model, rows, model.k, visitor, groups, progress, model.kernel_reach, asked)
        return
    learned = _relearned(model, stage(progress, 0, 2))
    folds = models_of_splits(model, [(split, model.settings.with_learned(each)) for split, each in learned])
    parts = folds.parts(rows)
    visit_folds(model, parts, asked, model.k, visitor, stage(progress, 1, 2), model.kernel_reach is not None)


def _must_relearn(settings: Settings) -> bool:
    if settings.lesson is None or settings.folds:
        return False
    return (
        bool(settings.learned_space or settings.dropped) or settings.weights != settings.unlearned().weights
    )


def _relearned(model: Predictor, progress: Progress) -> list[tuple[Split, Settings]]:
    """What each fold learns. It is kept with the table, so that a change of k learns nothing again."""
    from knn_desktop.engine.learning.methods import refit_in_folds  # would slow the start of `knn --help`

    record = model.settings.lesson
    assert record is not None

    def learn() -> list[tuple[Split, Settings]]:
        splits = sampled_folds(model, SCORED_ROWS, record.seed)
        return refit_in_folds(model.data, replace(record.after, lesson=record), splits, progress)

    return _RELEARNED.get(model.data, learn, (record, model.settings.copies_together))
