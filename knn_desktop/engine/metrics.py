"""The distances. Each function takes Pairs, whose arrays have the attributes first, and sums over them."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from knn_desktop.engine import embeddings
from knn_desktop.engine.arrays import Floats, Mask, equal_columns

if TYPE_CHECKING:
    from knn_desktop.engine.pairs import Pairs
    from knn_desktop.engine.space import Space

PARALLEL = 1e-12
"""A cosine distance below this is rounding error."""
TINY = 1e-140
"""The square of a smaller number may have underflowed."""


def norm(parts: Floats, p: float) -> Floats:
    """(Σ |part|ᵖ)^(1/p) over the first axis."""
    if p == 2:
        lengths = np.sqrt(np.einsum("a...,a...->...", parts, parts))
        if lengths.ndim and (tiny := lengths < TINY).any():
            lengths[tiny] = _relative_norm(np.abs(parts[:, tiny]), 2)
        return lengths
    parts = np.abs(parts)
    return parts.sum(0) if p == 1 else parts.max(0) if p == math.inf else _relative_norm(parts, p)


def _relative_norm(parts: Floats, p: float) -> Floats:
    """Relative to the largest part, no power can overflow or underflow. The parts are overwritten."""
    largest = parts.max(0, initial=0)
    parts /= np.where(largest > 0, largest, 1)
    return largest * (parts**p).sum(0) ** (1 / p)


def minkowski(pairs: Pairs) -> Floats:
    """(Σ w δᵖ)^(1/p); for Chebyshev, max w δ."""
    return norm(pairs.differences(pairs.space.stretch), pairs.space.p)


def mahalanobis(pairs: Pairs) -> Floats:
    return norm(whitened(pairs, pairs.differences(pairs.space.stretch)), 2)


def whitened(pairs: Pairs, parts: Floats) -> Floats:
    """The parts, with the measures whitened in place: for each query, among those that it has."""
    space, measures = pairs.space, parts[pairs.space.measures]
    if pairs.left_out is None:
        measures[...] = np.tensordot(space.whitening(), measures, 1)
        return parts
    for gaps, queries in equal_columns(pairs.left_out[space.measures]):
        measures[:, queries] = np.tensordot(space.whitening(gaps.tobytes()), measures[:, queries], 1)
    return parts


def cosine(pairs: Pairs) -> Floats:
    """1 − cos, as half the squared gap between the unit vectors: that keeps small angles precise."""
    squares, has_zero = unit_gaps(pairs)
    distances = np.minimum(squares.sum(0) / 2, 2)
    return np.where(has_zero, 2, np.where(distances < PARALLEL, 0, distances))


def unit_gaps(pairs: Pairs) -> tuple[Floats, Mask]:
    """The squared gap between the unit vectors along each attribute, and the pairs with a zero vector."""
    space = pairs.space
    left_out = None if pairs.left_out is None else pairs.left_out[:, :, None]
    (a, a_is_zero), (b, b_is_zero) = (space.unit_vectors(v, left_out) for v in (pairs.queries, pairs.rows))
    squares = (a - b) ** 2
    states = space.categories
    same_state = pairs.queries[states] == pairs.rows[states]
    squares[states] = np.where(same_state, squares[states], a[states] ** 2 + b[states] ** 2)
    return squares, a_is_zero | b_is_zero


def hamming(pairs: Pairs) -> Floats:
    return np.tensordot(pairs.space.mismatch_weights, pairs.differ(), 1)


def matching(pairs: Pairs) -> Floats:
    return _weighted_mean(pairs, pairs.differ(), pairs.known())


def jaccard(pairs: Pairs) -> Floats:
    differ, absent, weights = presences(pairs)
    return _weighted_mean(pairs, differ, pairs.known(), absent, weights)


def presences(pairs: Pairs) -> tuple[Mask, Mask, Floats]:
    """As Jaccard sees the attributes: which differ, which are absent from both rows, and their weights."""
    space = pairs.space
    presence = space.of_kind(*space.metric.skips_absent)
    differ = pairs.differ()
    differ[presence] = (pairs.queries[presence] != 0) != (pairs.rows[presence] != 0)
    # Of a one-hot category, only the one or two states that are present count.
    present = np.where(
        differ, pairs.per_attribute(space.mismatch_weights), pairs.per_attribute(space.weights)
    )
    return differ, pairs.both_absent(presence), present


def gower(pairs: Pairs) -> Floats:
    absent = pairs.both_absent(pairs.space.of_kind(*pairs.space.metric.skips_absent))
    return _weighted_mean(pairs, np.abs(pairs.differences()), pairs.known(), absent)


def _weighted_mean(
    pairs: Pairs, parts: Floats | Mask, known: Mask, absent: Mask | None = None, weights: Floats | None = None
) -> Floats:
    """Σ w δ / Σ w over the attributes that both rows have and that are not absent from both."""
    space = pairs.space
    counted = known if absent is None else known & ~absent
    total = np.tensordot(space.mismatch_weights, np.where(counted, parts, 0.0), 1)
    weight = np.tensordot(space.state_weights, counted, 1) if weights is None else (weights * counted).sum(0)
    with_nothing_left = (
        np.ones_like(total) if absent is None else np.where(pairs.given(~absent).any(0), 1.0, 0)
    )
    return np.divide(total, weight, out=with_nothing_left, where=weight > 0)


@dataclass(frozen=True)
class Metric:
    label: str
    about: str
    """What the metric suits."""
    distance: Callable[[Pairs], Floats]
    embedding: Callable[[Space], embeddings.Embedding | None] = lambda space: None
    """Coordinates in which a tree or a matrix product can shortlist the neighbors."""
    p: float | None = 2
    """The power at which the attributes' parts add up; None if the user chooses it."""
    scaling: str | None = None
    """The scaling that the metric always uses, if it leaves no choice."""
    skips_missing: bool = False
    has_similarity: bool = False
    """Whether 1 − distance is a similarity."""
    compares: str | None = None
    """For a sum or mean of mismatches, what makes numbers differ: "size", "value" or "presence"."""
    skips_absent: tuple[str, ...] = ()
    """The kinds that do not count where both rows have 0."""
    has_ball: bool = False
    """Whether the points within a distance form a convex ball: moving a query by r changes any distance by
    at most r."""

    @property
    def has_p(self) -> bool:
        return self.p is None

    @property
    def only_counts(self) -> bool:
        """Whether it asks only if two numbers differ, and not by how much."""
        return self.compares in ("value", "presence")


def _minkowski_family(label: str, about: str, p: float | None) -> Metric:
    return Metric(label, about, minkowski, embeddings.stretched, p, has_ball=True)


def _share_of_attributes(label: str, about: str, distance: Callable[[Pairs], Floats], **more: Any) -> Metric:
    return Metric(
        label, about, distance, p=1, scaling="none", skips_missing=True, has_similarity=True, **more
    )


METRICS = {
    "euclidean": _minkowski_family("Euclidean", "The straight line; suits measurements", 2),
    "manhattan": _minkowski_family("Manhattan", "The sum of the differences; suits data with outliers", 1),
    "chebyshev": _minkowski_family("Chebyshev", "The largest difference; suits tolerances", math.inf),
    "minkowski": _minkowski_family(
        "Minkowski", "Any power p; suits exploring between Manhattan and Chebyshev", None
    ),
    "cosine": Metric(
        "Cosine",
        "The angle seen from the origin; suits word counts and profiles",
        cosine,
        embeddings.on_sphere,
        has_similarity=True,
    ),
    "mahalanobis": Metric(
        "Mahalanobis",
        "Euclidean with correlations removed; suits measurements that move together",
        mahalanobis,
        embeddings.whitened,
        scaling="zscore",
        has_ball=True,
    ),
    "hamming": Metric(
        "Hamming",
        "How many attributes differ; suits categories and codes",
        hamming,
        p=1,
        scaling="none",
        compares="value",
    ),
    "matching": _share_of_attributes(
        "Simple matching",
        "The share of attributes that differ; suits yes/no answers",
        matching,
        compares="value",
    ),
    "jaccard": _share_of_attributes(
        "Jaccard",
        "Matching that ignores shared absences; suits symptoms and baskets",
        jaccard,
        compares="presence",
        skips_absent=("numeric", "binary", "asymmetric"),
    ),
    "gower": Metric(
        "Gower",
        "The mean difference, each from 0 to 1; suits mixed kinds and missing values",
        gower,
        embeddings.averaged,
        p=1,
        scaling="range",
        compares="size",
        skips_absent=("asymmetric",),
        skips_missing=True,
        has_similarity=True,
        has_ball=True,
    ),
}
