"""Honest scores: whatever was learned from the targets is learned again without the rows that are scored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.errors import Progress, stage, unwatched
from knn_desktop.engine.evaluation.folds import Split, k_fold
from knn_desktop.engine.evaluation.predictions import Predictions, held_out_predictions
from knn_desktop.engine.evaluation.score import Score
from knn_desktop.engine.evaluation.tuning import Trial, trials
from knn_desktop.engine.learning import methods
from knn_desktop.engine.learning.inputs import blocks
from knn_desktop.engine.learning.learned import LearnedSpace
from knn_desktop.engine.model import Model
from knn_desktop.engine.sampling import SCORED_ROWS, sample_of
from knn_desktop.engine.settings import Settings

FOLDS = 5


@dataclass(frozen=True)
class Outcome:
    method: str
    settings: Settings
    """Learned from all the rows."""
    before: Score
    after: Score
    """Both on the same held-out rows."""
    found_something: bool
    notes: tuple[str, ...]
    weights: dict[str, float]
    """By attribute, if weights were learned; for a learned space, each attribute's influence on it."""
    kept_by_class: dict[str, tuple[int, int]]
    """If rows were to be dropped: how many are kept, and of how many."""
    trials: tuple[Trial, ...]
    """All that Tune tried, best first."""


def cross_validate(
    data: Dataset, settings: Settings, splits: Sequence[Split], progress: Progress = unwatched
) -> Predictions:
    """Each split's test rows, predicted with scales and lessons that come from its training rows."""
    whole, parts = Model(data, settings), []
    for number, split in enumerate(splits):
        training = data.take(split.training)
        own = methods.relearned(training, whole.settings, stage(progress, number, len(splits)))
        parts.append(_predict(Model(training, own), whole, split, len(splits)))
        progress((number + 1) / len(splits))
    return _joined(parts, splits)


def honest_score(data: Dataset, settings: Settings, seed: int = 0, progress: Progress = unwatched) -> Score:
    return cross_validate(data, settings, k_fold(data, FOLDS, seed), progress).score


def learn_and_score(
    name: str, data: Dataset, settings: Settings, seed: int = 0, progress: Progress = unwatched
) -> Outcome:
    """Runs the method on all rows for its result, and once in each fold for its score."""
    methods.check(name, data, settings, seed)
    whole, splits = Model(data, settings), k_fold(data, FOLDS, seed)
    start, stages = methods.starting_point(name, data, settings), len(splits) + 1
    tried = []
    if name == "tune":
        found = trials(data, start, seed, stage(progress, 0, stages))
        # The lesson is the winner's, so where a runner-up differs from it, that is the user's own choice.
        lesson = methods.recorded(name, seed, start, found[0].settings).lesson
        tried = [Trial(replace(each.settings, lesson=lesson), each.score) for each in found]
    result = (
        tried[0].settings if tried else methods.learn(name, data, settings, seed, stage(progress, 0, stages))
    )

    before, after = [], []
    for number, split in enumerate(splits, 1):
        training = data.take(split.training)
        old = methods.relearned(training, whole.settings)
        new = old if start == whole.settings else methods.relearned(training, start)
        new = methods.learned_if_possible(name, training, new, seed, stage(progress, number, stages))
        before.append(_predict(Model(training, old), whole, split, len(splits)))
        after.append(_predict(Model(training, new), whole, split, len(splits)))
    progress(1)

    method, found_something = methods.METHODS[name], result != start
    learned = Model(data, result if found_something else settings)
    return Outcome(
        name,
        learned.settings,
        _joined(before, splits).score,
        _joined(after, splits).score,
        found_something,
        notes=_notes(method, whole, learned) if found_something else (method.if_nothing,),
        weights=_weights(learned) if method.learns in ("weights", "space") else {},
        kept_by_class=_kept_by_class(learned) if method.learns == "rows" else {},
        trials=tuple(tried),
    )


def _predict(trained: Model, whole: Model, split: Split, splits: int) -> Predictions:
    return held_out_predictions(trained, whole, sample_of(split.test, SCORED_ROWS // splits))


def _joined(parts: Sequence[Predictions], splits: Sequence[Split]) -> Predictions:
    sampled = any(len(part.rows) < len(split.test) for part, split in zip(parts, splits, strict=True))
    return Predictions.joined(parts, sampled)


def _notes(method: methods.Method, old: Model, new: Model) -> tuple[str, ...]:
    data, notes = old.data, []
    if method.most_rows and len(data.labeled) > method.most_rows:
        notes.append(
            f"Learned from a sample of at most {method.most_rows:,} of the {len(data.labeled):,} rows."
        )
    if method.learns == "space" and new.space.of_kind("text").any():
        notes.append("Text attributes take no part in the learned space.")
    if method.learns == "rows":
        lost = np.setdiff1d(old.targets[old.voting_rows], new.targets[new.voting_rows]).astype(np.intp)
        notes += [f"No row of “{old.class_names[label]}” is left." for label in lost[:3]]
    return tuple(notes)


def _weights(model: Model) -> dict[str, float]:
    space = model.settings.learned_space
    return _influences(model, space) if space else model.settings.weights_by_name(model.data)


def _influences(model: Model, learned: LearnedSpace) -> dict[str, float]:
    """The variance that each attribute alone gives the first layer, relative to the largest."""
    rows = model.space.rows.take(sample_of(np.arange(len(model.space.rows)), 1000))
    variances, start = {}, 0
    for each, block in zip(learned.inputs, blocks(learned.inputs, model.space, rows), strict=True):
        matrix = learned.layers[0].matrix[:, start : start + len(block)]
        variances[each.name] = float((matrix @ block).var(1).sum())
        start += len(block)
    largest = max(variances.values()) or 1
    return {column.name: variances.get(column.name, 0) / largest for column in model.data.attributes}


def _kept_by_class(model: Model) -> dict[str, tuple[int, int]]:
    kept, total = (
        np.bincount(model.targets[rows].astype(np.intp), minlength=len(model.classes)).tolist()
        for rows in (model.voting_rows, model.data.labeled)
    )
    return dict(zip(model.class_names, zip(kept, total, strict=True), strict=True))
