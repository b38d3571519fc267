"""The page of predicted against actual values, where each point is a row."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF

from knn_desktop.document.derived.evaluation import Evaluation
from knn_desktop.document.document import NO_ROWS, Document
from knn_desktop.engine.runtime.arrays import Ints
from knn_desktop.figures.charts import agreement_chart
from knn_desktop.figures.drawing import Marks, Symbol
from knn_desktop.ui.tabs.evaluation.pages import ChartPage, has_values

TIP = "A row on the dashed line is predicted exactly. Click a point to select its row"
SELECTED = Symbol("circle", None, 1.1, filled=False)


class AgreementPage(ChartPage):
    def __init__(self, document: Document, evaluation: Evaluation) -> None:
        name = "Predicted against actual"
        super().__init__(document, evaluation, "Predicted", name, TIP, agreement_chart, has_values)
        self.view.clicked.connect(self._select)
        document.selection_changed.connect(self.follow)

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
