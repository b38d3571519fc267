"""The Attributes tab: each column's name, use, kind, weight and scale, and the order of its levels."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QKeyEvent, QKeySequence, QPainter
from PySide6.QtWidgets import QLineEdit, QListWidget, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from knn_desktop.document.document import Document
from knn_desktop.document.edits import columns
from knn_desktop.document.edits.cells import measure_of
from knn_desktop.document.edits.columns import reorder_levels
from knn_desktop.engine.data.column import FLAG_KINDS, KINDS, LOG_KINDS, Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.labels import folded
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.figures.charts.histogram import SAMPLE, Histogram
from knn_desktop.figures.colors import NEUTRAL
from knn_desktop.files.options import ReadOptions
from knn_desktop.ui.tabs.drawer import TabPage
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.controls import action, flat_button
from knn_desktop.ui.widgets.keys import native_keys
from knn_desktop.ui.widgets.labels import OneLine, describe
from knn_desktop.ui.widgets.layouts import Entry, hbox, vbox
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
from knn_desktop.wording import counted, listed, log_notes, quoted

USE, NAME, KIND, WEIGHT, LOG, HISTOGRAM, MISSING, VALUES = range(8)
HEADINGS = ("use", "name", "kind", "weight", "log", "histogram", "missing", "values")
NO_HISTOGRAM = Histogram(np.zeros((1, 1), np.intp), 0, "")
WIDTHS = (34, 136, 102, 58, 74, 76, 72)
MOST_LEVELS = 2000
FEW_COLUMNS = 12
LOG_TIP = "A logarithmic scale compares by ratio: 10 is as far from 100 as 100 is from 1,000"
ADDING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier


class AttributeModel(TableModel):
    summarized = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.table, self.shape = Dataset(()), (0, len(HEADINGS))
        self._histograms: dict[str, Histogram] = {}
        document.opened.connect(lambda: self._take_histograms({}))
        self.load([])

    def load(self, listed: Sequence[Column], order: tuple[int, bool] | None = None) -> None:
        """`order` is the heading to sort by, and whether to descend."""
        project = self._document.project
        before, self.table, self.listed = self.table, project.data, listed
        self.colors = [project.styles[name].color for name in self.table.class_names]
        self._weights = project.settings.weights_by_name(self.table)
        if self.table is not before:
            self._summarize()
        if order is not None:
            self.listed = sorted(listed, key=partial(self._sort_key, order[0]), reverse=order[1])

    def _sort_key(self, col: int, column: Column) -> float | str:
        if col in (LOG, HISTOGRAM):
            return -1 if column.log else 0 if column.suggests_log else 1
        if col == MISSING:
            return column.missing
        keys: dict[int, float | str] = {
            USE: not is_in_use(column),
            NAME: folded(column.name),
            KIND: column.kind,
            WEIGHT: self._weights.get(column.name, -1),
            VALUES: len(column.levels or ()),
        }
        return keys[col]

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
        if col == WEIGHT and column.name == self.table.group:
            return "group"
        if col == LOG:
            return "skewed" if column.suggests_log else ""
        if col == MISSING:
            return f"{self.histogram(line).missing or ''}"
        if col == VALUES:
            return self.histogram(line).summary
        return {NAME: column.name, KIND: column.kind}.get(col, "")

    def tip(self, line: int, col: int) -> str:
        if col == LOG:
            return ". ".join([LOG_TIP, *log_notes([self.listed[line]])])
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
        is_checked = self.listed[line].log if col == LOG else is_in_use(self.listed[line])
        return Qt.CheckState.Checked if is_checked else Qt.CheckState.Unchecked

    def cell_flags(self, line: int, col: int) -> Flag:
        name = self.listed[line].name
        if col == USE and name not in (self.table.target, self.table.group):
            return CHECKABLE
        if col == LOG and self.listed[line].kind in LOG_KINDS:
            return CHECKABLE
        return EDITABLE if col in (NAME, KIND) or (col == WEIGHT and name in self._weights) else FIXED

    def choices(self, line: int, col: int) -> Sequence[tuple[str, str]]:
        return list(KINDS.items()) if col == KIND else ()

    def set_text(self, line: int, col: int, text: str) -> None:
        document, name = self._document, self.listed[line].name
        if col == USE:
            columns.use_column(document, name, bool(text))
        elif col == LOG:
            columns.set_log(document, [name], bool(text))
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


class AttributeView(TableView):
    """Selects whole lines. The selection goes by name, so it outlasts searching and sorting."""

    chosen_changed = Signal()
    cells: AttributeModel

    def __init__(self, cells: AttributeModel) -> None:
        super().__init__(cells, "Attributes", "A line for each column; Enter edits a cell")
        self.chosen: set[str] = set()
        self._is_loading = False
        self.setSelectionMode(TableView.SelectionMode.ExtendedSelection)
        self.setSelectionBehavior(TableView.SelectionBehavior.SelectRows)
        self.selectionModel().selectionChanged.connect(self._take_selection)

    def load(self, listed: Sequence[Column], order: tuple[int, bool] | None) -> None:
        cells, current = self.cells, self.currentIndex()
        name = cells.listed[current.row()].name if current.isValid() else None
        self._is_loading = True
        with self.changing(len(listed), len(HEADINGS)):
            cells.load(listed, order)
        self.chosen &= set(cells.table.names)
        selection = QItemSelection()
        for line, column in enumerate(cells.listed):
            if column.name == name and line != self.currentIndex().row():
                self.go_to(line, current.column(), scrolls=False)
            if column.name in self.chosen:
                selection.select(cells.index(line, 0), cells.index(line, len(HEADINGS) - 1))
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._is_loading = False

    def _take_selection(self) -> None:
        if self._is_loading:
            return
        names, parts = [column.name for column in self.cells.listed], self.selectionModel().selection()
        unlisted = self.chosen - set(names) if QGuiApplication.keyboardModifiers() & ADDING else set()
        self.chosen = unlisted.union(*(names[part.top() : part.bottom() + 1] for part in parts.toList()))
        self.chosen_changed.emit()

    def claims(self, event: QKeyEvent) -> bool:
        is_selecting = event.matches(QKeySequence.StandardKey.SelectAll) or event.key() == Qt.Key.Key_Space
        return is_selecting or super().claims(event)


class AttributesTab(TabPage):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.cells = AttributeModel(document)
        self.grid, self.levels = AttributeView(self.cells), LevelOrder(document)
        self.summary, self.search = OneLine(muted=True), QLineEdit(placeholderText="Find by name")
        describe(self.search, "Find by name", "List the columns with any of these in their names: area, year")
        self.search.setClearButtonEnabled(True)
        self.search.setFixedWidth(160)
        self.keep = self._button("Keep Only", "Use the {} columns, and ignore all others", columns.keep_only)
        self.use = self._button("Use", "Let the {} columns count", partial(columns.use_columns, used=True))
        self.ignore = self._button(
            "Ignore", "Leave the {} columns out of distances", partial(columns.use_columns, used=False)
        )
        self.take_logs = flat_button("Log Scale", LOG_TIP, self._take_logs)
        for col in (USE, LOG):
            self.grid.setItemDelegateForColumn(col, CheckBoxes(self))
        self.grid.setItemDelegateForColumn(HISTOGRAM, HistogramBars(self))
        for col, width in enumerate(WIDTHS):
            self.grid.setColumnWidth(col, round(width * max(self.fontMetrics().height() / 16, 1)))
        controls: list[Entry] = [self.search, self.keep, self.use, self.ignore, (self.summary, 1)]
        self.lay_out([*controls, self.take_logs], hbox((self.grid, 1), self.levels))
        self._shown: tuple[object, ...] = ()
        self._order: tuple[int, bool] | None = None
        self._skewed: list[str] = []

        headings = self.grid.horizontalHeader()
        headings.setStretchLastSection(True)
        headings.setSectionsClickable(True)
        headings.sectionClicked.connect(self._sort)
        sort = action(
            self, "Sort by This Column", lambda: self._sort(max(self.grid.currentIndex().column(), 0))
        )
        self.grid.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.grid.addAction(sort)
        self.addAction(action(self, "Find by Name", self.search.setFocus, QKeySequence.StandardKey.Find))
        self.cells.refused.connect(document.refuse)
        self.cells.summarized.connect(self.grid.viewport().update)
        self.search.textChanged.connect(self.follow)
        self.grid.chosen_changed.connect(self._show_choice)
        self.grid.selectionModel().currentRowChanged.connect(self._show_levels)
        document.opened.connect(self._reset)
        document.data_changed.connect(self.follow)
        document.settings_changed.connect(self.follow)

    def _button(self, text: str, tip: str, edit: Callable[[Document, set[str]], None]) -> QWidget:
        def apply() -> None:
            with self._document.refusals():
                edit(self._document, self.grid.chosen or {column.name for column in self.cells.listed})

        return flat_button(text, tip.format("selected (or else the listed)"), apply)

    def refresh(self) -> None:
        project = self._document.project
        words = [*filter(None, map(folded, self.search.text().split(",")))] or [""]
        data = project.data
        shown = (project.data, project.settings.weights, project.styles, words, self._order)
        if shown == self._shown:
            return
        self._shown = shown
        self.grid.load(
            [c for c in data.columns if any(word in folded(c.name) for word in words)], self._order
        )
        headings, (col, descends) = self.grid.horizontalHeader(), self._order or (-1, False)
        headings.setSortIndicatorShown(self._order is not None)
        headings.setSortIndicator(
            col, Qt.SortOrder.DescendingOrder if descends else Qt.SortOrder.AscendingOrder
        )
        self.search.setVisible(len(data.columns) > FEW_COLUMNS)
        self._show_skewed([])
        self._document.jobs.start("skewed", partial(_skewed_names, data), self._show_skewed, wait=0.02)
        self._show_choice()
        self._show_levels()

    def _show_choice(self) -> None:
        data, chosen = self.cells.table, self.grid.chosen
        is_narrowed = len(self.cells.listed) < len(data.columns)
        for button in (self.keep, self.use, self.ignore):
            button.setVisible(len(chosen) > 1 or len(data.columns) > FEW_COLUMNS)
            button.setEnabled(bool(chosen) or is_narrowed)
        used = (
            f"{counted(len(data.attributes), 'attribute')} in use, of {counted(len(data.columns), 'column')}"
        )
        if chosen and not self.keep.isHidden():
            names = [name for name in data.names if name in chosen]
            self.summary.setText(f"{used}. {len(names):,} selected: {listed(names)}")
        else:
            self.summary.setText(
                native_keys(f"{used}. Type over a name or a weight; click a kind; Ctrl+click selects many.")
            )

    def _show_skewed(self, names: list[str]) -> None:
        self._skewed = names
        self.take_logs.setVisible(bool(names))
        self.take_logs.setText(f"Log Scale for {len(names):,} Skewed")
        describe(self.take_logs, self.take_logs.text(), f"{LOG_TIP}. It suits {listed(names, 20)}")

    def _take_logs(self) -> None:
        with self._document.refusals():
            columns.set_log(self._document, self._skewed, True)

    def _sort(self, col: int) -> None:
        """Sorts, then reverses, then returns to the table's own order."""
        is_again = self._order is not None and self._order[0] == col
        self._order = None if self._order == (col, True) else (col, is_again)
        self.follow()

    def _reset(self) -> None:
        self._order, self.grid.chosen = None, set()
        self.search.clear()

    def _show_levels(self) -> None:
        line = self.grid.currentIndex().row()
        self.levels.show_column(self.cells.listed[line] if 0 <= line < len(self.cells.listed) else None)


def _skewed_names(data: Dataset, progress: Progress) -> list[str]:
    """Returns the target and the attributes that would suit a logarithmic scale."""
    names = []
    for index, column in enumerate(in_use := [*filter(None, [data.target_column]), *data.attributes]):
        progress(index / len(in_use))
        names += [column.name] if column.suggests_log else []
    return names
