"""Keeps the predictions for the Project's queries up to date."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.errors import Progress
from knn_desktop.figures.drawing import Drawing
from knn_desktop.figures.forecast import Forecast
from knn_desktop.figures.scene import Subject
from knn_desktop.files.query_checks import QueryCheck

if TYPE_CHECKING:
    from knn_desktop.document.document import Document
    from knn_desktop.document.second_file import SecondFile

LANE = "forecast"
REST_MS = 80
"""During a gesture, the work waits until the pointer has rested this long."""


class Forecasting(QObject):
    changed = Signal()
    marks_changed = Signal()
    outdated = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.forecast: Forecast | None = None
        self.check: QueryCheck | None = None
        """Of the forecast's queries against its table."""
        self.file: SecondFile | None = None
        self.is_stale = False
        """Whether a newer forecast is on its way."""
        self.problem = ""
        """Why the queries have no predictions, if they have none."""
        self.marks: Drawing = ()
        self.case_marks: Drawing = ()
        """A typed or picked query, with lines to its neighbors."""
        self._asked: tuple[Subject | None, Dataset | None] = (None, None)
        self._rest = QTimer(self, singleShot=True, interval=REST_MS)
        self._rest.timeout.connect(self._predict)
        document.jobs.canceled.connect(self._drop_stale)
        document.opened.connect(lambda: self.swap_file(None))

    def swap_file(self, file: SecondFile | None) -> SecondFile | None:
        """Returns the one that it replaces."""
        before, self.file = self.file, file
        return before

    def follow(self, subject: Subject | None) -> None:
        queries, (before, earlier) = self._document.project.queries, self._asked
        if (subject, queries) == self._asked:
            return
        if subject and queries and subject.plane.whole.data.conventions != self._document.data.conventions:
            return  # the queries have followed a change that the model has yet to follow
        self._asked = subject, queries
        is_moved = subject is None or before is None or subject.plane.axes != before.plane.axes
        if is_moved:
            self.marks = self.case_marks = ()
        if subject is None or queries is None:
            self._document.jobs.cancel(LANE)
            if earlier is not None:
                self._take(None, ())
            return
        self.is_stale = True
        if self._document.in_gesture:
            self._rest.start()
        else:
            self._predict()
        if self.is_stale:
            self.outdated.emit()

    def show_case(self, marks: Drawing) -> None:
        if marks or self.case_marks:
            self.case_marks = marks
            self.marks_changed.emit()

    def _predict(self) -> None:
        (subject, queries), forecast, check = self._asked, self.forecast, self.check
        if subject is None or queries is None:
            return

        def work(progress: Progress) -> tuple[Forecast, Drawing, QueryCheck]:
            model = subject.plane.whole
            is_same = forecast and (forecast.queries, forecast.model.data) == (queries, model.data)
            if forecast and is_same and forecast.model.settings == model.settings:
                fresh = forecast
            else:
                fresh = Forecast.of(model, queries, progress)
            checked = check if check and is_same else QueryCheck(model.data).add(queries)
            return fresh, fresh.marks(subject.plane, subject.palette), checked

        self._document.jobs.start(
            LANE,
            work,
            lambda result: self._take(*result),
            refused=lambda problem: self._take(None, (), problem=problem),
            title="Predicting the queries",
        )

    def _drop_stale(self, lane: str) -> None:
        if lane == LANE:
            self._take(None, (), problem="Predicting was canceled. The next change starts it again.")

    def _take(
        self, forecast: Forecast | None, marks: Drawing, check: QueryCheck | None = None, problem: str = ""
    ) -> None:
        self.check, self.is_stale = check, False
        self.forecast, self.marks, self.problem = forecast, marks, problem
        self.marks_changed.emit()
        self.changed.emit()
