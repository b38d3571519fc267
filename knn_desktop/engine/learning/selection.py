"""Attributes added or dropped one at a time, by the leave-one-out loss of the k nearest."""

import numpy as np

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.learning.information_gain import with_weights
from knn_desktop.engine.learning.pair_sample import PairSample
from knn_desktop.engine.runtime.arrays import Floats, Mask
from knn_desktop.engine.runtime.progress import Progress, no_progress

PATIENCE = 3
"""Forward selection goes on for this many steps without a gain, since attributes may help only together."""
MOST_ADDED = 40
WORTH = 0.5
"""What an attribute must save to be kept, in rows' worth of loss."""
SAME = 1e-6
"""The parts are float32, so distances this close are ties."""


def select_forward(
    data: Dataset, settings: Settings, seed: int = 0, progress: Progress = no_progress
) -> Settings:
    return _select(data, settings, seed, progress, adding=True)


def select_backward(
    data: Dataset, settings: Settings, seed: int = 0, progress: Progress = no_progress
) -> Settings:
    return _select(data, settings, seed, progress, adding=False)


def _select(data: Dataset, settings: Settings, seed: int, progress: Progress, adding: bool) -> Settings:
    sample = PairSample(data, settings, seed)
    useful = sample.sizes > 0
    if not useful.any():
        return settings
    k = min(settings.k or Settings().k or 1, sample.fewest_voters)
    price = WORTH * sample.loss(sample.importance @ sample.targets) / sample.rows
    steps = min(int(useful.sum()), MOST_ADDED) if adding else int(useful.sum()) - 1
    changes = (sample.sizes if adding else -sample.sizes) / sample.sizes.max()

    def sums_of(chosen: Mask) -> Floats:
        return (np.abs(changes) * chosen).astype(np.float32) @ sample.parts

    chosen = np.zeros_like(useful) if adding else useful.copy()
    best, best_step = chosen.copy(), 0
    least = np.inf if adding else _loss(sample, sums_of(chosen), k) + price * chosen.sum()
    for step in range(steps):
        sums, losses = sums_of(chosen), {}
        candidates = np.flatnonzero(useful & (chosen != adding)).tolist()
        for index in candidates:
            changed = sums + np.float32(changes[index]) * sample.parts[index]
            if not adding:  # what is left of a difference may be only its rounding error
                changed *= changed > SAME * sums
            losses[index] = _loss(sample, changed, k)
            progress((step + len(losses) / len(candidates)) / steps)
        index = min(losses, key=losses.__getitem__)
        chosen[index] = adding
        if (loss := losses[index] + price * chosen.sum()) < least:
            best, least, best_step = chosen.copy(), loss, step
        if adding and step - best_step >= PATIENCE:
            break
    return with_weights(settings, data, best.astype(float))


def _loss(sample: PairSample, sums: Floats, k: int) -> float:
    """Returns the loss of an equal or balanced vote, in which all rows at the k-th distance take part."""
    sums = sample.without_self(sums)
    votes = (sums <= np.partition(sums, k - 1)[:, k - 1 : k] * (1 + SAME)) * sample.votes
    return sample.loss(votes @ sample.targets.astype(np.float32) / votes.sum(-1, keepdims=True))
