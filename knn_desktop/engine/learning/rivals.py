"""A linear model and a random forest, scored on the same folds as kNN. docs/evaluation.md defines them."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from knn_desktop.engine.data.column import UNORDERED_KINDS, Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.samples import SCORED_ROWS
from knn_desktop.engine.data.splits import Split
from knn_desktop.engine.evaluation.folds import fold_models
from knn_desktop.engine.evaluation.groups import held_out_groups
from knn_desktop.engine.evaluation.held_out_votes import positive_shares
from knn_desktop.engine.evaluation.predictions import Predictions, left_out_predictions
from knn_desktop.engine.evaluation.sampling import class_balancing_weights
from knn_desktop.engine.evaluation.schemes import sampled_folds
from knn_desktop.engine.evaluation.scores import caveat_of
from knn_desktop.engine.learning.cross_validation import cross_validate
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints, unit_of
from knn_desktop.engine.runtime.cache import WeakCache
from knn_desktop.engine.runtime.processes import in_subprocess
from knn_desktop.engine.runtime.progress import Progress, no_progress, portion
from knn_desktop.engine.runtime.threads import in_parallel

TREES = 100
TREE_CELLS = 200_000
"""Rows × classes × trees that are grown at once, which bounds the memory and the wait after Cancel."""
MOST_STATES = 100
"""Of a category, the commonest so many get an indicator."""
MOST_CELLS, FEWEST_ROWS = 10_000_000, 1000
"""Of the sample that is split into folds."""


def _linear(X: Floats, y: Floats, queries: Floats, has_classes: bool, seed: int, _: Progress) -> Floats:
    from sklearn.linear_model import LogisticRegression, RidgeCV

    if has_classes:
        return LogisticRegression(max_iter=300).fit(X, y).predict_proba(queries)
    return RidgeCV(np.logspace(-3, 4, 15)).fit(X, y).predict(queries)


def _forest(X: Floats, y: Floats, queries: Floats, has_classes: bool, seed: int, report: Progress) -> Floats:
    """Grows scikit-learn's default forest a few trees at a time. They are the same trees as all at once."""
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    outputs = len(np.unique(y)) if has_classes else X.shape[1]
    size, state, parts = max(TREE_CELLS // (len(y) * outputs), 1), np.random.RandomState(seed), 0.0
    for start in range(0, TREES, size):
        report(start / TREES)
        trees = min(size, TREES - start)
        if has_classes:
            found = RandomForestClassifier(trees, random_state=state).fit(X, y).predict_proba(queries)
        else:
            found = RandomForestRegressor(trees, random_state=state).fit(X, y).predict(queries)
        parts += found * trees
    return np.asarray(parts) / TREES


@dataclass(frozen=True)
class RivalMethod:
    label: str
    predict: Callable[[Floats, Floats, Floats, bool, int, Progress], Floats]
    """From the training rows and their targets to the queries' values, or their (queries, classes)."""


RIVALS = {"linear": RivalMethod("Linear model", _linear), "forest": RivalMethod("Random forest", _forest)}


@dataclass(frozen=True, eq=False)
class Rival:
    label: str
    predictions: Predictions
    difference: float
    """Its score less kNN's, on the same rows."""
    interval: tuple[float, float]
    """Of the difference, at 95%."""

    @property
    def standing(self) -> int:
        """1 if it clearly beats kNN, −1 if kNN clearly beats it, and 0 if the interval holds zero."""
        return self.predictions.score.measure.standing(self.interval, 0)


@dataclass(frozen=True, eq=False)
class RivalScores:
    own: Predictions
    """kNN's, with all learning repeated in each fold."""
    rivals: dict[str, Rival]
    """By the keys of RIVALS."""
    folds: int


_LAST = WeakCache[dict[str, Floats]]()
"""The rivals' last outputs for a table, which hold while only kNN's settings change."""


def were_scored(data: Dataset) -> bool:
    """Whether the rivals have been scored on this table."""
    return data in _LAST


def score_rivals(
    model: Predictor, seed: int = 0, progress: Progress = no_progress, isolated: bool = False
) -> RivalScores:
    """Returns kNN's and the rivals' scores. If `isolated`, learning runs in a process that a cancel ends."""
    data, settings, report = model.data, model.settings, portion(progress, 0, 1, 5)
    weights = settings.unlearned().weights_for(data)
    columns = [column for column, weight in zip(data.attributes, weights, strict=True) if weight]
    if settings.folds and not caveat_of(model):
        splits, own = _own_folds(model), left_out_predictions(model, report)
    else:
        most_rows = int(np.clip(MOST_CELLS // len(columns), FEWEST_ROWS, SCORED_ROWS))
        splits = sampled_folds(model, most_rows, seed)
        learns_apart = isolated and settings.has_seen_targets
        run = partial(in_subprocess, cross_validate) if learns_apart else cross_validate
        own = run(data, settings, splits, progress=report)

    inputs = [column.name for column in columns], [split.test.tobytes() for split in splits], seed
    fit = partial(_held_out_outputs, model, columns, splits, seed, portion(progress, 1, 4, 5))
    outputs = _LAST.get(data, fit, inputs)
    tested = np.concatenate([split.test for split in splits])
    order = tested.argsort()
    chosen = order[tested[order].searchsorted(own.rows)]
    rivals = {key: _rival(RIVALS[key].label, model, own, each[chosen]) for key, each in outputs.items()}
    return RivalScores(own, rivals, len(splits))


def _own_folds(model: Predictor) -> list[Split]:
    """Returns the folds that Auto was scored on."""
    folds = fold_models(model).held_out()
    return [Split(model.data.rows_of(trained.data.ids), test) for test, trained in folds]


def _held_out_outputs(
    model: Predictor, columns: Sequence[Column], splits: Sequence[Split], seed: int, progress: Progress
) -> dict[str, Floats]:
    """Returns each rival's values or class probabilities for the test rows, one split after another."""

    def predict_split(split: Split, report: Progress) -> list[Floats]:
        X, queries = design_matrices(columns, split)
        y = model.targets[split.training]
        return [_outputs(model, method, X, y, queries, seed, report) for method in RIVALS.values()]

    # Recorded, since filters would not hold: each tree of a forest resets those of every thread.
    with warnings.catch_warnings(record=True):
        found = in_parallel([partial(predict_split, split) for split in splits], progress)
    return {key: np.concatenate(parts) for key, parts in zip(RIVALS, zip(*found, strict=True), strict=True)}


def _outputs(
    model: Predictor, method: RivalMethod, X: Floats, y: Floats, queries: Floats, seed: int, report: Progress
) -> Floats:
    if not model.data.has_classes:
        if not np.ptp(y):
            return np.full(len(queries), y[0])
        target = model.require_target()
        y = target.coordinates_of(y)
        unit = unit_of(y)  # a tree stops splitting at a fixed, tiny variance
        return target.cells_at(method.predict(X, y / unit, queries, False, seed, report) * unit)
    present, probabilities = np.unique(y).astype(np.intp), np.zeros((len(queries), len(model.classes)))
    probabilities[:, present] = method.predict(X, y, queries, True, seed, report) if len(present) > 1 else 1
    return probabilities


def design_matrices(columns: Sequence[Column], split: Split) -> tuple[Floats, Floats]:
    """Returns the training and the test rows as numbers, by statistics of the training rows alone.

    A number is a z-score, with the mean for a gap and an indicator of it. A category is one-hot.
    """
    rows, size = np.concatenate(split), len(split.training)
    features: list[np.ndarray] = []
    for column in columns:
        values = column.coordinates[rows]
        gaps = np.isnan(values)
        known = values[:size][~gaps[:size]]
        if column.kind in UNORDERED_KINDS:
            states, counts = np.unique(known, return_counts=True)
            features += [
                values == state for state in states[np.argsort(-counts, kind="stable")[:MOST_STATES]]
            ]
        elif len(known):
            unit = unit_of(known)
            scores = (values / unit - (known / unit).mean()) / ((known / unit).std() or 1)
            features.append(np.where(gaps, 0, scores.clip(-1e30, 1e30)))  # a tree works in float32
        if len(known) < size:
            features.append(gaps)
    matrix = np.array(features, float).T
    return matrix[:size], matrix[size:]


def _rival(label: str, model: Predictor, own: Predictions, outputs: Floats) -> Rival:
    """Decides as kNN does, so that balancing applies alike, and sets the result against kNN's."""
    answers, shares = outputs, np.zeros(len(outputs))
    if decision := model.decision:
        winners = decision.winners(outputs.T, lambda tied: np.zeros((decision.count, tied.sum())))
        answers, shares = winners.astype(float), positive_shares(model, decision.probabilities(outputs.T).T)
    found = Predictions.of(model, own.rows, answers, shares, model.scored_rows)
    # Errors that are close in time are alike, so each block counts once.
    groups = model.data.time_split_of_rows if model.data.by_time else held_out_groups(model)
    difference = found.score.value - own.score.value
    reach = _margin(own, found, own.rows if groups is None else groups[own.rows])
    return Rival(label, found, difference, (difference - reach, difference + reach))


def _margin(first: Predictions, second: Predictions, groups: Ints) -> float:
    """Returns half the 95% interval of the difference of two scores. Rows of one group err together."""
    from scipy.special import stdtrit

    groups = np.unique(groups, return_inverse=True)[1]
    count, gains, floor = int(groups.max()) + 1, second.influences - first.influences, 0.0
    unit = 1.0 if first.class_names else unit_of(gains)
    if first.score.measure.is_gain:
        # One more disagreement each way, so that a handful cannot decide.
        shares = class_balancing_weights(first.truth) if first.score.measure.favors_rare else first.weights
        floor = 2 * float(((shares / shares.sum()) ** 2).sum()) ** 2
    variance = float((np.bincount(groups, gains / unit) ** 2).sum())
    freedom = max(count - 1, 1)
    return float(stdtrit(freedom, 0.975)) * math.sqrt(variance * count / freedom + floor) * unit
