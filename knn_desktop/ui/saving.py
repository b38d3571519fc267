"""Saving, and the question before unsaved work is lost."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from knn_desktop.document.document import Document
from knn_desktop.document.unsaved import has_work_beyond_trying
from knn_desktop.engine.errors import Progress
from knn_desktop.files.reading import stem_of
from knn_desktop.ui.focus import finish_typing
from knn_desktop.ui.questions import add_answer, ask_for_path, question
from knn_desktop.ui.recent_files import remember

PROJECTS, CSV = "kNN projects (*.knn)", "CSV, the table alone (*.csv)"
Button, Role = QMessageBox.StandardButton, QMessageBox.ButtonRole
Then = Callable[[], object]


def stamp_of(path: Path) -> tuple[int, int] | None:
    """Changes whenever the file does."""
    with suppress(OSError):
        facts = path.stat()
        return facts.st_mtime_ns, facts.st_size
    return None


class Saving(QObject):
    leaving = Signal()
    """The document may be about to go. Whoever has set unsaved work aside brings it back now."""

    def __init__(self, document: Document, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._window = document, window
        self._destination: Path | None = None
        self._stamp: tuple[int, int] | None = None
        self._openings = 0
        document.opened.connect(self._forget_destination)

    def belong_to(self, path: Path, stamp: tuple[int, int] | None) -> None:
        """Save then writes there without asking, while the file is as it was."""
        self._destination, self._stamp = path, stamp

    def save(self, then: Then = lambda: None) -> None:
        """Never over an imported table, unless the user picks it."""
        finish_typing(self._window)
        document, path = self._document, self._destination
        outgrew_csv = not document.is_project and has_work_beyond_trying(
            document.project, document.saved or document.project
        )
        if path is None or outgrew_csv:
            self.save_as(then)
        elif document.writes.is_busy or stamp_of(path) in (self._stamp, None):
            self._write(path, then)
        else:
            text = f"“{path.name}” was changed by another window or program. Save over those changes?"
            box = question(self._window, "File changed", text, Button.Cancel)
            beside = add_answer(box, "Save &As…", Role.ActionRole, "Keep both, under two names")
            beside.clicked.connect(lambda: self.save_as(then))
            over = add_answer(box, "&Overwrite", Role.DestructiveRole, "Lose the changes made elsewhere")
            over.clicked.connect(lambda: self._write(path, then))
            box.open()

    def save_as(self, then: Then = lambda: None) -> None:
        name = f"{stem_of(self._document.name)}.knn"
        ask_for_path(
            self._window, "Save As", f"{PROJECTS};;{CSV}", lambda path: self._write(path, then), name
        )

    def save_table(self) -> None:
        """A copy of the rows. Save keeps its own destination."""
        document = self._document
        name = stem_of(document.name) + (" edited" if document.path else "") + ".csv"
        ask_for_path(self._window, "Save Points as CSV", CSV, self._write_copy, name)

    def is_needed(self) -> bool:
        """Whether leaving the document would lose work."""
        finish_typing(self._window)
        self.leaving.emit()
        return self._document.is_modified

    def after_saving(self, then: Then) -> None:
        """Goes on at once if nothing would be lost; else asks."""
        if not self.is_needed():
            then()
            return
        text = f"Save the changes to “{self._document.name}”?"
        box = question(self._window, "Unsaved changes", text, Button.Save, Button.Discard, Button.Cancel)
        # Edits made while the file was being written are asked about in their turn.
        box.button(Button.Save).clicked.connect(lambda: self.save(lambda: self.after_saving(then)))
        box.button(Button.Discard).clicked.connect(lambda: then())
        box.open()

    def _write(self, path: Path, then: Then) -> None:
        if path.suffix.lower() not in (".knn", ".csv"):
            # The dialog has not asked about the file with the full name.
            path = path.with_name(path.name + ".knn")
            if path.exists():
                self._document.refuse(f"Nothing was saved: “{path.name}” exists. Pick it to replace it.")
                return
        self._start(path, path.suffix.lower() == ".knn", then, moves=True)

    def _write_copy(self, path: Path) -> None:
        self._start(path, False, lambda: None, moves=False)

    def _start(self, path: Path, as_project: bool, then: Then, moves: bool) -> None:
        document, opening = self._document, self._openings
        project, step = document.project, document.last_table_step

        def work(progress: Progress) -> None:
            from knn_desktop.files.project_file import write_project
            from knn_desktop.files.writing import write_table

            if as_project:
                write_project(project if project.pinned else replace(project, probe=None), path, progress)
            else:
                write_table(project.data, path, progress)

        def done() -> None:
            remember(path)
            document.notify(f"Saved {path.name}.")
            if opening != self._openings:
                return
            if as_project or (moves and not document.is_project):
                self.belong_to(path, stamp_of(path))
                document.name = path.name
            if as_project or not document.is_project:
                document.mark_saved(step, project, as_project)
            then()

        document.writes.start("Saving", path, work, done)

    def _forget_destination(self) -> None:
        self._destination = None
        self._openings += 1
