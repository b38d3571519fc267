"""The Attributes tab: each column's name, use, kind, weight and scale, and the order of its levels."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QWidget

from knn_desktop.document.derived.value import Derived
from knn_desktop.document.document import Document
from knn_desktop.document.edits import columns
from knn_desktop.document.edits.columns import reorder_levels
from knn_desktop.engine.data.column import FLAG_KINDS, Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.ui.tabs.attribute_rows import (
    HISTOGRAM,
    LOG,
    LOG_TIP,
    USE,
    AttributeModel,
    AttributeView,
    CheckBoxes,
    HistogramBars,
)
from knn_desktop.ui.tabs.drawer import TabPage
from knn_desktop.ui.widgets.controls import NameSearch, flat_button
from knn_desktop.ui.widgets.labels import OneLine, describe, plain_tip
from knn_desktop.ui.widgets.layouts import Entry, hbox, vbox
from knn_desktop.ui.widgets.mac_keys import native_keys
from knn_desktop.ui.widgets.table_view import Sorting, next_sorting
from knn_desktop.wording import counted, listed

MOST_LEVELS = 2000
MANY_COLUMNS, PAINTING_MS = 1000, 500
"""Looking through so many for skew would slow the painting of the tab, so it waits this long."""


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
        self.grid, self.levels = AttributeView(self.cells), LevelOrder(document)
        self.summary, self.search = OneLine(muted=True), NameSearch()
        self.keep = self._button("Keep Only", "Use the {} columns, and ignore all others", columns.keep_only)
        self.use = self._button("Use", "Let the {} columns count", partial(columns.use_columns, used=True))
        self.ignore = self._button(
            "Ignore", "Leave the {} columns out of distances", partial(columns.use_columns, used=False)
        )
        self.take_logs = flat_button("Log Scale", LOG_TIP, self._take_logs)
        for col in (USE, LOG):
            self.grid.setItemDelegateForColumn(col, CheckBoxes(self))
        self.grid.setItemDelegateForColumn(HISTOGRAM, HistogramBars(self))
        controls: list[Entry] = [self.search, self.keep, self.use, self.ignore, (self.summary, 1)]
        self.lay_out([*controls, self.take_logs], hbox((self.grid, 1), self.levels))
        self._shown: tuple[object, ...] = ()
        self._order: Sorting = None
        self._skewed = Derived[list[str]](document.jobs, "skewed", self._show_skewed)

        self.grid.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.grid.addAction(self.grid.sort_with(self._sort))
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
        data, words = project.data, self.search.words
        shown = (project.data, project.settings.weights, project.styles, words, self._order)
        if shown == self._shown:
            return
        self._shown = shown
        found = [data.columns[at] for at in self.search.find_in(data.names)] if words else data.columns
        self.grid.load(found, self._order)
        self.grid.fit_columns()
        self.grid.horizontalHeader().setSortIndicatorShown(self._order is not None)
        self.grid.show_sorting(self._order)
        self.search.setVisible(len(data.columns) > NameSearch.FEW_COLUMNS)
        pause = PAINTING_MS if len(data.columns) > MANY_COLUMNS else 0
        self._skewed.request(data, partial(_skewed_names, data), wait=0.02, debounce_ms=pause)
        self._show_skewed()
        self._show_choice()
        self._show_levels()

    def _show_choice(self) -> None:
        data, chosen = self.cells.table, self.grid.chosen
        is_narrowed = len(self.cells.listed) < len(data.columns)
        for button in (self.keep, self.use, self.ignore):
            button.setVisible(len(chosen) > 1 or len(data.columns) > NameSearch.FEW_COLUMNS)
            button.setEnabled(bool(chosen) or is_narrowed)
        used = (
            f"{counted(len(data.attributes), 'attribute')} in use, of {counted(len(data.columns), 'column')}"
        )
        if chosen and not self.keep.isHidden():
            names = [name for name in data.names if name in chosen]
            self.summary.setText(f"{used}. {len(names):,} selected: {listed(names)}")
        else:
            self.summary.setText(native_keys(f"{used}. Ctrl+click selects many."))

    def _show_skewed(self) -> None:
        names = [] if self._skewed.is_stale else self._skewed.value or []
        self.take_logs.setVisible(bool(names))
        self.take_logs.setText(f"Log Scale for {len(names):,} Skewed")
        tip = plain_tip(f"{LOG_TIP}. It suits {listed(names, 20)}")
        describe(self.take_logs, self.take_logs.text(), tip)

    def _take_logs(self) -> None:
        with self._document.refusals():
            columns.set_log(self._document, self._skewed.value or [], True)

    def _sort(self, col: int) -> None:
        self._order = next_sorting(self._order, col)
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
