"""How far a query or a row lies from the table's rows. Nothing learned from the targets takes part."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.queries import Queries
from knn_desktop.engine.data.samples import sample_of
from knn_desktop.engine.distance_terms import distance_terms
from knn_desktop.engine.evaluation.groups import held_out_groups, why_unscorable
from knn_desktop.engine.evaluation.leave_one_out import visit_rows
from knn_desktop.engine.knn.neighbors import Neighbors, with_ties
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask
from knn_desktop.engine.runtime.cache import WeakCache
from knn_desktop.engine.runtime.progress import Progress, no_progress, stage
from knn_desktop.engine.search.index import nearest
from knn_desktop.engine.uncertainty.calibration_rows import MOST_KEPT, blank_patterns, blanked

NEIGHBORS = 5
NEARLY_ALL = 0.99
FEWEST_ROWS = 20
"""With fewer, the table is too small to say what is unlike it."""
REFERENCE_ROWS = 2000

_PLAIN = WeakCache[Predictor]()
_LIMITS = WeakCache[float](MOST_KEPT)


def plain_model(model: Predictor) -> Predictor:
    """Returns the model with its distance as the user set it, where every labeled row is a neighbor.

    A learned space can flatten just the direction in which a query is strange.
    """

    def make() -> Predictor:
        settings = replace(model.settings.unlearned(), k=NEIGHBORS, weighting="uniform", degree=0)
        return model.with_settings(settings)

    return _PLAIN.get(model, make)


def mean_distances(neighbors: Neighbors, k: int = NEIGHBORS) -> Floats:
    """Returns each query's mean distance to its k nearest rows, or to all if there are fewer."""
    is_short = np.isinf(neighbors.kth_distance(k))
    shares = np.where(is_short, np.isfinite(neighbors.distances), neighbors.shares(k))
    shares = shares * (1 if neighbors.counts is None else neighbors.counts)
    with np.errstate(invalid="ignore"):
        return (np.where(shares > 0, neighbors.distances, 0) * shares).sum(-1) / shares.sum(-1)


def query_distances(plain: Predictor, queries: Points, progress: Progress, k: int = NEIGHBORS) -> Floats:
    """Returns the `mean_distances` of points that are not rows; NaN for one that shares no attribute."""
    found = np.empty(len(queries))

    def keep(chosen: Ints, neighbors: Neighbors) -> None:
        found[chosen] = mean_distances(neighbors, k)

    plain.index.visit(queries, k, partial(nearest, k), keep, progress)
    return np.where(plain.can_answer(queries), found, np.nan)


def row_distances(
    plain: Predictor,
    rows: Ints,
    asked: Dataset,
    progress: Progress,
    depth: int = NEIGHBORS,
    also: Callable[[Ints, Neighbors], None] = lambda positions, neighbors: None,
) -> Floats:
    """Returns the `mean_distances` of labeled rows, each held out. `also` is shown `depth` neighbors."""
    if plain.data.target is None:
        # A row is its own nearest neighbor, at no distance.
        count = min(NEIGHBORS + 1, len(plain.voting_rows))
        return query_distances(plain, plain.space.table_points(asked), progress, count) * count / (count - 1)
    found = np.empty(len(rows))

    def keep(positions: Ints, neighbors: Neighbors) -> None:
        found[positions] = mean_distances(neighbors)
        also(positions, neighbors)

    groups = held_out_groups(plain)
    visit_rows(
        plain, rows, depth, lambda b: keep(b.positions, b.without_copies), groups, progress, None, asked
    )
    return found


def unlike_anything(model: Predictor, queries: Queries, progress: Progress = no_progress) -> Mask:
    """Returns which queries are farther from the table than 99% of its own rows, given the same blanks."""
    plain = plain_model(model)
    points = plain.space.query_points(queries)
    limits, groups = np.full(len(points), np.inf), list(blank_patterns(points))
    for number, (chosen, patterns) in enumerate(groups):
        limits[chosen] = _limit(plain, patterns, stage(stage(progress, 0, 2), number, len(groups)))
    return query_distances(plain, points, stage(progress, 1, 2)) > with_ties(limits)


def is_unlike(plain: Predictor, query: Points, own_row: int | None, progress: Progress) -> bool:
    """The same for one point of a `plain_model`, to which `own_row` is no neighbor."""
    if not len(vote := plain.explain_point(query, own_row)):
        return False
    ((_, patterns),) = blank_patterns(query)
    distance = np.average(vote.distances, weights=vote.shares)
    return bool(distance > with_ties(np.array(_limit(plain, patterns, progress))))


def oddest_attribute(model: Predictor, row: int) -> tuple[Column, Ints] | None:
    """Returns the attribute with the largest share of the distances from a row to its nearest others,
    and those rows."""
    plain, point = plain_model(model), plain_model(model).points_of(np.array([row]))
    if len(plain.space.columns) < 2 or not len(vote := plain.explain_point(point, row)):
        return None
    terms = distance_terms(plain, point, vote.rows[:NEIGHBORS])
    shares = np.nan_to_num(terms.shares).sum(1)
    return (terms.columns[shares.argmax()], vote.rows[:NEIGHBORS]) if shares.any() else None


def _limit(plain: Predictor, patterns: Mask, progress: Progress) -> float:
    """Returns the distance that nearly all the rows are within, given these blanks."""

    def measure() -> float:
        rows, asked = blanked(plain, sample_of(plain.scored_rows, REFERENCE_ROWS), patterns)
        if len(rows) < FEWEST_ROWS or why_unscorable(plain.data):
            return np.inf
        return float(np.nanquantile(row_distances(plain, rows, asked, progress), NEARLY_ALL, method="higher"))

    return _LIMITS.get(plain.space, measure, (patterns.tobytes(), plain.settings.copies_together))
