"""What held-out probabilities of the positive class show: the errors at every threshold, and calibration."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from knn_desktop.engine.knn.decision import LEAST_THRESHOLD, TIE, reaches
from knn_desktop.engine.knn.measures import share_ranks
from knn_desktop.engine.runtime.arrays import Floats, Mask

BINS = 10
MOST_DIGITS = 9


class Roc(NamedTuple):
    """The ROC and the precision–recall curve. Their first point calls no row positive, and their last all."""

    false_positive_rates: Floats
    true_positive_rates: Floats
    """The recalls."""
    area: float
    precisions: Floats
    shares: Floats
    """The least probability that is called positive at each point, descending from infinity."""

    @classmethod
    def of(cls, shares: Floats, is_positive: Mask, weights: Floats) -> Roc | None:
        """Returns the curve; None unless there are rows of both kinds."""
        if is_positive.all() or not is_positive.any():
            return None
        ranks, least = share_ranks(shares)
        false, true = (np.bincount(ranks, weights * kind).cumsum() for kind in (~is_positive, is_positive))
        false_rates, recalls = (np.append(0, called / called[-1]) for called in (false, true))
        precisions = np.append(1, true / (true + false))
        area = float(np.trapezoid(recalls, false_rates))
        return cls(false_rates, recalls, area, precisions, np.append(np.inf, least))

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.true_positive_rates) @ self.precisions[1:])

    @property
    def last_point(self) -> int:
        """The last that a threshold can reach: no threshold calls a row positive that gets no such vote."""
        return self.point_of(LEAST_THRESHOLD)

    @property
    def most_recall(self) -> float:
        return float(self.true_positive_rates[self.last_point])

    def can_catch(self, recall: float) -> bool:
        return bool(reaches(np.array(self.most_recall), recall))

    def point_of(self, threshold: float) -> int:
        return int(np.count_nonzero(reaches(self.shares, threshold))) - 1

    def threshold_of(self, point: int) -> float:
        """Returns a threshold that gives this point, or the nearest that one can give, in few digits."""
        point = min(max(point, 1), self.last_point)
        share = min(float(self.shares[point]), 1.0) if point else LEAST_THRESHOLD
        for digits in range(2, MOST_DIGITS):
            decimals = digits - 1 - math.floor(math.log10(share))
            nearest = round(share, decimals)
            rounded = (
                nearest if reaches(np.array(share), nearest) else round(nearest - 10.0**-decimals, decimals)
            )
            if rounded >= LEAST_THRESHOLD and self.point_of(rounded) == point:
                return rounded
        return max(share, LEAST_THRESHOLD)

    def threshold_for(self, recall: float) -> float:
        """Returns the highest threshold that has this recall; if none has, one with the most."""
        return self.threshold_of(
            int(reaches(self.true_positive_rates, min(recall, self.most_recall)).argmax())
        )


class Calibration(NamedTuple):
    """For each tenth of the range of probabilities that has rows."""

    predicted: Floats
    """The mean probability."""
    observed: Floats
    """The share of the rows that are positive."""
    rows: Floats
    """The effective number, which is the count unless the rows have weights."""

    @classmethod
    def of(cls, shares: Floats, is_positive: Mask, weights: Floats) -> Calibration:
        # A probability on an edge belongs to the bin below it.
        tenths = np.searchsorted(np.arange(1, BINS) / BINS, shares * (1 - TIE))
        _, bins = np.unique(tenths, return_inverse=True)
        total, predicted, observed, squares = (
            np.bincount(bins, weights * each) for each in (1, shares, is_positive, weights)
        )
        return cls(predicted / total, observed / total, total**2 / squares)
