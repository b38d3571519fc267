"""What follows from the open Project: the model, the probe's vote, the scene and the scores.

Each is worked out in a job. On a small table that ends within the same event; on a large one the results
trail the Project by a moment, so they carry their own table: `subject.plane.whole.data`.
"""

from __future__ import annotations

import time
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from knn_desktop.document.forecasting import Forecasting
from knn_desktop.engine.arrays import Ints
from knn_desktop.engine.errors import Progress
from knn_desktop.engine.evaluation.score import misclassified_rows
from knn_desktop.engine.explanation import Explanation
from knn_desktop.engine.parallel import on_one_core
from knn_desktop.engine.plane import Plane
from knn_desktop.figures.axis import fitted_view
from knn_desktop.figures.overlays import overlays_chosen
from knn_desktop.figures.scene import Case, Scene, Subject
from knn_desktop.figures.scores import PlaneScores, plane_scores
from knn_desktop.project import Project

if TYPE_CHECKING:
    from knn_desktop.document.document import Document

PATIENCE, PATIENCE_IN_GESTURE = 0.02, 0.003
SCORE_DELAY_MS = 120
SCORE_SAMPLE = 3000
AT_WORK = 0.3
"""Seconds since the last change."""


class Analysis(QObject):
    subject_changed = Signal()
    scene_changed = Signal()
    vote_changed = Signal()
    scores_changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.subject: Subject | None = None
        self.problem = ""
        """Why there is no subject, if the Project has none."""
        self.scene: Scene | None = None
        self.vote: Explanation | None = None
        """At the probe, by the attributes that are drawn."""
        self.case: Case | None = None
        """The one selected row, by all its attributes."""
        self.scores: PlaneScores | None = None
        self._voted: tuple[Subject, tuple[float, float] | None] | None = None
        self._mistakes: tuple[Subject | None, Ints | None] = None, None
        self._changed_at = 0.0
        self._score_timer = QTimer(self, singleShot=True, interval=SCORE_DELAY_MS)
        self._score_timer.timeout.connect(self._score)
        document.selection_changed.connect(self._ask)
        self.queries = Forecasting(document)
        self.queries.marks_changed.connect(self._compose)
        for signal in (self.subject_changed, document.changed):
            signal.connect(lambda: self.queries.follow(self.subject))

    @property
    def is_current(self) -> bool:
        """Whether nothing is left to work out."""
        return not (
            self._score_timer.isActive()
            or any(map(self._document.jobs.is_busy, ("fit", "vote", "score", "mistakes")))
        )

    @property
    def is_behind(self) -> bool:
        """Whether the scene still shows an earlier table."""
        return self.scene is not None and self.scene.plane.whole.data is not self._document.data

    @property
    def voted_subject(self) -> Subject | None:
        """The subject whose rows `vote` and `case` name."""
        return self._voted[0] if self._voted else None

    @property
    def _patience(self) -> float:
        return PATIENCE_IN_GESTURE if self._document.in_gesture else PATIENCE

    def restart(self) -> None:
        self._document.jobs.cancel("fit")
        self._lose_subject("")
        self._fit()

    def follow(self, before: Project) -> None:
        now, self._changed_at = self._document.project, time.monotonic()
        same_model = now.data is before.data and now.settings is before.settings
        same_model &= overlays_chosen(now.layers) == overlays_chosen(before.layers)
        if not (same_model and now.axes == before.axes and now.styles == before.styles):
            self._fit()
        elif now.probe != before.probe:
            self._ask()
        else:
            self._compose()
        if now.layers.mistakes != before.layers.mistakes:
            self._find_mistakes()

    def _fit(self) -> None:
        project, before, jobs = self._document.project, self.subject, self._document.jobs
        jobs.cancel("score")
        jobs.start(
            "fit",
            lambda _: Subject(project, before),
            self._take_subject,
            refused=self._lose_subject,
            patience=self._patience,
            yields=False,
        )

    def _take_subject(self, subject: Subject) -> None:
        before, self.subject, self.problem = self.subject, subject, ""
        document, plane = self._document, subject.plane
        # Not through `show`: that would start the work that is already under way here.
        if before is not None and _coordinates(before.plane) != _coordinates(plane):
            document.project = replace(document.project, view=None, probe=None, pinned=False)
        is_rescaled = before is not None and _scales(before.plane) != _scales(plane)
        is_shared = bool(document.project.compared) and not plane.axes.are_components
        if document.project.view is None or (is_rescaled and not is_shared):
            document.project = replace(document.project, view=fitted_view(plane, document.project.queries))
        self.subject_changed.emit()
        self._find_mistakes()
        self._ask()
        if not self._score_timer.isActive():
            self._score_timer.start()

    def _lose_subject(self, problem: str) -> None:
        for lane in ("vote", "score", "mistakes"):
            self._document.jobs.cancel(lane)
        if problem:
            self._document.project = replace(self._document.project, view=None)
        self.subject = self.scene = self.vote = self.case = self.scores = self._voted = None
        self.problem = problem
        for signal in (self.subject_changed, self.scene_changed, self.vote_changed, self.scores_changed):
            signal.emit()

    def _ask(self) -> None:
        subject, probe, selection = self.subject, self._document.project.probe, self._document.selection
        if subject is None:
            return
        plane, data = subject.plane, subject.plane.whole.data
        rows = data.rows_of(selection if len(selection) == 1 and not plane.is_whole else selection[:0])

        def work(_: Progress) -> tuple[Explanation | None, Case | None]:
            vote = None if probe is None else plane.explain(*probe)
            if not len(rows) or not len(data.labeled):
                return vote, None
            row = int(rows[0])
            return vote, Case(f"Row {row + 1}", (plane.x[row], plane.y[row]), plane.whole.explain_row(row))

        def done(result: tuple[Explanation | None, Case | None]) -> None:
            (self.vote, self.case), self._voted = result, (subject, probe)
            self._compose()
            self.vote_changed.emit()

        self._document.jobs.start("vote", work, done, patience=self._patience, yields=False)

    def _find_mistakes(self) -> None:
        subject, jobs = self.subject, self._document.jobs
        if subject is None or not self._document.project.layers.mistakes:
            jobs.cancel("mistakes")
            return

        def done(rows: Ints) -> None:
            self._mistakes = subject, rows
            if self.voted_subject is subject:
                self._compose()

        work = partial(misclassified_rows, subject.plane.whole)
        jobs.start("mistakes", work, done, title="Finding misclassified rows", patience=self._patience)

    def _compose(self) -> None:
        if self._voted is None:
            return
        subject, probe = self._voted
        mistakes = self._mistakes[1] if self._mistakes[0] is subject else None
        self.scene = Scene.compose(
            replace(self._document.project, probe=probe), subject, self.vote, self.case, mistakes
        ).with_queries((*self.queries.marks, *self.queries.case_marks))
        self.scene_changed.emit()

    def _score(self, most_rows: int | None = SCORE_SAMPLE) -> None:
        """An estimate first, if the table is large, and then the whole."""
        if self.subject is None:
            return
        plane = self.subject.plane

        def done(scores: PlaneScores | None) -> None:
            self.scores = scores
            self.scores_changed.emit()
            if scores is not None and scores.whole.sampled:
                self._score(None)

        if most_rows:
            self._document.jobs.start("score", partial(plane_scores, plane, most_rows=most_rows), done)
        else:
            self._document.jobs.start(
                "score", partial(self._score_every_row, plane), done, title="Scoring every row"
            )

    def _score_every_row(self, plane: Plane, progress: Progress) -> PlaneScores | None:
        """It can take minutes, so it gives way while the user is at work."""

        def give_way(fraction: float) -> None:
            progress(fraction)
            while time.monotonic() - self._changed_at < AT_WORK:
                time.sleep(AT_WORK / 10)
                progress(fraction)

        with on_one_core():
            return plane_scores(plane, give_way)


def _coordinates(plane: Plane) -> object:
    """What the axes show. Columns go by position, so that renaming one changes nothing."""
    if plane.axes.are_components:
        return None
    return [
        (plane.whole.data.find(c.name), c.kind == "date", c.levels is None)
        for c in (plane.x_column, plane.y_column)
    ]


def _scales(plane: Plane) -> object:
    """What, short of an edit to the rows, changes the right view of them."""
    settings, data = plane.whole.settings, plane.whole.data
    if not plane.axes.are_components:
        return settings.scaling_in_use
    kinds = [column.kind for column in data.attributes]
    return settings.scaling_in_use, settings.weights_for(data).tolist(), kinds, settings.learned_space
