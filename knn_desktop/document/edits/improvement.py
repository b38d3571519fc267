"""Improve: runs Auto on the open table and applies it. For a modest table it runs ahead of the request."""

from PySide6.QtCore import QObject, QTimer, Signal

from knn_desktop.document.derived.learning import IMPROVE, LearningRun
from knn_desktop.document.document import Document
from knn_desktop.document.edits.settings import apply_learning
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.reports.sentences import no_improvement

IDLE_MS = 500
MOST_ROWS, MOST_CELLS = 20_000, 1_000_000
"""Of a table that is worked on unasked."""


def is_modest(data: Dataset) -> bool:
    """Whether Auto is likely to help the table, and cheap enough to run unasked."""
    attributes = len(data.attributes)
    return attributes > 2 and len(data) <= MOST_ROWS and len(data) * attributes < MOST_CELLS


class Improvement(QObject):
    changed = Signal()

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document, self._jobs = document, document.jobs
        self._start = self._now
        """The table and the settings that the waiting or running work is for."""
        self.works_unasked = False
        """The application turns it on. It starts a process, which would run an unguarded script again."""
        self.is_asked = False
        """Whether the user is waiting for the running job."""
        self._had_auto = False
        self._idle = QTimer(self, interval=IDLE_MS)
        self._idle.timeout.connect(self._start_if_idle)
        document.opened.connect(self._follow_opening)
        document.changed.connect(self._follow_change)
        document.analysis.fit_changed.connect(self._tell_if_set_aside)
        for signal in (document.learning.changed, document.analysis.scores_changed):
            signal.connect(self.changed)

    @property
    def _now(self) -> tuple[object, object]:
        return self._document.data, self._document.project.settings

    @property
    def applies(self) -> bool:
        """Whether there is a score to improve, which is not Auto's already."""
        scores = self._document.analysis.scores
        return scores is not None and not scores.projection.model.settings.is_auto

    @property
    def run(self) -> LearningRun | None:
        """What Auto makes of the table and the settings as they are now, if it is known."""
        run = self._document.learning.runs.get("auto")
        return run if run and (run.data, run.start) == self._now else None

    def improve(self) -> None:
        """Applies Auto as soon as it is known, or says that it does no better."""
        self._idle.stop()
        if run := self.run:
            self._conclude(run)
            return
        if self._jobs.progress_of(IMPROVE) is None:
            self._begin()
        self._jobs.show(IMPROVE, "Improving")
        self._set_asked(True)

    def _begin(self) -> None:
        document, self._start = self._document, self._now
        work = document.learning.work("auto")
        self._jobs.start(IMPROVE, work, self._finish, refused=self._fail, canceled=self._stop)

    def _finish(self, run: LearningRun) -> None:
        self._document.learning.keep(run)
        if self.is_asked:
            self._set_asked(False)
            self._conclude(run)

    def _conclude(self, run: LearningRun) -> None:
        if run.outcome.found_something:
            apply_learning(self._document, run)
        else:
            self._document.notify(no_improvement(run.outcome))

    def _fail(self, problem: str) -> None:
        if self.is_asked:
            self._document.refuse(problem)
        self._set_asked(False)

    def _stop(self) -> None:
        self._idle.stop()
        self._jobs.cancel(IMPROVE, quietly=True)
        self._set_asked(False)

    def _set_asked(self, is_asked: bool) -> None:
        self.is_asked = is_asked
        self.changed.emit()

    def _follow_opening(self) -> None:
        self._stop()
        self._start, self._had_auto = self._now, False
        if self.works_unasked and is_modest(self._document.data):
            self._idle.start()

    def _follow_change(self) -> None:
        if self._start != self._now:
            if self.is_asked:
                self._document.notify("Improve has stopped, since the table or the settings changed.")
            self._start = self._now
            self._stop()
        elif self._idle.isActive():
            self._idle.start()

    def _tell_if_set_aside(self) -> None:
        document, model = self._document, self._document.analysis.model
        had_auto, self._had_auto = self._had_auto, bool(model and model.settings.is_auto)
        is_lost = had_auto and not self._had_auto
        if is_lost and (why := document.project.settings.why_set_aside(document.data)):
            document.notify(f"{why} Improve learns it again.")

    def _start_if_idle(self) -> None:
        document = self._document
        if self._jobs.is_busy() or document.in_gesture or not document.analysis.is_current:
            return
        self._idle.stop()
        is_from_file = document.origin is not None or document.is_project  # a lesson is neither
        if is_from_file and self.applies and self.run is None:
            self._begin()
