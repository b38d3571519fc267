"""Files being written in the background. None cancels another, and the window waits for them to close."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from knn_desktop.document.jobs import Jobs
from knn_desktop.engine.errors import Progress


class Writes(QObject):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self._jobs = jobs
        self._lanes: set[str] = set()
        self._waiting: Callable[[], object] | None = None
        # Later, so that a job's own result is delivered first.
        jobs.changed.connect(lambda: self._waiting and QTimer.singleShot(0, self, self._go_on))

    @property
    def is_busy(self) -> bool:
        return any(map(self._jobs.is_busy, self._lanes))

    def start(
        self, verb: str, path: Path, work: Callable[[Progress], None], done: Callable[[], None]
    ) -> None:
        lane = f"write {path}"
        self._lanes.add(lane)
        title = f"{verb} {path.name}"
        self._jobs.start(lane, work, lambda _: done(), refused=self._fail, title=title, yields=False)

    def when_done(self, then: Callable[[], object]) -> None:
        """Never, if a write fails: the user must get to read why."""
        self._waiting = then
        self._go_on()

    def _fail(self, problem: str) -> None:
        self._waiting = None
        self._jobs.refused.emit(problem)

    def _go_on(self) -> None:
        if self._waiting and not self.is_busy:
            then, self._waiting = self._waiting, None
            then()
