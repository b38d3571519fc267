"""Lines to cells, at a separator."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, repeat

from knn_desktop.engine.errors import InputError
from knn_desktop.files.grid import Block, block_height
from knn_desktop.files.text import Lines, Text


def delimited_blocks(text: Text, separator: str) -> Iterator[Block]:
    height = block_height(1000)
    with text.lines() as lines:
        while batch := lines.take(height):
            whole = "".join(batch)
            if '"' in whole or (" " in whole and f"{separator} " in whole):
                block = _with_quotes(batch, lines, separator)
            else:
                block = _plain(whole, batch, lines, separator)
            height = block_height(max(block.widths))
            yield block


def _plain(whole: str, batch: list[str], lines: Lines, separator: str) -> Block:
    """One split for all the lines is several times faster than the csv module."""
    if "\r" in whole:
        whole = whole.replace("\r\n", "\n").replace("\r", "\n")
    cells = whole.removesuffix("\n").replace("\n", separator).split(separator)
    widths = [count + 1 for count in map(str.count, batch, repeat(separator))]
    return Block(cells, widths, range(lines.count - len(batch) + 1, lines.count + 1), lines.done)


def _with_quotes(batch: list[str], lines: Lines, separator: str) -> Block:
    first = lines.count - len(batch) + 1
    with suppress(csv.Error):
        rows = list(csv.reader(batch, delimiter=separator, strict=True, skipinitialspace=True))
        if len(rows) == len(batch):
            return Block.of_cells(rows, range(first, lines.count + 1), lines.done)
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
    return Block.of_cells(rows, numbers, lines.done)


def _loosely(line: str, number: int, separator: str) -> list[str]:
    """For padding or words after a closing quote. Within one line, that can lose no row."""
    try:
        return split_line(line, separator)
    except csv.Error as error:
        limit = f"{csv.field_size_limit():,} characters"
        raise InputError(f"Line {number} has a cell past the limit of {limit}. Shorten it.") from error


def split_line(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _swallows_rows(row: list[str], separator: str) -> bool:
    """Whether two stray quotes have made one cell of several whole rows."""
    counts = [line.count(separator) for line in separator.join(row).splitlines()]
    return set(counts) == {len(row) - 1} and sum(counts) >= 4


def unclosed_quote(line: int) -> InputError:
    return InputError(f'Line {line} opens a quote (") that is not closed. Close it or remove it.')
