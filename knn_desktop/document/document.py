"""The open Project, and the calls through which it changes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from knn_desktop.document.derived.analysis import Analysis
from knn_desktop.document.derived.learning import Learning
from knn_desktop.document.derived.playback import Playback
from knn_desktop.document.history import Edit, SetFields, Step
from knn_desktop.document.jobs import Jobs
from knn_desktop.document.sources import Origin, SecondFile, Sources
from knn_desktop.document.unsaved import (
    TRANSIENT,
    choices_differ,
    has_learned,
    has_query_work,
    has_work_beyond_trying,
    is_corrected,
)
from knn_desktop.document.view_fitting import with_view_for
from knn_desktop.document.writes import Writes
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.projection import Projection
from knn_desktop.engine.runtime.arrays import Ints, ascending
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.files.tables.read import Reading
from knn_desktop.project import PANEL_NAMES, Project

Result = TypeVar("Result")
PREPARE_WAIT = 0.05
"""Seconds that an event waits for an edit to be prepared."""
NO_ROWS: Ints = np.empty(0, np.intp)
ANSWER_HIDDEN = "The answer is hidden. Press H to show it."


class Document(QObject):
    """Views watch these signals and those of `analysis`, never each other."""

    opened = Signal()
    data_changed = Signal()
    """The table or its class styles."""
    settings_changed = Signal()
    changed = Signal()
    """Anything in the Project, after the more particular signals."""
    selection_changed = Signal()
    brush_changed = Signal()
    """The tool, or the class or value that it paints."""
    highlight_changed = Signal()
    hiding_changed = Signal()
    saved_changed = Signal()
    notified = Signal(str, bool)
    """A line for the user, and whether it reports a failure."""

    def __init__(self, project: Project, name: str, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self)
        self.jobs.refused.connect(self.refuse)
        self.writes = Writes(self.jobs)
        self.history = QUndoStack(self)
        self.history.indexChanged.connect(self.saved_changed)
        self.project = project
        self.hides_answer = False
        """Whether views withhold predictions, neighbors and distances, for a class to work out."""
        self.analysis = Analysis(self)
        self.analysis.fit_changed.connect(self._fit_view)  # before any view watches it
        self._projection: Projection | None = None
        self.compared = [Analysis(self, self.analysis, index) for index in range(len(PANEL_NAMES) - 1)]
        """For the settings in `project.compared`; those past its end are idle."""
        self.learning, self.playback = Learning(self), Playback(self.analysis)
        for signal in (self.data_changed, self.settings_changed):
            signal.connect(self.learning.cancel_outdated)
        self.open(project, name)

    def open(
        self,
        project: Project,
        name: str,
        path: Path | None = None,
        reading: Reading | None = None,
        origin: Origin | None = None,
    ) -> None:
        """Starts afresh. The last three say where an imported table came from, and how it was read."""
        self.project, self.name, self.path, self.sources = project, name, path, Sources(origin, reading)
        self.selection = self.highlight = NO_ROWS
        """Row ids, ascending."""
        # A first click must not alter a table that the user has brought.
        self.tool = "add" if origin is None and len(project.data.attributes) <= 2 else "probe"
        self.current_class = 0
        self.current_value = usual_value(project.data)
        self._gesture: Step | None = None
        self._next_id = 0
        self._saved_revision: object = None
        self._was_saved = False
        self.saved: Project | None = project
        """As it was opened or last saved; None if no file holds it, as when it was recovered."""
        self.is_project = False
        """Whether it has a .knn file, which keeps every choice as well as the table."""
        self.writes.forget_files()
        self.history.clear()
        self.playback.close()
        for each in (*self.compared, self.analysis):
            each.clear()
        self.analysis.update()
        self.learning.clear()
        for signal in (self.opened, self.data_changed, self.settings_changed, self.changed):
            signal.emit()
        for signal in (self.selection_changed, self.brush_changed, self.saved_changed):
            signal.emit()

    @property
    def data(self) -> Dataset:
        return self.project.data

    @property
    def origin(self) -> Origin | None:
        return self.sources.origin

    @property
    def reading(self) -> Reading | None:
        return self.sources.reading

    @property
    def second_file(self) -> SecondFile | None:
        return self.sources.second_file

    @property
    def analyses(self) -> list[Analysis]:
        """One for each panel, in order."""
        chosen, count = self.project.panel, len(self.project.compared)
        return [*self.compared[:chosen], self.analysis, *self.compared[chosen:count]]

    def do(self, name: str, *edits: Edit, joins: bool = False, sources: Sources | None = None) -> None:
        """Applies the edits as one step, or as part of the gesture under way. A refusal applies none.

        With `joins`, a quick run of steps of one name becomes one. `sources` are those of newly read rows.
        """
        step = self._gesture or Step(name, self._apply, joins)
        before = self.data
        self._apply(step, edits, sources)
        if self.data is not before:
            step.revision = object()
        if step is not self._gesture:
            self.history.push(step)

    def prepare(
        self,
        title: str,
        work: Callable[[Progress], Result],
        done: Callable[[Result], None],
        key: str = "edit",
    ) -> None:
        """Runs the slow part of an edit in a job, and then `done`, unless the table has changed meanwhile."""
        data = self.data

        def finish(result: Result) -> None:
            if self.data is not data:
                raise InputError("The table changed in the meantime. Make that choice again.")
            done(result)

        self.jobs.start(key, work, finish, title=title, wait=PREPARE_WAIT)

    def change_settings(self, name: str, **changes: Any) -> None:
        with self.refusals():
            settings = replace(self.project.settings, **changes)
            if settings != self.project.settings:
                if "k" in changes and self.playback.sets_k:
                    self.playback.close()
                self.do(name, SetFields({"settings": settings}), joins=changes.keys() <= {"k", "p", "width"})

    def show(self, **changes: Any) -> None:
        """Changes what is not a step in the history: axes, layers, view, probe and pinned."""
        if any(getattr(self.project, name) != value for name, value in changes.items()):
            self._set_project(replace(self.project, **changes))
            if changes.keys() - TRANSIENT:
                self.saved_changed.emit()

    def begin_gesture(self, name: str) -> None:
        self.end_gesture()
        self._gesture = Step(name, self._apply)

    def end_gesture(self, keep: bool = True) -> None:
        step, self._gesture = self._gesture, None
        if step is not None and step.edits:
            self.history.push(step) if keep else step.undo()

    @contextmanager
    def gesture(self, name: str) -> Iterator[None]:
        """Makes one step of all the edits inside. If it is cut short, they are taken back."""
        self.begin_gesture(name)
        try:
            yield
            self.end_gesture()
        finally:
            self.end_gesture(keep=False)

    @property
    def in_gesture(self) -> bool:
        return self._gesture is not None

    def undo(self) -> None:
        if not self.in_gesture:
            self.history.undo()

    def redo(self) -> None:
        if not self.in_gesture:
            self.history.redo()

    def new_ids(self, count: int) -> Ints:
        """Returns ids for new rows: never those of deleted rows, which an undo may bring back."""
        self._reserve_ids_in_use()
        self._next_id += count
        return np.arange(self._next_id - count, self._next_id)

    def select(self, ids: Ints) -> None:
        """Selects those of the rows that the table has: a view that trails it may show deleted ones."""
        ids = self.data.present(ascending(np.asarray(ids, np.intp)))
        if not np.array_equal(ids, self.selection):
            self.selection = ids
            self.analysis.update()
            self.selection_changed.emit()

    def set_highlight(self, ids: Ints) -> None:
        """Highlights rows that the user points at elsewhere."""
        if not np.array_equal(ids, self.highlight):
            self.highlight = ids
            self.highlight_changed.emit()

    def hide_answer(self, hides: bool) -> None:
        if hides != self.hides_answer:
            self.hides_answer = hides
            if hides:
                self.playback.close()
            self.hiding_changed.emit()

    def refuses_to_tell(self) -> bool:
        """Returns whether the answer is hidden, and if so says that, as the reason for a refusal."""
        if self.hides_answer:
            self.refuse(ANSWER_HIDDEN)
        return self.hides_answer

    def set_brush(
        self, tool: str | None = None, level: int | None = None, value: float | None = None
    ) -> None:
        """Sets the tool, or what it paints. `level` is an index into the table's class names."""
        self.tool = tool or self.tool
        self.current_class = self.current_class if level is None else level
        self.current_value = self.current_value if value is None else value
        self.brush_changed.emit()

    @property
    def is_modified(self) -> bool:
        """Whether closing would lose work, and so needs a question."""
        if self.saved is None:
            return True
        if self._was_saved and self.revision is not self._saved_revision:
            return True
        # Until it is saved, a table may be given another target with no question.
        if not self._was_saved and (self.last_table_step is not None or is_corrected(self.origin)):
            return True
        if self.is_project:
            return choices_differ(self.project, self.saved)
        if has_query_work(self.second_file):
            return True
        # An example asks its reader to press Best, and gives the same result the next time.
        is_own_table = self.origin is not None or self._was_saved
        return (is_own_table and has_learned(self.project)) or has_work_beyond_trying(
            self.project, self.saved
        )

    @property
    def has_changes(self) -> bool:
        """Whether a crash would lose anything at all."""
        if self.is_modified or self.in_gesture or self.revision is not self._saved_revision:
            return True
        return choices_differ(self.project, self.saved or self.project)

    @property
    def revision(self) -> object:
        """A token that differs after any step that replaces the table, and returns with its undo."""
        return next((step.revision for step in self._steps() if step.revision), None)

    @property
    def last_table_step(self) -> QUndoCommand | None:
        return next((step for step in self._steps() if step.changes_table), None)

    def mark_saved(self, revision: object, project: Project, as_project: bool = True, name: str = "") -> None:
        """Records that a file holds this `revision` of the table, with the choices of `project`."""
        self.name, self._saved_revision, self._was_saved = name or self.name, revision, True
        self.saved, self.is_project = project, as_project
        self.saved_changed.emit()

    def mark_unsaved(self) -> None:
        self.saved = None
        self.saved_changed.emit()

    def notify(self, text: str) -> None:
        self.notified.emit(text, False)

    def refuse(self, text: str) -> None:
        self.notified.emit(text, True)

    @contextmanager
    def refusals(self) -> Iterator[None]:
        """Shows an InputError to the user instead of raising it."""
        try:
            yield
        except InputError as error:
            self.refuse(str(error))

    def _steps(self) -> Iterator[Step]:
        """Yields the steps that are applied, the newest first."""
        commands = (self.history.command(index) for index in reversed(range(self.history.index())))
        return (command for command in commands if isinstance(command, Step))

    def _reserve_ids_in_use(self) -> None:
        self._next_id = max(self._next_id, self.data.next_id)
        if dropped := self.project.settings.dropped:  # a saved project may name rows deleted since
            self._next_id = max(self._next_id, int(dropped.ids.max(initial=-1)) + 1)

    def _apply(self, step: Step, edits: Iterable[Edit], sources: Sources | None) -> None:
        project, inverses = self.project, []
        for edit in edits:
            project, inverse = edit.apply(project)
            inverses.append(inverse)
        step.record(inverses)
        if sources is not None:
            step.sources, self.sources = step.sources or self.sources, sources
        self._set_project(project)

    def _set_project(self, project: Project) -> None:
        self._reserve_ids_in_use()
        before, self.project = self.project, project
        data = project.data
        self.current_class = max(min(self.current_class, len(data.class_names) - 1), 0)
        selection = self.selection
        if data.ids is not before.data.ids:
            self.selection = data.present(selection)
        self.analysis.update()
        if data is not before.data or project.styles != before.styles:
            self.data_changed.emit()
        if project.settings is not before.settings:
            self.settings_changed.emit()
        if len(selection) != len(self.selection):
            self.selection_changed.emit()
        self.changed.emit()

    def _fit_view(self) -> None:
        """Gives a new plane a view. It announces no change: the scene that shows it is about to be made."""
        fitted, before = self.analysis.fitted, self._projection
        self._projection = fitted.projection if fitted else None
        if fitted is not None:
            self.project = with_view_for(self.project, fitted.projection, before)
        elif self.analysis.problem:
            self.project = replace(self.project, view=None)


def usual_value(data: Dataset) -> float:
    """Returns the value that new points get at first: about the target's mean."""
    if data.target_column is None or not data.has_values or not len(data.labeled):
        return 0.0
    mean = np.nanmean(data.target_column.values)
    return float(round(mean) if data.target_column.kind == "date" else f"{mean:.3g}")
