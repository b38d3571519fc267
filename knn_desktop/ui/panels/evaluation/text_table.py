"""Rows of text that can be copied into a spreadsheet."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QResizeEvent

from knn_desktop.figures.score_tables import Rows
from knn_desktop.ui.controls import action
from knn_desktop.ui.panels.tables.cells import Cells
from knn_desktop.ui.panels.tables.grid import Grid

Shade = Callable[[int, int], QColor | None]
MEASURED_ROWS = 60
MARGIN = 12
FEW_COLUMNS, NARROW = 5, 6
"""With more columns, those of numbers are this many characters wide, and their headings are cut short."""


class TextRows(Cells):
    """The first row is the header. The first `names` columns are text, and the others numbers."""

    rows: Sequence[tuple[str, ...]] = ((),)
    names = 1
    shade: Shade | None = None

    def text(self, line: int, col: int) -> str:
        return self.rows[line + 1][col]

    def heading(self, col: int) -> str:
        return self.rows[0][col]

    display_heading = heading

    def tip(self, line: int, col: int) -> str:
        return "" if self.is_number(col) else self.text(line, col)

    def is_number(self, col: int) -> bool:
        return col >= self.names

    def tint(self, line: int, col: int) -> QColor | None:
        return self.shade(line, col) if self.shade else None


class TextTable(Grid):
    chosen = Signal(int, int)
    """A cell's row, not counting the header, and its column: on a click, Enter or Space."""

    def __init__(self, name: str, tip: str) -> None:
        self.lines, self._widest = TextRows(), 0
        super().__init__(self.lines, name, tip)
        self.setShowGrid(False)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addAction(action(self, "Copy Table", self.copy))
        self.clicked.connect(lambda index: self.chosen.emit(index.row(), index.column()))

    def show_rows(self, rows: Rows, names: int = 1, shade: Shade | None = None, widest: int = 22) -> None:
        """Shows the rows, and keeps the current cell if only numbers change. `widest` is in characters."""
        lines = self.lines
        is_new = rows[0] != lines.rows[0] or len(rows) != len(lines.rows)
        if is_new:
            self.selectionModel().clear()
        with self.changing(len(rows) - 1, len(rows[0]), is_new):
            lines.rows, lines.names, lines.shade, self._widest = rows, names, shade, widest
        self._follow_font()

    def _follow_font(self) -> None:
        rows, names, metrics = self.lines.rows, self.lines.names, self.fontMetrics()
        self.verticalHeader().setDefaultSectionSize(metrics.height() + 6)
        for col in range(len(rows[0])):
            width = max(metrics.horizontalAdvance(row[col]) for row in rows[:MEASURED_ROWS])
            letters = NARROW if col >= names and len(rows[0]) > FEW_COLUMNS else self._widest
            self.setColumnWidth(col, min(width, letters * metrics.averageCharWidth()) + MARGIN)
        # A long first heading gives way before a number does.
        excess = self.horizontalHeader().length() - self.viewport().width()
        if excess > 0 and len(rows) > 1:
            least = max(metrics.horizontalAdvance(row[0]) for row in rows[1:MEASURED_ROWS]) + MARGIN
            self.setColumnWidth(0, max(self.columnWidth(0) - excess, min(least, self.columnWidth(0))))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._follow_font()

    def claims(self, event: QKeyEvent) -> bool:
        return event.matches(QKeySequence.StandardKey.Copy)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index = self.currentIndex()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and index.isValid():
            self.chosen.emit(index.row(), index.column())
        else:
            super().keyPressEvent(event)
