"""The distances. Each function takes Pairs, whose arrays have the attributes first, and sums over them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from knn_desktop.engine.knn.pairs import Pairs
from knn_desktop.engine.runtime.arrays import Floats, Mask, equal_columns, norm

PARALLEL = 1e-12
"""A cosine distance below this is rounding error."""
PRESENCES = ("numeric", "binary", "asymmetric")
"""The kinds that Jaccard takes as present or absent."""


class Terms(NamedTuple):
    """Distances (queries, rows), and how they came about (attributes, queries, rows)."""

    distances: Floats
    differences: Floats | Mask
    """δ, with any sign."""
    counted: Mask | bool = True
    divisors: Floats | None = None
    """The Σ w that a metric of averages divides by."""
    is_weighted: bool = False
    """Whether `differences` are already multiplied by their weights' p-th roots."""


def minkowski(pairs: Pairs) -> Terms:
    """(Σ w δᵖ)^(1/p); for Chebyshev, max w δ."""
    parts = pairs.differences(pairs.attributes.stretch)
    return Terms(norm(parts, pairs.attributes.p), parts, is_weighted=True)


def mahalanobis(pairs: Pairs) -> Terms:
    """Euclidean, with the measures whitened among those that each query has."""
    attributes = pairs.attributes
    parts = pairs.differences(attributes.stretch)
    measures = parts[attributes.measures]
    if pairs.left_out is None:
        measures[...] = attributes.whitened(measures)
    else:
        for gaps, queries in equal_columns(pairs.left_out[attributes.measures]):
            measures[:, queries] = attributes.whitened(measures[:, queries], gaps.tobytes())
    return Terms(norm(parts, 2), parts, is_weighted=True)


def cosine(pairs: Pairs) -> Terms:
    """1 − cos, as half the squared gap between the unit vectors: that keeps small angles precise."""
    attributes, states = pairs.attributes, pairs.attributes.categories
    left_out = None if pairs.left_out is None else pairs.left_out[:, :, None]
    (a, a_is_zero), (b, b_is_zero) = (
        attributes.unit_vectors(v, left_out) for v in (pairs.queries, pairs.rows)
    )
    gaps, has_zero = a - b, a_is_zero | b_is_zero
    same_state = pairs.queries[states] == pairs.rows[states]
    gaps[states] = np.where(same_state, gaps[states], np.sqrt(a[states] ** 2 + b[states] ** 2))
    distances = np.minimum(np.einsum("a...,a...->...", gaps, gaps) / 2, 2)
    distances = np.where(has_zero, 2, np.where(distances < PARALLEL, 0, distances))
    return Terms(distances, gaps, ~has_zero & pairs.per_attribute(np.arange(len(gaps)) < states.stop))


def hamming(pairs: Pairs) -> Terms:
    differ = pairs.differ()
    return Terms(np.tensordot(pairs.attributes.mismatch_weights, differ, 1), differ)


def matching(pairs: Pairs) -> Terms:
    return _weighted_mean(pairs, pairs.differ())


def jaccard(pairs: Pairs) -> Terms:
    attributes, differ = pairs.attributes, pairs.differ()
    presence = attributes.of_kind(*PRESENCES)
    differ[presence] = (pairs.queries[presence] != 0) != (pairs.rows[presence] != 0)
    # Of a one-hot category, only the one or two states that are present count.
    weights = np.where(differ, *map(pairs.per_attribute, (attributes.mismatch_weights, attributes.weights)))
    return _weighted_mean(pairs, differ, pairs.both_absent(presence), weights)


def gower(pairs: Pairs) -> Terms:
    absent = pairs.both_absent(pairs.attributes.of_kind("asymmetric"))
    return _weighted_mean(pairs, np.abs(pairs.differences()), absent)


def _weighted_mean(
    pairs: Pairs, differences: Floats | Mask, absent: Mask | None = None, weights: Floats | None = None
) -> Terms:
    """Σ w δ / Σ w over the attributes that both rows have and that are not absent from both."""
    attributes = pairs.attributes
    counted = pairs.known() if absent is None else pairs.known() & ~absent
    total = np.tensordot(attributes.mismatch_weights, np.where(counted, differences, 0.0), 1)
    weight = (
        np.tensordot(attributes.state_weights, counted, 1) if weights is None else (weights * counted).sum(0)
    )
    if_none = np.ones_like(total) if absent is None else np.where(pairs.given(~absent).any(0), 1.0, 0)
    return Terms(np.divide(total, weight, out=if_none, where=weight > 0), differences, counted, weight)


@dataclass(frozen=True)
class Metric:
    label: str
    about: str
    """What the metric suits."""
    formula: str
    """With δ for an attribute's difference, and no attribute weights."""
    terms: Callable[[Pairs], Terms]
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
    is_norm: bool = False
    """Whether it is a p-norm of the scaled differences, over Σ w if it `averages`. Only that, an angle or a
    metric that `compares` has a fast search; with any other, every row is compared."""
    whitens: bool = False
    is_angular: bool = False

    @property
    def averages(self) -> bool:
        return self.skips_missing

    @property
    def has_p(self) -> bool:
        return self.p is None

    @property
    def only_counts(self) -> bool:
        """Whether it asks only if two numbers differ, and not by how much."""
        return self.compares in ("value", "presence")


def _minkowski_family(label: str, about: str, formula: str, p: float | None) -> Metric:
    return Metric(label, about, formula, minkowski, p, has_ball=True, is_norm=True)


def _share_of_attributes(
    label: str, about: str, formula: str, terms: Callable[[Pairs], Terms], **more: Any
) -> Metric:
    return Metric(
        label, about, formula, terms, p=1, scaling="none", skips_missing=True, has_similarity=True, **more
    )


METRICS = {
    "euclidean": _minkowski_family("Euclidean", "The straight line; suits measurements", "√(Σ δ²)", 2),
    "manhattan": _minkowski_family(
        "Manhattan", "The sum of the differences; suits data with outliers", "Σ |δ|", 1
    ),
    "chebyshev": _minkowski_family(
        "Chebyshev", "The largest difference; suits tolerances", "max |δ|", math.inf
    ),
    "minkowski": _minkowski_family(
        "Minkowski", "Any power p; suits exploring between Manhattan and Chebyshev", "(Σ |δ|ᵖ)^(1/p)", None
    ),
    "cosine": Metric(
        "Cosine",
        "The angle seen from the origin; suits word counts and profiles",
        "1 − x·y / (‖x‖ ‖y‖)",
        cosine,
        is_angular=True,
        has_similarity=True,
    ),
    "mahalanobis": Metric(
        "Mahalanobis",
        "Euclidean with correlations removed; suits measurements that move together",
        "√(δᵀ S⁻¹ δ)",
        mahalanobis,
        is_norm=True,
        whitens=True,
        scaling="zscore",
        has_ball=True,
    ),
    "hamming": Metric(
        "Hamming",
        "How many attributes differ; suits categories and codes",
        "Σ [δ ≠ 0]",
        hamming,
        p=1,
        scaling="none",
        compares="value",
    ),
    "matching": _share_of_attributes(
        "Simple matching",
        "The share of attributes that differ; suits yes/no answers",
        "(r + s) / (q + r + s + t)",
        matching,
        compares="value",
    ),
    "jaccard": _share_of_attributes(
        "Jaccard",
        "Matching that ignores shared absences; suits symptoms and baskets",
        "(r + s) / (q + r + s)",
        jaccard,
        compares="presence",
        skips_absent=PRESENCES,
    ),
    "gower": Metric(
        "Gower",
        "The mean difference, each from 0 to 1; suits mixed kinds with few gaps",
        "mean of |δ| / range",
        gower,
        is_norm=True,
        p=1,
        scaling="range",
        compares="size",
        skips_absent=("asymmetric",),
        skips_missing=True,
        has_similarity=True,
        has_ball=True,
    ),
}
