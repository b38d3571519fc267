"""Learning from the open table, in a process that Cancel can end, and applying what was learned."""

from __future__ import annotations

from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from knn_desktop.document.edits import SetFields
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.errors import Progress
from knn_desktop.engine.evaluation.score import Score
from knn_desktop.engine.learning import methods
from knn_desktop.engine.learning.nested import Outcome, honest_score, learn_and_score
from knn_desktop.engine.learning.process import Worker, run_apart
from knn_desktop.engine.plane import Axes
from knn_desktop.engine.settings import Settings

if TYPE_CHECKING:
    from knn_desktop.document.document import Document

LEARN, HONEST, BEST = "learn", "honest", "best"
"""The lanes of the jobs."""


@dataclass(frozen=True, eq=False)
class Finding:
    data: Dataset
    start: Settings
    outcome: Outcome


class Learning(QObject):
    changed = Signal()
    """There is a new finding or honest score."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.findings: dict[str, Finding] = {}
        """The latest of each method."""
        self._honest: tuple[Dataset, Settings, Score] | None = None
        self._spare: SimpleQueue[Worker] = SimpleQueue()
        document.opened.connect(self._start_afresh)
        document.data_changed.connect(self._drop_stale_jobs)
        document.settings_changed.connect(self._drop_stale_jobs)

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
        document = self._document
        data, settings = document.data, document.project.settings

        def done(outcome: Outcome) -> None:
            self.findings[name] = Finding(data, settings, outcome)
            self.changed.emit()

        def work(progress: Progress) -> Outcome:
            methods.check(name, data, settings, seed)  # a refusal need not wait for a process
            return run_apart(
                learn_and_score, name, data, settings, seed, progress=progress, worker=self._take_spare()
            )

        document.jobs.start(LEARN, work, done, title=methods.METHODS[name].label)

    def holds(self, finding: Finding) -> bool:
        """Whether applying it would overwrite nothing but other findings from the same start."""
        outcomes = [f.outcome for f in self.findings.values() if f.start == finding.start]
        results = [settings for o in outcomes for settings in (o.settings, *(t.settings for t in o.trials))]
        return finding.data is self._document.data and self._document.project.settings in [
            finding.start,
            *results,
        ]

    def apply(self, finding: Finding, trial: int | None = None) -> None:
        """As one step in the history. `trial` names one of Tune's runners-up."""
        document, outcome = self._document, finding.outcome
        settings = outcome.settings if trial is None else outcome.trials[trial].settings
        if self.holds(finding) and settings != document.project.settings:
            changes: dict[str, Any] = {"settings": settings}
            if axes := self._axes_for(settings):
                changes["axes"] = axes
            document.do(f"Apply {methods.METHODS[outcome.method].label}", SetFields(changes))

    def forget(self) -> None:
        settings = self._document.project.settings
        self._document.do("Forget what was learned", SetFields({"settings": settings.unlearned()}))

    def choose_best(self, setting: str) -> None:
        """Sets "k" or "width" to its best value."""
        document = self._document
        data, settings = document.data, document.project.settings

        def done(best: Settings) -> None:
            if getattr(best, setting) == getattr(settings, setting):
                document.notify(f"{setting} = {getattr(best, setting):g} is already the best.")
            else:
                document.do(f"Choose the best {setting}", SetFields({"settings": best}))

        document.jobs.start(
            BEST,
            lambda progress: methods.learn(f"best-{setting}", data, settings, progress=progress),
            done,
            title=f"Finding the best {setting}",
        )

    @property
    def honest(self) -> Score | None:
        """The nested score of the table and settings as they are now, if it is known."""
        known = [
            (f.data, f.outcome.settings, f.outcome.after)
            for f in self.findings.values()
            if f.outcome.found_something
        ]
        for data, settings, score in known + ([self._honest] if self._honest else []):
            if data is self._document.data and settings == self._document.project.settings:
                return score
        return None

    def score_honestly(self) -> None:
        data, settings = self._document.data, self._document.project.settings

        def done(score: Score) -> None:
            self._honest = data, settings, score
            self.changed.emit()

        self._document.jobs.start(
            HONEST,
            lambda progress: run_apart(honest_score, data, settings, progress=progress),
            done,
            title="Scoring on held-out rows",
        )

    def _axes_for(self, settings: Settings) -> Axes | None:
        """The two heaviest attributes, if one that is drawn has lost its weight."""
        data = self._document.data
        axes, weights = self._document.project.axes.fitting(data), settings.weights_by_name(data)
        if axes.x is None or axes.y is None or len(weights) <= 2 or (weights[axes.x] and weights[axes.y]):
            return None
        x, y = sorted(weights, key=lambda name: -weights[name])[:2]
        return Axes(x, y, by_score=True)

    def _drop_stale_jobs(self) -> None:
        for lane in (HONEST, BEST):
            self._document.jobs.cancel(lane)

    def _start_afresh(self) -> None:
        self._document.jobs.cancel(LEARN)
        self.findings, self._honest = {}, None
        self.changed.emit()
