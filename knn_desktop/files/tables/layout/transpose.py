"""Files with a line for each attribute and a column for each row."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.labels import folded, positions
from knn_desktop.engine.runtime import limits
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.files.options import Switch
from knn_desktop.files.tables.grid import NEW_COLUMNS, Row, RowBlock, TextGrid, block_height
from knn_desktop.files.tables.layout.row_kinds import is_comment, is_rule, is_value, is_word
from knn_desktop.files.tables.values.names import TARGET_NAMES, TARGET_WORDS
from knn_desktop.wording import Mentions, counted, quoted

LABEL_NAMES = {*TARGET_NAMES, *TARGET_WORDS, "group", "type", "condition"}
UNITS = re.compile(r"\W.*|units?\b.*|einheit.*", re.IGNORECASE)


def transpose_switch(rows: Sequence[Row]) -> Switch | None:
    """The offer to transpose, if one of these rows holds labels across columns that hold numbers."""
    rows = [row for row in rows if len(row.filled) > 3]
    firsts = [row.cells[0].strip() for row in rows]
    if len(set(firsts)) < len(firsts):
        return None
    for row, first in zip(rows, firsts, strict=True):
        is_named = folded(first) in LABEL_NAMES
        labels = row.filled[1:]
        if not is_word(first) or not 1 < len(set(labels)) < len(labels):
            continue
        if not all(map(is_word, labels)):
            is_across = is_named and 2 * len(set(labels)) <= len(labels)
        else:
            is_across = (is_named or _has_names_down(rows, first)) and any(map(_is_numbers, rows))
        if is_across and (is_named or row is not rows[0]):
            note = (
                f"The table may be transposed: line {row.line} holds {quoted(first)} for each column. "
                "If each column is one case, use Transpose or --transpose."
            )
            return Switch(note, "Transpose", {"transpose": True, "header": None, **NEW_COLUMNS})
    return None


def _is_numbers(row: Row) -> bool:
    return any(map(is_value, row.cells[1:])) and not any(map(is_word, row.cells[1:]))


def _has_names_down(rows: Sequence[Row], first: str) -> bool:
    """Whether a row that starts with `first` is unlike one of units: s, cm, cm, g."""
    is_numbered = len({re.sub(r"\d", "", name) for name in rows[0].filled[1:]}) == 1
    return not UNITS.fullmatch(first) and (is_word(rows[-1].cells[0]) or (is_numbered and len(first) > 4))


def holds_transposed_queries(rows: Sequence[Row], like: Dataset) -> bool | None:
    """Whether the attributes' names run down the first column, or along a row. None if they do neither."""
    names = [column.name for column in like.attributes]

    def found(cells: Sequence[str]) -> int:
        return len(set(positions([cell.strip() for cell in cells], names)) - {None})

    def is_header(row: Row) -> bool:
        if len(names) == 1:
            return found(row.cells) > 0 and not any(map(is_value, row.cells[1:]))
        return 2 * found(row.cells) > len(names)

    down = found([row.cells[0] for row in rows if len(row.cells) > 1])
    if down >= min(len(names), 10) > 0 and not is_header(rows[0]):
        return True
    return False if any(map(is_header, rows[:8])) else None


def transposed(grid: TextGrid, blocks: Iterator[RowBlock]) -> TextGrid:
    """The grid with its columns as rows, less any titles and notes. `blocks` are its filled rows."""
    if grid.declared:
        raise InputError("The file declares its columns, so it cannot be transposed.")
    kept: list[RowBlock] = []
    height, lines = 0, list[int]()
    for block in blocks:
        kept.append(block)
        height += len(block)
        if height > 2 * limits.COLUMNS.most:
            limits.COLUMNS.check(height, "The transposed table")
        limits.CELLS.check(height * int(block.widths.max()))
    if not kept:
        return grid
    widths = np.concatenate([block.widths for block in kept])
    width = int(np.bincount(widths, widths).argmax())
    kept = [block for block in _even_blocks(kept, width, lines) if len(block)]
    notes = {"Skipped {}, as titles or notes.": Mentions(lines)} if lines else {}

    def columns() -> Iterator[RowBlock]:
        step = max(block_height(height), 100_000 // height)
        for start in range(0, width, step):
            indices = np.arange(start, min(start + step, width))
            rows = [Row(index + 1, []) for index in indices.tolist()]
            for block in kept:
                texts = iter(block.columns(indices).to_pylist())
                for row in rows:
                    row.cells.extend(islice(texts, len(block)))
            yield RowBlock.of_rows(rows, (start + len(indices)) / width)

    return replace(grid, blocks=columns, line_count=width, notes=grid.notes | notes)


def _even_blocks(blocks: Sequence[RowBlock], width: int, skipped: list[int]) -> Iterator[RowBlock]:
    """The blocks with `width` cells in each row. A lone cell above or below is a title or a note."""
    table = np.concatenate([block.lines[block.row_counts() > min(2, width // 2)] for block in blocks])
    first, last = (table[0], table[-1]) if len(table) else (0, blocks[-1].lines[-1])
    for block in blocks:
        is_plain = (block.widths == width).all() and first <= block.lines[0] and block.lines[-1] <= last
        if is_plain and not any(text.startswith(("#", "--")) for text in block.columns([0]).to_pylist()):
            yield block
            continue
        rows = []
        for row in block.rows():
            line, cells = row
            is_lone = len(row.filled) == 1 and (not first <= line <= last or len(cells) == 1)
            is_remark = is_comment(row) and (len(cells) != width or len(row.filled) == 1)
            is_detail = line < first and (len(cells) != width or width > 4)
            if (is_lone and width > 1) or is_remark or is_detail or is_rule(row):
                skipped.append(line)
            elif len(cells) == width - 1 and line == first:
                rows.append(Row(line, ["", *cells]))  # R prints no name above the row names.
            elif len(cells) < width or "".join(cells[width:]).strip():
                others = f"the other lines have {width}"
                raise InputError(f"Line {line} has {counted(len(cells), 'cell')}, but {others}.")
            else:
                rows.append(Row(line, cells[:width]))
        yield RowBlock.of_rows(rows, block.done)
