"""Splits delimited text into cells, with pyarrow's CSV parser."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.files.tables import arrow
from knn_desktop.files.tables.formats.text import LONGEST_LINE, Text, split_lines
from knn_desktop.files.tables.grid import RowBlock

QUOTED = r'"(?:[^"]++|"")*+"'
MOST_PARSER_COLUMNS = 500
"""The parser pays a price for each column, so wider text is quicker to give it as one."""
LINE_END_MARKERS = {b"\r\n": b"\xfd", b"\r": b"\xfe", b"\n": b"\xff"}
"""Bytes from F8 up never occur in UTF-8."""


def delimited_blocks(text: Text, separator: str) -> Iterator[RowBlock]:
    """The text's rows, a piece at a time. A row whose quoted cell runs past a piece joins the next."""
    first_line, open_row = 1, ""
    with text.lines() as lines:
        for piece in lines.pieces():
            if len(open_row) > LONGEST_LINE:
                break
            if open_row and '"' not in piece:
                open_row += piece
                continue
            piece = open_row + piece
            block, is_open = split_cells(piece, separator)
            line_count, open_row = len(block), ""
            if '"' in piece and any(sign in arrow.joined(block.texts) for sign in b'"\r\n'):
                written = split_lines(piece)
                line_count = int(block.lines[-1]) if is_open else len(written)
                block, open_row = block.first(len(block) - is_open), "".join(written[line_count:])
                _check_quotes(block, written[:line_count], separator, first_line)
            if len(block):
                yield replace(block, lines=block.lines + first_line, done=lines.done)
            first_line += line_count
    if open_row:
        raise unclosed_quote(first_line)


def split_cells(text: str, separator: str) -> tuple[RowBlock, bool]:
    """The rows, with their lines counted from 0, and whether the last one ends inside quotes."""
    if '"' in text and ' "' in text:
        # The parser takes a quote only as a cell's first character.
        text = re.sub(rf"(?<![^{re.escape(separator)}\r\n]) *({QUOTED}?)", lambda cell: cell[1], text)
    data = (text if text.endswith(("\n", "\r")) else text + "\n").encode("utf-8", "replace")
    block, is_open = _split_rectangle(data, separator), False
    if block is None:
        block, is_open = _split_ragged(data, separator)
    return replace(block, texts=arrow.without_leading_spaces(block.texts)), is_open


def _split_rectangle(data: bytes, separator: str) -> RowBlock | None:
    """The rows, if each is one line and all have one width, as the parser expects."""
    width = re.split(rb"[\r\n]", data, maxsplit=1)[0].count(separator.encode("utf-8", "replace")) + 1
    if width <= MOST_PARSER_COLUMNS and not data.startswith("\ufeff".encode()):
        with suppress(ValueError):  # for a ragged row, or a separator outside ASCII
            columns = _parse(data, separator, width)
            texts, rows = arrow.concatenate(columns).view("string"), np.arange(len(columns[0]))
            if b'"' not in data or not any(sign in arrow.joined(texts) for sign in b"\r\n"):
                return RowBlock(texts, rows, len(rows), np.full(len(rows), len(columns)), rows, 0)
    return None


def _split_ragged(data: bytes, separator: str) -> tuple[RowBlock, bool]:
    """Rows of any widths. The parser gets one column: a line for each cell, and markers for line ends."""
    replacements = [
        *LINE_END_MARKERS.items(),
        (separator.encode("utf-8", "replace"), b"\n"),
        *((marker, b"\n" + marker + b"\n") for marker in LINE_END_MARKERS.values()),
        (b"\x1f", b"\xfc"),  # the parser must have a delimiter, and must never meet it
    ]
    for old, new in replacements:
        data = data.replace(old, new)
    [texts] = _parse(b"\xff\n" + data, "\x1f", 1)
    is_marker = arrow.matches(texts, r"^[\xfd-\xff]")
    is_open = not is_marker[-1]
    widths = np.diff(np.flatnonzero(np.append(is_marker, is_open))) - 1
    texts = arrow.take(texts, np.flatnonzero(~is_marker))
    starts, lines = np.cumsum(widths) - widths, np.arange(len(widths))
    if b"\n" in arrow.joined(texts):
        breaks = arrow.to_numpy(arrow.compute("count_substring_regex", texts, r"[\xfd-\xff]"), np.int32)
        lines += (np.cumsum(breaks) - breaks)[starts]
    for old, new in reversed(replacements):  # within quotes
        if new in arrow.joined(texts):
            texts = arrow.compute("replace_substring", texts, new, old)
    return RowBlock(texts.view("string"), starts, 1, widths, lines, 0), is_open


def _parse(data: bytes, delimiter: str, most_columns: int) -> list[Any]:
    """An array of bytes for each column."""
    import pyarrow as pa
    from pyarrow import csv

    table = csv.read_csv(
        pa.BufferReader(data),
        csv.ReadOptions(autogenerate_column_names=True, use_threads=False, block_size=len(data) + 1),
        csv.ParseOptions(delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False),
        csv.ConvertOptions(column_types={f"f{index}": pa.binary() for index in range(most_columns)}),
    )
    return [column.chunk(0) for column in table.combine_chunks().columns]


def _check_quotes(block: RowBlock, lines: list[str], separator: str, first_line: int) -> None:
    """Refuses a stray quote, which the parser forgives though it can swallow cells or whole rows."""
    cell = rf' *+(?:{QUOTED}|(?!")[^{re.escape(separator)}\r\n]*+)'
    well_formed = re.compile(rf"{cell}(?:{re.escape(separator)}{cell})*+[\r\n]*")
    ends = [*block.lines[1:].tolist(), len(lines)]
    for (start, cells), end in zip(block.rows(), ends, strict=False):
        written, is_multiline = "".join(lines[start:end]), end > start + 1
        is_malformed = (is_multiline or written.count('"') % 2) and not well_formed.fullmatch(written)
        if is_malformed or (is_multiline and _swallows_rows(cells, separator)):
            raise unclosed_quote(first_line + start)


def _swallows_rows(cells: list[str], separator: str) -> bool:
    """Whether two stray quotes have made one cell of several whole rows."""
    counts = [line.count(separator) for line in separator.join(cells).splitlines()]
    return set(counts) == {len(cells) - 1} and sum(counts) >= 4


def unclosed_quote(line: int) -> InputError:
    return InputError(f'Line {line} opens a quote (") that is not closed. Close it or remove it.')
