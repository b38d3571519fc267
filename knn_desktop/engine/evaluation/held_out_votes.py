"""The answers for the table's own rows, each from a vote that it had no part in."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from knn_desktop.engine.evaluation.folds import fold_models, kept_predictions
from knn_desktop.engine.evaluation.groups import can_score, held_out_groups, require_scorable
from knn_desktop.engine.evaluation.leave_one_out import LeftOut, visit_rows
from knn_desktop.engine.knn.decision import reaches
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.knn.predict import Prediction, vote
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.engine.runtime.cache import WeakCache
from knn_desktop.engine.runtime.progress import Progress, no_progress, portion

PROBABILITIES_AT_ONCE = 10_000_000

_AT_HIGHEST_THRESHOLD = WeakCache[tuple[Floats, Floats]](3)


def left_out_votes(
    model: Predictor, rows: Ints, progress: Progress = no_progress, originals: Ints | None = None
) -> tuple[Floats, Floats]:
    """Returns these rows' answers, and their probabilities of the positive class, which are 0 for values.

    Each row is left out with its set in `originals`. After Auto or by time, the model of its fold answers.
    """
    require_scorable(model.data)
    if kept := kept_predictions(model, rows):
        return kept[0], positive_shares(model, kept[1])
    if (threshold := model.settings.threshold) is None or not model.data.has_classes:
        return _votes(model, rows, progress, originals)
    # A lower threshold only turns more answers positive, so one search serves all while it is dragged.
    highest = replace(model.settings, threshold=1)
    answers, shares = _AT_HIGHEST_THRESHOLD.get(
        model.space,
        lambda: _votes(model.with_settings(highest), rows, progress, originals),
        (highest, rows.tobytes(), None if originals is None else originals.tobytes()),
    )
    return np.where(reaches(shares, threshold), model.positive, answers), shares.copy()


def _votes(model: Predictor, rows: Ints, progress: Progress, originals: Ints | None) -> tuple[Floats, Floats]:
    answers, shares = np.empty(len(rows)), np.zeros(len(rows))
    if model.is_scored_in_folds:
        done = 0
        for positions, trained in fold_models(model).parts(rows):
            report = portion(progress, done, len(positions), len(rows))
            answers[positions], shares[positions] = held_out_answers(trained, model, rows[positions], report)
            done += len(positions)
        return answers, shares

    def keep(block: LeftOut) -> None:
        found = vote(block.without_copies, block.settings)
        answers[block.positions] = found.answers
        if found.totals is not None:
            shares[block.positions] = found.probabilities[model.positive]

    visit_rows(model, rows, model.k, keep, originals, progress, model.kernel_reach)
    return answers, shares


def left_out_answers(
    model: Predictor, rows: Ints, progress: Progress = no_progress, originals: Ints | None = None
) -> Floats:
    """Each of these rows predicted from all but itself and its set: positions in `classes`, or values."""
    return left_out_votes(model, rows, progress, originals)[0]


def misclassified_rows(model: Predictor, progress: Progress = no_progress) -> Ints:
    """Returns the rows that get another class when held out; none if the target is not classes."""
    rows = model.scored_rows
    if not (model.data.has_classes and can_score(model)):
        return rows[:0]
    return rows[left_out_answers(model, rows, progress, held_out_groups(model)) != model.targets[rows]]


def positive_shares(model: Predictor, probabilities: Floats) -> Floats:
    """Of (rows, classes), the positive class's column; 0 for values."""
    return probabilities[:, model.positive] if model.data.has_classes else np.zeros(len(probabilities))


def held_out_answers(
    trained: Predictor, whole: Predictor, rows: Ints, progress: Progress = no_progress
) -> Floats:
    """(2, rows): the answers and the positive class's shares for the whole table's rows, from others."""
    found, size = np.empty((2, len(rows))), PROBABILITIES_AT_ONCE // max(len(whole.classes), 1)
    for start in range(0, len(rows), size):
        some = rows[start : start + size]
        report = portion(progress, start, len(some), len(rows))
        answers, probabilities = votes_for(trained, trained.space.table_points(whole.data, some), report)
        found[:, start : start + size] = answers, positive_shares(whole, probabilities)
    return found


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
        if trained.data.has_classes:
            answers[blind], probabilities[blind] = trained.blind_vote()
        else:
            answers[blind] = trained.blind_value()
    return answers, probabilities
