"""From neighbors to a class. Arrays are (queries, candidates) unless said."""

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints, Mask
from knn_desktop.engine.neighborhood import TIE, Neighborhood
from knn_desktop.engine.settings import Settings
from knn_desktop.engine.weightings import WEIGHTINGS


def site_votes(neighborhood: Neighborhood, k: int | None, settings: Settings) -> Floats:
    """Share times weight, times the rows at the site."""
    votes = neighborhood.shares(k)
    if settings.weighting != "uniform":
        votes *= WEIGHTINGS[settings.weighting].weigh(neighborhood.distances, settings.width)
    return votes if neighborhood.counts is None else votes * neighborhood.counts


def class_totals(votes: Floats, labels: Ints, classes: int) -> Floats:
    """(queries, classes)."""
    slots = labels + classes * np.arange(len(labels))[:, None]
    totals = np.bincount(slots.ravel(), votes.ravel(), len(labels) * classes)
    return totals.reshape(-1, classes).astype(float, copy=False)


def leaders(totals: Floats) -> Mask:
    """The classes with the largest total: (queries, classes)."""
    return totals >= totals.max(-1, keepdims=True) * (1 - TIE)


def nearest_members(among: Mask, labels: Ints, distances: Floats) -> Mask:
    """The candidates that are nearest of all members of the classes marked in `among` (queries, classes)."""
    distances = np.where(np.take_along_axis(among, labels, -1), distances, np.inf)
    return distances <= distances.min(-1, keepdims=True) * (1 + TIE)


def winners(totals: Floats, labels: Ints, distances: Floats) -> Ints:
    """The largest total wins; between tied classes the one with the nearest member, then the first."""
    leading = leaders(totals)
    won = leading.argmax(-1)
    tied = np.flatnonzero(leading.sum(-1) > 1)
    if len(tied):
        nearest = nearest_members(leading[tied], labels[tied], distances[tied])
        won[tied] = np.where(nearest, labels[tied], totals.shape[1]).min(-1)
    return won
