"""The experiments that can be run on any document. The window and the examples read this table."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.engine.evaluation.scores import Score
from knn_desktop.engine.experiments import centroids, distances, samples
from knn_desktop.engine.experiments.distances import Concentration, Property
from knn_desktop.engine.experiments.samples import Growth
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.engine.synthetic.tables import source_of
from knn_desktop.figures.axis import Axis
from knn_desktop.figures.charts import Chart, LogAxis, LogCountAxis, padded
from knn_desktop.figures.colors import NEUTRAL
from knn_desktop.figures.drawing import Drawing, Line, Marks, Symbol
from knn_desktop.figures.layers import TRUTH_COLOR
from knn_desktop.project import COLORS, View
from knn_desktop.reports.text_tables import Rows
from knn_desktop.wording import counted

BINS = np.linspace(0, 3, 61)
"""In mean distances."""
RULE_STYLES = ((NEUTRAL, False), (None, True), (None, False))
"""Each rule's color, and whether it is dashed. Beside the map, the classes' colors would mislead."""


def _growth_chart(growth: Growth) -> Chart:
    x, unit = np.log10(growth.sizes), 100 if growth.has_classes else 1
    lines = [
        (name, Line(np.column_stack([x, unit * errors]), color, 2, dashed=dashed))
        for (name, errors), (color, dashed) in zip(growth.errors.items(), RULE_STYLES, strict=False)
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


def _dimensions_chart(scores: dict[int, Score], current: int) -> Chart:
    """The score against the number of attributes, with a dot at the table's own."""
    score = scores[current]
    unit, x = 100 if score.measure.is_share else 1, np.log10(list(scores))
    y, baseline = unit * np.array([each.value for each in scores.values()]), unit * score.baseline
    view = View(padded(x[0], x[-1]), padded(0, unit if score.measure.is_gain else max(y.max(), baseline)))
    lines = (
        (score.scheme_name, Line(np.column_stack([x, y]), None, 2.5)),
        ("always guessing", Line(np.column_stack([view.x, [baseline] * 2]), NEUTRAL, 1.3, dashed=True)),
    )
    is_current = np.array(list(scores)) == current
    dot = Marks.alike(x[is_current], y[is_current], Symbol("circle", TRUTH_COLOR, 1.3))
    y_axis = Axis(score.name + (" (%)" if score.measure.is_share else ""))
    drawing: Drawing = (*(line for _, line in lines), dot)
    return Chart(LogCountAxis("dimensions (attributes)"), y_axis, view, drawing, lines)


def _concentration_chart(found: Concentration) -> Chart:
    shares = 100 * np.histogram(found.relative, BINS)[0] / len(found.relative)
    steps = np.column_stack([BINS.repeat(2), np.pad(shares.repeat(2), 1)])
    view = View((0, BINS[-1]), (0, max(1.08 * float(shares.max()), 10)))
    return Chart(Axis("distance / mean distance"), Axis("pairs (%)"), view, (Line(steps, COLORS[1], 2),))


def spell_seconds(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{float(f'{1000 * seconds:.2g}'):g} ms"


def verdict(properties: list[Property]) -> str:
    broken = [f"{each.name.lower()} fails: {each.broken_by}" for each in properties if each.broken_by]
    return "; ".join(broken) or "all four hold"


@dataclass(frozen=True)
class ExperimentResult:
    note: str
    content: Chart | Rows | None = None


@dataclass(frozen=True)
class Experiment:
    label: str
    about: str
    run: Callable[[Predictor, Progress], ExperimentResult]
    is_answer: bool = False
    """Whether its result quotes distances, and so is hidden with the answer."""
    adds_noise: bool = False
    """Whether it comes with the slider for noise attributes."""


def _lazy_and_eager(model: Predictor, progress: Progress) -> ExperimentResult:
    timings = centroids.timings(model, progress)
    rows = [
        (name, f"{cost.kept:,}", spell_seconds(cost.training), spell_seconds(cost.predicting))
        for name, cost in (("kNN (lazy)", timings.lazy), ("nearest centroid (eager)", timings.eager))
    ]
    header = "learner", "points kept", "training", f"{timings.queries:,} predictions"
    return ExperimentResult("Timed just now, on this computer.", [header, *rows])


def _error_against_n(model: Predictor, progress: Progress) -> ExperimentResult:
    chart = _growth_chart(samples.error_against_n(model, progress))
    if source_of(model.data):
        return ExperimentResult("Fresh samples from the table's source.", chart)
    if not samples.have_seen_test_rows(model):
        return ExperimentResult("Tested on rows held out.", chart)
    marked = replace(chart, y_axis=Axis(f"{chart.y_axis.title}, optimistic"))
    return ExperimentResult(
        "Optimistic: the settings were learned from all the rows, the tested ones too.", marked
    )


def _metric_properties(model: Predictor, progress: Progress) -> ExperimentResult:
    rows = [
        (each.name, each.rule, f"Fails: {each.broken_by}" if each.broken_by else "Holds")
        for each in distances.metric_properties(model)
    ]
    count = len(model.data)
    checked = f"all {count}" if count <= distances.MOST_ROWS else f"a sample of {distances.MOST_ROWS}"
    return ExperimentResult(
        f"Checked on the matrix of {checked} rows.", [("property", "rule", "on these rows"), *rows]
    )


def _score_against_dimensions(model: Predictor, progress: Progress) -> ExperimentResult:
    scores, current = samples.scores_against_dimensions(model, progress), len(model.data.attributes)
    remarks = [
        f"{counted(current, 'attribute')}: {scores[current].spell(scores[current].value, 0)}",
        "before learning" if model.settings.has_seen_targets else "",
        f"on {samples.NOISE_ROWS:,} rows" if len(model.data.labeled) > samples.NOISE_ROWS else "",
    ]
    return ExperimentResult(", ".join(filter(None, remarks)), _dimensions_chart(scores, current))


def _concentration(model: Predictor, progress: Progress) -> ExperimentResult:
    found = distances.concentration(model)
    return ExperimentResult(f"Nearest over farthest: {found.contrast:.0%}", _concentration_chart(found))


EXPERIMENTS = {
    "growth": Experiment("Error against n", "How the error falls as rows are added", _error_against_n),
    "dimensions": Experiment(
        "Score against dimensions",
        "How the score falls as useless attributes are added",
        _score_against_dimensions,
        adds_noise=True,
    ),
    "noise": Experiment(
        "Noise attributes",
        "How distances bunch as useless attributes are added",
        _concentration,
        adds_noise=True,
    ),
    "metric": Experiment(
        "Metric properties", "Whether the distances are a metric", _metric_properties, is_answer=True
    ),
    "timing": Experiment("Lazy and eager", "The time that kNN and a nearest centroid take", _lazy_and_eager),
}
