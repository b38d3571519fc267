"""Each labeled row predicted from all the others."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints
from knn_desktop.engine.errors import InputError, Progress, unwatched
from knn_desktop.engine.neighborhood import Neighborhood
from knn_desktop.engine.settings import check_k

if TYPE_CHECKING:
    from knn_desktop.engine.model import Model


def leave_one_out_scores(model: Model, ks: Sequence[int | None], progress: Progress = unwatched) -> Floats:
    """Accuracy, or RMSE, for each k, from one search. The scales stay as fitted on all labeled rows."""
    model.require_target()
    for k in ks:
        if k is not None:
            check_k(k)
    others = len(model.data.labeled) - 1
    if others < 1:
        raise InputError("Leave-one-out needs at least two labeled rows.")
    sizes = [min(k or others, others) for k in ks]
    sites = model.index.sites
    losses: list[list[Floats]] = []

    def score(chosen: Ints, found: Neighborhood) -> None:
        points, truth = sites.points.take(chosen), sites.targets[chosen]
        copies = np.ones(len(chosen)) if sites.counts is None else sites.counts[chosen]
        errors = (model.answer(points, found, k) - truth for k in sizes)
        losses.append([copies @ (error != 0 if model.data.has_classes else error**2) for error in errors])

    model.index.visit(sites.points, max(sizes, default=1), score, np.arange(len(sites)), progress)
    loss = np.sum(losses, axis=0)
    return (
        (len(sites.rows) - loss) / len(sites.rows)
        if model.data.has_classes
        else np.sqrt(loss / len(sites.rows))
    )
