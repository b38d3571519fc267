"""Honest scores: whatever was learned from the targets is learned again without the rows that are scored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.samples import SCORED_ROWS, sample_of
from knn_desktop.engine.evaluation.predictions import Predictions, held_out_answers
from knn_desktop.engine.evaluation.schemes import Split, k_fold
from knn_desktop.engine.evaluation.scores import Score, scored_sample
from knn_desktop.engine.evaluation.tuning import TuningResult, trials
from knn_desktop.engine.knn.learned import LearnedSpace, blocks
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.learning import methods
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.engine.runtime.progress import Progress, no_progress, stage

FOLDS = 5


@dataclass(frozen=True)
class LearningResult:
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
    trials: tuple[TuningResult, ...]
    """All that Tune tried, best first."""


class HeldOut:
    """Gathers a model's answers for the splits' test rows, or for at most so many of them."""

    def __init__(self, whole: Predictor, splits: Sequence[Split], most_rows: int | None) -> None:
        tested = np.concatenate([split.test for split in splits])
        self._whole, self._population = whole, whole.scored_rows[np.isin(whole.scored_rows, tested)]
        self._rows: Ints = scored_sample(whole, most_rows, rows=self._population)
        self._found: Floats = np.empty((2, len(self._rows)))

    def add(self, trained: Predictor, split: Split, progress: Progress = no_progress) -> None:
        if (chosen := np.isin(self._rows, split.test)).any():
            self._found[:, chosen] = held_out_answers(trained, self._whole, self._rows[chosen], progress)

    def predictions(self) -> Predictions:
        answers, shares = self._found
        return Predictions.of(self._whole, self._rows, answers, shares, self._population)


def cross_validate(
    data: Dataset,
    settings: Settings,
    splits: Sequence[Split],
    progress: Progress = no_progress,
    most_rows: int | None = None,
) -> Predictions:
    """Each split's test rows, predicted with scales and learning that come from its training rows."""
    whole = Predictor(data, settings)
    held_out, stages = HeldOut(whole, splits, most_rows), 2 * len(splits)
    for number, split in enumerate(splits):
        training = data.take(split.training)
        own = methods.refit(training, whole.settings, stage(progress, 2 * number, stages))
        held_out.add(Predictor(training, own), split, stage(progress, 2 * number + 1, stages))
        progress((number + 1) / len(splits))
    return held_out.predictions()


def honest_score(data: Dataset, settings: Settings, seed: int = 0, progress: Progress = no_progress) -> Score:
    splits = k_fold(data, FOLDS, seed, settings.copies_together)
    return cross_validate(data, settings, splits, progress, SCORED_ROWS).score


def learn_and_score(
    name: str, data: Dataset, settings: Settings, seed: int = 0, progress: Progress = no_progress
) -> LearningResult:
    """Runs the method on all rows for its result, and once in each fold for its score."""
    methods.check(name, data, settings, seed)
    whole, splits = Predictor(data, settings), k_fold(data, FOLDS, seed, settings.copies_together)
    start, stages = methods.starting_point(name, data, settings), len(splits) + 1
    tried = []
    if name == "tune":
        found = trials(data, start, seed, stage(progress, 0, stages))
        # The record is the winner's, so where a runner-up differs from it, that is the user's own choice.
        lesson = methods.recorded(name, seed, start, found[0].settings).lesson
        tried = [TuningResult(replace(each.settings, lesson=lesson), each.score) for each in found]
    result = (
        tried[0].settings if tried else methods.learn(name, data, settings, seed, stage(progress, 0, stages))
    )

    before, after = (HeldOut(whole, splits, SCORED_ROWS) for _ in range(2))
    for number, split in enumerate(splits, 1):
        training = data.take(split.training)
        old = methods.refit(training, whole.settings)
        new = old if start == whole.settings else methods.refit(training, start)
        new = methods.learned_if_possible(name, training, new, seed, stage(progress, number, stages))
        before.add(Predictor(training, old), split)
        after.add(Predictor(training, new), split)
    progress(1)

    method, found_something = methods.METHODS[name], result != start
    learned = Predictor(data, result if found_something else settings)
    return LearningResult(
        name,
        learned.settings,
        before.predictions().score,
        after.predictions().score,
        found_something,
        notes=_notes(method, whole, learned) if found_something else (method.if_nothing,),
        weights=_weights(learned) if method.learns in ("weights", "space") else {},
        kept_by_class=_kept_by_class(learned) if method.learns == "rows" else {},
        trials=tuple(tried),
    )


def _notes(method: methods.Method, old: Predictor, new: Predictor) -> tuple[str, ...]:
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


def _weights(model: Predictor) -> dict[str, float]:
    space = model.settings.learned_space
    return _influences(model, space) if space else model.settings.weights_by_name(model.data)


def _influences(model: Predictor, learned: LearnedSpace) -> dict[str, float]:
    """The variance that each attribute alone gives the first layer, relative to the largest."""
    rows = model.space.rows.take(sample_of(np.arange(len(model.space.rows)), 1000))
    variances, start = {}, 0
    for each, block in zip(learned.inputs, blocks(learned.inputs, model.space, rows), strict=True):
        matrix = learned.layers[0].matrix[:, start : start + len(block)]
        variances[each.name] = float((matrix @ block).var(1).sum())
        start += len(block)
    largest = max(variances.values()) or 1
    return {column.name: variances.get(column.name, 0) / largest for column in model.data.attributes}


def _kept_by_class(model: Predictor) -> dict[str, tuple[int, int]]:
    kept, total = (
        np.bincount(model.targets[rows].astype(np.intp), minlength=len(model.classes)).tolist()
        for rows in (model.voting_rows, model.data.labeled)
    )
    return dict(zip(model.class_names, zip(kept, total, strict=True), strict=True))
