"""Honest scores: whatever was learned from the targets is learned again without the rows that are scored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.samples import SCORED_ROWS, estimate_rows, sample_of
from knn_desktop.engine.data.splits import Split
from knn_desktop.engine.evaluation.folds import digest, row_hashes
from knn_desktop.engine.evaluation.held_out_votes import held_out_answers, positive_shares, votes_for
from knn_desktop.engine.evaluation.predictions import Caught, Predictions
from knn_desktop.engine.evaluation.sampling import scored_sample
from knn_desktop.engine.evaluation.schemes import honest_splits, sampled_folds
from knn_desktop.engine.evaluation.scores import Score, score_rows
from knn_desktop.engine.evaluation.tuning import TuningResult, trials
from knn_desktop.engine.knn.learned.space import LearnedSpace, blocks
from knn_desktop.engine.knn.settings import LearnedFolds, Settings
from knn_desktop.engine.learning import methods, threshold
from knn_desktop.engine.learning.importance import importance_in
from knn_desktop.engine.learning.information_gain import Information, information
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.engine.runtime.progress import Progress, no_progress, portion, stage
from knn_desktop.engine.runtime.threads import in_parallel

GAIN_METHODS = ("info-gain", "gain-ratio")
NO_BETTER = "Auto did not beat the current settings on held-out rows, so nothing changes."


@dataclass(frozen=True)
class LearningResult:
    method: str
    settings: Settings
    """Learned from all the rows."""
    before: Score
    after: Score
    """Both on the same held-out rows."""
    found_something: bool
    """For Auto, only if it scores better; otherwise `settings` are those that it was given."""
    notes: tuple[str, ...]
    weights: dict[str, float] = field(default_factory=dict)
    """By attribute, if weights were learned; for a learned space, each attribute's influence on it."""
    kept_by_class: dict[str, tuple[int, int]] = field(default_factory=dict)
    """If rows were to be dropped: how many are kept, and of how many."""
    trials: tuple[TuningResult, ...] = ()
    """All that Tune tried, best first."""
    importance: dict[str, float] = field(default_factory=dict)
    """For Auto: the held-out permutation importance under `settings`, largest first."""
    caught: Caught | None = None
    """For a threshold: what it catches of the held-out rows, fitted again without them."""
    information: dict[str, Information] = field(default_factory=dict)
    """For information gain and gain ratio: the entropies behind each attribute's weight."""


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
    return honest_predictions(data, settings, seed, progress).score


def honest_predictions(
    data: Dataset, settings: Settings, seed: int = 0, progress: Progress = no_progress
) -> Predictions:
    """Returns the predictions in the `honest_splits`, with the learning repeated in each."""
    return cross_validate(data, settings, honest_splits(data, settings, seed), progress, SCORED_ROWS)


def learn(
    data: Dataset,
    method: str,
    settings: Settings | None = None,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Settings:
    """Returns what a method of `knn learn` learns from the table, starting from these settings.

    "auto" returns the settings as given unless it beats them on held-out rows.
    """
    settings = Settings() if settings is None else settings
    if method != "auto":
        return methods.learn(method, data, settings, seed, progress)
    outcome = _learn_auto(data, settings, seed, progress, with_importance=False)
    return outcome.settings if outcome.found_something else settings


class _AutoFolds:
    """Each fold's models before and after Auto, and their votes for its rows. Arrays start with that side."""

    def __init__(self, whole: Predictor, seed: int) -> None:
        self._whole, self._seed = whole, seed
        self.splits = sampled_folds(whole, SCORED_ROWS, seed)
        self.models: dict[int, tuple[Predictor, Predictor]] = {}
        self._rows = np.sort(np.concatenate([split.test for split in self.splits]))
        self._of_row = np.empty(len(self._rows), np.intp)
        self._answers = np.empty((2, len(self._rows)))
        self._probabilities = np.empty((2, len(self._rows), len(whole.classes)))

    def learn(self, number: int, start: Settings, progress: Progress) -> None:
        (training, test), data = self.splits[number], self._whole.data
        chosen, report = self._rows.searchsorted(test), portion(progress, 0, 8, 10)
        models = _before_and_after(
            "auto", data.take(training), self._whole.settings, start, self._seed, report
        )
        for side, model in enumerate(models):
            votes = votes_for(model, model.space.table_points(data, test), stage(progress, 8 + side, 10))
            self._answers[side, chosen], self._probabilities[side, chosen] = votes
        self.models[number], self._of_row[chosen] = models, number

    def record(self) -> LearnedFolds:
        """Returns what the settings keep of the folds after Auto."""
        data, rows, by_time = self._whole.data, self._rows, self._whole.data.by_time is not None
        table = data.take(rows)
        never_held_out = np.setdiff1d(np.concatenate([split.training for split in self.splits]), rows)
        return LearnedFolds(
            settings=tuple(self.models[number][1].settings for number in range(len(self.splits))),
            ids=table.ids,
            hashes=row_hashes(table),
            of_row=self._of_row,
            answers=self._answers[1].copy(),
            probabilities=self._probabilities[1],
            digest=digest(data, data.labeled if by_time else rows),
            by_time=by_time,
            first_ids=data.ids[never_held_out],
        )

    def fit_thresholds(self) -> None:
        """Gives each model after Auto the threshold that the other folds' probabilities call for."""
        shares = positive_shares(self._whole, self._probabilities[1])
        for number, (_, test) in enumerate(self.splits):
            (old, new), others = self.models[number], self._of_row != number
            new = threshold.fitted_to(new, self._whole, self._rows[others], shares[others])
            self.models[number] = old, new
            self._answers[1, ~others] = held_out_answers(new, self._whole, test)[0]

    def score(self, side: int) -> Score:
        scored = np.isin(self._rows, self._whole.scored_rows)
        shares = positive_shares(self._whole, self._probabilities[side, scored])
        return score_rows(self._whole, self._rows[scored], self._answers[side, scored], shares=shares)


def _learn_auto(
    data: Dataset, settings: Settings, seed: int, progress: Progress, with_importance: bool
) -> LearningResult:
    """Learns on all rows and in each fold, side by side. The folds stay with the settings, to score them.

    A threshold that was fitted to the former probabilities is fitted to Auto's.
    """
    methods.check("auto", data, settings, seed)
    whole = Predictor(data, settings)
    if has_threshold := threshold.is_fitted(whole.settings):
        settings = methods.starting_point("threshold", data, settings)
    start = methods.starting_point("auto", data, settings)
    folds = _AutoFolds(whole, seed)
    tasks: list[Callable[[Progress], Any]] = [partial(methods.learn, "auto", data, settings, seed)]
    tasks += [partial(folds.learn, number, start) for number in range(len(folds.splits))]
    result = in_parallel(tasks, portion(progress, 0, 3 if with_importance else 4, 4))[0]
    record = folds.record()  # before any threshold, which is learned after Auto
    if has_threshold:
        folds.fit_thresholds()

    before, after = folds.score(0), folds.score(1)
    if improves := result != start and after.beats(before):
        result = replace(result, lesson=replace(result.lesson, folds=record))
        if has_threshold:
            result = methods.learn("threshold", data, result, seed, portion(progress, 3, 0, 4))
    notes = [] if improves else [methods.METHODS["auto"].if_nothing if result == start else NO_BETTER]
    if len(data.labeled) > SCORED_ROWS:
        notes.append(
            f"The folds learned from a sample of {SCORED_ROWS:,} rows, so both scores may be a little low."
        )
    parts = [(split.test, folds.models[number][improves]) for number, split in enumerate(folds.splits)]
    harms = importance_in(whole, parts, seed, stage(progress, 3, 4)) if with_importance else {}
    kept = result if improves else whole.settings
    return LearningResult("auto", kept, before, after, improves, tuple(notes), importance=harms)


def learn_and_score(
    name: str, data: Dataset, settings: Settings, seed: int = 0, progress: Progress = no_progress
) -> LearningResult:
    """Runs the method on all rows for its result, and once in each fold for its score."""
    if name == "auto":
        return _learn_auto(data, settings, seed, progress, with_importance=True)
    methods.check(name, data, settings, seed)
    whole, splits = Predictor(data, settings), honest_splits(data, settings, seed)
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

    before, after = (HeldOut(whole, splits, estimate_rows(len(data))) for _ in range(2))
    for number, split in enumerate(splits, 1):
        training, report = data.take(split.training), stage(progress, number, stages)
        old, new = _before_and_after(name, training, whole.settings, start, seed, report)
        before.add(old, split)
        after.add(new, split)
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
        information=information(data, settings=start) if name in GAIN_METHODS else {},
        caught=after.predictions().caught if method.learns == "threshold" else None,
    )


def _before_and_after(
    name: str, training: Dataset, settings: Settings, start: Settings, seed: int, progress: Progress
) -> tuple[Predictor, Predictor]:
    """Returns a fold's model with the settings as they are, and with the method run from its `start`."""
    at_start = portion(progress, 0, 0, 1)
    old = methods.refit(training, settings, at_start)
    new = old if start == settings else methods.refit(training, start, at_start)
    new = methods.learned_if_possible(name, training, new, seed, progress)
    return Predictor(training, old), Predictor(training, new)


def _notes(method: methods.Method, old: Predictor, new: Predictor) -> tuple[str, ...]:
    data, notes = old.data, []
    if method.most_rows and len(data.labeled) > method.most_rows:
        notes.append(
            f"Learned from a sample of at most {method.most_rows:,} of the {len(data.labeled):,} rows."
        )
    if method.learns == "threshold":
        notes += threshold.notes_on(old, new)
    if method.learns == "space" and new.space.of_kind("text").any():
        notes.append("Text attributes take no part in the learned space.")
    if method.learns == "rows":
        lost = np.setdiff1d(old.targets[old.voting_rows], new.targets[new.voting_rows]).astype(np.intp)
        notes += [f"No row of “{old.class_names[label]}” is left." for label in lost[:3]]
    return tuple(notes)


def _weights(model: Predictor) -> dict[str, float]:
    """Returns the weights or the influences in force. Auto's space has neither."""
    if (space := model.settings.learned_space) is None:
        return model.settings.weights_by_name(model.data)
    return {} if space.auto else _influences(model, space)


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
