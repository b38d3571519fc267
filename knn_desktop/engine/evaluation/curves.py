"""The score against k, or against the kernel width, from one search."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.engine.evaluation.all_k import answers_by_k
from knn_desktop.engine.evaluation.duplicates import find_copies, holds_out_copies
from knn_desktop.engine.evaluation.groups import find_groups, scheme_phrase
from knn_desktop.engine.evaluation.leave_one_out import LeftOut, require_two_rows, visit_rows
from knn_desktop.engine.evaluation.scores import (
    is_balanced,
    losses_of,
    row_weights,
    score_answers,
    score_name,
    score_of,
    scored_sample,
    spell_score,
    standard_deviation,
    unit_of,
)
from knn_desktop.engine.knn.decision import TIE
from knn_desktop.engine.knn.neighbors import Neighbors
from knn_desktop.engine.knn.predict import vote
from knn_desktop.engine.knn.settings import Settings, check_k
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.engine.runtime.progress import Progress, no_progress, stage

EVERY_K_TO = 50
LARGEST_K = 200
WIDTHS = 25
Answers = Callable[[Neighbors, Settings], np.ndarray]
"""Gives (queries, candidates): each query's answer under each candidate setting."""


@dataclass(frozen=True, eq=False)
class Curve:
    """Scores are accuracies, balanced accuracies or RMSEs, one for each of `values`."""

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
    baseline: float
    """Of always answering the largest class, or the mean. It is never from a sample."""
    is_accuracy: bool
    is_balanced: bool
    rows: int
    population: int
    target_kind: str
    """Empty for classes."""
    is_out_of_fold: bool = False
    """Whether Auto's folds, or the blocks of time, stood in for leave-one-out."""
    scheme: str = "with each row left out"
    """How `left_out` holds rows out, in words."""

    def spell(self, value: float, decimals: int = 1) -> str:
        """Returns a score as text, in its unit."""
        return spell_score(value, self.is_accuracy, decimals, self.target_kind)

    @property
    def name(self) -> str:
        return score_name(self.is_accuracy, self.is_balanced)

    @property
    def sampled(self) -> bool:
        return self.rows < self.population

    @property
    def fairest(self) -> Floats:
        return self.left_out if self.without_copies is None else self.without_copies

    @property
    def best(self) -> int | float:
        return self.values[best_index(self.fairest, self.is_accuracy)].item()


def best_index(scores: Floats, is_accuracy: bool) -> int:
    """The last of the best, since a larger k or width is the smoother model."""
    losses = -scores if is_accuracy else scores
    return int(np.flatnonzero(losses <= losses.min() + TIE * abs(losses.min()))[-1])


def usual_ks(model: Predictor) -> Ints:
    """Every k to 50, and on a large table a few more, up to the root of its size."""
    others = max(len(model.voting_rows) - 1, 1)
    # Auto's kernel does the smoothing, so its k is large.
    top = min(others if model.settings.is_auto else math.isqrt(others), LARGEST_K)
    beyond = np.arange(EVERY_K_TO + 10, top + 1, 10)
    return np.concatenate([np.arange(1, min(EVERY_K_TO, others) + 1), beyond])


def usual_widths(model: Predictor) -> Floats:
    """From well under the gap between neighbors to the size of the whole table."""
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
        return answers_by_k(neighbors, settings, own)

    return _curve(model, "k", values, int(values[-1]), answers, progress, most_rows)


def width_curve(model: Predictor, progress: Progress = no_progress, most_rows: int | None = None) -> Curve:
    """At the model's own k."""
    require_two_rows(model)
    values = usual_widths(model)

    def answers(neighbors: Neighbors, settings: Settings) -> np.ndarray:
        return np.stack([vote(neighbors, replace(settings, width=w)).answers for w in values.tolist()], -1)

    return _curve(model, "width", values, model.k, answers, progress, most_rows)


def leave_one_out_scores(
    model: Predictor, ks: Sequence[int | None], progress: Progress = no_progress
) -> Floats:
    """Plain accuracy, or RMSE, for each k, with only the row or its group left out, or by folds."""
    sizes = _sizes(model, ks)
    if not len(sizes):
        return np.empty(0)

    def answers(block: LeftOut) -> np.ndarray:
        return answers_by_k(block.without_copies, block.settings, sizes)

    rows = scored_sample(model, None)
    return scores_of_rows(model, rows, int(sizes.max()), answers, model.data.groups, False, progress)


def scores_of_rows(
    model: Predictor,
    rows: Ints,
    k: int | None,
    answers: Callable[[LeftOut], np.ndarray],
    originals: Ints | None,
    balanced: bool,
    progress: Progress,
) -> Floats:
    """`answers` gives (…, queries, candidates), and the scores are (…, candidates)."""
    truth, is_accuracy = model.targets[rows], model.data.has_classes
    weights = row_weights(model, rows, model.scored_rows, balanced)
    unit = 1.0 if is_accuracy else unit_of(model.targets[model.scored_rows])
    losses: dict[int, Floats] = {}

    def keep(block: LeftOut) -> None:
        each = losses_of(answers(block) / unit, truth[block.positions, None] / unit, is_accuracy)
        losses[block.positions[0]] = (each * weights[block.positions, None]).sum(-2)

    visit_rows(model, rows, k, keep, originals, progress)
    # In a fixed order, so that the rounding does not depend on which thread finished first.
    total = np.sum([losses[index] for index in sorted(losses)], axis=0)
    return np.asarray(score_of(total, weights.sum(), is_accuracy)) * unit


def baseline(model: Predictor, balanced: bool) -> float:
    """The score of always answering the largest class, or the mean, on every row."""
    truth = model.targets[model.scored_rows]
    if model.data.by_time is not None and not balanced:
        return _baseline_by_time(model)
    if not model.data.has_classes:
        return standard_deviation(truth)
    sizes = np.bincount(truth.astype(np.intp))
    return float(1 / np.count_nonzero(sizes) if balanced else sizes.max() / len(truth))


def _baseline_by_time(model: Predictor) -> float:
    """Each block gets the largest class, or the mean, of the rows before it."""
    data, rows = model.data, model.scored_rows
    earlier = [model.targets[split.training] for split in data.time_splits]
    guesses = [
        np.bincount(each.astype(np.intp)).argmax() if data.has_classes else each.mean() for each in earlier
    ]
    return (
        score_answers(model, np.array(guesses)[data.time_split_of_rows[rows]], model.targets[rows])
        .as_balanced(False)
        .value
    )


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
    data, balanced, is_held_out = model.data, is_balanced(model), holds_out_copies(model)
    rows, originals = scored_sample(model, most_rows), find_groups(data, model.settings.copies_together)

    def three_ways(block: LeftOut) -> np.ndarray:
        left_out = apart = answers(block.without_copies, block.settings)
        if not is_held_out and block.without_copies is not block.without_self:
            left_out = answers(block.without_self, block.settings)
        return np.stack([answers(block.with_self, block.settings), left_out, apart])

    def in_one_way(each: Predictor, groups: Ints | None, kind: str, report: Progress) -> Floats:
        return scores_of_rows(
            each,
            rows,
            k,
            lambda block: answers(getattr(block, kind), block.settings),
            groups,
            balanced,
            report,
        )

    if is_apart := model.is_scored_in_folds or data.group is not None:
        # The model of a fold, or of the other groups, lacks the row, so the training score is a search apart.
        itself = _with_own_rows(model)
        training = in_one_way(itself, None, "with_self", stage(progress, 0, 2))
        left_out = apart = in_one_way(model, originals, "without_copies", stage(progress, 1, 2))
        is_held_out = model.settings.copies_together and find_copies(data).count > 0
    else:
        training, left_out, apart = scores_of_rows(model, rows, k, three_ways, originals, balanced, progress)
    return Curve(
        setting,
        values,
        training,
        left_out,
        without_copies=None if originals is None or is_held_out or is_apart else apart,
        copies=find_copies(data).count,
        holds_out_copies=is_held_out,
        baseline=baseline(model, balanced),
        is_accuracy=data.has_classes,
        is_balanced=balanced,
        rows=len(rows),
        population=len(model.scored_rows),
        target_kind=data[str(data.target)].kind if data.has_values else "",
        is_out_of_fold=model.is_scored_in_folds,
        scheme=scheme_phrase(model),
    )


def _with_own_rows(model: Predictor) -> Predictor:
    """The same model, scored by no folds."""
    settings = replace(model.settings, lesson=None)
    if model.data.by_time is None:
        return model.with_settings(settings)
    return Predictor(replace(model.data, by_time=None), settings)
