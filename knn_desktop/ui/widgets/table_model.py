"""The base of the table models: one method for each of Qt's item roles, called only for the cells in view.

`line` and `col` index the view. A `row` and a `column` are the table's own.
"""

from collections.abc import Sequence
from typing import Any, cast

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QPixmap
from PySide6.QtWidgets import QWidget

from knn_desktop.engine.data.column import Column
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.figures.drawing import Symbol
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.labels import plain_tip
from knn_desktop.ui.widgets.painting import symbol_pixmap

Index = QModelIndex | QPersistentModelIndex
Flag = Qt.ItemFlag
Role, Align = Qt.ItemDataRole, Qt.AlignmentFlag
TOP = QModelIndex()
DISPLAY, EDIT, CHECK = int(Role.DisplayRole), int(Role.EditRole), int(Role.CheckStateRole)
ALIGN = int(Role.TextAlignmentRole)
LEFT, RIGHT = (int(side | Align.AlignVCenter) for side in (Align.AlignLeft, Align.AlignRight))
FIXED = Flag.ItemIsEnabled | Flag.ItemIsSelectable
EDITABLE, CHECKABLE = FIXED | Flag.ItemIsEditable, FIXED | Flag.ItemIsUserCheckable
LONGEST_TEXT = 300
LONGEST_NUMBER = 12


class TableModel(QAbstractTableModel):
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.shape = (0, 0)
        self._by_role = {
            DISPLAY: self.display,
            EDIT: self.full_text,
            CHECK: self.check_state,
            ALIGN: lambda line, col: RIGHT if self.is_number(col) else LEFT,
            int(Role.BackgroundRole): self.background,
            int(Role.ForegroundRole): self.foreground,
            int(Role.DecorationRole): self._decoration,
            int(Role.ToolTipRole): lambda line, col: plain_tip(self.tip(line, col)[:LONGEST_TEXT]),
        }

    def text(self, line: int, col: int) -> str:
        raise NotImplementedError

    def heading(self, col: int) -> str:
        raise NotImplementedError

    def full_text(self, line: int, col: int) -> str:
        """Returns the text to edit and to copy."""
        return self.text(line, col)

    def line_name(self, line: int) -> str:
        return str(line + 1)

    def tip(self, line: int, col: int) -> str:
        return self.full_text(line, col)

    def heading_tip(self, col: int) -> str:
        return self.heading(col)

    def is_number(self, col: int) -> bool:
        return False

    def background(self, line: int, col: int) -> QColor | None:
        return None

    def foreground(self, line: int, col: int) -> QColor | None:
        return None

    def symbol(self, line: int, col: int) -> Symbol | None:
        return None

    def check_state(self, line: int, col: int) -> Qt.CheckState | None:
        return None

    def cell_flags(self, line: int, col: int) -> Flag:
        return FIXED

    def choices(self, line: int, col: int) -> Sequence[tuple[str, str]]:
        """Labels and tooltips, if the cell is edited with a drop-down list."""
        return ()

    def set_text(self, line: int, col: int, text: str) -> None:
        """Applies what the user typed or chose; an empty text unchecks a box. May raise InputError."""

    def display(self, line: int, col: int) -> str:
        """Returns the text as it is painted, with an arrow if there are choices."""
        return self.text(line, col)[:LONGEST_TEXT] + (" ▾" if self.choices(line, col) else "")

    def display_heading(self, col: int) -> str:
        # Without the space, a heading set to the right runs into the next one.
        return f"{self.heading(col)} " if self.is_number(col) else f" {self.heading(col)}"

    def _decoration(self, line: int, col: int) -> QPixmap | None:
        symbol = self.symbol(line, col)
        return None if symbol is None else symbol_pixmap(symbol, cast(QWidget, self.parent()))

    def rowCount(self, parent: Index = TOP) -> int:
        return self.shape[0]

    def columnCount(self, parent: Index = TOP) -> int:
        return self.shape[1]

    def flags(self, index: Index) -> Flag:
        return self.cell_flags(index.row(), index.column()) if index.isValid() else Flag.NoItemFlags

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        answer = self._by_role.get(role)
        return answer(index.row(), index.column()) if answer and index.isValid() else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        is_horizontal = orientation is Qt.Orientation.Horizontal
        if not 0 <= section < self.shape[is_horizontal]:
            return None
        if role == DISPLAY:
            return self.display_heading(section) if is_horizontal else self.line_name(section)
        if role == ALIGN:
            return LEFT if is_horizontal and not self.is_number(section) else RIGHT
        return plain_tip(self.heading_tip(section)) if is_horizontal and role == Role.ToolTipRole else None

    def setData(self, index: Index, value: Any, role: int = EDIT) -> bool:
        line, col = index.row(), index.column()
        try:
            if role == CHECK:
                self.set_text(line, col, "yes" if Qt.CheckState(value) == Qt.CheckState.Checked else "")
            elif value != self.full_text(line, col):
                self.set_text(line, col, value)
        except InputError as error:
            self.refused.emit(str(error))
            return False
        return True


def short_text(column: Column, row: int) -> str:
    """A cell without the last digits of a computed number."""
    value = float(column.values[row])
    text = column.spell(value)
    return f"{value:.8g}" if column.kind == "numeric" and len(text) > LONGEST_NUMBER and value % 1 else text


def column_foreground(column: Column) -> QColor | None:
    """Returns gray for a column that takes no part in distances."""
    return None if is_in_use(column) else QColor(theme.current().muted)


def is_in_use(column: Column) -> bool:
    return column.used and column.kind != "id"
