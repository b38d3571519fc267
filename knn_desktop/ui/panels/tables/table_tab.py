"""The Table tab: every row, to sort, select and edit."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from knn_desktop.document.cells import add_empty_row
from knn_desktop.document.document import NO_ROWS, Document
from knn_desktop.document.row_order import RowOrder
from knn_desktop.document.rows import delete_rows
from knn_desktop.engine.arrays import Ints, Mask
from knn_desktop.ui.controls import Choice, flat_button
from knn_desktop.ui.labels import OneLine
from knn_desktop.ui.panels.tables.page import Page
from knn_desktop.ui.panels.tables.row_grid import RowGrid

LISTS = (
    ("all", "All rows", ""),
    ("selected", "Selected", "Only the rows that are selected on the canvas"),
    ("near", "Neighbors", "Only the rows that vote at the probe"),
)
SORT_MARK = 24


class TableTab(Page):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.grid = RowGrid(document, self)
        self.listing, self.status = (
            Choice("Rows to list", "Which rows are listed", LISTS),
            OneLine(muted=True),
        )
        self.sort = flat_button("Sort", "Sort by the column of the current cell")
        self.add = flat_button("Add Row", "Add an empty row to type into")
        self.delete = flat_button("Delete Rows", "Delete the selected rows")
        self.copy = flat_button("Copy", "Copy the selected cells (Ctrl+C)")
        self.top.addWidget(self.listing)
        self.top.addWidget(self.status, 1)
        for button in (self.sort, self.add, self.delete, self.copy):
            self.top.addWidget(button)
        self.column.addWidget(self.grid)
        self._order: RowOrder | None = None
        self._listing = "all"
        self._listed: tuple[object, ...] = ()
        self._selection, self._names = NO_ROWS, [""]

        headings = self.grid.horizontalHeader()
        headings.setSectionsClickable(True)
        headings.setSortIndicatorShown(True)
        headings.setToolTip("Click to sort, again to reverse, and again for the table's own order")
        headings.sectionClicked.connect(self._sort)
        self.listing.chosen.connect(self._list)
        self.sort.clicked.connect(lambda: self._sort(max(self.grid.currentIndex().column(), 0)))
        self.add.clicked.connect(self._add_row)
        self.delete.clicked.connect(lambda: delete_rows(document, document.selection))
        self.copy.clicked.connect(self.grid.copy)
        document.opened.connect(self._start_afresh)
        document.data_changed.connect(self.follow)
        document.selection_changed.connect(self._follow_selection)
        document.analysis.vote_changed.connect(self.follow_at_rest)

    def refresh(self) -> None:
        document, grid, cells = self._document, self.grid, self.grid.cells
        data = document.data
        is_same_rows = data.ids is cells.table.ids and len(cells.selected) == len(data)
        is_reselected = document.selection is not self._selection and not np.array_equal(
            document.selection, self._selection
        )
        selected = cells.selected if is_same_rows and not is_reselected else self._mask(document.selection)
        near = self._mask(self._neighbors())
        if len(data.columns) != len(self._names):
            self._order = None
        # A list of the selected rows must not shrink under the pointer that clicks in it.
        is_chosen_outside = is_reselected and not grid.is_choosing
        listed = self._order, self._listing
        rows = cells.rows
        is_outdated = {"all": False, "selected": is_chosen_outside, "near": True}[self._listing]
        if is_outdated or listed != self._listed or not is_same_rows:
            rows = np.arange(len(data)) if self._order is None else self._order.rows_in(data)
            if self._listing != "all":
                rows = rows[(near if self._listing == "near" else selected)[rows]]
        moves = not is_same_rows or (rows is not cells.rows and not np.array_equal(rows, cells.rows))
        with grid.changing(len(rows), len(data.columns), moves):
            cells.table, cells.styles, cells.rows = data, document.project.styles, rows
            cells.selected, cells.near = selected, near
        self._listed, self._selection = listed, document.selection
        if data.names != self._names:
            self._names = data.names
            grid.fit_columns(SORT_MARK)
        grid.verticalHeader().setFixedWidth(self.fontMetrics().horizontalAdvance(f"✛ {len(data)}") + 14)
        if is_chosen_outside:
            self._reveal(selected[rows])
        self._show_state(int(near.sum()))

    def _mask(self, ids: Ints) -> Mask:
        mask = np.zeros(len(self._document.data), bool)
        mask[self._document.data.rows_of(ids)] = True
        return mask

    def _neighbors(self) -> Ints:
        vote, subject = self._document.analysis.vote, self._document.analysis.voted_subject
        return NO_ROWS if vote is None or subject is None else subject.plane.whole.data.ids[vote.rows]

    def _reveal(self, selected_lines: Mask) -> None:
        self.grid.cells.places, current = None, self.grid.currentIndex()
        if selected_lines.any() and not (current.isValid() and selected_lines[current.row()]):
            self.grid.start_at(int(selected_lines.argmax()), max(current.column(), 0))

    def _show_state(self, neighbors: int) -> None:
        order, selected = self._order, len(self._document.selection)
        way = Qt.SortOrder.DescendingOrder if order and order.descending else Qt.SortOrder.AscendingOrder
        self.grid.horizontalHeader().setSortIndicator(order.place if order else -1, way)
        parts = [f"{selected:,} selected"] * bool(selected) + ["✛ marks the probe's neighbors"] * bool(
            neighbors
        )
        self.status.setText(" · ".join(parts) or "Type into a cell to change it.")
        for button in (self.delete, self.copy):
            button.setEnabled(selected > 0)

    def _follow_selection(self) -> None:
        # A box that is being dragged on the canvas selects anew with every move.
        is_dragging = QGuiApplication.mouseButtons() != Qt.MouseButton.NoButton
        self.follow_at_rest() if is_dragging and not self.grid.is_choosing else self.follow()

    def _list(self, listing: str) -> None:
        self._listing = listing
        self.listing.show_key(listing)
        self.follow()

    def _sort(self, place: int) -> None:
        data, order = self._document.data, self._order
        is_again = order is not None and order.place == place

        def done(fresh: RowOrder | None) -> None:
            self._order = fresh
            self.follow()

        if order is not None and is_again and order.descending:
            done(None)
        else:
            self._document.jobs.start(
                "sort",
                lambda _: RowOrder.by_column(data, place, is_again),
                done,
                title="Sorting",
                patience=0.05,
            )

    def _add_row(self) -> None:
        with self._document.refusals():
            self._list("all")
            self._document.select(add_empty_row(self._document))
            self.grid.start_at(self.grid.cells.shape[0] - 1, 0)
            self.grid.setFocus()

    def _start_afresh(self) -> None:
        self._document.jobs.cancel("sort")
        self._order, self._names = None, [""]
        self._list("all")
        self.grid.setCurrentIndex(self.grid.rootIndex())
        self.grid.scrollToTop()
