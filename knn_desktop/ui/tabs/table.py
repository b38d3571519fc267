"""The Table tab: every row, to sort, select and edit."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from knn_desktop.document.derived.row_order import Listing, RowOrder
from knn_desktop.document.document import ANSWER_HIDDEN, NO_ROWS, Document
from knn_desktop.document.edits.rows import add_empty_row, delete_rows
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.runtime.arrays import Ints
from knn_desktop.ui.tabs.drawer import TabPage
from knn_desktop.ui.tabs.table_rows import RowView
from knn_desktop.ui.widgets.controls import Choice, flat_button
from knn_desktop.ui.widgets.labels import OneLine

LISTS = (
    ("all", "All rows", ""),
    ("selected", "Selected", "Only the rows that are selected on the canvas"),
    ("near", "Neighbors", "Only the rows that vote at the probe"),
)
SORT_MARK = 24
FEW_ROWS = 20_000
"""More than these are listed in a job."""


class TableTab(TabPage):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.grid = RowView(document)
        self.listing = Choice("Rows to list", "Which rows are listed", LISTS)
        self.status = OneLine(muted=True)
        self.sort = flat_button("Sort", "Sort by the column of the current cell")
        self.add = flat_button("Add Row", "Add an empty row to type into", self._add_row)
        self.delete = flat_button("Delete Rows", "Delete the selected rows")
        self.copy = flat_button("Copy", "Copy the selected cells (Ctrl+C)", self.grid.copy)
        self.lay_out([self.listing, (self.status, 1), self.sort, self.add, self.delete, self.copy], self.grid)
        self._order: RowOrder | None = None
        self._listed: tuple[object, ...] = ()
        """The order and the choice of rows that the lines on show follow."""
        self._selection, self._names = NO_ROWS, [""]
        self._reveals = False
        """Whether rows were selected elsewhere, and are yet to be scrolled to."""

        headings = self.grid.horizontalHeader()
        headings.setSectionsClickable(True)
        headings.setSortIndicatorShown(True)
        headings.setToolTip("Click to sort, again to reverse, and again for the table's own order")
        headings.sectionClicked.connect(self._sort)
        self.listing.chosen.connect(self._list)
        self.sort.clicked.connect(lambda: self._sort(max(self.grid.currentIndex().column(), 0)))
        self.delete.clicked.connect(lambda: delete_rows(document, document.selection))
        document.opened.connect(self._reset)
        document.data_changed.connect(self.follow)
        document.selection_changed.connect(self._follow_selection)
        document.analysis.vote_changed.connect(self.follow_at_rest)

    def refresh(self) -> None:
        document, cells = self._document, self.grid.cells
        data, selection, near = document.data, document.selection, self._neighbors()
        if selection is not self._selection and not np.array_equal(selection, self._selection):
            self._reveals = not self.grid.is_choosing
        self._selection = cells.selected = selection
        cells.near = near
        if len(data.columns) != len(self._names):
            self._order = None
        order, listed = self._order, (self._order, self.listing.key)
        only = {"all": None, "selected": selection, "near": near}[self.listing.key]
        # A list of the selected rows must not shrink under the pointer that clicks in it.
        is_outdated = {"all": False, "selected": self._reveals, "near": True}[self.listing.key]

        def show(listing: Listing) -> None:
            document.jobs.cancel("listing")
            self._listed = listed
            self._show_rows(data, listing)

        if not is_outdated and listed == self._listed and data.ids is cells.table.ids:
            show(cells.listing)
        elif len(data) <= FEW_ROWS:
            show(Listing.of(data, order, only))
        else:
            document.jobs.start("listing", lambda _: Listing.of(data, order, only), show)
        self._show_state(len(near))

    def _show_rows(self, data: Dataset, listing: Listing) -> None:
        grid, cells = self.grid, self.grid.cells
        moves = listing is not cells.listing and not np.array_equal(listing.ids, cells.listing.ids)
        with grid.changing(len(listing.rows), len(data.columns), moves):
            cells.table, cells.styles, cells.listing = data, self._document.project.styles, listing
        if data.names != self._names:
            self._names = data.names
            grid.fit_columns(SORT_MARK)
        grid.verticalHeader().setFixedWidth(self.fontMetrics().horizontalAdvance(f"✛ {len(data)}") + 14)
        grid.updateGeometries()  # or, set as the tab is shown, the numbers cover the first column
        if self._reveals:
            self._reveal()

    def _neighbors(self) -> Ints:
        vote, fitted = self._document.analysis.vote, self._document.analysis.fitted_for_vote
        if vote is None or fitted is None or self._document.hides_answer:
            return NO_ROWS
        return np.sort(fitted.projection.model.data.ids[vote.rows])

    def _reveal(self) -> None:
        grid, cells, current = self.grid, self.grid.cells, self.grid.currentIndex()
        cells.cols, self._reveals = None, False
        is_there = current.isValid() and cells.is_among(current.row(), cells.selected)
        if not is_there and len(lines := grid.selected_lines()):
            grid.start_at(int(lines.min()), max(current.column(), 0))

    def _show_state(self, neighbors: int) -> None:
        order, selected = self._order, len(self._document.selection)
        way = Qt.SortOrder.DescendingOrder if order and order.descending else Qt.SortOrder.AscendingOrder
        self.grid.horizontalHeader().setSortIndicator(order.column if order else -1, way)
        parts = [selected and f"{selected:,} selected", neighbors and "✛ marks the probe's neighbors"]
        if self.listing.key == "near" and self._document.hides_answer:
            parts.append(ANSWER_HIDDEN)
        self.status.setText(" · ".join(part for part in parts if part) or "Type into a cell to change it.")
        for button in (self.delete, self.copy):
            button.setEnabled(selected > 0)

    def _follow_selection(self) -> None:
        # A box that is being dragged on the canvas selects anew with every move.
        is_dragging = QGuiApplication.mouseButtons() != Qt.MouseButton.NoButton
        self.follow_at_rest() if is_dragging and not self.grid.is_choosing else self.follow()

    def _list(self, listing: str) -> None:
        self.listing.show_key(listing)
        self.follow()

    def _sort(self, col: int) -> None:
        data, order = self._document.data, self._order
        is_again = order is not None and order.column == col

        def done(fresh: RowOrder | None) -> None:
            self._order = fresh
            self.follow()

        if order is not None and is_again and order.descending:
            done(None)
        else:
            self._document.jobs.start(
                "sort",
                lambda _: RowOrder.by_column(data, col, is_again),
                done,
                title="Sorting",
                wait=0.05,
            )

    def _add_row(self) -> None:
        with self._document.refusals():
            self._list("all")
            self.grid.go_to(self.grid.currentIndex().row(), 0, scrolls=False)
            self._document.select(add_empty_row(self._document))
            self.grid.setFocus()

    def _reset(self) -> None:
        for key in ("sort", "listing"):
            self._document.jobs.cancel(key)
        self._show_rows(Dataset(()), Listing.of(Dataset(())))
        self._order, self._names = None, [""]
        self._list("all")
        self.grid.setCurrentIndex(self.grid.rootIndex())
        self.grid.scrollToTop()
