"""One number for a model, with its interval and its baseline."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from knn_desktop.engine.data.column import spell_duration
from knn_desktop.engine.evaluation.confidence_intervals import value_and_interval
from knn_desktop.engine.evaluation.duplicates import find_copies
from knn_desktop.engine.evaluation.groups import can_score, held_out_groups, scheme_phrase
from knn_desktop.engine.evaluation.held_out_votes import left_out_votes
from knn_desktop.engine.evaluation.sampling import (
    row_weights,
    scored_sample,
)
from knn_desktop.engine.knn.decision import TIE
from knn_desktop.engine.knn.measures import MEASURES, Measure
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints, unit_of
from knn_desktop.engine.runtime.progress import Progress, no_progress

ACCURACIES = ("accuracy", "balanced")


@dataclass(frozen=True, eq=False, kw_only=True)
class Scored:
    """What a Score and a Curve share: by which measure, and on how many rows."""

    key: str
    """In MEASURES."""
    rows: int
    population: int = 0
    """How many rows they stand for. If more than `rows`, it is an estimate from a sample."""
    baseline: float = math.nan
    """The score of the best guess that ignores the attributes. It is never from a sample."""
    target_kind: str = ""
    """Empty for classes."""

    @property
    def measure(self) -> Measure:
        return MEASURES[self.key]

    @property
    def name(self) -> str:
        return self.measure.name

    @property
    def is_accuracy(self) -> bool:
        """Whether it is plain or balanced accuracy."""
        return self.key in ACCURACIES

    @property
    def sampled(self) -> bool:
        return self.rows < self.population

    def spell(self, value: float, decimals: int = 1) -> str:
        """Returns a number in the score's unit."""
        return spell_score(value, self.measure.is_share, decimals, self.target_kind)


@dataclass(frozen=True)
class Score(Scored):
    value: float
    interval: tuple[float, float]
    """95%, treating the errors of rows that are neither copies nor of one group as independent."""
    positive: str = ""
    """The positive class, for classes."""
    accuracies: tuple[Score, ...] = ()
    """For classes, the same predictions by plain and by balanced accuracy."""
    caveat: str = ""
    """A word of warning if the settings were learned from the rows that were scored."""
    copies: int = 0
    """How many rows are copies, if they are common."""
    copies_together: bool = True
    unscored: int = 0
    """Labeled rows that have no known attribute."""
    is_out_of_fold: bool = False
    """Whether Auto's folds, or the blocks of time, stood in for leave-one-out."""
    scheme: str = "with each row left out"
    """How the model's own score holds rows out, in words."""
    group: str | None = None
    by_time: str | None = None
    """The table's columns of these roles."""

    @property
    def is_balanced(self) -> bool:
        return self.key == "balanced"

    @property
    def held_out_rows(self) -> str:
        """The rows of a score by folds, in words."""
        rows = "later rows" if self.by_time else "rows" if self.group else "held-out rows"
        return f"{rows} held out by {self.group}" if self.group else rows

    @property
    def scheme_name(self) -> str:
        return scheme_name(self.is_out_of_fold, self.group, self.by_time)

    def beats(self, other: Score) -> bool:
        """Whether it is better than a score of the same kind, by more than rounding."""
        gain = self.value - other.value if self.measure.is_gain else other.value - self.value
        return gain > TIE * other.value

    def as_balanced(self, is_balanced: bool) -> Score:
        """The same predictions by balanced accuracy, or by plain. An RMSE stays as it is."""
        return self.with_numbers_of(self.accuracies[is_balanced]) if self.accuracies else self

    def with_numbers_of(self, other: Score) -> Score:
        """Returns another measure of the same predictions, with what this one says about the rows."""
        return replace(
            self, key=other.key, value=other.value, interval=other.interval, baseline=other.baseline
        )

    @property
    def optimistic(self) -> bool:
        """Whether the settings have seen the scored rows' targets."""
        return bool(self.caveat)

    @property
    def text(self) -> str:
        """Such as "93%" or "RMSE 3.1"."""
        value = self.spell(self.value, 0)
        return value if self.is_accuracy else f"{self.name} {value}"

    @property
    def baseline_text(self) -> str:
        """Such as "always guessing: 33%"."""
        return f"always guessing: {self.spell(self.baseline, 0)}"

    @property
    def full_text(self) -> str:
        """Such as "93.3% (88.2% to 96.3%)"."""
        value, low, high = map(self.spell, (self.value, *self.interval))
        return f"{value} ({low} to {high})"


def shares_scored(model: Predictor) -> int | None:
    """Returns the class whose probabilities the model is scored by; None if by its answers."""
    return model.positive if model.measure.of_shares else None


def caveat_of(model: Predictor) -> str:
    """Returns a word of warning on the model's own score, or nothing. Condensing keeps the very rows that
    the others get wrong, so there the score can err either way."""
    settings = model.settings
    if settings.folds and settings.lesson and settings.lesson.folds:  # nothing was learned after Auto
        return ""
    return "biased" if settings.is_condensed else "optimistic" if settings.has_seen_targets else ""


def scheme_name(is_out_of_fold: bool, group: str | None, by_time: str | None) -> str:
    """How a model's own score holds rows out, as a label such as "leave-one-Subject-out"."""
    if by_time is not None:
        return "earlier predicts later"
    if is_out_of_fold:
        return f"held-out by {group}" if group else "held-out"
    return f"leave-one-{group}-out" if group else "leave-one-out"


def spell_score(value: float, is_share: bool, decimals: int = 1, target_kind: str = "") -> str:
    """A share as a percentage, which only a perfect one rounds to 100; an error in the target's unit."""
    if math.isnan(value):
        return "–"
    if target_kind == "duration" and 60 <= value < math.inf:
        return spell_duration(round(value))
    if not is_share:
        number = f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.3g}"
        return number + {"duration": " s", "date": " days"}.get(target_kind, "")
    highest = 1 if value == 1 else 1 - 10.0 ** -(decimals + 2)
    return f"{min(value, highest):.{decimals}%}"


def percent(share: float) -> str:
    """Returns a share that the user chose, such as a threshold or a level, in all its digits: "97.5%"."""
    return f"{100 * share:.6g}%"


def losses_of(answers: np.ndarray, truth: np.ndarray, is_accuracy: bool) -> Floats:
    """1 for a wrong class, or the squared error of a value."""
    return (answers != truth).astype(float) if is_accuracy else (answers - truth) ** 2


def score_answers(
    model: Predictor, answers: np.ndarray, truth: np.ndarray, shares: Floats | None = None
) -> Score:
    """The score of the model's answers to queries. `shares` are the positive class's probabilities; without
    them, accuracy stands in for a score that needs them."""
    return _scored(model, answers, shares, truth, None, None, partial(query_baseline, model, truth=truth))


def score_rows(
    model: Predictor,
    rows: Ints,
    answers: np.ndarray,
    population: Ints | None = None,
    shares: Floats | None = None,
) -> Score:
    """The score of held-out answers for rows of the table, which stand for the `population`."""
    population = model.scored_rows if population is None else population
    truth, copies, groups = model.targets[rows], find_copies(model.data), held_out_groups(model)
    weights = row_weights(model, rows, population, balanced=False)
    groups, baseline_by = None if groups is None else groups[rows], partial(baseline, model, rows=population)
    return replace(
        _scored(model, answers, shares, truth, weights, groups, baseline_by),
        population=len(population),
        copies=copies.count if copies.are_common else 0,
        copies_together=model.settings.copies_together,
        unscored=len(model.data.labeled) - len(model.predictable_rows),
        scheme=scheme_phrase(model),
        group=model.data.group,
        by_time=model.data.by_time,
    )


def baseline(model: Predictor, measure: Measure, rows: Ints | None = None) -> float:
    """The score of ignoring the attributes, on all the scored rows or on these. By time, each block gets the
    best guess from the rows before it."""
    data, rows = model.data, model.scored_rows if rows is None else rows
    sources = [model.scored_rows] if data.by_time is None else [split.training for split in data.time_splits]
    guesses = np.array([measure.guess(model.targets[source], model.positive) for source in sources])
    guess = guesses[0] if data.by_time is None else guesses[data.time_split_of_rows[rows]]
    return _guessing_score(measure, guess, model.targets[rows], model.positive)


def query_baseline(model: Predictor, measure: Measure, truth: Floats) -> float:
    """The score on queries of the table's best guess."""
    guess = measure.guess(model.targets[model.data.labeled], model.positive)
    return _guessing_score(measure, guess, truth, model.positive)


def _guessing_score(measure: Measure, guess: Floats | float, truth: Floats, positive: int) -> float:
    if measure.weighs_classes:
        return 1 / len(np.unique(truth))
    if measure.ranks_rows:
        return 0.5
    guesses = np.broadcast_to(guess, truth.shape)
    return float(scores_of(measure, guesses[:, None], truth, positive, np.ones(len(truth)))[0])


def scores_of(measure: Measure, outcomes: Floats, truth: Floats, positive: int, weights: Floats) -> Floats:
    """Returns the score of each column of the outcomes, (rows, candidates)."""
    unit = 1.0 if measure.for_classes else unit_of(truth)
    return measure.from_sums(measure.sums(outcomes / unit, truth / unit, positive, weights)) * unit


def measured(
    key: str, outcomes: np.ndarray, truth: Floats, positive: int, weights: Floats, groups: Ints | None
) -> Score:
    """Returns the score of the rows' answers or probabilities, with its interval."""
    value, interval = value_and_interval(MEASURES[key], outcomes, truth, positive, weights, groups)
    return Score(value, interval, key=key, rows=len(truth))


def _scored(
    model: Predictor,
    answers: np.ndarray,
    shares: Floats | None,
    truth: np.ndarray,
    weights: Floats | None,
    groups: Ints | None,
    baseline_by: Callable[[Measure], float],
) -> Score:
    data, key = model.data, model.settings.score_on(model.data)
    weights = np.ones(len(truth)) if weights is None else weights

    def by(key: str, outcomes: np.ndarray) -> Score:
        score = measured(key, outcomes, truth, model.positive, weights, groups)
        return replace(score, baseline=baseline_by(MEASURES[key]))

    if not data.has_classes:
        return replace(by(key, answers), target_kind=data.require_target().kind)
    accuracies = tuple(by(each, answers) for each in ACCURACIES)
    outcomes = shares if model.measure.of_shares else answers
    score = accuracies[key == "balanced"] if key in ACCURACIES or outcomes is None else by(key, outcomes)
    return replace(score, accuracies=accuracies, positive=model.class_names[model.positive])


def quick_score(
    model: Predictor,
    progress: Progress = no_progress,
    most_rows: int | None = None,
    whole: Predictor | None = None,
) -> Score | None:
    """Leave-one-out, of at most `most_rows` rows against all. None without a target or two rows to score.

    For a map, `whole` is the model of all the attributes, which tells the copies.
    """
    if not can_score(model):
        return None
    rows, whole = scored_sample(model, most_rows), whole or model
    answers, shares = left_out_votes(model, rows, progress, held_out_groups(whole))
    score = score_rows(whole, rows, answers, model.scored_rows, shares)
    unscored = len(model.data.labeled) - len(model.predictable_rows)
    return replace(score, caveat=caveat_of(model), unscored=unscored, is_out_of_fold=model.is_scored_in_folds)
