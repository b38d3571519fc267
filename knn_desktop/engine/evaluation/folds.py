"""The models that score where leaving a row out of its own vote is not enough.

After Auto, whose space has seen the row's target, each was learned without one fold of the rows. By time,
each has only the rows before its block.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.samples import SCORED_ROWS, sample_of
from knn_desktop.engine.data.splits import Split
from knn_desktop.engine.evaluation.groups import find_groups
from knn_desktop.engine.knn.settings import LearnedFolds, Settings
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask
from knn_desktop.engine.runtime.cache import WeakCache
from knn_desktop.engine.runtime.errors import InputError

HASHED_COLUMNS = 16


@dataclass(frozen=True, eq=False)
class FoldModels:
    settings: Settings
    """Those of the whole table's model."""
    of_row: Ints
    """For each row of the table, the fold whose model has never seen it; −1 if by time there is none."""
    rows: Ints
    """Those that the folds predict: all the labeled rows, a sample of a large table, or the later rows."""
    models: tuple[Predictor, ...]
    is_unedited: bool
    """Whether `rows` are still those that Auto predicted."""

    def parts(self, rows: Ints) -> Iterator[tuple[Ints, Predictor]]:
        """Yields positions among these rows, and the model that may predict them."""
        for number, model in enumerate(self.models):
            if len(positions := np.flatnonzero(self.of_row[rows] == number)):
                yield positions, model

    def held_out(self, rows: Ints | None = None) -> list[tuple[Ints, Predictor]]:
        """Returns each fold's share of these rows, or of all that are predicted, with its model."""
        rows = self.rows if rows is None else rows
        return [(rows[positions], model) for positions, model in self.parts(rows)]


_FITTED = WeakCache[FoldModels]()


def fold_models(model: Predictor) -> FoldModels:
    """Returns the folds' models on the table and the settings as they are now. Nothing is learned again:
    like the model itself, each keeps its space when rows are edited."""
    settings = model.settings
    found = _FITTED.get(model.space, lambda: _fit(model), (settings.folds, settings.copies_together))
    if found.settings is settings:
        return found
    models = tuple(map(Predictor.with_settings, found.models, _settings_by_fold(model)))
    return replace(found, settings=settings, models=models)


def without_folds(model: Predictor) -> Predictor:
    """Returns the same model, scored by leaving rows out rather than by folds or by time."""
    settings = replace(model.settings, lesson=None)
    if model.data.by_time is None:
        return model.with_settings(settings)
    return Predictor(replace(model.data, by_time=None), settings)


def models_of_splits(model: Predictor, learned: list[tuple[Split, Settings]]) -> FoldModels:
    """Returns the models of these splits, each with what it learned. They may cover only a sample."""
    data, of_row = model.data, model.data.time_split_of_rows
    rows = np.sort(np.concatenate([split.test for split, _ in learned]))
    if data.by_time is None:
        of_row = np.zeros(len(data), np.intp)  # any fold suits a row that none has seen
        for number, (split, _) in enumerate(learned):
            of_row[split.test] = number
        of_row = _with_whole_sets(of_row, rows, find_groups(data, model.settings.copies_together))
    models = tuple(Predictor(data.take(split.training), settings) for split, settings in learned)
    return FoldModels(model.settings, of_row, rows, models, False)


def _settings_by_fold(model: Predictor) -> list[Settings]:
    if model.settings.folds:
        return model.settings.in_each_fold()
    return [replace(model.settings, lesson=None)] * len(model.data.time_splits)


def _fit(model: Predictor) -> FoldModels:
    data, folds, settings = model.data, model.settings.folds, _settings_by_fold(model)
    if data.by_time is not None:
        of_row, trainings = model.time_split_of_rows, [split.training for split in data.time_splits]
        rows = np.flatnonzero(of_row >= 0)
    else:
        assert folds is not None
        of_row, is_known = _assign(data, folds, model.settings.copies_together)
        known, others = data.labeled[is_known[data.labeled]], data.labeled[~is_known[data.labeled]]
        rows = np.union1d(known, sample_of(others, max(SCORED_ROWS - len(known), 0)))
        if len(np.unique(of_row[rows])) < 2:
            raise InputError("Too few rows are left for a held-out score. Run Auto again, or forget it.")
        trainings = [rows[of_row[rows] != number] for number in range(len(settings))]
    models = tuple(map(Predictor, map(data.take, trainings), settings))
    is_unedited = (
        folds is not None
        and np.array_equal(of_row[rows], folds.of_row)
        and digest(data, data.labeled if folds.by_time else rows) == folds.digest
    )
    return FoldModels(model.settings, of_row, rows, models, is_unedited)


def kept_predictions(model: Predictor, rows: Ints) -> tuple[Floats, Floats] | None:
    """The answers and probabilities that Auto kept for these rows; None if they are absent or stale."""
    settings, record = model.settings, model.settings.lesson
    if not (settings.folds and record and record.folds and replace(settings, lesson=None) == record.after):
        return None
    found, folds = fold_models(model), record.folds
    if not (found.is_unedited and folds.probabilities.shape[1] == len(model.classes)):
        return None
    positions = found.rows.searchsorted(rows).clip(max=len(found.rows) - 1)
    are_kept = np.array_equal(found.rows[positions], rows)
    return (folds.answers[positions], folds.probabilities[positions]) if are_kept else None


def _assign(data: Dataset, folds: LearnedFolds, together: bool) -> tuple[Ints, Mask]:
    """Returns each row's fold, and whether the folds were learned with it. Any fold suits a new row.

    A row is known by its cells, as a file may come back in another order; once edited, by its id.
    """
    hashes, order = row_hashes(data), folds.hashes.argsort()
    by_id = folds.ids.searchsorted(data.ids).clip(max=len(order) - 1)
    by_cells = order[folds.hashes[order].searchsorted(hashes).clip(max=len(order) - 1)]
    has_id, has_cells = folds.ids[by_id] == data.ids, folds.hashes[by_cells] == hashes
    is_unchanged = has_id & (folds.hashes[by_id] == hashes)
    has_moved = has_cells & ~is_unchanged
    of_row = np.where(has_id, folds.of_row[by_id], data.ids % len(folds.settings))
    of_row[has_moved] = folds.of_row[by_cells[has_moved]]
    # A large table's other rows can equal a known one, and must not swell the sample.
    is_known = has_id | (has_moved & (np.count_nonzero(has_id | has_moved) <= SCORED_ROWS))
    return _with_whole_sets(of_row, np.flatnonzero(is_known), find_groups(data, together)), is_known


def _with_whole_sets(of_row: Ints, known: Ints, sets: Ints | None) -> Ints:
    """Returns each row's fold, with every group or set of copies in the fold of its first `known` row."""
    if sets is None:
        return of_row
    of_set = of_row.copy()
    of_set[sets[known[::-1]]] = of_row[known[::-1]]
    return of_set[sets]


def row_hashes(data: Dataset, most_columns: int | None = HASHED_COLUMNS) -> Ints:
    """A number for each row from its cells, whatever the order of the levels."""
    hashes = np.zeros(len(data), np.uint64)
    for column in (*data.attributes[:most_columns], *filter(None, [data.target_column])):
        values = column.values
        if column.levels is not None:
            values = column.recoded(np.array([float(zlib.crc32(name.encode())) for name in column.levels]))
        bits = np.where(np.isnan(values), np.inf, values + 0.0).view(np.uint64)
        hashes = (hashes ^ bits ^ (bits >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return hashes.view(np.intp)


def digest(data: Dataset, rows: Ints) -> int:
    """A checksum of these rows' attributes and target, and of the classes' names or the target's scale."""
    target = data.target_column
    outcome = (target and target.log) or sorted(data.class_names)
    return zlib.crc32(row_hashes(data.take(rows), None).tobytes() + repr(outcome).encode())
