"""The cells that the csv module would give, found with numpy where no cell holds a quote or a line end."""

import numpy as np

from knn_desktop.engine.arrays import Ints, Mask
from knn_desktop.files.spans import Bytes, Spans, as_bytes

LINE_END, QUOTE, SPACE = b'\n" '


def cut_simple_cells(text: str, separator: str) -> tuple[Spans, Ints] | None:
    """The cells of whole lines, and how many each line has; None if they are not all simple."""
    if not separator.isascii():
        return None
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    buffer = as_bytes(text if text.endswith("\n") else text + "\n")
    is_end = (buffer == ord(separator)) | (buffer == LINE_END)
    if '"' in text:
        return _cut_with_quotes(buffer, is_end)
    return _cut_at(buffer, np.flatnonzero(is_end))


def _cut_at(buffer: Bytes, ends: Ints) -> tuple[Spans, Ints]:
    """Without the spaces that a cell starts with."""
    cells = Spans.ending_at(buffer, ends)
    if len(padded := np.flatnonzero(buffer.take(cells.starts) == SPACE)):
        is_space = buffer == SPACE
        after_spaces = np.flatnonzero(is_space[:-1] & ~is_space[1:]) + 1
        cells.starts[padded] = after_spaces[np.searchsorted(after_spaces, cells.starts[padded])]
    return cells, np.diff(np.flatnonzero(buffer.take(ends) == LINE_END), prepend=-1)


def _cut_with_quotes(buffer: Bytes, is_end: Mask) -> tuple[Spans, Ints] | None:
    marks = np.flatnonzero(is_end | (buffer == QUOTE))
    kinds = buffer.take(marks)
    is_quote = kinds == QUOTE
    is_open = np.logical_xor.accumulate(is_quote)
    if (is_open & (kinds == LINE_END)).any():
        return None
    cells, widths = _cut_at(buffer, marks[~(is_quote | is_open)])
    is_quoted = (buffer.take(cells.starts) == QUOTE) & (buffer.take(cells.ends - 1) == QUOTE)
    if 2 * np.count_nonzero(is_quoted) != np.count_nonzero(is_quote):
        return None
    return Spans(buffer, cells.starts + is_quoted, cells.ends - is_quoted), widths
