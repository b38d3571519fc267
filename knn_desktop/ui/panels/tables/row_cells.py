"""The table's rows as cells."""

from PySide6.QtGui import QColor

from knn_desktop.document.cells import type_into
from knn_desktop.document.document import NO_ROWS, Document
from knn_desktop.document.listing import Listing
from knn_desktop.engine.arrays import Ints
from knn_desktop.engine.dataset import Dataset
from knn_desktop.figures.drawing import Symbol
from knn_desktop.ui import theme
from knn_desktop.ui.panels.tables.cells import EDITABLE, Cells, Flag, ink_of, short_text

NEIGHBOR = "#e6ab00"


class RowCells(Cells):
    """It keeps the table that it shows, which can trail the document's during a drag or a job."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.table, self.styles = Dataset(()), document.project.styles
        self.listing = Listing.of(self.table)
        self.selected = self.near = NO_ROWS
        """Ids, ascending."""
        self.places: range | None = None
        """The columns that are chosen in the selected rows; None for whole rows."""

    def text(self, line: int, place: int) -> str:
        return short_text(self.table.columns[place], self.listing.rows[line])

    def full_text(self, line: int, place: int) -> str:
        column = self.table.columns[place]
        return column.spell(float(column.values[self.listing.rows[line]]))

    def heading(self, place: int) -> str:
        return self.table.columns[place].name

    def line_name(self, line: int) -> str:
        return f"{'✛ ' if self.is_among(line, self.near) else ''}{self.listing.rows[line] + 1}"

    def is_among(self, line: int, ids: Ints) -> bool:
        own = self.listing.ids[line]
        return bool(ids.searchsorted(own, "right") > ids.searchsorted(own))

    def is_number(self, place: int) -> bool:
        return self.table.columns[place].levels is None

    def tint(self, line: int, place: int) -> QColor | None:
        if self.is_among(line, self.selected):
            is_chosen = self.places is None or place in self.places
            return theme.translucent(theme.current().accent, 0.3 if is_chosen else 0.12)
        return theme.translucent(NEIGHBOR, 0.22) if self.is_among(line, self.near) else None

    def ink(self, line: int, place: int) -> QColor | None:
        return ink_of(self.table.columns[place])

    def symbol(self, line: int, place: int) -> Symbol | None:
        column = self.table.columns[place]
        if column.name != self.table.target or column.levels is None:
            return None
        style = self.styles.get(self.full_text(line, place))
        return None if style is None else Symbol(style.shape, style.color)

    def ability(self, line: int, place: int) -> Flag:
        return EDITABLE

    def take(self, line: int, place: int, text: str) -> None:
        type_into(self._document, self.listing.ids[[line]], self.heading(place), text)
