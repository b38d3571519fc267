"""What mattered: how much worse the held-out score is with each attribute shuffled."""

from functools import partial

from PySide6.QtGui import QResizeEvent

from knn_desktop.document.derived.evaluation import SPLIT_DELAY_MS
from knn_desktop.engine.evaluation.scores import Score
from knn_desktop.engine.learning.importance import importance
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.processes import in_subprocess
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.figures.charts import importance_chart
from knn_desktop.figures.export import Captioned
from knn_desktop.ui.tabs.evaluation.pages import JobPage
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


class ImportancePage(JobPage[dict[str, float]]):
    title, tip = NAME, TIP

    def build(self) -> None:
        self.view, self.note = ImportanceView(), plain_label(muted=True, wraps=True)
        vbox(self.note, (self.view, 1), parent=self)

    def request(self, model: Predictor) -> None:
        work, title = partial(_measure, model, self.evaluation.seed), "Shuffling the attributes"
        self.result.request(self._inputs(model), work, title=title, debounce_ms=SPLIT_DELAY_MS)

    def plots(self) -> dict[str, Captioned]:
        model = self.document.analysis.model
        if model is None or self.result.inputs != self._inputs(model):
            return {}
        return self.view.captioned(model.settings.describe(model.data))

    def show_result(self) -> None:
        harms, found = self.result, self.found
        if not (harms.value and harms.is_stale):  # old bars keep their old unit
            self.view.show_importance((harms.value, found.score) if harms.value and found else None)
        self.note.setText("Measuring…" if harms.is_pending else harms.problem)
        self.note.setVisible(harms.value is None)
        dim(self.view, harms.is_stale)

    def _inputs(self, model: Predictor) -> object:
        return model.data, model.settings, self.evaluation.seed


def _measure(model: Predictor, seed: int, progress: Progress) -> dict[str, float]:
    settings = model.settings
    if settings.has_seen_targets and not settings.folds:
        return in_subprocess(importance, model.data, settings, seed, progress=progress)
    return importance(model.data, settings, seed, progress)
