"""The spellings of a missing value, and the numbers that stand for one."""

from collections.abc import Collection

import numpy as np

from knn_desktop.engine.data.labels import narrow
from knn_desktop.engine.runtime.arrays import Floats, Mask

SPREADSHEET_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#nv"}
EVERYWHERE = frozenset({"", "?", "n/a", "null", "nan", "<na>", "\\n", *SPREADSHEET_ERRORS})
DOUBTFUL = frozenset({"na", "none"})
"""Missing among numbers, but perhaps North America, or no garage, among categories."""
INFINITIES = {sign + word for sign in ("", "+", "-", "−") for word in ("inf", "infinity", "∞")}
AMONG_NUMBERS = EVERYWHERE | DOUBTFUL | INFINITIES | {"-", "--", "–", "—", ".", "n.a.", "nat", "missing"}
NINES = [10.0**digits - 1 for digits in range(2, 10)]
HIGH_CODES = (*NINES, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99)
LOW_CODES = (*(-code for code in HIGH_CODES), -9.0, -9.99, -999.25, -888.0, -8888.0, -32768.0)
USUAL_CODES = frozenset((*HIGH_CODES, *LOW_CODES))
NEIGHBOR_CODES = {
    code: (code - np.sign(code), code - 2 * np.sign(code), code / 9 * 8, code / 9 * 7)
    for code in (-9.0, *NINES[:4], *(-nines for nines in NINES[:4]))
}
"""Surveys tell “refused” from “don't know” by 97, 98 and 99, or by 77, 88 and 99."""
PLAINEST_CODE = -999
"""A usual code from here down is hardly ever meant as a number."""


def is_missing_number(text: str) -> bool:
    return narrow(text).strip().lower() in AMONG_NUMBERS


def is_missing_label(text: str, gaps: Collection[str] = ()) -> bool:
    """Whether the text means missing among labels. `gaps` are the doubtful words that do so too."""
    text = narrow(text).strip()
    return (text.lower() in EVERYWHERE and text != "Nan") or (bool(gaps) and doubtful_word(text) in gaps)


def doubtful_word(text: str) -> str | None:
    """The entry of DOUBTFUL that the text spells. Na is sodium."""
    text = narrow(text).strip()
    return text.lower() if text.lower() in DOUBTFUL and text != "Na" else None


def _are_codes(values: Floats) -> Mask:
    """Which values are a usual code, or the neighbor of one that the column has."""
    usual = np.unique(values[np.isin(values, [*USUAL_CODES])]).tolist()
    return np.isin(values, [*usual, *(other for code in usual for other in NEIGHBOR_CODES.get(code, ()))])


def outer_codes(values: Floats) -> list[float]:
    """The usual codes among the values that lie below or above all the other values."""
    edges = (np.fmin.reduce(values, initial=np.nan), np.fmax.reduce(values, initial=np.nan))
    if USUAL_CODES.isdisjoint(edges):
        return []
    is_code = _are_codes(values)
    others = values[~is_code & np.isfinite(values)]
    codes = np.unique(values[is_code]).tolist()
    return [code for code in codes if len(others) and not others.min() < code < others.max()]


def is_far_code(code: float, others: Floats, is_known_code: bool = False) -> bool:
    """Whether a usual code lies so far from the other known values that it cannot be one of them.

    Less will do for a code that is known to be one, from another column.
    """
    if not len(others):
        return False
    low, high = float(others.min()), float(others.max())
    gap, span = max(low - code, code - high), high - low
    if code <= -99 and low >= 0:
        return is_known_code or (gap > span and len(others) >= (2 if code <= PLAINEST_CODE else 10))
    if code <= PLAINEST_CODE:
        return gap > 3 * span and len(others) >= 2
    is_price = code > 0 and (others % 10 == 9).mean() > 0.5
    return gap > 4 * span > 0 and not is_price and (is_known_code or len(others) >= 10)


def far_codes(values: Floats, known_codes: Collection[float] = ()) -> list[float]:
    """The usual codes that mean missing in a column of these values."""
    if not (codes := outer_codes(values)):
        return []
    known = values[np.isfinite(values)]
    # A positive number that most rows have, such as 999 for never, tells something.
    codes = [code for code in codes if code < 0 or 2 * (known == code).sum() < len(known)]
    others = known[~np.isin(known, codes)]
    # A lesser code, such as 99, can be a true value beside a greater one.
    far = [code for code in codes if is_far_code(code, others, code in known_codes)]
    others = known[~np.isin(known, far)]
    return [code for code in far if is_far_code(code, others, code in known_codes)]


def codes_like(values: Floats, table_values: Floats) -> list[float]:
    """The usual codes that mean missing among queries, as judged by the table's own column."""
    codes = np.unique(values[_are_codes(values)]).tolist()
    known = table_values[np.isfinite(table_values)] if codes else table_values
    # A column with no gaps had no code, and there a query of 99 is only far away.
    has_gaps = len(known) < len(table_values)
    return [
        c for c in codes if (has_gaps or c <= PLAINEST_CODE) and is_far_code(c, known, has_gaps and c < 0)
    ]
