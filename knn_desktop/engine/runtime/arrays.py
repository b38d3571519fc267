"""Names for the array types in signatures (docstrings give the shapes), and what numpy lacks."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]
HASHED_AT_ONCE = 50_000
TINY = 1e-140
"""The square of a smaller number may have underflowed."""

SAVED_DIGITS = 14
POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])
"""Those that a float holds exactly."""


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


def first_equals(values: np.ndarray) -> Ints:
    """For each value, the position of the first that equals it."""
    _, firsts, codes = np.unique(values, return_index=True, return_inverse=True)
    return firsts[codes]


def ascending(numbers: Ints) -> Ints:
    """Sorted, and each once. np.unique hashes, which takes thirty times as long on a million."""
    if (numbers[1:] > numbers[:-1]).all():
        return numbers
    numbers = np.sort(numbers)
    return numbers[np.append(True, numbers[1:] > numbers[:-1])]


def norm(parts: Floats, p: float) -> Floats:
    """Returns (Σ |part|ᵖ)^(1/p) over the first axis."""
    if p == 2:
        lengths = np.sqrt(np.einsum("a...,a...->...", parts, parts))
        if lengths.ndim and (tiny := lengths < TINY).any():
            lengths[tiny] = _relative_norm(np.abs(parts[:, tiny]), 2)
        return lengths
    parts = np.abs(parts)
    return parts.sum(0) if p == 1 else parts.max(0) if p == math.inf else _relative_norm(parts, p)


def _relative_norm(parts: Floats, p: float) -> Floats:
    """Works relative to the largest part, so that no power over- or underflows. Overwrites the parts."""
    largest = parts.max(0, initial=0)
    parts /= np.where(largest > 0, largest, 1)
    return largest * (parts**p).sum(0) ** (1 / p)


def group_equal_rows(values: Floats, targets: Floats) -> tuple[Ints, Mask]:
    """Returns an order that puts equal rows together, and which in that order differ from the one before.

    `values` is (attributes, rows).
    """
    mixers = np.random.default_rng(0).integers(2**63, size=len(values) + 1, dtype=np.uint64) * 2 + 1
    hashes = np.empty(len(targets), np.uint64)
    step = HASHED_AT_ONCE // len(mixers) + 1
    for start in range(0, len(targets), step):
        bits = np.vstack([values[:, start : start + step], targets[start : start + step]]).view(np.uint64)
        # Round numbers differ only in their high bits, which a product alone would shift out.
        bits ^= bits >> 32
        hashes[start : start + step] = np.einsum("a,ar->r", mixers, bits)
    order = hashes.argsort()
    is_first = np.ones(len(order), bool)
    is_first[1:] = np.diff(hashes[order]) != 0
    alike = np.flatnonzero(~is_first[1:])
    if len(alike):
        # Equal rows go in the table's order. Two quick sorts take a third of the time of a stable one.
        order = np.sort(is_first.cumsum() << 32 | order) & (2**32 - 1)
        before, after, differ = order[alike], order[alike + 1], np.zeros(len(alike), bool)
        step = HASHED_AT_ONCE // len(alike) + 1
        for cells in (targets[None], *(values[at : at + step] for at in range(0, len(values), step))):
            bits = cells.view(np.uint64)
            differ |= (bits.take(before, 1) != bits.take(after, 1)).any(0)
        is_first[alike + 1] = differ
    return order, is_first


def without_noise(numbers: Floats) -> Floats:
    """The numbers rounded to 14 digits, so that 0.6000000000000001 is 0.6. Extreme ones stay."""
    with np.errstate(all="ignore"):
        decimals = SAVED_DIGITS - 1 - np.floor(np.log10(np.abs(numbers)))
        scales = POWERS_OF_TEN.take(decimals.astype(np.intp), mode="clip")
        is_exact = (decimals >= 0) & (decimals < len(POWERS_OF_TEN))
        return np.where(is_exact, np.round(numbers * scales) / scales, numbers)


def factorized(labels: np.ndarray) -> tuple[list[Any], Ints]:
    """Returns the distinct labels, and each label's position among them."""
    if labels.dtype.kind == "U" and len(labels) > 200_000:  # enough to repay the import
        import pyarrow as pa

        buffers = [None, pa.py_buffer(np.ascontiguousarray(labels).view(np.uint8))]
        found = pa.Array.from_buffers(pa.binary(labels.itemsize), len(labels), buffers).dictionary_encode()
        distinct = np.frombuffer(b"".join(found.dictionary.to_pylist()), labels.dtype)
        return distinct.tolist(), found.indices.to_numpy()
    codes: dict[Any, int] = defaultdict(count().__next__)
    objects = labels.astype(object, copy=False).flat
    positions = np.fromiter(map(codes.__getitem__, objects), np.intp, len(labels))
    return list(codes), positions


class ComparedByValue:
    """For a dataclass that holds arrays."""

    def __eq__(self, other: Any) -> bool:
        pairs = (
            (getattr(self, name), getattr(other, name)) for name in getattr(self, "__dataclass_fields__", ())
        )
        return self is other or (
            type(other) is type(self)
            and all(np.array_equal(a, b) if isinstance(a, np.ndarray) else a == b for a, b in pairs)
        )


def unit_of(values: Floats) -> float:
    """A power of two near the largest value. Dividing by it is exact, and then no square underflows."""
    return math.ldexp(1, math.frexp(float(np.abs(values).max()))[1])


def standard_deviation(values: Floats) -> float:
    """As `values.std()`, in any unit."""
    unit = unit_of(values)
    return float((values / unit).std()) * unit
