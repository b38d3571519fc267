"""Which rows of a large table are scored, and how much each of them weighs."""

from __future__ import annotations

import numpy as np

from knn_desktop.engine.data.samples import sample_of, stratified_sample
from knn_desktop.engine.evaluation.folds import fold_models
from knn_desktop.engine.evaluation.groups import require_scorable
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.engine.runtime.errors import InputError


def scored_sample(model: Predictor, most_rows: int | None, seed: int = 0, rows: Ints | None = None) -> Ints:
    """At most so many of `rows`, or of all that can be scored. Weigh them by `row_weights`."""
    require_scorable(model.data)
    if rows is None and model.settings.folds:
        rows = np.intersect1d(model.scored_rows, fold_models(model).rows, True)
    rows = model.scored_rows if rows is None else rows
    if not len(rows):
        raise InputError("No row can be scored, since none shares a known attribute with the rows that vote.")
    if not model.data.has_classes:
        return sample_of(rows, most_rows, seed)
    return stratified_sample(
        rows, model.targets[rows].astype(np.intp), most_rows, model.measure.favors_rare, seed
    )


def class_balancing_weights(classes: np.ndarray) -> Floats:
    """For each row, 1 over the size of its class, so that every class weighs the same."""
    _, codes, sizes = np.unique(classes, return_inverse=True, return_counts=True)
    return 1 / sizes[codes]


def learning_weights(model: Predictor, rows: Ints) -> Floats:
    """Returns the weights to learn from these rows with: equal, or by class if the score favors rare ones."""
    return class_balancing_weights(model.targets[rows]) if model.measure.favors_rare else np.ones(len(rows))


def row_weights(model: Predictor, rows: Ints, population: Ints, balanced: bool) -> Floats:
    """The weights under which the mean loss of some rows gives the score of the `population`."""
    if not model.data.has_classes or (len(rows) == len(population) and not balanced):
        return np.ones(len(rows))
    classes = model.targets[rows].astype(np.intp)
    sizes = 1 if balanced else np.bincount(model.targets[population].astype(np.intp))[classes]
    return class_balancing_weights(classes) * sizes
