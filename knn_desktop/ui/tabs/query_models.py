"""The models of the Queries tab's form, and of its list of neighbors."""

import math
from collections.abc import Sequence

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemDelegate, QWidget

from knn_desktop.document.derived.query_neighbors import QueryNeighbors, row_title
from knn_desktop.document.document import Document
from knn_desktop.document.edits.cells import typed_cells
from knn_desktop.document.edits.columns import typing_options
from knn_desktop.document.history import SetFields
from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.runtime.arrays import Floats
from knn_desktop.figures.drawing import Symbol
from knn_desktop.reports.sentences import auto_likeness, likeness
from knn_desktop.ui.tabs.distance_terms import share_background
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.controls import NameSearch
from knn_desktop.ui.widgets.table_model import EDITABLE, FIXED, Flag, TableModel, short_text
from knn_desktop.ui.widgets.table_view import TableView
from knn_desktop.wording import counted

MOST_CHOICES = 200
LONGEST_NAME = 12
UNKNOWN = "?"
TARGET, DISTANCE = range(2)
SHARE_TIPS = {
    "vote": "Its share of the vote",
    "trend": "The share of its distance that is Auto's trend, which the attributes' shares include",
}


class FormModel(TableModel):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.attributes: Sequence[Column] = ()
        self.row: int | None = None
        """The row that the form shows, until something is typed."""

    def heading(self, col: int) -> str:
        return ("attribute", "value")[col]

    def full_text(self, line: int, col: int) -> str:
        column = self.attributes[line]
        if not col:
            return column.name
        if self.row is None:
            return self._document.project.case.get(column.name, "")
        return column.spell(column.values[self.row])

    def text(self, line: int, col: int) -> str:
        return self.full_text(line, col) or UNKNOWN

    def cell_flags(self, line: int, col: int) -> Flag:
        return EDITABLE if col else FIXED

    def choices(self, line: int, col: int) -> Sequence[tuple[str, str]]:
        column = self.attributes[line]
        levels = column.levels or ()
        if col == 0 or column.kind == "text" or not 0 < len(levels) <= MOST_CHOICES:
            return ()
        return [(UNKNOWN, "Leave it out"), *((level, "") for level in levels)]

    def set_text(self, line: int, col: int, text: str) -> None:
        column = self.attributes[line]
        column, (value,) = typed_cells(column, [text], typing_options(self._document, column.name))
        shown = {each.name: self.full_text(at, col) for at, each in enumerate(self.attributes)}
        texts = {**self._document.project.case, **shown, column.name: column.spell(value)}
        self.row = None
        self._document.do(
            "Type a case", SetFields({"case": {name: text for name, text in texts.items() if text}})
        )


class CaseForm(TableView):
    """It lists the attributes that its `search` finds. Its owner lays that out."""

    cells: FormModel

    def __init__(self, cells: FormModel) -> None:
        super().__init__(cells, "Query", "Type a value for any attribute")
        self.search = NameSearch()
        self.search.textChanged.connect(self._narrow)
        self.search.returnPressed.connect(self._go_to_match)
        cells.modelReset.connect(self.search.clear)

    def start_typing(self) -> None:
        self.search.start() if self.search.isVisible() else self._go_to_match()

    @property
    def _found(self) -> list[int]:
        return self.search.find_in([column.name for column in self.cells.attributes])

    def _narrow(self) -> None:
        found = set(self._found)
        for line in range(self.cells.shape[0]):
            self.setRowHidden(line, line not in found)

    def _go_to_match(self) -> None:
        if found := self._found:
            self.setFocus()
            self.go_to(found[0], 1)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Moves to the next listed attribute after Enter, and from the last that was found to the search."""
        super().closeEditor(editor, hint)
        if hint != QAbstractItemDelegate.EndEditHint.SubmitModelCache:
            return
        current = self.currentIndex().row()
        if later := [line for line in self._found if line > current]:
            self.go_to(later[0], 1)
        elif self.search.words:
            self.search.start()


def _share_columns(cases: QueryNeighbors) -> dict[str, Floats]:
    """Returns the columns between the distance and the attributes, by heading."""
    settings, trend = cases.fitted.projection.model.settings, cases.breakdown.trend_shares
    shares = {"vote": cases.weights} if settings.weighting != "uniform" or settings.balance else {}
    return shares if trend is None else shares | {"trend": trend}


def first_attribute(cases: QueryNeighbors) -> int:
    return DISTANCE + 1 + len(_share_columns(cases))


class NeighborsModel(TableModel):
    """The query on the first line, and a row on each of the others."""

    cases: QueryNeighbors

    @property
    def _table(self) -> Dataset:
        return self.cases.fitted.projection.model.data

    @property
    def _has_parts(self) -> bool:
        """Whether a distance has a part for each attribute. Of learned spaces, only in Auto's it has."""
        settings = self.cases.fitted.projection.model.settings
        return settings.is_auto or not settings.has_learned_space

    def heading(self, col: int) -> str:
        if col >= first_attribute(self.cases):
            return self.cases.attributes[col - first_attribute(self.cases)].name
        return (self._table.target or "", "distance", *_share_columns(self.cases))[col]

    def line_name(self, line: int) -> str:
        if not line:
            return "query"
        row = int(self.cases.rows[line - 1])
        title = row_title(self._table, row, "row")[:LONGEST_NAME]
        return f"other class: {title}" if row == self.cases.rival else title

    def text(self, line: int, col: int) -> str:
        cases, target = self.cases, self._table.target_column
        if col >= first_attribute(self.cases):
            column = cases.attributes[col - first_attribute(self.cases)]
            cell = (column, cases.rows[line - 1]) if line else (cases.query[column.name], 0)
            return short_text(*cell) or UNKNOWN
        if not line:
            return ""
        if col == TARGET:
            return "" if target is None else short_text(target, cases.rows[line - 1])
        if col > DISTANCE:
            share = _share_columns(cases)[self.heading(col)][line - 1]
            return f"{share:.1%}" if self.heading(col) == "vote" else f"{share:.0%}"
        return f"{cases.breakdown.distances[line - 1]:.4g}"

    def why(self, line: int) -> str:
        """What makes a line's row near; for the query's own line, the nearest row."""
        neighbor = max(line - 1, 0)
        if not self._has_parts:
            return "The distances are those of the learned space, where no attribute has a part of its own."
        cases = self.cases
        title = row_title(self._table, int(cases.rows[neighbor]))
        if cases.usual_terms is not None:
            return f"{title}: {auto_likeness(cases.breakdown, cases.usual_terms, neighbor)}."
        reason = likeness(cases.breakdown, neighbor)
        if any(not found.is_target for found in cases.unseen):
            reason += f", by the {counted(cases.given, 'attribute that counts', 'attributes that count')}"
        elif cases.given < len(cases.attributes):
            reason += f", by the {counted(cases.given, 'attribute')} given"
        return f"{title}: {reason}."

    def tip(self, line: int, col: int) -> str:
        share = self._share(line, col)
        if line and col == DISTANCE:
            return self.why(line)
        if DISTANCE < col < first_attribute(self.cases):
            return SHARE_TIPS[self.heading(col)]
        if self._is_left_out(col):
            is_unseen = any(found.name == self.heading(col) for found in self.cases.unseen)
            cause = "no row has the query's value" if is_unseen else "the query lacks it"
            if self.cases.usual_terms is not None and self.text(0, col) != UNKNOWN:
                cause = "Auto does not use it"
            return f"{self.text(line, col)}: not counted, since {cause}"
        if not math.isnan(share):
            return f"{self.text(line, col)}: {share:.0%} of the distance"
        if line and col == TARGET:
            return self._table.row_name(self.cases.rows[line - 1])
        return self.text(line, col)

    def is_number(self, col: int) -> bool:
        if col < first_attribute(self.cases):
            return col >= DISTANCE
        return self.cases.attributes[col - first_attribute(self.cases)].levels is None

    def foreground(self, line: int, col: int) -> QColor | None:
        return QColor(theme.current().muted) if self._is_left_out(col) else None

    def background(self, line: int, col: int) -> QColor | None:
        return (
            share_background(self._share(line, col))
            if line
            else theme.translucent(theme.current().accent, 0.12)
        )

    def symbol(self, line: int, col: int) -> Symbol | None:
        if not line or col != TARGET:
            return None
        palette = self.cases.fitted.palette
        return palette.symbols[palette.of_rows[self.cases.rows[line - 1]]]

    def _is_left_out(self, col: int) -> bool:
        return col >= first_attribute(self.cases) + self.cases.given

    def _share(self, line: int, col: int) -> float:
        if not line or col < first_attribute(self.cases) or self._is_left_out(col) or not self._has_parts:
            return math.nan
        return float(self.cases.breakdown.shares[col - first_attribute(self.cases), line - 1])
