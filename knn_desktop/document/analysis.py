"""What follows from the open Project: the model, the probe's vote, the scene and the scores.

Each is worked out in a job. On a small table that ends within the same event; on a large one the results
trail the Project by a moment, so they carry their own table: `subject.plane.whole.data`.
"""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from knn_desktop.document.cases import row_title
from knn_desktop.document.forecasting import Forecasting
from knn_desktop.document.layering import Layering
from knn_desktop.document.scoring import Scoring
from knn_desktop.document.viewing import with_view_for
from knn_desktop.engine.arrays import Ints
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.errors import Progress
from knn_desktop.engine.explanation import Explanation
from knn_desktop.engine.plane import Plane
from knn_desktop.figures.overlays import overlays_chosen
from knn_desktop.figures.scene import Case, Scene, Subject
from knn_desktop.figures.scores import PlaneScores
from knn_desktop.project import Project

if TYPE_CHECKING:
    from knn_desktop.document.document import Document

PATIENCE, PATIENCE_IN_GESTURE = 0.02, 0.003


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
        self._voted: tuple[Subject, tuple[float, float] | None] | None = None
        self._layering, self._scoring = Layering(document.jobs, "layers"), Scoring(document.jobs)
        self._layering.changed.connect(self._show_slow_layers)
        self._scoring.changed.connect(self.scores_changed)
        document.selection_changed.connect(self._ask)
        self.queries = Forecasting(document)
        self.queries.marks_changed.connect(self._compose)
        for signal in (self.subject_changed, document.changed):
            signal.connect(lambda: self.queries.follow(self.subject))

    @property
    def scores(self) -> PlaneScores | None:
        return self._scoring.scores

    @property
    def fitted_data(self) -> Dataset:
        """The table of the last fit. Counting its rows is free, where the newest would have to be walked."""
        return self.subject.plane.whole.data if self.subject else self._document.data

    @property
    def class_sizes(self) -> Ints:
        """As the last fit counted them, if the classes are still those."""
        data, subject = self._document.data, self.subject
        if subject is not None and self.fitted_data.class_names == data.class_names:
            return subject.class_sizes
        return data.class_sizes

    @property
    def is_current(self) -> bool:
        """Whether nothing is left to work out."""
        return self._scoring.is_current and not any(
            map(self._document.jobs.is_busy, ("fit", "vote", "layers"))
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
        now = self._document.project
        self._scoring.give_way()
        same_model = now.data is before.data and now.settings is before.settings
        same_model &= overlays_chosen(now.layers) == overlays_chosen(before.layers)
        if not (same_model and now.axes == before.axes and now.styles == before.styles):
            self._fit()
        elif now.probe != before.probe:
            self._ask()
        else:
            self._compose()
        if now.layers.mistakes != before.layers.mistakes:
            self._find_slow_layers()

    def _fit(self) -> None:
        project, before, jobs = self._document.project, self.subject, self._document.jobs
        self._scoring.cancel()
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
        document = self._document
        # Not through `show`: that would start the work that is already under way here.
        document.project = with_view_for(document.project, subject.plane, before.plane if before else None)
        self.subject_changed.emit()
        self._find_slow_layers()
        self._ask()
        self._scoring.follow(subject.plane)

    def _lose_subject(self, problem: str) -> None:
        if problem:
            self._document.project = replace(self._document.project, view=None)
        self.subject = self.scene = self.vote = self.case = self._voted = None
        self.problem = problem
        self._document.jobs.cancel("vote")
        self._find_slow_layers()
        self._scoring.follow(None)
        for signal in (self.subject_changed, self.scene_changed, self.vote_changed, self.scores_changed):
            signal.emit()

    def _ask(self) -> None:
        subject, probe, selection = self.subject, self._document.project.probe, self._document.selection
        if subject is None:
            return
        plane = subject.plane
        row = _row_in_question(plane, selection)

        def work(_: Progress) -> tuple[Explanation | None, Case | None]:
            vote = None if probe is None else plane.explain(*probe)
            if row is None:
                return vote, None
            title = row_title(plane.whole.data, row)
            at = (plane.x[row], plane.y[row]) if plane.is_drawn[row] else None
            return vote, Case(title, at, plane.whole.explain_row(row))

        def done(result: tuple[Explanation | None, Case | None]) -> None:
            (self.vote, self.case), self._voted = result, (subject, probe)
            self._compose()
            self.vote_changed.emit()

        self._document.jobs.start("vote", work, done, patience=self._patience, yields=False)

    def _find_slow_layers(self) -> None:
        subjects = [self.subject] if self.subject else []
        self._layering.follow(subjects, self._document.project.layers, self._patience)

    def _show_slow_layers(self) -> None:
        if self.voted_subject is self.subject:
            self._compose()

    def _compose(self) -> None:
        if self._voted is None:
            return
        subject, probe = self._voted
        project, slow = replace(self._document.project, probe=probe), self._layering.found.get(subject)
        scene = Scene.compose(project, subject, self.vote, self.case, slow)
        self.scene = scene.with_queries((*self.queries.marks, *self.queries.case_marks))
        self.scene_changed.emit()


def _row_in_question(plane: Plane, selection: Ints) -> int | None:
    """The one selected row, if it has no target or the map cannot show its vote."""
    data = plane.whole.data
    if len(selection) != 1 or not len(data.labeled) or not len(rows := data.rows_of(selection)):
        return None
    is_unlabeled = data.target_column is not None and math.isnan(data.target_column.values[rows[0]])
    is_partial = plane.hollow[rows[0]] or not plane.is_drawn[rows[0]]
    return int(rows[0]) if is_unlabeled or is_partial or not plane.is_whole else None
