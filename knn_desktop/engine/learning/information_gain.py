"""Attribute weights from what each attribute alone tells about the class, in bits."""

import math
from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.engine.data.column import SCALED_KINDS, Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.evaluation.duplicates import distinct_rows, holds_out_copies
from knn_desktop.engine.evaluation.sampling import learning_weights
from knn_desktop.engine.evaluation.schemes import strata
from knn_desktop.engine.knn.metrics import METRICS
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.engine.runtime.progress import Progress, no_progress

NO_GAIN = 1e-12
"""Less than this is rounding error."""


def by_gain(data: Dataset, settings: Settings, seed: int = 0, progress: Progress = no_progress) -> Settings:
    return _weighted_by(gains(data, progress, settings)[0], data, settings)


def by_gain_ratio(
    data: Dataset, settings: Settings, seed: int = 0, progress: Progress = no_progress
) -> Settings:
    return _weighted_by(gains(data, progress, settings)[1], data, settings)


@dataclass(frozen=True)
class Information:
    """What one attribute tells about the class, in bits."""

    prior: float
    """H(class)."""
    gain: float
    split: float
    """The split information: the entropy of the attribute's own parts."""

    @property
    def remainder(self) -> float:
        """H(class | attribute)."""
        return max(self.prior - self.gain, 0)

    @property
    def ratio(self) -> float:
        return self.gain / self.split if self.gain else 0.0


def gains(
    data: Dataset, progress: Progress = no_progress, settings: Settings | None = None
) -> tuple[Floats, Floats]:
    """The information gain and the gain ratio of each attribute."""
    found = information(data, progress, settings).values()
    return np.array([each.gain for each in found]), np.array([each.ratio for each in found])


def information(
    data: Dataset, progress: Progress = no_progress, settings: Settings | None = None
) -> dict[str, Information]:
    """Returns what each attribute tells about the class, by name. Common copies count once."""
    model = Predictor(data, settings)
    rows = distinct_rows(data, data.labeled, holds_out_copies(model))
    classes = strata(data, rows)
    weights = learning_weights(model, rows)
    prior = entropy(classes, weights)
    found = {}
    for column in data.attributes:
        parts = _parts(column.take(rows), classes)
        split = entropy(parts, weights)
        # H(class) − H(class | part), where H(class | part) = H(class and part) − H(part).
        gain = prior + split - entropy(parts * (classes.max() + 1) + classes, weights)
        found[column.name] = Information(prior, gain if gain > NO_GAIN else 0.0, split)
        progress(len(found) / len(data.attributes))
    return found


def entropy(labels: Ints, weights: Floats | None = None) -> float:
    totals = np.bincount(np.unique(labels, return_inverse=True)[1], weights)
    shares = totals / totals.sum()
    return float(-shares @ np.log2(shares))


def cut_points(values: Floats, classes: Ints) -> list[float]:
    """Fayyad and Irani: cut where the entropy falls most, while a cut saves more bits than it costs."""
    order = values.argsort()
    pending, cuts = [(values[order], classes[order])], []
    while pending:
        values, classes = pending.pop()
        at = _best_cut(values, classes)
        if at:
            cuts.append(float(values[at - 1] + (values[at] - values[at - 1]) / 2))
            pending += [(values[:at], classes[:at]), (values[at:], classes[at:])]
    return sorted(cuts)


def _best_cut(values: Floats, classes: Ints) -> int | None:
    """How many of the sorted rows lie below the cut, if one is worth making."""
    indices = np.flatnonzero(np.diff(values)) + 1
    if not len(indices):
        return None
    rows = len(values)
    below, above = _bits_so_far(classes), _bits_so_far(classes[::-1])
    bits = below[indices - 1] + above[rows - indices - 1]
    at = int(indices[np.argmax(bits <= bits.min() + NO_GAIN * rows)])
    whole, left, right = (len(np.unique(part)) for part in (classes, classes[:at], classes[at:]))
    tables = whole * below[-1] / rows - left * below[at - 1] / at - right * above[-at - 1] / (rows - at)
    # As in Weka, naming the cut costs log₂ of the possible cuts, not of the rows.
    cost = math.log2(len(indices)) + math.log2(3**whole - 2) - tables
    return at if below[-1] - bits.min() > max(cost, NO_GAIN * rows) else None


def _bits_so_far(classes: Ints) -> Floats:
    """n × the entropy of the first n rows, for each n: n log n − Σ c log c over the classes' counts c."""
    counts = np.arange(1, len(classes) + 1)
    n_log_n = counts * np.log2(counts)
    order = classes.argsort(kind="stable")
    earlier = np.empty_like(order)
    earlier[order] = counts - 1 - np.searchsorted(classes[order], classes[order])
    return n_log_n - np.diff(n_log_n, prepend=0)[earlier].cumsum()


def _parts(column: Column, classes: Ints) -> Ints:
    """Each row's category or interval, counted from 1; 0 if it is missing."""
    values, known = column.coordinates, column.known
    if column.kind in SCALED_KINDS:
        values = np.searchsorted(cut_points(values[known], classes[known]), values).astype(float)
    return np.where(known, values + 1, 0).astype(np.intp)


def _weighted_by(weights: Floats, data: Dataset, settings: Settings) -> Settings:
    return with_weights(settings, data, weights) if weights.any() else settings


def with_weights(settings: Settings, data: Dataset, weights: Floats) -> Settings:
    """Mahalanobis would undo graded weights, so Euclidean takes its place."""
    by_name = {column.name: weight for column, weight in zip(data.attributes, weights.tolist(), strict=True)}
    is_undone = METRICS[settings.metric].whitens and len(set(by_name.values()) - {0}) > 1
    return replace(settings, weights=by_name, metric="euclidean" if is_undone else settings.metric)
