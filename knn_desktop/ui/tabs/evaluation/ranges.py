"""The page that shows how often the ranges of predicted values held the true ones."""

from functools import partial

from knn_desktop.document.derived.evaluation import DRAG_INTERVAL_MS, Evaluation
from knn_desktop.document.derived.value import Derived
from knn_desktop.document.document import Document
from knn_desktop.engine.uncertainty.intervals import Coverage, coverage
from knn_desktop.reports.uncertainty import coverage_note, coverage_rows, coverage_sentence
from knn_desktop.ui.panels.ranges import LevelChoice
from knn_desktop.ui.tabs.evaluation.pages import Page, has_values
from knn_desktop.ui.widgets.labels import dim, heading, plain_label
from knn_desktop.ui.widgets.layouts import vbox
from knn_desktop.ui.widgets.table_view import TextTable

TIP = "How often the range around a prediction holds the true value, and how wide it is"


class RangesPage(Page):
    def __init__(self, document: Document, evaluation: Evaluation) -> None:
        super().__init__(
            document, evaluation, "Ranges", TIP, lambda found: has_values(found) and not found.are_queries
        )
        self.verdict, self.note = heading(), plain_label(muted=True, wraps=True)
        self.verdict.setWordWrap(True)
        self.table = TextTable("Coverage", "The level holds on average; some kinds of row may do worse")
        self.corner = self.level = LevelChoice(document)
        vbox(self.verdict, (self.table, 1), self.note, parent=self, margins=(0, 4, 0, 0), spacing=4)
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
        found = self.coverage.value
        self.verdict.setText(coverage_sentence(found) if found else self.coverage.problem)
        self.note.setText(coverage_note(found) if found else "")
        self.table.show_rows(coverage_rows(found) if found else [()])
        dim(self, found is not None and self.coverage.is_stale and not self.document.in_gesture)
