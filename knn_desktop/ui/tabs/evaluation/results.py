"""The pages of the results pane: the rows' held-out predictions, their ranges, and kNN's rivals."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor

from knn_desktop.document.derived.evaluation import DRAG_INTERVAL_MS, SPLIT_DELAY_MS
from knn_desktop.document.document import NO_ROWS
from knn_desktop.engine.learning.rivals import RivalScores, score_rivals
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Ints
from knn_desktop.engine.uncertainty.intervals import Coverage, coverage
from knn_desktop.figures.charts import agreement_chart
from knn_desktop.figures.drawing import Marks, Symbol
from knn_desktop.figures.export import Captioned
from knn_desktop.reports import text_tables
from knn_desktop.reports.text_tables import rival_note, rival_rows, rival_verdict
from knn_desktop.reports.uncertainty import coverage_note, coverage_rows, coverage_sentence
from knn_desktop.ui.panels.ranges import LevelChoice
from knn_desktop.ui.tabs.evaluation.pages import (
    ChartPage,
    TablePage,
    VerdictPage,
    has_classes,
    has_values,
    is_own,
)
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.controls import flat_button
from knn_desktop.ui.widgets.labels import dim
from knn_desktop.ui.widgets.table_view import TextTable

SELECTED = Symbol("circle", None, 1.1, filled=False)


class ConfusionPage(TablePage):
    title = "Confusion"
    tip = "Rows are actual classes, and columns predicted. Click a count to select its rows"
    rows, applies = staticmethod(text_tables.confusion_rows), staticmethod(has_classes)

    def build(self) -> None:
        super().build()
        self.table.chosen.connect(self._select)

    def plots(self) -> dict[str, Captioned]:
        return {"Confusion matrix": self.captioned(self.found)} if self.found else {}

    def shade(self, row: int, column: int) -> QColor | None:
        """Returns a background as strong as the count's share of its class."""
        found = self.found
        if found is None or column == 0 or not (count := found.listed_confusion[1][row, column - 1]):
            return None
        colors, share = theme.current(), count / found.listed_confusion[1][row].sum()
        return theme.translucent(colors.accent if row == column - 1 else colors.alarm, 0.12 + 0.3 * share)

    def _select(self, actual: int, column: int) -> None:
        if self.found is not None and is_own(self.found) and column > 0:
            listed = self.found.listed
            self.document.select(self.evaluation.ids_in_cell(listed[actual], listed[column - 1]))


class AgreementPage(ChartPage):
    title, name = "Predicted", "Predicted against actual"
    tip = "A row on the dashed line is predicted exactly. Click a point to select its row"
    chart, applies = staticmethod(agreement_chart), staticmethod(has_values)

    def build(self) -> None:
        super().build()
        self.view.pressed.connect(self._select)
        self.document.selection_changed.connect(self.follow)

    def refresh(self) -> None:
        super().refresh()
        if (chart := self.view.chart) and len(self.document.selection) and (ids := self._ids) is not None:
            points, chosen = self._points, np.isin(ids, self.document.selection)
            rings = Marks.alike(points.x[chosen], points.y[chosen], SELECTED)
            self.view.show_chart(replace(chart, drawing=(*chart.drawing, rings)))

    @property
    def _ids(self) -> Ints | None:
        """Of the points' rows; None if they are a second file's, or those of an earlier table."""
        found = self.found
        is_own = found is not None and not found.are_queries and not self.is_stale
        return self.document.analysis.fitted_data.ids[found.rows] if found and is_own else None

    @property
    def _points(self) -> Marks:
        assert self.view.chart is not None
        return next(part for part in self.view.chart.drawing if isinstance(part, Marks))

    def _select(self, spot: QPointF) -> None:
        if (ids := self._ids) is not None:
            index = self.view.point_at(spot, self._points.x, self._points.y)
            self.document.select(NO_ROWS if index is None else ids[[index]])


class ClassesPage(TablePage):
    title = "Classes"
    tip = "Precision: the share of its predictions that are right. Recall: the share of its rows found"
    rows, applies = staticmethod(text_tables.class_rows), staticmethod(has_classes)


class ScoresPage(TablePage):
    title = "Scores"
    tip = "Each score beside its baseline, which is that of the best guess without the attributes"
    rows = staticmethod(text_tables.summary_rows)


class RangesPage(VerdictPage[Coverage]):
    title = "Ranges"
    tip = "How often the range around a prediction holds the true value, and how wide it is"
    applies = staticmethod(lambda found: has_values(found) and is_own(found))

    def build(self) -> None:
        self.lay_out(TextTable("Coverage", "The level holds on average; some kinds of row may do worse"))
        self.corner = self.level = LevelChoice(self.document)

    def request(self, model: Predictor) -> None:
        interval = DRAG_INTERVAL_MS if self.document.in_gesture else 0
        self.result.request(model, partial(coverage, model, model.settings.interval), throttle_ms=interval)

    def show_result(self) -> None:
        if found := self.result.value:
            self.show_verdict(coverage_sentence(found), coverage_rows(found), coverage_note(found))
        else:
            self.show_verdict(self.result.problem)
        dim(self, found is not None and self.result.is_stale and not self.document.in_gesture)


class RivalsPage(VerdictPage[RivalScores]):
    title, tip = "Rivals", "A linear model and a random forest, scored on the same folds as kNN"
    applies = staticmethod(is_own)

    def build(self) -> None:
        tip = "A rival wins only if the interval of its difference from kNN leaves out 0"
        self.lay_out(TextTable("Rivals", tip))
        self.corner = flat_button("Copy", "Copy this table", self.table.copy)

    def request(self, model: Predictor) -> None:
        seed = self.evaluation.seed
        inputs, work = (model.data, model.settings, seed), partial(score_rivals, model, seed, isolated=True)
        self.result.request(inputs, work, title="Rivals", debounce_ms=SPLIT_DELAY_MS)

    def show_result(self) -> None:
        if found := self.result.value:
            self.show_verdict(rival_verdict(found), rival_rows(found), rival_note(found))
        else:
            self.show_verdict("Fitting the rivals…" if self.result.is_pending else self.result.problem)
        dim(self, found is not None and self.result.is_stale)
