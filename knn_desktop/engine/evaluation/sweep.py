"""The answers for every k at once, from running totals along each query's sorted neighbors."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints
from knn_desktop.engine.leave_one_out import Voters
from knn_desktop.engine.neighborhood import TIE, Neighborhood
from knn_desktop.engine.pairs import Points
from knn_desktop.engine.weightings import WEIGHTINGS

if TYPE_CHECKING:
    from knn_desktop.engine.model import Model

TOTALS_AT_ONCE = 100_000
FEW_KS = 2
"""Up to this many, the ordinary vote for each is quicker."""


def answers_by_k(model: Model, points: Points, voters: Voters, ks: Ints) -> np.ndarray:
    """(queries, ks), equal to `model.answer` for each k."""
    if len(ks) <= FEW_KS or (model.data.has_values and model.settings.degree > 0):
        return np.stack([model.answer(points, voters.found, voters.k(k)) for k in ks.tolist()], -1)
    found, ks = voters.found.nearest_first(), np.minimum(ks, voters.available)
    candidates = found.sites.shape[1]
    size = max(TOTALS_AT_ONCE // (max(candidates, len(ks)) * min(max(len(model.classes), 2), candidates)), 1)
    pieces = np.split(np.arange(len(found)), range(size, len(found), size))
    sweep = _winners if model.data.has_classes else _means
    return np.vstack([sweep(model, found.of_queries(piece), ks) for piece in pieces])


def _winners(model: Model, found: Neighborhood, ks: Ints) -> Ints:
    """As voting.winners: the largest total, then the nearest member, then the first class."""
    labels = model.site_classes[found.sites]
    classes = _contenders(labels, len(model.classes))
    members = labels == classes[:, :, None]
    totals = _totals(members * _weights(model, found), found, ks)
    if model.settings.balance:
        totals *= model.class_weights[classes][:, :, None]
    leading = totals >= totals.max(0) * (1 - TIE)
    nearest = found.distances[np.arange(len(found)), members.argmax(-1)]
    nearest = np.where(leading, nearest[:, :, None], np.inf)
    return np.where(nearest <= nearest.min(0) * (1 + TIE), classes[:, :, None], len(model.classes)).min(0)


def _contenders(labels: Ints, classes: int) -> Ints:
    """Every class, as (classes, 1); or, if that is fewer, each candidate's class: (candidates, queries)."""
    return np.arange(classes)[:, None] if classes <= labels.shape[1] else labels.T


def _means(model: Model, found: Neighborhood, ks: Ints) -> Floats:
    weights = _weights(model, found)
    sums, totals = _totals(np.stack([weights * model.index.sites.targets[found.sites], weights]), found, ks)
    return sums / totals


def _weights(model: Model, found: Neighborhood) -> Floats:
    weights = WEIGHTINGS[model.settings.weighting].weigh(found.distances, model.settings.width)
    weights = weights * np.isfinite(found.distances)  # an infinitely far row is no neighbor
    return weights if found.counts is None else weights * found.counts


def _totals(amounts: Floats, found: Neighborhood, ks: Ints) -> Floats:
    """Σ share × amount: from (kinds, queries, candidates) to (kinds, queries, ks)."""
    running = amounts.cumsum(-1)
    distances = found.distances
    if found.counts is None:
        totals = running[:, :, ks - 1]
        tying = np.flatnonzero((distances[:, 1:] <= distances[:, :-1] * (1 + 2 * TIE)).any(-1))
    else:
        totals, tying = np.empty((*running.shape[:2], len(ks))), np.arange(len(found))
    if len(tying):
        totals[:, tying] = _shared_totals(running[:, tying], found.of_queries(tying), ks)
    return totals


def _shared_totals(running: Floats, found: Neighborhood, ks: Ints) -> Floats:
    """The total of the rows nearer than the k-th distance, plus a share of those at it."""
    each = np.arange(len(found))[:, None]
    rows = (np.ones(found.sites.shape, np.intp) if found.counts is None else found.counts).cumsum(-1)
    kth = found.distances[each, _count_below(rows, np.broadcast_to(ks, (len(found), len(ks))), "left")]
    nearer = _count_below(found.distances, kth * (1 - TIE), "left")
    within = _count_below(found.distances, kth * (1 + TIE), "right")
    rows, running = (np.concatenate([np.zeros_like(a[..., :1]), a], -1) for a in (rows, running))
    share = (ks - rows[each, nearer]) / (rows[each, within] - rows[each, nearer])
    return running[:, each, nearer] * (1 - share) + running[:, each, within] * share


def _count_below(ascending: np.ndarray, limits: np.ndarray, side: str) -> Ints:
    """np.searchsorted within each row. Complex numbers sort by their real part first, which holds the row."""

    def keyed(values: np.ndarray) -> np.ndarray:
        keys = np.empty(values.shape, complex)
        keys.real, keys.imag = each, values
        return keys

    each = np.arange(len(ascending))[:, None]
    places = np.searchsorted(keyed(ascending).ravel(), keyed(limits), "left" if side == "left" else "right")
    return places - each * ascending.shape[1]
