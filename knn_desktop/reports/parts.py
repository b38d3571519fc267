"""What a report or a worksheet is made of. Every text is plain; each format escapes it in its own way."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.data.column import Column
from knn_desktop.figure_options import FigureOptions
from knn_desktop.figures.axis import spell_number
from knn_desktop.wording import spell_prediction

TEXT_WIDTH = 160
"""In mm. Figures that follow each other stand side by side as far as they fit."""
MOST_ROWS = 100
"""Of any one table."""
CLOSE = 0.01
"""Numbers that differ by less than this share of their size look alike at five digits."""


@dataclass(frozen=True)
class ReportLead:
    """A sentence that stands out, for a reader who reads no other."""

    text: str


@dataclass(frozen=True)
class ReportTable:
    rows: Sequence[Sequence[str]]
    """The first is the header."""
    rule_after: int | None = None
    """The row that has a heavy line under it."""

    @property
    def blank(self) -> list[bool]:
        """Which columns are left empty, to be filled in by hand."""
        return [len(column) > 1 and not any(column[1:]) for column in zip(*self.rows, strict=True)]

    @property
    def numeric(self) -> list[bool]:
        """Which columns are set flush right. The first names the rows."""
        columns = zip(*self.rows[1:], strict=True)
        digits = set("0123456789.,%e+-−– ")
        found = [all(set(cell.replace(" to ", "")) <= digits for cell in column) for column in columns]
        return [False, *found[1:]] if found else [False] * len(self.rows[0])


@dataclass(frozen=True)
class ReportFigure:
    description: str
    picture: object
    options: FigureOptions


@dataclass(frozen=True)
class ReportCommand:
    line: str


Part = str | ReportLead | ReportTable | ReportFigure | ReportCommand


@dataclass(frozen=True)
class Report:
    title: str
    source: str
    sections: dict[str, list[Part]]
    """By heading."""


def long_table(rows: Sequence[Sequence[str]], noun: str, most: int = MOST_ROWS) -> Iterator[Part]:
    """Yields the table, cut short if need be, and then says so."""
    yield ReportTable(rows[: most + 1])
    if len(rows) - 1 > most:
        yield f"These are the first {most} of {len(rows) - 1:,} {noun}."


def speller(column: Column) -> Callable[[float], str]:
    """Returns what rounds a column's cells for reading, with more digits if they lie close together."""
    known = column.values[column.known]
    span = float(np.ptp(known)) if column.kind == "numeric" and len(known) else 0
    if span and span < CLOSE * np.abs(known).max():
        return lambda value: (
            "" if np.isnan(value) else min(column.spell(value), spell_number(value, span / 1000), key=len)
        )
    return lambda value: spell_prediction(column, value)
