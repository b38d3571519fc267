"""From neighbors to a value: their weighted mean, or a polynomial fitted through them."""

import math
from itertools import combinations_with_replacement

import numpy as np

from knn_desktop.engine.arrays import Floats
from knn_desktop.engine.errors import InputError

MOST_TERMS = 300
FLAT = 1e-8
"""Singular values under this share of the largest are directions with no spread."""


def count_terms(variables: int, degree: int) -> int:
    """With the constant; refuses more than is practical."""
    terms = math.comb(variables + degree, degree)
    if terms > MOST_TERMS:
        raise InputError(
            f"Degree {degree} in {variables} attributes has {terms:,} terms, past the limit of {MOST_TERMS}. "
            "Choose a lower degree or fewer attributes."
        )
    return terms


def weighted_mean(values: Floats, votes: Floats) -> Floats:
    """Over the last axis."""
    return np.einsum("...m,...m->...", values, votes) / votes.sum(-1)


def local_polynomial(offsets: Floats, targets: Floats, votes: Floats, degree: int) -> Floats:
    """The weighted least-squares polynomial, read at the query.

    `offsets` is each neighbor less the query, scaled: (variables, queries, neighbors).
    """
    # Measured from a voter first, a direction with no spread is exactly 0 instead of rounding error.
    voter = np.take_along_axis(offsets, votes.argmax(-1)[None, :, None], -1)
    center = weighted_mean(offsets - voter, votes)[..., None]
    terms, at_query = _terms(offsets - voter - center, degree), _terms(-voter - center, degree)
    term_means, mean = weighted_mean(terms, votes)[..., None], weighted_mean(targets, votes)
    roots = np.sqrt(votes / votes.max(-1, keepdims=True))
    design = np.moveaxis((terms - term_means) * roots, 0, -1)
    left, singular, right = np.linalg.svd(design, full_matrices=False)
    along = np.einsum("qmt,qm->qt", left, (targets - mean[:, None]) * roots)
    along = np.divide(along, singular, out=np.zeros_like(along), where=singular > FLAT * singular[:, :1])
    return mean + np.einsum("qs,qst,tq->q", along, right, (at_query - term_means)[..., 0])


def _terms(variables: Floats, degree: int) -> Floats:
    """Every product of 1 to `degree` variables, along the first axis."""
    places = range(len(variables))
    products = (chosen for n in range(1, degree + 1) for chosen in combinations_with_replacement(places, n))
    return np.array([variables[list(chosen)].prod(0) for chosen in products])
