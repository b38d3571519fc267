"""The Experiments tab."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from knn_desktop.document.derived.value import Derived
from knn_desktop.document.document import ANSWER_HIDDEN, Document
from knn_desktop.document.edits.add_noise import set_noise_attributes
from knn_desktop.engine.synthetic import noise
from knn_desktop.figures.charts import Chart
from knn_desktop.figures.export import Captioned
from knn_desktop.reports.experiments import EXPERIMENTS, ExperimentResult
from knn_desktop.ui.widgets.chart_view import ChartView
from knn_desktop.ui.widgets.controls import Choice, NumberSlider
from knn_desktop.ui.widgets.labels import OneLine
from knn_desktop.ui.widgets.layouts import hbox, vbox
from knn_desktop.ui.widgets.mac_keys import native_keys
from knn_desktop.ui.widgets.table_view import TextTable

DELAY_MS = 60
LEAST_WRAPPED = 120
NOISE_STOPS = (*range(10), *range(10, 50, 5), *range(50, 101, 10), 150, 200)


class WrappingTable(TextTable):
    """Its last column takes the width that is left, and as many lines as its words then need."""

    def _follow_font(self) -> None:
        super()._follow_font()
        if (last := self.cells.shape[1] - 1) > 0:
            left = self.viewport().width() - self.horizontalHeader().sectionPosition(last)
            self.setColumnWidth(last, max(left, LEAST_WRAPPED))
            self.resizeRowsToContents()


class ExperimentsTab(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        options = ((key, each.label, each.about) for key, each in EXPERIMENTS.items())
        self.choice, self.note = Choice("Experiment", "What to find out", options, 19), OneLine()
        tip = "How many attributes of pure noise the table has"
        self.noise = NumberSlider(document, "noise attributes", tip, 0, noise.MOST_ATTRIBUTES, 0)
        self.plot = ChartView("Experiment's chart", "")
        self.table = WrappingTable("Experiment's table", native_keys("The results; Ctrl+C copies them"))
        self.table.setWordWrap(True)
        self._results = QStackedWidget()
        self._results.addWidget(self.plot)
        self._results.addWidget(self.table)
        vbox(
            hbox(self.choice, (self.noise, 100), (None, 1)),
            self.note,
            (self._results, 1),
            parent=self,
            margins=(0, 2, 0, 0),
        )

        self._result = Derived[ExperimentResult](document.jobs, "experiment", self._show, view=self)
        self.choice.chosen.connect(self.choose)
        self.noise.changed.connect(lambda count: set_noise_attributes(document, int(count)))
        document.analysis.fit_changed.connect(self._follow)
        document.hiding_changed.connect(self._follow_hiding)
        self.choose(self.choice.key)

    def choose(self, key: str) -> None:
        self.choice.show_key(key)
        self.noise.setVisible(EXPERIMENTS[key].adds_noise)
        self._result.clear("…")
        self._follow()

    def pictures(self) -> dict[str, object]:
        if self.plot.chart is None:
            return {}
        facts = self._document.project.settings.describe()
        return {EXPERIMENTS[self.choice.key].label: Captioned(self.plot.chart, facts)}

    def _follow(self) -> None:
        document, experiment = self._document, EXPERIMENTS[self.choice.key]
        if self.isVisible():
            self.noise.show_value(len(noise.noise_attributes(document.data)), NOISE_STOPS)
        if experiment.is_answer and document.hides_answer:
            self._result.clear(ANSWER_HIDDEN)
        elif (model := document.analysis.model) is None:
            self._result.clear(document.analysis.problem)
        else:
            self._result.request(
                model, partial(experiment.run, model), title=experiment.label, throttle_ms=DELAY_MS
            )

    def _follow_hiding(self) -> None:
        if EXPERIMENTS[self.choice.key].is_answer:
            self.choose(self.choice.key)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _show(self) -> None:
        result = self._result.value or ExperimentResult(self._result.problem)
        content = result.content
        self.note.setText(result.note)
        self.plot.show_chart(content if isinstance(content, Chart) else None)
        if content is None or isinstance(content, Chart):
            self._results.setCurrentWidget(self.plot)
        else:
            self.table.show_rows(content, names=len(content[0]), widest=60)
            self._results.setCurrentWidget(self.table)
