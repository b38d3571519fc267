"""The scores of the status bar: an estimate first, if the table is large, and then the whole."""

from __future__ import annotations

import time
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from knn_desktop.document.jobs import Jobs
from knn_desktop.engine.errors import Progress
from knn_desktop.engine.model import Model
from knn_desktop.engine.parallel import on_one_core
from knn_desktop.engine.plane import Plane
from knn_desktop.figures.scores import PlaneScores, plane_scores

if TYPE_CHECKING:
    from knn_desktop.document.document import Document

LANE = "score"
SCORE_DELAY_MS = 120
SCORE_SAMPLE = 3000
LIVE_SECONDS = 0.005
"""A score this quick keeps up with a gesture."""
AT_WORK = 0.3
"""Seconds since the last change."""
QUICK_CELLS = 5000


def is_quick(model: Model) -> bool:
    """Whether its table is so small that results keep coming during a drag."""
    return len(model.data) * len(model.data.attributes) <= QUICK_CELLS


def is_stale(document: Document, is_of_last_fit: bool) -> bool:
    """Whether to dim a result because a newer one is due. One that keeps up with a drag is not."""
    subject = document.analysis.subject
    if subject is None or (document.in_gesture and is_quick(subject.plane.whole)):
        return False
    return not is_of_last_fit or document.jobs.is_busy("fit")


def scores_are_stale(document: Document) -> bool:
    """Whether `analysis.scores` are those of an earlier table, settings or axes."""
    scores, subject = document.analysis.scores, document.analysis.subject
    return scores is not None and subject is not None and is_stale(document, scores.plane is subject.plane)


class Scoring(QObject):
    changed = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self._jobs = jobs
        self.scores: PlaneScores | None = None
        self._plane: Plane | None = None
        self._changed_at = 0.0
        self._timer = QTimer(self, singleShot=True, interval=SCORE_DELAY_MS)
        self._timer.timeout.connect(self._estimate)

    @property
    def is_current(self) -> bool:
        return not (self._timer.isActive() or self._jobs.is_busy(LANE))

    def follow(self, plane: Plane | None) -> None:
        self._plane = plane
        if plane is None:
            self.cancel()
            self.scores = None
        elif not self._timer.isActive() or self._jobs.last_seconds(LANE) > LIVE_SECONDS:
            # A slow score waits for a pause, since the next change would only cancel it.
            self._timer.start()

    def cancel(self) -> None:
        self._jobs.cancel(LANE)

    def give_way(self) -> None:
        """The user is at work, so scoring every row, which can take minutes, rests for a moment."""
        self._changed_at = time.monotonic()

    def _estimate(self) -> None:
        if self._plane is not None:
            self._jobs.start(LANE, partial(plane_scores, self._plane, most_rows=SCORE_SAMPLE), self._take)

    def _take(self, scores: PlaneScores | None) -> None:
        self.scores = scores
        self.changed.emit()
        if self._plane is not None and scores is not None and scores.whole.sampled:
            work = partial(self._score_every_row, self._plane)
            self._jobs.start(LANE, work, self._take, title="Scoring every row")

    def _score_every_row(self, plane: Plane, progress: Progress) -> PlaneScores | None:
        def report_or_rest(fraction: float) -> None:
            progress(fraction)
            while time.monotonic() - self._changed_at < AT_WORK:
                time.sleep(AT_WORK / 10)
                progress(fraction)

        with on_one_core():
            return plane_scores(plane, report_or_rest)
