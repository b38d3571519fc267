"""One number for a model, with its uncertainty."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from knn_desktop.engine.data.column import spell_duration
from knn_desktop.engine.data.samples import sample_of, stratified_sample
from knn_desktop.engine.evaluation.duplicates import find_copies
from knn_desktop.engine.evaluation.folds import fold_models, kept_predictions
from knn_desktop.engine.evaluation.groups import held_out_groups, scheme_phrase, why_unscorable
from knn_desktop.engine.evaluation.leave_one_out import LeftOut, require_two_rows, visit_rows
from knn_desktop.engine.knn.decision import TIE
from knn_desktop.engine.knn.measures import MEASURES, Measure, outranked
from knn_desktop.engine.knn.predict import vote
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress

Z_95 = 1.959963984540054
ACCURACIES = ("accuracy", "balanced")


@dataclass(frozen=True)
class Score:
    key: str
    """In MEASURES."""
    value: float
    interval: tuple[float, float]
    """95%, treating the errors of rows that are neither copies nor of one group as independent."""
    rows: int
    baseline: float = math.nan
    """The score of the best guess that ignores the attributes. It is never from a sample."""
    positive: str = ""
    """The positive class, for classes."""
    accuracies: tuple[Score, ...] = ()
    """For classes, the same predictions by plain and by balanced accuracy."""
    population: int = 0
    """How many rows it stands for. If more than `rows`, it is an estimate from a sample."""
    caveat: str = ""
    """A word of warning if the settings were learned from the rows that were scored."""
    copies: int = 0
    """How many rows are copies, if they are common."""
    copies_together: bool = True
    unscored: int = 0
    """Labeled rows that have no known attribute."""
    target_kind: str = ""
    is_out_of_fold: bool = False
    """Whether Auto's folds, or the blocks of time, stood in for leave-one-out."""
    scheme: str = "with each row left out"
    """How the model's own score holds rows out, in words."""
    group: str | None = None
    by_time: str | None = None
    """The table's columns of these roles."""

    @property
    def measure(self) -> Measure:
        return MEASURES[self.key]

    @property
    def is_accuracy(self) -> bool:
        """Whether it is plain or balanced accuracy."""
        return self.key in ACCURACIES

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

    @property
    def sampled(self) -> bool:
        return self.rows < self.population

    def spell(self, value: float, decimals: int = 1) -> str:
        """A number in the score's unit."""
        return spell_score(value, self.measure.is_share, decimals, self.target_kind)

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
    def name(self) -> str:
        return self.measure.name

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


def is_balanced(model: Predictor) -> bool:
    """Whether samples and learning give every class the same weight, as its score calls for."""
    return model.measure.favors_rare


def shares_scored(model: Predictor) -> int | None:
    """Returns the class whose probabilities the model is scored by; None if by its answers."""
    return model.positive if model.measure.of_shares else None


def caveat_of(model: Predictor) -> str:
    """For its leave-one-out score. Condensing keeps the very rows that the others get wrong, so there the
    score can err either way."""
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


def losses_of(answers: np.ndarray, truth: np.ndarray, is_accuracy: bool) -> Floats:
    """1 for a wrong class, or the squared error of a value."""
    return (answers != truth).astype(float) if is_accuracy else (answers - truth) ** 2


def unit_of(values: Floats) -> float:
    """A power of two near the largest value. Dividing by it is exact, and then no square underflows."""
    return math.ldexp(1, math.frexp(float(np.abs(values).max()))[1])


def standard_deviation(values: Floats) -> float:
    """As `values.std()`, in any unit."""
    unit = unit_of(values)
    return float((values / unit).std()) * unit


def scored_sample(model: Predictor, most_rows: int | None, seed: int = 0, rows: Ints | None = None) -> Ints:
    """At most so many of `rows`, or of all that can be scored. Weigh them by `row_weights`."""
    require_two_rows(model)
    if rows is None and model.settings.folds:
        rows = np.intersect1d(model.scored_rows, fold_models(model).rows, True)
    rows = model.scored_rows if rows is None else rows
    if not len(rows):
        raise InputError("No row can be scored, since none shares a known attribute with the rows that vote.")
    if not model.data.has_classes:
        return sample_of(rows, most_rows, seed)
    return stratified_sample(rows, model.targets[rows].astype(np.intp), most_rows, is_balanced(model), seed)


def class_balancing_weights(classes: np.ndarray) -> Floats:
    """For each row, 1 over the size of its class, so that every class weighs the same."""
    _, codes, sizes = np.unique(classes, return_inverse=True, return_counts=True)
    return 1 / sizes[codes]


def row_weights(model: Predictor, rows: Ints, population: Ints, balanced: bool) -> Floats:
    """The weights under which the mean loss of some rows gives the score of the `population`."""
    if not model.data.has_classes or (len(rows) == len(population) and not balanced):
        return np.ones(len(rows))
    classes = model.targets[rows].astype(np.intp)
    sizes = 1 if balanced else np.bincount(model.targets[population].astype(np.intp))[classes]
    return class_balancing_weights(classes) * sizes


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
    """Returns the score of the rows' answers or probabilities, with its interval. A group errs together."""
    measure, rows = MEASURES[key], len(truth)
    groups = np.arange(rows) if groups is None else groups
    weights = class_balancing_weights(truth) if measure.weighs_classes else weights
    unit, tops, bottoms = _terms(measure, outcomes, truth, positive, weights)
    if not (weights * bottoms).any() or np.isnan(tops).any():
        return Score(key, math.nan, (math.nan, math.nan), rows)
    ratio = float((weights * tops).sum() / (weights * bottoms).sum())
    if not measure.is_gain:
        low, high = _mean_interval(tops, weights, groups)
    elif measure.ranks_rows:
        variance = (np.bincount(groups, influences(measure, outcomes, truth, positive, weights)) ** 2).sum()
        low, high = _auc_interval(ratio, float(variance), truth == positive)
    else:
        # F1 is 2J / (1 + J), where J is the share of hits among the rows that are or are called positive.
        low, high = _share_interval(tops > 0, weights * (bottoms > 0), groups)
        low, high = (2 * end / (1 + end) if measure.of_positive else end for end in (low, high))
    value, low, high = (each ** (1 / measure.power) * unit for each in (ratio, low, high))
    return Score(key, value, (low, high), rows)


def influences(measure: Measure, outcomes: Floats, truth: Floats, positive: int, weights: Floats) -> Floats:
    """Returns each row's part in the score's sampling error, by the delta method; for AUC, DeLong's."""
    weights = class_balancing_weights(truth) if measure.weighs_classes else weights
    if measure.ranks_rows:
        is_positive = truth == positive
        above, below = (outranked(outcomes, among, weights) for among in (~is_positive, is_positive))
        placements = np.where(is_positive, above, 1 - below)
        parts = weights / np.bincount(is_positive, weights)[is_positive.astype(np.intp)]
        return parts * (placements - parts @ placements / 2)
    unit, tops, bottoms = _terms(measure, outcomes, truth, positive, weights)
    parts = weights / (weights @ bottoms or 1)
    ratio = float(parts @ tops)
    slope = (ratio or 1) ** (1 / measure.power - 1) / measure.power
    return parts * (tops - ratio * bottoms) * slope * unit


def _terms(
    measure: Measure, outcomes: np.ndarray, truth: Floats, positive: int, weights: Floats
) -> tuple[float, Floats, Floats]:
    """Returns a unit in which no square underflows, and each row's numerator and denominator in it."""
    unit = 1.0 if measure.for_classes else unit_of(outcomes - truth)
    terms = measure.terms(outcomes[:, None] / unit, truth[:, None] / unit, positive, weights[:, None])
    tops, bottoms = (np.ravel(each) * 1.0 for each in np.broadcast_arrays(*terms))
    return unit, tops, bottoms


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
        return replace(by(key, answers), target_kind=data[str(data.target)].kind)
    accuracies = tuple(by(each, answers) for each in ACCURACIES)
    outcomes = shares if model.measure.of_shares else answers
    score = accuracies[key == "balanced"] if key in ACCURACIES or outcomes is None else by(key, outcomes)
    return replace(score, accuracies=accuracies, positive=model.class_names[model.positive])


def _share_interval(hits: Mask, weights: Floats, groups: Ints) -> tuple[float, float]:
    """Wilson's, at the effective number of rows: Kish's, or fewer if the errors fall on the heavy rows."""
    share, parts = float((weights * hits).sum() / weights.sum()), weights / weights.sum()
    effective = 1 / float((np.bincount(groups, parts) ** 2).sum())
    if 0 < share < 1:
        variance = float((np.bincount(groups, parts * (hits - share)) ** 2).sum())
        effective /= max(1, effective * variance / (share * (1 - share)))
    return wilson_interval(share, effective)


def _auc_interval(area: float, variance: float, is_positive: Mask) -> tuple[float, float]:
    """Wilson's, at the number of rows that gives this variance; at an area of 0 or 1, the smaller class's."""
    area, fewest = min(max(area, 0), 1), int(np.bincount(is_positive).min())
    spread = area * (1 - area)
    # A few rows show too little of their variance, and one shows none.
    return wilson_interval(area, 1 / (variance / spread + fewest**-2) if spread > TIE else fewest)


def wilson_interval(share: float, rows: float) -> tuple[float, float]:
    """Unlike share ± 2 standard errors, it stays sensible near 0 and 1 and for few rows."""
    pull = Z_95**2 / rows
    center = (share + pull / 2) / (1 + pull)
    reach = Z_95 * math.sqrt((share * (1 - share) + pull / 4) / rows) / (1 + pull)
    return 0.0 if share == 0 else center - reach, 1.0 if share == 1 else center + reach


def _mean_interval(errors: Floats, weights: Floats, groups: Ints) -> tuple[float, float]:
    """Normal on a log scale, since a mean of errors is skewed and never below 0."""
    parts, rows = weights / weights.sum(), len(errors)
    if (mean := float(parts @ errors)) == 0:
        return 0.0, 0.0
    spread = float(np.linalg.norm(np.bincount(groups, parts * (errors / mean - 1))))
    ratio = math.exp(Z_95 * spread * math.sqrt(rows / max(rows - 1, 1)))
    return mean / ratio, mean * ratio


def left_out_answers(
    model: Predictor, rows: Ints, progress: Progress = no_progress, originals: Ints | None = None
) -> Floats:
    """Each of these rows predicted from all but itself and its set: positions in `classes`, or values."""
    return left_out_votes(model, rows, progress, originals)[0]


def left_out_votes(
    model: Predictor, rows: Ints, progress: Progress = no_progress, originals: Ints | None = None
) -> tuple[Floats, Floats]:
    """Returns the `left_out_answers`, and the positive class's probabilities; 0 for values."""
    if kept := kept_predictions(model, rows):
        return kept[0], positive_shares(model, kept[1])
    answers, shares = np.empty(len(rows)), np.zeros(len(rows))

    def keep(block: LeftOut) -> None:
        found = vote(block.without_copies, block.settings)
        answers[block.positions] = found.answers
        if found.totals is not None:
            shares[block.positions] = found.probabilities[model.positive]

    visit_rows(model, rows, model.k, keep, originals, progress, model.kernel_reach)
    return answers, shares


def positive_shares(model: Predictor, probabilities: Floats) -> Floats:
    """Of (rows, classes), the positive class's column; 0 for values."""
    return probabilities[:, model.positive] if model.data.has_classes else np.zeros(len(probabilities))


def misclassified_rows(model: Predictor, progress: Progress = no_progress) -> Ints:
    """By leave-one-out; none if the target is not classes."""
    rows = model.scored_rows
    if not model.data.has_classes or len(rows) < 2 or why_unscorable(model.data):
        return rows[:0]
    return rows[left_out_answers(model, rows, progress, held_out_groups(model)) != model.targets[rows]]


def quick_score(
    model: Predictor,
    progress: Progress = no_progress,
    most_rows: int | None = None,
    whole: Predictor | None = None,
) -> Score | None:
    """Leave-one-out, of at most `most_rows` rows against all. None without a target or two rows to score.

    For a map, `whole` is the model of all the attributes, which tells the copies.
    """
    if model.data.target is None or len(model.scored_rows) < 2 or why_unscorable(model.data):
        return None
    rows, whole = scored_sample(model, most_rows), whole or model
    answers, shares = left_out_votes(model, rows, progress, held_out_groups(whole))
    score = score_rows(whole, rows, answers, model.scored_rows, shares)
    unscored = len(model.data.labeled) - len(model.predictable_rows)
    return replace(score, caveat=caveat_of(model), unscored=unscored, is_out_of_fold=model.is_scored_in_folds)
