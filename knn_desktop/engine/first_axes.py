"""The axes on which a table is first drawn."""

from itertools import combinations

import numpy as np

from knn_desktop.engine.column import NUMBER_KINDS, Column
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.errors import Progress, unwatched
from knn_desktop.engine.evaluation.score import quick_score, standard_deviation, unit_of
from knn_desktop.engine.model import Model
from knn_desktop.engine.plane import Axes, Plane
from knn_desktop.engine.sampling import sample_of, stratified_sample
from knn_desktop.engine.settings import Settings

SAMPLE = 2000
"""Rows on which pairs are scored."""
MOST_CANDIDATES = 14
"""Of more attributes, only those that score best alone are paired."""
FEWEST_VALUES = 10
COMPONENTS_MARGIN = 0.10


def first_axes(data: Dataset, settings: Settings, progress: Progress = unwatched) -> Axes:
    """The best pair of well-spread numeric attributes, unless the principal components score far better."""
    if len(data.attributes) <= 2:
        names = [column.name for column in data.attributes] or [""]
        return Axes(names[0]).fitting(data)
    sample = _sample(data, settings)
    weights = settings.weights_by_name(data)
    names = [column.name for column in sample.attributes if weights[column.name] and _is_well_spread(column)]
    if len(names) < 2 or settings.has_learned_space:
        return Axes()
    if data.target is None:
        return Axes(names[0], names[1])

    whole = Model(sample, settings)
    if len(names) > MOST_CANDIDATES:
        best = sorted(names, key=lambda name: -_separation(sample[name], whole))[:MOST_CANDIDATES]
        names = [name for name in names if name in best]
    pairs = [Axes(x, y, by_score=True) for x, y in combinations(names, 2)]
    scores = []
    for axes in pairs:
        scores.append(_score(Plane(whole, axes)))
        progress(len(scores) / len(pairs))
    if _score(Plane(whole, Axes())) >= max(scores) + COMPONENTS_MARGIN:
        return Axes(by_score=True)
    return pairs[int(np.argmax(scores))]


def _sample(data: Dataset, settings: Settings) -> Dataset:
    if not (settings.balance and data.has_classes):
        return data.take(sample_of(data.labeled, SAMPLE))
    classes = data[str(data.target)].values[data.labeled].astype(np.intp)
    return data.take(stratified_sample(data.labeled, classes, SAMPLE, even=True))


def _is_well_spread(column: Column) -> bool:
    if column.kind not in NUMBER_KINDS:
        return False
    _, counts = np.unique(column.values, return_counts=True, equal_nan=True)
    return len(counts) - bool(column.missing) >= FEWEST_VALUES and 2 * counts.max() < len(column.values)


def _score(plane: Plane) -> float:
    """The map's score, as the status bar gives it; for values, as R²."""
    score = quick_score(plane.model, whole=plane.whole) if plane.has_map else None
    if score is None:
        return -np.inf
    if score.is_accuracy:
        return score.value
    return 1 - (score.value / (standard_deviation(plane.model.targets) or 1)) ** 2


def _separation(column: Column, model: Model) -> float:
    """1-NN's agreement along one attribute, without a search: how alike the targets of adjacent rows are."""
    shuffled = np.random.default_rng(0).permutation(len(column.values))
    steps = np.diff(model.targets[shuffled[column.values[shuffled].argsort(kind="stable")]])
    return -float(np.mean(steps != 0 if model.data.has_classes else (steps / unit_of(model.targets)) ** 2))
