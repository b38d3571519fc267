"""Finds rows that were entered more than once. Each is its copy's nearest neighbor, which flatters a score.

docs/evaluation.md defines the test that tells copies from rows that are equal by coincidence.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import islice

import numpy as np

from knn_desktop.engine.data.column import NUMBER_KINDS
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask, group_equal_rows
from knn_desktop.engine.runtime.cache import WeakCache

MANY_VALUES = 12
"""More than a rating from 0 to 10 has."""
ENOUGH_ATTRIBUTES = 3
ABOVE_CHANCE = 5
"""Copies must be this many times as frequent as with each column shuffled."""
SHUFFLES, SHUFFLED_CELLS = 10, 100_000
"""A small table is shuffled several times, since one count would be mostly luck."""
COMMON = 0.05
HEAP_ROWS, HEAP_RATIO = 10, 3
"""The largest group of equal rows is a heap from this size, and this many times the size of the next."""


@dataclass(frozen=True, eq=False)
class CopiedRows:
    originals: Ints | None = None
    """For each row of the table, the first row that it is a copy of, or itself. None without copies."""
    count: int = 0
    """Not counting the originals."""
    are_common: bool = False


_FOUND = WeakCache[CopiedRows]()
_SEARCHING = threading.Lock()
"""After an edit several jobs ask at once, and would each search."""


def find_copies(data: Dataset) -> CopiedRows:
    """The copies among the labeled rows. Each table is searched only once."""
    with nullcontext() if data in _FOUND else _SEARCHING:
        return _FOUND.get(data, lambda: _search(data))


def holds_out_copies(model: Predictor) -> bool:
    """Whether leave-one-out leaves a row's copies out with it."""
    return model.settings.copies_together and find_copies(model.data).are_common


def distinct_rows(data: Dataset, rows: Ints, together: bool = True) -> Ints:
    """Those of the rows that are no copy of an earlier one; all of them unless copies go `together`."""
    originals = find_copies(data).originals if together else None
    return rows if originals is None else rows[originals[rows] == rows]


def _search(data: Dataset) -> CopiedRows:
    rows = data.labeled
    others: list[Floats] = []

    def many_valued() -> Iterator[Floats]:
        for column in data.attributes if data.target is not None else ():
            values = column.values if len(rows) == len(data) else column.values[rows]
            if column.kind in NUMBER_KINDS and _is_many_valued(values):
                yield values
            else:
                others.append(values)

    later = many_valued()
    numbers = list(islice(later, ENOUGH_ATTRIBUTES))
    # In most tables these tell all rows apart, and the other columns are never read.
    if len(numbers) < ENOUGH_ATTRIBUTES or not _count(_first_equal(numbers)):
        return CopiedRows()
    numbers += later
    if not _count(firsts := _first_equal(numbers)):
        return CopiedRows()
    kept = ~_in_heap(numbers, firsts)
    columns, rows = [values[kept] for values in numbers + others], rows[kept]
    count = _count(firsts := _first_equal(columns))
    if not count or count < ABOVE_CHANCE * _count_by_chance(columns):
        return CopiedRows()
    originals = np.arange(len(data))
    originals[rows] = rows[firsts]
    return CopiedRows(originals, count, count > COMMON * len(data.labeled))


def _is_many_valued(values: Floats) -> bool:
    # The first rows nearly always settle it, which saves sorting the column.
    if len({value for value in values[:50].tolist() if value == value}) >= MANY_VALUES:
        return True
    return len(np.unique(values[~np.isnan(values)])) >= MANY_VALUES


def _in_heap(numbers: Sequence[Floats], firsts: Ints) -> Mask:
    """The rows whose many-valued numbers are a floor value, such as all zeros, and so identify nothing."""
    at_limits = np.ones(len(firsts), bool)
    for values in numbers:
        at_limits &= np.isnan(values) | np.isin(values, [0, np.nanmin(values), np.nanmax(values)])
        if not at_limits.any():
            break
    sizes = np.bincount(firsts[~at_limits], minlength=len(firsts))
    second, largest = np.partition(sizes, -2)[-2:]
    is_heap = largest >= max(HEAP_ROWS, HEAP_RATIO * second)
    return at_limits | (firsts == sizes.argmax()) if is_heap else at_limits


def _first_equal(columns: Sequence[Floats]) -> Ints:
    """For each row, the first that equals it in all the columns. A gap equals a gap."""
    firsts = rows = np.arange(len(columns[0]))
    # A few columns rule out most rows, so the rest are read for only a few.
    for some in (columns[:ENOUGH_ATTRIBUTES], columns):
        cells = np.array([values[rows] for values in some]) + 0.0  # −0 equals 0
        order, is_first = group_equal_rows(np.where(np.isnan(cells), np.nan, cells), np.zeros(len(rows)))
        groups, ordered = is_first.cumsum() - 1, rows[order]
        firsts = np.arange(len(firsts))
        firsts[ordered] = ordered[is_first][groups]
        rows = np.sort(ordered[np.bincount(groups)[groups] > 1])
    return firsts


def _count_by_chance(columns: Sequence[Floats]) -> float:
    """The mean number of copies with each column shuffled."""
    rng = np.random.default_rng(0)
    shuffles = min(SHUFFLES, 1 + SHUFFLED_CELLS // (len(columns) * len(columns[0])))
    return sum(_count(_first_equal([*map(rng.permutation, columns)])) for _ in range(shuffles)) / shuffles


def _count(firsts: Ints) -> int:
    return int((firsts != np.arange(len(firsts))).sum())
