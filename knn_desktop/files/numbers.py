"""Numbers as people write them: 1,234.5 and 1.234,5; $12 and 12 %; (3) and −3; 4 kg."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache

from knn_desktop.engine.labels import as_number

LONGEST = 60
CURRENCIES = "$€£¥₹₩₽₺₪₫฿¢"
PLAIN_SIGNS = str.maketrans("−–－＋．，％’\u00a0\u202f\u2009", "---+.,%'   ")
# Without a space before it, any other ending makes a code: 4WD, 12B, 3rd.
SHORT_UNITS = r"[kcmµn]?m[²³]?|[kmµ]?g|m?[lLs]|min|h|in|ft|lbs?|oz|mph|km/h|m/s|k?Hz|kW|°[CF]?|℃"
MULTIPLES = r"(?i:k|mn|mio|bn|thousand|million|billion)\b"
LETTER = r"(?:[^\W\d_]|[/°])"
SPELLED = re.compile(
    rf"""(?P<bracket>\()? (?P<sign>[-+])?
    (?:(?P<currency>[A-Z]{{0,2}}[{CURRENCIES}]|(?:USD|EUR|GBP|CHF))\ *)? (?P<late_sign>[-+])?
    (?P<digits>[.,]?\d(?:[\d.,'\ ]*[\d.,])?) (?P<exponent>[eE][-+]?\d+)? (?P<last_sign>-)?
    \ ?(?P<unit>[%‰{CURRENCIES}]|{SHORT_UNITS}|(?<=\ )(?!{MULTIPLES}){LETTER}{{1,8}})? (?(bracket)\))""",
    re.VERBOSE,
)
DIGITS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}([,' ])\d{3}(\2\d{3})*|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([.' ])\d{3}(\2\d{3})*)(,\d*)?"),
}
TO_PLAIN = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}
ONE_DIGIT = str.maketrans("23456789", "1" * 8)
"""Leaves the pattern of a number, which many cells share."""
AMBIGUOUS = re.compile(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*")
CODE = re.compile(r"\s*(0\d+|\d{16,})\s*")
"""Digits that a float would not give back."""


def parse_number(text: str, mark: str = ".") -> tuple[float, str]:
    """The number, or NaN, and its unit. The decimal mark only decides texts that could have either."""
    if (mark == "." or "." not in text) and not math.isnan(number := as_number(text)):
        return number, ""
    if found := _spelled(text):
        for candidate in (mark, *DIGITS):
            if DIGITS[candidate].fullmatch(found["digits"]):
                number = as_number(found["digits"].translate(TO_PLAIN[candidate]) + (found["exponent"] or ""))
                negative = found["bracket"] or "-" in (found["sign"], found["late_sign"], found["last_sign"])
                return -number if negative else number, found["currency"] or found["unit"] or ""
    return math.nan, ""


def _spelled(text: str) -> re.Match[str] | None:
    text = text.strip()
    return SPELLED.fullmatch(text.translate(PLAIN_SIGNS)) if len(text) <= LONGEST else None


def is_number(text: str) -> bool:
    return not (math.isnan(as_number(text)) and math.isnan(parse_number(text)[0]))


def is_sign(unit: str) -> bool:
    """Whether a unit is a currency or percent sign, which people often put on only some cells."""
    return unit.endswith(("%", *CURRENCIES))


def settled_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark that the texts show, if any does: 1,5 shows it, and 1,500 does not."""
    votes = dict.fromkeys(DIGITS, 0)
    for text in texts:
        if ("," in text or "." in text) and (mark := _shown_mark(text.translate(ONE_DIGIT))):
            votes[mark] += 1
            if abs(votes["."] - votes[","]) == 4:
                break
    return max(DIGITS, key=votes.__getitem__) if any(votes.values()) else None


@lru_cache(1024)
def _shown_mark(text: str) -> str | None:
    found = _spelled(text)
    marks = [mark for mark, digits in DIGITS.items() if found and digits.fullmatch(found["digits"])]
    return marks[0] if len(marks) == 1 else None
