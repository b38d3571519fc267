"""The predictions for the Project's queries, and their marks on the canvas."""

from typing import NamedTuple

from PySide6.QtCore import Signal

from knn_desktop.document.derived.value import REST_MS, Derived
from knn_desktop.document.jobs import Jobs
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.projection import Axes
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.figures.drawing import Drawing
from knn_desktop.figures.layers.queries import QueryPredictions
from knn_desktop.figures.scene import FittedProject
from knn_desktop.files.tables.query_checks import QueryCheck
from knn_desktop.project import Project

CANCELED = "Predicting was canceled. The next change starts it again."


class _Predicted(NamedTuple):
    predictions: QueryPredictions
    check: QueryCheck
    marks: Drawing
    axes: Axes


class QueryAnalysis(Derived[_Predicted]):
    marks_changed = Signal()

    def __init__(self, jobs: Jobs, key: str) -> None:
        super().__init__(jobs, key, if_canceled=CANCELED)
        self.changed.connect(self.marks_changed)
        self._axes: Axes | None = None
        self.case_marks: Drawing = ()
        """A typed or picked query, with lines to its neighbors."""

    @property
    def predictions(self) -> QueryPredictions | None:
        return self.value.predictions if self.value else None

    @property
    def check(self) -> QueryCheck | None:
        """What is odd about the predicted queries, given their table."""
        return self.value.check if self.value else None

    @property
    def marks(self) -> Drawing:
        return self.value.marks if self.value and self.value.axes == self._axes else ()

    def update(self, fitted: FittedProject | None, project: Project, in_gesture: bool) -> None:
        queries, before = project.queries, self.value
        if (axes := fitted.projection.axes if fitted else None) != self._axes:
            self._axes, self.case_marks = axes, ()
        if fitted is None or queries is None:
            self.clear()
        # With other conventions, the queries have followed a change that the model has yet to follow.
        elif fitted.projection.model.data.conventions == project.data.conventions:
            self.request(
                (fitted, queries),
                lambda progress: _predict(fitted, queries, before, progress),
                title="Predicting the queries",
                debounce_ms=REST_MS if in_gesture else 0,
            )

    def show_case(self, marks: Drawing) -> None:
        if marks or self.case_marks:
            self.case_marks = marks
            self.marks_changed.emit()


def _predict(
    fitted: FittedProject, queries: Dataset, before: _Predicted | None, progress: Progress
) -> _Predicted:
    """Predicts, checks and draws the queries. What still holds is taken from `before`."""
    model = fitted.projection.model
    if before and (before.predictions.queries, before.predictions.model.data) != (queries, model.data):
        before = None
    if before and before.predictions.model.settings == model.settings:
        predictions = before.predictions
    else:
        predictions = QueryPredictions.of(model, queries, progress)
    check = before.check if before else QueryCheck(model.data).add(queries)
    return _Predicted(
        predictions, check, predictions.marks(fitted.projection, fitted.palette), fitted.projection.axes
    )
