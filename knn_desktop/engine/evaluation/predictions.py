"""Rows predicted without their own help, and the scores that follow from them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.queries import conformed
from knn_desktop.engine.evaluation.confidence_intervals import influences
from knn_desktop.engine.evaluation.groups import held_out_groups
from knn_desktop.engine.evaluation.held_out_votes import left_out_votes
from knn_desktop.engine.evaluation.sampling import row_weights, scored_sample
from knn_desktop.engine.evaluation.scores import (
    Score,
    baseline,
    caveat_of,
    measured,
    query_baseline,
    score_answers,
    score_rows,
)
from knn_desktop.engine.evaluation.thresholds import Calibration, Roc
from knn_desktop.engine.knn.measures import MEASURES, measures_for
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.predictor import NO_CLASS, Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints, standard_deviation
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress

UNSEEN = "(not in the table)"
"""Stands for the classes that only a second file has."""


class Caught(NamedTuple):
    """The positive class against the rest, in rows. A sample's are scaled to its population."""

    hits: float
    positives: float
    false_alarms: float
    negatives: float

    @property
    def recall(self) -> float:
        return self.hits / (self.positives or np.nan)

    @property
    def false_positive_rate(self) -> float:
        return self.false_alarms / (self.negatives or np.nan)

    @property
    def precision(self) -> float:
        return self.hits / ((self.hits + self.false_alarms) or np.nan)


@dataclass(frozen=True, eq=False)
class Predictions:
    """Arrays have one entry for each of `rows`. Classes are positions in `class_names`."""

    rows: Ints
    """Positions in the table, or in the second file."""
    truth: Floats
    answers: Floats
    positive_shares: Floats
    """The probability of the positive class; 0 for values."""
    class_names: tuple[str, ...]
    """Empty for values."""
    weights: Floats
    """How many rows each stands for: 1, unless they are a sample."""
    score: Score
    settings: Settings
    groups: Ints | None
    """Rows with one number err together."""
    baselines: Mapping[str, float]
    """For each score that suits the target, by its key."""
    are_queries: bool = False
    """Whether the rows are a second file's."""
    levels: tuple[int, ...] = ()
    """Where each class stands among the table's."""

    @classmethod
    def of(
        cls, model: Predictor, rows: Ints, answers: Floats, shares: Floats, population: Ints, caveat: str = ""
    ) -> Predictions:
        """Returns the scored predictions for all rows of the `population`, or a `scored_sample` of it."""
        weights = row_weights(model, rows, population, balanced=False)
        score = replace(score_rows(model, rows, answers, population, shares), caveat=caveat)
        suited = measures_for(model.data.has_classes)
        baselines = {key: baseline(model, measure, population) for key, measure in suited.items()}
        names, groups = tuple(model.class_names), held_out_groups(model)
        groups = None if groups is None else groups[rows]
        truth = model.targets[rows]
        found = cls(rows, truth, answers, shares, names, weights, score, model.settings, groups, baselines)
        return replace(found, levels=tuple(model.levels.tolist()))

    @classmethod
    def of_queries(
        cls, model: Predictor, queries: Dataset, answers: Floats, probabilities: Floats | None
    ) -> Predictions | None:
        """Returns those of the queries that have both a target and an answer (not NaN); None if none has."""
        target, names = model.require_target(), tuple(model.class_names)
        if queries.find(target.name) is None:
            return None
        given = queries[target.name]
        truth = conformed(given, target)
        if model.data.has_classes:
            is_unseen = given.known & ~np.isin(truth, model.levels)
            seen = replace(target, values=np.where(is_unseen, np.nan, truth))
            truth = seen.recoded(np.argsort(model.levels).astype(float))
            truth[is_unseen] = len(names)
            names += (UNSEEN,) if is_unseen.any() else ()
        if not len(rows := np.flatnonzero(~np.isnan(truth + answers))):
            return None
        truth, answers = truth[rows], answers[rows]
        shares = np.zeros(len(rows)) if probabilities is None else probabilities[rows, model.positive]
        suited = measures_for(model.data.has_classes)
        baselines = {key: query_baseline(model, measure, truth) for key, measure in suited.items()}
        score, weights = score_answers(model, answers, truth, shares), np.ones(len(rows))
        found = cls(
            rows, truth, answers, shares, names, weights, score, model.settings, None, baselines, True
        )
        return replace(found, levels=tuple(model.levels.tolist()))

    @property
    def listed(self) -> list[int]:
        """The classes in the order of the table and its legend, which is the one to show them in."""
        return [*np.argsort(self.levels).tolist(), *range(len(self.levels), len(self.class_names))]

    @cached_property
    def listed_confusion(self) -> tuple[list[str], Ints]:
        """The classes' names and the confusion matrix, in that order."""
        listed = self.listed
        return [self.class_names[each] for each in listed], self.confusion[np.ix_(listed, listed)]

    def scored_by(self, key: str) -> Score:
        """Returns the same predictions' score by another measure that suits the target."""
        outcomes = self.positive_shares if MEASURES[key].of_shares else self.answers
        score = measured(key, outcomes, self.truth, self.positive, self.weights, self.groups)
        return self.score.with_numbers_of(replace(score, baseline=self.baselines[key]))

    @cached_property
    def scores(self) -> list[Score]:
        """The score by every measure that is of interest, the model's own first."""
        keys = dict.fromkeys([self.score.key, *self.baselines])
        return [
            self.scored_by(key) for key in keys if self.singles_out_positive or not MEASURES[key].of_positive
        ]

    @property
    def influences(self) -> Floats:
        """Each row's part in the sampling error of the `score`."""
        measure = self.score.measure
        outcomes = self.positive_shares if measure.of_shares else self.answers
        return influences(measure, outcomes, self.truth, self.positive, self.weights)

    @property
    def positive_name(self) -> str:
        return self.score.positive

    @property
    def positive(self) -> int:
        return self.class_names.index(self.positive_name) if self.class_names else 0

    @property
    def singles_out_positive(self) -> bool:
        """Whether results on the positive class are of interest: of two classes, or where one was chosen."""
        return bool(self.class_names) and (
            self.settings.positive is not None or len(np.unique(self.truth)) == 2
        )

    @cached_property
    def caught(self) -> Caught:
        is_positive, is_called = self.truth == self.positive, self.answers == self.positive
        kinds = is_positive & is_called, is_positive, ~is_positive & is_called, ~is_positive
        return Caught(*(float(self.weights[kind].sum()) for kind in kinds))

    @property
    def sampled(self) -> bool:
        return self.score.sampled

    def rows_in_cell(self, actual: int, predicted: int) -> Ints:
        return self.rows[(self.truth == actual) & (self.answers == predicted)]

    @cached_property
    def confusion(self) -> Ints:
        """The counts of rows, as (actual, predicted)."""
        return self._counts(None)

    def _counts(self, weights: Floats | None) -> np.ndarray:
        classes = len(self.class_names)
        cells = (self.truth * classes + self.answers).astype(np.intp)
        return np.bincount(cells, weights, classes**2).reshape(classes, classes)

    @property
    def precision(self) -> Floats:
        """The share of each class's predictions that are right; NaN if it is never predicted."""
        counts = self._counts(self.weights)
        return _ratio(counts.diagonal(), counts.sum(0))

    @property
    def recall(self) -> Floats:
        """The share of each class's rows that are found; NaN if it has none."""
        return _ratio(self.confusion.diagonal(), self.confusion.sum(1))

    @property
    def f1(self) -> Floats:
        counts = self._counts(self.weights)
        return _ratio(2 * counts.diagonal(), counts.sum(0) + counts.sum(1))

    @property
    def balanced_accuracy(self) -> float:
        return self.score.as_balanced(True).value

    @cached_property
    def roc(self) -> Roc | None:
        """The curve of the positive class against the rest, if both occur."""
        is_positive = self.truth == self.positive
        return Roc.of(self.positive_shares, is_positive, self.weights) if self.class_names else None

    @cached_property
    def calibration(self) -> Calibration:
        return Calibration.of(self.positive_shares, self.truth == self.positive, self.weights)

    @property
    def mae(self) -> float:
        return float(np.abs(self.answers - self.truth).mean())

    @property
    def r2(self) -> float:
        """The share of the values' variance that is explained; NaN if they are all equal."""
        rmse = self.scored_by("rmse").value
        return 1 - (rmse / standard_deviation(self.truth)) ** 2 if np.ptp(self.truth) else np.nan


def left_out_predictions(
    model: Predictor, progress: Progress = no_progress, most_rows: int | None = None
) -> Predictions:
    """Returns the predictions with each row or group left out; after Auto or by time, in folds."""
    rows = scored_sample(model, most_rows)
    answers, shares = left_out_votes(model, rows, progress, held_out_groups(model))
    found = Predictions.of(model, rows, answers, shares, model.scored_rows, caveat_of(model))
    return replace(found, score=replace(found.score, is_out_of_fold=model.is_scored_in_folds))


def predict_queries(
    model: Predictor, queries: Dataset, progress: Progress = no_progress
) -> tuple[Floats, Floats | None]:
    """Returns positions in `classes` or values, NaN where there is no answer; and any probabilities."""
    if not model.data.has_classes:
        return model.predict(queries, progress), None
    winners, probabilities = model.classify(queries, progress)
    return np.where(winners == NO_CLASS, np.nan, winners), probabilities


def evaluate_queries(model: Predictor, queries: Dataset, progress: Progress = no_progress) -> Predictions:
    """Returns the predictions for a second table, which must have targets."""
    if not isinstance(queries, Dataset):
        raise InputError("The second table must be a Dataset: read_table(source, like=data) makes one.")
    found = Predictions.of_queries(model, queries, *predict_queries(model, queries, progress))
    if found is None:
        raise InputError(f"No query has both a known attribute and a “{model.data.target}” to compare with.")
    return found


def _ratio(parts: np.ndarray, wholes: np.ndarray) -> Floats:
    return np.divide(parts, wholes, out=np.full(len(parts), np.nan), where=wholes > 0)
