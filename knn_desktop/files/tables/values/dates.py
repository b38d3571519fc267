"""Dates and times as people write them, to days since 1970 or to seconds."""

import math
import re
from collections.abc import Iterable
from datetime import datetime
from functools import cache
from typing import Any

from knn_desktop.engine.data.column import EPOCH, days_since_epoch, parse_date, parse_duration
from knn_desktop.engine.data.labels import narrow

LONGEST = 50
CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[AP]M)?(?:\s?(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?))?"
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
THEN_CLOCK = rf"(?:(?:T|,?\s+)(?P<clock>{CLOCK}))?"

ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:.*)?")
YEAR_FIRST = re.compile(rf"(?P<year>\d{{4}})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?){THEN_CLOCK}", re.I)
YEAR_AND_MONTH = re.compile(r"(?P<year>(?:19|20)\d\d)-(?P<month>\d\d)")
# 1.2.10 is a version and 1-2-10 a code, so a short year needs slashes or padding.
YEAR_LAST = re.compile(
    rf"(?=.*\d{{4}}|\d+/|\d\d.\d\d.)(?P<a>\d\d?)([-/.])(?P<b>\d\d?)\2(?P<year>\d{{4}}|\d\d){THEN_CLOCK}", re.I
)
IN_WORDS = re.compile(
    rf"{CLOCK}|(?:[a-z]{{3,9}},?\s)?(?:{DAY}[-\s]?{MONTH}[-,\s]*(?:\d\d){{1,2}}"
    rf"|{MONTH}\s{DAY},?\s\d{{4}}|{MONTH}[-\s]\d{{4}}){THEN_CLOCK}",
    re.I,
)
PLAIN_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))?")
TIME_OF_DAY = re.compile(CLOCK, re.I)
DIGIT = re.compile(r"\d")
SIGN_OF_TIME = re.compile(r"[:：dhms]", re.I)
TWO_PARTS = re.compile(r"\d+:[0-5]\d")
AMOUNT = r"(\d{1,9}(?:\.\d+)?)\s?"
IN_UNITS = re.compile(
    rf"(?:P(?=T|\d+D))?(?:{AMOUNT}d(?:ays?)?[,\s]*)?T?(?:{AMOUNT}h(?:rs?|ours?)?[,\s]*)?"
    rf"(?:{AMOUNT}m(?:ins?|inutes?)?[,\s]*)?(?:{AMOUNT}s(?:ecs?|econds?)?)?",
    re.I,
)
"""1h 20m, 2 hours 5 min, PT1H20M."""
HOURS_AND_MINUTES = re.compile(r"(\d{1,3}) ?h ?([0-5]\d)")
DAYS_AND_CLOCK = re.compile(r"(-?\d{1,6}) days?,? \+?(\d\d?:\d\d:[\d.]+)")
"""As Python and pandas write a duration."""
SERIAL = re.compile(r"1900-01-(\d\d)(?: (\d\d:\d\d:[\d.]+))?")


def parse_moment(text: str, order: str = "dmy") -> float:
    """The days since 1970, or NaN. `order` says whether 03/04/2031 has the day or the month first."""
    text = narrow(text).strip()
    if len(text) > LONGEST:
        return math.nan
    if ISO.fullmatch(text) and not math.isnan(days := parse_date(text)):
        return days
    try:
        if found := YEAR_FIRST.fullmatch(text):
            return _days(found["year"], found["month"], found["day"], found["clock"])
        if found := YEAR_LAST.fullmatch(text):
            day, month = (found["a"], found["b"]) if order == "dmy" else (found["b"], found["a"])
            return _days(found["year"], month, day, found["clock"])
        if found := YEAR_AND_MONTH.fullmatch(text):
            return _days(found["year"], found["month"], "1", None)
        if IN_WORDS.fullmatch(text):
            return days_since_epoch(_with_clock(EPOCH, text))
    except (ValueError, OverflowError):
        pass
    return math.nan


def parse_digits(text: str, order: str) -> float:
    """As `parse_moment`, for a text that must be a date, which may then be a year alone or 20310504."""
    if (text := narrow(text).strip()).isdigit():
        text = f"{text[:4]}-{text[4:6] or '01'}-{text[6:] or '01'}" if len(text) in (4, 8) else ""
    return parse_moment(text, order)


def parse_seconds(text: str) -> float:
    """The seconds of a duration, or from midnight to a time of day; else NaN. 7:30 is taken as m:ss."""
    text = narrow(text).strip()
    if len(text) > LONGEST:
        return math.nan
    if not math.isnan(seconds := parse_duration(text)):
        return seconds
    if TIME_OF_DAY.fullmatch(text):
        return round(parse_moment(text) % 1 * 86400, 3)
    if found := HOURS_AND_MINUTES.fullmatch(text):
        return 3600 * int(found[1]) + 60 * int(found[2])
    if found := DAYS_AND_CLOCK.fullmatch(text):
        return 86400 * int(found[1]) + parse_duration(found[2])
    if (found := IN_UNITS.fullmatch(text)) and any(found.groups()):
        return sum(float(n or 0) * unit for n, unit in zip(found.groups(), (86400, 3600, 60, 1), strict=True))
    return math.nan


def parse_serial(text: str) -> float:
    """The seconds of a time past 24 hours, which Excel makes a date in January 1900; else NaN."""
    found = SERIAL.fullmatch(text)
    return 86400 * int(found[1]) + parse_duration(found[2] or "0:00") if found else math.nan


def lacks_seconds(text: str) -> bool:
    """Whether the text is such as 7:30, and so could be h:mm as well as m:ss."""
    return TWO_PARTS.fullmatch(narrow(text).strip()) is not None


def is_duration(text: str) -> bool:
    """A number with one letter, such as 3D or 5m, shows too little."""
    if not DIGIT.search(text) or not SIGN_OF_TIME.search(text):
        return False
    return not math.isnan(parse_seconds(text)) and not re.fullmatch(r"[\d.\s]+[a-zA-Z]\s*", text)


def _full_year(year: int) -> int:
    """The year for two digits. They turn at 69, as in POSIX, so that a file reads the same in any year."""
    return year + (1900 if year >= 69 else 2000)


@cache
def _date_parser() -> Any:
    from dateutil.parser import parser, parserinfo

    class FixedCentury(parserinfo):
        def convertyear(self, year: int, century_specified: bool = False) -> int:
            return year if century_specified or year > 99 else _full_year(year)

    return parser(FixedCentury())


def _days(year: str, month: str, day: str, clock: str | None) -> float:
    midnight = datetime(int(year) if len(year) == 4 else _full_year(int(year)), int(month), int(day))
    return days_since_epoch(_with_clock(midnight, clock) if clock else midnight)


def _with_clock(midnight: datetime, text: str) -> datetime:
    if found := PLAIN_CLOCK.fullmatch(text):
        return midnight.replace(hour=int(found[1]), minute=int(found[2]), second=int(found[3] or 0))
    moment: datetime = _date_parser().parse(text, default=midnight)
    return moment


def is_date(text: str) -> bool:
    """Whether the text is a date, a time or a duration."""
    if not DIGIT.search(text):
        return False
    orders = ("dmy", "mdy") if has_order(text) else ("dmy",)
    return any(not math.isnan(parse_moment(text, order)) for order in orders) or is_duration(text)


def settled_order(texts: Iterable[str]) -> str | None:
    """The order that the texts show, if any does: 25/04/2031 shows it, and 03/04/2031 does not."""
    lead = 0
    for text in texts:
        if found := YEAR_LAST.fullmatch(narrow(text).strip()[:LONGEST]):
            lead += (int(found["a"]) > 12) - (int(found["b"]) > 12)
            if abs(lead) == 20:
                break
    return None if not lead else "dmy" if lead > 0 else "mdy"


def has_order(text: str) -> bool:
    return YEAR_LAST.fullmatch(narrow(text).strip()[:LONGEST]) is not None
