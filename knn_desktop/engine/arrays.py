"""Names for the array types in signatures (docstrings give the shapes), and ranges laid end to end."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]


def runs(starts: Ints, lengths: Ints) -> Ints:
    """The ranges start, start + 1, … of these lengths, end to end."""
    shifts = (starts - lengths.cumsum() + lengths).repeat(lengths)
    return shifts + np.arange(len(shifts))


def equal_columns(marks: Mask) -> Iterator[tuple[Mask, Ints]]:
    """Each distinct column of a table, with the ascending positions of the columns that equal it."""
    packed = np.packbits(marks, 0)
    order = np.lexsort(packed) if len(packed) else np.arange(marks.shape[1])
    changes = np.flatnonzero(np.diff(packed[:, order]).any(0)) + 1
    return ((marks[:, group[0]], group) for group in np.split(order, changes) if len(group))


def ascending(numbers: Ints) -> Ints:
    """Sorted, and each once. np.unique hashes, which takes thirty times as long on a million."""
    if (numbers[1:] > numbers[:-1]).all():
        return numbers
    numbers = np.sort(numbers)
    return numbers[np.append(True, numbers[1:] > numbers[:-1])]
