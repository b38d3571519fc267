"""The pages on the positive class's probability: its threshold, and its calibration."""

from PySide6.QtCore import QPointF

from knn_desktop.document.edits.settings import apply_catch, catch_share, set_threshold
from knn_desktop.engine.evaluation.predictions import Predictions
from knn_desktop.engine.evaluation.scores import percent
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.learning.threshold import USUAL_RECALL
from knn_desktop.figures.charts.probabilities import (
    calibration_chart,
    precision_recall_chart,
    precision_recall_points,
    roc_chart,
    roc_points,
)
from knn_desktop.figures.export import Captioned
from knn_desktop.options import SETTING_OPTIONS
from knn_desktop.reports.text_tables import cost_text
from knn_desktop.ui.tabs.evaluation.pages import ChartPage, Page
from knn_desktop.ui.widgets.chart_view import ChartView
from knn_desktop.ui.widgets.controls import Choice, NumberBox, flat_button, number_box, small_button
from knn_desktop.ui.widgets.labels import plain_label
from knn_desktop.ui.widgets.layouts import hbox, vbox

CHARTS = {
    "ROC curve": (roc_chart, roc_points),
    "Precision–recall curve": (precision_recall_chart, precision_recall_points),
}
CHOICES = (
    ("ROC curve", "ROC", "The share of the positive class that is caught, against the share of false alarms"),
    ("Precision–recall curve", "Precision", "The share of alarms that are right, against the share caught"),
)
DECIMALS = 9


def has_both_kinds(found: Predictions) -> bool:
    return found.roc is not None


class CalibrationPage(ChartPage):
    title = name = "Calibration"
    tip = "Whether a probability of 30% comes true 30% of the time; on the dashed line it does"
    chart, applies = staticmethod(calibration_chart), staticmethod(has_both_kinds)


class ThresholdPage(Page):
    """Sets the threshold by a drag on a curve, by its number, or by the share to catch."""

    title, tip = "Threshold", "Trade missed rows of one class against false alarms"
    applies = staticmethod(has_both_kinds)

    def build(self) -> None:
        document = self.document
        self.view = ChartView(
            "Threshold curve", "Click or drag to set the threshold; the dot marks the model"
        )
        self.kind = Choice("Kind of curve", "ROC, or precision against recall", CHOICES, 7)
        self.threshold = number_box("Threshold", SETTING_OPTIONS["threshold"].tip, 0, 1, DECIMALS)
        self.threshold.setSpecialValueText("none")
        self.threshold.setStepType(NumberBox.StepType.AdaptiveDecimalStepType)
        self.clear = flat_button("✕", "No threshold: the class with the most votes wins", self._clear)
        self.recall = number_box("Share to catch", SETTING_OPTIONS["recall"].tip, 1, 100, 1)
        self.recall.setSuffix("%")
        self.recall.setValue(100 * USUAL_RECALL)
        self.catch = small_button("Catch", "Find the highest threshold that catches this share", self._catch)
        self.offer = small_button(
            "", "Take a k that reaches this share with few false alarms, and its threshold"
        )
        self.cost = plain_label(wraps=True)
        self._offered: tuple[str, Settings] | None = None
        """Why the share cannot be caught, and settings with a k that does catch it."""
        self._lay_out()

        self.kind.chosen.connect(self.refresh)
        self.threshold.valueChanged.connect(self._type)
        self.recall.lineEdit().returnPressed.connect(self._catch)
        self.recall.valueChanged.connect(self._withdraw)
        self.offer.clicked.connect(self._accept)
        self.view.pressed.connect(lambda: document.begin_gesture("Change the threshold"))
        self.view.dragged.connect(self._drag)
        self.view.released.connect(document.end_gesture)
        for signal in (document.data_changed, document.settings_changed):
            signal.connect(self._withdraw)
        document.settings_changed.connect(self._show_threshold)

    def _lay_out(self) -> None:
        self.corner = self.kind
        for box in (self.threshold, self.recall):
            box.setKeyboardTracking(False)
            box.setFixedWidth(self.fontMetrics().horizontalAdvance("0.00000") + 30)
        controls = vbox(
            hbox(self.catch, self.recall),
            self.offer,
            None,
            plain_label("Threshold"),
            hbox(self.threshold, self.clear, None),
            margins=(0, 4, 0, 2),
            spacing=4,
        )
        vbox((hbox((self.view, 1), controls), 1), self.cost, parent=self, spacing=4)
        self.cost.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.offer.hide()

    def refresh(self) -> None:
        found = self.found
        self.view.show_chart(CHARTS[self.kind.key][0](found) if found else None)
        self._show_threshold()
        self._show_cost()

    def plots(self) -> dict[str, Captioned]:
        names = dict.fromkeys([self.kind.key, *CHARTS])
        return {name: self.captioned(CHARTS[name][0](self.found)) for name in names} if self.found else {}

    def _show_threshold(self) -> None:
        threshold = self.document.project.settings.threshold
        self.threshold.show_number(threshold or 0)
        self.clear.setEnabled(threshold is not None)

    def _show_cost(self) -> None:
        found = self.found
        self.offer.setVisible(self._offered is not None)
        if self._offered is not None:
            why, k = self._offered[0], self._offered[1].k
            self.cost.setText(f"{why} A k of {k} reaches {percent(self._share)}.")
            self.offer.setText(f"Use k = {k}")
        else:
            self.cost.setText(cost_text(found) if found else "")

    @property
    def _share(self) -> float:
        return round(self.recall.value() / 100, 3)

    def _drag(self, spot: QPointF) -> None:
        if self.found and (roc := self.found.roc):
            corners = CHARTS[self.kind.key][1](roc)[1 : roc.last_point + 1]
            if (
                point := self.view.point_at(spot, corners[:, 0], corners[:, 1], reach=float("inf"))
            ) is not None:
                set_threshold(self.document, roc.threshold_of(point + 1))

    def _type(self, threshold: float) -> None:
        set_threshold(self.document, threshold or None)
        self._show_threshold()

    def _clear(self) -> None:
        set_threshold(self.document, None)

    def _catch(self) -> None:
        catch_share(self.document, self._share, self._make_offer)

    def _accept(self) -> None:
        if self._offered is not None:
            apply_catch(self.document, self._offered[1])

    def _make_offer(self, why: str, settings: Settings) -> None:
        self._offered = why, settings
        self._show_cost()

    def _withdraw(self) -> None:
        if self._offered is not None:
            self._offered = None
            self._show_cost()
