"""Plain coordinates for a metric, in which a p-norm never overstates its distance.

The fast searches work in these, and only to shortlist: every answer is ranked by the metric itself.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.knn.fitted_metric import FittedMetric
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.runtime.arrays import Floats

MOST_STATES, SHARED_COORDINATES = 32, 16
"""A category with more states shares a few coordinates among them, which can only understate a distance."""
LARGEST_POWER = 10
"""Higher powers could overflow; the largest difference is then a close lower bound."""


@dataclass(frozen=True)
class Embedding:
    p: float
    coordinates: Callable[[Points, bool], Floats]
    """(points, dimensions), of rows or, if the flag is set, of queries. NaN in a query's gaps."""
    distance: Callable[[Floats], Floats]
    """The least distance that a gap between coordinates can stand for."""


def embedding_of(space: FittedMetric) -> Embedding | None:
    """Returns None if the metric has no such coordinates on this table."""
    metric, texts = space.metric, space.of_kind("text")
    if metric.is_angular:
        return None if texts.all() else _on_sphere(space)
    if not metric.is_norm or texts.any():
        return None
    # A mean is a sum over Σ w, as long as every attribute counts for every pair.
    if metric.averages and (space.of_kind(*metric.skips_absent).any() or space.rows.gaps is not None):
        return None
    p = space.p if space.p <= LARGEST_POWER else math.inf
    # A mismatch shows in two coordinates, which share its cost.
    heights = space.stretch[space.categories, None] / 2 ** (1 / p)

    def coordinates(points: Points, as_queries: bool) -> Floats:
        numbers = space.scaled(points) * space.stretch[space.numbers, None]
        if metric.whitens:
            numbers[space.measures] = space.whitened(numbers[space.measures])
        return _with_states(space, numbers, points, heights, p, as_queries)

    divisor = space.state_weights.sum() if metric.averages else 1
    return Embedding(p, coordinates, lambda gaps: gaps / divisor)


def hashed_categories(space: FittedMetric) -> int:
    """Returns how many categories have states that share coordinates."""
    return sum(len(column.levels or ()) > MOST_STATES for column in space.columns[space.categories])


def _on_sphere(space: FittedMetric) -> Embedding:
    """Returns the embedding for cosine, which is half the squared gap between unit vectors."""

    def coordinates(points: Points, as_queries: bool) -> Floats:
        unit, _ = space.unit_vectors(points.values, points.gaps if as_queries else None)
        return _with_states(space, unit[space.numbers], points, unit[space.categories], 2, as_queries)

    # The 1e-12 that the metric rounds to 0 comes off the bound too.
    return Embedding(2, coordinates, lambda gaps: np.maximum(gaps, 0) ** 2 / 2 - 1e-12)


def _with_states(
    space: FittedMetric, numbers: Floats, points: Points, heights: Floats, p: float, as_queries: bool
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
    for index, column in enumerate(space.columns[space.categories]):
        levels = len(column.levels or ())
        seen = np.isin(codes[index], np.arange(levels))
        states = levels if levels <= MOST_STATES else SHARED_COORDINATES
        state = np.where(seen, codes[index] % max(states, 1), -1 if as_queries else states)
        blocks.append((state == np.arange(states + bool(column.missing))[:, None]) * heights[index])
        unmatched[index] = (~seen & as_queries) * heights[index]
        if gaps is not None:
            lacking = gaps[space.categories][index]
            blocks[-1][:, lacking], unmatched[index, lacking] = np.nan, 0
    return np.vstack([*blocks, np.linalg.norm(unmatched, p, axis=0)]).T
