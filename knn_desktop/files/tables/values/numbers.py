"""Numbers as people write them: 1,234.5 and 1.234,5; $12 and 12 %; (3) and −3; 4 kg; <0.05."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from knn_desktop.engine.data.labels import FULL_WIDTH, as_number
from knn_desktop.files.tables.values.missing import is_missing_number

LONGEST = 60
CURRENCIES = "$€£¥₹₩₽₺₪₫฿¢￥￡￦"
PLAIN_SIGNS = FULL_WIDTH | str.maketrans("−–’\u00a0\u202f\u2009", "--'   ")
LIMIT_SIGNS = tuple("<>≤≥≦≧⩽⩾＜＞")
LIMIT = rf"(?:[{''.join(LIMIT_SIGNS)}]=?\ *)?"
BELOW_DETECTION = re.compile(
    r"(?:< ?|below )(?:lod|l?loq|m?dl|rl|detection(?: limit)?)|bdl|blq|bql|bloq|blod"
    r"|not detect(?:ed|able)|non-?detect|undetect(?:ed|able)"
)
NOT_DETECTED = re.compile(r"n\.?d\.?")
"""Or no data, in a column that has no limits."""
OR_MORE = re.compile(r"(?<=[\d%])\ ?(?:\+|(?:or|and)\ (?:more|over|older|above|up))$", re.I)
# Without a space before it, any other ending makes a code: 4WD, 12B, 3rd.
SHORT_UNITS = r"[kcmµn]?m[²³]?|[kmµ]?g|m?[lLs]|min|h|in|ft|lbs?|oz|mph|km/h|m/s|k?Hz|kW|°[CF]?|℃"
MULTIPLES = r"(?i:k|mn|mio|bn|thousand|million|billion)\b"
EXPONENTS = {"k": 3, "thousand": 3, "m": 6, "mn": 6, "mio": 6, "million": 6, "b": 9, "bn": 9, "billion": 9}
"""Of the multiples of money. With no currency, 5k can be a race and 5m a length."""
SAME_UNITS = {"usd": "$", "us$": "$", "eur": "€", "gbp": "£", "℃": "°c", "percent": "%"}
LETTER = r"(?:[^\W\d_]|[/°])"
SPELLED = re.compile(
    rf"""{LIMIT} (?P<bracket>\()? (?P<sign>[-+])?
    (?:(?P<currency>[A-Z]{{0,2}}[{CURRENCIES}]|(?:USD|EUR|GBP|CHF))\ *)? (?P<late_sign>[-+])?
    (?P<digits>[.,]?\d(?:[\d.,'\ ]*[\d.,])?) (?P<exponent>[eE][-+]?\d+)? (?:(?<=[.,])-|(?P<last_sign>-))?
    (?:\ ?(?P<multiple>(?i:{"|".join(EXPONENTS)})\b)(?(currency)|(?=\ ?[{CURRENCIES}])))?
    \ ?(?P<unit>[%‰{CURRENCIES}]|{SHORT_UNITS}|(?<=\ )(?!{MULTIPLES}){LETTER}{{1,8}})? (?(bracket)\))""",
    re.VERBOSE,
)
BRACKET_AFTER_SIGN = re.compile(rf"^([{CURRENCIES}]) *\(")
"""As in $ (3), which is how a spreadsheet's accounting format shows −3."""
AFFIXED = re.compile(
    rf"""(?P<start>{LIMIT}[-+]?) (?P<before>\D{{0,4}}?) \ *
    (?P<number>[-+]?(?:(?<![^\W\d])[.,])?\d(?:[\d.,'\ ]*\d)?) \ *
    (?P<after>(?:[^-+:.,\d]\D{{0,15}}[23]?)?)""",
    re.VERBOSE,
)
"""A number with anything at all before or after it."""
CURRENCY_WORDS = re.compile(
    r"(?:R|Rs|RM|Rp|[Kk]r|Fr|Ft|KSh|Tk|S/|AED|AUD|BRL|CAD|CNY|CZK|DKK|HKD|INR|JPY|MXN|NOK|NZD|PLN|RMB|SEK|ZAR)\.?"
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
                exponent = f"e{EXPONENTS[found['multiple'].lower()]}" if found["multiple"] else ""
                digits = found["digits"].translate(TO_PLAIN[candidate])
                number = as_number(digits + (found["exponent"] or "") + exponent)
                negative = found["bracket"] or "-" in (found["sign"], found["late_sign"], found["last_sign"])
                return -number if negative else number, found["currency"] or found["unit"] or ""
    return math.nan, ""


def _spelled(text: str) -> re.Match[str] | None:
    if len(text := text.strip()) > LONGEST:
        return None
    text = BRACKET_AFTER_SIGN.sub(r"(\1", OR_MORE.sub("", text.translate(PLAIN_SIGNS)))
    return SPELLED.fullmatch(text)


def is_number(text: str) -> bool:
    return not (math.isnan(as_number(text)) and math.isnan(parse_number(text)[0]))


def is_sign(unit: str) -> bool:
    """Whether a unit is a currency or percent sign, which people often put on only some cells."""
    return unit.endswith(("%", *CURRENCIES))


def is_limit(text: str) -> bool:
    """Whether a number's text gives only a bound, as <0.05 and 90+ do."""
    return text.lstrip().startswith(LIMIT_SIGNS) or OR_MORE.search(text.rstrip()) is not None


def unit_key(unit: str) -> str:
    """The same for “year” and “Years”. Short units keep their case, as mg is not Mg."""
    return unit.lower().removesuffix("s") if len(unit) > 2 else unit


def are_other_units(one: str, other: str) -> bool:
    """Whether two files name different units, and not one unit in two ways, or none."""
    one, other = (SAME_UNITS.get(unit.lower(), unit.lower()) for unit in (one, other))
    return bool(one and other) and one != other


def shared_affix(texts: Sequence[str], is_chosen: bool = False) -> tuple[str, str] | None:
    """What stands before and after nearly every number, if it is a sign or unit that `parse_number` lacks.

    Unless the texts are chosen to be numbers, letters count only if the numbers do not look like codes.
    """
    texts = [text for text in texts if not is_missing_number(text)]
    found = [parts for text in texts if (parts := _affixed(text)) and not is_number(text)]
    if 2 * len(found) <= len(texts):
        return None
    affix, count = Counter(map(_affix_of, found)).most_common(1)[0]
    numbers = {parts["number"] for parts in found if _affix_of(parts) == affix}
    if count < 0.9 * len(found) or not all(map(is_number, numbers)) or any(map(CODE.fullmatch, numbers)):
        return None
    return affix if _is_sign_or_unit(*affix, numbers, is_chosen) else None


def _is_sign_or_unit(before: str, after: str, numbers: set[str], is_chosen: bool) -> bool:
    if re.search(r"[#№§_]", before + after) or re.match(MULTIPLES, after) or (before, after) == ("'", ""):
        return False
    are_measured = is_chosen or any("." in number or "," in number for number in numbers)
    if any(map(str.isalpha, before)):
        # A currency's sign in the wrong encoding is a letter or two from some other alphabet.
        is_foreign = not before.isascii() and len(before) <= 2
        is_foreign = is_foreign and unicodedata.east_asian_width(before[0]) != "W"
        return is_foreign or CURRENCY_WORDS.fullmatch(before) is not None
    if after == "'" == before or (after.isascii() and any(map(str.isalpha, after))):
        return are_measured or (len(numbers) > 3 and not (len(after) == 1 and after.isupper()))
    return True


def without_affix(text: str, affix: tuple[str, str]) -> str:
    parts = _affixed(text)
    return parts["start"] + parts["number"] if parts and _affix_of(parts) == affix else text


def _affixed(text: str) -> re.Match[str] | None:
    return AFFIXED.fullmatch(text.strip().translate(PLAIN_SIGNS)) if len(text) <= LONGEST else None


def _affix_of(parts: re.Match[str]) -> tuple[str, str]:
    return parts["before"].strip(), unit_key(parts["after"])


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
