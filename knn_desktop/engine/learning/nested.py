"""Honest scores: whatever was learned from the targets is learned again without the rows that are scored."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.errors import Progress, stage, unwatched
from knn_desktop.engine.evaluation.folds import Split, k_fold
from knn_desktop.engine.evaluation.predictions import Predictions, held_out_predictions
from knn_desktop.engine.evaluation.score import Score, sample_of
from knn_desktop.engine.evaluation.tuning import Trial, trials
from knn_desktop.engine.learning import methods
from knn_desktop.engine.model import Model
from knn_desktop.engine.settings import Settings

FOLDS = 5
MOST_TESTED = 20_000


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
    trials: tuple[Trial, ...] = ()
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
        tried = [Trial(methods.recorded(name, seed, start, each.settings), each.score) for each in found]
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

    found_something = result != start
    notes = _notes(methods.METHODS[name], whole, Model(data, result), found_something)
    scores = _joined(before, splits).score, _joined(after, splits).score
    return Outcome(
        name, result if found_something else settings, *scores, found_something, notes, tuple(tried)
    )


def _predict(trained: Model, whole: Model, split: Split, splits: int) -> Predictions:
    return held_out_predictions(trained, whole, sample_of(split.test, MOST_TESTED // splits))


def _joined(parts: Sequence[Predictions], splits: Sequence[Split]) -> Predictions:
    sampled = any(len(part.rows) < len(split.test) for part, split in zip(parts, splits, strict=True))
    return Predictions.joined(parts, sampled)


def _notes(method: methods.Method, old: Model, new: Model, found_something: bool) -> tuple[str, ...]:
    data, notes = old.data, []
    if not found_something:
        return (method.if_nothing,)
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
