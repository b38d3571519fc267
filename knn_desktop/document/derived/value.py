"""A value that a background job computes from inputs, again whenever they change."""

from collections.abc import Callable
from functools import partial
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QEvent, QObject, QTimer, Signal

from knn_desktop.document.jobs import Jobs
from knn_desktop.engine.runtime.progress import Progress

Value = TypeVar("Value")
REST_MS = 80
"""The usual debounce during a gesture: work waits until the pointer has rested this long."""


class Derived(QObject, Generic[Value]):
    """The latest result of one computation. It stays, marked as stale, until the next one arrives."""

    changed = Signal()
    """There is a new `value` or `problem`."""
    outdated = Signal()
    """A request was not answered within its own event."""

    def __init__(
        self,
        jobs: Jobs,
        key: str,
        changed: Callable[[], object] = lambda: None,
        *,
        view: QObject | None = None,
        refused: Callable[[str], None] | None = None,
        if_canceled: str | None = None,
    ) -> None:
        """`key` names its jobs, and `changed` is connected to that signal.

        While the widget `view` is hidden nothing is computed; the last request starts when it is shown.
        An InputError replaces the value with a `problem`, unless `refused` is there to take the message.
        If the user cancels the job, the stale value stays, or gives way to the problem `if_canceled`.
        """
        super().__init__(view or jobs)
        self._jobs, self.key, self._refused, self._if_canceled = jobs, key, refused, if_canceled
        self.value: Value | None = None
        self.problem = ""
        """Why there is no value."""
        self.inputs: Any = None
        """Those that gave the value or the problem."""
        self.requested: Any = None
        """The inputs of the last request."""
        self._start_job: Callable[[], None] | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._start)
        self._is_visible = view is None or view.property("visible")
        if view is not None:
            view.installEventFilter(self)
        self.changed.connect(changed)

    @property
    def is_stale(self) -> bool:
        """Whether the last request is still unanswered."""
        return self._start_job is not None and self.inputs != self.requested

    @property
    def is_pending(self) -> bool:
        """Whether a job is running or about to start."""
        return self._timer.isActive() or self._jobs.is_busy(self.key)

    def request(
        self,
        inputs: object,
        work: Callable[[Progress], Value | None],
        *,
        title: str | None = None,
        wait: float = 0.0,
        preemptible: bool = True,
        debounce_ms: int = 0,
        throttle_ms: int = 0,
    ) -> bool:
        """Has `work` compute the value, if `inputs` differ from the last ones. Returns whether they do.

        `inputs` are all that the result depends on. `title`, `wait` and `preemptible` are as in `Jobs.start`.
        `debounce_ms` waits for so long a pause in the requests; `throttle_ms` starts jobs no more often.
        """
        if self._start_job is not None and inputs == self.requested:
            return False
        self.requested = inputs
        self._start_job = partial(
            self._jobs.start,
            self.key,
            work,
            partial(self._set, inputs),
            refused=self._refused or partial(self._set, inputs, None),
            canceled=self._follow_cancel,
            title=title,
            wait=wait,
            preemptible=preemptible,
        )
        if not self._is_visible:
            return True
        if debounce_ms:
            self._stop()
            self._timer.start(debounce_ms)
        elif not throttle_ms:
            self._start()
        elif not self._timer.isActive():
            self._timer.start(throttle_ms)
        if self.is_stale:
            self.outdated.emit()
        return True

    def cancel(self) -> None:
        """Stops the work and forgets the request, so that the same one would start again. The value stays."""
        self._start_job = self.requested = None
        self._stop()

    def clear(self, problem: str = "") -> None:
        """Cancels, and drops the value."""
        self.cancel()
        self.inputs = None
        if self.value is not None or problem != self.problem:
            self._set(None, None, problem)

    def eventFilter(self, view: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Hide:
            self._is_visible = False
            self._stop()
        elif event.type() == QEvent.Type.Show:
            self._is_visible = True
            if self.is_stale:
                self._timer.start(0)  # after the view's own showEvent, which may make a newer request
        return False

    def _start(self) -> None:
        self._timer.stop()
        if self._start_job is not None:
            self._start_job()

    def _stop(self) -> None:
        self._timer.stop()
        self._jobs.cancel(self.key, quietly=True)

    def _follow_cancel(self) -> None:
        if self._if_canceled is not None:
            self._set(None, None, self._if_canceled)

    def _set(self, inputs: object, value: Value | None, problem: str = "") -> None:
        self.inputs, self.value, self.problem = inputs, value, problem
        self.changed.emit()
