"""The whole curve of the error: k up to n, with the true and the Bayes error where the source is known."""

from dataclasses import replace
from functools import partial

import numpy as np

from knn_desktop.engine.evaluation.all_k import answers_by_k, outcomes_of
from knn_desktop.engine.evaluation.curves import Curve, k_curve, usual_ks
from knn_desktop.engine.evaluation.scores import shares_scored
from knn_desktop.engine.experiments.samples import TestRows
from knn_desktop.engine.knn.neighbors import Neighbors, with_ties
from knn_desktop.engine.knn.predict import vote
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.engine.search.index import nearest
from knn_desktop.engine.synthetic.tables import source_of

MOST_NEIGHBORS = 1_000_000
"""Of all the scored rows together."""
K_RATIO = 1.2
"""Between one k and the next, past those that Best tries."""
MOST_WEIGHED = 20_000_000
"""Test rows × voters × widths."""


def whole_k_curve(model: Predictor, progress: Progress = no_progress, most_rows: int | None = None) -> Curve:
    """The curve at the usual ks, and on from there in ever wider steps: to all the other rows if that is
    affordable. Its best k is still the best of the usual ones."""
    usual, scored = usual_ks(model), min(len(model.scored_rows), most_rows or len(model.data))
    last = min(len(model.voting_rows) - 1, MOST_NEIGHBORS // max(scored, 1))
    ks = usual.tolist()
    while ks[-1] < last:
        ks.append(min(round(ks[-1] * K_RATIO), last))
    return replace(k_curve(model, ks, progress, most_rows), choices=len(usual))


def with_truth(curve: Curve, model: Predictor, progress: Progress = no_progress) -> Curve:
    """For a generated table, the curve with its scores on fresh rows, and the Bayes rule's if it is known."""
    if source_of(model.data) is None:
        return curve
    test, key = TestRows.fresh(model), "accuracy" if curve.is_accuracy else curve.key
    if test.bayes_error is not None and key in ("accuracy", "rmse"):  # fresh classes are of equal size
        curve = replace(curve, bayes=1 - test.bayes_error if curve.is_accuracy else test.bayes_error)
    depth = int(curve.values[-1]) if curve.setting == "k" else model.k
    if depth is None and len(test.rows) * len(model.voting_rows) * len(curve.values) > MOST_WEIGHED:
        return curve
    return replace(curve, true=_scores_on(test, curve, model, depth, progress))


def _scores_on(
    test: TestRows, curve: Curve, model: Predictor, depth: int | None, progress: Progress
) -> Floats:
    outcomes, shares_of = np.empty((len(test.rows), len(curve.values))), shares_scored(model)

    def keep(chosen: Ints, found: Neighbors) -> None:
        if curve.setting == "k":
            outcomes[chosen] = answers_by_k(found, model.settings, curve.values, shares_of)
            return
        for index, width in enumerate(curve.values.tolist()):
            outcomes[chosen, index] = outcomes_of(
                vote(found, replace(model.settings, width=width)), shares_of
            )

    queries = model.located(model.space.query_points(test.rows))
    model.index.visit(queries, depth, partial(nearest, depth), keep, progress, with_ties)
    if curve.is_accuracy:
        return np.array([1 - test.error_of(model.levels[each.astype(np.intp)]) for each in outcomes.T])
    target = test.rows.require_target()
    truth = target.recoded(np.argsort(model.levels).astype(float)) if target.levels else target.values
    return curve.measure.from_sums(curve.measure.sums(outcomes, truth, model.positive, np.ones(len(truth))))
