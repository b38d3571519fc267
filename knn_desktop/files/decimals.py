"""Plain decimals such as -12.75 to floats, many at once and exactly as `float` would give them."""

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints

MOST_DIGITS = 18
POWERS_OF_TEN = np.array([float(10**power) for power in range(MOST_DIGITS + 1)])
NOT_DIGITS = bytes(set(range(256)) - set(b"0123456789\n"))


def parse_decimals(lines: str, mark: str) -> Floats:
    """One number for each line, or NaN where a line is anything but a minus sign, digits and the mark."""
    data = lines.encode("ascii", "replace")
    letters = np.frombuffer(data, np.uint8)
    others = np.flatnonzero((letters < ord("0")) | (letters > ord("9")))
    breaks = np.flatnonzero(letters[others] == ord("\n"))
    ends, last_other = others[breaks], others[breaks - 1]
    starts = np.append(0, ends[:-1] + 1)
    other_count = np.diff(breaks, prepend=-1) - 1
    digit_count = ends - starts - other_count
    negative, has_mark = letters[starts] == ord("-"), letters[last_other] == ord(mark)
    is_plain = (other_count - negative == has_mark) & (digit_count > 0) & (digit_count <= MOST_DIGITS)

    wholes = np.zeros(len(ends), np.int64)
    if digit_count.any():
        wholes[digit_count > 0] = np.fromstring(data.translate(None, NOT_DIGITS), np.int64, sep="\n")
    places = (ends - last_other - 1) * (has_mark & is_plain)
    numbers = _divided(wholes * is_plain, POWERS_OF_TEN[places])
    numbers[~is_plain] = np.nan
    return np.copysign(numbers, 0.5 - negative)


def _divided(wholes: Ints, powers: Floats) -> Floats:
    """The nearest floats to the quotients; NaN for the rare one that is too close to a tie to call."""
    rounded = wholes.astype(float)
    quotients = rounded / powers
    if wholes.max() <= 2**53:
        # Both operands are exact, so the one rounding is the right one.
        return quotients
    product, error = _exact_product(quotients, powers)
    remainders = (rounded - product) - error + (wholes - rounded.astype(np.int64))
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
