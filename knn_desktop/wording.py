"""Counts, quotations, lists and values, as notes and refusals word them."""

import math
from collections.abc import Iterable, Sequence

from knn_desktop.engine.data.column import Column

LONGEST_QUOTE = 40
MOST_LISTED = 5
MINUTES_PER_DAY = 1440


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def rounded(number: float, digits: int = 3) -> str:
    """The number to so many significant digits, as it is written by hand: 1,250 and not 1.25e+03."""
    text = f"{number:z.{digits}g}"
    is_whole = "e+" in text and abs(number) < 1e9
    return (f"{number:,.0f}" if is_whole else text).replace("-", "−")


def capitalized(text: str) -> str:
    """The text with a capital first letter. Unlike str.capitalize, it leaves "RMSE" as it is."""
    return text[0].upper() + text[1:]


def uncapitalized(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]


def truncated(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def shown(text: str) -> str:
    """A user's text, short and on one line, with nothing that a terminal would obey."""
    return "".join(letter if letter.isprintable() else " " for letter in truncated(text, LONGEST_QUOTE))


def quoted(text: str) -> str:
    return f"“{shown(text)}”"


def listed(texts: Sequence[str], most: int = MOST_LISTED) -> str:
    """The first few, and how many more there are."""
    return _and_more([*map(shown, texts[:most])], len(texts))


def all_quoted(texts: Sequence[str]) -> str:
    return _and_more([*map(quoted, texts[:MOST_LISTED])], len(texts))


def extent(column: Column) -> str:
    """A column's first levels, or its least and greatest values."""
    if column.levels is not None:
        return listed(column.levels, 3)
    known = column.values[column.known]
    return f"{column.spell(known.min())} to {column.spell(known.max())}" if len(known) else ""


def spell_prediction(target: Column, value: float) -> str:
    """The value for reading: a date to the minute, and a number or a duration to about five digits."""
    if target.levels is not None or math.isnan(value):
        return target.spell(value)
    if target.kind == "date":
        return target.spell(round(value * MINUTES_PER_DAY) / MINUTES_PER_DAY)
    if target.kind == "duration":
        return target.spell(round(value, 0 if abs(value) >= 600 else 2))
    return f"{value:,.0f}" if 10_000 <= abs(value) < 1e12 else f"{value:.5g}"


def log_notes(columns: Iterable[Column]) -> list[str]:
    """The rule for values at or below 0, for each column on a logarithmic scale that has some."""
    notes = []
    for column in columns:
        if column.log and (count := int((column.values <= 0).sum())):
            edge, has_negatives = column.spell(column.log.linear_within), (column.values < 0).any()
            rule = f"between −{edge} and {edge}, and mirrored below" if has_negatives else f"from 0 to {edge}"
            values = counted(count, "value") + (" at or below 0" if has_negatives else " of 0")
            notes.append(f"{quoted(column.name)} has {values}, so its logarithmic scale is linear {rule}.")
    return notes


def _and_more(some: list[str], total: int) -> str:
    return ", ".join(some) + (f" and {total - len(some):,} more" if total > len(some) else "")


class Mentions:
    """Line numbers for a note: the first few, and a count of the rest."""

    def __init__(self, lines: Iterable[int] = ()) -> None:
        self._first: list[str] = []
        self._count = 0
        for line in lines:
            self.add(line)

    def add(self, line: int) -> None:
        self._count += 1
        if self._count <= 2 * MOST_LISTED:
            self._first.append(str(line))

    def __str__(self) -> str:
        return f"{'line' if self._count == 1 else 'lines'} {_and_more(self._first, self._count)}"
