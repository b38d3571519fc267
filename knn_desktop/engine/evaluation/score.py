"""One number for a model, with its uncertainty."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints
from knn_desktop.engine.errors import Progress, unwatched
from knn_desktop.engine.leave_one_out import Block, visit_rows
from knn_desktop.engine.sampling import sample_of

if TYPE_CHECKING:
    from knn_desktop.engine.model import Model

Z_95 = 1.959963984540054


@dataclass(frozen=True)
class Score:
    value: float
    """Accuracy, or RMSE."""
    interval: tuple[float, float]
    """95%, treating the rows' errors as independent."""
    rows: int
    is_accuracy: bool
    sampled: bool = False
    """Whether it is an estimate from some of the rows."""
    caveat: str = ""
    """A word of warning if the settings were learned from the rows that were scored."""

    @classmethod
    def of(cls, losses: Floats, is_accuracy: bool, sampled: bool = False, caveat: str = "") -> Score:
        rows, total = len(losses), float(losses.sum())
        value = float(score_of(total, rows, is_accuracy))
        interval = wilson_interval(value, rows) if is_accuracy else _rmse_interval(losses)
        return cls(value, interval, rows, is_accuracy, sampled, caveat)

    @property
    def optimistic(self) -> bool:
        """Whether the settings have seen the scored rows' targets."""
        return bool(self.caveat)

    @property
    def name(self) -> str:
        return "accuracy" if self.is_accuracy else "RMSE"

    @property
    def text(self) -> str:
        """Such as "93%" or "RMSE 3.1"."""
        return (
            spell_score(self.value, True, 0) if self.is_accuracy else f"RMSE {spell_score(self.value, False)}"
        )

    @property
    def full_text(self) -> str:
        """Such as "93.3% (88.2% to 96.3%)"."""
        value, low, high = (spell_score(v, self.is_accuracy) for v in (self.value, *self.interval))
        return f"{value} ({low} to {high})"


def caveat_of(model: Model) -> str:
    """For its leave-one-out score. Condensing keeps the very rows that the others get wrong, so there the
    score can err either way."""
    settings = model.settings
    return "biased" if settings.is_condensed else "optimistic" if settings.has_seen_targets else ""


def spell_score(value: float, is_share: bool, decimals: int = 1) -> str:
    """A share as a percentage, which only a perfect one rounds to 100; anything else to three digits."""
    if math.isnan(value):
        return "–"
    if not is_share:
        return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.3g}"
    highest = 1 if value == 1 else 1 - 10.0 ** -(decimals + 2)
    return f"{min(value, highest):.{decimals}%}"


def losses_of(answers: np.ndarray, truth: np.ndarray, is_accuracy: bool) -> Floats:
    """1 for a wrong class, or the squared error of a value."""
    return (answers != truth).astype(float) if is_accuracy else (answers - truth) ** 2


def score_of(total_loss: Floats | float, rows: int, is_accuracy: bool) -> Floats | float:
    return (rows - total_loss) / rows if is_accuracy else np.sqrt(total_loss / rows)


def wilson_interval(share: float, rows: int) -> tuple[float, float]:
    """Unlike share ± 2 standard errors, it stays sensible near 0 and 1 and for few rows."""
    pull = Z_95**2 / rows
    center = (share + pull / 2) / (1 + pull)
    reach = Z_95 * math.sqrt((share * (1 - share) + pull / 4) / rows) / (1 + pull)
    return 0.0 if share == 0 else center - reach, 1.0 if share == 1 else center + reach


def _rmse_interval(squares: Floats) -> tuple[float, float]:
    """Normal on a log scale, since a mean of squares is skewed and never below 0."""
    mean = float(squares.mean())
    if mean == 0:
        return 0.0, 0.0
    ratio = math.exp(Z_95 * float((squares / mean).std()) / math.sqrt(max(len(squares) - 1, 1)))
    return math.sqrt(mean / ratio), math.sqrt(mean * ratio)


def left_out_answers(model: Model, rows: Ints, progress: Progress = unwatched) -> Floats:
    """Each of these labeled rows predicted from all the others: positions in `classes`, or values."""
    answers = np.empty(len(rows))

    def keep(block: Block) -> None:
        voters = block.without_self
        answers[block.places] = model.answer(block.points, voters.found, voters.k(model.k))

    visit_rows(model, rows, model.k, keep, progress=progress, reach=model.kernel_reach)
    return answers


def misclassified_rows(model: Model, progress: Progress = unwatched) -> Ints:
    """By leave-one-out; none if the target is not classes."""
    rows = model.data.labeled
    if not model.data.has_classes or len(rows) < 2:
        return rows[:0]
    return rows[left_out_answers(model, rows, progress) != model.targets[rows]]


def quick_score(model: Model, progress: Progress = unwatched, most_rows: int | None = None) -> Score | None:
    """Leave-one-out, of at most `most_rows` rows against all. None without a target or two labeled rows."""
    data = model.data
    if data.target is None or len(data.labeled) < 2:
        return None
    rows = sample_of(data.labeled, most_rows)
    losses = losses_of(left_out_answers(model, rows, progress), model.targets[rows], data.has_classes)
    return Score.of(losses, data.has_classes, len(rows) < len(data.labeled), caveat_of(model))
