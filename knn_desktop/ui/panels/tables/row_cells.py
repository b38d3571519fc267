"""The table's rows as cells."""

import numpy as np
from PySide6.QtGui import QColor, QPixmap
from PySide6.QtWidgets import QWidget

from knn_desktop.document.cells import type_into
from knn_desktop.document.document import Document
from knn_desktop.engine.arrays import Ints
from knn_desktop.engine.column import Column
from knn_desktop.figures.drawing import Symbol
from knn_desktop.ui import theme
from knn_desktop.ui.panels.tables.cells import EDITABLE, Cells, Flag, short_text
from knn_desktop.ui.symbols import symbol_pixmap

NEIGHBOR = "#e6ab00"


class RowCells(Cells):
    """It keeps the table that it shows, which can trail the document's during a drag."""

    def __init__(self, document: Document, page: QWidget) -> None:
        super().__init__()
        self._document, self._page = document, page
        self.table, self.styles = document.data, document.project.styles
        self.rows: Ints = np.arange(0)
        """The table's row on each line."""
        self.selected = self.near = np.zeros(0, bool)
        """For each of the table's rows."""
        self.places: range | None = None
        """The columns that are chosen in the selected rows; None for whole rows."""

    def text(self, line: int, place: int) -> str:
        return short_text(self.table.columns[place], self.rows[line])

    def full_text(self, line: int, place: int) -> str:
        column = self.table.columns[place]
        return column.spell(column.values[self.rows[line]])

    def heading(self, place: int) -> str:
        return self.table.columns[place].name

    def line_name(self, line: int) -> str:
        row = self.rows[line]
        return f"{'✛ ' * bool(self.near[row])}{row + 1}"

    def is_number(self, place: int) -> bool:
        return self.table.columns[place].levels is None

    def tint(self, line: int, place: int) -> QColor | None:
        row = self.rows[line]
        if self.selected[row]:
            is_chosen = self.places is None or place in self.places
            return theme.translucent(theme.current().accent, 0.3 if is_chosen else 0.12)
        return theme.translucent(NEIGHBOR, 0.22) if self.near[row] else None

    def ink(self, line: int, place: int) -> QColor | None:
        return None if is_in_use(self.table.columns[place]) else QColor(theme.current().muted)

    def symbol(self, line: int, place: int) -> QPixmap | None:
        column = self.table.columns[place]
        if column.name != self.table.target or column.levels is None:
            return None
        style = self.styles.get(self.full_text(line, place))
        return None if style is None else symbol_pixmap(Symbol(style.shape, style.color), self._page)

    def ability(self, line: int, place: int) -> Flag:
        return EDITABLE

    def take(self, line: int, place: int, text: str) -> None:
        type_into(self._document, self.table.ids[self.rows[[line]]], self.heading(place), text)


def is_in_use(column: Column) -> bool:
    return column.used and column.kind != "id"
