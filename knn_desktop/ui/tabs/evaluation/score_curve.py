"""The page of the score against k, or against the kernel's width."""

import numpy as np
from PySide6.QtWidgets import QWidget

from knn_desktop.engine.evaluation.scores import caveat_of
from knn_desktop.engine.knn.weightings import WEIGHTINGS
from knn_desktop.figures.captions import scored_rows
from knn_desktop.figures.charts import Chart, curve_chart
from knn_desktop.figures.export import Captioned
from knn_desktop.ui.tabs.evaluation.pages import Page
from knn_desktop.ui.widgets.chart_view import ChartView
from knn_desktop.ui.widgets.controls import Choice
from knn_desktop.ui.widgets.layouts import hbox, vbox

AGAINST = (
    ("width", "By width", "Plot the error against the kernel's width"),
    ("k", "By k", "Plot the error against k"),
)


class CurvePage(Page):
    title, tip = "Curve", "The error for every k, or every width of the kernel"

    def build(self) -> None:
        self.against = Choice("Curve", "The setting that the curve varies", AGAINST, 7)
        self.view = ChartView("Score curve", "Click or drag to set the value; the ring marks the best")
        self.corner = QWidget()
        hbox(self.against, parent=self.corner)
        vbox(self.view, parent=self)

        self.against.chosen.connect(self._choose)
        self.view.pressed.connect(self._begin_drag)
        self.view.pointed.connect(self._set_nearest)
        self.view.released.connect(self.document.end_gesture)
        for signal in (self.evaluation.curve_changed, self.document.settings_changed):
            signal.connect(self.follow)

    @property
    def is_stale(self) -> bool:
        return self.evaluation.curve_is_stale

    def refresh(self) -> None:
        self.against.setVisible(WEIGHTINGS[self.document.project.settings.weighting].has_width)
        self.view.show_chart(self._chart())

    def plots(self) -> dict[str, Captioned]:
        curve, chart, model = self.evaluation.curve, self._chart(), self.document.analysis.model
        if curve is None or chart is None or model is None:
            return {}
        facts = f"{scored_rows(curve)}; {model.settings.describe(model.data)}"
        return {"Score curve": Captioned(chart, facts, caveat_of(model))}

    def _chart(self) -> Chart | None:
        curve, settings = self.evaluation.curve, self.document.project.settings
        return curve_chart(curve, getattr(settings, curve.setting)) if curve else None

    def _choose(self) -> None:
        self.evaluation.against = self.against.key
        self.evaluation.follow()

    def _begin_drag(self) -> None:
        if self.evaluation.curve is not None:
            self.document.begin_gesture(f"Change {self.evaluation.curve.setting}")

    def _set_nearest(self, x: float) -> None:
        if (curve := self.evaluation.curve) is not None:
            value = curve.values[np.abs(np.log10(curve.values) - x).argmin()].item()
            self.document.change_settings(f"Change {curve.setting}", **{curve.setting: value})
