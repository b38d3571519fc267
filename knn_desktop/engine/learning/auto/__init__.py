"""Auto: learns the coordinates in which kNN does best. docs/learning.md describes it."""

from dataclasses import replace

import numpy as np

from knn_desktop.engine.data.column import UNORDERED_KINDS
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.evaluation.duplicates import distinct_rows, holds_out_copies
from knn_desktop.engine.evaluation.groups import learning_groups
from knn_desktop.engine.evaluation.sampling import learning_weights
from knn_desktop.engine.knn.learned.space import LearnedInput, LearnedSpace
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Ints
from knn_desktop.engine.runtime.progress import Progress, no_progress

MOST_ROWS, FEWEST_ROWS, MOST_CELLS = 50_000, 2000, 50_000_000
"""Of the sample that it learns from."""


def auto(data: Dataset, settings: Settings, seed: int = 0, progress: Progress = no_progress) -> Settings:
    """Returns the settings with Auto's space, k and Gaussian width."""
    # Imported here, since they load scipy.
    from knn_desktop.engine.learning.auto.fit import fit_auto
    from knn_desktop.engine.learning.auto.trend import MOST_LOGISTIC

    weights = settings.weights_for(data)
    columns = [column for column, weight in zip(data.attributes, weights, strict=True) if weight]
    model, rng = Predictor(data, replace(settings, learned_space=None, degree=0)), np.random.default_rng(seed)
    classes = int(np.count_nonzero(data.class_sizes))
    regressions = classes if 0 < classes <= MOST_LOGISTIC else 1
    most_rows = min(MOST_ROWS // regressions, max(FEWEST_ROWS, MOST_CELLS // len(columns)))
    rows = _shuffled_sample(model, most_rows, rng)
    groups = learning_groups(data, settings.copies_together)
    found = fit_auto(
        np.column_stack([column.coordinates[rows] for column in columns]),
        np.array([column.kind in UNORDERED_KINDS for column in columns]),
        data.require_target().coordinates_of(model.targets[rows]),
        data.has_classes,
        rows if groups is None else groups[rows],
        rng,
        progress,
    )
    if found is None:
        return settings
    auto_map, k, width = found
    used = set(auto_map.basis.inputs.tolist())
    inputs = []
    for number, (column, weight) in enumerate(zip(columns, weights[weights > 0].tolist(), strict=True)):
        needs_levels = number in used or column.kind not in UNORDERED_KINDS
        levels = (column.levels or ()) if needs_levels else ()
        inputs.append(LearnedInput(column.name, column.kind, levels, weight, 0.0, 1.0, column.log))
    space = LearnedSpace("Auto's space", data.target, tuple(inputs), (), auto_map)
    return replace(
        settings, learned_space=space, metric="euclidean", weighting="gaussian", k=k, width=width, degree=0
    )


def _shuffled_sample(model: Predictor, most: int, rng: np.random.Generator) -> Ints:
    """Returns at most so many distinct rows, in random order. If its score asks, rare classes are favored."""
    rows = distinct_rows(model.data, model.known_rows, holds_out_copies(model))
    odds = learning_weights(model, rows)
    # The least of these keys are a weighted sample without replacement.
    keys = rng.exponential(size=len(rows)) / odds
    return rows[rng.permutation(np.argsort(keys)[:most])]
