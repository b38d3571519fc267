"""How a distance comes about: each attribute's part in it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from knn_desktop.engine import metrics
from knn_desktop.engine.arrays import Floats, Ints, Mask
from knn_desktop.engine.column import FLAG_KINDS, Column
from knn_desktop.engine.model import Model
from knn_desktop.engine.neighborhood import TIE
from knn_desktop.engine.pairs import Pairs, Points


@dataclass(frozen=True, eq=False)
class Working:
    """One query against some rows. The tables are (attributes, rows), with NaN for what is left out."""

    columns: list[Column]
    """The attributes that have weight, in the table's order; or the axes of a learned space."""
    differences: Floats
    """δ, after scaling."""
    terms: Floats
    """What the metric adds up, such as w δ²."""
    divisors: Floats | None
    """For each row, the Σ w that a metric of averages divides by."""
    shares: Floats
    """Of the distance. A row's add up to 1, or to 0 if nothing differs."""
    distances: Floats


class Parts(NamedTuple):
    differences: Floats
    roots: Floats
    """The terms, before they are raised to `power`."""
    power: float = 1.0
    divisors: Floats | None = None


class PresenceCounts(NamedTuple):
    """The 2 × 2 table of two rows' binary attributes."""

    both: int
    first_only: int
    second_only: int
    neither: int


def working_of(model: Model, query: Points, rows: Ints) -> Working:
    """`query` is one point of the model's space."""
    space = model.search_space
    pairs = space.pairs(model.located(query), model.located(model.points_of(rows)))
    parts, order = PARTS[space.metric.distance](pairs), np.argsort(space.order)
    if pairs.left_out is not None:
        parts.roots[pairs.left_out] = np.nan
    roots = parts.roots[order, 0]
    # Relative to the largest, no power can overflow.
    relative = np.nan_to_num(roots)
    relative /= np.where(relative.any(0), relative.max(0), 1)
    if parts.power == np.inf:
        terms, relative = roots, (relative >= 1 - TIE) * 1.0
    else:
        with np.errstate(over="ignore"):
            terms, relative = roots**parts.power, relative**parts.power
    return Working(
        [space.columns[place] for place in order],
        np.where(np.isnan(roots), np.nan, parts.differences[order, 0]),
        terms,
        None if parts.divisors is None else parts.divisors[0],
        np.where(np.isnan(roots), np.nan, relative / np.maximum(relative.sum(0), 1)),
        space.metric.distance(pairs)[0],
    )


def presence_counts(model: Model, first: int, second: int) -> PresenceCounts:
    """Over the binary attributes that both rows have. Jaccard takes numbers for binary too."""
    kinds = (*FLAG_KINDS, *model.space.metric.skips_absent)
    cells = np.array([c.values[[first, second]] for c in model.space.columns if c.kind in kinds])
    cells = cells.reshape(-1, 2)
    a, b = (cells[~np.isnan(cells).any(1)] != 0).T
    return PresenceCounts(*(int(chosen.sum()) for chosen in (a & b, a & ~b, ~a & b, ~a & ~b)))


def _minkowski(pairs: Pairs) -> Parts:
    differences = np.abs(pairs.differences())
    return Parts(differences, differences * pairs.per_attribute(pairs.space.stretch), pairs.space.p)


def _mahalanobis(pairs: Pairs) -> Parts:
    """The symmetric whitening keeps each coordinate as close to its own attribute as any can."""
    space, differences = pairs.space, metrics.whitened(pairs, pairs.differences())
    return Parts(np.abs(differences), np.abs(differences) * pairs.per_attribute(space.stretch), 2)


def _cosine(pairs: Pairs) -> Parts:
    """δ is the gap between the unit vectors, and the halves of its squares add up to 1 − cos."""
    squares, has_zero = metrics.unit_gaps(pairs)
    squares[pairs.space.texts] = np.nan
    squares[:, has_zero] = np.nan
    return Parts(np.sqrt(squares), squares / 2)


def _hamming(pairs: Pairs) -> Parts:
    differ = pairs.differ().astype(float)
    return Parts(differ, differ * pairs.per_attribute(pairs.space.mismatch_weights))


def _averaged(
    pairs: Pairs, differences: Floats | Mask, counted: Mask, weights: Floats | None = None
) -> Parts:
    space = pairs.space
    terms = np.where(counted, differences * pairs.per_attribute(space.mismatch_weights), np.nan)
    weights = pairs.per_attribute(space.state_weights) if weights is None else weights
    return Parts(differences.astype(float), terms, 1, (weights * counted).sum(0))


def _matching(pairs: Pairs) -> Parts:
    return _averaged(pairs, pairs.differ(), pairs.known())


def _jaccard(pairs: Pairs) -> Parts:
    differ, absent, weights = metrics.presences(pairs)
    return _averaged(pairs, differ, pairs.known() & ~absent, weights)


def _gower(pairs: Pairs) -> Parts:
    absent = pairs.both_absent(pairs.space.of_kind(*pairs.space.metric.skips_absent))
    return _averaged(pairs, np.abs(pairs.differences()), pairs.known() & ~absent)


PARTS: dict[Callable[[Pairs], Floats], Callable[[Pairs], Parts]] = {
    metrics.minkowski: _minkowski,
    metrics.mahalanobis: _mahalanobis,
    metrics.cosine: _cosine,
    metrics.hamming: _hamming,
    metrics.matching: _matching,
    metrics.jaccard: _jaccard,
    metrics.gower: _gower,
}
