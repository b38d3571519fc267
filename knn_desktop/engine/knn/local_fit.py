"""From neighbors to a value: their weighted mean, or a polynomial fitted through them."""

import math
from itertools import combinations_with_replacement

import numpy as np

from knn_desktop.engine.runtime.arrays import Floats, Mask
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.limits import LARGEST_NUMBER

MOST_TERMS = 300
FLAT = 1e-8
"""Singular values under this share of the largest are directions with no spread."""
CLEARLY_NEW = 1e-4
"""The share of a term's square sum that the earlier terms must leave, or the normal equations lose digits."""
NO_WEIGHT = 1e-250
"""Relative to the largest. Products of smaller weights would run out of digits."""
POWER_RATIOS = np.array([1e-6, 1e4])
"""The least and the most that the highest power of a neighborhood's radius may be, beside the first."""
CELLS_AT_ONCE = 500_000


def count_terms(variables: int, degree: int) -> int:
    """Returns how many terms a polynomial has, with the constant. Refuses more than is practical."""
    terms = math.comb(variables + degree, degree)
    if terms > MOST_TERMS:
        count = f"{terms:,}" if terms < 10**15 else f"about 10^{math.log10(terms):.0f}"
        raise InputError(
            f"Degree {degree} in {variables} attribute{'s' * (variables != 1)} has {count} terms, "
            f"past the limit of {MOST_TERMS}. Choose a lower degree or fewer attributes."
        )
    return terms


def weighted_mean(values: Floats, votes: Floats) -> Floats:
    """Returns the mean of the values by their votes, over the last axis."""
    return np.einsum("...m,...m->...", values, votes) / votes.sum(-1)


def terms_of(variables: Floats, degree: int) -> Floats:
    """1, then every product of 1 to `degree` variables, along the first axis."""
    terms = np.empty((math.comb(len(variables) + degree, degree), *variables.shape[1:]))
    terms[0] = 1
    indices: dict[tuple[int, ...], int] = {(): 0}
    for power in range(1, degree + 1):
        for chosen in combinations_with_replacement(range(len(variables)), power):
            np.multiply(terms[indices[chosen[:-1]]], variables[chosen[-1]], out=terms[len(indices)])
            indices[chosen] = len(indices)
    return terms


def local_polynomial(
    rows: Floats, queries: Floats, targets: Floats, votes: Floats, factors: Floats, degree: int
) -> Floats:
    """For each query, the weighted least-squares polynomial through its neighbors, read at the query.

    `rows` is (variables, queries, neighbors) and `queries` (variables, queries); `factors` scale them.
    """
    values = np.empty(len(votes))
    step = max(CELLS_AT_ONCE // (votes.shape[1] * count_terms(len(rows), degree)), 1)
    for start in range(0, len(votes), step):
        some = slice(start, start + step)
        fit = LocalFit(rows[:, some], targets[some], votes[some], factors, degree)
        values[some] = fit.at(queries[:, some])
    return values


class LocalFit:
    """One polynomial for each query. Arrays are (variables, queries, neighbors), or the last two of those."""

    def __init__(self, rows: Floats, targets: Floats, votes: Floats, factors: Floats, degree: int) -> None:
        # Measured from the strongest voter, no spread is exactly 0, and a large offset costs no precision.
        each, strongest = np.arange(len(votes)), votes.argmax(-1)
        self._origin, self._base = rows[:, each, strongest, None], targets[each, strongest, None]
        self._factors, self._degree = factors[:, None, None], degree
        self._votes = votes / votes[each, strongest, None]
        self._votes[self._votes < NO_WEIGHT] = 0
        self._offsets, self._rises = (rows - self._origin) * self._factors, targets - self._base

    def at(self, queries: Floats) -> Floats:
        """Each query's value: by the normal equations, or by `along` where those cannot be trusted."""
        with np.errstate(all="ignore"):
            terms = terms_of(self._offsets, self._degree)
            columns = np.concatenate([terms, self._rises[None]])
            sums = (terms * self._votes).transpose(1, 0, 2) @ columns.transpose(1, 2, 0)
            at_query = terms_of((queries[..., None] - self._origin) * self._factors, self._degree)[..., 0]
        rises, sound = solve_normal_equations(sums.transpose(1, 2, 0), at_query)
        values = self._base[:, 0] + rises
        if not sound.all():
            values[~sound] = self.along(queries[:, ~sound, None], ~sound)[:, 0]
        return values

    def along(self, positions: Floats, chosen: Mask | slice = slice(None)) -> Floats:
        """Returns the chosen least-norm fits at their `positions`: (variables, chosen, positions)."""
        votes, rises = self._votes[chosen], self._rises[chosen]
        offsets = self._offsets[:, chosen] * (votes > 0)
        center, unit = weighted_mean(offsets, votes)[..., None], _unit(offsets, self._degree)
        terms = terms_of((offsets - center) / unit, self._degree)[1:]
        term_means, mean = weighted_mean(terms, votes)[..., None], weighted_mean(rises, votes)[:, None]
        roots = np.sqrt(votes)
        slopes = _least_norm(np.moveaxis((terms - term_means) * roots, 0, -1), (rises - mean) * roots)
        with np.errstate(all="ignore"):
            at = ((positions - self._origin[:, chosen]) * self._factors - center) / unit
            # Out where a power would overflow, the polynomial is continued level.
            reach = LARGEST_NUMBER ** (1 / self._degree)
            at_terms = terms_of(at.clip(-reach, reach), self._degree)[1:] - term_means
            values = self._base[chosen] + mean + np.einsum("qt,tqp->qp", slopes, at_terms)
        return np.nan_to_num(values).clip(-LARGEST_NUMBER, LARGEST_NUMBER)


def solve_normal_equations(sums: Floats, at_query: Floats, floor: float = 0.0) -> tuple[Floats, Mask]:
    """Each fit's value at its query, and whether the terms were independent enough to trust it.

    `sums` is (terms, terms + 1, queries): the weighted sum of each term times each term, then times the
    target. Gaussian elimination runs on all queries at once, which is far quicker than a solver for each.
    Sums under `floor` are not trusted either.
    """
    count = len(sums)
    table = np.concatenate([sums, at_query[:, None]], 1)
    squares = table[range(count), range(count)]
    least = CLEARLY_NEW * squares + max(floor, math.sqrt(NO_WEIGHT))
    least[1:] += FLAT**2 / CLEARLY_NEW * squares[1:].max(0, initial=0)
    values, sound = np.zeros(sums.shape[-1]), np.ones(sums.shape[-1], bool)
    with np.errstate(all="ignore"):
        for term in range(count):
            pivot, rest = table[term, term], table[term, term + 1 :]
            sound &= pivot > least[term]
            shares = rest / pivot
            values += shares[-2] * rest[-1]
            table[term + 1 :, term + 1 :] -= rest[:-2, None] * shares
    return values, sound & (np.abs(values) < LARGEST_NUMBER)


def _unit(offsets: Floats, degree: int) -> Floats:
    """1, unless the neighbors are so far apart or so close that one power would hide or overflow another."""
    radius = np.abs(offsets).max((0, 2))[:, None]
    least, most = POWER_RATIOS ** (1 / max(degree - 1, 1))
    return np.where(radius > 0, radius / radius.clip(least, most), 1)


def _least_norm(design: Floats, targets: Floats) -> Floats:
    """Returns the least-squares slopes of least norm, (queries, terms), for (queries, neighbors, terms)."""
    size = np.abs(design).max((1, 2))[:, None]
    size[size == 0] = 1
    design = design / size[..., None]
    _, singular, right = np.linalg.svd(design, full_matrices=False)
    kept = singular > FLAT * singular[:, :1]
    inverse_squares = np.divide(1, singular**2, out=np.zeros_like(singular), where=kept)
    slopes = np.zeros((len(design), design.shape[2]))
    # The left singular vectors would lose rows of tiny weight to rounding. Going round again, on what is
    # left to explain, wins back the digits that doing without them costs.
    for _ in range(3):
        pull = np.einsum("qmt,qm->qt", design, targets - np.einsum("qmt,qt->qm", design, slopes))
        slopes += np.einsum("qst,qs->qt", right, np.einsum("qst,qt->qs", right, pull) * inverse_squares)
    with np.errstate(over="ignore"):
        return slopes / size
