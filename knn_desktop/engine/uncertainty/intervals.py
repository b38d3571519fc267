"""Conformal intervals: a prediction, plus or minus a multiple of its neighbors' spread.

The multiple is the one that would have covered the wanted share of the table's own rows, held out.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from knn_desktop.engine.evaluation.groups import held_out_groups, why_unscorable
from knn_desktop.engine.evaluation.leave_one_out import LeftOut
from knn_desktop.engine.evaluation.sampling import scored_sample
from knn_desktop.engine.evaluation.scores import percent
from knn_desktop.engine.knn.explanation import Explanation
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.knn.predict import Prediction, vote, votes_of
from knn_desktop.engine.knn.settings import Settings, check_level
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask
from knn_desktop.engine.runtime.cache import WeakCache
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress, stage
from knn_desktop.engine.uncertainty.calibration_rows import (
    MOST_KEPT,
    blank_patterns,
    blanked,
    no_blanks,
    visit_held_out,
)

CALIBRATION_ROWS = 3000
"""With so many, the coverage of a 90% interval has a standard error of about half a point."""
CHECK_PARTS = 5


class Intervals(NamedTuple):
    """One entry for each query; NaN for one that has no answer, or too few rows to calibrate with."""

    answers: Floats
    lower: Floats
    upper: Floats


class Coverage(NamedTuple):
    """How intervals did on rows that took no part in calibrating them."""

    model: Predictor
    level: float
    truth: Floats
    intervals: Intervals

    @property
    def is_inside(self) -> Mask:
        return (self.intervals.lower <= self.truth) & (self.truth <= self.intervals.upper)


@dataclass(frozen=True, eq=False)
class Residuals:
    """Held-out rows, with their targets, their predictions and their neighbors' spreads."""

    rows: Ints
    truth: Floats
    answers: Floats
    errors: Floats
    """Like the spreads, they are absolute, and in logarithms if the target is."""
    spreads: Floats

    @classmethod
    def of(cls, model: Predictor, rows: Ints, patterns: Mask, progress: Progress) -> Residuals:
        rows, asked = blanked(model, rows, patterns)
        answers, spreads = np.full((2, len(rows)), np.nan)

        def keep(block: LeftOut) -> None:
            found = vote(block.without_copies, block.settings)
            answers[block.positions] = found.answers
            spreads[block.positions] = spreads_of(found, block.settings)

        if len(rows):
            visit_held_out(model, rows, asked, keep, progress)
        kept = ~np.isnan(answers)
        target, truth = model.require_target(), model.targets[rows[kept]]
        errors = np.abs(target.coordinates_of(truth) - target.coordinates_of(answers[kept]))
        return cls(rows[kept], truth, answers[kept], errors, spreads[kept])

    @cached_property
    def floor(self) -> float:
        """The least spread. Where most neighbors agree exactly, as at k = 1, the errors set it."""
        return float(max(np.median(self.spreads), self.errors.mean() / 2)) or 1.0

    def scales(self, spreads: Floats) -> Floats:
        return np.maximum(spreads, self.floor)

    @cached_property
    def scores(self) -> Floats:
        """Each row's error, in spreads."""
        return self.errors / self.scales(self.spreads)


_CALIBRATED = WeakCache[Residuals](MOST_KEPT)


def rows_needed(level: float) -> int:
    """The fewest held-out rows that can calibrate an interval: 9 for 90%, and 19 for 95%."""
    return max(math.ceil(level / (1 - level) - 1e-9), 2)


def has_intervals(model: Predictor) -> bool:
    """Whether the target is values, with enough rows to hold out for the settings' level."""
    is_scorable = model.data.has_values and not why_unscorable(model.data)
    return is_scorable and len(model.scored_rows) >= rows_needed(model.settings.interval)


def spreads_of(found: Prediction, settings: Settings) -> Floats:
    """Returns the standard deviation of each query's neighbors' values, weighted by their votes."""
    neighbors = found.neighbors
    values, counts = neighbors.training.target_coordinates[neighbors.sites], neighbors.counts
    return _deviation(
        values, votes_of(neighbors, settings), np.ones(values.shape) if counts is None else counts
    )


def _deviation(values: Floats, votes: Floats, counts: Floats | Ints) -> Floats:
    """The root of half the mean squared difference between two voters, each pair weighted by both votes.

    Unlike the plain weighted deviation, it does not shrink to 0 where one voter outweighs the others.
    """
    # Measured from the strongest voter, so that the faintest ones are not lost in rounding.
    strongest = np.arange(len(votes)), (votes * (counts > 0)).argmax(-1)
    offsets, votes = values - values[strongest][:, None], votes / votes[strongest][:, None]
    weights = votes * counts
    weights[strongest] -= 1
    rest, first, second = (np.einsum("qs,qs->q", weights, offsets**power) for power in range(3))
    pairs = rest * (2 + rest) - np.einsum("qs,qs->q", weights, votes)
    squares = np.maximum(second * (1 + rest) - first**2, 0)
    return np.sqrt(np.divide(squares, pairs, out=np.zeros(len(pairs)), where=pairs > 0))


def conformal_quantile(scores: Floats, level: float) -> float:
    """Returns the ⌈(n + 1) level⌉-th smallest of n scores, or NaN if there are too few."""
    if len(scores) < rows_needed(level):
        return math.nan
    rank = min(max(math.ceil((len(scores) + 1) * level - 1e-9), 1), len(scores))
    return float(np.partition(scores, rank - 1)[rank - 1])


def calibration(model: Predictor, patterns: Mask, progress: Progress) -> Residuals:
    """Returns the held-out rows with these blanks. A model keeps those that it has had."""

    def calibrate() -> Residuals:
        return Residuals.of(model, scored_sample(model, CALIBRATION_ROWS), patterns, progress)

    return _CALIBRATED.get(model, calibrate, patterns.tobytes())


def intervals(model: Predictor, queries: Points, level: float, progress: Progress = no_progress) -> Intervals:
    """Returns the predictions for points of `model.space`, each with an interval of this level."""
    _require_rows(model, level)
    answers, spreads = np.full((2, len(queries)), np.nan)

    def keep(chosen: Ints, found: Prediction) -> None:
        answers[chosen], spreads[chosen] = found.answers, spreads_of(found, model.settings)

    model.visit(model.located(queries), keep, stage(progress, 0, 2))
    answers[~model.can_answer(queries)] = np.nan
    return _around(model, answers, _margins(model, queries, spreads, level, stage(progress, 1, 2)))


def interval_of_vote(
    model: Predictor, query: Points, explained: Explanation, progress: Progress = no_progress
) -> tuple[float, float]:
    """Returns the ends for one query whose vote is at hand, at the settings' level; NaN with too few rows."""
    level = model.settings.interval
    values = model.require_target().coordinates_of(model.targets[explained.rows])
    spreads = _deviation(values[None], explained.votes[None], np.ones((1, len(values))))
    margins = _margins(model, query, spreads, level, progress)
    found = _around(model, np.array([explained.prediction]), margins)
    return float(found.lower[0]), float(found.upper[0])


def _margins(model: Predictor, queries: Points, spreads: Floats, level: float, progress: Progress) -> Floats:
    margins, groups = np.full(len(queries), np.nan), list(blank_patterns(queries))
    for number, (chosen, patterns) in enumerate(groups):
        known = calibration(model, patterns, stage(progress, number, len(groups)))
        if len(known.rows):
            margins[chosen] = conformal_quantile(known.scores, level) * known.scales(spreads[chosen])
    return margins


def coverage(model: Predictor, level: float, progress: Progress = no_progress) -> Coverage:
    """Gives each fifth of the held-out rows, or of the groups, the intervals that the others calibrate.

    By time, each block gets those that the earlier blocks calibrate.
    """
    _require_rows(model, level)
    known, groups = calibration(model, no_blanks(model), progress), held_out_groups(model)
    if by_time := model.data.by_time is not None:
        parts = model.data.time_split_of_rows[known.rows]
    else:
        parts = np.unique(known.rows if groups is None else groups[known.rows], False, True)[1] % CHECK_PARTS
    margins = known.scales(known.spreads)
    for part in np.unique(parts):
        others = parts < part if by_time else parts != part
        margins[parts == part] *= conformal_quantile(known.scores[others], level)
    if not (checked := ~np.isnan(margins)).any():
        raise InputError(f"Too few rows to check a {percent(level)} range.")
    return Coverage(
        model, level, known.truth[checked], _around(model, known.answers[checked], margins[checked])
    )


def _require_rows(model: Predictor, level: float) -> None:
    check_level(level)
    model.require_target()
    if not model.data.has_values:
        raise InputError(f"“{model.data.target}” holds classes, so it has probabilities and no intervals.")
    if (rows := len(model.scored_rows)) < (needed := rows_needed(level)):
        raise InputError(f"Too few rows for a {percent(level)} range: it takes {needed:,}, not {rows:,}.")


def _around(model: Predictor, answers: Floats, margins: Floats) -> Intervals:
    """Returns the intervals. If no target is negative, neither is a lower end, unless the prediction is."""
    target = model.require_target()
    lower, upper = (target.cells_at(target.coordinates_of(answers) + side * margins) for side in (-1, 1))
    if (lower < 0).any() and np.nanmin(model.targets) >= 0:
        lower = np.maximum(lower, np.minimum(answers, 0))
    return Intervals(answers, lower, upper)
