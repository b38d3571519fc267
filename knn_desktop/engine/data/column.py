"""One column of a table, and the kinds that it can have."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property

import numpy as np

from knn_desktop.engine.data.labels import ABSENT, PRESENT, as_number, folded, name_order, positions
from knn_desktop.engine.data.log_scale import LogScale, is_skewed
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask
from knn_desktop.engine.runtime.errors import InputError

KINDS = {
    "numeric": "A measurement or a count",
    "date": "A date, with or without a time, compared in days",
    "duration": "A length of time or a time of day, such as 3:41:20, compared in seconds",
    "ordinal": "Categories in an order, such as small, medium, large",
    "nominal": "Categories with no order: equal or different",
    "binary": "Present or absent",
    "asymmetric": "Present or absent, where only presence means something",
    "text": "Words, compared by edit distance",
    "id": "Names the row; never part of a distance",
}
TIME_KINDS = ("date", "duration")
NUMBER_KINDS = ("numeric", *TIME_KINDS)
SCALED_KINDS = (*NUMBER_KINDS, "ordinal")
NOUNS = {"numeric": "a number", "date": "a date such as 2031-05-04", "duration": "a time such as 3:41:20"}
"""What a cell of each of those kinds must be."""
LOG_KINDS = ("numeric", "duration")
"""The kinds that can be on a logarithmic scale."""
FLAG_KINDS = ("binary", "asymmetric")
UNORDERED_KINDS = ("nominal", "text")
"""The kinds of attribute whose levels have no order, and so are matched by name."""
SKEW_ROWS = 20_000
EPOCH = datetime(1970, 1, 1)
DURATION = re.compile(r"([-−+]?)(?:(\d{1,9}):(?=\d\d:))?(\d{1,9}):([0-5]\d(?:[.,]\d+)?)")


@dataclass(frozen=True, eq=False)
class Column:
    """Every cell is a float, and NaN is missing.

    Without levels, a cell is the number itself (days since 1970 for a date, seconds for a duration). With
    levels, it is a position among them. NUMBER_KINDS have no levels, an id may have either, and the other
    kinds have them: in rank order for `ordinal`, and as (absent, present) for `binary` and `asymmetric`.
    """

    name: str
    kind: str
    values: Floats
    levels: tuple[str, ...] | None = None
    used: bool = True
    log: LogScale | None = None
    """If it is measured and drawn on a logarithmic scale. The cells stay in their own units."""

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise InputError(f"There is no kind “{self.kind}”. The kinds are {', '.join(KINDS)}.")
        if self.kind not in LOG_KINDS:
            object.__setattr__(self, "log", None)
        self.values.flags.writeable = False

    @classmethod
    def of_numbers(cls, name: str, values: Floats) -> Column:
        """A numeric column, or a binary one if it has only 0 and 1. Infinity is missing.

        The column may keep the array itself.
        """
        known = np.isfinite(values)
        if not known.all():
            values = np.where(known, values, np.nan)
        if known.any() and ((values == 0) | (values == 1) | ~known).all():
            return cls(name, "binary", values, ("0", "1"))
        return cls(name, "numeric", values)

    @classmethod
    def of_labels(cls, name: str, labels: Sequence[str], kind: str = "nominal") -> Column:
        """A column with levels in the order of their names. An empty label is missing."""
        found = list(set(labels) - {""})
        levels = tuple(found[index] for index in name_order(found))
        codes = {"": math.nan} | {level: float(code) for code, level in enumerate(levels)}
        return cls(name, kind, np.fromiter(map(codes.__getitem__, labels), float, len(labels)), levels)

    @property
    def known(self) -> Mask:
        return ~np.isnan(self.values)

    @cached_property
    def missing(self) -> int:
        return int(np.isnan(self.values).sum())

    def with_values(self, values: Floats) -> Column:
        """With other cells. It skips `__init__`, which takes twice as long, for each of 20,000 columns."""
        column = object.__new__(Column)
        vars(column).update(
            name=self.name, kind=self.kind, values=values, levels=self.levels, used=self.used, log=self.log
        )
        values.setflags(write=False)
        return column

    def with_log(self, is_log: bool = True) -> Column:
        """The same cells on a logarithmic scale, or on a linear one."""
        if is_log and self.kind not in LOG_KINDS:
            raise InputError(
                f"“{self.name}” is {self.kind}, so it cannot be on a logarithmic scale. Only numbers can."
            )
        return replace(self, log=(self.log or LogScale.fitting(self.values)) if is_log else None)

    @cached_property
    def suggests_log(self) -> bool:
        """Whether it is on a linear scale, and skewed in a way that a logarithm would mend."""
        if self.log or self.kind not in LOG_KINDS:
            return False
        some = self.values[:: len(self.values) // SKEW_ROWS + 1]
        return is_skewed(some[~np.isnan(some)])

    @cached_property
    def coordinates(self) -> Floats:
        """The cells as they are measured, averaged and drawn, before any scaling."""
        return self.coordinates_of(self.values)

    def coordinates_of(self, cells: Floats) -> Floats:
        return cells if self.log is None else self.log.coordinates(cells)

    def cells_at(self, coordinates: Floats, precision: float = 0.0) -> Floats:
        """The inverse of `coordinates_of`. On a logarithmic scale, `precision` limits the digits."""
        return coordinates if self.log is None else self.log.values(coordinates, precision)

    def take(self, rows: Ints | Mask | slice) -> Column:
        return self.with_values(self.values[rows])

    def spell(self, value: float) -> str:
        """A cell as text that `parse` reads back; empty if it is missing."""
        if math.isnan(value):
            return ""
        if self.levels is not None and 0 <= value < len(self.levels) and value % 1 == 0:
            return self.levels[int(value)]
        if self.kind == "date":
            return spell_date(value)
        if self.kind == "duration":
            return spell_duration(value, self._has_hours)
        return repr(float(value) + 0.0).removesuffix(".0")

    @cached_property
    def _has_hours(self) -> bool:
        return bool((np.abs(self.values) >= 3600).any())

    def texts(self, rows: Ints | slice = slice(None)) -> list[str]:
        """Returns these cells as `spell` gives them."""
        values = self.values[rows]
        if self.levels is not None and self.kind not in FLAG_KINDS:
            return self._level_texts[np.nan_to_num(values, nan=-1).astype(np.intp)].tolist()
        return spell_numbers(values + 0.0) if self.kind == "numeric" else [*map(self.spell, values.tolist())]

    @cached_property
    def _level_texts(self) -> np.ndarray:
        return np.array([*(self.levels or ()), ""], object)

    def parse(self, text: str) -> float:
        """The cell that a text stands for in this column; NaN if there is none."""
        return float(self.parse_all([text])[0])

    def parse_all(self, texts: Sequence[str]) -> Floats:
        if self.levels is None:
            parse = {"date": parse_date, "duration": parse_duration}.get(self.kind, as_number)
            return np.array([*map(parse, texts)], float)
        codes = np.array(positions(texts, self.levels), float)
        if self.kind in FLAG_KINDS:
            present_first = folded(self.levels[0]) in PRESENT or folded(self.levels[1]) in ABSENT
            for index in np.flatnonzero(np.isnan(codes)).tolist():
                if (word := folded(texts[index])) in PRESENT | ABSENT:
                    codes[index] = (word in PRESENT) != present_first
        return codes

    def with_levels(self) -> Column:
        """The same cells, with each distinct number as a level."""
        if self.levels is not None:
            return self
        distinct = np.unique(self.values[self.known])
        codes = np.where(self.known, np.searchsorted(distinct, self.values), np.nan)
        return replace(self, kind="nominal", values=codes, levels=tuple(map(self.spell, distinct.tolist())))

    def recoded(self, values: Floats) -> Floats:
        """The cells, with each level replaced by its entry in `values`."""
        # fmax makes −1 of NaN, several times quicker than nan_to_num.
        return np.append(values, np.nan)[np.fmax(self.values, -1).astype(np.intp)]

    def reordered(self, levels: Sequence[str]) -> Column:
        """The same cells with these levels. A cell whose level is not among them becomes missing."""
        assert self.levels is not None
        indices = {level: index for index, level in enumerate(levels)}
        codes = np.array([indices.get(level, np.nan) for level in self.levels], float)
        return replace(self, values=self.recoded(codes), levels=tuple(levels))


def spell_numbers(numbers: Floats) -> list[str]:
    """The shortest texts that give the same floats back; empty for NaN."""
    joined = ",".join(map(repr, numbers.tolist())) + ","
    return joined.replace(".0,", ",").replace("nan", "").split(",")[: len(numbers)]


def spell_date(days: float) -> str:
    """ISO 8601 to the millisecond, without a time at midnight."""
    try:
        moment = EPOCH + timedelta(milliseconds=round(days * 86_400_000))
    except OverflowError:
        return ""
    return moment.isoformat(" ", "milliseconds").removesuffix(".000").removesuffix(" 00:00:00")


def parse_date(text: str) -> float:
    """Days since 1970 of an ISO 8601 date, or NaN."""
    try:
        return days_since_epoch(datetime.fromisoformat(text.strip()))
    except ValueError:
        return math.nan


def spell_duration(seconds: float, with_hours: bool = True) -> str:
    """Such as 25:57:18, to the millisecond. Without `with_hours`, a time under an hour is such as 38:31."""
    minutes, milliseconds = divmod(round(abs(seconds) * 1000), 60_000)
    hours, minutes = divmod(minutes, 60)
    sign = "-" if round(seconds * 1000) < 0 else ""
    start = f"{hours}:{minutes:02}" if hours or with_hours else str(minutes)
    return f"{sign}{start}:{milliseconds / 1000:06.3f}".rstrip("0").removesuffix(".")


def parse_duration(text: str) -> float:
    """The seconds of h:mm:ss or m:ss, or NaN."""
    found = DURATION.fullmatch(text.strip())
    if not found or (found[2] and int(found[3]) > 59):
        return math.nan
    seconds = 3600 * int(found[2] or 0) + 60 * int(found[3]) + float(found[4].replace(",", "."))
    return -seconds if found[1] in ("-", "−") else seconds


def days_since_epoch(moment: datetime) -> float:
    """A moment with a time zone is taken in UTC."""
    return (moment.replace(tzinfo=None) - EPOCH - (moment.utcoffset() or timedelta())) / timedelta(days=1)
