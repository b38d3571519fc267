"""A table model that is asked one plain question at a time, and only about the cells in view."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QPixmap

from knn_desktop.engine.column import Column
from knn_desktop.engine.errors import InputError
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
            DISPLAY: lambda line, place: self.text(line, place)[:LONGEST_TEXT],
            EDIT: self.full_text,
            CHECK: self.check,
            ALIGN: lambda line, place: RIGHT if self.is_number(place) else LEFT,
            int(Role.BackgroundRole): self.tint,
            int(Role.ForegroundRole): self.ink,
            int(Role.DecorationRole): self.symbol,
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

    def symbol(self, line: int, place: int) -> QPixmap | None:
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
            if not is_across:
                return self.line_name(section)
            # Without the space, a heading set to the right runs into the next one.
            return f"{self.heading(section)} " if self.is_number(section) else f" {self.heading(section)}"
        if role == ALIGN:
            return LEFT if is_across and not self.is_number(section) else RIGHT
        return plain_tip(self.heading(section)) if is_across and role == Role.ToolTipRole else None

    def setData(self, index: Index, value: Any, role: int = EDIT) -> bool:
        line, place = index.row(), index.column()
        try:
            if role == CHECK:
                self.take(line, place, "yes" * (Qt.CheckState(value) == Qt.CheckState.Checked))
            elif value != self.full_text(line, place):
                self.take(line, place, value)
        except InputError as error:
            self.refused.emit(str(error))
            return False
        return True


def cell_of(column: Column, row: int) -> float:
    return float(column.values[row])


def short_text(column: Column, row: int) -> str:
    """A cell without the last digits of a computed number."""
    value = cell_of(column, row)
    text = column.spell(value)
    return f"{value:.8g}" if column.kind == "numeric" and len(text) > LONGEST_NUMBER and value % 1 else text
