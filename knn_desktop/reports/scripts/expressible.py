"""Which models a script can express."""

from collections.abc import Iterator
from dataclasses import fields

import numpy as np

from knn_desktop.engine.data.column import TIME_KINDS, Column
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.predictor import Predictor
from knn_desktop.wording import all_quoted

EXPRESSED = (
    "k",
    "metric",
    "p",
    "weighting",
    "width",
    "scaling",
    "weights",
    "one_hot",
    "balance",
    "positive",
    "threshold",
)
REFUSED = {
    "learned_space": "the learned space, {0.label}",
    "dropped": "the dropped rows",
    "degree": "a local polynomial of degree {0}",
}
"""With the words for a value that is not the default."""
WITHOUT_EFFECT = ("lesson", "copies_together", "score", "recall", "interval")
"""These change no prediction. Each field of Settings is in one of the three."""
BY_COORDINATES = ("euclidean", "manhattan", "minkowski", "chebyshev", "cosine", "mahalanobis")
BY_TERMS = ("gower", "hamming", "matching", "jaccard")
"""scikit-learn is given these as distances."""


def obstacles_in(model: Predictor) -> Iterator[str]:
    data, settings, space = model.data, model.settings, model.space
    target, metric = data.require_target(), space.metric.label
    words = REFUSED | ({"learned_space": "what Auto learned"} if settings.is_auto else {})
    for field in fields(Settings):
        value, is_idle = getattr(settings, field.name), field.name == "degree" and not data.has_values
        if field.name not in (*EXPRESSED, *WITHOUT_EFFECT) and value != field.default and not is_idle:
            yield words.get(field.name, f"the setting {field.name}").format(value)
    if texts := [column.name for column in space.columns if column.kind == "text"]:
        yield f"edit distance, in {all_quoted(texts)}"
    if target.kind in TIME_KINDS:
        yield f"a target of {target.kind}s"
    if target.log and not is_positive(target):
        yield "a logarithmic target with values of 0 or less"
    if settings.metric not in (*BY_COORDINATES, *BY_TERMS):
        yield f"{metric} distance"
    if settings.one_hot and settings.metric in BY_TERMS and space.of_kind("nominal").any():
        yield f"one-hot categories with {metric} distance"
    if settings.metric == "cosine":
        if any(column.log and not is_positive(column) for column in space.columns):
            yield "cosine distance on a logarithmic attribute with values of 0 or less"
        if not texts and space.unit_vectors(space.rows.values)[1].any():
            yield "cosine distance to a row of zeros"
    if settings.metric == "mahalanobis":
        varied = np.count_nonzero(space.factors[space.measures])
        if space.measures.stop < len(space.columns):
            yield "Mahalanobis distance with categories or flags"
        elif len(space.rows) <= 2 * varied:
            yield "Mahalanobis distance with so few rows for its attributes"


def is_positive(column: Column) -> bool:
    return not (column.values <= 0).any()
