"""What every format is first read into: rows of text cells, a block at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import NamedTuple

from knn_desktop.files.options import ReadOptions


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [text for text in map(str.strip, self.cells) if text]


@dataclass(frozen=True)
class Block:
    """A few rows, with their cells in one list, so that a column is one slice."""

    cells: list[str]
    widths: list[int]
    lines: Sequence[int]
    done: float
    """The fraction of the source that has been read."""

    @classmethod
    def of_cells(cls, rows: Sequence[list[str]], lines: Sequence[int], done: float) -> Block:
        return cls(list(chain.from_iterable(rows)), list(map(len, rows)), lines, done)

    @classmethod
    def of_rows(cls, rows: Sequence[Row], done: float) -> Block:
        return cls.of_cells([row.cells for row in rows], [row.line for row in rows], done)

    def __len__(self) -> int:
        return len(self.widths)

    @property
    def width(self) -> int:
        """The number of cells in each row, or 0 if the rows differ."""
        return self.widths[0] if self.widths and self.widths.count(self.widths[0]) == len(self) else 0

    def column(self, place: int) -> list[str]:
        """For a block whose rows have one width."""
        return self.cells[place :: self.widths[0]]

    def rows(self) -> list[Row]:
        spans = zip(self.lines, accumulate(self.widths), self.widths, strict=True)
        return [Row(line, self.cells[end - width : end]) for line, end, width in spans]


def block_height(width: int) -> int:
    """Few enough rows that the window's thread never waits long for its turn."""
    return max(16, 6000 // max(width, 6))


@dataclass(frozen=True)
class Declared:
    """A column as the file's header describes it."""

    name: str
    kind: str | None = None
    levels: tuple[str, ...] = ()
    role: str | None = None
    """Either "target" or "ignored", if the file says so."""


@dataclass(frozen=True)
class Grid:
    blocks: Callable[[], Iterator[Block]]
    """Starts from the top at each call."""
    options: ReadOptions
    """With the sheet, or the encoding and the separator, filled in."""
    sheets: tuple[str, ...] = ()
    declared: tuple[Declared, ...] = ()
    """For a format whose header is not among the rows."""
    line_count: int = 0
    true_numbers: bool = False
    """Whether the format stores numbers as numbers, so that no decimal mark needs guessing."""
