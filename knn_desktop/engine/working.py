"""How a distance comes about: each attribute's part in it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints
from knn_desktop.engine.column import FLAG_KINDS, Column
from knn_desktop.engine.knn.decision import TIE
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.model import Model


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


class PresenceCounts(NamedTuple):
    """The 2 × 2 table of two rows' binary attributes."""

    both: int
    first_only: int
    second_only: int
    neither: int


def working_of(model: Model, query: Points, rows: Ints) -> Working:
    """`query` is one point of the model's space."""
    metric = model.search_space
    pairs = metric.pairs(metric.located(query), metric.located(model.points_of(rows)))
    found, order = metric.metric.terms(pairs), np.argsort(metric.order)
    counted = pairs.given(np.array(np.broadcast_to(found.counted, found.differences.shape)))[order, 0]
    differences = np.where(counted, np.abs(found.differences[order, 0], dtype=float), np.nan)
    # Each term is a root to the power p.
    stretch = 0.5**0.5 if metric.metric.is_angular else metric.stretch[order, None]
    roots = differences if found.is_weighted else differences * stretch
    # Relative to the largest, no power can overflow.
    relative = np.nan_to_num(roots)
    relative /= np.where(relative.any(0), relative.max(0), 1)
    if metric.p == np.inf:
        terms, relative = roots, (relative >= 1 - TIE) * 1.0
    else:
        with np.errstate(over="ignore"):
            terms, relative = roots**metric.p, relative**metric.p
    return Working(
        [metric.columns[index] for index in order],
        roots / stretch,
        terms,
        None if found.divisors is None else found.divisors[0],
        np.where(counted, relative / np.maximum(relative.sum(0), 1), np.nan),
        found.distances[0],
    )


def presence_counts(model: Model, first: int, second: int) -> PresenceCounts:
    """Over the binary attributes that both rows have. Jaccard takes numbers for binary too."""
    kinds = (*FLAG_KINDS, *model.space.metric.skips_absent)
    cells = np.array([c.values[[first, second]] for c in model.space.columns if c.kind in kinds])
    cells = cells.reshape(-1, 2)
    a, b = (cells[~np.isnan(cells).any(1)] != 0).T
    return PresenceCounts(*(int(chosen.sum()) for chosen in (a & b, a & ~b, ~a & b, ~a & ~b)))
