"""The Table tab: every row, to sort, select and edit."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from knn_desktop.document.derived.row_checks import RowChecks
from knn_desktop.document.derived.row_order import Listing, RowOrder
from knn_desktop.document.derived.value import Derived
from knn_desktop.document.document import ANSWER_HIDDEN, NO_ROWS, Document
from knn_desktop.document.edits.cells import fill_table_gaps
from knn_desktop.document.edits.rows import add_empty_row, delete_rows
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.imputation import fillable
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Ints
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.engine.uncertainty.row_scores import row_scores
from knn_desktop.files.predictions import write_row_scores
from knn_desktop.files.tables.read import stem_of
from knn_desktop.ui.dialogs.questions import SAVED_TABLES, ask_for_path
from knn_desktop.ui.tabs.drawer import TabPage
from knn_desktop.ui.tabs.table_rows import RowView
from knn_desktop.ui.widgets.controls import Choice, flat_button
from knn_desktop.ui.widgets.labels import OneLine
from knn_desktop.ui.widgets.mac_keys import native_keys
from knn_desktop.ui.widgets.table_view import Sorting, next_sorting

LISTS = (
    ("all", "All rows", ""),
    ("selected", "Selected", "Only the rows that are selected on the canvas"),
    ("near", "Neighbors", "Only the rows that vote at the probe"),
)
SORT_MARK = 32
SURPRISE = 2
"""Its column, after the target and the prediction."""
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
        self.copy = flat_button("Copy", native_keys("Copy the selected cells (Ctrl+C)"), self.grid.copy)
        self.check = flat_button(
            "Check Rows", "Predict each row from the others, and sort the likeliest mistakes to the top"
        )
        self.check.setCheckable(True)
        self.save = flat_button("Save…", "Save the rows with their checks, as CSV or Excel", self._ask_where)
        self.fill = flat_button(
            "Fill Gaps",
            "Give each empty cell of an attribute its neighbors' value. The target takes no part",
            lambda: fill_table_gaps(document),
        )
        checking, editing = (self.check, self.save, self.fill), (self.sort, self.add, self.delete, self.copy)
        self.lay_out([self.listing, *checking, None, *editing], (self.grid, 1), self.status)
        self.fill.hide()
        self.checks = RowChecks(document.analysis, self)
        self._has_gaps = Derived[bool](document.jobs, "gaps", self._offer_filling, view=self)
        self._checked: Dataset | None = None
        """The table that the last checks were of."""
        self._order: RowOrder | None = None
        self._sorted_width = 0
        """How many columns there were when the order was made."""
        self._listed: tuple[object, ...] = ()
        """The order and the choice of rows that the lines on show follow."""
        self._selection, self._names = NO_ROWS, [""]
        self._reveals = False
        """Whether rows were selected elsewhere, and are yet to be scrolled to."""

        headings = self.grid.horizontalHeader()
        headings.setSortIndicatorShown(True)
        headings.setToolTip("Click to sort, again to reverse, and again for the table's own order")
        self.listing.chosen.connect(self._list)
        self.sort.clicked.connect(self.grid.sort_with(self._sort).trigger)
        self.delete.clicked.connect(lambda: delete_rows(document, document.selection))
        self.check.toggled.connect(self.checks.switch)
        self.checks.scores.changed.connect(self._follow_checks)
        self.checks.reason.changed.connect(self._show_state)
        document.opened.connect(self._reset)
        document.data_changed.connect(self.follow)
        document.selection_changed.connect(self._follow_selection)
        document.analysis.vote_changed.connect(self.follow_at_rest)

    def refresh(self) -> None:
        document, cells = self._document, self.grid.cells
        own, selection, near = document.data, document.selection, self._neighbors()
        data = self.checks.shown(own)
        self._has_gaps.request(own, lambda _: bool(fillable(own)))
        self.checks.explain_selection()
        if selection is not self._selection and not np.array_equal(selection, self._selection):
            self._reveals = not self.grid.is_choosing
        self._selection = cells.selected = selection
        cells.near = near
        if self._order and len(data.columns) != self._sorted_width:
            self._order = None
        order, listed = self._order, (self._order, self.listing.key)
        only = {"all": None, "selected": selection, "near": near}[self.listing.key]
        # A list of the selected rows must not shrink under the pointer that clicks in it.
        is_outdated = {"all": False, "selected": self._reveals, "near": True}[self.listing.key]

        def show(listing: Listing) -> None:
            document.jobs.cancel("listing")
            self._listed = listed
            self._show_rows(data, listing, len(data.columns) - len(own.columns))

        if not is_outdated and listed == self._listed and data.ids is cells.table.ids:
            show(cells.listing)
        elif len(data) <= FEW_ROWS:
            show(Listing.of(data, order, only))
        else:
            document.jobs.start("listing", lambda _: Listing.of(data, order, only), show)
        self._show_state()

    def _show_rows(self, data: Dataset, listing: Listing, computed: int = 0) -> None:
        grid, cells = self.grid, self.grid.cells
        moves = listing is not cells.listing and not np.array_equal(listing.ids, cells.listing.ids)
        with grid.changing(len(listing.rows), len(data.columns), moves):
            cells.table, cells.styles, cells.listing = data, self._document.project.styles, listing
            first = int(data.target is not None)
            cells.computed = range(first, first + computed)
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

    def _show_state(self) -> None:
        order, selected = self._order, len(self._document.selection)
        self.grid.cells.sorted_col = order.column if order else -1
        self.grid.show_sorting(self._sorting)
        neighbors, checks = len(self.grid.cells.near), self.checks
        parts = [selected and f"{selected:,} selected", neighbors and "✛ marks the probe's neighbors"]
        if checks.reason.value:
            parts = [checks.reason.value]
        elif order and order.descending and self._is_oddness(order.column) and not selected:
            parts = ["The likeliest mistakes come first. Pick a row to see how it differs."]
        parts.append(checks.scores.problem)
        self.save.setVisible(checks.scores.value is not None)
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

    def _is_oddness(self, col: int) -> bool:
        """Whether the column is the surprise or the remoteness."""
        return col in self.grid.cells.computed and not self.grid.cells.is_prediction(col)

    @property
    def _sorting(self) -> Sorting:
        return (self._order.column, self._order.descending) if self._order else None

    def _sort(self, col: int) -> None:
        if sorting := next_sorting(self._sorting, col, starts_high=self._is_oddness(col)):
            self._sort_by(*sorting)
        else:
            self._order = None
            self.follow()

    def _sort_by(self, col: int, descending: bool) -> None:
        data = self.checks.shown(self._document.data)

        def done(fresh: RowOrder) -> None:
            self._order, self._sorted_width = fresh, len(data.columns)
            self.follow()
            if col in self.grid.cells.computed:
                self.grid.scrollToTop()
                self.grid.fit_columns(SORT_MARK)

        self._document.jobs.start(
            "sort", lambda _: RowOrder.by_column(data, col, descending), done, title="Sorting", wait=0.05
        )

    def _follow_checks(self) -> None:
        """The first checks sort the rows, and so do those of new settings. An edited row stays in place."""
        scores, order, before = self.checks.scores.value, self._order, self._checked
        self._checked = data = scores.model.data if scores else None
        self.follow()
        if data is None:
            return
        if before is None or before.target != data.target:
            self.grid.horizontalScrollBar().setValue(0)
            self._sort_by(0 if data.target is None else SURPRISE, descending=True)
        elif before is data and order is not None and order.column in self.grid.cells.computed:
            self._sort_by(order.column, order.descending)

    def _offer_filling(self) -> None:
        self.fill.setVisible(bool(self._has_gaps.value))

    def _ask_where(self) -> None:
        name = f"{stem_of(self._document.name)} checked.csv"
        ask_for_path(self.window(), "Save Checked Rows", SAVED_TABLES, self._save, name)

    def _save(self, path: Path) -> None:
        document, project = self._document, self._document.project
        scores = self.checks.scores.value

        def work(progress: Progress) -> None:
            model = Predictor(project.data, project.settings)
            is_current = scores and (scores.model.data, scores.model.settings) == (model.data, model.settings)
            write_row_scores(scores if scores and is_current else row_scores(model, progress), path, progress)

        document.writes.start("Saving", path, work, lambda: document.notify(f"Saved {path.name}."))

    def _add_row(self) -> None:
        with self._document.refusals():
            self._list("all")
            self.grid.go_to(self.grid.currentIndex().row(), 0, scrolls=False)
            self._document.select(add_empty_row(self._document))
            self.grid.setFocus()

    def _reset(self) -> None:
        self.check.setChecked(False)
        for key in ("sort", "listing"):
            self._document.jobs.cancel(key)
        self._show_rows(Dataset(()), Listing.of(Dataset(())))
        self._order, self._names = None, [""]
        self._list("all")
        self.grid.setCurrentIndex(self.grid.rootIndex())
        self.grid.scrollToTop()
