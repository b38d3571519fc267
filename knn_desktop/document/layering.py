"""Keeps the slow layers of some subjects up to date, in a job that can be canceled."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import QObject, Signal

from knn_desktop.document.jobs import Jobs
from knn_desktop.engine.errors import Progress
from knn_desktop.figures.scene import Subject
from knn_desktop.figures.slow_layers import SlowLayers, resamples_come_late
from knn_desktop.project import Layers


class Layering(QObject):
    changed = Signal()

    def __init__(self, jobs: Jobs, lane: str) -> None:
        super().__init__(jobs)
        self._jobs, self._lane = jobs, lane
        self.found: dict[Subject, SlowLayers] = {}
        self._subjects: Sequence[Subject] = ()
        self._chosen = False, False

    def follow(self, subjects: Sequence[Subject], layers: Layers, patience: float = 0.0) -> None:
        chosen = layers.mistakes, layers.resamples
        if (subjects, chosen) == (self._subjects, self._chosen):
            return
        kept = {s: found for s, found in self.found.items() if s in subjects and chosen == self._chosen}
        self.found, self._subjects, self._chosen = kept, subjects, chosen
        is_resampling = any(resamples_come_late(subject.plane, layers) for subject in subjects)
        if not (subjects and (layers.mistakes or is_resampling)):
            self._jobs.cancel(self._lane)
            return

        def work(progress: Progress) -> dict[Subject, SlowLayers]:
            return {s: kept.get(s) or SlowLayers.of(s.plane, layers, progress) for s in subjects}

        title = "Resampling" if is_resampling else "Finding misclassified rows"
        self._jobs.start(self._lane, work, self._take, title=title, patience=patience)

    def _take(self, found: dict[Subject, SlowLayers]) -> None:
        self.found = found
        self.changed.emit()
