"""The sampling error of a score."""

from __future__ import annotations

import math

import numpy as np

from knn_desktop.engine.evaluation.sampling import (
    class_balancing_weights,
)
from knn_desktop.engine.knn.decision import TIE
from knn_desktop.engine.knn.measures import Measure, outranked
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask, unit_of

Z_95 = 1.959963984540054


def value_and_interval(
    measure: Measure, outcomes: np.ndarray, truth: Floats, positive: int, weights: Floats, groups: Ints | None
) -> tuple[float, tuple[float, float]]:
    """Returns the score and its 95% interval; NaN if it is not defined. A group errs together."""
    groups = np.arange(len(truth)) if groups is None else groups
    weights = class_balancing_weights(truth) if measure.weighs_classes else weights
    unit, tops, bottoms = _terms(measure, outcomes, truth, positive, weights)
    if not (weights * bottoms).any() or np.isnan(tops).any():
        return math.nan, (math.nan, math.nan)
    ratio = float((weights * tops).sum() / (weights * bottoms).sum())
    if not measure.is_gain:
        low, high = _mean_interval(tops, weights, groups)
    elif measure.ranks_rows:
        variance = (np.bincount(groups, influences(measure, outcomes, truth, positive, weights)) ** 2).sum()
        low, high = _auc_interval(ratio, float(variance), truth == positive)
    else:
        # F1 is 2J / (1 + J), where J is the share of hits among the rows that are or are called positive.
        low, high = _share_interval(tops > 0, weights * (bottoms > 0), groups)
        low, high = (2 * end / (1 + end) if measure.of_positive else end for end in (low, high))
    value, low, high = (each ** (1 / measure.power) * unit for each in (ratio, low, high))
    return value, (low, high)


def influences(measure: Measure, outcomes: Floats, truth: Floats, positive: int, weights: Floats) -> Floats:
    """Returns each row's part in the score's sampling error, by the delta method; for AUC, DeLong's."""
    weights = class_balancing_weights(truth) if measure.weighs_classes else weights
    if measure.ranks_rows:
        is_positive = truth == positive
        above, below = (outranked(outcomes, among, weights) for among in (~is_positive, is_positive))
        placements = np.where(is_positive, above, 1 - below)
        parts = weights / np.bincount(is_positive, weights)[is_positive.astype(np.intp)]
        return parts * (placements - parts @ placements / 2)
    unit, tops, bottoms = _terms(measure, outcomes, truth, positive, weights)
    parts = weights / (weights @ bottoms or 1)
    ratio = float(parts @ tops)
    slope = (ratio or 1) ** (1 / measure.power - 1) / measure.power
    return parts * (tops - ratio * bottoms) * slope * unit


def _terms(
    measure: Measure, outcomes: np.ndarray, truth: Floats, positive: int, weights: Floats
) -> tuple[float, Floats, Floats]:
    """Returns a unit in which no square underflows, and each row's numerator and denominator in it."""
    unit = 1.0 if measure.for_classes else unit_of(outcomes - truth)
    terms = measure.terms(outcomes[:, None] / unit, truth[:, None] / unit, positive, weights[:, None])
    tops, bottoms = (np.ravel(each) * 1.0 for each in np.broadcast_arrays(*terms))
    return unit, tops, bottoms


def _share_interval(hits: Mask, weights: Floats, groups: Ints) -> tuple[float, float]:
    """Returns Wilson's interval at Kish's effective number of rows, or fewer if the heavy rows err most."""
    share, parts = float((weights * hits).sum() / weights.sum()), weights / weights.sum()
    effective = 1 / float((np.bincount(groups, parts) ** 2).sum())
    if 0 < share < 1:
        variance = float((np.bincount(groups, parts * (hits - share)) ** 2).sum())
        effective /= max(1, effective * variance / (share * (1 - share)))
    return wilson_interval(share, effective)


def _auc_interval(area: float, variance: float, is_positive: Mask) -> tuple[float, float]:
    """Returns Wilson's interval at the rows that give this variance; at 0 or 1, at the smaller class's."""
    area, fewest = min(max(area, 0), 1), int(np.bincount(is_positive).min())
    spread = area * (1 - area)
    # A few rows show too little of their variance, and one shows none.
    return wilson_interval(area, 1 / (variance / spread + fewest**-2) if spread > TIE else fewest)


def wilson_interval(share: float, rows: float) -> tuple[float, float]:
    """Returns a share's 95% interval. Unlike ± 2 standard errors, it holds near 0 and 1 and for few rows."""
    pull = Z_95**2 / rows
    center = (share + pull / 2) / (1 + pull)
    reach = Z_95 * math.sqrt((share * (1 - share) + pull / 4) / rows) / (1 + pull)
    return 0.0 if share == 0 else center - reach, 1.0 if share == 1 else center + reach


def _mean_interval(errors: Floats, weights: Floats, groups: Ints) -> tuple[float, float]:
    """Returns a 95% interval that is normal on a log scale, since a mean of errors is skewed and positive."""
    parts, rows = weights / weights.sum(), len(errors)
    if (mean := float(parts @ errors)) == 0:
        return 0.0, 0.0
    spread = float(np.linalg.norm(np.bincount(groups, parts * (errors / mean - 1))))
    ratio = math.exp(Z_95 * spread * math.sqrt(rows / max(rows - 1, 1)))
    return mean / ratio, mean * ratio
