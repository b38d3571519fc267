"""Which attributes Auto keeps, and their terms. `X` is (rows, columns), and `Y` (rows, outputs)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from knn_desktop.engine.knn.learned.auto_map import RAMP, AttributeTerms
from knn_desktop.engine.runtime.arrays import Ints, Mask
from knn_desktop.engine.runtime.progress import Progress

MOST_ATTRIBUTES, MOST_TERMS, MOST_STATES = 150, 640, 64
LEADING = 30
"""So many attributes get a spline, may enter a product and may be coordinates."""
FOLDS = 20
"""Inside the method, for values that must not have seen their own row."""
KNOTS = np.sort(np.r_[np.linspace(0, 1, 9), 0.04, 0.96])
"""As quantiles."""
PRIOR_ROWS = 5
"""A state's mean target is shrunk as if it had so many more rows at the overall mean."""


def _describe(column: int, values: np.ndarray, nominal: bool) -> AttributeTerms:
    """Returns the terms that suit a column's values: none if the column is constant."""
    known, none = np.sort(values[~np.isnan(values)]), np.empty(0)
    levels, counts = np.unique(known, return_counts=True)
    gap_rate = 1 - len(known) / len(values) if 0 < len(known) < len(values) - 1 else 0.0
    found = AttributeTerms(column, none, none, none, 0.0, 1.0, True, gap_rate, np.zeros(1))
    if len(levels) == 2:
        found = replace(found, states=levels)
    elif len(levels) > 2 and nominal:
        commonest = np.argsort(-counts, kind="stable")[:MOST_STATES]
        found = replace(found, states=levels[commonest[counts[commonest] > 1]])
    elif len(levels) > 2:
        knots = np.unique(np.quantile(known, KNOTS, method="nearest"))
        knots = knots if len(knots) > 2 else levels[[0, len(levels) // 2, -1]]
        ranks = (known.searchsorted(knots) + known.searchsorted(knots, "right")) / 2 / len(known)
        deviation = np.std((known - known[0]) / np.ptp(known)) * np.ptp(known)  # Squares could underflow.
        found = replace(found, knots=knots, ranks=ranks, mean=known.mean(), deviation=deviation)
    center = found.terms(values).sum(1, dtype=float) / max(len(known), 1)
    if gap_rate:
        center[-1] = np.sqrt(2) * gap_rate
    return replace(found, center=center)


def target_encodings(
    X: np.ndarray, nominal: Mask, Y: np.ndarray, folds: Ints
) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """Yields, for each category with too many states for indicators, and each column of Y: the category's
    column, the lookup of its states' shrunken mean targets, and each row's value without its fold."""
    for column in np.flatnonzero(nominal):
        known = ~np.isnan(X[:, column])
        codes, states = np.unique(X[known, column], return_inverse=True)
        if len(codes) <= MOST_STATES:
            continue
        cells = states * FOLDS + folds[known]
        counts, counts_in_fold = np.bincount(states) + PRIOR_ROWS, np.bincount(cells)[cells]
        for y in (Y - Y.mean(0)).T:
            sums, sums_in_fold = np.bincount(states, y[known]), np.bincount(cells, y[known])[cells]
            values = np.full(len(X), np.nan)
            values[known] = (sums[states] - sums_in_fold) / (counts[states] - counts_in_fold)
            yield int(column), np.array([codes, sums / counts]), values


def choose_attributes(
    X: np.ndarray, nominal: Mask, Y: np.ndarray, progress: Progress
) -> tuple[AttributeTerms, ...]:
    """Returns as many attributes as MOST_TERMS allows, by their best term's correlation with Y."""
    scored, rows = [], slice(max(500, 10_000_000 // X.shape[1]))
    centered = (Y[rows] - Y[rows].mean(0)).astype(np.float32)
    for column in range(X.shape[1]):
        progress(column / X.shape[1])
        attribute = _describe(column, X[rows, column], nominal[column])
        if attribute.kinds:
            terms = attribute.terms(X[rows, column])
            explained = ((terms @ centered) ** 2).sum(1) / ((terms**2).sum(1) + 1e-9)
            scored.append((-explained.max(), column, attribute))
    ranked = [attribute for _, _, attribute in sorted(scored)[:MOST_ATTRIBUTES]]
    chosen = [_with_spline(attribute, rank < LEADING) for rank, attribute in enumerate(ranked)]
    terms_so_far = np.cumsum([len(attribute.kinds) for attribute in chosen])
    return tuple(chosen[: terms_so_far.searchsorted(MOST_TERMS, "right")])


def _with_spline(attribute: AttributeTerms, spline: bool) -> AttributeTerms:
    kept = spline | (np.array(attribute.kinds) != RAMP)
    return replace(attribute, has_spline=spline, center=attribute.center[kept])


def informative_gaps(gaps: Mask, Y: np.ndarray) -> Mask:
    """Returns, for each column of gaps, whether it is correlated with a column of Y by over 3.5 standard
    errors."""
    scores = gaps.T @ ((Y - Y.mean(0)) / (Y.std(0) + 1e-9))
    return (scores**2).max(1) > 3.5**2 * gaps.var(0) * len(Y) + 1e-9
