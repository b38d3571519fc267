"""The experiments that can be run on any document. The window and the examples read this table."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from knn_desktop.engine.errors import Progress
from knn_desktop.engine.experiments import centroids, distances, samples
from knn_desktop.engine.model import Model
from knn_desktop.engine.synthetic.recipe import source_of
from knn_desktop.figures.axis import Axis
from knn_desktop.figures.charts import Chart
from knn_desktop.figures.experiment_charts import bunching_chart, growth_chart, spell_seconds
from knn_desktop.figures.score_tables import Rows


@dataclass(frozen=True)
class Result:
    note: str
    content: Chart | Rows | None = None


@dataclass(frozen=True)
class Experiment:
    label: str
    about: str
    run: Callable[[Model, Progress], Result]
    is_answer: bool = False
    """Whether its result quotes distances, and so is hidden with the answer."""


def _lazy_and_eager(model: Model, progress: Progress) -> Result:
    race = centroids.race(model, progress)
    rows = [
        (name, f"{cost.kept:,}", spell_seconds(cost.training), spell_seconds(cost.predicting))
        for name, cost in (("kNN (lazy)", race.lazy), ("nearest centroid (eager)", race.eager))
    ]
    header = "learner", "points kept", "training", f"{race.queries:,} predictions"
    return Result("Timed just now, on this computer.", [header, *rows])


def _error_against_n(model: Model, progress: Progress) -> Result:
    chart = growth_chart(samples.error_against_n(model, progress))
    if source_of(model.data):
        return Result("Fresh samples from the table's source.", chart)
    if not samples.have_seen_test_rows(model):
        return Result("Tested on rows held out.", chart)
    marked = replace(chart, y_axis=Axis(f"{chart.y_axis.title}, optimistic"))
    return Result("Optimistic: the settings were learned from all the rows, the tested ones too.", marked)


def _metric_properties(model: Model, progress: Progress) -> Result:
    rows = [
        (each.name, each.rule, f"Fails: {each.broken_by}" if each.broken_by else "Holds")
        for each in distances.metric_properties(model)
    ]
    count = len(model.data)
    checked = f"all {count}" if count <= distances.MOST_ROWS else f"a sample of {distances.MOST_ROWS}"
    return Result(f"Checked on the matrix of {checked} rows.", [("property", "rule", "on these rows"), *rows])


def _bunching(model: Model, progress: Progress) -> Result:
    found = distances.bunching(model)
    return Result(f"Nearest over farthest: {found.contrast:.0%}", bunching_chart(found))


EXPERIMENTS = {
    "growth": Experiment("Error against n", "How the error falls as rows are added", _error_against_n),
    "noise": Experiment("Noise attributes", "How distances bunch as useless attributes are added", _bunching),
    "metric": Experiment(
        "Metric properties", "Whether the distances are a metric", _metric_properties, is_answer=True
    ),
    "timing": Experiment("Lazy and eager", "The time that kNN and a nearest centroid take", _lazy_and_eager),
}
