"""The Attributes tab: each column's name, use, kind and weight, and the order of its levels."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QLineEdit, QListWidget, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from knn_desktop.document.document import Document
from knn_desktop.document.edits import columns
from knn_desktop.document.edits.cells import measure_of
from knn_desktop.document.edits.columns import reorder_levels
from knn_desktop.engine.data.column import FLAG_KINDS, KINDS, Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.labels import folded
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.figures.charts.histogram import SAMPLE, Histogram
from knn_desktop.figures.colors import NEUTRAL
from knn_desktop.files.options import ReadOptions
from knn_desktop.ui.tabs.drawer import TabPage
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.controls import flat_button
from knn_desktop.ui.widgets.labels import OneLine, describe
from knn_desktop.ui.widgets.layouts import hbox, vbox
from knn_desktop.ui.widgets.table_model import (
    CHECKABLE,
    EDITABLE,
    FIXED,
    Flag,
    Index,
    TableModel,
    column_foreground,
    is_in_use,
)
from knn_desktop.ui.widgets.table_view import TableView
from knn_desktop.wording import counted, quoted

USE, NAME, KIND, WEIGHT, HISTOGRAM, MISSING, VALUES = range(7)
HEADINGS = ("use", "name", "kind", "weight", "histogram", "missing", "values")
NO_HISTOGRAM = Histogram(np.zeros((1, 1), np.intp), 0, "")
WIDTHS = (34, 150, 108, 58, 104, 62)
MOST_LEVELS = 2000
FEW_COLUMNS = 12


class AttributeModel(TableModel):
    summarized = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.table, self.shape = Dataset(()), (0, len(HEADINGS))
        self._histograms: dict[str, Histogram] = {}
        document.opened.connect(lambda: self._take_histograms({}))
        self.load([])

    def load(self, listed: Sequence[Column]) -> None:
        project = self._document.project
        before, self.table, self.listed = self.table, project.data, listed
        self.colors = [project.styles[name].color for name in self.table.class_names]
        self._weights = project.settings.weights_by_name(self.table)
        if self.table is not before:
            self._summarize()

    def histogram(self, line: int) -> Histogram:
        column = self.listed[line]
        if len(self.table) <= SAMPLE and column.name not in self._histograms:
            self._histograms[column.name] = Histogram.of(column, self.table)
        return self._histograms.get(column.name, NO_HISTOGRAM)

    def _summarize(self) -> None:
        """Renews the histograms: of short columns as they come into view, and of long ones in a job."""
        table, jobs = self.table, self._document.jobs

        def work(progress: Progress) -> dict[str, Histogram]:
            found = {}
            for col, column in enumerate(table.columns):
                progress(col / len(table.columns))
                found[column.name] = Histogram.of(column, table)
            return found

        if len(table) <= SAMPLE:
            jobs.cancel("histograms")
            self._histograms = {}
        else:
            jobs.start("histograms", work, self._take_histograms)

    def _take_histograms(self, histograms: dict[str, Histogram]) -> None:
        self._histograms = histograms
        self.summarized.emit()

    def heading(self, col: int) -> str:
        return HEADINGS[col]

    def text(self, line: int, col: int) -> str:
        column = self.listed[line]
        if col == WEIGHT and column.name in self._weights:
            return f"{self._weights[column.name]:.4g}"
        if col == WEIGHT and column.name == self.table.target:
            return "target"
        if col == MISSING:
            return f"{self.histogram(line).missing or ''}"
        if col == VALUES:
            return self.histogram(line).summary
        return {NAME: column.name, KIND: column.kind}.get(col, "")

    def tip(self, line: int, col: int) -> str:
        tips = {
            USE: "Whether the attribute takes part in distances",
            KIND: KINDS[self.listed[line].kind],
            WEIGHT: "How much the attribute counts in a distance; 0 leaves it out",
        }
        return tips.get(col) or self.full_text(line, col)

    def is_number(self, col: int) -> bool:
        return col in (WEIGHT, MISSING)

    def foreground(self, line: int, col: int) -> QColor | None:
        return column_foreground(self.listed[line])

    def check_state(self, line: int, col: int) -> Qt.CheckState | None:
        if self.cell_flags(line, col) != CHECKABLE:
            return None
        return Qt.CheckState.Checked if is_in_use(self.listed[line]) else Qt.CheckState.Unchecked

    def cell_flags(self, line: int, col: int) -> Flag:
        name = self.listed[line].name
        if col == USE and name != self.table.target:
            return CHECKABLE
        return EDITABLE if col in (NAME, KIND) or (col == WEIGHT and name in self._weights) else FIXED

    def choices(self, line: int, col: int) -> Sequence[tuple[str, str]]:
        return list(KINDS.items()) if col == KIND else ()

    def set_text(self, line: int, col: int, text: str) -> None:
        document, name = self._document, self.listed[line].name
        if col == USE:
            columns.use_column(document, name, bool(text))
        elif col == NAME:
            columns.rename_column(document, name, text)
        elif col == KIND and text:
            columns.set_kind(document, name, text)
        elif col == WEIGHT:
            weight = measure_of(text, "numeric", ReadOptions()) if text.strip() else 1.0
            if math.isnan(weight):
                raise InputError(f"A weight must be a number of at least 0, not {quoted(text)}.")
            columns.set_weight(document, name, weight)


class CheckBoxes(QStyledItemDelegate):
    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.palette = theme.for_check_boxes(option.palette)


class HistogramBars(QStyledItemDelegate):
    """Stacked in the classes' colors, which shows at a glance what an attribute tells apart."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        cells = index.model()
        assert isinstance(cells, AttributeModel)
        if cells.listed[index.row()].kind == "id":
            return
        counts = cells.histogram(index.row()).counts
        box = QRectF(option.rect).adjusted(4, 2, -4, -1)
        width, unit = box.width() / len(counts), box.height() / max(counts.sum(1).max(), 1)
        colors = [*map(QColor, cells.colors[: counts.shape[1] - 1]), QColor(NEUTRAL)]
        for bin_index, stack in enumerate(counts.tolist()):
            bottom = box.bottom()
            for color, count in zip(colors, stack, strict=False):
                if count:
                    bottom -= count * unit
                    painter.fillRect(
                        QRectF(box.left() + bin_index * width, bottom, width - 1, count * unit), color
                    )


class LevelOrder(QWidget):
    """For the kinds in which the order of the levels is part of the distance."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._column: Column | None = None
        self.title, self.levels = OneLine(muted=True), QListWidget()
        describe(self.levels, "Levels", "Pick a level, then move it up or down")
        self.up = flat_button("Up", "Give the level a lower rank")
        self.down = flat_button("Down", "Give the level a higher rank")
        self.swap = flat_button("Swap", "Make the other state the one that is present")
        self.setFixedWidth(160)
        vbox(self.title, self.levels, hbox(self.up, self.down, self.swap), parent=self, spacing=2)
        self.up.clicked.connect(lambda: self._exchange(self.levels.currentRow(), -1))
        self.down.clicked.connect(lambda: self._exchange(self.levels.currentRow(), 1))
        self.swap.clicked.connect(lambda: self._exchange(0, 1))

    def show_column(self, column: Column | None) -> None:
        is_ordered = column is not None and column.kind in ("ordinal", *FLAG_KINDS)
        self.setVisible(is_ordered)
        if column is None or not is_ordered or column is self._column:
            return
        self._column, is_flag = column, column.kind in FLAG_KINDS
        levels = (column.levels or ())[:MOST_LEVELS]
        self.title.setText("States" if is_flag else "Levels, lowest first")
        self.levels.clear()
        self.levels.addItems([f"absent: {levels[0]}", f"present: {levels[1]}"] if is_flag else levels)
        self.levels.setCurrentRow(-1 if is_flag else 0)
        for button in (self.up, self.down, self.swap):
            button.setVisible((button is self.swap) == is_flag)

    def _exchange(self, index: int, step: int) -> None:
        column, other = self._column, index + step
        if column is not None and min(index, other) >= 0 and other < self.levels.count():
            levels = list(column.levels or ())
            levels[index], levels[other] = levels[other], levels[index]
            with self._document.refusals():
                reorder_levels(self._document, column.name, levels)
                self.levels.setCurrentRow(other)


class AttributesTab(TabPage):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.cells = AttributeModel(document)
        self.grid = TableView(self.cells, "Attributes", "A line for each column; Enter edits a cell")
        self.levels = LevelOrder(document)
        self.summary, self.search = OneLine(muted=True), QLineEdit(placeholderText="Find by name")
        describe(self.search, "Find by name", "List only the columns whose names hold this text")
        self.search.setClearButtonEnabled(True)
        self.search.setFixedWidth(160)
        self.grid.setItemDelegateForColumn(USE, CheckBoxes(self))
        self.grid.setItemDelegateForColumn(HISTOGRAM, HistogramBars(self))
        self.grid.horizontalHeader().setStretchLastSection(True)
        for col, width in enumerate(WIDTHS):
            self.grid.setColumnWidth(col, round(width * max(self.fontMetrics().height() / 16, 1)))
        self.lay_out([(self.summary, 1), self.search], hbox((self.grid, 1), self.levels))
        self._shown: tuple[object, ...] = ()

        self.cells.refused.connect(document.refuse)
        self.cells.summarized.connect(self.grid.viewport().update)
        self.search.textChanged.connect(self.follow)
        self.grid.selectionModel().currentRowChanged.connect(self._show_levels)
        document.opened.connect(self.search.clear)
        document.data_changed.connect(self.follow)
        document.settings_changed.connect(self.follow)

    def refresh(self) -> None:
        project, wanted = self._document.project, folded(self.search.text())
        data, shown = project.data, (project.data, project.settings.weights, project.styles, wanted)
        if shown == self._shown:
            return
        self._shown = shown
        listed = [c for c in data.columns if wanted in c.name.casefold()] if wanted else data.columns
        with self.grid.changing(len(listed), len(HEADINGS)):
            self.cells.load(listed)
        used = (
            f"{counted(len(data.attributes), 'attribute')} in use, of {counted(len(data.columns), 'column')}"
        )
        self.summary.setText(f"{used}. Type over a name or a weight; click a kind.")
        self.search.setVisible(len(data.columns) > FEW_COLUMNS)
        self._show_levels()

    def _show_levels(self) -> None:
        line = self.grid.currentIndex().row()
        self.levels.show_column(self.cells.listed[line] if 0 <= line < len(self.cells.listed) else None)
