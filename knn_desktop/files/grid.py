"""What every format is first read into: rows of text cells, a block at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from knn_desktop.engine.arrays import Ints, Mask
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.spans import Spans
from knn_desktop.files.wording import Mentions

MAY_BE_BLANK = np.isin(np.arange(256), [*range(ord(" ") + 1), 0xC2, 0xE1, 0xE2, 0xE3])
"""By a cell's first byte: every space in Unicode starts with one of these, and an empty cell has 0."""
NEW_COLUMNS = {"target": ..., "ignore": (), "kinds": {}}
"""Part of a change of options that renames the columns."""


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def next_line(self) -> int:
        """The line after the row, whose quoted cells can have several."""
        return self.line + 1 + sum(cell.count("\n") for cell in self.cells)

    @property
    def filled(self) -> list[str]:
        return [text for text in map(str.strip, self.cells) if text]


@dataclass(frozen=True)
class Block:
    """Some rows, with their cells in one sequence. Each row has at least one."""

    cells: Spans
    widths: Ints
    lines: Ints
    done: float
    """The fraction of the source that has been read."""

    @classmethod
    def of_cells(cls, rows: Sequence[list[str]], lines: Sequence[int], done: float) -> Block:
        rows = rows if all(rows) else [row or [""] for row in rows]
        cells = Spans.of([*chain.from_iterable(rows)])
        return cls(cells, np.array([*map(len, rows)], np.intp), np.array(lines, np.intp), done)

    @classmethod
    def of_rows(cls, rows: Sequence[Row], done: float) -> Block:
        return cls.of_cells([row.cells for row in rows], [row.line for row in rows], done)

    def __len__(self) -> int:
        return len(self.widths)

    def where(self, chosen: Mask) -> Block:
        if chosen.all():
            return self
        cells = self.cells[np.repeat(chosen, self.widths)]
        return Block(cells, self.widths[chosen], self.lines[chosen], self.done)

    def first(self, count: int) -> Block:
        return self.where(np.arange(len(self)) < count)

    def between(self, start: int, stop: int) -> Block:
        """Only these columns. For a block whose rows have one width."""
        places = np.arange(len(self.cells)).reshape(len(self), -1)[:, start:stop]
        return Block(self.cells[places.ravel()], np.full(len(self), stop - start), self.lines, self.done)

    def without_blank_rows(self) -> Block:
        if not MAY_BE_BLANK[self.first_cells.leading(1)[0]].any():
            return self
        return self.where(self.row_counts() > 0)

    def row_counts(self) -> Ints:
        """How many cells of each row are filled."""
        return np.add.reduceat(self._is_filled(), np.cumsum(self.widths) - self.widths, dtype=np.intp)

    def filled_counts(self) -> Ints:
        """How many cells of each column are filled."""
        starts, filled = np.cumsum(self.widths) - self.widths, np.flatnonzero(self._is_filled())
        places = filled - starts[np.searchsorted(starts, filled, "right") - 1]
        return np.bincount(places, minlength=self.widths.max())

    def _is_filled(self) -> Mask:
        is_filled = ~MAY_BE_BLANK[self.cells.leading(1)[0]]
        doubtful = ~is_filled & (self.cells.lengths > 0)
        is_filled[doubtful] = [not text.isspace() for text in self.cells[doubtful].texts()]
        return is_filled

    @cached_property
    def first_cells(self) -> Spans:
        return self.cells[np.cumsum(self.widths) - self.widths]

    def column(self, place: int) -> list[str]:
        """For a block whose rows have one width."""
        return self.cells[place :: self.widths[0]].texts()

    def columns(self, places: Ints) -> Spans:
        """Their cells, one column after another. For a block whose rows have one width."""
        cells = self.cells
        starts, ends = (
            edges.reshape(len(self), -1).T[places].ravel() for edges in (cells.starts, cells.ends)
        )
        return Spans(cells.buffer, starts, ends)

    def rows(self) -> list[Row]:
        cells, widths = self.cells.texts(), self.widths.tolist()
        spans = zip(self.lines.tolist(), accumulate(widths), widths, strict=True)
        return [Row(line, cells[end - width : end]) for line, end, width in spans]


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
    notes: dict[str, Mentions] = field(default_factory=dict)
    """What `blocks` has left out so far: each note, with {} where its lines go."""
