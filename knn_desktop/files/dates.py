"""Dates and times as people write them, to days since 1970."""

import math
import re
from collections.abc import Iterable
from datetime import datetime

from knn_desktop.engine.column import EPOCH, days_since_epoch, parse_date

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


def parse_moment(text: str, order: str = "dmy") -> float:
    """NaN if the text is no date. `order` says whether 03/04/2031 has the day or the month first."""
    text = text.strip()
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


def _days(year: str, month: str, day: str, clock: str | None) -> float:
    # Short years turn at 69, as POSIX has it, so that a file reads the same in any year.
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000
    midnight = datetime(century + int(year), int(month), int(day))
    return days_since_epoch(_with_clock(midnight, clock) if clock else midnight)


def _with_clock(midnight: datetime, text: str) -> datetime:
    if found := PLAIN_CLOCK.fullmatch(text):
        return midnight.replace(hour=int(found[1]), minute=int(found[2]), second=int(found[3] or 0))
    from dateutil.parser import parse

    return parse(text, default=midnight)


def is_date(text: str) -> bool:
    orders = ("dmy", "mdy") if has_order(text) else ("dmy",)
    return any(not math.isnan(parse_moment(text, order)) for order in orders)


def settled_order(texts: Iterable[str]) -> str | None:
    """The order that the texts show, if any does: 25/04/2031 shows it, and 03/04/2031 does not."""
    lead = 0
    for text in texts:
        if found := YEAR_LAST.fullmatch(text.strip()[:LONGEST]):
            lead += (int(found["a"]) > 12) - (int(found["b"]) > 12)
            if abs(lead) == 20:
                break
    return None if not lead else "dmy" if lead > 0 else "mdy"


def has_order(text: str) -> bool:
    return YEAR_LAST.fullmatch(text.strip()[:LONGEST]) is not None
