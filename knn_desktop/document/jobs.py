"""Background jobs, for work that must not stall the window."""

import time
from collections.abc import Callable
from concurrent import futures
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Canceled, Progress

Result = TypeVar("Result")
MOST_THREADS = 16
HEADROOM = 0.85
"""A job is waited for only if the last one with its key took under this share of the wait."""


@dataclass(eq=False)
class Job:
    key: str
    work: Callable[[Progress], Any]
    done: Callable[[Any], None]
    refused: Callable[[str], None]
    canceled: Callable[[], None] | None
    title: str | None
    preemptible: bool
    fraction: float = 0.0
    is_canceled: bool = False
    future: Future = field(default_factory=Future)

    def report(self, fraction: float) -> None:
        if self.is_canceled:
            raise Canceled
        self.fraction = fraction


class Jobs(QObject):
    """Jobs with the same key run one at a time, and only the newest of those that wait is kept."""

    changed = Signal()
    """A job with a title started or ended."""
    refused = Signal(str)
    _deferred = Signal(object)
    _ended = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._pool = ThreadPoolExecutor(MOST_THREADS, "job")
        self._running: dict[str, Job] = {}
        self._waiting: dict[str, Job] = {}
        self._seconds: dict[str, float] = {}
        self._closed = False
        self._deferred.connect(self._run, Qt.ConnectionType.QueuedConnection)
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        key: str,
        work: Callable[[Progress], Result],
        done: Callable[[Result], None],
        *,
        refused: Callable[[str], None] | None = None,
        canceled: Callable[[], None] | None = None,
        title: str | None = None,
        wait: float = 0.0,
        preemptible: bool = True,
    ) -> None:
        """Runs `work` in a thread, then `done` in the window's thread, or `refused` if either refuses.

        A job with a `title` shows its progress, and the user can cancel it, which calls `canceled`.
        One that ends within `wait` seconds is delivered before this returns, so that quick work lands
        in the same frame. The next job with its key cancels it, unless `preemptible` is off, which keeps
        results coming during a long drag.
        """
        if self._closed:
            return
        job = Job(key, work, done, refused or self.refused.emit, canceled, title, preemptible)
        if running := self._running.get(key):
            running.is_canceled |= running.preemptible
            self._waiting[key] = job
            return
        if wait and self.last_seconds(key) > HEADROOM * wait:
            # It was slow last time. Waiting would cost the frame, and so would competing with the painting.
            self._running[key] = job
            self._deferred.emit(job)
            return
        self._run(job)
        if wait and futures.wait([job.future], wait).done:
            self._deliver(job)

    def cancel(self, key: str, quietly: bool = False) -> None:
        """Stops the jobs with this key. Unless `quietly`, the newest one's `canceled` is called."""
        if (running := self._running.get(key)) is None:
            return
        newest = self._waiting.pop(key, running)
        was_wanted, running.is_canceled = not newest.is_canceled, True
        self.changed.emit()
        if was_wanted and newest.canceled and not quietly:
            newest.canceled()

    def show(self, key: str, title: str) -> None:
        """Gives a title, and so progress and Cancel, to a job that was started without one."""
        if job := self._waiting.get(key) or self._running.get(key):
            job.title = title
            self.changed.emit()

    def finish(self, key: str) -> None:
        """Blocks until the key's jobs have ended and been delivered. Not for jobs that use `wait`."""
        while job := self._running.get(key):
            futures.wait([job.future])
            self._deliver(job)

    def is_busy(self, key: str | None = None) -> bool:
        return bool(self._running) if key is None else key in self._running

    def last_seconds(self, key: str) -> float:
        """Returns how long the last finished job with this key took."""
        return self._seconds.get(key, 0)

    def progress_of(self, key: str) -> float | None:
        """Returns the fraction done; None if no job with this key is still wanted."""
        job = self._waiting.get(key) or self._running.get(key)
        return None if job is None or job.is_canceled else job.fraction

    @property
    def shown(self) -> Job | None:
        """The newest job that has a title."""
        return next(
            (job for job in reversed(self._running.values()) if job.title and not job.is_canceled), None
        )

    def close(self) -> None:
        self._closed = True
        for key in list(self._running):
            self.cancel(key)
        self._pool.shutdown()

    def _run(self, job: Job) -> None:
        if self._closed:
            self._running.pop(job.key, None)
            return
        self._running[job.key] = job
        job.future = self._pool.submit(self._work, job)
        job.future.add_done_callback(lambda _: self._ended.emit(job))
        if job.title:
            self.changed.emit()

    def _work(self, job: Job) -> Any:
        start = time.perf_counter()
        result = job.work(job.report)
        self._seconds[job.key] = time.perf_counter() - start
        return result

    def _deliver(self, job: Job) -> None:
        if self._running.get(job.key) is not job:
            return
        del self._running[job.key]
        # The future and the job refer to each other; parting them frees a large result at once.
        future, job.future = job.future, Future()
        if following := self._waiting.pop(job.key, None):
            self._run(following)
        if job.title:
            self.changed.emit()
        if job.is_canceled:
            return
        try:
            job.done(future.result())
        except InputError as error:
            job.refused(str(error))
