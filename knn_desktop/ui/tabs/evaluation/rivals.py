"""The page that sets kNN against a linear model and a random forest."""

from functools import partial

from knn_desktop.document.derived.evaluation import SPLIT_DELAY_MS, Evaluation
from knn_desktop.document.derived.value import Derived
from knn_desktop.document.document import Document
from knn_desktop.engine.learning.rivals import RivalScores, score_rivals
from knn_desktop.reports.rivals import rival_note, rival_rows, rival_verdict
from knn_desktop.ui.tabs.evaluation.pages import CANCELED, VerdictPage, is_own
from knn_desktop.ui.widgets.controls import flat_button
from knn_desktop.ui.widgets.labels import dim
from knn_desktop.ui.widgets.table_view import TextTable

TIP = "A linear model and a random forest, scored on the same folds as kNN"
TABLE_TIP = "A rival wins only if the interval of its difference from kNN leaves out 0"


class RivalsPage(VerdictPage):
    """Nothing is fitted until it is shown."""

    def __init__(self, document: Document, evaluation: Evaluation) -> None:
        super().__init__(document, evaluation, "Rivals", TIP, TextTable("Rivals", TABLE_TIP), is_own)
        self.corner = flat_button("Copy", "Copy this table", self.table.copy)
        self.scores = Derived[RivalScores](
            document.jobs, "rivals", self._show, view=self, if_canceled=CANCELED
        )
        document.analysis.fit_changed.connect(self.follow)
        document.opened.connect(self._start_over)

    def refresh(self) -> None:
        if (fitted := self.document.analysis.fitted) is None:
            self.scores.clear(self.document.analysis.problem)
            return
        model, seed = fitted.projection.model, self.evaluation.seed
        work = partial(score_rivals, model, seed, isolated=True)
        self.scores.request(
            (model.data, model.settings, seed), work, title="Rivals", debounce_ms=SPLIT_DELAY_MS
        )
        self._show()

    def _start_over(self) -> None:
        self.scores.clear()
        self.follow()

    def _show(self) -> None:
        found, scores = self.scores.value, self.scores
        if found:
            self.show_verdict(rival_verdict(found), rival_rows(found), rival_note(found))
        else:
            self.show_verdict("Fitting the rivals…" if scores.is_pending else scores.problem)
        dim(self, found is not None and scores.is_stale)
