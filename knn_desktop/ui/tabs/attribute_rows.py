"""The Attributes tab's table, with a line for each column: its model, its painting and its selection."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QResizeEvent,
)
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from knn_desktop.document.document import Document
from knn_desktop.document.edits import columns
from knn_desktop.document.edits.cells import measure_of
from knn_desktop.engine.data.column import KINDS, LOG_KINDS, TIME_KINDS, Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.labels import folded
from knn_desktop.engine.runtime.arrays import Ints
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.figures.colors import NEUTRAL
from knn_desktop.files.options import ReadOptions
from knn_desktop.ui.widgets import theme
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
from knn_desktop.ui.widgets.table_view import MEASURED_LINES, WIDEST, Sorting, TableView
from knn_desktop.wording import counted, listed, log_notes, quoted

USE, NAME, KIND, WEIGHT, LOG, HISTOGRAM, MISSING, VALUES = range(8)
HEADINGS = ("use", "name", "kind", "weight", "log", "histogram", "missing", "values")
LOG_TIP = "A logarithmic scale compares by ratio: 10 is as far from 100 as 100 is from 1,000"
ADDING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
BINS = 16
SAMPLE = 20_000
MOST_CLASSES = 12


@dataclass(frozen=True, eq=False)
class Histogram:
    """A column at a glance."""

    counts: Ints
    """(bins, groups), in a sample if the table is large. The groups are the classes, if there are a few, and
    last the other rows."""
    missing: int
    summary: str
    """The range, or the levels."""

    @classmethod
    def of(cls, column: Column, data: Dataset) -> Self:
        rows = np.arange(len(data))
        if len(rows) > SAMPLE:
            rows = np.random.default_rng(0).integers(len(rows), size=SAMPLE)
        rows = rows[~np.isnan(column.values[rows])]
        values, levels = column.values[rows], column.levels
        if levels is None:
            low, high = (edge.reduce(column.values, initial=np.nan) for edge in (np.fmin, np.fmax))
            start, end = column.coordinates_of(np.array([low, high])) / 2
            bins, along = BINS, (column.coordinates_of(values) / 2 - start) / ((end - start) or 1)
            spell = column.spell if column.kind in TIME_KINDS else "{:.6g}".format
            summary = "" if np.isnan(low) else f"{spell(low)} to {spell(high)}"
        else:
            bins, along = min(len(levels), BINS) or 1, (values + 0.5) / max(len(levels), 1)
            summary = listed(levels) if len(levels) <= BINS else counted(len(levels), "value")
        target, classes = data.target_column, len(data.class_names)
        groups = np.zeros(len(rows), np.intp)
        if target is not None and 0 < classes <= MOST_CLASSES:
            groups = np.nan_to_num(target.values[rows], nan=classes).astype(np.intp)
        else:
            classes = 0
        cells = np.minimum(along * bins, bins - 1).astype(np.intp) * (classes + 1) + groups
        counts = np.bincount(cells, minlength=bins * (classes + 1)).reshape(bins, -1)
        return cls(counts, column.missing, summary)


CHECK_BOX, BARS, LEAST_VALUES, LONGEST_NAME = 1.6, 4.5, 5, 12
"""Widths, in heights of a line."""
MOST_MEASURED = 300
NO_HISTOGRAM = Histogram(np.zeros((1, 1), np.intp), 0, "")


class AttributeModel(TableModel):
    summarized = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.table, self.shape = Dataset(()), (0, len(HEADINGS))
        self._histograms: dict[str, Histogram] = {}
        document.opened.connect(lambda: self._take_histograms({}))
        self.load([])

    def load(self, listed: Sequence[Column], order: Sorting = None) -> None:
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
            HISTOGRAM: self.histogram(line).summary,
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

    def text_widths(self, metrics: QFontMetrics, margin: int = 14) -> list[int]:
        widths, line = super().text_widths(metrics, margin), metrics.height()
        names = (metrics.horizontalAdvance(column.name) + 12 for column in self.cells.listed[:MOST_MEASURED])
        widths[NAME] = min(max([widths[NAME], *names]), LONGEST_NAME * line)
        has_note = any(self.cells.text(each, LOG) for each in range(min(self.cells.shape[0], MEASURED_LINES)))
        widths[LOG] += round(CHECK_BOX * line) if has_note else 0
        widths[HISTOGRAM] = max(widths[HISTOGRAM], round(BARS * line))
        if not self.is_on_slide:
            widths[VALUES] = LEAST_VALUES * line  # it takes what is left
        widths[VALUES] = min(widths[VALUES], LONGEST_NAME * line)
        return widths

    def size_of_text(self, metrics: QFontMetrics) -> QSize:
        """Without the values, which a slide can spare."""
        return super().size_of_text(metrics) - QSize(self.text_widths(metrics)[VALUES], 0)

    def fit_columns(self, margin: int = 14, widest: int = WIDEST) -> None:
        """Leaves out the summaries that have no room, so that nothing scrolls sideways."""
        metrics, room = self.fontMetrics(), self.viewport().width()
        widths = self.text_widths(metrics, metrics.height())
        for col in (VALUES, HISTOGRAM, MISSING):
            is_left_out = sum(widths) > room
            self.setColumnHidden(col, is_left_out)
            widths[col] = 0 if is_left_out else widths[col]
        widths[VALUES] += room - sum(widths) if widths[VALUES] else 0
        for col, width in enumerate(widths):
            if width:
                self.setColumnWidth(col, width)
        self._spread()

    def _follow_font(self) -> None:
        super()._follow_font()
        self.fit_columns()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_columns()

    def load(self, listed: Sequence[Column], order: Sorting) -> None:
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
