"""What every format is first read into: rows of text cells, a block at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.tables import arrow
from knn_desktop.wording import Mentions

GAP = 2
"""This many empty columns set any sparse column apart, even a named one."""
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
class RowBlock:
    """Some rows, each with at least one cell."""

    texts: arrow.Strings
    starts: Ints
    """The index among the texts of each row's first cell."""
    stride: int
    """From the index of a cell to that of the next in its row."""
    widths: Ints
    lines: Ints
    done: float
    """The fraction of the source that has been read."""

    @classmethod
    def of_rows(cls, rows: Sequence[Row], done: float) -> RowBlock:
        cells = [row.cells or [""] for row in rows]
        widths, lines = np.array([*map(len, cells)], np.intp), np.array([row.line for row in rows], np.intp)
        return cls(arrow.to_strings(chain(*cells)), np.cumsum(widths) - widths, 1, widths, lines, done)

    def __len__(self) -> int:
        return len(self.widths)

    def where(self, chosen: Mask | slice) -> RowBlock:
        return replace(self, starts=self.starts[chosen], widths=self.widths[chosen], lines=self.lines[chosen])

    def first(self, count: int) -> RowBlock:
        return self.where(slice(count))

    def between(self, start: int, stop: int) -> RowBlock:
        """Only these columns, which every row must have."""
        return replace(
            self, starts=self.starts + start * self.stride, widths=np.full(len(self), stop - start)
        )

    def columns(self, indices: Sequence[int] | Ints) -> arrow.Strings:
        """The cells of these columns, which every row must have, one column after another."""
        offsets = np.multiply(indices, self.stride)
        if len(self) > 1000 and self.starts[-1] - self.starts[0] == len(self) - 1:
            # Each column is one run of the texts, and runs are several times quicker to copy.
            return arrow.concatenate(
                [self.texts.slice(position, len(self)) for position in offsets + self.starts[0]]
            )
        return arrow.take(self.texts, np.add.outer(offsets, self.starts))

    def rows(self) -> list[Row]:
        cells = iter(self._cells()[0].to_pylist())
        return [
            Row(line, [*islice(cells, width)])
            for line, width in zip(self.lines.tolist(), self.widths.tolist(), strict=True)
        ]

    def without_blank_rows(self) -> RowBlock:
        return self if arrow.is_filled(self.columns([0])).all() else self.where(self.row_counts() > 0)

    def row_counts(self) -> Ints:
        """How many cells of each row are filled."""
        texts, rows, _ = self._cells()
        return np.bincount(rows[arrow.is_filled(texts)], minlength=len(self))

    def filled_counts(self) -> Ints:
        """How many cells of each column are filled."""
        texts, _, columns = self._cells()
        return np.bincount(columns[arrow.is_filled(texts)], minlength=self.widths.max())

    def _cells(self) -> tuple[arrow.Strings, Ints, Ints]:
        """Every cell, row after row, with the row and the column of each."""
        rows = np.repeat(np.arange(len(self)), self.widths)
        columns = np.arange(len(rows)) - (np.cumsum(self.widths) - self.widths)[rows]
        return arrow.take(self.texts, self.starts[rows] + columns * self.stride), rows, columns


def block_height(width: int) -> int:
    """The rows for one block: few enough that the window's thread never waits long for its turn."""
    return max(16, 6000 // max(width, 6))


@dataclass(frozen=True)
class DeclaredColumn:
    """A column as the file's header describes it."""

    name: str
    kind: str | None = None
    levels: tuple[str, ...] = ()
    role: str | None = None
    """Either "target" or "ignored", if the file says so."""


@dataclass(frozen=True)
class TypedColumn:
    """A column of a format that stores types. Its values need no parsing."""

    cells: Any
    """A `pyarrow.Array`."""
    spell: Callable[[Any], arrow.Strings]
    """From some of the cells to their texts."""
    kind: str | None = None
    values: Floats | None = None
    """For numbers, dates and durations, as a Column of that `kind` holds them."""
    is_text: bool = False


@dataclass(frozen=True)
class TextGrid:
    blocks: Callable[[], Iterator[RowBlock]]
    """Starts from the top at each call."""
    options: ReadOptions
    """With the sheet, or the encoding and the separator, filled in."""
    sheets: tuple[str, ...] = ()
    declared: tuple[DeclaredColumn, ...] = ()
    """For a format whose header is not among the rows."""
    line_count: int = 0
    true_numbers: bool = False
    """Whether the format stores numbers as numbers, so that no decimal mark needs guessing."""
    notes: dict[str, Mentions] = field(default_factory=dict)
    """What `blocks` has left out so far: each note, with {} where its lines go."""
    typed: tuple[TypedColumn, ...] = ()
    """The same cells by column, if the format stores types. Then an empty row is a row too."""
