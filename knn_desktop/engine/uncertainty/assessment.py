"""How far to trust the vote for one query."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from knn_desktop.engine.knn.explanation import Explanation
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.progress import Progress, no_progress, stage
from knn_desktop.engine.uncertainty.intervals import has_intervals, interval_of_vote
from knn_desktop.engine.uncertainty.remoteness import is_unlike, plain_model


class Assessment(NamedTuple):
    model: Predictor
    interval: tuple[float, float] | None
    """At the level of the model's settings. None for classes, or with too few rows."""
    is_unlike: bool


def assess(
    model: Predictor,
    point_in: Callable[[Predictor], Points],
    vote: Explanation,
    own_row: int | None = None,
    progress: Progress = no_progress,
) -> Assessment:
    """Returns the interval of one query's `vote`, and whether the query is unlike anything known.

    `point_in` gives it as a point of any model of this table. Its `own_row`, if any, is no neighbor.
    """
    interval = None
    if has_intervals(model) and len(vote):
        lower, upper = interval_of_vote(model, point_in(model), vote, stage(progress, 0, 2))
        interval = None if np.isnan(lower) else (lower, upper)
    plain = plain_model(model)
    return Assessment(model, interval, is_unlike(plain, point_in(plain), own_row, stage(progress, 1, 2)))
