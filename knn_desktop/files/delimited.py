"""Lines to cells, at a separator."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

import numpy as np

from knn_desktop.engine.errors import InputError
from knn_desktop.files.grid import Block
from knn_desktop.files.simple_cells import cut_simple_cells
from knn_desktop.files.text import LONGEST_LINE, Lines, Text, lines_of


def allow_long_cells() -> None:
    """Raises the csv module's limit, which is 128 kB for the whole process, to that of a line."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))


def delimited_blocks(text: Text, separator: str) -> Iterator[Block]:
    allow_long_cells()
    first = 1
    with text.lines() as lines:
        for piece in lines.pieces():
            if found := cut_simple_cells(piece, separator):
                cells, widths = found
                block = Block(cells, widths, first + np.arange(len(widths)), lines.done)
                first += len(block)
            else:
                block, first = _by_csv_module(piece, first, lines, separator)
            yield block


def _by_csv_module(piece: str, first: int, lines: Lines, separator: str) -> tuple[Block, int]:
    """The rows that begin in the piece, and the number of the line after them."""
    batch = lines_of(piece)
    with suppress(csv.Error):
        rows = list(csv.reader(batch, delimiter=separator, strict=True, skipinitialspace=True))
        if len(rows) == len(batch):
            return Block.of_cells(rows, range(first, first + len(rows)), lines.done), first + len(rows)
    # Some row is odd, or has several lines. A quoted cell can run on past the batch.
    reader = csv.reader(chain(batch, lines), delimiter=separator, strict=True, skipinitialspace=True)
    rows, numbers = [], []
    while (at := reader.line_num) < len(batch):
        try:
            row = next(reader)
        except csv.Error as error:
            if reader.line_num > at + 1 or batch[at].count('"') % 2:
                raise unclosed_quote(first + at) from error
            row = _loosely(batch[at], first + at, separator)
        if reader.line_num > at + 1 and _swallows_rows(row, separator):
            raise unclosed_quote(first + at)
        rows.append(row)
        numbers.append(first + at)
    return Block.of_cells(rows, numbers, lines.done), first + reader.line_num


def _loosely(line: str, number: int, separator: str) -> list[str]:
    """For padding or words after a closing quote. Within one line, that can lose no row."""
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        limit = f"{csv.field_size_limit():,} characters"
        raise InputError(f"Line {number} has a cell past the limit of {limit}. Shorten it.") from error


def _swallows_rows(row: list[str], separator: str) -> bool:
    """Whether two stray quotes have made one cell of several whole rows."""
    counts = [line.count(separator) for line in separator.join(row).splitlines()]
    return set(counts) == {len(row) - 1} and sum(counts) >= 4


def unclosed_quote(line: int) -> InputError:
    return InputError(f'Line {line} opens a quote (") that is not closed. Close it or remove it.')
