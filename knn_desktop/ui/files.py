"""Opening tables and projects."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, Qt, Signal
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QWidget

from knn_desktop.document.document import Document
from knn_desktop.document.edits.last_choices import Choices
from knn_desktop.document.first_projects import BLANK_NAME, FISH_NAME, blank_project, fish_project
from knn_desktop.document.sources import Origin
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.files.atomic import stamp_of
from knn_desktop.files.options import ReadOptions, Source
from knn_desktop.files.projects import LESSON_SUFFIX
from knn_desktop.files.tables.losses import lost_on_replacing
from knn_desktop.files.tables.read import Reading, read
from knn_desktop.project import Project
from knn_desktop.ui.dialogs.questions import TABLES, ask_for_path
from knn_desktop.ui.recent_files import last_choices, remember
from knn_desktop.ui.recovering import Recovering
from knn_desktop.ui.saving import Saving


def dropped_paths(mime: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in mime.urls() if url.isLocalFile()]


class Files(QObject):
    example_given = Signal(Path)
    unreadable = Signal(Origin)
    """After the refusal has been shown."""
    choices_found = Signal(Choices)
    """A table has been opened that was last left with other choices."""

    def __init__(self, document: Document, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._window = document, window
        self.saving = Saving(document, window)
        self.after_saving = self.saving.after_saving
        self.recovering = Recovering(document, window, self.saving)
        self.before_opening: Callable[[Origin, Reading, Callable[[], None]], None] = lambda _, __, go: go()
        """Decides whether a file that has been read is opened, by calling its last argument."""

    def new(self) -> None:
        self.after_saving(lambda: self._document.open(blank_project(), BLANK_NAME))

    def open_fish(self) -> None:
        self.after_saving(lambda: self._document.open(fish_project(), FISH_NAME))

    def choose(self) -> None:
        ask_for_path(self._window, "Open", TABLES, self.open)

    def take_drop(self, event: QDropEvent) -> None:
        paths = dropped_paths(event.mimeData())
        if len(paths) > 1:
            self._document.refuse(f"Drop one file at a time, not {len(paths)}.")
        elif paths:
            # A copy, so that the file manager never takes the drop for a move and deletes the file.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self.open(paths[0])

    def open(self, source: Source, options: ReadOptions | None = None) -> None:
        """Opens a file or pasted text. The open document stays until the new one has been read."""
        path = source if isinstance(source, Path) else None
        if path and path.suffix.lower() in (".toml", LESSON_SUFFIX):
            self.example_given.emit(path)
            return
        origin = Origin(source, options or ReadOptions())
        name = origin.name
        stamp = stamp_of(path) if path else None

        def work(progress: Progress) -> tuple[Reading, Project]:
            reading = read(source, origin.options, lambda done: progress(0.85 * done))
            if reading.project:
                return reading, reading.project
            return reading, Project.of(reading.data, progress=lambda done: progress(0.85 + 0.15 * done))

        def losses(progress: Progress) -> list[str]:
            assert path is not None
            return lost_on_replacing(path, (self._document.origin or origin).options, progress)

        def show(reading: Reading, project: Project) -> None:
            if path and reading.project:
                self._document.open(project, name)
                self._document.mark_saved(None, project)
                self.saving.belong_to(path, stamp)
            else:
                self._document.open(project, name, path, reading, origin)
                if path:
                    self._document.writes.protect(path, "table", stamp, losses)
                if (choices := last_choices(source)) and choices != Choices.of(self._document):
                    self.choices_found.emit(choices)
            if path:
                remember(path)

        def done(result: tuple[Reading, Project]) -> None:
            self.before_opening(origin, result[0], lambda: self.after_saving(lambda: show(*result)))

        def refused(cause: str) -> None:
            self._document.refuse(cause)
            self.unreadable.emit(origin)

        self._document.jobs.start("open", work, done, refused=refused, title=f"Opening {name}")
