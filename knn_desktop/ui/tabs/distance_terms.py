"""The working of one pair of rows, as it would be written out by hand."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from knn_desktop.engine.distance_terms import DistanceTerms, PresenceCounts, distance_terms, presence_counts
from knn_desktop.engine.predictor import Predictor
from knn_desktop.reports.arithmetic import (
    WorkedColumn,
    scaling_columns,
    term_columns,
    worked_counts,
    worked_distance,
)
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.controls import check_box
from knn_desktop.ui.widgets.labels import OneLine, heading, plain_label
from knn_desktop.ui.widgets.layouts import hbox, vbox
from knn_desktop.ui.widgets.table_model import RIGHT, Align, TableModel, short_text
from knn_desktop.ui.widgets.table_view import TableView
from knn_desktop.wording import rounded, shown, truncated

INVITATION = "Pick a cell, or select two rows, to see the working."
SHORT_NAME = 9
MARGIN = 6
GIVEN = 3
"""The columns before the working: the attribute, and the two rows' cells."""
SHARE = "share"


@dataclass(frozen=True, eq=False)
class PairTerms:
    model: Predictor
    rows: tuple[int, int]
    names: list[str]
    breakdown: DistanceTerms
    counts: PresenceCounts
    columns: list[WorkedColumn]
    """Those after the two rows' cells."""
    first_of_scaling: int
    """Where, among them, those that work out the scaled values begin."""

    @classmethod
    def of(cls, model: Predictor, first: int, second: int) -> "PairTerms":
        points = model.points_of(np.array([first, second]))
        names = [shown(model.data.row_name(row)) for row in (first, second)]
        breakdown = distance_terms(model, points.take(slice(1)).as_rows(), np.array([second]))
        columns = term_columns(model, breakdown)
        if breakdown.vectors is None:
            columns.append(
                WorkedColumn(SHARE, "The attribute's share of the distance", breakdown.shares[:, 0])
            )
        scaling, counts = scaling_columns(model, points, names), presence_counts(model, first, second)
        return cls(model, (first, second), names, breakdown, counts, columns + scaling, len(columns))

    @property
    def arithmetic(self) -> str:
        from_counts = worked_counts(self.model, self.counts, self.breakdown.distances[0])
        return from_counts or worked_distance(self.model, self.breakdown)


def share_background(share: float) -> QColor | None:
    """Returns a background that is deeper for a larger share of a distance."""
    return theme.translucent("#e8833a", 0.6 * share) if share > 0 else None


class TermsModel(TableModel):
    pair: PairTerms
    hides_answer = False

    def heading(self, col: int) -> str:
        return ("attribute", *self.pair.names)[col] if col < GIVEN else self.pair.columns[col - GIVEN].heading

    def text(self, line: int, col: int) -> str:
        pair, column = self.pair, self.pair.breakdown.columns[line]
        if col == 0:
            return f"log₁₀ of {column.name}" if column.log else column.name
        if col < GIVEN:
            is_learned = pair.model.settings.has_learned_space
            return "" if is_learned else short_text(column, pair.rows[col - 1]) or "?"
        if self.hides_answer:
            return "?"
        if math.isnan(value := pair.columns[col - GIVEN].numbers[line]):
            return "–"
        return f"{value:.0%}" if self._is_share(col) else rounded(value, pair.columns[col - GIVEN].digits)

    def tip(self, line: int, col: int) -> str:
        if col < GIVEN:
            return self.text(line, col)
        is_skipped = not self.hides_answer and math.isnan(self.pair.breakdown.terms[line, 0])
        return (
            "The metric skips this attribute for this pair"
            if is_skipped
            else self.pair.columns[col - GIVEN].about
        )

    def is_number(self, col: int) -> bool:
        return col > 0

    def background(self, line: int, col: int) -> QColor | None:
        is_shaded = self._is_share(col) and not self.hides_answer
        return share_background(self.pair.breakdown.shares[line, 0]) if is_shaded else None

    def _is_share(self, col: int) -> bool:
        return col >= GIVEN and self.heading(col) == SHARE


class CountsTable(QWidget):
    """The first row's states down the side, and the second's across."""

    def __init__(self) -> None:
        super().__init__()
        self.setToolTip("How many binary attributes are present (1) or absent (0) in each of the two rows")
        self.counts = [heading() for _ in range(4)]
        self.sides = [plain_label(muted=True) for _ in range(4)]
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 4, 0)
        grid.setVerticalSpacing(0)
        grid.setHorizontalSpacing(8)
        spots = ((1, 1), (1, 2), (2, 1), (2, 2), (1, 0), (2, 0), (0, 1), (0, 2))
        for label, spot in zip([*self.counts, *self.sides], spots, strict=True):
            grid.addWidget(label, *spot, Align(RIGHT))

    def show_pair(self, pair: PairTerms) -> None:
        names = [truncated(name, SHORT_NAME) for name in pair.names]
        names = [f"row {name}" if name.isdigit() else name for name in names]
        sides = [f"{name}: {state}" for name in names for state in "10"]
        counts = [f"{letter} = {count}" for letter, count in zip("qrst", pair.counts, strict=True)]
        for label, text in zip([*self.counts, *self.sides], [*counts, *sides], strict=True):
            label.setText(text)


class PairTermsView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.cells = TermsModel()
        self.title, self.similarity = OneLine(bold=True), OneLine(muted=True)
        self.formula = plain_label(wraps=True)
        self.grid = TableView(self.cells, "Working", "Each attribute's part in the distance")
        self.counts = CountsTable()
        self.scaling = check_box(
            "Scaling", "Show how the values are scaled, in place of their terms", self._fit_columns
        )
        top = hbox((vbox(self.title, self.formula, self.similarity, spacing=0), 1), self.counts, self.scaling)
        vbox(top, (self.grid, 1), parent=self, margins=(MARGIN, 0, 0, 0), spacing=3)
        self.show_pair(None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _fit_columns(self) -> None:
        """Shows every column if there is room, and else the terms or the scaling."""
        pair, grid = self._pair, self.grid
        if pair is None:
            self.scaling.hide()
            return
        for col in range(self.cells.shape[1]):
            grid.showColumn(col)
        grid.fit_columns(widest=120)
        room = self.width() - MARGIN - 2 * grid.frameWidth() - grid.verticalScrollBar().sizeHint().width()
        needed = sum(grid.text_widths(grid.fontMetrics()))
        is_split = pair.first_of_scaling < len(pair.columns) and needed > room
        self.scaling.setVisible(is_split)
        for index in range(len(pair.columns)):
            is_of_scaling = index >= pair.first_of_scaling
            grid.setColumnHidden(GIVEN + index, is_split and is_of_scaling != self.scaling.isChecked())

    def hide_answer(self, hides: bool) -> None:
        """Hides or shows the results, but not the two rows' cells, which are the question."""
        self.cells.hides_answer = hides
        self.show_pair(self._pair)

    def show_pair(self, pair: PairTerms | None) -> None:
        self._pair, hides = pair, self.cells.hides_answer
        self.counts.setVisible(pair is not None and any(pair.counts) and not hides)
        self.title.setVisible(pair is not None)
        self.similarity.setVisible(pair is not None and pair.model.space.metric.has_similarity)
        if pair is None:
            with self.grid.changing(0, 0):
                self.formula.setText(INVITATION)
            self._fit_columns()
            return
        with self.grid.changing(len(pair.breakdown.columns), GIVEN + len(pair.columns)):
            self.cells.pair = pair
        self._fit_columns()
        self.counts.show_pair(pair)
        self.title.setText(("Rows " if pair.names[0].isdigit() else "") + " and ".join(pair.names))
        arithmetic, similarity = pair.arithmetic, f"{1 - pair.breakdown.distances[0]:.4g}"
        self.formula.setText(f"d = {'?' if hides else arithmetic}")
        self.similarity.setText(f"similarity 1 − d = {'?' if hides else similarity}")
