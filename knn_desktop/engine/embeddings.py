"""Plain coordinates for a metric, in which a p-norm never overstates its distance.

The fast searches work in these, and only to shortlist: every answer is ranked by the metric itself.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from knn_desktop.engine.arrays import Floats

if TYPE_CHECKING:
    from knn_desktop.engine.pairs import Points
    from knn_desktop.engine.space import Space

MOST_STATES = 32
"""A category with more states shares coordinates among them, which can only understate a distance."""
LARGEST_POWER = 10
"""Higher powers could overflow; the largest difference is then a close lower bound."""


@dataclass(frozen=True)
class Embedding:
    p: float
    coordinates: Callable[[Points, bool], Floats]
    """(points, dimensions), of rows or, if the flag is set, of queries. NaN in a query's gaps."""
    distance: Callable[[Floats], Floats] = lambda gaps: gaps
    """The least distance that a gap between coordinates can stand for."""


def stretched(space: Space) -> Embedding | None:
    """Minkowski: scaled numbers, and one coordinate for each state of a category."""
    return _linear(space, lambda points: space.scaled(points) * space.stretch[space.numbers, None])


def whitened(space: Space) -> Embedding | None:
    def numbers(points: Points) -> Floats:
        scaled = space.scaled(points) * space.stretch[space.numbers, None]
        scaled[space.measures] = space.whitening() @ scaled[space.measures]
        return scaled

    return _linear(space, numbers)


def averaged(space: Space) -> Embedding | None:
    """Gower is Manhattan over Σ w, as long as every attribute counts for every pair."""
    manhattan = stretched(space)
    if manhattan is None or space.of_kind("asymmetric").any() or space.rows.gaps is not None:
        return None
    return Embedding(1, manhattan.coordinates, lambda gaps: gaps / space.state_weights.sum())


def on_sphere(space: Space) -> Embedding | None:
    """Cosine is half the squared gap between unit vectors."""
    if space.of_kind("text").all():
        return None

    def coordinates(points: Points, as_queries: bool) -> Floats:
        unit, _ = space.unit_vectors(points.values, points.gaps if as_queries else None)
        return _with_states(space, unit[space.numbers], points, unit[space.categories], 2, as_queries)

    # The 1e-12 that the metric rounds to 0 comes off the bound too.
    return Embedding(2, coordinates, lambda gaps: np.maximum(gaps, 0) ** 2 / 2 - 1e-12)


def _linear(space: Space, numbers: Callable[[Points], Floats]) -> Embedding | None:
    if space.of_kind("text").any():
        return None
    p = space.p if space.p <= LARGEST_POWER else math.inf
    # A mismatch shows in two coordinates, which share its cost.
    heights = space.stretch[space.categories, None] / 2 ** (1 / p)
    return Embedding(
        p, lambda points, as_queries: _with_states(space, numbers(points), points, heights, p, as_queries)
    )


def _with_states(
    space: Space, numbers: Floats, points: Points, heights: Floats, p: float, as_queries: bool
) -> Floats:
    """The numbers, then the categories one-hot at these heights, as (points, dimensions).

    A row's missing category, and a query's unseen one, must differ from everything. The first is one more
    state, and the second goes into a last coordinate that no row has.
    """
    codes, gaps = points.values[space.categories], points.gaps if as_queries else None
    if gaps is not None:
        numbers = np.where(gaps[space.numbers], np.nan, numbers)
    if not len(codes):
        return numbers.T
    blocks, unmatched = [numbers], np.zeros(codes.shape)
    for place, column in enumerate(space.columns[space.categories]):
        levels = len(column.levels or ())
        seen = np.isin(codes[place], np.arange(levels))
        states = min(levels, MOST_STATES)
        state = np.where(seen, codes[place] % MOST_STATES, -1 if as_queries else states)
        blocks.append((state == np.arange(states + bool(column.missing))[:, None]) * heights[place])
        unmatched[place] = (~seen & as_queries) * heights[place]
        if gaps is not None:
            lacking = gaps[space.categories][place]
            blocks[-1][:, lacking], unmatched[place, lacking] = np.nan, 0
    return np.vstack([*blocks, np.linalg.norm(unmatched, p, axis=0)]).T
