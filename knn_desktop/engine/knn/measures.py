"""The scores that a model can be judged by, and their baselines.

Rows lie along the axis -2 of the outcomes, so that one call scores many candidate settings.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.knn.decision import reaches
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask

Terms = tuple[np.ndarray, np.ndarray | float]
"""Each row's numerator and denominator. The score is the ratio of their weighted sums."""


def hits(answers: Floats, truth: Floats, positive: int, weights: Floats) -> Terms:
    return answers == truth, 1.0


def f1_terms(answers: Floats, truth: Floats, positive: int, weights: Floats) -> Terms:
    """Twice the true positives, over the predicted and the actual positives together."""
    is_called, is_positive = answers == positive, truth == positive
    return 2.0 * (is_called & is_positive), 1.0 * is_called + is_positive


def placements(shares: Floats, truth: Floats, positive: int, weights: Floats) -> Terms:
    """For each positive row, the share of the other rows that have a lower probability. Ties count half."""
    is_positive = truth == positive
    below = np.apply_along_axis(outranked, -2, shares, ~is_positive[:, 0], weights[:, 0])
    return is_positive * below, is_positive


def squared_share_errors(shares: Floats, truth: Floats, positive: int, weights: Floats) -> Terms:
    return (shares - (truth == positive)) ** 2, 1.0


def squared_errors(answers: Floats, truth: Floats, positive: int, weights: Floats) -> Terms:
    return (answers - truth) ** 2, 1.0


def absolute_errors(answers: Floats, truth: Floats, positive: int, weights: Floats) -> Terms:
    return np.abs(answers - truth), 1.0


def share_ranks(shares: Floats) -> tuple[Ints, Floats]:
    """Returns each probability's rank from the highest, with ties equal, and the least one at each rank."""
    distinct, positions = np.unique(shares, return_inverse=True)
    is_least = np.append(True, ~reaches(distinct[:-1], distinct[1:]))
    return np.count_nonzero(is_least) - is_least.cumsum()[positions], distinct[is_least][::-1]


def outranked(shares: Floats, among: Mask, weights: Floats) -> Floats:
    """Returns, for every row, the share of the rows `among` that it outranks. NaN if there are none."""
    ranks, _ = share_ranks(shares)
    at_rank = np.bincount(ranks, weights * among)
    return 1 - (at_rank.cumsum() - at_rank / 2)[ranks] / (at_rank.sum() or np.nan)


def largest_class(targets: Floats, positive: int = 0) -> float:
    return float(np.bincount(targets.astype(np.intp)).argmax())


def positive_rate(targets: Floats, positive: int) -> float:
    return float(np.mean(targets == positive))


@dataclass(frozen=True)
class Measure:
    name: str
    about: str
    terms: Callable[[Floats, Floats, int, Floats], Terms]
    """Takes the outcomes, the truth, the positive class and the rows' weights."""
    guess: Callable[[Floats, int], float]
    """The best outcome that ignores the attributes, from the table's targets. Its score is the baseline."""
    guessing: str
    """That outcome in words."""
    for_classes: bool = True
    is_gain: bool = True
    """Whether higher is better."""
    is_share: bool = True
    """Whether it is spelled as a percentage."""
    of_positive: bool = False
    """Whether it judges the positive class against all the others."""
    of_shares: bool = False
    """Whether the outcomes are the positive class's probabilities rather than the answers."""
    favors_rare: bool = False
    """Whether a rare class matters as much as a common one. Learning then weighs the classes equally."""
    weighs_classes: bool = False
    """Whether the score itself does."""
    ranks_rows: bool = False
    """Whether a row's terms depend on all the other rows."""
    power: int = 1
    """The score is this root of the ratio."""

    @property
    def label(self) -> str:
        return self.name[0].upper() + self.name[1:]

    def standing(self, interval: tuple[float, float], reference: float) -> int:
        """Returns 1 if the whole interval is better than the reference, −1 if it is worse, and else 0."""
        sign = (interval[0] > reference) - (interval[1] < reference)
        return sign if self.is_gain else -sign

    def sums(self, outcomes: Floats, truth: Floats, positive: int, weights: Floats) -> Floats:
        """Returns (2, …, candidates) for outcomes (…, rows, candidates). Blocks add, unless it ranks."""
        terms = np.broadcast_arrays(*self.terms(outcomes, truth[:, None], positive, weights[:, None]))
        return np.array([(each * weights[:, None]).sum(-2) for each in terms])

    def from_sums(self, sums: Floats) -> Floats:
        """Returns the scores; NaN where the denominator is 0."""
        return (sums[0] / np.where(sums[1] > 0, sums[1], np.nan)) ** (1 / self.power)


MEASURES = {
    "accuracy": Measure(
        "accuracy",
        "The share of rows that are predicted right",
        hits,
        largest_class,
        "the largest class",
    ),
    "balanced": Measure(
        "balanced accuracy",
        "The mean of the classes' recalls, so that a rare class counts as much as a common one",
        hits,
        largest_class,
        "one class",
        favors_rare=True,
        weighs_classes=True,
    ),
    "f1": Measure(
        "F1",
        "The harmonic mean of the positive class's precision and recall",
        f1_terms,
        lambda targets, positive: positive,
        "the positive class",
        of_positive=True,
        favors_rare=True,
    ),
    "auc": Measure(
        "AUC",
        "The area under the ROC curve: how often a positive row gets a higher probability than another row",
        placements,
        lambda targets, positive: 0.5,
        "any constant probability",
        is_share=False,
        of_positive=True,
        of_shares=True,
        favors_rare=True,
        ranks_rows=True,
    ),
    "brier": Measure(
        "Brier score",
        "The mean squared error of the positive class's probability; lower is better",
        squared_share_errors,
        positive_rate,
        "the class’s share of the table",
        is_gain=False,
        is_share=False,
        of_positive=True,
        of_shares=True,
    ),
    "rmse": Measure(
        "RMSE",
        "The root of the mean squared error, which large misses dominate",
        squared_errors,
        lambda targets, positive: float(targets.mean()),
        "the mean",
        for_classes=False,
        is_gain=False,
        is_share=False,
        power=2,
    ),
    "mae": Measure(
        "MAE",
        "The mean absolute error: the size of a typical miss",
        absolute_errors,
        lambda targets, positive: float(np.median(targets)),
        "the median",
        for_classes=False,
        is_gain=False,
        is_share=False,
    ),
}


def measures_for(has_classes: bool) -> dict[str, Measure]:
    """Returns those of MEASURES that suit a target of classes, or of values."""
    return {key: measure for key, measure in MEASURES.items() if measure.for_classes == has_classes}
