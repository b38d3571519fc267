"""Files being written in the background. None cancels another, and the window waits for them to close.

Every save and export starts here, so this is also where the files that the document came from are guarded.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from knn_desktop.document.jobs import Jobs
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.files.atomic import Stamp, is_same_file, stamp_of

Losses = Callable[[Progress], list[str]]


@dataclass
class ProtectedFile:
    path: Path
    content: str | None
    """Either "table", "project" or "queries"; None once an export has replaced it."""
    stamp: Stamp
    """As it was when last read or written."""
    losses: Losses | None = None
    """Lists what it holds that saving the same content again would not keep."""

    def objection(self, content: str | None, progress: Progress) -> str:
        """Returns the question to ask before replacing it with this content; empty if nothing is lost."""
        name, stamp = f"“{self.path.name}”", stamp_of(self.path)
        if stamp is None or self.content is None:
            return ""
        if content != self.content:
            return f"{name} holds the {self.content}, and all of that would be lost. Overwrite it?"
        paragraphs = []
        if stamp != self.stamp:
            paragraphs.append(f"{name} was changed by another window or program. Save over those changes?")
        if losses := self.losses and self.losses(progress):
            paragraphs += [f"{name} holds more than was read. Saving over it would lose:", *losses]
        return "\n\n".join(paragraphs)


@dataclass(frozen=True)
class Conflict:
    """A write that was not made, since it would destroy something."""

    question: str
    overwrite: Callable[[], None]
    save_as: Callable[[], object] | None


class Writes(QObject):
    conflicted = Signal(Conflict)
    replaced = Signal(Path)
    """A protected file was written over. This comes before that write's `done`."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self._jobs = jobs
        self._keys: set[str] = set()
        self._protected: list[ProtectedFile] = []
        self._waiting: Callable[[], object] | None = None
        # Later, so that a job's own result is delivered first.
        jobs.changed.connect(lambda: self._waiting and QTimer.singleShot(0, self, self._go_on))

    @property
    def is_busy(self) -> bool:
        return any(map(self._jobs.is_busy, self._keys))

    def protect(self, path: Path, content: str, stamp: Stamp, losses: Losses | None = None) -> None:
        """Has a write to this file ask first, if it would lose anything."""
        if (known := self._find(path)) is None:
            self._protected.append(ProtectedFile(path, content, stamp, losses))
        elif content != "queries" or known.content in (None, content):  # a table may predict itself
            known.content, known.stamp, known.losses = content, stamp, losses

    def forget_files(self) -> None:
        self._protected = []

    def start(
        self,
        verb: str,
        path: Path,
        work: Callable[[Progress], None],
        done: Callable[[], None],
        content: str | None = None,
        save_as: Callable[[], object] | None = None,
    ) -> None:
        """Runs `work`, which writes the file, unless that would destroy something and so needs a question.

        `content` is "table" or "project" for a save, and `save_as` is the question's other way out.
        """
        key, title, known = f"write {path}", f"{verb} {path.name}", self._find(path)
        self._keys.add(key)

        def write(progress: Progress, asks: bool) -> str:
            # Checked and stamped in the job, so that an earlier save is never taken for another program's.
            if known and asks and (objection := known.objection(content, progress)):
                return objection
            work(progress)
            if known:
                known.content, known.stamp, known.losses = content, stamp_of(path), None
            return ""

        def finish(objection: str) -> None:
            if objection:
                self._waiting = None
                self.conflicted.emit(Conflict(objection, lambda: begin(asks=False), save_as))
                return
            if known:
                self.replaced.emit(known.path)
            done()

        def begin(asks: bool) -> None:
            self._jobs.start(
                key, lambda p: write(p, asks), finish, refused=self._fail, title=title, preemptible=False
            )

        begin(asks=True)

    def when_done(self, then: Callable[[], object]) -> None:
        """Calls `then` once no write is under way. Never, if one fails: the user must read why."""
        self._waiting = then
        self._go_on()

    def _find(self, path: Path) -> ProtectedFile | None:
        return next((known for known in self._protected if is_same_file(path, known.path)), None)

    def _fail(self, problem: str) -> None:
        self._waiting = None
        self._jobs.refused.emit(problem)

    def _go_on(self) -> None:
        if self._waiting and not self.is_busy:
            then, self._waiting = self._waiting, None
            then()
