"""The model and the view of the table's rows.

The view selects the document's rows itself, since Qt's selection takes minutes over a million scattered ones.
"""

from bisect import bisect_left

import numpy as np
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QColor, QGuiApplication, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QCompleter,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from knn_desktop.document.derived.row_order import Listing
from knn_desktop.document.document import NO_ROWS, Document
from knn_desktop.document.edits.cells import clear_cells, is_block, paste_block, type_into
from knn_desktop.document.edits.rows import delete_rows
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.runtime.arrays import Ints
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.limits import Limit
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.figures.drawing import Symbol
from knn_desktop.figures.layers.rows import class_symbol
from knn_desktop.files.tables.values.escape import unescape
from knn_desktop.files.tables.write import as_tab_separated
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.table_model import (
    EDITABLE,
    FIXED,
    Flag,
    Index,
    TableModel,
    column_foreground,
    short_text,
)
from knn_desktop.ui.widgets.table_view import Key, Keys, TableView
from knn_desktop.wording import spell_prediction

NEIGHBOR = "#e6ab00"
Modifier = Qt.KeyboardModifier
COPIED_CELLS = Limit(2_000_000, "2 million cells to copy", "Save the table as CSV instead.")
MOST_COMPLETED = 1000
COPIED_AT_ONCE = 5_000
COMPUTED_TIPS = (
    "What the other rows predict for this one, without its own help",
    "How unlikely the row's target is, given its neighbors. Wrong targets sort to the top",
    "How far the row is from its nearest rows; 1 is typical. Typing errors sort to the top",
)


class RowModel(TableModel):
    """It keeps the table that it shows, which can trail the document's during a drag or a job."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.table, self.styles = Dataset(()), document.project.styles
        self.listing = Listing.of(self.table)
        self.sorted_col = -1
        self.computed = range(0)
        """The columns that check the rows: they end with the remoteness, and cannot be edited."""
        self.selected = self.near = NO_ROWS
        """Ids, ascending."""
        self.cols: range | None = None
        """The columns that are chosen in the selected rows; None for whole rows."""

    def text(self, line: int, col: int) -> str:
        column, row = self.table.columns[col], self.listing.rows[line]
        if col not in self.computed or np.isnan(value := float(column.values[row])):
            return short_text(column, row)
        return spell_prediction(column, value) if self.is_prediction(col) else f"{value:,.2f}"

    def is_prediction(self, col: int) -> bool:
        return col in self.computed[:-2]

    def heading_tip(self, col: int) -> str:
        return COMPUTED_TIPS[col - self.computed.stop] if col in self.computed else self.heading(col)

    def full_text(self, line: int, col: int) -> str:
        column = self.table.columns[col]
        return column.spell(float(column.values[self.listing.rows[line]]))

    def heading(self, col: int) -> str:
        return self.table.columns[col].name

    def display_heading(self, col: int) -> str:
        """Leaves room for the sort mark."""
        return super().display_heading(col) + ("   " if col == self.sorted_col else "")

    def line_name(self, line: int) -> str:
        return f"{'✛ ' if self.is_among(line, self.near) else ''}{self.listing.rows[line] + 1}"

    def is_among(self, line: int, ids: Ints) -> bool:
        # Not `searchsorted`, which would hand the GIL to a busy job at every cell.
        own = self.listing.ids[line]
        at = bisect_left(ids.data, int(own))
        return at < len(ids) and bool(ids[at] == own)

    def is_number(self, col: int) -> bool:
        return self.table.columns[col].levels is None

    def background(self, line: int, col: int) -> QColor | None:
        if self.is_among(line, self.selected):
            is_chosen = self.cols is None or col in self.cols
            return theme.translucent(theme.current().accent, 0.3 if is_chosen else 0.12)
        return theme.translucent(NEIGHBOR, 0.22) if self.is_among(line, self.near) else None

    def foreground(self, line: int, col: int) -> QColor | None:
        if self.is_prediction(col) and self.table.has_classes:
            is_wrong = self.full_text(line, 0) not in ("", self.full_text(line, col))
            return QColor(theme.current().alarm) if is_wrong else None
        return column_foreground(self.table.columns[col])

    def symbol(self, line: int, col: int) -> Symbol | None:
        column = self.table.columns[col]
        if not (column.name == self.table.target or self.is_prediction(col)) or column.levels is None:
            return None
        return class_symbol(self.styles.get(self.full_text(line, col)))

    def cell_flags(self, line: int, col: int) -> Flag:
        return FIXED if col in self.computed else EDITABLE

    def set_text(self, line: int, col: int, text: str) -> None:
        type_into(self._document, self.listing.ids[[line]], self.heading(col), text)


class CompletingEditors(QStyledItemDelegate):
    """Completes a category's name as it is typed, as a spreadsheet does. Delete removes what was added."""

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor, cells = super().createEditor(parent, option, index), index.model()
        assert isinstance(cells, RowModel) and isinstance(editor, QLineEdit)
        column = cells.table.columns[index.column()]
        if column.levels and column.kind not in ("text", "id") and len(column.levels) <= MOST_COMPLETED:
            # Sorted, so that a whole name is never completed to a longer one; and 1 must not become 10.
            completer = QCompleter(sorted(name for name in column.levels if name[:1].isalpha()), editor)
            completer.setCompletionMode(QCompleter.CompletionMode.InlineCompletion)
            editor.setCompleter(completer)
        return editor


class RowView(TableView):
    cells: RowModel

    def __init__(self, document: Document) -> None:
        super().__init__(RowModel(document), "Table", "Type into a cell to change it", numbered=True)
        self._document = document
        self.setItemDelegate(CompletingEditors(self))
        self.is_choosing = False
        """Whether a change of the selection comes from here."""
        self._anchor, self._kept = (0, 0), NO_ROWS
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.cells.refused.connect(document.refuse)
        lines = self.verticalHeader()
        lines.setSectionsClickable(True)
        lines.sectionPressed.connect(
            lambda line: self._choose_line(line, QGuiApplication.keyboardModifiers())
        )
        lines.sectionEntered.connect(lambda line: self._choose_line(line, Modifier.ShiftModifier))

    def start_at(self, line: int, col: int) -> None:
        self.go_to(line, col)
        self._anchor, self._kept = (line, col), NO_ROWS

    def selected_lines(self) -> Ints:
        return self.cells.listing.lines_of(self.cells.table.rows_of(self.cells.selected))

    def copy(self) -> None:
        """Copies the chosen cells; whole rows come with the header."""
        cells = self.cells
        rows = cells.listing.rows[np.sort(self.selected_lines())]
        columns = [cells.table.columns[col] for col in cells.cols or range(cells.shape[1])]
        lines = [[column.name for column in columns]] if cells.cols is None else []

        def work(progress: Progress) -> str:
            COPIED_CELLS.check(len(rows) * len(columns), "The selection")
            parts, height = [as_tab_separated(lines)], max(COPIED_AT_ONCE // len(columns), 1)
            for start in range(0, len(rows), height):
                progress(start / len(rows))
                some = rows[start : start + height]
                texts = [map(column.spell, column.values[some].tolist()) for column in columns]
                parts.append(as_tab_separated(zip(*texts, strict=True)))
            return "".join(parts)

        if len(rows):
            copy = QGuiApplication.clipboard().setText
            self._document.jobs.start("copy", work, copy, title="Copying", wait=0.05)

    def erase(self) -> None:
        """Deletes whole rows, or makes the chosen cells missing."""
        document, cols = self._document, self.cells.cols
        if cols is None:
            delete_rows(document, document.selection)
            return
        names = [self.cells.heading(col) for col in cols if col not in self.cells.computed]
        if names and len(document.selection):
            clear_cells(document, document.selection, names)

    def claims(self, event: QKeyEvent) -> bool:
        is_selecting = _is_choosing_rows(event) or event.matches(Keys.SelectAll)
        return is_selecting or self._is_pasting(event) or super().claims(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        document, before = self._document, self.currentIndex()
        if self._is_pasting(event):
            self._paste()
        elif event.matches(Keys.SelectAll):
            self.cells.cols = None
            self._select(self.cells.listing.ids)
        elif _is_choosing_rows(event):
            self._choose(Modifier.ShiftModifier, whole_rows=True)
        elif event.key() == Key.Key_Escape:
            document.select(NO_ROWS)
        elif event.key() == Key.Key_Down and before.row() == 0 and not len(document.selection):
            self._choose(Modifier.NoModifier)  # or the top row, which matters most once sorted, is skipped
        else:
            super().keyPressEvent(event)
            if self.currentIndex() != before:
                self._choose(event.modifiers() & Modifier.ShiftModifier)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and self.indexAt(event.position().toPoint()).isValid():
            self._choose(event.modifiers())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        before = self.currentIndex()
        super().mouseMoveEvent(event)
        if self.currentIndex() != before:
            self._choose(Modifier.ShiftModifier)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        before = self.currentIndex()
        super().closeEditor(editor, hint)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache and before.isValid():
            self.go_to(min(before.row() + 1, self.cells.shape[0] - 1), before.column())
        if self.currentIndex() != before:
            self._choose(Modifier.NoModifier)

    def _is_pasting(self, event: QKeyEvent) -> bool:
        """Whether the key pastes into cells. With none chosen, or with a file, the window opens a table."""
        if not (event.matches(Keys.Paste) and self.currentIndex().isValid() and len(self.selected_lines())):
            return False
        mime = QGuiApplication.clipboard().mimeData()
        return bool(mime and mime.text().strip("\r\n") and not any(url.isLocalFile() for url in mime.urls()))

    def _paste(self) -> None:
        """Pastes one cell into every selected row, or a block from the selection's top left corner."""
        document, cells, text = self._document, self.cells, QGuiApplication.clipboard().text()
        col = self.currentIndex().column()
        if is_block(text):
            col = cells.cols.start if cells.cols else 0
        with document.refusals():
            if col in cells.computed:
                raise InputError("This column is computed, so it cannot be changed.")
            if cells.computed and "\t" in text:
                raise InputError("Switch Check Rows off to paste several columns.")
            name = cells.heading(col)
            if is_block(text):
                top = int(self.selected_lines().min())
                paste_block(document, cells.listing.ids[top:], document.data.index_of(name), text)
            else:
                type_into(document, document.selection, name, unescape(text.strip("\r\n")))

    def _choose_line(self, line: int, held: Modifier) -> None:
        self.setFocus()
        self.go_to(line, max(self.currentIndex().column(), 0), scrolls=False)
        self._choose(held, whole_rows=True)

    def _choose(self, held: Modifier, whole_rows: bool = False) -> None:
        """Selects the current cell: from the anchor with Shift, and one row more or less with Control."""
        cells, current = self.cells, self.currentIndex()
        if current == QModelIndex():
            return
        toggles = bool(held & Modifier.ControlModifier)
        if not held & Modifier.ShiftModifier:
            self._anchor = current.row(), current.column()
            self._kept = self._document.selection if toggles else NO_ROWS
        (top, bottom), (left, right) = map(
            sorted, zip(self._anchor, (current.row(), current.column()), strict=True)
        )
        ids = cells.listing.ids[top : bottom + 1]
        cells.cols = None if whole_rows else range(left, min(right + 1, cells.shape[1]))
        if toggles and len(ids) == 1 and ids[0] in self._kept:
            self._select(self._kept[self._kept != ids[0]])
        else:
            self._select(np.concatenate([self._kept, ids]))

    def _select(self, ids: Ints) -> None:
        self.is_choosing = True
        try:
            self._document.select(ids)
        finally:
            self.is_choosing = False
        self.viewport().update()


def _is_choosing_rows(event: QKeyEvent) -> bool:
    """Whether the key is Shift+Space, which selects whole rows as in a spreadsheet."""
    return event.key() == Key.Key_Space and event.modifiers() == Modifier.ShiftModifier
