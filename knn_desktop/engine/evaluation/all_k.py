"""The answers for every k at once, from running totals along each query's sorted neighbors."""

from dataclasses import replace

import numpy as np

from knn_desktop.engine.knn.decision import TIE, Decision
from knn_desktop.engine.knn.neighbors import Neighbors
from knn_desktop.engine.knn.predict import vote
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.knn.weightings import WEIGHTINGS
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask

TOTALS_AT_ONCE = 100_000
FEW_KS = 2
"""Up to this many, the ordinary vote for each is quicker."""


def answers_by_k(found: Neighbors, settings: Settings, ks: Ints, shares_of: int | None = None) -> np.ndarray:
    """Returns (queries, ks), as `vote` does for each k: the answers, or the probabilities of one class."""
    decision = found.training.decision
    if len(ks) <= FEW_KS or (decision is None and settings.degree > 0):
        return _by_vote(found, [replace(settings, k=k) for k in ks.tolist()], shares_of)
    found, candidates = found.in_order(), found.sites.shape[1]
    size = (
        TOTALS_AT_ONCE // (max(candidates, len(ks)) * min(decision.count if decision else 2, candidates)) + 1
    )
    answers = []
    for start in range(0, len(found), size):
        some = found.of_queries(np.arange(start, min(start + size, len(found))))
        weights = WEIGHTINGS[settings.weighting].weigh(some.distances, settings.width)
        weights *= np.isfinite(some.distances) * (1 if some.counts is None else some.counts)
        answers.append(
            _winners(some, weights, ks, decision, shares_of) if decision else _means(some, weights, ks)
        )
    return np.vstack(answers)


def answers_by_width(
    found: Neighbors, settings: Settings, widths: Floats, shares_of: int | None
) -> np.ndarray:
    """Returns the same for each width of the kernel."""
    return _by_vote(found, [replace(settings, width=width) for width in widths.tolist()], shares_of)


def _by_vote(found: Neighbors, candidates: list[Settings], shares_of: int | None) -> np.ndarray:
    votes = (vote(found, settings) for settings in candidates)
    return np.stack(
        [each.answers if shares_of is None else each.probabilities[shares_of] for each in votes], -1
    )


def _winners(
    found: Neighbors, weights: Floats, ks: Ints, decision: Decision, shares_of: int | None
) -> np.ndarray:
    labels = found.training.classes[found.sites]
    # Every class has a total; or, if that is fewer, the first candidate of each class.
    are_few = decision.count <= labels.shape[1]
    classes = np.arange(decision.count)[:, None] if are_few else labels.T
    members = labels == classes[:, :, None]
    firsts = members.argmax(-1)
    if not are_few:
        members &= (firsts == np.arange(len(firsts))[:, None])[:, :, None]

    def nearest(tied: Mask) -> Floats:
        return found.distances[np.arange(len(found)), firsts][:, tied.nonzero()[0]]

    totals = _totals(members * weights, found, ks)
    if shares_of is not None:
        return decision.probability_of(shares_of, totals, classes[:, :, None])
    return decision.winners(totals, nearest, classes[:, :, None])


def _means(found: Neighbors, weights: Floats, ks: Ints) -> Floats:
    values = found.training.target_coordinates[found.sites]
    sums, totals = _totals(np.stack([weights * values, weights]), found, ks)
    return found.training.values_at(sums / totals)


def _totals(amounts: Floats, found: Neighbors, ks: Ints) -> Floats:
    """Σ share × amount: from (kinds, queries, candidates) to (kinds, queries, ks)."""
    running = amounts.cumsum(-1)
    distances = found.distances
    if found.counts is None:
        totals = running[:, :, np.minimum(ks, distances.shape[1]) - 1]
        tying = np.flatnonzero((distances[:, 1:] <= distances[:, :-1] * (1 + 2 * TIE)).any(-1))
    else:
        totals, tying = np.empty((*running.shape[:2], len(ks))), np.arange(len(found))
    if len(tying):
        totals[:, tying] = _shared_totals(running[:, tying], found.of_queries(tying), ks)
    return totals


def _shared_totals(running: Floats, found: Neighbors, ks: Ints) -> Floats:
    """The total of the rows nearer than the k-th distance, plus a share of those at it."""
    each = np.arange(len(found))[:, None]
    rows = (np.ones(found.sites.shape, np.intp) if found.counts is None else found.counts).cumsum(-1)
    ks = np.minimum(ks, rows[:, -1:])
    kth = found.distances[each, _count_below(rows, ks, "left")]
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
    indices = np.searchsorted(keyed(ascending).ravel(), keyed(limits), "left" if side == "left" else "right")
    return indices - each * ascending.shape[1]
