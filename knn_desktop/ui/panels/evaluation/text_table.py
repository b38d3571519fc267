"""Rows of text that can be copied into a spreadsheet."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QTableView

from knn_desktop.figures.score_tables import Rows
from knn_desktop.ui.controls import action
from knn_desktop.ui.labels import describe, plain_tip

Role, Align = Qt.ItemDataRole, Qt.AlignmentFlag
Index = QModelIndex | QPersistentModelIndex
Shade = Callable[[int, int], QColor | None]
TOP = QModelIndex()
MEASURED_ROWS = 60
MARGIN = 12
FEW_COLUMNS, NARROW = 5, 6
"""With more columns, those of numbers are this many characters wide, and their headings are cut short."""


class TextRows(QAbstractTableModel):
    """The first row is the header. The first `names` columns are text, and the others numbers."""

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.rows: Rows = [()]
        self.names = 1
        self.shade: Shade | None = None

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self.rows) - 1

    def columnCount(self, parent: Index = TOP) -> int:
        return len(self.rows[0])

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        is_shown = orientation == Qt.Orientation.Horizontal and section < self.columnCount()
        return self._fact(0, section, role) if is_shown else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.BackgroundRole:
            return self.shade and self.shade(index.row(), index.column())
        return self._fact(index.row() + 1, index.column(), role)

    def _fact(self, row: int, column: int, role: int) -> Any:
        if role == Role.DisplayRole:
            return self.rows[row][column]
        if role == Role.TextAlignmentRole:
            return (Align.AlignLeft if column < self.names else Align.AlignRight) | Align.AlignVCenter
        is_name = row == 0 or column < self.names
        return plain_tip(self.rows[row][column]) if role == Role.ToolTipRole and is_name else None


class TextTable(QTableView):
    chosen = Signal(int, int)
    """A cell's row, not counting the header, and its column: on a click, Enter or Space."""

    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        describe(self, name, tip)
        self.lines, self._widest = TextRows(self), 0
        self.setModel(self.lines)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSectionsClickable(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addAction(action(self, "Copy Table", self.copy))
        self.clicked.connect(lambda index: self.chosen.emit(index.row(), index.column()))

    def show_rows(self, rows: Rows, names: int = 1, shade: Shade | None = None, widest: int = 22) -> None:
        """`widest` is in characters. Keeps the user's place if only the numbers change."""
        lines = self.lines
        is_same_shape = rows[0] == lines.rows[0] and len(rows) == len(lines.rows)
        if not is_same_shape:
            lines.beginResetModel()
        lines.rows, lines.names, lines.shade = rows, names, shade
        if not is_same_shape:
            lines.endResetModel()
        self._widest = widest
        self._fit_cells()
        self.viewport().update()

    def _fit_cells(self) -> None:
        rows, names, metrics = self.lines.rows, self.lines.names, self.fontMetrics()
        self.verticalHeader().setDefaultSectionSize(metrics.height() + 6)
        for place in range(len(rows[0])):
            width = max(metrics.horizontalAdvance(row[place]) for row in rows[:MEASURED_ROWS])
            letters = NARROW if place >= names and len(rows[0]) > FEW_COLUMNS else self._widest
            self.setColumnWidth(place, min(width, letters * metrics.averageCharWidth()) + MARGIN)
        # A long first heading gives way before a number does.
        excess = self.horizontalHeader().length() - self.viewport().width()
        if excess > 0 and len(rows) > 1:
            least = max(metrics.horizontalAdvance(row[0]) for row in rows[1:MEASURED_ROWS]) + MARGIN
            self.setColumnWidth(0, max(self.columnWidth(0) - excess, min(least, self.columnWidth(0))))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_cells()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit_cells()

    def copy(self) -> None:
        from knn_desktop.files.writing import as_tab_separated

        QGuiApplication.clipboard().setText(as_tab_separated(self.lines.rows))

    def event(self, event: QEvent) -> bool:
        # Copy means this table here, whatever it means in the window's menus.
        if event.type() == QEvent.Type.ShortcutOverride and _is_copy(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index = self.currentIndex()
        if _is_copy(event):
            self.copy()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and index.isValid():
            self.chosen.emit(index.row(), index.column())
        else:
            super().keyPressEvent(event)


def _is_copy(event: QEvent) -> bool:
    return isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Copy)
