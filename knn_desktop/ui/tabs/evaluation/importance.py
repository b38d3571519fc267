"""What mattered: how much worse the held-out score is with each attribute shuffled."""

from functools import partial

from PySide6.QtGui import QResizeEvent

from knn_desktop.document.derived.evaluation import SPLIT_DELAY_MS, Evaluation
from knn_desktop.document.derived.value import Derived
from knn_desktop.document.document import Document
from knn_desktop.engine.evaluation.scores import Score
from knn_desktop.engine.learning.importance import importance
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.processes import in_subprocess
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.figures.charts import importance_chart
from knn_desktop.figures.export import Captioned
from knn_desktop.ui.tabs.evaluation.pages import CANCELED, Page
from knn_desktop.ui.widgets.chart_view import ChartView
from knn_desktop.ui.widgets.labels import dim, plain_label
from knn_desktop.ui.widgets.layouts import vbox

NAME = "What mattered"
TIP = "How much worse the held-out score is with one attribute shuffled"


class ImportanceView(ChartView):
    """Shows as many bars as there is room for."""

    def __init__(self) -> None:
        super().__init__(NAME, TIP)
        self._shown: tuple[dict[str, float], Score] | None = None

    def show_importance(self, shown: tuple[dict[str, float], Score] | None) -> None:
        self._shown = shown
        room = max(self.height() // self.fontMetrics().height() - 2, 3)
        self.show_chart(importance_chart(*shown, room) if shown else None)

    def captioned(self, facts: str) -> dict[str, Captioned]:
        facts = f"held-out permutation importance; {facts}"
        return {NAME: Captioned(importance_chart(*self._shown), facts)} if self._shown else {}

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_importance(self._shown)


class ImportancePage(Page):
    """Nothing is measured until it is shown."""

    def __init__(self, document: Document, evaluation: Evaluation) -> None:
        super().__init__(document, evaluation, NAME, TIP)
        self.view, self.note = ImportanceView(), plain_label(muted=True, wraps=True)
        vbox(self.note, (self.view, 1), parent=self)
        self.harms = Derived[dict[str, float]](
            document.jobs, "importance", self._show, view=self, if_canceled=CANCELED
        )
        document.analysis.fit_changed.connect(self.refresh)
        document.opened.connect(self._start_over)

    def refresh(self) -> None:
        analysis, seed = self.document.analysis, self.evaluation.seed
        if analysis.fitted is None:
            self.harms.clear(analysis.problem)
            return
        model = analysis.fitted.projection.model
        inputs, work = (model.data, model.settings, seed), partial(_measure, model, seed)
        self.harms.request(inputs, work, title="Shuffling the attributes", debounce_ms=SPLIT_DELAY_MS)
        self._show()

    def plots(self) -> dict[str, Captioned]:
        if self.harms.value is None or self.harms.is_stale:
            return {}
        data, settings, _ = self.harms.inputs
        return self.view.captioned(settings.describe(data))

    def _start_over(self) -> None:
        self.harms.clear()
        self.refresh()

    def _show(self) -> None:
        harms, found = self.harms, self.found
        if not (harms.value and harms.is_stale):  # old bars keep their old unit
            self.view.show_importance((harms.value, found.score) if harms.value and found else None)
        self.note.setText("Measuring…" if harms.is_pending else harms.problem)
        self.note.setVisible(harms.value is None)
        dim(self.view, harms.is_stale)


def _measure(model: Predictor, seed: int, progress: Progress) -> dict[str, float]:
    settings = model.settings
    if settings.has_seen_targets and not settings.folds:
        return in_subprocess(importance, model.data, settings, seed, progress=progress)
    return importance(model.data, settings, seed, progress)
