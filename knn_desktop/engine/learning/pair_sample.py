"""Each attribute's part in the distances between some rows, so that weights can be tried quickly."""

from dataclasses import replace

import numpy as np

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.samples import sample_of
from knn_desktop.engine.evaluation.duplicates import distinct_rows
from knn_desktop.engine.evaluation.groups import learning_groups
from knn_desktop.engine.evaluation.sampling import (
    learning_weights,
    scored_sample,
)
from knn_desktop.engine.knn.pairs import Pairs
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask, standard_deviation

MOST_ROWS = 600
MOST_PARTS = 20_000_000
"""Attributes × rows × rows."""
FEWEST_ROWS = 80
HIGHEST_POWER = 4


def learning_sample(model: Predictor, rows: Ints, most: int, seed: int) -> Ints:
    """Returns at most so many of the rows: uniform, or even by class if the score favors rare ones."""
    return (
        scored_sample(model, most, seed, rows) if model.measure.favors_rare else sample_of(rows, most, seed)
    )


def cannot_vote(data: Dataset, rows: Ints) -> Mask:
    """(rows, rows): each row with itself and with the rest of its group, unless there is no other group."""
    groups = learning_groups(data, together=False)
    if groups is None or not np.ptp(groups[rows]):
        return np.eye(len(rows), dtype=bool)
    return groups[rows, None] == groups[rows]


class PairSample:
    """`weights @ parts` is the distance to the power `p`, for every metric that is a weighted sum.
    For the others (cosine, Chebyshev, Mahalanobis) a sum stands in, and the held-out score judges."""

    def __init__(self, data: Dataset, settings: Settings, seed: int) -> None:
        model = Predictor(data, replace(settings, weights=None, dropped=None, degree=0))
        space = model.space
        distinct = distinct_rows(data, model.predictable_rows, settings.copies_together)
        most = int(np.clip(np.sqrt(MOST_PARTS / len(space.columns)), FEWEST_ROWS, MOST_ROWS))
        rows = learning_sample(model, distinct, most, seed)
        self.rows, self.p = len(rows), min(space.p, HIGHEST_POWER)
        barred = cannot_vote(data, rows)
        self._barred = np.flatnonzero(barred)
        self.fewest_voters = self.rows - int(barred.sum(1).max())

        points = space.labeled_points(rows)
        parts = np.empty((len(space.columns), self.rows, self.rows), np.float32)
        units = np.fmax.reduce(points.values, 1) - np.fmin.reduce(points.values, 1)
        units = np.nan_to_num(units) * space.factors
        units[space.numbers.stop :] = 1
        units[(units == 0) | space.metric.only_counts] = 1
        for row in range(self.rows):
            pairs = Pairs(space, points.take(slice(row, row + 1)), points)
            # In units of each attribute's range, so that float32 can hold any power.
            gaps = pairs.differ() if space.metric.only_counts else pairs.differences(1 / units)
            parts[space.order, row] = np.abs(gaps[:, 0], dtype=float) ** self.p
        self.parts = parts.reshape(len(parts), -1)
        """(attributes, pairs), each with mean 1 unless the attribute is constant."""
        self.sizes = np.zeros(len(parts))
        """Each attribute's mean part under weight 1, relative to the largest range."""
        for index, part in enumerate(self.parts):
            known = ~np.isnan(part)
            self.sizes[index] = part[known].sum(dtype=float) / max(known.sum(), 1)
            part[~known] = self.sizes[index]
            part /= self.sizes[index] or 1
        self.sizes[space.order] *= (units / units.max()) ** self.p * space.mismatch_weights

        targets = model.targets[rows]
        self.targets: Floats
        """(rows, outputs): classes one-hot, or the value in standard deviations."""
        balance = learning_weights(model, rows)
        self.importance = balance / balance.sum()
        """Each row's share of the loss."""
        self.votes = (balance / balance.max()).astype(np.float32)
        """What each row's vote is multiplied by."""
        if data.has_classes:
            self.targets = (targets[:, None] == np.unique(targets)).astype(float)
        else:
            targets = data.require_target().coordinates[rows]
            self.targets = ((targets - targets.mean()) / (standard_deviation(targets) or 1))[:, None]

    def without_self(self, sums: np.ndarray) -> Floats:
        """From (pairs) to (rows, rows), with each row infinitely far from its group. Reuses the array."""
        sums[self._barred] = np.inf
        return sums.reshape(self.rows, self.rows)

    def loss(self, predictions: Floats) -> float:
        """The mean squared error; for classes, that of the probabilities (the Brier score)."""
        return float(self.importance @ ((predictions - self.targets) ** 2).sum(-1))
