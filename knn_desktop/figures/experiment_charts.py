"""The experiments' results, as charts and in words."""

import numpy as np

from knn_desktop.engine.experiments.distances import Bunching, Property
from knn_desktop.engine.experiments.samples import Growth
from knn_desktop.figures.axis import Axis
from knn_desktop.figures.charts import Chart, LogAxis
from knn_desktop.figures.drawing import Line
from knn_desktop.figures.overlays import TRUTH_COLOR
from knn_desktop.project import COLORS, View

BINS = np.linspace(0, 3, 61)
"""In mean distances."""


def growth_chart(growth: Growth) -> Chart:
    x, unit = np.log10(growth.sizes), 100 if growth.has_classes else 1
    lines = [
        (name, Line(np.column_stack([x, unit * errors]), color, 2))
        for (name, errors), color in zip(growth.errors.items(), COLORS, strict=False)
    ]
    if growth.bayes_error is not None:
        level = np.column_stack([x[[0, -1]], np.full(2, unit * growth.bayes_error)])
        lines.append(("Bayes error", Line(level, TRUTH_COLOR, 1.5)))
        if growth.has_classes:
            lines.append(("twice that", Line(level * (1, 2), TRUTH_COLOR, 1.5, dashed=True)))
    heights = np.concatenate([line.points[:, 1] for _, line in lines])
    view = View((x[0] - 0.05, x[-1] + 0.05), (0, 1.08 * float(heights.max()) or 1))
    y_axis = Axis("error (%)" if growth.has_classes else "RMSE")
    return Chart(
        LogAxis("rows to learn from, n"), y_axis, view, tuple(line for _, line in lines), tuple(lines)
    )


def bunching_chart(found: Bunching) -> Chart:
    shares = 100 * np.histogram(found.relative, BINS)[0] / len(found.relative)
    steps = np.column_stack([BINS.repeat(2), np.pad(shares.repeat(2), 1)])
    view = View((0, BINS[-1]), (0, max(1.08 * float(shares.max()), 10)))
    return Chart(Axis("distance / mean distance"), Axis("pairs (%)"), view, (Line(steps, COLORS[1], 2),))


def spell_seconds(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{float(f'{1000 * seconds:.2g}'):g} ms"


def verdict(properties: list[Property]) -> str:
    broken = [f"{each.name.lower()} fails: {each.broken_by}" for each in properties if each.broken_by]
    return "; ".join(broken) or "all four hold"
