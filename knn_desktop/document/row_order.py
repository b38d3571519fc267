"""The order in which a table's rows are listed."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.arrays import Ints
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.labels import folded, name_order

MOST_FOLDED = 50_000


@dataclass(frozen=True, eq=False)
class RowOrder:
    """As in a spreadsheet, a sort is made once: an edited row stays where it is."""

    ids: Ints
    order: Ints
    place: int
    descending: bool

    @classmethod
    def by_column(cls, data: Dataset, place: int, descending: bool) -> RowOrder:
        """Missing cells come last either way."""
        column = data.columns[place]
        keys = column.values
        if column.levels is not None and column.kind in ("nominal", "text", "id"):
            names = [*map(folded, column.levels)] if len(column.levels) <= MOST_FOLDED else column.levels
            keys = column.recoded(np.argsort(name_order(names)).astype(float))
        return cls(data.ids, np.argsort(-keys if descending else keys, kind="stable"), place, descending)

    def rows_in(self, data: Dataset) -> Ints:
        """Every row of the table as it is now, with those added since at the end."""
        if data.ids is self.ids:
            return self.order
        now = np.full(int(max(self.ids.max(initial=0), data.ids.max(initial=0))) + 1, -1)
        now[data.ids] = np.arange(len(data))
        kept = now[self.ids[self.order]]
        now[self.ids] = -1
        return np.concatenate([kept[kept >= 0], now[now >= 0]])
