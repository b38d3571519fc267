"""What mattered: permutation importance as a bar chart."""

from collections.abc import Mapping

import numpy as np

from knn_desktop.engine.evaluation.scores import Score
from knn_desktop.figures.axis import Axis
from knn_desktop.figures.charts import LEFT_OUT, Chart
from knn_desktop.figures.drawing import Line
from knn_desktop.project import View

MOST_BARS = 15
HALF_BAR = 0.36
LEAST_LANES = 5
"""Fewer bars leave the rest of the height empty, rather than grow into slabs."""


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
