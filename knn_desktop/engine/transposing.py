"""Turning large tables on their side, in pieces that fit the cache and on every core."""

from collections.abc import Sequence

import numpy as np

from knn_desktop.engine.arrays import Floats
from knn_desktop.engine.parallel import in_blocks

CELLS_AT_ONCE = 2**20
TILE = 250


def by_column(table: Floats) -> Floats:
    """A copy of `table.T` in which each column's cells lie together."""
    columns = np.empty(table.shape[::-1])
    height = max(TILE, TILE**2 // max(len(columns), 1))

    def copy(rows: slice) -> None:
        for start in range(rows.start, rows.stop, height):
            some = slice(start, min(start + height, rows.stop))
            columns[:, some] = table[some].T

    in_blocks(copy, len(table), max(CELLS_AT_ONCE // max(len(columns), 1), height))
    return columns


def by_row(columns: Sequence[Floats]) -> Floats:
    """The columns as one array (columns, rows), in which each row's cells lie together."""
    table = np.empty((len(columns[0]), len(columns)))

    def copy(rows: slice) -> None:
        table[rows] = np.array([cells[rows] for cells in columns]).T

    in_blocks(copy, len(table), max(CELLS_AT_ONCE // len(columns), 8 * TILE))
    return table.T
