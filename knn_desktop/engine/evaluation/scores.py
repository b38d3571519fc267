"""One number for a model, with its uncertainty."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.engine.data.column import spell_duration
from knn_desktop.engine.data.samples import sample_of, stratified_sample
from knn_desktop.engine.evaluation.duplicates import find_copies
from knn_desktop.engine.evaluation.folds import fold_models, kept_predictions
from knn_desktop.engine.evaluation.groups import held_out_groups, scheme_phrase, why_unscorable
from knn_desktop.engine.evaluation.leave_one_out import LeftOut, require_two_rows, visit_rows
from knn_desktop.engine.knn.decision import TIE
from knn_desktop.engine.knn.predict import vote
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress

Z_95 = 1.959963984540054


@dataclass(frozen=True)
class Score:
    value: float
    """Accuracy, balanced accuracy or RMSE."""
    interval: tuple[float, float]
    """95%, treating the errors of rows that are neither copies nor of one group as independent."""
    rows: int
    is_accuracy: bool
    is_balanced: bool = False
    other: Score | None = None
    """For classes, the same predictions by the other kind of accuracy."""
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

    @classmethod
    def of(
        cls, losses: Floats, is_accuracy: bool, weights: Floats | None = None, groups: Ints | None = None
    ) -> Score:
        """From each row's loss. Only accuracy takes `weights`. Rows of one group err together."""
        rows = len(losses)
        weights = np.ones(rows) if weights is None else weights
        groups = np.arange(rows) if groups is None else groups
        value = float(score_of(float((weights * losses).sum()), float(weights.sum()), is_accuracy))
        if not is_accuracy:
            return cls(value, _rmse_interval(losses, groups), rows, False)
        # The effective number of rows: Kish's, or fewer if the errors fall on the heavy rows.
        shares = weights / weights.sum()
        effective = 1 / float((np.bincount(groups, shares) ** 2).sum())
        if 0 < value < 1:
            variance = float((np.bincount(groups, shares * (1 - losses - value)) ** 2).sum())
            effective /= max(1, effective * variance / (value * (1 - value)))
        return cls(value, wilson_interval(value, effective), rows, True)

    @property
    def sampled(self) -> bool:
        return self.rows < self.population

    def spell(self, value: float, decimals: int = 1) -> str:
        """A number in the score's unit."""
        return spell_score(value, self.is_accuracy, decimals, self.target_kind)

    def beats(self, other: Score) -> bool:
        """Whether it is better than a score of the same kind, by more than rounding."""
        gain = self.value - other.value if self.is_accuracy else other.value - self.value
        return gain > TIE * other.value

    def as_balanced(self, is_balanced: bool) -> Score:
        """The same predictions by balanced accuracy, or by plain. An RMSE stays as it is."""
        if self.other is None or is_balanced == self.is_balanced:
            return self
        value, interval = self.other.value, self.other.interval
        return replace(self, value=value, interval=interval, is_balanced=is_balanced, other=self)

    @property
    def optimistic(self) -> bool:
        """Whether the settings have seen the scored rows' targets."""
        return bool(self.caveat)

    @property
    def name(self) -> str:
        return score_name(self.is_accuracy, self.is_balanced)

    @property
    def text(self) -> str:
        """Such as "93%" or "RMSE 3.1"."""
        return self.spell(self.value, 0) if self.is_accuracy else f"RMSE {self.spell(self.value)}"

    @property
    def full_text(self) -> str:
        """Such as "93.3% (88.2% to 96.3%)"."""
        value, low, high = map(self.spell, (self.value, *self.interval))
        return f"{value} ({low} to {high})"


def score_name(is_accuracy: bool, is_balanced: bool) -> str:
    return "balanced accuracy" if is_balanced else "accuracy" if is_accuracy else "RMSE"


def is_balanced(model: Predictor) -> bool:
    """Whether its score is balanced accuracy."""
    return model.settings.balance and model.data.has_classes


def caveat_of(model: Predictor) -> str:
    """For its leave-one-out score. Condensing keeps the very rows that the others get wrong, so there the
    score can err either way."""
    settings = model.settings
    if settings.folds and settings.lesson and settings.lesson.folds:  # nothing was learned after Auto
        return ""
    return "biased" if settings.is_condensed else "optimistic" if settings.has_seen_targets else ""


def scheme_name(is_out_of_fold: bool) -> str:
    """How a model's own score holds rows out."""
    return "held-out" if is_out_of_fold else "leave-one-out"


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


def score_of(total_loss: Floats | float, total_weight: float, is_accuracy: bool) -> Floats | float:
    if is_accuracy:
        return np.maximum(total_weight - total_loss, 0) / total_weight
    return np.sqrt(total_loss / total_weight)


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


def score_answers(model: Predictor, answers: np.ndarray, truth: np.ndarray) -> Score:
    """The score of the model's answers to queries, of the kind that its settings call for."""
    return _scored(model, answers, truth, None, None)


def score_rows(model: Predictor, rows: Ints, answers: np.ndarray, population: Ints | None = None) -> Score:
    """The score of held-out answers for rows of the table, which stand for the `population`."""
    population = model.scored_rows if population is None else population
    truth, copies, groups = model.targets[rows], find_copies(model.data), held_out_groups(model)
    weights = row_weights(model, rows, population, balanced=False)
    return replace(
        _scored(model, answers, truth, weights, None if groups is None else groups[rows]),
        population=len(population),
        copies=copies.count if copies.are_common else 0,
        copies_together=model.settings.copies_together,
        unscored=len(model.data.labeled) - len(model.predictable_rows),
        scheme=scheme_phrase(model),
        group=model.data.group,
        by_time=model.data.by_time,
    )


def _scored(
    model: Predictor, answers: np.ndarray, truth: np.ndarray, weights: Floats | None, groups: Ints | None
) -> Score:
    if not model.data.has_classes:
        unit = unit_of(answers - truth)
        score = Score.of(losses_of(answers / unit, truth / unit, False), False, groups=groups)
        low, high = score.interval
        kind = model.data[str(model.data.target)].kind
        return replace(score, value=score.value * unit, interval=(low * unit, high * unit), target_kind=kind)
    losses = losses_of(answers, truth, True)
    balanced = replace(Score.of(losses, True, class_balancing_weights(truth), groups), is_balanced=True)
    return replace(Score.of(losses, True, weights, groups), other=balanced).as_balanced(is_balanced(model))


def wilson_interval(share: float, rows: float) -> tuple[float, float]:
    """Unlike share ± 2 standard errors, it stays sensible near 0 and 1 and for few rows."""
    pull = Z_95**2 / rows
    center = (share + pull / 2) / (1 + pull)
    reach = Z_95 * math.sqrt((share * (1 - share) + pull / 4) / rows) / (1 + pull)
    return 0.0 if share == 0 else center - reach, 1.0 if share == 1 else center + reach


def _rmse_interval(squares: Floats, groups: Ints) -> tuple[float, float]:
    """Normal on a log scale, since a mean of squares is skewed and never below 0."""
    mean = float(squares.mean())
    if mean == 0:
        return 0.0, 0.0
    rows, spread = len(squares), float(np.linalg.norm(np.bincount(groups, squares / mean - 1)))
    ratio = math.exp(Z_95 * spread / math.sqrt(rows * max(rows - 1, 1)))
    return math.sqrt(mean / ratio), math.sqrt(mean * ratio)


def left_out_answers(
    model: Predictor, rows: Ints, progress: Progress = no_progress, originals: Ints | None = None
) -> Floats:
    """Each of these rows predicted from all but itself and its set: positions in `classes`, or values."""
    if kept := kept_predictions(model, rows):
        return kept[0]
    answers = np.empty(len(rows))

    def keep(block: LeftOut) -> None:
        answers[block.positions] = vote(block.without_copies, block.settings).answers

    visit_rows(model, rows, model.k, keep, originals, progress, model.kernel_reach)
    return answers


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
    answers = left_out_answers(model, rows, progress, held_out_groups(whole))
    score = score_rows(whole, rows, answers, model.scored_rows)
    unscored = len(model.data.labeled) - len(model.predictable_rows)
    return replace(score, caveat=caveat_of(model), unscored=unscored, is_out_of_fold=model.is_scored_in_folds)
