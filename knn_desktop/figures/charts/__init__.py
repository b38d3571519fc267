"""Charts as plain data that any renderer can draw, and the charts of scores."""

import math
from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.evaluation.curves import Curve
from knn_desktop.engine.evaluation.predictions import Predictions
from knn_desktop.engine.runtime.arrays import Floats
from knn_desktop.figures.axis import Axis
from knn_desktop.figures.drawing import Drawing, Line, Marks, Symbol
from knn_desktop.project import COLORS, View

TRAINING, LEFT_OUT, WITHOUT_COPIES = COLORS[:3]
MARGIN = 0.04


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


class CountAxis(Axis):
    """An axis with ticks at whole numbers only."""

    def ticks(self, low: float, high: float, most: int) -> list[tuple[float, str]]:
        return [(x, f"{x:.0f}") for x, _ in super().ticks(low, high, most) if x.is_integer() and x > 0]


def curve_positions(curve: Curve, values: Floats) -> Floats:
    """Where values of the curve's setting lie along its chart."""
    return np.log10(values) if curve.setting == "width" else values.astype(float)


def curve_chart(curve: Curve, current: float | None) -> Chart:
    """The score against k or the width, with a line at the current value and a ring at the best."""
    unit = 100 if curve.measure.is_share else 1
    x, baseline = curve_positions(curve, curve.values), unit * curve.baseline
    left_out = curve.scheme_name
    if curve.holds_out_copies and left_out == "leave-one-out":
        left_out = "copies left out together"
    series = [("training", curve.training, TRAINING), (left_out, curve.left_out, LEFT_OUT)]
    if curve.without_copies is not None:
        series.append(("copies out too", curve.without_copies, WITHOUT_COPIES))
    lines = [(name, Line(np.column_stack([x, unit * scores]), color, 2)) for name, scores, color in series]

    view = View(padded(x[0], x[-1]), _score_range(curve, np.concatenate([each[1] for each in series])))
    level = curve.spell(curve.baseline, 0)
    level += " (above)" if baseline > view.y[1] else " (below)" if baseline < view.y[0] else ""
    floor = Line(np.column_stack([view.x, [baseline, baseline]]), dashed=True, opacity=0.6)
    lines.append((f"baseline {level}", floor))

    best = curve.values == curve.best
    drawing: Drawing = (
        *(line for _, line in lines),
        Marks.alike(x[best], unit * curve.fairest[best], Symbol("circle", None, 0.9, filled=False)),
    )
    if current is not None:
        at = np.repeat(curve_positions(curve, np.array([current])), 2)
        drawing = (Line(np.column_stack([at, view.y]), opacity=0.55), *drawing)
    sample = f"; sample of {curve.rows:,}" if curve.sampled else ""
    title = f"{curve.setting} (best: {curve.best:g}{sample})"
    x_axis = (LogAxis if curve.setting == "width" else CountAxis)(title)
    measure = " (%)" if curve.measure.is_share else " (days)" if curve.target_kind == "date" else ""
    y_axis = Axis(curve.name + measure, kind="duration" if curve.target_kind == "duration" else "numeric")
    return Chart(x_axis, y_axis, view, drawing, tuple(lines))


def _score_range(curve: Curve, scores: Floats) -> tuple[float, float]:
    """The y range: from a perfect score to the worst, or to the baseline if that flattens no curve."""
    is_gain, scores = curve.measure.is_gain, np.nan_to_num(scores, nan=curve.baseline)
    worst, baseline = (1 - scores.min(), 1 - curve.baseline) if is_gain else (scores.max(), curve.baseline)
    error = max(worst, baseline) if baseline <= 5 * worst or not worst else worst
    if is_gain:
        perfect = 100 if curve.measure.is_share else 1
        return padded(perfect * (1 - error), perfect)
    # A wild local fit at a small k would flatten everything.
    return padded(0, min(error, max(2 * baseline, 1.5 * curve.fairest.min())))


def agreement_chart(found: Predictions) -> Chart:
    """Predicted against actual values."""
    edges = padded(min(found.truth.min(), found.answers.min()), max(found.truth.max(), found.answers.max()))
    marks = Marks.alike(found.truth, found.answers, Symbol("circle", LEFT_OUT, 0.5, opacity=0.75))
    x_axis, y_axis = (Axis(name, kind=found.score.target_kind) for name in ("actual", "predicted"))
    return Chart(x_axis, y_axis, View(edges, edges), (diagonal(View(edges, edges)), marks))


def diagonal(view: View) -> Line:
    return Line(np.column_stack([view.x, view.y]), dashed=True, opacity=0.6)


def padded(low: float, high: float) -> tuple[float, float]:
    margin = max(MARGIN * (high - low), 1e-9 * abs(low)) if high > low else max(0.5, 1e-3 * abs(low))
    return float(low - margin), float(high + margin)
