"""Names for the array types in signatures (docstrings give the shapes), and ranges laid end to end."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]


def runs(starts: Ints, lengths: Ints) -> Ints:
    """The ranges start, start + 1, … of these lengths, end to end."""
    shifts = (starts - lengths.cumsum() + lengths).repeat(lengths)
    return shifts + np.arange(len(shifts))
