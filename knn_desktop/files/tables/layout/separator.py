"""Guesses which character separates the cells."""

import re
from collections.abc import Sequence

from knn_desktop.files.options import ALIGNED
from knn_desktop.files.tables.formats.aligned import evenness, evenness_of, phrases, usual_width, words
from knn_desktop.files.tables.formats.delimited import QUOTED, split_cells
from knn_desktop.files.tables.formats.text import split_lines
from knn_desktop.files.tables.grid import RowBlock
from knn_desktop.files.tables.values.numbers import is_number

DELIMITERS = "\t;,|"
QUOTED_CELL = re.compile(rf'(?<![^{DELIMITERS}\r\n])"(?:[^"]++|"")*+(?:"(?![^{DELIMITERS}\r\n])|\Z)')
EXCEL_HINT = re.compile(r'"?sep=([^"\r\n])"?[\r\n]*', re.IGNORECASE)


def guess_separator(lines: Sequence[str]) -> str:
    """The separator, or ALIGNED. `lines` are the first ones that are not blank."""
    if hint := EXCEL_HINT.fullmatch(lines[0]):
        return hint[1]
    lines = _without_line_breaks_in_cells([line for line in lines if not line.startswith("#")] or lines)
    blocks = {delimiter: _split(lines, delimiter) for delimiter in DELIMITERS}
    scores = {delimiter: evenness(block.widths.tolist()) for delimiter, block in blocks.items()}
    best = max(scores.values())
    tied = [delimiter for delimiter in DELIMITERS if scores[delimiter] == best] if best else [","]
    delimiter = max(tied, key=lambda delimiter: _clean_share(blocks[delimiter])) if tied[1:] else tied[0]
    rows = [row.cells for row in blocks[delimiter].rows()]
    if _is_aligned(lines, rows, best):
        return ALIGNED
    if best and _is_one_column(lines, rows, best):
        return min(";\t|,", key=scores.__getitem__)
    return delimiter


def is_evenly_cut(lines: Sequence[str]) -> bool:
    """Whether some delimiter cuts all the lines into one number of cells."""
    return any(evenness(_split(lines, delimiter).widths.tolist()) == 1 for delimiter in DELIMITERS)


def _without_line_breaks_in_cells(lines: Sequence[str]) -> list[str]:
    """The lines with a letter for each quoted cell of several lines, even one that is cut off."""
    text = QUOTED_CELL.sub(lambda cell: "x" if re.search("[\r\n]", cell[0]) else cell[0], "".join(lines))
    return split_lines(text)


def _split(lines: Sequence[str], delimiter: str) -> RowBlock:
    return split_cells("".join(lines), delimiter)[0]


def _clean_share(block: RowBlock) -> float:
    """The share of the first cells in which no quote is left, nor a delimiter outside a number."""
    cells = [cell for row in block.first(50).rows() for cell in row.cells[:50]]
    return sum('"' not in cell and not _has_delimiter([cell]) for cell in cells) / len(cells)


def _is_one_column(lines: Sequence[str], rows: list[list[str]], score: float) -> bool:
    """Whether one name stands above numbers such as 1,5, or above texts of which few have a comma."""
    if len(rows[0]) > 1 or is_number(lines[0]):
        return False
    return all(map(is_number, lines[1:])) or (score < 0.2 and len(rows[-1]) == 1)


def _is_aligned(lines: Sequence[str], rows: list[list[str]], rival: float) -> bool:
    """Whether spaces cut the lines better than the delimiter that gave `rows`, whose evenness is `rival`."""
    cut = max((words, phrases), key=lambda cut: evenness_of(cut, lines))
    cells = [cut(re.sub(QUOTED, "x", line)) for line in lines]
    score, width = evenness([*map(len, cells)]), usual_width([*map(len, cells)])
    full = [row for row in cells if len(row) == width]
    if not score:
        return False
    if _has_delimiter(full[0]) and _most([*map(_has_delimiter, full)]):
        return False
    if score >= rival and _most([any(map(_is_several_numbers, row[:50])) for row in rows]):
        return True
    if rival >= 0.5 or (rival and score <= rival):
        return score > rival
    if _most(["  " in line.strip() or '" "' in line for line in lines]) or (width > 2 and score == 1):
        return True
    # One column of "Room 12" and "Room 14" has a shorter header.
    numbers = [*map(is_number, cut(lines[cells.index(full[0])]))]
    starts_whole = len(cells[0]) > 1 or all(numbers) or not any(numbers)
    return (
        score >= 0.5
        and starts_whole
        and _most([any(map(is_number, cut(line))) for line in lines[1:]] + [True])
    )


def _has_delimiter(cells: Sequence[str]) -> bool:
    """Whether any cell holds a delimiter outside a number."""
    return any(set(cell) & set(DELIMITERS) and (cell[-1] == "," or not is_number(cell)) for cell in cells)


def _is_several_numbers(cell: str) -> bool:
    parts = cell.split()
    return len(parts) > 1 and not is_number(cell) and sum(map(is_number, parts)) > max(1, len(parts) / 2)


def _most(facts: Sequence[bool]) -> bool:
    return 2 * sum(facts) > len(facts)
