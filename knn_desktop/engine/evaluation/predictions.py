"""Rows predicted without their own help, and the scores that follow from them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from knn_desktop.engine.evaluation.folds import fold_models, kept_predictions
from knn_desktop.engine.evaluation.groups import held_out_groups
from knn_desktop.engine.evaluation.leave_one_out import LeftOut, visit_rows
from knn_desktop.engine.evaluation.scores import (
    Score,
    caveat_of,
    row_weights,
    score_rows,
    scored_sample,
    standard_deviation,
)
from knn_desktop.engine.knn.decision import TIE
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.knn.predict import Prediction, vote
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.engine.runtime.progress import Progress, no_progress, portion

PROBABILITIES_AT_ONCE = 10_000_000


class Roc(NamedTuple):
    false_positive_rates: Floats
    true_positive_rates: Floats
    area: float


@dataclass(frozen=True, eq=False)
class Predictions:
    """Arrays have one entry for each of `rows`. Classes are positions in `class_names`."""

    rows: Ints
    """Positions in the table."""
    truth: Floats
    answers: Floats
    last_class_shares: Floats
    """The probability of the last class that has rows; 0 for values."""
    class_names: tuple[str, ...]
    """Empty for values."""
    weights: Floats
    """How many rows each stands for: 1, unless they are a sample."""
    score: Score

    @classmethod
    def of(
        cls, model: Predictor, rows: Ints, answers: Floats, shares: Floats, population: Ints, caveat: str = ""
    ) -> Predictions:
        """`rows` are all of the `population`, or a `scored_sample` of it."""
        weights = row_weights(model, rows, population, balanced=False)
        score = replace(score_rows(model, rows, answers, population), caveat=caveat)
        return cls(rows, model.targets[rows], answers, shares, tuple(model.class_names), weights, score)

    @property
    def sampled(self) -> bool:
        return self.score.sampled

    def rows_in_cell(self, actual: int, predicted: int) -> Ints:
        return self.rows[(self.truth == actual) & (self.answers == predicted)]

    @cached_property
    def confusion(self) -> Ints:
        """(actual, predicted)."""
        return self._counts(None)

    def _counts(self, weights: Floats | None) -> np.ndarray:
        classes = len(self.class_names)
        cells = (self.truth * classes + self.answers).astype(np.intp)
        return np.bincount(cells, weights, classes**2).reshape(classes, classes)

    @property
    def precision(self) -> Floats:
        """For each class; NaN if it is never predicted."""
        counts = self._counts(self.weights)
        return _ratio(counts.diagonal(), counts.sum(0))

    @property
    def recall(self) -> Floats:
        """For each class; NaN if it has no rows."""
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
        """If exactly two classes occur. The later one is the positive class."""
        if not self.class_names:
            return None
        counts = self.confusion
        if np.count_nonzero(counts.sum(1)) != 2 or np.count_nonzero(counts.sum(0) + counts.sum(1)) != 2:
            return None
        order = np.argsort(-self.last_class_shares)
        shares, positive = self.last_class_shares[order], self.truth[order] == self.truth.max()
        ends = np.append(shares[1:] < shares[:-1] * (1 - TIE), True)
        false, true = (np.append(0, hits.cumsum()[ends] / hits.sum()) for hits in (~positive, positive))
        return Roc(false, true, float(np.trapezoid(true, false)))

    @property
    def mae(self) -> float:
        return float(np.abs(self.answers - self.truth).mean())

    @property
    def r2(self) -> float:
        """NaN if the values are all equal."""
        return 1 - (self.score.value / standard_deviation(self.truth)) ** 2 if np.ptp(self.truth) else np.nan


def left_out_predictions(
    model: Predictor, progress: Progress = no_progress, most_rows: int | None = None
) -> Predictions:
    """With each row or group left out; after Auto or by time, in folds."""
    rows, last = scored_sample(model, most_rows), _last_class(model)
    if model.is_scored_in_folds:
        answers, probabilities = out_of_fold(model, rows, progress)
        found = Predictions.of(
            model, rows, answers, last_shares(model, probabilities), model.scored_rows, caveat_of(model)
        )
        return replace(found, score=replace(found.score, is_out_of_fold=True))
    answers, shares = np.empty(len(rows)), np.empty(len(rows))

    def keep(block: LeftOut) -> None:
        found = vote(block.without_copies, model.settings)
        answers[block.positions], shares[block.positions] = found.answers, _share(found, last)

    visit_rows(model, rows, model.k, keep, held_out_groups(model), progress, model.kernel_reach)
    return Predictions.of(model, rows, answers, shares, model.scored_rows, caveat_of(model))


def out_of_fold(model: Predictor, rows: Ints, progress: Progress = no_progress) -> tuple[Floats, Floats]:
    """After Auto or by time: each row's answer and probabilities, (rows, classes), from its fold."""
    if kept := kept_predictions(model, rows):
        return kept
    answers, probabilities, done = np.empty(len(rows)), np.empty((len(rows), len(model.classes))), 0
    for positions, trained in fold_models(model).parts(rows):
        points = trained.space.table_points(model.data, rows[positions])
        report = portion(progress, done, len(positions), len(rows))
        answers[positions], probabilities[positions] = votes_for(trained, points, report)
        done += len(positions)
    return answers, probabilities


def votes_for(trained: Predictor, points: Points, progress: Progress = no_progress) -> tuple[Floats, Floats]:
    """The answers and the probabilities, (points, classes), for held-out rows. Every one gets an answer."""
    answers, probabilities = np.empty(len(points)), np.empty((len(points), len(trained.classes)))

    def keep(chosen: Ints, found: Prediction) -> None:
        answers[chosen] = found.answers
        if found.totals is not None:
            probabilities[chosen] = found.probabilities.T

    trained.visit(trained.located(points), keep, progress)
    # A row that lacks all the attributes in use gets the baseline's answer. Skipping it would flatter.
    if (blind := ~trained.can_answer(points)).any():
        targets = trained.targets[trained.data.labeled]
        if decision := trained.decision:
            sizes = np.bincount(targets.astype(np.intp), minlength=decision.count)[:, None] * 1.0
            answers[blind] = decision.winners(sizes, lambda _: np.zeros(sizes.shape))
            probabilities[blind] = decision.probabilities(sizes).T
        else:
            answers[blind] = targets.mean()
    return answers, probabilities


def held_out_answers(
    trained: Predictor, whole: Predictor, rows: Ints, progress: Progress = no_progress
) -> Floats:
    """(2, rows): the answers and the last class's shares for rows of the whole table, from its other rows."""
    found, size = np.empty((2, len(rows))), PROBABILITIES_AT_ONCE // max(len(whole.classes), 1)
    for start in range(0, len(rows), size):
        some = rows[start : start + size]
        report = portion(progress, start, len(some), len(rows))
        answers, probabilities = votes_for(trained, trained.space.table_points(whole.data, some), report)
        found[:, start : start + size] = answers, last_shares(whole, probabilities)
    return found


def last_shares(model: Predictor, probabilities: Floats) -> Floats:
    """Of (rows, classes), the column of the last class that has rows; 0 for values."""
    return probabilities[:, _last_class(model)] if model.data.has_classes else np.zeros(len(probabilities))


def _last_class(model: Predictor) -> int:
    return int(model.targets[model.scored_rows].max(initial=0)) if model.data.has_classes else 0


def _share(found: Prediction, label: int) -> Floats | float:
    return 0.0 if found.totals is None else found.probabilities[label]


def _ratio(parts: np.ndarray, wholes: np.ndarray) -> Floats:
    return np.divide(parts, wholes, out=np.full(len(parts), np.nan), where=wholes > 0)
