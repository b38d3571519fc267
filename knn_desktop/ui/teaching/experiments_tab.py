"""The Experiments tab."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QVBoxLayout, QWidget

from knn_desktop.document.document import ANSWER_HIDDEN, Document
from knn_desktop.document.spoiling import spoil
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.synthetic import noise
from knn_desktop.figures.charts import Chart
from knn_desktop.figures.experiments import EXPERIMENTS, Result
from knn_desktop.figures.export import Captioned
from knn_desktop.ui.controls import Choice, NumberSlider
from knn_desktop.ui.labels import OneLine
from knn_desktop.ui.panels.evaluation.chart_view import ChartView
from knn_desktop.ui.panels.evaluation.text_table import TextTable

LANE, NOISE_LANE = "experiment", "noise slider"
DELAY_MS = 60
NOISE_STOPS = (*range(10), *range(10, 50, 5), *range(50, 101, 10), 150, 200)


class ExperimentsTab(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._key = document, next(iter(EXPERIMENTS))
        options = ((key, each.label, each.about) for key, each in EXPERIMENTS.items())
        self.choice, self.note = Choice("Experiment", "What to find out", options, 14), OneLine()
        tip = "How many attributes of pure noise the table has"
        self.noise = NumberSlider(document, "noise attributes", tip, 0, noise.MOST_ATTRIBUTES, 0)
        self.plot = ChartView("Experiment's chart", "")
        self.table = TextTable("Experiment's table", "The results; Ctrl+C copies them")
        self.table.horizontalHeader().setStretchLastSection(True)
        self._results = QStackedWidget()
        self._results.addWidget(self.plot)
        self._results.addWidget(self.table)
        top, column = QHBoxLayout(), QVBoxLayout(self)
        for widget, stretch in ((self.choice, 0), (self.noise, 1), (self.note, 1)):
            top.addWidget(widget, stretch)
        column.setContentsMargins(0, 2, 0, 0)
        column.addLayout(top)
        column.addWidget(self._results, 1)

        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self._run)
        self.choice.chosen.connect(self.choose)
        self.noise.changed.connect(lambda count: self._set_noise(int(count)))
        document.analysis.subject_changed.connect(self._follow)
        document.hiding_changed.connect(self._follow_hiding)
        document.opened.connect(lambda: self._show(Result("")))
        self.choose(self._key)

    def choose(self, key: str) -> None:
        self._key = key
        self.choice.show_key(key)
        self.noise.setVisible(key == "noise")
        self._document.jobs.cancel(LANE)
        self._show(Result("…"))
        self._follow()

    def pictures(self) -> dict[str, object]:
        if self.plot.chart is None:
            return {}
        facts = self._document.project.settings.describe()
        return {EXPERIMENTS[self._key].label: Captioned(self.plot.chart, facts)}

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()
        self._document.jobs.cancel(LANE)

    def _follow(self) -> None:
        if self.isVisible():
            self.noise.show_value(len(noise.noise_attributes(self._document.data)), NOISE_STOPS)
            if not self._timer.isActive():
                self._timer.start()

    def _follow_hiding(self) -> None:
        if EXPERIMENTS[self._key].is_answer:
            self.choose(self._key)

    def _run(self) -> None:
        analysis, experiment = self._document.analysis, EXPERIMENTS[self._key]
        if experiment.is_answer and self._document.hides_answer:
            self._show(Result(ANSWER_HIDDEN))
            return
        if analysis.subject is None:
            self._show(Result(analysis.problem))
            return
        model = analysis.subject.plane.whole
        self._document.jobs.start(
            LANE,
            lambda progress: experiment.run(model, progress),
            self._show,
            refused=lambda cause: self._show(Result(cause)),
            title=experiment.label,
        )

    def _show(self, result: Result) -> None:
        content = result.content
        self.note.setText(result.note)
        self.plot.show_chart(content if isinstance(content, Chart) else None)
        if content is None or isinstance(content, Chart):
            self._results.setCurrentWidget(self.plot)
        else:
            self.table.show_rows(content, names=len(content[0]), widest=60)
            self._results.setCurrentWidget(self.table)

    def _set_noise(self, count: int) -> None:
        document, data = self._document, self._document.data

        def done(spoiled: Dataset) -> None:
            if document.data is data:
                spoil(document, "Change noise attributes", spoiled)

        document.jobs.start(
            NOISE_LANE, lambda _: noise.with_noise_attributes(data, count), done, patience=0.05
        )
