"""How good the model is: the score against k, beside the predictions in detail."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from knn_desktop.document.derived.evaluation import Evaluation
from knn_desktop.document.document import Document
from knn_desktop.engine.evaluation.predictions import Predictions
from knn_desktop.engine.evaluation.schemes import SCHEMES
from knn_desktop.engine.evaluation.scores import caveat_of, spell_score
from knn_desktop.engine.knn.weightings import WEIGHTINGS
from knn_desktop.figures import charts
from knn_desktop.figures.captions import copies_remark, scored_rows
from knn_desktop.figures.charts import curve_chart, curve_positions, detail_plots
from knn_desktop.figures.export import Captioned
from knn_desktop.reports import text_tables
from knn_desktop.reports.text_tables import capitalized
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.chart_view import ChartView
from knn_desktop.ui.widgets.controls import Choice, flat_button, seed_box
from knn_desktop.ui.widgets.labels import OneLine, describe, dim
from knn_desktop.ui.widgets.layouts import hbox, vbox
from knn_desktop.ui.widgets.table_view import TextTable

AGAINST = (
    ("width", "By width", "Plot the score against the kernel's width"),
    ("k", "By k", "Plot the score against k"),
)


class PredictionDetails(QTabWidget):
    cell_chosen = Signal(int, int)
    """The actual and the predicted class."""

    def __init__(self) -> None:
        super().__init__(documentMode=True)
        self._found: Predictions | None = None
        self.confusion = TextTable(
            "Confusion matrix",
            "Rows are actual classes, and columns predicted. Click a count to select its rows",
        )
        self.classes = TextTable(
            "Scores by class",
            "Precision: the share of its predictions that are right. Recall: the share of its rows found",
        )
        self.roc = ChartView("ROC curve", "The two kinds of error, as the vote needed for a class falls")
        self.agreement = ChartView(
            "Predicted against actual", "A row on the dashed line is predicted exactly"
        )
        self.scores = TextTable("Scores", "Over all the rows that were predicted")
        for page, title in (
            (self.confusion, "Confusion"),
            (self.classes, "Classes"),
            (self.roc, "ROC"),
            (self.agreement, "Predicted"),
            (self.scores, "Scores"),
        ):
            self.addTab(page, title)
        describe(self.tabBar(), "Details", "Which view of the predictions to show")
        self.copy = flat_button("Copy", "Copy this table", self._copy)
        self.setCornerWidget(self.copy)
        self.confusion.chosen.connect(self._choose)
        self.currentChanged.connect(self._fill)

    def show_predictions(self, found: Predictions | None) -> None:
        self._found = found
        if found is not None:
            has_classes = bool(found.class_names)
            # Pages appear before others go, so that the first of the new kind becomes current.
            applying = has_classes, has_classes, found.roc is not None, not has_classes
            for index, applies in sorted(enumerate(applying), key=lambda pair: not pair[1]):
                if self.isTabVisible(index) != applies:
                    was_current = self.currentIndex() == index
                    self.setTabVisible(index, applies)
                    if was_current:
                        self.setCurrentWidget(self.confusion if has_classes else self.agreement)
        self._fill()

    def _fill(self) -> None:
        found, page = self._found, self.currentWidget()
        self.copy.setEnabled(found is not None and isinstance(page, TextTable))
        if found is None:
            page.show_rows([()]) if isinstance(page, TextTable) else self._clear_charts()
        elif page is self.confusion and found.class_names:
            self.confusion.show_rows(text_tables.confusion_rows(found), shade=self._shade)
        elif page is self.classes and found.class_names:
            self.classes.show_rows(text_tables.class_rows(found))
        elif page is self.roc and found.roc is not None:
            self.roc.show_chart(charts.roc_chart(found.roc, found.class_names[int(found.truth.max())]))
        elif page is self.agreement:
            self.agreement.show_chart(charts.agreement_chart(found))
        elif page is self.scores:
            self.scores.show_rows(text_tables.summary_rows(found))

    def _clear_charts(self) -> None:
        for view in (self.roc, self.agreement):
            view.show_chart(None)

    def _shade(self, actual: int, column: int) -> QColor | None:
        """Returns a confusion cell's background, as strong as the count's share of its class."""
        if self._found is None or column == 0 or not (count := self._found.confusion[actual, column - 1]):
            return None
        colors, share = theme.current(), count / self._found.confusion[actual].sum()
        return theme.translucent(colors.accent if actual == column - 1 else colors.alarm, 0.12 + 0.3 * share)

    def _choose(self, actual: int, column: int) -> None:
        if self._found is not None and column > 0:
            self.cell_chosen.emit(actual, column - 1)

    def _copy(self) -> None:
        if isinstance(page := self.currentWidget(), TextTable):
            page.copy()


class EvaluationTab(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.evaluation = evaluation = Evaluation(document.analysis, self)
        schemes = ((key, scheme.label, scheme.about) for key, scheme in SCHEMES.items())
        self.scheme = Choice("Scoring", "Which rows predict which, for the scores and tables", schemes, 11)
        self.seed = seed_box("Another seed splits the rows another way")
        self.against = Choice("Curve", "The setting that the curve varies", AGAINST, 7)
        self.summary = OneLine()
        self.curve = ChartView("Score curve", "Click or drag to set the value; the ring marks the best")
        self.details = PredictionDetails()
        top = hbox(self.against, self.scheme, self.seed, (self.summary, 1))
        vbox(top, (hbox((self.curve, 1), (self.details, 1)), 1), parent=self, margins=(0, 2, 0, 0))
        self.seed.hide()

        for signal in (self.scheme.chosen, self.seed.valueChanged, self.against.chosen):
            signal.connect(self._choose)
        self.curve.pressed.connect(self._begin_drag)
        self.curve.pointed.connect(self._set_nearest)
        self.curve.released.connect(document.end_gesture)
        self.details.cell_chosen.connect(lambda *cell: document.select(evaluation.ids_in_cell(*cell)))
        evaluation.curve_changed.connect(self._show_curve)
        evaluation.predictions_changed.connect(self._show_predictions)
        document.settings_changed.connect(self._show_curve)
        for signal in (document.changed, document.analysis.fit_changed):
            signal.connect(self._dim)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_curve()
        self._show_predictions()

    def pictures(self) -> dict[str, object]:
        """Returns the plots by name, for export. The details come first if they have the focus."""
        evaluation, fitted = self.evaluation, self._document.analysis.fitted
        if fitted is None:
            return {}
        model = fitted.projection.model
        plots: dict[str, object] = {}
        curve: dict[str, object] = {}
        facts = model.settings.describe(model.data)
        if evaluation.curve and self.curve.chart and not evaluation.curve_is_stale:
            rows = scored_rows(evaluation.curve)
            curve["Score curve"] = Captioned(self.curve.chart, f"{rows}; {facts}", caveat_of(model))
        if (found := evaluation.predictions) and not evaluation.predictions_are_stale:
            sample = scored_rows(found.score) if found.sampled else ""
            scheme = SCHEMES[evaluation.scheme].label.lower()
            facts = "; ".join(filter(None, [scheme, sample, copies_remark(found.score), facts]))
            plots = {
                name: Captioned(plot, facts, found.score.caveat) for name, plot in detail_plots(found).items()
            }
        if self.details.roc.isVisible():
            plots = dict(reversed(plots.items()))
        has_focus = self.details.isAncestorOf(self.window().focusWidget() or self)
        return plots | curve if has_focus else curve | plots

    def _choose(self) -> None:
        evaluation = self.evaluation
        evaluation.scheme, evaluation.seed = self.scheme.key, int(self.seed.value())
        evaluation.against = self.against.key
        self.seed.setVisible(SCHEMES[evaluation.scheme].split is not None)
        evaluation.follow()
        self._dim()

    def _begin_drag(self) -> None:
        if self.evaluation.curve is not None:
            self._document.begin_gesture(f"Change {self.evaluation.curve.setting}")

    def _set_nearest(self, x: float) -> None:
        if (curve := self.evaluation.curve) is not None:
            value = curve.values[np.abs(curve_positions(curve, curve.values) - x).argmin()].item()
            self._document.change_settings(f"Change {curve.setting}", **{curve.setting: value})

    def _show_curve(self) -> None:
        if self.isVisible():
            curve, settings = self.evaluation.curve, self._document.project.settings
            self.against.setVisible(WEIGHTINGS[settings.weighting].has_width)
            self.curve.show_chart(curve_chart(curve, getattr(settings, curve.setting)) if curve else None)
            self._dim()

    def _show_predictions(self) -> None:
        found = self.evaluation.predictions
        self.summary.setText(self.evaluation.problem if found is None else _summary(found))
        self.details.show_predictions(found)
        self._dim()

    def _dim(self) -> None:
        if self.isVisible():
            dim(self.curve, self.evaluation.curve_is_stale)
            for widget in (self.summary, self.details):
                dim(widget, self.evaluation.predictions_are_stale)


def _summary(found: Predictions) -> str:
    score = found.score
    parts = [f"{capitalized(score.name)} {score.full_text}"]
    if score.optimistic:
        parts.append(f"{score.caveat}; choose folds for an honest score")
    elif score.is_accuracy:
        other = score.as_balanced(not score.is_balanced)
        parts.append(f"{'balanced' if other.is_balanced else 'plain'} {spell_score(other.value, True)}")
    else:
        parts += [f"MAE {score.spell(found.mae)}", f"R² {spell_score(found.r2, False)}"]
    return " · ".join(filter(None, [*parts, scored_rows(score), copies_remark(score)]))
