"""Choosing the local fit, and seeing one."""

from dataclasses import replace

import numpy as np

from knn_desktop.engine.data.column import SCALED_KINDS
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.knn import local_fit
from knn_desktop.engine.knn.explanation import Explanation
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.maps.per_pixel import map_points
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats

ROWS_PER_TERM = 3
"""A fit with barely more rows than terms is wild."""
MOST_DRAWN_VOTERS = 20_000


def with_degree(data: Dataset, settings: Settings, degree: int) -> Settings:
    """Returns the settings with this degree, and k raised to suit its terms. Refuses too many terms."""
    settings = replace(settings, degree=degree)
    if not (degree and data.has_values):
        return settings
    terms = local_fit.count_terms(_variables(data, settings), degree)
    return settings if settings.k is None else replace(settings, k=max(settings.k, ROWS_PER_TERM * terms))


def is_local_net(settings: Settings) -> bool:
    space = settings.learned_space
    return (
        settings.degree == 1
        and space is not None
        and [layer.activation for layer in space.layers] == ["tanh"]
    )


def local_curve(model: Predictor, vote: Explanation, xs: Floats) -> Floats:
    """The fit that gave one query its value, read along a table's only attribute, in coordinates."""
    space, target = model.search_space, model.require_target()
    if model.settings.degree == 0 or space.measures.stop == 0:
        return target.coordinates_of(np.full(len(xs), float(vote.prediction)))
    some = slice(None, None, len(vote) // MOST_DRAWN_VOTERS + 1)
    rows = vote.rows[some]
    voters, positions = (
        space.measures_of(space.located_rows(points).values)[:, None]
        for points in (model.points_of(rows), map_points(model, xs, xs))
    )
    factors, degree = space.factors[space.measures], model.settings.degree
    fit = local_fit.LocalFit(voters, target.coordinates[None, rows], vote.votes[None, some], factors, degree)
    return fit.along(positions)[0]


def _variables(data: Dataset, settings: Settings) -> int:
    if learned := settings.in_force_on(data).learned_space:
        return learned.dimensions
    weighted = zip(data.attributes, settings.weights_for(data), strict=True)
    return sum(column.kind in SCALED_KINDS for column, weight in weighted if weight)
