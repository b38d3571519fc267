"""The lesson that is being made: its pages, its history and its file. It outlasts the open document."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from knn_desktop.document.document import Document
from knn_desktop.document.recovery import LessonAutosave
from knn_desktop.examples.lesson import Lesson, LessonPage, write_lesson
from knn_desktop.files.atomic import Stamp, stamp_of

State = tuple[Lesson, int]
"""The lesson, and the number of its chosen page."""


class LessonEdit(QUndoCommand):
    """Goes from one state to another. Edits in a row with the same `typing` become one."""

    def __init__(self, name: str, show: Callable[[State], None], states: list[State], typing: object) -> None:
        super().__init__(name)
        self._show, self._states, self._typing = show, states, typing

    def id(self) -> int:
        return -1 if self._typing is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, LessonEdit) or other._typing != self._typing:
            return False
        self._states[1] = other._states[1]
        return True

    def undo(self) -> None:
        self._show(self._states[0])

    def redo(self) -> None:
        self._show(self._states[1])


class LessonDraft(QObject):
    changed = Signal()

    def __init__(self, document: Document, autosave: LessonAutosave) -> None:
        super().__init__(document)
        self._document, self._autosave = document, autosave
        self.history = QUndoStack(self)
        self.lesson, self.number = Lesson(), 0
        self.path: Path | None = None
        self._saved: Lesson | None = self.lesson
        self._stamp: Stamp = None
        self._openings = 0

    @property
    def page(self) -> LessonPage | None:
        return self.lesson.pages[self.number] if self.lesson.pages else None

    @property
    def is_modified(self) -> bool:
        return bool(self.lesson.pages) and self.lesson != self._saved

    @property
    def owns_file(self) -> bool:
        """Whether it has a file that nothing else has changed since, and so may write it unasked."""
        return self.path is not None and stamp_of(self.path) == self._stamp

    def open(self, lesson: Lesson, path: Path | None = None, is_saved: bool = True) -> None:
        self.path, self._stamp = path, stamp_of(path) if path else None
        self._saved = lesson if is_saved else None
        self._openings += 1
        self.history.clear()
        self._show((lesson, 0))

    def save(self, path: Path, then: Callable[[], object]) -> None:
        lesson, opening = self.lesson, self._openings

        def done() -> None:
            self._document.notify(f"Saved {path.name}.")
            if opening == self._openings:
                self.path, self._stamp, self._saved = path, stamp_of(path), lesson
                self._show((self.lesson, self.number))
                then()

        self._document.writes.start("Saving", path, partial(write_lesson, lesson, path), done)

    def choose(self, number: int) -> None:
        self.number = number
        self.changed.emit()

    def set_title(self, title: str) -> None:
        self._do("Change Title", replace(self.lesson, title=title), self.number, typing="title")

    def add(self, page: LessonPage) -> None:
        """Adds the page after the chosen one."""
        pages, at = list(self.lesson.pages), self.number + 1 if self.page else 0
        pages.insert(at, page)
        self._set_pages("Add Page", pages, at)

    def change(self, **fields: Any) -> None:
        """Changes fields of the chosen page."""
        pages = list(self.lesson.pages)
        pages[self.number] = replace(pages[self.number], **fields)
        is_typing = fields.keys() <= {"heading", "text"}
        self._set_pages("Change Page", pages, self.number, (self.number, *fields) if is_typing else None)

    def move(self, step: int) -> None:
        pages = list(self.lesson.pages)
        pages.insert(self.number + step, pages.pop(self.number))
        self._set_pages("Move Page", pages, self.number + step)

    def remove(self) -> None:
        pages = list(self.lesson.pages)
        del pages[self.number]
        self._set_pages("Remove Page", pages, max(min(self.number, len(pages) - 1), 0))

    def _set_pages(self, name: str, pages: list[LessonPage], number: int, typing: object = None) -> None:
        self._do(name, replace(self.lesson, pages=tuple(pages)), number, typing)

    def _do(self, name: str, lesson: Lesson, number: int, typing: object) -> None:
        if lesson != self.lesson:
            states = [(self.lesson, self.number), (lesson, number)]
            self.history.push(LessonEdit(name, self._show, states, typing))

    def _show(self, state: State) -> None:
        self.lesson, self.number = state
        self._autosave.keep(self.lesson if self.is_modified else None)
        self.changed.emit()
