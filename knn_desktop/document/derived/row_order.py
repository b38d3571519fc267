"""Which of a table's rows are listed, and in what order."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.labels import folded, name_order
from knn_desktop.engine.runtime.arrays import Ints

MOST_FOLDED = 50_000


@dataclass(frozen=True, eq=False)
class RowOrder:
    """A sort of the rows. As in a spreadsheet, it is made once: an edited row stays where it is."""

    ids: Ints
    order: Ints
    column: int
    """The index of the column that is sorted by."""
    descending: bool

    @classmethod
    def by_column(cls, data: Dataset, index: int, descending: bool) -> Self:
        """Sorts by the column at this index. Missing cells come last either way."""
        column = data.columns[index]
        keys = column.values
        if column.levels is not None and column.kind in ("nominal", "text", "id"):
            names = [*map(folded, column.levels)] if len(column.levels) <= MOST_FOLDED else column.levels
            keys = column.recoded(np.argsort(name_order(names)).astype(float))
        return cls(data.ids, np.argsort(-keys if descending else keys, kind="stable"), index, descending)

    def rows_in(self, data: Dataset) -> Ints:
        """Returns every row of the table as it is now, with those added since at the end."""
        if data.ids is self.ids:
            return self.order
        now = np.full(int(max(self.ids.max(initial=0), data.ids.max(initial=0))) + 1, -1)
        now[data.ids] = np.arange(len(data))
        kept = now[self.ids[self.order]]
        now[self.ids] = -1
        return np.concatenate([kept[kept >= 0], now[now >= 0]])


@dataclass(frozen=True, eq=False)
class Listing:
    """The rows on a list's lines. It holds for every table with the same rows, whatever their cells."""

    rows: Ints
    """The table's row on each line."""
    ids: Ints
    """That row's id."""
    lines: Ints
    """Each row's line, or -1."""

    @classmethod
    def of(cls, data: Dataset, order: RowOrder | None = None, only: Ints | None = None) -> Self:
        """Lists the rows in this order; all of them, or those whose ids are in `only`."""
        rows = np.arange(len(data)) if order is None else order.rows_in(data)
        if only is not None:
            is_listed = np.zeros(len(data), bool)
            is_listed[data.rows_of(only)] = True
            rows = rows[is_listed[rows]]
        lines = np.full(len(data), -1)
        lines[rows] = np.arange(len(rows))
        return cls(rows, data.ids[rows], lines)

    def lines_of(self, rows: Ints) -> Ints:
        """Returns the lines of those of the rows that are listed."""
        lines = self.lines[rows]
        return lines[lines >= 0]
