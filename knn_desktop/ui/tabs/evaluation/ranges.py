"""The page that shows how often the ranges of predicted values held the true ones."""

from functools import partial

from knn_desktop.document.derived.evaluation import DRAG_INTERVAL_MS, Evaluation
from knn_desktop.document.derived.value import Derived
from knn_desktop.document.document import Document
from knn_desktop.engine.uncertainty.intervals import Coverage, coverage
from knn_desktop.reports.uncertainty import coverage_note, coverage_rows, coverage_sentence
from knn_desktop.ui.panels.ranges import LevelChoice
from knn_desktop.ui.tabs.evaluation.pages import VerdictPage, has_values, is_own
from knn_desktop.ui.widgets.labels import dim
from knn_desktop.ui.widgets.table_view import TextTable

TIP = "How often the range around a prediction holds the true value, and how wide it is"


class RangesPage(VerdictPage):
    def __init__(self, document: Document, evaluation: Evaluation) -> None:
        table = TextTable("Coverage", "The level holds on average; some kinds of row may do worse")
        super().__init__(
            document, evaluation, "Ranges", TIP, table, lambda found: has_values(found) and is_own(found)
        )
        self.corner = self.level = LevelChoice(document)
        self.coverage = Derived[Coverage](document.jobs, "coverage", self._show, view=self)
        self.coverage.outdated.connect(self._show)
        document.analysis.fit_changed.connect(self.follow)
        document.opened.connect(self.coverage.clear)

    def refresh(self) -> None:
        if (fitted := self.document.analysis.fitted) is None:
            self.coverage.clear(self.document.analysis.problem)
            return
        model, interval = fitted.projection.model, DRAG_INTERVAL_MS if self.document.in_gesture else 0
        self.coverage.request(model, partial(coverage, model, model.settings.interval), throttle_ms=interval)

    def _show(self) -> None:
        if found := self.coverage.value:
            self.show_verdict(coverage_sentence(found), coverage_rows(found), coverage_note(found))
        else:
            self.show_verdict(self.coverage.problem)
        dim(self, found is not None and self.coverage.is_stale and not self.document.in_gesture)
