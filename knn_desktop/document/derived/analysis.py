"""The models, the probe's vote, the scene and the scores that follow from one panel's settings.

On a small table each arrives within the event that changed the Project. On a large one they trail it by
a moment, so they carry their own table: `fitted.projection.model.data`.
"""

from __future__ import annotations

import math
import time
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

from PySide6.QtCore import QObject, Signal

from knn_desktop.document.derived.queries import QueryAnalysis
from knn_desktop.document.derived.query_neighbors import row_title
from knn_desktop.document.derived.value import REST_MS, Derived
from knn_desktop.document.jobs import Jobs
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.knn.explanation import Explanation
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.projection import Projection
from knn_desktop.engine.runtime import reserve
from knn_desktop.engine.runtime.arrays import Ints
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.engine.runtime.threads import on_one_core, one_blas_thread
from knn_desktop.figures.axis import fitted_view, panel_view
from knn_desktop.figures.captions import ProjectionScores, projection_scores
from knn_desktop.figures.drawing import Drawing
from knn_desktop.figures.layers import Overlays, overlays_chosen, slow_overlays
from knn_desktop.figures.layers.lengths import distance_between_rows
from knn_desktop.figures.scene import ExplainedQuery, FittedProject, Scene, shares_coordinates
from knn_desktop.project import PANEL_NAMES, Project, View

WAIT, WAIT_IN_GESTURE = 0.02, 0.003
"""Seconds that an event waits for a job, so that its result is in the same frame."""
SCORE_DELAY_MS = 120
FIRST_MAP_MS = 1500
"""Time for a long table's first map, which reserving memory must not delay."""
SCORE_SAMPLE = 3000
LIVE_SECONDS = 0.005
"""A score this quick keeps up with a gesture."""
IDLE_SECONDS = 0.3
"""Scoring every row pauses until the Project has not changed for this long."""
QUICK_CELLS = 5000


class DocumentState(Protocol):
    """All that derived values read of the Document, which tells them when it has changed."""

    jobs: Jobs
    project: Project
    selection: Ints

    @property
    def in_gesture(self) -> bool: ...


@dataclass(frozen=True, eq=False)
class _Votes:
    fitted: FittedProject
    probe: tuple[float, float] | None
    vote: Explanation | None
    case: ExplainedQuery | None
    own_view: View | None
    """For a compared panel whose coordinates are not those of the document's view."""
    pair: Drawing = ()
    """The distance between two selected rows."""


class Analysis(QObject):
    fit_changed = Signal()
    scene_changed = Signal()
    vote_changed = Signal()
    scores_changed = Signal()

    def __init__(self, state: DocumentState, leader: Analysis | None = None, index: int = 0) -> None:
        """Analyzes the Project's own settings; or, after each scene of that `leader`, `compared[index]`."""
        super().__init__(state.jobs)
        self.state, self._leader, self._index = state, leader, index
        jobs, suffix = state.jobs, f" {PANEL_NAMES[index]}" if leader else ""
        notify = jobs.refused.emit
        self._fit = Derived[FittedProject](jobs, f"fit{suffix}", self._follow_fit)
        self._votes = Derived[_Votes](jobs, f"vote{suffix}", self._follow_votes, refused=notify)
        self._layers = Derived[Overlays](jobs, f"layers{suffix}", self._follow_layers, refused=notify)
        self._scores = Derived[ProjectionScores](jobs, f"score{suffix}", self._follow_scores, refused=notify)
        self._reserve = Derived[None](jobs, f"reserve{suffix}")
        self.queries = QueryAnalysis(jobs, f"queries{suffix} predicted")
        self.queries.marks_changed.connect(self._compose)
        self.scene: Scene | None = None
        self._changed_at = 0.0
        if leader:
            leader.scene_changed.connect(self.update)

    @property
    def fitted(self) -> FittedProject | None:
        return self._fit.value

    @property
    def model(self) -> Predictor | None:
        """The model of the last fit, by all the attributes."""
        return self.fitted.projection.model if self.fitted else None

    @property
    def problem(self) -> str:
        """Why the Project cannot be fitted."""
        return self._fit.problem

    @property
    def vote(self) -> Explanation | None:
        """The vote at the probe, by the attributes that are drawn."""
        return self._votes.value.vote if self._votes.value else None

    @property
    def case(self) -> ExplainedQuery | None:
        """The one selected row, with its vote by all the attributes."""
        return self._votes.value.case if self._votes.value else None

    @property
    def fitted_for_vote(self) -> FittedProject | None:
        """The fit whose rows `vote` and `case` name."""
        return self._votes.value.fitted if self._votes.value else None

    @property
    def scores(self) -> ProjectionScores | None:
        """On a large table an estimate first, and then the scores of every row."""
        return self._scores.value

    @property
    def fitted_data(self) -> Dataset:
        """The table of the last fit. Counting its rows is free, where the newest would have to be walked."""
        return self.model.data if self.model else self.state.project.data

    @property
    def class_sizes(self) -> Ints:
        """As the last fit counted them, if the classes are still those."""
        data, fitted = self.state.project.data, self.fitted
        if fitted is not None and self.fitted_data.class_names == data.class_names:
            return fitted.class_sizes
        return data.class_sizes

    @property
    def is_linked(self) -> bool:
        """Whether the document's view and probe apply to the scene."""
        return self._votes.value is not None and self._votes.value.own_view is None

    @property
    def is_current(self) -> bool:
        """Whether nothing is left to compute."""
        return not (self.scene_is_pending or self._layers.is_pending or self._scores.is_pending)

    @property
    def scene_is_pending(self) -> bool:
        return self._fit.is_pending or self._votes.is_pending

    @property
    def is_behind(self) -> bool:
        """Whether the scene still shows an earlier table."""
        return self.scene is not None and self.scene.projection.model.data is not self.state.project.data

    @property
    def scores_are_stale(self) -> bool:
        scores, fitted = self.scores, self.fitted
        return bool(scores and fitted and self.is_stale(scores.projection is fitted.projection))

    def is_stale(self, is_of_last_fit: bool) -> bool:
        """Whether to dim a result because a newer one is due. One that keeps up with a drag is not."""
        model, project = self.model, self._project()
        if model is None or project is None or (self.state.in_gesture and is_quick(model)):
            return False
        return not is_of_last_fit or _fit_inputs(project) != self._fit.inputs

    def clear(self) -> None:
        """Drops every result, so that none stands in for another document's."""
        self._fit.clear()

    def update(self) -> None:
        """Starts the work that a change of the Project or the selection calls for."""
        if (project := self._project()) is None:
            self.clear()
            return
        self._changed_at = time.monotonic()
        if (inputs := _fit_inputs(project)) != self._fit.requested:
            self.state.jobs.cancel(self._scores.key)
            before = self.fitted
            self._fit.request(
                inputs, lambda _: FittedProject(project, before), wait=self._wait, preemptible=False
            )
        elif self.fitted is not None:
            self._update_scene(self.fitted)
        self._update_queries()

    @property
    def _wait(self) -> float:
        return WAIT_IN_GESTURE if self.state.in_gesture else WAIT

    def _project(self) -> Project | None:
        """Returns the Project with this panel's settings; None while there is no such panel."""
        project = self.state.project
        if self._leader is None:
            return project
        has_panel = self._index < len(project.compared)
        return replace(project, settings=project.compared[self._index]) if has_panel else None

    def _follow_fit(self) -> None:
        self._update_queries()
        if (fitted := self.fitted) is None:
            for each in (self._scores, self._layers, self._votes):
                each.clear()
            self.fit_changed.emit()
            self._compose()
            return
        self.fit_changed.emit()
        if self._leader is None:
            self._reserve_memory(fitted.projection.model.data)
        self._update_scene(fitted)
        # A slow score waits for a pause, since the next change would only cancel it.
        is_slow = self.state.jobs.last_seconds(self._scores.key) > LIVE_SECONDS
        work = partial(projection_scores, fitted.projection, most_rows=SCORE_SAMPLE)
        debounce = SCORE_DELAY_MS if is_slow else 0
        self._scores.request(fitted, work, debounce_ms=debounce, throttle_ms=SCORE_DELAY_MS)

    def _reserve_memory(self, data: Dataset) -> None:
        """Gets ready for adding or deleting a row of a long table, which copies every column and the ids."""
        if len(data) < reserve.FEWEST_ROWS:
            self._reserve.clear()
            reserve.release()
        else:
            arrays, delay = len(data.columns) + 1, 0 if self.scene else FIRST_MAP_MS
            self._reserve.request(data, lambda _: reserve.stock(arrays, len(data)), debounce_ms=delay)

    def _update_queries(self) -> None:
        if self._leader is None:
            self.queries.update(self.fitted, self.state.project, self.state.in_gesture)

    def _update_scene(self, fitted: FittedProject) -> None:
        project, leader = self.state.project, self._leader
        if titles := slow_overlays(fitted.projection, project.layers):
            work = partial(fitted.draw_slow_overlays, project.layers)
            title, pause = next(iter(titles.values())), REST_MS if self.state.in_gesture else 0
            self._layers.request((fitted, titles), work, title=title, wait=self._wait, debounce_ms=pause)
        else:
            self._layers.clear()
        row = None if leader else _row_in_question(fitted.projection, self.state.selection)
        reference, selection = leader.fitted if leader else None, self.state.selection
        pair = fitted.projection.model.data.rows_of(selection).tolist() if len(selection) == 2 else []
        inputs = (fitted, project.probe, row, pair, reference)
        vote = partial(_vote, fitted, project, row, pair, reference)
        if not self._votes.request(inputs, vote, wait=self._wait, preemptible=False):
            self._compose()

    def _follow_votes(self) -> None:
        self._compose()
        self.vote_changed.emit()

    def _follow_layers(self) -> None:
        if self.fitted_for_vote is self.fitted:
            self._compose()

    def _compose(self) -> None:
        votes, project, layers = self._votes.value, self.state.project, self._layers
        if votes is None:
            self.scene = None
        else:
            view = project.view and panel_view(project.view, votes.fitted.projection, project.panels)
            project = replace(project, probe=votes.probe, view=votes.own_view or view)
            if votes.pair:  # two sets of lengths would overprint
                project = replace(project, layers=replace(project.layers, lengths=False))
            slow = layers.value if layers.value and layers.inputs[0] is votes.fitted else None
            scene = Scene.compose(project, votes.fitted, votes.vote, votes.case, slow)
            scene = replace(scene, over=(*scene.over, *votes.pair))
            self.scene = scene.with_queries((*self.queries.marks, *self.queries.case_marks))
        self.scene_changed.emit()

    def _follow_scores(self) -> None:
        scores = self.scores
        self.scores_changed.emit()
        if scores and scores.whole.sampled and self._leader is None and not self._scores.is_stale:
            work = partial(self._score_every_row, scores.projection)
            self._scores.request(scores.projection, work, title="Scoring every row")

    def _score_every_row(self, projection: Projection, progress: Progress) -> ProjectionScores | None:
        """It can take minutes, so it uses one core, and pauses while the user works."""

        def report_or_pause(fraction: float) -> None:
            progress(fraction)
            while time.monotonic() - self._changed_at < IDLE_SECONDS:
                time.sleep(IDLE_SECONDS / 10)
                progress(fraction)

        with on_one_core(), one_blas_thread():
            return projection_scores(projection, report_or_pause)


def is_quick(model: Predictor) -> bool:
    """Whether its table is so small that results keep coming during a drag."""
    return len(model.data) * len(model.data.attributes) <= QUICK_CELLS


def _fit_inputs(project: Project) -> object:
    return project.data, project.settings, project.axes, project.styles, overlays_chosen(project.layers)


def _vote(
    fitted: FittedProject,
    project: Project,
    row: int | None,
    pair: list[int],
    reference: FittedProject | None,
    _: Progress,
) -> _Votes:
    """Explains the probe, the row and the pair. The view and probe are in the coordinates of `reference`."""
    projection, case = fitted.projection, None
    if reference is not None and not shares_coordinates(projection, reference.projection):
        return _Votes(fitted, None, None, None, fitted_view(projection, project.queries))
    if row is not None:
        at = (projection.x[row], projection.y[row]) if projection.is_drawn[row] else None
        case = ExplainedQuery(row_title(projection.model.data, row), at, projection.model.explain_row(row))
    vote = None if project.probe is None else projection.explain(*project.probe)
    joined = distance_between_rows(projection, *pair) if len(pair) == 2 else ()
    return _Votes(fitted, project.probe, vote, case, None, joined)


def _row_in_question(projection: Projection, selection: Ints) -> int | None:
    """Returns the one selected row, if it has no target or the map cannot show its vote."""
    data = projection.model.data
    if len(selection) != 1 or not len(data.labeled) or not len(rows := data.rows_of(selection)):
        return None
    is_unlabeled = data.target_column is not None and math.isnan(data.target_column.values[rows[0]])
    is_partial = projection.hollow[rows[0]] or not projection.is_drawn[rows[0]]
    return int(rows[0]) if is_unlabeled or is_partial or not projection.is_whole else None
