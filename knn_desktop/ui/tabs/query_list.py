"""The list of a second file's predictions, which sorts by any column."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor

from knn_desktop.document.derived.row_order import RowOrder
from knn_desktop.document.derived.uncertainty import FileAssessment
from knn_desktop.document.document import Document
from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.evaluation.scores import spell_score
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.figures.drawing import Symbol
from knn_desktop.figures.layers.queries import QueryPredictions
from knn_desktop.figures.layers.rows import class_symbol
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.table_model import TableModel, short_text
from knn_desktop.ui.widgets.table_view import Sorting, TableView, next_sorting
from knn_desktop.wording import spell_prediction

HIDDEN = "?"
MOST_CLASSES = 8
"""With more, only the winner's and the positive class's probabilities are listed."""
SORT_MARK = 24
PREDICTION, ACTUAL = "prediction", "actual"


@dataclass(frozen=True, eq=False)
class ListedColumn:
    column: Column
    """Its name is the heading."""
    spell: Callable[[float], str] | None = None
    """By default, as in the table."""
    tells_answer: bool = True


def listed_columns(found: QueryPredictions, assessed: FileAssessment | None = None) -> list[ListedColumn]:
    """Returns the id, the prediction, the actual target, and the probabilities or the error; those it has."""
    data, queries = found.model.data, found.queries
    target = data.require_target()
    # A column that the table lacks is not given a kind by it, but most often names the query.
    names = [each for each in queries.columns if each.kind == "id"]
    names = names or [each for each in queries.columns if data.find(each.name) is None]
    listed = [ListedColumn(each, tells_answer=False) for each in names[:1]]
    spell_answer = partial(spell_prediction, target)
    listed.append(ListedColumn(replace(target, name=PREDICTION, values=found.answers), spell_answer))
    if assessed is not None and assessed.queries is queries:
        listed += _assessed_columns(target, assessed)
    if found.truth is not None:
        listed.append(ListedColumn(replace(queries[target.name], name=ACTUAL)))
    if found.probabilities is not None:
        return listed + _probabilities(found, found.probabilities)
    if found.truth is not None:
        spell_error = partial(spell_score, is_share=False, target_kind=target.kind)
        listed.append(_numbers("error", np.abs(found.answers - found.truth), spell_error))
    return listed


def _assessed_columns(target: Column, assessed: FileAssessment) -> list[ListedColumn]:
    listed = []
    if (found := assessed.intervals) is not None and target.levels is None:
        for name, values in (("lower", found.lower), ("upper", found.upper)):
            ends = replace(target, name=name, values=values)
            listed.append(ListedColumn(ends, partial(spell_prediction, target)))
    if assessed.is_unlike.any():
        listed.append(_numbers("unlike", np.where(assessed.is_unlike, 1, np.nan), lambda _: "⚠ yes"))
    return listed


def _probabilities(found: QueryPredictions, probabilities: Floats) -> list[ListedColumn]:
    model, spell = found.model, partial(spell_score, is_share=True)
    prefix = "balanced P" if model.settings.balance else "P"
    others = [label for label in range(len(model.classes)) if label != model.positive]
    is_few = len(model.classes) <= MOST_CLASSES
    labels = [model.positive, *(others if is_few else [])]
    shares = {f"{prefix}({model.class_names[label]})": probabilities[:, label] for label in labels}
    if not is_few:
        winners = np.argsort(model.levels)[np.nan_to_num(found.answers).astype(np.intp)]
        shares = {f"{prefix} of it": probabilities[np.arange(len(winners)), winners], **shares}
    return [_numbers(heading, values, spell) for heading, values in shares.items()]


def _numbers(heading: str, values: Floats, spell: Callable[[float], str]) -> ListedColumn:
    return ListedColumn(Column(heading, "numeric", values), lambda x: "" if math.isnan(x) else spell(x))


class PredictionsModel(TableModel):
    predictions: QueryPredictions

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.columns: list[ListedColumn] = []
        self.rows: Ints = np.empty(0, np.intp)
        """The query on each line."""

    def heading(self, col: int) -> str:
        return self.columns[col].column.name

    def line_name(self, line: int) -> str:
        return str(self.rows[line] + 1)

    def text(self, line: int, col: int) -> str:
        listed, row = self.columns[col], self.rows[line]
        if listed.tells_answer and self._document.hides_answer:
            return HIDDEN
        return (
            listed.spell(float(listed.column.values[row])) if listed.spell else short_text(listed.column, row)
        )

    def is_number(self, col: int) -> bool:
        return self.columns[col].column.levels is None

    def foreground(self, line: int, col: int) -> QColor | None:
        truth, answers, row = self.predictions.truth, self.predictions.answers, self.rows[line]
        if truth is None or not self._shows_class(col, ACTUAL):
            return None
        return QColor(theme.current().alarm) if abs(truth[row] - answers[row]) > 0 else None

    def symbol(self, line: int, col: int) -> Symbol | None:
        is_shown = self._shows_class(col, PREDICTION)
        return class_symbol(self._document.project.styles.get(self.text(line, col))) if is_shown else None

    def _shows_class(self, col: int, heading: str) -> bool:
        has_classes = self.predictions.probabilities is not None
        return has_classes and self.heading(col) == heading and not self._document.hides_answer


class PredictionList(TableView):
    sorted = Signal()

    def __init__(self, document: Document) -> None:
        self.listed, self._document = PredictionsModel(document), document
        super().__init__(self.listed, "Predictions", "Pick a query to see its neighbors", numbered=True)
        self._sorting: Sorting = None
        self._shown: object = None
        self._assessed: FileAssessment | None = None
        headings = self.horizontalHeader()
        headings.setSortIndicatorShown(True)
        headings.setToolTip("Click to sort, again to reverse, and again for the file's own order")
        self.addAction(self.sort_with(self.sort_by))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    @property
    def current_query(self) -> int:
        return int(self.listed.rows[max(self.currentIndex().row(), 0)])

    def show_predictions(self, found: QueryPredictions | None, assessed: FileAssessment | None) -> None:
        listed, hides = self.listed, self._document.hides_answer
        if (found, assessed, self._sorting, hides) == self._shown:
            return
        self._assessed = assessed
        columns = listed_columns(found, assessed) if found else []
        is_new = [each.column.name for each in columns] != [each.column.name for each in listed.columns]
        self._sorting = None if is_new else self._sorting
        self._shown, sorting = (found, assessed, self._sorting, hides), None if hides else self._sorting
        rows = np.arange(len(found.queries) if found else 0)
        if sorting:
            rows = RowOrder.by_column(Dataset((columns[sorting[0]].column,)), 0, sorting[1]).order
        with self.changing(len(rows), len(columns), is_new):
            listed.columns, listed.rows = columns, rows
            if found is not None:
                listed.predictions = found
        self.show_sorting(sorting)
        if is_new:
            self.fit_columns(SORT_MARK, widest=150)

    def sort_by(self, col: int) -> None:
        """Goes to the next sorting by this column. Numbers start from the largest."""
        if not self.listed.columns:
            return
        first = self.listed.is_number(col) and self.listed.columns[col].tells_answer
        self._sorting = next_sorting(self._sorting, col, first)
        self.show_predictions(self.listed.predictions, self._assessed)
        self.go_to(0, col)
        self.sorted.emit()
