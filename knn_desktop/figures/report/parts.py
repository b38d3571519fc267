"""What a report is made of. Every text is plain; each format escapes it in its own way."""

from collections.abc import Sequence
from dataclasses import dataclass

from knn_desktop.figure_options import FigureOptions


@dataclass(frozen=True)
class Table:
    rows: Sequence[Sequence[str]]
    """The first is the header."""

    @property
    def numeric(self) -> list[bool]:
        """Which columns are set flush right. The first names the rows."""
        columns = zip(*self.rows[1:], strict=True)
        found = [all(set(cell) <= set("0123456789.,%e+-−– ") for cell in column) for column in columns]
        return [False, *found[1:]] if found else [False] * len(self.rows[0])


@dataclass(frozen=True)
class Figure:
    description: str
    picture: object
    options: FigureOptions


@dataclass(frozen=True)
class Command:
    line: str


Part = str | Table | Figure | Command


@dataclass(frozen=True)
class Report:
    title: str
    source: str
    sections: dict[str, list[Part]]
    """By heading."""
