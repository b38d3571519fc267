"""The run that is open, and which of its frames shows. It follows every edit, and is no edit itself."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from knn_desktop.document.derived.analysis import WAIT, Analysis
from knn_desktop.document.derived.value import Derived
from knn_desktop.figures.export.animation import Animation
from knn_desktop.figures.scene import Scene
from knn_desktop.runs import RUNS, Run


class Playback(QObject):
    changed = Signal()

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self._analysis, jobs = analysis, analysis.state.jobs
        self.name: str | None = None
        """The key in RUNS; None while no run is open."""
        self.is_playing = False
        self._index = 0
        self._run: Derived[Run] = Derived(jobs, "run", self._request_frame, if_canceled="Canceled.")
        self._frame = Derived[Scene](jobs, "run frame", self._follow_frame)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._advance)
        analysis.scene_changed.connect(self._request_run)

    @property
    def run(self) -> Run | None:
        return self._run.value

    @property
    def problem(self) -> str:
        """Why the open run has no frame."""
        return self._run.problem or self._frame.problem

    @property
    def length(self) -> int:
        return self.run.length if self.run else 0

    @property
    def index(self) -> int:
        """Of the frame, from 0. An edit can make the run shorter."""
        return max(min(self._index, self.length - 1), 0)

    @property
    def sets_k(self) -> bool:
        """Whether the frames have their own k, so that the document's would change nothing on screen."""
        return self.name in ("k", "condense")

    @property
    def withholds_answer(self) -> bool:
        """Whether the frames have yet to reach the vote."""
        return self.run is not None and self.index < self.run.answer_index

    @property
    def follows_view(self) -> bool:
        """Whether the user has panned or zoomed since the run began, which overrules the frames' views."""
        return self.run is not None and self.run.project.view != self._analysis.state.project.view

    @property
    def scene(self) -> Scene | None:
        scene, view = self._frame.value, self._analysis.state.project.view
        return replace(scene, view=view) if scene and view and self.follows_view else scene

    @property
    def animation(self) -> Animation | None:
        view = self._analysis.state.project.view if self.follows_view else None
        return self.run.animation(view, self.index) if self.run else None

    def open(self, name: str, index: int = 0) -> None:
        """Shows a frame of a run, paused."""
        self._timer.stop()
        self.name, self._index, self.is_playing = name, index, False
        self._run.clear()
        self._request_run()
        self.changed.emit()

    def close(self) -> None:
        if self.name is not None:
            self._timer.stop()
            self.name, self.is_playing = None, False
            self._run.clear()
            self.changed.emit()

    def go_to(self, index: int) -> None:
        self.pause()
        self._index = max(index, 0)
        self._request_frame()

    def step(self, frames: int) -> bool:
        """Moves by so many frames, and returns whether the run has a frame there."""
        if self.run is None and self._run.is_pending:  # a quick second press must not be lost
            self.go_to(self._index + frames)
            return True
        has_frame = 0 <= self.index + frames < self.length
        self.go_to(self.index + frames if has_frame else self.index)
        return has_frame

    def play(self) -> None:
        """Plays on from this frame, or again from the first."""
        self.is_playing = True
        if self.run is not None:
            self._index = (self.index + 1) % self.length
        self._request_frame()

    def pause(self) -> None:
        self._timer.stop()
        self.is_playing = False
        self.changed.emit()

    def _request_run(self) -> None:
        project, fitted = self._analysis.state.project, self._analysis.fitted
        if self.name is None:
            return
        if fitted is None:
            self._run.clear(self._analysis.problem)
            return
        if self._analysis.scene_is_pending:  # the fit is of an earlier project
            return
        kind = RUNS[self.name]
        project = replace(project, probe=project.probe if project.pinned and kind.uses_probe else None)
        inputs = kind, fitted, project.probe, project.layers
        if not self._run.request(
            inputs, partial(kind, project, fitted), title="Preparing the run", wait=WAIT
        ):
            self.changed.emit()

    def _request_frame(self) -> None:
        if (run := self.run) is None:
            self.is_playing &= not self._run.problem
            self._frame.clear()
            self.changed.emit()
        elif not self._frame.request((run, self.index), partial(run.frame, self.index), wait=WAIT):
            self._follow_frame()

    def _follow_frame(self) -> None:
        self.is_playing &= self.run is None or self.index < self.length - 1
        if self.is_playing and self.run is not None:
            self._timer.start(round(1000 * self.run.seconds))
        self.changed.emit()

    def _advance(self) -> None:
        self._index = self.index + 1
        self._request_frame()
