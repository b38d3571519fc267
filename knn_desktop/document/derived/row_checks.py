"""The Table's computed columns, and why the selected row is remote."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject

from knn_desktop.document.derived.analysis import WAIT, Analysis
from knn_desktop.document.derived.value import REST_MS, Derived
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.uncertainty.remoteness import oddest_attribute
from knn_desktop.engine.uncertainty.row_scores import RowScores, row_scores
from knn_desktop.files.predictions import with_columns
from knn_desktop.wording import listed, shown


class RowChecks(QObject):
    def __init__(self, analysis: Analysis, view: QObject) -> None:
        """While it is switched on and the widget `view` is visible, it keeps up with the analysis."""
        super().__init__(view)
        self._analysis, jobs = analysis, analysis.state.jobs
        self.is_on = False
        self.scores = Derived[RowScores](
            jobs, "row checks", view=view, if_canceled="Checking the rows was canceled."
        )
        self.reason = Derived[str](jobs, "row's reason", view=view)
        """A sentence on how the one selected row differs from its neighbors."""
        self._shown: tuple[Dataset, RowScores, Dataset] | None = None
        analysis.fit_changed.connect(self._update)

    def switch(self, is_on: bool) -> None:
        self.is_on = is_on
        self._update()

    def shown(self, data: Dataset) -> Dataset:
        """Returns the table with the target and the computed columns first, where they are always in view.

        Until new scores come, rows keep their old ones.
        """
        scores = self.scores.value
        if scores is None or scores.model.data.target != data.target:
            return data
        if self._shown is None or self._shown[:2] != (data, scores):
            columns, scored = scores.columns, scores.model.data
            if scored.ids is not data.ids:
                rows = scored.ids.searchsorted(data.ids).clip(max=len(scored) - 1)
                is_scored = scored.ids[rows] == data.ids
                columns = tuple(c.with_values(np.where(is_scored, c.values[rows], np.nan)) for c in columns)
            added = with_columns(data, columns).columns[len(data.columns) :]
            target = filter(None, [data.target_column])
            others = (column for column in data.columns if column.name != data.target)
            self._shown = data, scores, replace(data, columns=(*target, *added, *others))
        return self._shown[2]

    def explain_selection(self) -> None:
        scores, selection = self.scores.value, self._analysis.state.selection
        if scores is None or len(selection) != 1 or not len(rows := scores.model.data.rows_of(selection)):
            self.reason.clear()
            return
        row = int(rows[0])
        self.reason.request((scores, row), lambda _: _reason(scores.model, row), wait=WAIT)

    def _update(self) -> None:
        fitted = self._analysis.fitted
        if not self.is_on or fitted is None:
            self._shown = None
            self.scores.clear(self._analysis.problem if self.is_on else "")
            return
        model, pause = fitted.projection.model, REST_MS if self._analysis.state.in_gesture else 0
        inputs = model.data, model.settings
        self.scores.request(inputs, partial(row_scores, model), title="Checking the rows", debounce_ms=pause)


def _reason(model: Predictor, row: int) -> str:
    if (found := oddest_attribute(model, row)) is None:
        return ""
    column, neighbors = found
    own, *theirs = (text or "?" for text in column.take(np.append(row, neighbors)).texts())
    name, others = shown(column.name), listed([*dict.fromkeys(theirs)])
    return f"Row {row + 1} differs most in {name}: {shown(own)}, where its neighbors have {others}."
