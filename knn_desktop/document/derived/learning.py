"""Learning from the open table, in a process that Cancel can end."""

from collections.abc import Callable
from dataclasses import dataclass
from queue import Empty, SimpleQueue

from PySide6.QtCore import QObject, Signal

from knn_desktop.document.derived.analysis import DocumentState
from knn_desktop.document.derived.value import Derived
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.evaluation.scores import Score
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.learning import methods
from knn_desktop.engine.learning.cross_validation import LearningResult, honest_score, learn_and_score
from knn_desktop.engine.runtime.processes import Worker, in_subprocess
from knn_desktop.engine.runtime.progress import Progress

LEARN, BEST, IMPROVE = "learn", "best", "improve"
"""The keys of the jobs."""


@dataclass(frozen=True, eq=False)
class LearningRun:
    """What one method learned from a table, starting from some settings."""

    data: Dataset
    start: Settings
    outcome: LearningResult


class Learning(QObject):
    changed = Signal()
    """There is a new result or honest score."""

    def __init__(self, state: DocumentState) -> None:
        super().__init__(state.jobs)
        self._state, self._jobs = state, state.jobs
        self.runs: dict[str, LearningRun] = {}
        """The latest of each method."""
        self._honest = Derived[Score](
            self._jobs, "honest", self.changed.emit, refused=self._jobs.refused.emit
        )
        self._spare: SimpleQueue[Worker] = SimpleQueue()

    def clear(self) -> None:
        self._jobs.cancel(LEARN)
        self._honest.clear()
        self.runs = {}
        self.changed.emit()

    def cancel_outdated(self) -> None:
        """Stops the jobs whose results would not hold after a change of the table or the settings."""
        self._honest.cancel()
        self._jobs.cancel(BEST)

    def stand_by(self, is_likely: bool) -> None:
        """Keeps a process ready while the user is likely to learn, since starting one takes seconds."""
        if is_likely and self._spare.empty():
            self._spare.put(Worker())
        elif not is_likely and (worker := self._take_spare()):
            worker.end()

    def _take_spare(self) -> Worker | None:
        try:
            return self._spare.get_nowait()
        except Empty:
            return None

    def run(self, name: str, seed: int = 0) -> None:
        self._jobs.start(LEARN, self.work(name, seed), self.keep, title=methods.METHODS[name].label)

    def work(self, name: str, seed: int = 0) -> Callable[[Progress], LearningRun]:
        """Returns a job's work that runs the method on the table and the settings as they are now."""
        data, settings = self._state.project.data, self._state.project.settings

        def work(progress: Progress) -> LearningRun:
            methods.check(name, data, settings, seed)  # a refusal need not wait for a process
            outcome = in_subprocess(
                learn_and_score, name, data, settings, seed, progress=progress, worker=self._take_spare()
            )
            return LearningRun(data, settings, outcome)

        return work

    def keep(self, run: LearningRun) -> None:
        self.runs[run.outcome.method] = run
        self.changed.emit()

    def holds(self, run: LearningRun) -> bool:
        """Whether applying it would overwrite nothing but other results from the same start."""
        outcomes = [f.outcome for f in self.runs.values() if f.start == run.start]
        results = [settings for o in outcomes for settings in (o.settings, *(t.settings for t in o.trials))]
        project = self._state.project
        return run.data is project.data and project.settings in [run.start, *results]

    @property
    def honest(self) -> Score | None:
        """The nested cross-validation score of the table and settings as they are now, if it is known."""
        now = self._state.project.data, self._state.project.settings
        for run in self.runs.values():
            if run.outcome.found_something and (run.data, run.outcome.settings) == now:
                return run.outcome.after
        return self._honest.value if self._honest.inputs == now else None

    def score_honestly(self) -> None:
        now = self._state.project.data, self._state.project.settings
        self._honest.cancel()  # so that one that the user canceled starts again
        self._honest.request(
            now,
            lambda progress: in_subprocess(honest_score, *now, progress=progress),
            title="Scoring on held-out rows",
        )
