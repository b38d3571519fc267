"""Unsaved work, kept on disk so that it outlives a crash."""

import secrets
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Self

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer

from knn_desktop.document.document import Document
from knn_desktop.document.unsaved import choices_differ
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.examples.lesson import Lesson, write_lesson
from knn_desktop.files.atomic import atomic_write
from knn_desktop.files.projects import LESSON_SUFFIX
from knn_desktop.files.projects.archive import write_project
from knn_desktop.project import Project

AUTOSAVE_MS = 2000
"""From the first change, not the last, so that steady editing cannot put it off."""


def recovery_folder() -> Path:
    return Path(
        QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation), "recovery"
    )


class RecoverySlot:
    """One document's or lesson's recovery folder. Its lock can be taken once its window has died."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._project, self._lesson = folder / "project.knn", folder / f"lesson{LESSON_SUFFIX}"
        self._lock = QLockFile(f"{folder}.lock")
        self._lock.setStaleLockTime(0)  # never for its age

    @classmethod
    def new(cls) -> Self:
        return cls(recovery_folder() / secrets.token_hex(8))

    @property
    def holds_lesson(self) -> bool:
        return self._lesson.exists()

    @property
    def file(self) -> Path:
        return self._lesson if self.holds_lesson else self._project

    def take(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    @property
    def name(self) -> str:
        with suppress(OSError):
            return (self.folder / "name").read_text("utf-8", "replace")
        return "Untitled"

    def write(self, work: Project | Lesson, name: str, progress: Progress) -> None:
        try:
            self.folder.parent.mkdir(0o700, parents=True, exist_ok=True)
            if not self.take():
                raise InputError(f"Cannot write in “{self.folder.parent}”.")
            self.folder.mkdir(exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot write in “{self.folder.parent}”: {error.strerror}.") from error
        with atomic_write(self.folder / "name") as file:
            file.write(name.encode("utf-8", "replace"))
        if isinstance(work, Lesson):
            write_lesson(work, self._lesson, progress)
        else:
            write_project(work, self._project, progress)

    def remove(self) -> None:
        with suppress(OSError):
            for file in self.folder.iterdir():
                file.unlink()
            self.folder.rmdir()
        self.release()


def abandoned_slots() -> Iterator[RecoverySlot]:
    """Yields the slots of windows that died: lessons, then documents, the newest first. Each comes locked."""
    changed = {}
    for folder in recovery_folder().glob("*/"):
        with suppress(OSError):
            changed[folder] = RecoverySlot(folder).holds_lesson, folder.stat().st_mtime
    for slot in map(RecoverySlot, sorted(changed, key=changed.__getitem__, reverse=True)):
        if slot.take():
            if slot.file.exists():
                yield slot
            else:
                slot.remove()


class Autosave(QObject):
    """Writes the document to a slot while it has changes, and removes the slot when it has none."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._slot: RecoverySlot | None = None
        self._retired: list[RecoverySlot] = []
        self._aside: dict[int, RecoverySlot] = {}
        """The slots of an example's edited pages that are not open, by number."""
        self._written: Project | None = None
        self._has_warned = False
        self._timer = QTimer(self, singleShot=True, interval=AUTOSAVE_MS)
        self._timer.timeout.connect(self._save)
        document.changed.connect(self._schedule)
        document.saved_changed.connect(self._follow_saving)
        document.opened.connect(self._retire)

    def adopt(self, slot: RecoverySlot) -> None:
        """Takes over the slot that the document was recovered from. It stays until a save or a discard."""
        self._retire()
        self._slot, self._written = slot, self._document.project

    def set_aside(self, page: int) -> None:
        """Autosaves the document now, and keeps that while other pages are open."""
        self._save()
        if self._slot is not None:
            self._aside[page], self._slot, self._written = self._slot, None, None

    def take_back(self, page: int) -> None:
        if slot := self._aside.pop(page, None):
            self.adopt(slot)

    def drop_pages(self) -> None:
        while self._aside:
            self._remove(self._aside.popitem()[1])

    def flush(self) -> None:
        """Returns once all unsaved work is on disk."""
        self._save()
        for slot in self._slots():
            self._document.jobs.finish(slot.folder.name)

    def close(self) -> None:
        """Removes every slot. Call it once the jobs have ended and the user has saved or discarded."""
        self._timer.stop()
        for slot in self._slots():
            slot.remove()

    def _slots(self) -> list[RecoverySlot]:
        return [*filter(None, [self._slot, *self._aside.values(), *self._retired])]

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _follow_saving(self) -> None:
        if self._slot and not self._document.has_changes:
            self._retire()

    def _save(self) -> None:
        document, written = self._document, self._written
        project, name = document.project, document.name
        if not document.has_changes:
            self._retire()
        elif written is None or project.data is not written.data or choices_differ(project, written):
            slot = self._slot = self._slot or RecoverySlot.new()
            self._written = project
            document.jobs.start(
                slot.folder.name,
                lambda progress: slot.write(project, name, progress),
                lambda _: setattr(self, "_has_warned", False),
                refused=self._warn,
                preemptible=False,
            )

    def _warn(self, problem: str) -> None:
        self._written = None
        if not self._has_warned:
            self._has_warned = True
            self._document.refuse(f"Your changes are not being autosaved. {problem}")

    def _retire(self) -> None:
        slot, self._slot, self._written = self._slot, None, None
        if slot is not None:
            self._remove(slot)

    def _remove(self, slot: RecoverySlot) -> None:
        self._retired.append(slot)
        # With the slot's own key, so that it comes after a write that is under way.
        self._document.jobs.start(
            slot.folder.name, lambda _: slot.remove(), lambda _: self._retired.remove(slot)
        )


class LessonAutosave(QObject):
    """Writes a lesson that is being made to a slot, for as long as it has unsaved changes."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.slot = RecoverySlot.new()
        self._unsaved: Lesson | None = None
        self._timer = QTimer(self, singleShot=True, interval=AUTOSAVE_MS)
        self._timer.timeout.connect(self._save)

    def keep(self, unsaved: Lesson | None) -> None:
        """Takes the lesson as it is now; None once nothing is unsaved."""
        self._unsaved = unsaved
        if unsaved is None:
            self._save()
        elif not self._timer.isActive():
            self._timer.start()

    def adopt(self, slot: RecoverySlot) -> None:
        """Takes over the slot that a lesson was recovered from, in place of its own."""
        self.keep(None)
        self.slot = slot

    def flush(self) -> None:
        if self._timer.isActive():
            self._save()
        self._document.jobs.finish(self.slot.folder.name)

    def close(self) -> None:
        """Removes the slot. Call it once the jobs have ended and the user has saved or discarded."""
        self._timer.stop()
        self.slot.remove()

    def _save(self) -> None:
        self._timer.stop()
        slot, lesson = self.slot, self._unsaved

        def work(progress: Progress) -> None:
            slot.remove() if lesson is None else slot.write(lesson, lesson.title or "Lesson", progress)

        def warn(problem: str) -> None:
            self._document.refuse(f"Your lesson is not being autosaved. {problem}")

        self._document.jobs.start(slot.folder.name, work, lambda _: None, refused=warn, preemptible=False)
