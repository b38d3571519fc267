"""A table model that is asked one plain question at a time, and only about the cells in view."""

from collections.abc import Sequence
from typing import Any, cast

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QPixmap
from PySide6.QtWidgets import QWidget

from knn_desktop.engine.column import Column
from knn_desktop.engine.errors import InputError
from knn_desktop.figures.drawing import Symbol
from knn_desktop.ui import theme
from knn_desktop.ui.canvas.painting import symbol_pixmap
from knn_desktop.ui.labels import plain_tip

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


class Cells(QAbstractTableModel):
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.shape = (0, 0)
        self._answers = {
            DISPLAY: self.display,
            EDIT: self.full_text,
            CHECK: self.check,
            ALIGN: lambda line, place: RIGHT if self.is_number(place) else LEFT,
            int(Role.BackgroundRole): self.tint,
            int(Role.ForegroundRole): self.ink,
            int(Role.DecorationRole): self._decoration,
            int(Role.ToolTipRole): lambda line, place: plain_tip(self.tip(line, place)[:LONGEST_TEXT]),
        }

    def text(self, line: int, place: int) -> str:
        raise NotImplementedError

    def heading(self, place: int) -> str:
        raise NotImplementedError

    def full_text(self, line: int, place: int) -> str:
        """To edit and to copy."""
        return self.text(line, place)

    def line_name(self, line: int) -> str:
        return str(line + 1)

    def tip(self, line: int, place: int) -> str:
        return self.full_text(line, place)

    def is_number(self, place: int) -> bool:
        return False

    def tint(self, line: int, place: int) -> QColor | None:
        return None

    def ink(self, line: int, place: int) -> QColor | None:
        return None

    def symbol(self, line: int, place: int) -> Symbol | None:
        return None

    def check(self, line: int, place: int) -> Qt.CheckState | None:
        return None

    def ability(self, line: int, place: int) -> Flag:
        return FIXED

    def choices(self, line: int, place: int) -> Sequence[tuple[str, str]]:
        """Labels and tooltips, if the cell is edited with a drop-down list."""
        return ()

    def take(self, line: int, place: int, text: str) -> None:
        """What the user typed or chose; for a check box, whether there is any text. May refuse."""

    def display(self, line: int, place: int) -> str:
        """Returns the text as it is painted, with an arrow if there are choices."""
        return self.text(line, place)[:LONGEST_TEXT] + (" ▾" if self.choices(line, place) else "")

    def display_heading(self, place: int) -> str:
        # Without the space, a heading set to the right runs into the next one.
        return f"{self.heading(place)} " if self.is_number(place) else f" {self.heading(place)}"

    def _decoration(self, line: int, place: int) -> QPixmap | None:
        symbol = self.symbol(line, place)
        return None if symbol is None else symbol_pixmap(symbol, cast(QWidget, self.parent()))

    def rowCount(self, parent: Index = TOP) -> int:
        return self.shape[0]

    def columnCount(self, parent: Index = TOP) -> int:
        return self.shape[1]

    def flags(self, index: Index) -> Flag:
        return self.ability(index.row(), index.column()) if index.isValid() else Flag.NoItemFlags

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        answer = self._answers.get(role)
        return answer(index.row(), index.column()) if answer and index.isValid() else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        is_across = orientation is Qt.Orientation.Horizontal
        if not 0 <= section < self.shape[is_across]:
            return None
        if role == DISPLAY:
            return self.display_heading(section) if is_across else self.line_name(section)
        if role == ALIGN:
            return LEFT if is_across and not self.is_number(section) else RIGHT
        return plain_tip(self.heading(section)) if is_across and role == Role.ToolTipRole else None

    def setData(self, index: Index, value: Any, role: int = EDIT) -> bool:
        line, place = index.row(), index.column()
        try:
            if role == CHECK:
                self.take(line, place, "yes" if Qt.CheckState(value) == Qt.CheckState.Checked else "")
            elif value != self.full_text(line, place):
                self.take(line, place, value)
        except InputError as error:
            self.refused.emit(str(error))
            return False
        return True


def short_text(column: Column, row: int) -> str:
    """A cell without the last digits of a computed number."""
    value = float(column.values[row])
    text = column.spell(value)
    return f"{value:.8g}" if column.kind == "numeric" and len(text) > LONGEST_NUMBER and value % 1 else text


def ink_of(column: Column) -> QColor | None:
    """Returns gray for a column that takes no part in distances."""
    return None if is_in_use(column) else QColor(theme.current().muted)


def is_in_use(column: Column) -> bool:
    return column.used and column.kind != "id"
