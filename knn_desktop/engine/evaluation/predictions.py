"""Rows predicted without their own help, and the scores that follow from them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints
from knn_desktop.engine.errors import Progress, unwatched
from knn_desktop.engine.evaluation.score import Score, caveat_of, losses_of
from knn_desktop.engine.leave_one_out import Block, Voters, visit_rows
from knn_desktop.engine.model import Model
from knn_desktop.engine.neighborhood import TIE, Neighborhood
from knn_desktop.engine.pairs import Points
from knn_desktop.engine.sampling import sample_of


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
    sampled: bool = False
    caveat: str = ""

    @classmethod
    def joined(cls, parts: Sequence[Predictions], sampled: bool) -> Predictions:
        order = np.concatenate([part.rows for part in parts]).argsort()
        arrays = zip(*((p.rows, p.truth, p.answers, p.last_class_shares) for p in parts), strict=True)
        rows, truth, answers, shares = (np.concatenate(pieces)[order] for pieces in arrays)
        return cls(rows, truth, answers, shares, parts[0].class_names, sampled)

    @cached_property
    def score(self) -> Score:
        has_classes = bool(self.class_names)
        losses = losses_of(self.answers, self.truth, has_classes)
        return Score.of(losses, has_classes, self.sampled, self.caveat)

    def rows_in_cell(self, actual: int, predicted: int) -> Ints:
        return self.rows[(self.truth == actual) & (self.answers == predicted)]

    @cached_property
    def confusion(self) -> Ints:
        """(actual, predicted)."""
        classes = len(self.class_names)
        cells = (self.truth * classes + self.answers).astype(np.intp)
        return np.bincount(cells, minlength=classes**2).reshape(classes, classes)

    @property
    def precision(self) -> Floats:
        """For each class; NaN if it is never predicted."""
        return _ratio(self.confusion.diagonal(), self.confusion.sum(0))

    @property
    def recall(self) -> Floats:
        """For each class; NaN if it has no rows."""
        return _ratio(self.confusion.diagonal(), self.confusion.sum(1))

    @property
    def f1(self) -> Floats:
        return _ratio(2 * self.confusion.diagonal(), self.confusion.sum(0) + self.confusion.sum(1))

    @property
    def balanced_accuracy(self) -> float:
        return float(np.nanmean(self.recall))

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
        return 1 - (self.score.value / float(self.truth.std())) ** 2 if np.ptp(self.truth) else np.nan


def left_out_predictions(
    model: Model, progress: Progress = unwatched, most_rows: int | None = None
) -> Predictions:
    rows = sample_of(model.data.labeled, most_rows)
    answers, shares, last = np.empty(len(rows)), np.empty(len(rows)), _last_class(model)

    def keep(block: Block) -> None:
        answers[block.places], shares[block.places] = _answer(model, block.points, block.without_self, last)

    visit_rows(model, rows, model.k, keep, progress=progress, reach=model.kernel_reach)
    sampled, names = len(rows) < len(model.data.labeled), tuple(model.class_names)
    return Predictions(rows, model.targets[rows], answers, shares, names, sampled, caveat_of(model))


def held_out_predictions(trained: Model, whole: Model, rows: Ints) -> Predictions:
    """Some rows of the whole table, predicted by a model of its other rows."""
    cells = [whole.data[column.name].values[rows] for column in trained.space.columns]
    points = trained.located(trained.space.points(cells))
    answers, shares, last = np.empty(len(rows)), np.empty(len(rows)), _last_class(whole)

    def keep(chosen: Ints, found: Neighborhood) -> None:
        voters = Voters(found, len(trained.voting_rows))
        answers[chosen], shares[chosen] = _answer(trained, points.take(chosen), voters, last)

    trained.visit(points, keep)
    return Predictions(rows, whole.targets[rows], answers, shares, tuple(whole.class_names))


def _last_class(model: Model) -> int:
    return int(model.targets[model.data.labeled].max(initial=0)) if model.data.has_classes else 0


def _answer(model: Model, points: Points, voters: Voters, last: int) -> tuple[np.ndarray, Floats | float]:
    if model.data.has_values:
        return model.answer(points, voters.found, voters.k(model.k)), 0.0
    winners, totals = model.vote(voters.found, voters.k(model.k))
    return winners, totals[:, last] / totals.sum(-1)


def _ratio(parts: Ints, wholes: Ints) -> Floats:
    return np.divide(parts, wholes, out=np.full(len(parts), np.nan), where=wholes > 0)
