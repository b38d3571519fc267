"""Plain decimals such as -12.75 and 1.5e-03 to floats, many at once and exactly as `float` does."""

import math

import numpy as np
from numpy.typing import NDArray

from knn_desktop.engine.arrays import Floats, Mask
from knn_desktop.files.spans import Bytes, Spans

Wholes = NDArray[np.uint64]

MOST_DIGITS = 19
"""So many fit in 64 bits."""
LONGEST = MOST_DIGITS + len("-.")
POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])
"""Those that a float holds exactly."""


def parse_decimals(cells: Spans, mark: str) -> tuple[Floats, Mask]:
    """The numbers, with NaN for every cell that is not plain; and which of the numbers have the mark."""
    cells, exponents = _split_exponents(cells)
    lengths = np.minimum(cells.lengths, LONGEST + 1).astype(np.uint8)
    letters = cells.leading(8 * math.ceil(lengths.max(initial=1) / 8))
    digits = letters - np.uint8(ord("0"))
    is_digit, is_mark, is_negative = digits < 10, letters == ord(mark), letters[0] == ord("-")
    digit_count, mark_count = is_digit.sum(0, np.uint8), is_mark.sum(0, np.uint8)
    has_mark = mark_count == 1
    mark_ends = (is_mark * np.arange(1, len(letters) + 1, dtype=np.uint8)[:, None]).sum(0, np.uint8)
    places = (lengths - mark_ends) * has_mark - exponents

    is_plain = (digit_count + has_mark + is_negative == lengths) & (digit_count > 0)
    is_plain &= (digit_count <= MOST_DIGITS) & (places >= 0) & (places < len(POWERS_OF_TEN))
    numbers = _divided(_wholes(digits, is_digit & is_plain), POWERS_OF_TEN.take(places, mode="clip"))
    numbers[~is_plain] = np.nan
    return np.copysign(numbers, -is_negative.view(np.int8)), has_mark & is_plain


def _split_exponents(cells: Spans) -> tuple[Spans, NDArray[np.int16]]:
    """The cells without an ending such as e-05, which is how programs print one; and its value, or 0."""
    exponents, starts = np.zeros(len(cells), np.int16), cells.ends - len("e-05")
    letter = cells.buffer.take(starts, mode="clip")
    has_one = ((letter == ord("e")) | (letter == ord("E"))) & (starts > cells.starts)
    if not has_one.any():
        return cells, exponents
    _, sign, tens, ones = Spans(cells.buffer, starts, cells.ends).leading(4)
    tens, ones = tens - np.uint8(ord("0")), ones - np.uint8(ord("0"))
    has_one &= ((sign == ord("+")) | (sign == ord("-"))) & (tens < 10) & (ones < 10)
    exponents += (10 * tens + ones) * has_one
    exponents[sign == ord("-")] *= -1
    return Spans(cells.buffer, cells.starts, np.where(has_one, starts, cells.ends)), exponents


def _wholes(digits: Bytes, is_digit: Mask) -> Wholes:
    """The number that each column's digits spell, by Horner's rule. Narrow types are much quicker."""
    values: np.ndarray = digits * is_digit
    scales: np.ndarray = 1 + 9 * is_digit.view(np.uint8)
    for holding in (np.uint8, np.uint16, np.uint32):  # two digits, then four, then eight
        values, scales = values.astype(holding, copy=False), scales.astype(holding, copy=False)
        values, scales = values[::2] * scales[1::2] + values[1::2], scales[::2] * scales[1::2]
    wholes = values[0].astype(np.uint64)
    for eight, scale in zip(values[1:], scales[1:], strict=True):
        wholes = wholes * scale + eight
    return wholes


def _divided(wholes: Wholes, powers: Floats) -> Floats:
    """The nearest floats to the quotients; NaN for the rare one that is too close to a tie to call."""
    rounded = wholes.astype(float)
    quotients = rounded / powers
    if wholes.max(initial=0) <= 2**53:
        # Both operands are exact, so the one rounding is the right one.
        return quotients
    product, error = _exact_product(quotients, powers)
    remainders = (rounded - product) - error + (wholes - rounded.astype(np.uint64)).view(np.int64)
    corrections = remainders / powers
    low, high = quotients + corrections * (1 - 1e-9), quotients + corrections * (1 + 1e-9)
    return np.where(low == high, low, np.nan)


def _exact_product(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """The rounded product and what the rounding lost, by Dekker's method."""
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    product = a * b
    return product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low


def _halves(values: Floats) -> tuple[Floats, Floats]:
    scaled = values * (2**27 + 1)
    high = scaled - (scaled - values)
    return high, values - high
