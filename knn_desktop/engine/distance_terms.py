"""What makes rows near or far: each attribute's term in a distance, and the nearest unlike neighbor."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from knn_desktop.engine.data.column import FLAG_KINDS, Column
from knn_desktop.engine.knn.decision import TIE
from knn_desktop.engine.knn.explanation import Explanation
from knn_desktop.engine.knn.fitted_metric import FittedMetric
from knn_desktop.engine.knn.learned.auto_map import TREND
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.learned_metrics import AutoMetric
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import TINY, Floats, Ints
from knn_desktop.engine.runtime.progress import Progress, no_progress


@dataclass(frozen=True, eq=False)
class DistanceTerms:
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
    trend_shares: Floats | None = None
    """After Auto, the share of each distance that is the trend's. `terms` spread it over the attributes."""
    vectors: Floats | None = None
    """For cosine, the scaled and weighted cells, with the query's first: (attributes, 1 + rows)."""
    products: Floats | None = None
    """For cosine, the terms of the dot product."""


class Standardized(NamedTuple):
    """How the scaling turns cells into z = (cell − center) / spread. NaN for what it does not scale."""

    centers: Floats
    spreads: Floats
    scores: Floats
    """(attributes, points)."""


class PresenceCounts(NamedTuple):
    """The 2 × 2 table of two rows' binary attributes."""

    both: int
    first_only: int
    second_only: int
    neither: int


def distance_terms(model: Predictor, query: Points, rows: Ints) -> DistanceTerms:
    """Returns each attribute's part in the distances from one point of the model's space to these rows."""
    space = model.search_space
    if isinstance(space, AutoMetric):
        return _by_attribute(space, query, rows)
    return _terms(space, space.located(query), space.located(model.points_of(rows)))


def _terms(space: FittedMetric, query: Points, rows: Points) -> DistanceTerms:
    pairs = space.pairs(query, rows)
    found, order = space.metric.terms(pairs), np.argsort(space.order)
    counted = pairs.given(np.array(np.broadcast_to(found.counted, found.differences.shape)))[order, 0]
    differences = np.where(counted, np.abs(found.differences[order, 0], dtype=float), np.nan)
    # Each term is a root to the power p.
    stretch = 0.5**0.5 if space.metric.is_angular else space.stretch[order, None]
    roots = differences if found.is_weighted else differences * stretch
    # Relative to the largest, no power can overflow.
    relative = np.nan_to_num(roots)
    relative /= np.where(relative.any(0), relative.max(0), 1)
    if space.p == np.inf:
        terms, relative = roots, (relative >= 1 - TIE) * 1.0
    else:
        with np.errstate(over="ignore"):
            terms, relative = roots**space.p, relative**space.p
    breakdown = DistanceTerms(
        [space.columns[index] for index in order],
        roots / stretch,
        terms,
        None if found.divisors is None else found.divisors[0],
        np.where(counted, relative / np.maximum(relative.sum(0), 1), np.nan),
        found.distances[0],
    )
    if not space.metric.is_angular:
        return breakdown
    vectors = space.vectors(np.hstack([query.values, rows.values]))
    if query.gaps is not None:
        vectors[query.gaps[:, 0]] = 0
    with np.errstate(over="ignore"):
        products = vectors[:, :1] * vectors[:, 1:]
    products[space.categories] *= query.values[space.categories] == rows.values[space.categories]
    return replace(breakdown, vectors=vectors[order], products=products[order])


def standardized(model: Predictor, points: Points) -> Standardized:
    """Returns the points' scaled measures, with the attributes in the table's order."""
    space, measures = model.space, model.space.measures
    centers, spreads = np.full((2, len(space.columns)), np.nan)
    scores = np.full(points.values.shape, np.nan)
    factors = np.where(space.factors[measures] > 0, space.factors[measures], np.nan)
    spreads[measures], centers[measures] = 1 / factors, space.means[measures]
    if space.metric.is_angular:  # angles are seen from the origin
        centers[measures] = 0
    elif model.settings.scaling_in_use == "range":
        centers[measures] = np.fmin.reduce(space.rows.values[measures], 1, initial=np.inf)
    scores[measures] = (points.values[measures] - centers[measures, None]) * factors[:, None]
    order = np.argsort(space.order)
    return Standardized(centers[order], spreads[order], scores[order])


def _by_attribute(space: AutoMetric, query: Points, rows: Ints) -> DistanceTerms:
    """Returns the terms of Auto's coordinates, added up by attribute. The trend's is divided among the
    attributes by how far each moves it between the query and the row."""
    source, auto, points = space.source, space.auto, space.source.table_points(space.source.data, rows)
    _, located, measuring = next(space.parts(space.located(query)))
    axes = _terms(measuring, located, measuring.table_points(measuring.data, rows))
    is_trend = auto.sources == TREND
    cells = space.learned.cells(source, query)
    (lacking,), _ = auto.lacking(cells)
    steps = auto.basis.terms(cells) - auto.basis.terms(space.learned.cells(source, points))
    # A term of several attributes is shared evenly.
    needs = auto.basis.needs / np.maximum(auto.basis.needs.sum(1, keepdims=True), 1)
    slopes = auto.refit(lacking)[:, is_trend]
    moves = np.array([np.linalg.norm(steps * own @ slopes, axis=1) for own in needs.T])
    moves = np.where(moves.any(0), moves, ~lacking[:, None])
    spread = np.zeros((len(moves), len(auto.sources), len(rows)))
    spread[:, is_trend] = (moves / np.maximum(moves.sum(0), TINY))[:, None]
    plain = _terms(source, query, points)
    indices = {column.name: index for index, column in enumerate(plain.columns)}
    terms, shares = np.full((2, *plain.terms.shape), np.nan)
    for number in set(auto.basis.inputs[~lacking].tolist()):
        parts = spread[auto.basis.inputs == number].sum(0) + (auto.sources == number)[:, None]
        index = indices[space.learned.inputs[number].name]
        terms[index], shares[index] = (np.nansum(each * parts, 0) for each in (axes.terms, axes.shares))
    differences = np.where(np.isnan(terms), np.nan, np.nan_to_num(plain.differences))
    trend_shares = np.nansum(axes.shares[is_trend], 0)
    return DistanceTerms(
        plain.columns, differences, terms, axes.divisors, shares, axes.distances, trend_shares
    )


def vote_shares(vote: Explanation, model: Predictor) -> Floats:
    """Returns each voter's share of the whole vote, after any balancing of the classes."""
    votes = vote.votes
    if model.decision:
        votes = model.decision.weighted(votes, model.targets[vote.rows].astype(np.intp))
    return votes / (votes.sum() or 1)


def majority_size(shares: Floats) -> int:
    """Returns how few of the voters hold more than half of the vote."""
    return int(np.sort(shares)[::-1].cumsum().searchsorted(0.5 * (1 + TIE))) + 1


def presence_counts(model: Predictor, first: int, second: int) -> PresenceCounts:
    """Returns two rows' counts over the binary attributes that both have; for Jaccard, over numbers too."""
    kinds = (*FLAG_KINDS, *model.space.metric.skips_absent)
    cells = np.array([c.values[[first, second]] for c in model.space.columns if c.kind in kinds])
    cells = cells.reshape(-1, 2)
    a, b = (cells[~np.isnan(cells).any(1)] != 0).T
    return PresenceCounts(*(int(chosen.sum()) for chosen in (a & b, a & ~b, ~a & b, ~a & ~b)))


def nearest_unlike_neighbor(
    model: Predictor,
    query: Points,
    class_name: str,
    own_row: int | None = None,
    progress: Progress = no_progress,
) -> int | None:
    """The nearest voting row that is not of this class, and the first among equals; None if there is none."""
    rows = model.voting_rows
    rows = rows[(model.targets[rows] != model.class_names.index(class_name)) & (rows != own_row)]
    if not len(rows) or not model.can_answer(query)[0]:
        return None
    _, query, space = next(model.search_space.parts(model.located(query)))
    distances, size = np.empty(len(rows)), space.block_size(1)
    for start in range(0, len(rows), size):
        progress(start / len(rows))
        block = space.labeled_points(rows[start : start + size])
        distances[start : start + size] = space.distances(query, block)[0]
    nearest = distances.min()
    return int(rows[np.argmax(distances <= nearest * (1 + TIE))]) if nearest < np.inf else None
