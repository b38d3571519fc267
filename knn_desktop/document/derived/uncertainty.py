"""The ranges of the votes on show, and whether their queries are unlike anything known."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject

from knn_desktop.document.derived.analysis import Analysis, is_quick
from knn_desktop.document.derived.value import REST_MS, Derived
from knn_desktop.document.jobs import Jobs
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.knn.explanation import Explanation
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.maps.per_pixel import map_points
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.projection import Projection
from knn_desktop.engine.runtime.arrays import Mask
from knn_desktop.engine.runtime.progress import Progress, stage
from knn_desktop.engine.uncertainty.assessment import Assessment, assess
from knn_desktop.engine.uncertainty.intervals import Intervals, has_intervals, intervals
from knn_desktop.engine.uncertainty.remoteness import unlike_anything

CANCELED = "The range was canceled"


class CaseAssessment(Derived[Assessment]):
    """Of a query in the Queries tab. It trails the neighbors, which must not wait for it."""

    def __init__(self, jobs: Jobs, view: QObject) -> None:
        super().__init__(jobs, "case assessment", view=view, if_canceled=CANCELED)

    def follow(self, model: Predictor, query: Dataset, vote: Explanation, own_row: int | None) -> None:
        work = partial(assess, model, lambda each: each.space.query_points(query), vote, own_row)
        self.request(vote, work, title="Calibrating the range" if model.data.has_values else None)


@dataclass(frozen=True, eq=False)
class FileAssessment:
    """Of every query in a second file."""

    queries: Dataset
    intervals: Intervals | None
    is_unlike: Mask

    @classmethod
    def of(cls, model: Predictor, queries: Dataset, progress: Progress) -> "FileAssessment":
        found = None
        if has_intervals(model):
            points = model.space.query_points(queries)
            found = intervals(model, points, model.settings.interval, stage(progress, 0, 2))
        return cls(queries, found, unlike_anything(model, queries, stage(progress, 1, 2)))


class VoteAssessment(Derived[Assessment]):
    """Of the selected row's vote, or else the probe's. It trails the vote too."""

    def __init__(self, analysis: Analysis, view: QObject) -> None:
        super().__init__(analysis.state.jobs, "assessment", view=view)
        self._analysis = analysis
        self._map_model: tuple[Projection, Predictor] | None = None
        analysis.vote_changed.connect(self._update)

    def _update(self) -> None:
        analysis, state = self._analysis, self._analysis.state
        fitted, probe = analysis.fitted_for_vote, state.project.probe
        vote = analysis.case.vote if analysis.case else analysis.vote
        if fitted is None or not vote:
            self._map_model = None
            self.clear()
            return
        projection = fitted.projection
        if analysis.case and len(rows := projection.model.data.rows_of(state.selection[:1])):
            work = partial(assess, projection.model, lambda model: model.points_of(rows), vote, int(rows[0]))
        elif not analysis.case and probe is not None:
            work = partial(assess, self._model_of_map(projection), partial(_point_at, probe), vote, None)
        else:
            return
        pause = REST_MS if state.in_gesture else 0
        self.request(vote, work, preemptible=not is_quick(projection.model), debounce_ms=pause)

    def _model_of_map(self, projection: Projection) -> Predictor:
        """What was learned on all the attributes cannot be learned again on the two that are drawn."""
        model = projection.map_model
        if projection.is_whole or model.settings.lesson is None:
            return model
        if self._map_model is None or self._map_model[0] is not projection:
            self._map_model = projection, model.with_settings(replace(model.settings, lesson=None))
        return self._map_model[1]


def _point_at(probe: tuple[float, float], model: Predictor) -> Points:
    return map_points(model, *np.array(probe)[:, None])
