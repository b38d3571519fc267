"""Memory that a job has written to in advance, for an edit that must copy a long table at once.

The system supplies a page at the first write to it. In a virtual machine that can take ten times as long as
the copy itself.
"""

import threading

import numpy as np
from numpy.typing import DTypeLike

FEWEST_ROWS = 100_000
"""A shorter table needs no reserve."""
MOST_BYTES = 200_000_000
MORE_ROWS = 1000

_arrays: list[np.ndarray] = []
_lock = threading.Lock()


def stock(columns: int, rows: int) -> None:
    """Holds an array ready for each column of a table of about this size, and lets any others go."""
    wanted = min(columns, MOST_BYTES // (8 * rows))
    with _lock:
        _arrays[:] = [array for array in _arrays if _fits(array, rows)][:wanted]
    for _ in range(wanted - len(_arrays)):
        array = np.ones(rows + MORE_ROWS)
        with _lock:
            _arrays.append(array)


def release() -> None:
    with _lock:
        _arrays.clear()


def empty(rows: int, dtype: DTypeLike) -> np.ndarray:
    """As `np.empty`, for items of up to 8 bytes; from the reserve, if it has an array that fits."""
    with _lock:
        if _arrays and _fits(_arrays[-1], rows):
            return _arrays.pop().view(dtype)[:rows]
    return np.empty(rows, dtype)


def _fits(array: np.ndarray, rows: int) -> bool:
    return rows <= len(array) <= rows + 2 * MORE_ROWS
