"""Parses a column's cells as numbers, dates or durations, and judges whether that is what they are."""

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.labels import folded
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask
from knn_desktop.files.tables.values.cells import ColumnCells
from knn_desktop.files.tables.values.dates import (
    lacks_seconds,
    parse_digits,
    parse_moment,
    parse_seconds,
    parse_serial,
)
from knn_desktop.files.tables.values.missing import is_missing_number
from knn_desktop.files.tables.values.numbers import (
    BELOW_DETECTION,
    NOT_DETECTED,
    are_other_units,
    is_limit,
    is_sign,
    parse_number,
    settled_mark,
    shared_affix,
    unit_key,
    without_affix,
)
from knn_desktop.wording import Mentions, all_quoted, counted, quoted

FEW_UNPARSED = 3
FEW_VALUES = 10
RANGE = re.compile(r"\d\s*(?:[-–—~…]|\.\.+|to)\s*\d")
RATIO = re.compile(r"\s*\d+:(\d|\d{3,})\s*")
FULL_YEAR = re.compile(r"\d{4}")
CENTURY, YEAR_2001 = 36_525, 11_323
"""In days; the second is counted from 1970."""
NOUNS = {"numeric": "number", "date": "date", "duration": "time"}


@dataclass(frozen=True)
class ParsedColumn:
    cells: ColumnCells
    values: Floats
    unparsed: Mask
    """Which of the cells' texts are neither a value nor a spelling of missing."""
    unit: str = ""
    limits: tuple[int, ...] = ()
    """The positions of the texts that give only a bound, such as <0.05."""
    remark: str = ""
    """What was decided about some of the cells, as the end of a sentence."""

    @cached_property
    def unparsed_count(self) -> int:
        return int(self.cells.counts @ self.unparsed)

    @cached_property
    def known_count(self) -> int:
        return int(np.isfinite(self.values).sum())

    @cached_property
    def _distinct(self) -> Floats:
        return np.unique(self.values[np.isfinite(self.values)])

    @cached_property
    def are_convincing(self) -> bool:
        """Whether the words are few enough to be slips, unlike in 2, 3, 4, 5more."""
        if self.limits and self._are_bins:
            return False
        if not self.unparsed_count:
            return True
        known, unparsed = self.known_count, self.unparsed_count
        if unparsed < known and unparsed <= max(FEW_UNPARSED, known / 50):
            return True
        return len(self._distinct) > FEW_VALUES and (
            unparsed <= known / 5 or self.unparsed.sum() <= FEW_UNPARSED
        )

    @property
    def _are_bins(self) -> bool:
        """Whether the bounds name groups: <5 and >=5; or <30, 30-40 and >40; or 1, 2 and >2."""
        if len(self._distinct) > FEW_VALUES:
            return False
        is_bound = np.zeros(len(self.values), bool)
        is_bound[self.cells.rows_with(np.isin(np.arange(len(self.unparsed)), self.limits))] = True
        exact = self.values[~is_bound & np.isfinite(self.values)]
        if not len(exact) or any(
            RANGE.search(self.cells.texts[position]) for position in np.flatnonzero(self.unparsed)
        ):
            return True
        is_count = len(self._distinct) <= 5 and (np.diff(self._distinct) == 1).all()
        return bool(is_count and self._distinct[0] % 1 == 0 and np.isin(self.values[is_bound], exact).any())

    def note(self, name: str, kind: str, lines: Ints | None = None) -> str:
        """The remark, and a sentence on the cells that were not parsed. `lines` has each row's."""
        notes = [f"In {quoted(name)}, {self.remark}."] if self.remark else []
        if self.unparsed_count:
            words = all_quoted([self.cells.texts[code].strip() for code in np.flatnonzero(self.unparsed)])
            if lines is not None:
                words += f" on {Mentions(lines[self.cells.rows_with(self.unparsed)].tolist())}"
            noun = NOUNS[kind]
            what = f"is no {noun} counts" if self.unparsed_count == 1 else f"are no {noun}s count"
            cells = counted(self.unparsed_count, "cell")
            notes.append(f"In {quoted(name)}, {cells} that {what} as missing: {words}.")
        return " ".join(notes)


def may_be(cells: ColumnCells, is_value: Callable[[str], bool]) -> bool:
    """Whether any typical text passes the test, which spares a column of names the full parse."""
    return any(map(is_value, cells.typical))


def as_numbers(
    cells: ColumnCells, mark: str, like: Column | None = None, is_chosen: bool = False, unit: str = ""
) -> ParsedColumn:
    """The cells as numbers. For queries, `like` and `unit` are the table's; `is_chosen` rules out codes."""
    if not cells.texts:
        return ParsedColumn(cells, cells.spread(()), np.zeros(0, bool))
    if cells.plain is None and (affix := shared_affix(cells.typical, is_chosen)):
        bare = [without_affix(text, affix) for text in cells.each_text()]
        mark = settled_mark(bare) or mark
        numbers = [_without_other_unit(*parse_number(text, mark), "") for text in cells.watched(bare)]
        usual = "".join(affix)
        units = [usual] * len(numbers)
    else:
        pairs = [parse_number(text, mark) for text in cells.each_text()]
        usual = _usual_unit(cells, pairs)
        units = [unit_key(own) for _, own in pairs]
        if unit and unit in units:
            usual = unit
        numbers = [_without_other_unit(number, own, usual) for number, own in pairs]
    if are_other_units(usual, unit):
        parsed = _parsed_column(
            cells, [math.nan if own else n for n, own in zip(numbers, units, strict=True)]
        )
        return replace(parsed, remark=f"the unit is {quoted(usual)}, but the table has {quoted(unit)}")
    return replace(_with_limits(cells, numbers, like), unit=usual)


def _usual_unit(cells: ColumnCells, pairs: list[tuple[float, str]]) -> str:
    units: Counter[str] = Counter()
    for (_, unit), count in zip(pairs, cells.counts.tolist(), strict=True):
        if unit:
            units[unit_key(unit)] += count
    usual = max(sorted(units), key=units.__getitem__, default="")
    if not usual or is_sign(usual):
        return usual
    # Among plain numbers, a lone 5k or 3rd is not 5 or 3.
    is_rare = 2 * units[usual] <= np.isfinite(cells.spread([number for number, _ in pairs])).sum()
    return "" if is_rare else usual


def _without_other_unit(number: float, unit: str, usual: str) -> float:
    return number if not unit or unit_key(unit) == usual else math.nan


def _with_limits(cells: ColumnCells, numbers: list[float], like: Column | None) -> ParsedColumn:
    """A bound such as <0.05 is its number, and one with no number, such as <LOD, is the lowest value."""
    texts = cells.texts
    limits = [
        position
        for position, text in enumerate(cells.each_text())
        if is_limit(text) and numbers[position] == numbers[position]
    ]
    unparsed = {position: folded(texts[position]) for position, n in enumerate(numbers) if n != n}
    words = [position for position, text in unparsed.items() if BELOW_DETECTION.fullmatch(text)]
    if words or any("<" in texts[position] for position in limits):
        words += [position for position, text in unparsed.items() if NOT_DETECTED.fullmatch(text)]
    if words:
        lowest = np.fmin.reduce(cells.spread(numbers) if like is None else like.values, initial=math.nan)
        for position in words:
            numbers[position] = lowest
        limits += [] if math.isnan(lowest) else words
    parsed = _parsed_column(cells, numbers)
    if not limits:
        return parsed
    count = int(cells.counts[limits].sum())
    remark = f"{quoted(texts[limits[0]].strip())} is read as {numbers[limits[0]]:.15g}"
    if count > 1:
        remark += f", and likewise {counted(count - 1, 'other cell')} beyond a limit"
    return replace(parsed, limits=tuple(limits), remark=remark)


def as_dates(
    cells: ColumnCells, order: str, is_chosen: bool = False, like: Column | None = None
) -> ParsedColumn:
    """The cells as dates. If they are chosen to be, 1999 and 20310504 are dates too."""
    parse = parse_digits if is_chosen else parse_moment
    days = np.array([parse(text, order) for text in cells.each_text()], float)
    late = np.flatnonzero(days >= _first_of_last_century(days, like))
    late = late[[not FULL_YEAR.search(cells.texts[position]) for position in late.tolist()]]
    days[late] -= CENTURY
    remark = f"{quoted(cells.texts[late[0]].strip())} is read as in the 1900s" if len(late) else ""
    return replace(_parsed_column(cells, days.tolist()), remark=remark)


def _first_of_last_century(days: Floats, like: Column | None) -> float:
    """The day from which a two-digit year is read a century earlier, so that a column's dates lie together.

    Births from 1940 to 1999 would otherwise be split at 1969. Queries go by the table's dates.
    """
    if like is not None and like.known.any():
        return max(float(np.nanmin(like.values) + np.nanmax(like.values) + CENTURY) / 2, YEAR_2001)
    known = np.unique(days[~np.isnan(days)])
    if not len(known) or known[-1] - known[0] <= CENTURY / 2:
        return math.inf
    gaps = np.diff(known, append=known[0] + CENTURY)
    after = np.append(known[1:], math.inf)
    return float(after[np.argmax(np.where(after >= YEAR_2001, gaps, 0))])


def as_durations(cells: ColumnCells, like: Column | None = None) -> ParsedColumn:
    """The cells in seconds. `like` is the table's column, if the cells are queries or were typed."""
    seconds = np.array([parse_seconds(text) for text in cells.each_text()], float)
    for position in np.flatnonzero(np.isnan(seconds)).tolist():
        seconds[position] = parse_serial(cells.texts[position])
    is_short = np.array([lacks_seconds(text) for text in cells.each_text()], bool)
    short = [cells.texts[position].strip() for position in np.flatnonzero(is_short).tolist()]
    others = seconds[~is_short] if like is None else like.values
    remark = ""
    can_be_hours = like is not None or seconds[is_short].max(initial=0) <= 24 * 60
    if short and can_be_hours and _are_hours(short, seconds[is_short], others[np.isfinite(others)]):
        seconds[is_short] *= 60
        remark = f"{quoted(short[0])} is read as hours and minutes"
    return replace(_parsed_column(cells, seconds.tolist()), remark=remark)


def _are_hours(texts: list[str], seconds: Floats, others: Floats) -> bool:
    """Whether times such as 7:30, which as m:ss are `seconds`, are h:mm. `others` leave no such doubt."""
    if not len(others):
        # Times of day are padded, and spread over the day.
        is_padded = any(re.match(r"0\d", text) for text in texts)
        return bool(is_padded and np.ptp(seconds) >= 8 * 60)
    is_nearer = np.median(seconds) * math.sqrt(60) < np.median(others)
    return bool(is_nearer and 60 * seconds.max() <= 2 * others.max())


def has_ratios(cells: ColumnCells) -> bool:
    """Whether there are cells such as 1:100 or 3:1, beside which 1:10 is no time."""
    return any(map(RATIO.fullmatch, cells.typical))


def _parsed_column(cells: ColumnCells, by_text: list[float]) -> ParsedColumn:
    pairs = zip(by_text, cells.each_text(), strict=True)
    unparsed = np.array([math.isnan(value) and not is_missing_number(text) for value, text in pairs], bool)
    return ParsedColumn(cells, cells.spread(by_text), unparsed)
