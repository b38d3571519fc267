"""Charts as plain data that any renderer can draw, and the charts of scores."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.evaluation.curves import Curve
from knn_desktop.engine.evaluation.predictions import Predictions
from knn_desktop.engine.evaluation.scores import Score
from knn_desktop.engine.runtime.arrays import Floats
from knn_desktop.figures.axis import Axis
from knn_desktop.figures.colors import NEUTRAL
from knn_desktop.figures.drawing import Drawing, Line, Marks, Symbol
from knn_desktop.figures.layers import TRUTH_COLOR
from knn_desktop.project import COLORS, View

TRAINING, LEFT_OUT = COLORS[:2]
MARGIN = 0.04
EARLY_SHARE = 0.75
ARM_REACH = 3
"""The y range follows a rising curve to this many times its lowest error."""
BASELINE_REACH = 3
"""The y range stretches to the baseline only if that makes it at most this many times as tall."""
MOST_BARS = 15
HALF_BAR = 0.36
LEAST_LANES = 5
"""Fewer bars leave the rest of the height empty, rather than grow into slabs."""


@dataclass(frozen=True, eq=False)
class Chart:
    x_axis: Axis
    y_axis: Axis
    view: View
    drawing: Drawing
    legend: tuple[tuple[str, Line], ...] = ()


class LogAxis(Axis):
    """An axis whose positions are logarithms to base 10."""

    def ticks(self, low: float, high: float, most: int) -> list[tuple[float, str]]:
        powers = range(math.floor(low), math.ceil(high) + 1)
        leads = (1, 2, 5) if 3 * (high - low) <= most else (1, 3) if 2 * (high - low) <= most else (1,)
        ticks = [(power + math.log10(lead), f"{lead * 10.0**power:g}") for power in powers for lead in leads]
        return [tick for tick in ticks if low <= tick[0] <= high]


class LogCountAxis(LogAxis):
    """The same, with no tick below 1."""

    def ticks(self, low: float, high: float, most: int) -> list[tuple[float, str]]:
        return super().ticks(max(low, 0), high, most)


def curve_chart(curve: Curve, current: float | None) -> Chart:
    """The error against log k or log width, with a line at the current value and a ring at the best.

    An accuracy is drawn as its error, so that the curve is the textbook's U. F1 and AUC stay as they are.
    """
    x, fairest = np.log10(curve.values), _heights(curve, curve.fairest)
    left_out = curve.scheme_name
    if curve.holds_out_copies and left_out == "leave-one-out":
        left_out = "copies left out together"
    # Near k = n, equal classes tie and a row breaks its own tie, so the training error would fall to 0.
    trained = curve.choices and max(curve.choices, np.count_nonzero(curve.values <= curve.population / 2))
    # Not the classes' colors: the curves stand beside the map.
    series = (
        ("training", curve.training[:trained], NEUTRAL, 2, False),
        (left_out, curve.left_out, None, 2.5, False),
        ("copies out too", curve.without_copies, None, 2, True),
        ("true error" if curve.is_accuracy else "fresh rows", curve.true, TRUTH_COLOR, 2, False),
    )
    lines = [
        (name, Line(np.column_stack([x[: len(scores)], _heights(curve, scores)]), *style))
        for name, scores, *style in series
        if scores is not None
    ]
    # Near k = n, a row that is left out is always wrong, which would flatten the rest.
    is_early = (curve.values <= EARLY_SHARE * curve.population) | (curve.setting != "k")
    scaled_to = min(max(np.count_nonzero(is_early), 1), curve.choices or len(x))
    heights = np.concatenate([line.points[:scaled_to, 1] for _, line in lines])
    view = View(padded(x[0], x[-1]), _height_range(curve, heights))
    for name, score, color in (("Bayes", curve.bayes, TRUTH_COLOR), ("baseline", curve.baseline, NEUTRAL)):
        if score is not None:
            (height,), level = _heights(curve, np.array([score])), 1 - score if curve.is_accuracy else score
            beyond = " (above)" if height > view.y[1] else " (below)" if height < view.y[0] else ""
            line = Line(np.column_stack([view.x, [height, height]]), color, 1.3, dashed=True)
            lines.append((f"{name} {curve.spell(level, 0)}{beyond}", line))

    best = curve.values == curve.best
    ring = Marks.alike(x[best], fairest[best], Symbol("circle", None, 1.1, filled=False))
    drawing: Drawing = (*(line for _, line in lines), ring)
    if current is not None:
        drawing = (Line(np.column_stack([np.log10([current] * 2), view.y]), opacity=0.55), *drawing)
    sample = f"; sample of {curve.rows:,}" if curve.sampled else ""
    x_axis = (LogAxis if curve.setting == "width" else LogCountAxis)(
        f"{curve.setting} (best: {curve.best:g}{sample})"
    )
    unit = " (%)" if curve.measure.is_share else " (days)" if curve.target_kind == "date" else ""
    name = curve.name.replace("accuracy", "error")
    y_axis = Axis(name + unit, kind="duration" if curve.target_kind == "duration" else "numeric")
    return Chart(x_axis, y_axis, view, drawing, tuple(lines))


def _heights(curve: Curve, scores: Floats) -> Floats:
    return (100 if curve.measure.is_share else 1) * (1 - scores if curve.is_accuracy else scores)


def _height_range(curve: Curve, heights: Floats) -> tuple[float, float]:
    """From a perfect score to the worst, or to the baseline if that flattens no curve."""
    perfect, baseline = _heights(curve, np.array([1.0 * curve.measure.is_gain, curve.baseline])).tolist()
    losses, guessing = np.abs(np.nan_to_num(heights, nan=baseline) - perfect), abs(baseline - perfect)
    # The curve goes on past the ks that Best chooses among, and its rise there is the U's right arm.
    left_out = np.abs(np.nan_to_num(_heights(curve, curve.fairest), nan=baseline) - perfect)
    worst = losses.max()
    loss = max(worst, guessing) if guessing <= BASELINE_REACH * worst or not worst else worst
    loss = max(loss, min(left_out.max(), ARM_REACH * left_out.min()))
    if not curve.measure.is_gain:  # a wild local fit at a small k would flatten everything
        loss = min(loss, max(2 * guessing, 1.5 * curve.fairest.min()))
    return padded(perfect - loss, perfect) if perfect else padded(0, loss)


def agreement_chart(found: Predictions) -> Chart:
    """Predicted against actual values."""
    edges = padded(min(found.truth.min(), found.answers.min()), max(found.truth.max(), found.answers.max()))
    marks = Marks.alike(found.truth, found.answers, Symbol("circle", LEFT_OUT, 0.5, opacity=0.75))
    x_axis, y_axis = (Axis(name, kind=found.score.target_kind) for name in ("actual", "predicted"))
    return Chart(x_axis, y_axis, View(edges, edges), (diagonal(View(edges, edges)), marks))


class NameAxis(Axis):
    """An axis that labels every one of its lanes."""

    def ticks(self, low: float, high: float, most: int) -> list[tuple[float, str]]:
        return super().ticks(low, high, len(self.lanes or ()))


def importance_chart(importance: Mapping[str, float], score: Score, most: int = MOST_BARS) -> Chart:
    """Returns a bar for each of the first attributes, from the top down. `score` gives the unit."""
    names, measure = list(importance)[:most][::-1], score.measure
    lengths = np.array([importance[name] for name in names]) * (100 if measure.is_share else 1)
    bars = tuple(
        Line(
            np.array([[0, y - HALF_BAR], [x, y - HALF_BAR], [x, y + HALF_BAR], [0, y + HALF_BAR]]),
            LEFT_OUT,
            filled=True,
        )
        for y, x in enumerate(lengths.tolist())
    )
    low, high = min(float(lengths.min()), 0), max(float(lengths.max()), 0)
    margin, top = 0.04 * (high - low) or 1, len(names) - 0.4
    view = View((low - margin / 4, high + margin), (top - max(len(names), LEAST_LANES) - 0.2, top))
    unit = " (points)" if measure.is_share else " (days)" if score.target_kind == "date" else ""
    title = f"{score.name} {'lost' if measure.is_gain else 'added'} when shuffled{unit}"
    x_axis = Axis(title, kind="duration" if score.target_kind == "duration" else "numeric")
    y_axis = NameAxis(f"top {len(names)}" if len(names) < len(importance) else "", tuple(names))
    return Chart(x_axis, y_axis, view, (*bars, Line(np.column_stack([[0, 0], view.y]), opacity=0.6)))


def diagonal(view: View) -> Line:
    return Line(np.column_stack([view.x, view.y]), dashed=True, opacity=0.6)


def padded(low: float, high: float) -> tuple[float, float]:
    margin = max(MARGIN * (high - low), 1e-9 * abs(low)) if high > low else max(0.5, 1e-3 * abs(low))
    return float(low - margin), float(high + margin)
