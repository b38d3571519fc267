"""The score against k, or against the kernel width, from one search."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from knn_desktop.engine.evaluation.all_k import answers_by_k, answers_by_width
from knn_desktop.engine.evaluation.duplicates import find_copies, holds_out_copies
from knn_desktop.engine.evaluation.folds import without_folds
from knn_desktop.engine.evaluation.groups import find_groups, require_scorable
from knn_desktop.engine.evaluation.leave_one_out import LeftOut, visit_rows
from knn_desktop.engine.evaluation.sampling import row_weights, scored_sample
from knn_desktop.engine.evaluation.scores import (
    Scored,
    baseline,
    scheme_name,
    shares_scored,
)
from knn_desktop.engine.knn.decision import TIE
from knn_desktop.engine.knn.measures import MEASURES, Measure
from knn_desktop.engine.knn.neighbors import Neighbors
from knn_desktop.engine.knn.settings import Settings, check_k
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints, unit_of
from knn_desktop.engine.runtime.progress import Progress, no_progress, stage

EVERY_K_TO = 50
LARGEST_K = 200
WIDTHS = 25

MOST_NEIGHBORS = 1_000_000
"""Of all the scored rows together."""
K_RATIO = 1.2
"""Between one k and the next, past those that Best tries."""
Answers = Callable[[Neighbors, Settings], np.ndarray]
"""Gives (queries, candidates): each query's answer, or scored probability, under each candidate setting."""


@dataclass(frozen=True, eq=False)
class Curve(Scored):
    """It has one score for each of `values`."""

    setting: str
    """The field of Settings that varies: "k" or "width"."""
    values: np.ndarray
    training: Floats
    """With each row among its own neighbors."""
    left_out: Floats
    """As the headline score: common copies are left out together."""
    without_copies: Floats | None
    """With a row's copies left out too, if the table has some but `left_out` keeps them in."""
    copies: int
    holds_out_copies: bool
    """Whether `left_out` does."""
    scheme_name: str = "leave-one-out"
    """How `left_out` holds rows out."""
    choices: int | None = None
    """How many of the first `values` the best is chosen from; None for all."""
    true: Floats | None = None
    """On fresh rows from a generated table's source."""
    bayes: float | None = None
    """The best score that any model can expect, if it is known."""

    @property
    def fairest(self) -> Floats:
        return self.left_out if self.without_copies is None else self.without_copies

    @property
    def best(self) -> int | float:
        return self.values[best_index(self.fairest[: self.choices], self.measure.is_gain)].item()


def best_index(scores: Floats, is_gain: bool) -> int:
    """The last of the best, since a larger k or width is the smoother model."""
    losses = np.nan_to_num(-scores if is_gain else scores, nan=np.inf)
    return int(np.flatnonzero(losses <= losses.min() + TIE * abs(losses.min()))[-1])


def usual_ks(model: Predictor) -> Ints:
    """Every k to 50, and on a large table a few more, up to the root of its size."""
    others = max(len(model.voting_rows) - 1, 1)
    # Auto's kernel does the smoothing, so its k is large.
    top = min(others if model.settings.is_auto else math.isqrt(others), LARGEST_K)
    beyond = np.arange(EVERY_K_TO + 10, top + 1, 10)
    return np.concatenate([np.arange(1, min(EVERY_K_TO, others) + 1), beyond])


def usual_widths(model: Predictor) -> Floats:
    """Returns widths from well under the gap between neighbors to the size of the whole table."""
    distances = model.search_space.some_distances()
    sampled_share = len(distances) / len(model.data.labeled)
    distances = distances[distances > 0] if distances.any() else np.ones(1)
    low, high = np.quantile(distances, [0.01, 0.9])
    # A larger table has nearer neighbors than its sample.
    widths = np.geomspace(low / 10 * math.sqrt(sampled_share), high, WIDTHS)
    return np.unique([float(f"{width:.2g}") for width in widths])


def k_curve(
    model: Predictor,
    ks: Sequence[int] | None = None,
    progress: Progress = no_progress,
    most_rows: int | None = None,
) -> Curve:
    values = usual_ks(model) if ks is None else np.unique(_sizes(model, ks))

    def answers(neighbors: Neighbors, settings: Settings) -> np.ndarray:
        # At the k that Auto chose, each fold has its own choice, as in the headline score.
        own = values if settings.k is None else np.where(values == model.settings.k, settings.k, values)
        return answers_by_k(neighbors, settings, own, shares_scored(model))

    return _curve(model, "k", values, int(values[-1]), answers, progress, most_rows)


def whole_k_curve(model: Predictor, progress: Progress = no_progress, most_rows: int | None = None) -> Curve:
    """The curve at the usual ks, and on from there in ever wider steps: to all the other rows if that is
    affordable. Its best k is still the best of the usual ones."""
    usual, scored = usual_ks(model), min(len(model.scored_rows), most_rows or len(model.data))
    last = min(len(model.voting_rows) - 1, MOST_NEIGHBORS // max(scored, 1))
    ks = usual.tolist()
    while ks[-1] < last:
        # The steps shorten again toward the end, where the error rises fastest.
        ks.append(min(round(ks[-1] * K_RATIO), ks[-1] + math.ceil((last - ks[-1]) / 3)))
    return replace(k_curve(model, ks, progress, most_rows), choices=len(usual))


def width_curve(model: Predictor, progress: Progress = no_progress, most_rows: int | None = None) -> Curve:
    """Returns the score at each of the `usual_widths`, at the model's own k."""
    require_scorable(model.data)
    values = usual_widths(model)
    answers = partial(answers_by_width, widths=values, shares_of=shares_scored(model))
    return _curve(model, "width", values, model.k, answers, progress, most_rows)


def leave_one_out_scores(
    model: Predictor, ks: Sequence[int | None], progress: Progress = no_progress
) -> Floats:
    """The chosen score, or else plain accuracy or RMSE, for each k. Only the row or its group is left out,
    or the model's folds."""
    sizes = _sizes(model, ks)
    if not len(sizes):
        return np.empty(0)
    measure = MEASURES[replace(model.settings, balance=False).score_on(model.data)]

    def answers(block: LeftOut) -> np.ndarray:
        return answers_by_k(block.without_copies, block.settings, sizes, shares_scored(model))

    rows = scored_sample(model, None)
    return scores_of_rows(model, rows, int(sizes.max()), answers, model.data.groups, measure, progress)


def scores_of_rows(
    model: Predictor,
    rows: Ints,
    k: int | None,
    answers: Callable[[LeftOut], np.ndarray],
    originals: Ints | None,
    measure: Measure,
    progress: Progress,
) -> Floats:
    """Returns these rows' held-out scores, (…, candidates). `answers` gives (…, queries, candidates)."""
    weights = row_weights(model, rows, model.scored_rows, measure.weighs_classes)
    unit = 1.0 if measure.for_classes else unit_of(model.targets[model.scored_rows])
    truth = model.targets[rows] / unit
    blocks: dict[int, tuple[Ints, Floats]] = {}

    def sums_of(positions: Ints, outcomes: Floats) -> Floats:
        return measure.sums(outcomes / unit, truth[positions], model.positive, weights[positions])

    def keep(block: LeftOut) -> None:
        positions, outcomes = block.positions, answers(block)
        blocks[positions[0]] = positions, outcomes if measure.ranks_rows else sums_of(positions, outcomes)

    visit_rows(model, rows, k, keep, originals, progress)
    # In a fixed order, so that the rounding does not depend on which thread finished first.
    positions, parts = zip(*(blocks[first] for first in sorted(blocks)), strict=True)
    if measure.ranks_rows:
        return measure.from_sums(sums_of(np.concatenate(positions), np.concatenate(parts, -2)))
    return measure.from_sums(np.sum(parts, axis=0)) * unit


def _sizes(model: Predictor, ks: Sequence[int | None]) -> Ints:
    for k in ks:
        if k is not None:
            check_k(k)
    voters = max(len(model.voting_rows), 1)
    return np.array([min(k or voters, voters) for k in ks], np.intp)


def _curve(
    model: Predictor,
    setting: str,
    values: np.ndarray,
    k: int | None,
    answers: Answers,
    progress: Progress,
    most_rows: int | None,
) -> Curve:
    data, measure, is_held_out = model.data, model.measure, holds_out_copies(model)
    rows, originals = scored_sample(model, most_rows), find_groups(data, model.settings.copies_together)

    def three_ways(block: LeftOut) -> np.ndarray:
        left_out = apart = answers(block.without_copies, block.settings)
        if not is_held_out and block.without_copies is not block.without_self:
            left_out = answers(block.without_self, block.settings)
        return np.stack([answers(block.with_self, block.settings), left_out, apart])

    def in_one_way(each: Predictor, groups: Ints | None, kind: str, report: Progress) -> Floats:
        def one_way(block: LeftOut) -> np.ndarray:
            return answers(getattr(block, kind), block.settings)

        return scores_of_rows(each, rows, k, one_way, groups, measure, report)

    if is_apart := model.is_scored_in_folds or data.group is not None:
        # The model of a fold, or of the other groups, lacks the row, so the training score is a search apart.
        itself = without_folds(model)
        training = in_one_way(itself, None, "with_self", stage(progress, 0, 2))
        left_out = apart = in_one_way(model, originals, "without_copies", stage(progress, 1, 2))
        is_held_out = model.settings.copies_together and find_copies(data).count > 0
    else:
        training, left_out, apart = scores_of_rows(model, rows, k, three_ways, originals, measure, progress)
    return Curve(
        setting,
        values,
        training,
        left_out,
        without_copies=None if originals is None or is_held_out or is_apart else apart,
        copies=find_copies(data).count,
        holds_out_copies=is_held_out,
        baseline=baseline(model, measure),
        key=model.settings.score_on(data),
        rows=len(rows),
        population=len(model.scored_rows),
        target_kind=data.require_target().kind if data.has_values else "",
        scheme_name=scheme_name(model.is_scored_in_folds, data.group, data.by_time),
    )
