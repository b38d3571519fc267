"""Rows that were entered twice. Each is the other's nearest neighbor, which flatters a small k."""

import numpy as np

from knn_desktop.engine.arrays import Ints
from knn_desktop.engine.column import NUMBER_KINDS, Column
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.sites import group_copies

MANY_VALUES = 10
ENOUGH_ATTRIBUTES = 4
"""With this many many-valued numbers, two rows do not agree in everything by coincidence."""


def find_originals(data: Dataset) -> Ints | None:
    """For each row, the first row that equals it in every attribute and the target; None without copies."""
    numbers = [column for column in data.attributes if column.kind in NUMBER_KINDS]
    if data.target is None or len(numbers) < ENOUGH_ATTRIBUTES or len(data.labeled) < MANY_VALUES:
        return None
    labeled = data.labeled
    cells = np.array([column.values[labeled] for column in data.attributes]) + 0.0  # −0 equals 0
    order, is_first = group_copies(cells, data[data.target].values[labeled])
    if is_first.all() or sum(map(_is_many_valued, numbers)) < ENOUGH_ATTRIBUTES:
        return None
    originals, ordered = np.arange(len(data)), labeled[order]
    originals[ordered] = ordered[is_first][is_first.cumsum() - 1]
    return originals


def count_copies(originals: Ints | None) -> int:
    return 0 if originals is None else int((originals != np.arange(len(originals))).sum())


def _is_many_valued(column: Column) -> bool:
    return len(np.unique(column.values[column.known])) >= MANY_VALUES
