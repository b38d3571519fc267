"""The table's columns, a line each."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from knn_desktop.document import columns
from knn_desktop.document.cells import measure_of
from knn_desktop.document.document import Document
from knn_desktop.engine.column import KINDS, Column
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.errors import InputError, Progress
from knn_desktop.figures.colors import NEUTRAL
from knn_desktop.figures.histogram import SAMPLE, Histogram
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.wording import quoted
from knn_desktop.ui import theme
from knn_desktop.ui.panels.tables.cells import (
    CHECKABLE,
    EDITABLE,
    FIXED,
    Cells,
    Flag,
    Index,
    ink_of,
    is_in_use,
)

USE, NAME, KIND, WEIGHT, SPREAD, MISSING, VALUES = range(7)
HEADINGS = ("use", "name", "kind", "weight", "histogram", "missing", "values")
NO_HISTOGRAM = Histogram(np.zeros((1, 1), np.intp), 0, "")


class AttributeCells(Cells):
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
        """Short columns are summarized as they come into view. Long ones keep their last until a job ends."""
        table, jobs = self.table, self._document.jobs

        def work(progress: Progress) -> dict[str, Histogram]:
            found = {}
            for place, column in enumerate(table.columns):
                progress(place / len(table.columns))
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

    def heading(self, place: int) -> str:
        return HEADINGS[place]

    def text(self, line: int, place: int) -> str:
        column = self.listed[line]
        if place == WEIGHT and column.name in self._weights:
            return f"{self._weights[column.name]:.4g}"
        if place == WEIGHT and column.name == self.table.target:
            return "target"
        if place == MISSING:
            return f"{self.histogram(line).missing or ''}"
        if place == VALUES:
            return self.histogram(line).summary
        return {NAME: column.name, KIND: column.kind}.get(place, "")

    def tip(self, line: int, place: int) -> str:
        tips = {
            USE: "Whether the attribute takes part in distances",
            KIND: KINDS[self.listed[line].kind],
            WEIGHT: "How much the attribute counts in a distance; 0 leaves it out",
        }
        return tips.get(place) or self.full_text(line, place)

    def is_number(self, place: int) -> bool:
        return place in (WEIGHT, MISSING)

    def ink(self, line: int, place: int) -> QColor | None:
        return ink_of(self.listed[line])

    def check(self, line: int, place: int) -> Qt.CheckState | None:
        if self.ability(line, place) != CHECKABLE:
            return None
        return Qt.CheckState.Checked if is_in_use(self.listed[line]) else Qt.CheckState.Unchecked

    def ability(self, line: int, place: int) -> Flag:
        name = self.listed[line].name
        if place == USE and name != self.table.target:
            return CHECKABLE
        return EDITABLE if place in (NAME, KIND) or (place == WEIGHT and name in self._weights) else FIXED

    def choices(self, line: int, place: int) -> Sequence[tuple[str, str]]:
        return list(KINDS.items()) if place == KIND else ()

    def take(self, line: int, place: int, text: str) -> None:
        document, name = self._document, self.listed[line].name
        if place == USE:
            columns.use_column(document, name, bool(text))
        elif place == NAME:
            columns.rename_column(document, name, text)
        elif place == KIND and text:
            columns.set_kind(document, name, text)
        elif place == WEIGHT:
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
        assert isinstance(cells, AttributeCells)
        if cells.listed[index.row()].kind == "id":
            return
        counts = cells.histogram(index.row()).counts
        box = QRectF(option.rect).adjusted(4, 2, -4, -1)
        width, unit = box.width() / len(counts), box.height() / max(counts.sum(1).max(), 1)
        colors = [*map(QColor, cells.colors[: counts.shape[1] - 1]), QColor(NEUTRAL)]
        for place, stack in enumerate(counts.tolist()):
            bottom = box.bottom()
            for color, count in zip(colors, stack, strict=False):
                if count:
                    bottom -= count * unit
                    painter.fillRect(
                        QRectF(box.left() + place * width, bottom, width - 1, count * unit), color
                    )
