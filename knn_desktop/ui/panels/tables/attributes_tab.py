"""The Attributes tab: each column's name, use, kind and weight, and the order of its levels."""

from PySide6.QtWidgets import QLineEdit, QListWidget, QWidget

from knn_desktop.document.columns import reorder_levels
from knn_desktop.document.document import Document
from knn_desktop.engine.column import FLAG_KINDS, Column
from knn_desktop.engine.labels import folded
from knn_desktop.files.wording import counted
from knn_desktop.ui.controls import flat_button
from knn_desktop.ui.labels import OneLine, describe
from knn_desktop.ui.panels.layouts import hbox, vbox
from knn_desktop.ui.panels.tables.attribute_cells import (
    HEADINGS,
    SPREAD,
    USE,
    AttributeCells,
    CheckBoxes,
    HistogramBars,
)
from knn_desktop.ui.panels.tables.grid import Grid
from knn_desktop.ui.panels.tables.page import Page

WIDTHS = (34, 150, 108, 58, 104, 62)
MOST_LEVELS = 2000
FEW_COLUMNS = 12


class Levels(QWidget):
    """For the kinds in which the order of the levels is part of the distance."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._column: Column | None = None
        self.title, self.levels = OneLine(muted=True), QListWidget()
        describe(self.levels, "Levels", "Pick a level, then move it up or down")
        self.up = flat_button("Up", "Give the level a lower rank", lambda: self._move(-1))
        self.down = flat_button("Down", "Give the level a higher rank", lambda: self._move(1))
        self.swap = flat_button(
            "Swap", "Make the other state the one that is present", lambda: self._move(1, 0)
        )
        self.setFixedWidth(160)
        vbox(self.title, self.levels, hbox(self.up, self.down, self.swap), parent=self, spacing=2)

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

    def _move(self, step: int, place: int | None = None) -> None:
        place = self.levels.currentRow() if place is None else place
        column, other = self._column, place + step
        if column is not None and min(place, other) >= 0 and other < self.levels.count():
            levels = list(column.levels or ())
            levels[place], levels[other] = levels[other], levels[place]
            with self._document.refusals():
                reorder_levels(self._document, column.name, levels)
                self.levels.setCurrentRow(other)


class AttributesTab(Page):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.cells = AttributeCells(document)
        self.grid = Grid(self.cells, "Attributes", "A line for each column; Enter edits a cell")
        self.levels = Levels(document)
        self.summary, self.search = OneLine(muted=True), QLineEdit(placeholderText="Find by name")
        describe(self.search, "Find by name", "List only the columns whose names hold this text")
        self.search.setClearButtonEnabled(True)
        self.search.setFixedWidth(160)
        self.grid.setItemDelegateForColumn(USE, CheckBoxes(self))
        self.grid.setItemDelegateForColumn(SPREAD, HistogramBars(self))
        self.grid.horizontalHeader().setStretchLastSection(True)
        for place, width in enumerate(WIDTHS):
            self.grid.setColumnWidth(place, round(width * max(self.fontMetrics().height() / 16, 1)))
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
