"""Saving, and the question before unsaved work is lost."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from knn_desktop.document.document import Document
from knn_desktop.document.edits.last_choices import Choices
from knn_desktop.document.unsaved import has_learned, has_query_work, has_work_beyond_trying
from knn_desktop.document.writes import Conflict
from knn_desktop.engine.data.conventions import Conventions
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.files.atomic import Stamp, is_same_file, stamp_of
from knn_desktop.files.projects.archive import write_project
from knn_desktop.files.tables.losses import lost_on_reopening
from knn_desktop.files.tables.read import stem_of
from knn_desktop.files.tables.write import write_table
from knn_desktop.project import Project
from knn_desktop.ui.dialogs.questions import (
    SAVED_TABLES,
    Answer,
    Role,
    Then,
    ask,
    ask_for_path,
    ask_to_save,
    with_suffix,
)
from knn_desktop.ui.recent_files import remember, remember_choices
from knn_desktop.ui.widgets.focus import finish_typing

DOCUMENTS = "kNN projects (*.knn);;CSV, the table alone (*.csv);;Excel workbook, the table alone (*.xlsx)"


class Saving(QObject):
    leaving = Signal()
    """The document may be about to go. Whoever has set unsaved work aside brings it back now."""

    def __init__(self, document: Document, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._window = document, window
        self._destination: Path | None = None
        self._openings = 0
        document.opened.connect(self._forget_destination)
        document.writes.conflicted.connect(self._ask_to_overwrite)
        document.writes.replaced.connect(self._follow_replacing)

    def belong_to(self, path: Path, stamp: Stamp) -> None:
        """Makes this the file that Save writes without asking, as long as it is unchanged."""
        self._destination = path
        self._document.writes.protect(path, "project" if self._document.is_project else "table", stamp)

    def save(self, then: Then = lambda: None) -> None:
        """Saves, but never over an imported table unasked. Asks for a project if a CSV won't do."""
        finish_typing(self._window)
        if (path := self._overwritten()) is None:
            self.save_as(then)
        elif self._document.is_project:
            self._write_project(path, then)
        else:
            self._write_table(path, then, otherwise=lambda: self.save_as(then))

    def save_as(self, then: Then = lambda: None) -> None:
        finish_typing(self._window)
        name = f"{stem_of(self._document.name)}.knn"
        ask_for_path(self._window, "Save As", DOCUMENTS, lambda path: self._write(path, then), name)

    def save_table(self) -> None:
        """Saves a copy of the rows. Save keeps its own destination, and the modified mark stays."""
        finish_typing(self._window)
        document = self._document
        name = stem_of(document.name) + (" edited" if document.path else "") + ".csv"
        ask_for_path(self._window, "Save Points", SAVED_TABLES, self._write_copy, name)

    def is_needed(self) -> bool:
        """Whether leaving the document would lose work. Choices not worth a question are remembered."""
        finish_typing(self._window)
        self.leaving.emit()
        document = self._document
        source = self._destination or (document.origin.source if document.origin else None)
        if source is not None and document.has_changes and not document.is_modified:
            remember_choices(source, Choices.of(document))
        return document.is_modified

    def after_saving(self, then: Then) -> None:
        """Calls `then` at once if nothing would be lost; else after a question."""
        if not self.is_needed():
            then()
            return
        document = self._document
        if self._overwritten() is None:
            text = f"Save your work on “{document.name}” as a project?"
        else:
            text = f"Save the changes to “{document.name}”?"
        # Edits made while the file was being written are asked about in their turn.
        ask_to_save(
            self._window, "Unsaved changes", text, lambda: self.save(lambda: self.after_saving(then)), then
        )

    def _write(self, path: Path, then: Then) -> None:
        with self._document.refusals():
            path = with_suffix(path, ".knn", ".csv", ".xlsx")
            if path.suffix.lower() == ".knn":
                self._write_project(path, then)
            elif self._document.is_project:
                self._write_copy(path, then)
            else:
                self._write_table(path, then, otherwise=then)

    def _write_project(self, path: Path, then: Then) -> None:
        document = self._document
        project, revision = document.project, document.revision

        def work(progress: Progress) -> None:
            write_project(project if project.pinned else replace(project, probe=None), path, progress)

        def done() -> None:
            self._move_to(path, revision, project, as_project=True)
            then()

        self._start(path, "project", work, done, lambda: self.save_as(then))

    def _write_table(self, path: Path, then: Then, otherwise: Then) -> None:
        """Writes the table. It becomes the document's file only if opening it gives the work back."""
        document = self._document
        project, revision, plain = document.project, document.revision, self._without_choices()
        needs_project = self._needs_project()
        lost: list[str] = []

        def work(progress: Progress) -> None:
            write_table(project.data, path, lambda done: progress(done / 2))
            lost.extend(lost_on_reopening(project.data, path, lambda done: progress((1 + done) / 2)))

        def done() -> None:
            if needs_project:
                lost.append("choices such as colors, weights and what was learned")
            if lost:
                document.notify(f"Saved {path.name}, but only a project keeps {' and '.join(lost)}.")
                otherwise()
                return
            self._move_to(path, revision, plain, as_project=False)
            if project.settings != Settings():
                document.notify(f"Saved {path.name}. Only a project keeps k and the other settings.")
            then()

        self._start(path, "table", work, done, lambda: self.save_as(then))

    def _write_copy(self, path: Path, then: Then = lambda: None) -> None:
        self._start(path, "table", partial(write_table, self._document.data, path), then, self.save_table)

    def _start(
        self, path: Path, content: str, work: Callable[[Progress], None], then: Then, save_as: Then
    ) -> None:
        """Starts a write. `then` is not called if another document has been opened meanwhile."""
        opening = self._openings

        def done() -> None:
            remember(path)
            self._document.notify(f"Saved {path.name}.")
            if opening == self._openings:
                then()

        self._document.writes.start("Saving", path, work, done, content, save_as)

    def _overwritten(self) -> Path | None:
        """Returns the file that Save writes without asking, if there is one that can hold the work."""
        can_hold = self._destination is not None and (self._document.is_project or not self._needs_project())
        return self._destination if can_hold else None

    def _needs_project(self) -> bool:
        """Whether there is work that a CSV cannot hold."""
        project, second = self._document.project, self._document.second_file
        return (
            has_learned(project)
            or has_query_work(second)
            or has_work_beyond_trying(project, self._without_choices())
        )

    def _without_choices(self) -> Project:
        """Returns the table as it is now, with the choices that it was opened with."""
        saved, data = self._document.saved, self._document.data.with_conventions(Conventions())
        return replace(saved, data=data) if saved else Project(data)

    def _move_to(self, path: Path, revision: object, project: Project, as_project: bool) -> None:
        self._document.mark_saved(revision, project, as_project, path.name)
        self.belong_to(path, stamp_of(path))

    def _follow_replacing(self, path: Path) -> None:
        """Marks the document as unsaved when its own file is written over, until a save says otherwise."""
        if (own := self._destination or self._document.path) and is_same_file(path, own):
            self._document.mark_unsaved()

    def _ask_to_overwrite(self, conflict: Conflict) -> None:
        answers: list[Answer] = [
            ("&Overwrite", Role.DestructiveRole, "Lose what only that file holds", conflict.overwrite)
        ]
        if conflict.save_as:
            answers.insert(0, ("Save &As…", Role.ActionRole, "Keep both, under two names", conflict.save_as))
        ask(self._window, "Overwrite the file?", conflict.question, *answers)

    def _forget_destination(self) -> None:
        self._destination = None
        self._openings += 1
