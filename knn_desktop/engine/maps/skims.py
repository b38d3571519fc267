"""The vote among classes at every pixel of a Ranking whose tags are the classes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from knn_desktop.engine.arrays import Ints, Mask
from knn_desktop.engine.maps.polls import MAYBE_TIED, SURELY_TIED, first_marked
from knn_desktop.engine.maps.ranking import Ranking
from knn_desktop.engine.weightings import WEIGHTINGS

if TYPE_CHECKING:
    from knn_desktop.engine.model import Model

MOST_CLASSES = 32
"""Each costs a pass over the voters."""


def equal_totals(model: Model, ranking: Ranking) -> np.ndarray:
    """(classes, pixels, tiles), under equal votes."""
    tiles, labels = ranking.tiles, ranking.tags
    if tiles.counted is not None:  # then the tiles have different numbers of places left
        labels = labels | np.uint8(255) * (np.arange(len(labels))[:, None, None] >= tiles.places)
    small = np.min_scalar_type(len(labels))
    totals = np.array([(labels == each).view(np.uint8).sum(0, small) for each in range(len(model.classes))])
    if tiles.counted is not None:
        totals = totals + tiles.counted[:, None]
    return totals * model.class_weights[:, None, None] if model.settings.balance else totals


def equal_vote(model: Model, ranking: Ranking) -> tuple[Ints, Mask]:
    """The winning classes, and the doubtful pixels."""
    totals = equal_totals(model, ranking)
    top = totals.max(0)
    if model.settings.balance:
        leading = totals >= top * (1 - MAYBE_TIED)
        doubtful = (leading & (totals < top * (1 - SURELY_TIED))).any(0)
    else:
        leading, doubtful = totals == top, np.zeros(top.shape, bool)
    winners = first_marked(leading, np.arange(len(totals), dtype=np.uint8)[:, None, None])
    if np.count_nonzero(leading) > top.size:
        pixels, tiles = (leading.sum(0, np.uint8) > 1).nonzero()
        keys, labels = ranking.keys[:-1, pixels, tiles], ranking.tags[:, pixels, tiles]
        # The tied class with the nearest member wins, unless another's is about as near.
        keys = np.where(leading[labels, pixels, tiles], keys, keys[-1])
        nearest = keys.min(0)
        won = winners[pixels, tiles] = nearest & ranking.tag_mask
        rival = np.where(labels != won, keys, keys[-1]).min(0)
        doubtful[pixels, tiles] |= ~(ranking.at_most(nearest) < ranking.at_least(rival))
    return winners, doubtful


def weighted_vote(model: Model, ranking: Ranking) -> tuple[Ints, Mask]:
    """A class wins if its least total is above every other's most."""
    keys, settings = ranking.keys[:-1], model.settings
    distances = np.concatenate([ranking.at_most(keys), ranking.at_least(keys)])
    weights = WEIGHTINGS[settings.weighting].weigh(distances.T, settings.width).T.reshape(2, *keys.shape)
    totals = [np.einsum("brpt,rpt->bpt", weights, ranking.tags == each) for each in range(len(model.classes))]
    least, most = np.stack(totals, 1) * model.class_weights[:, None, None]
    contenders = ~(most < least.max(0) * (1 - MAYBE_TIED))
    winners = first_marked(contenders, np.arange(len(most), dtype=np.uint8)[:, None, None])
    return winners, contenders.sum(0, np.uint8) != 1
