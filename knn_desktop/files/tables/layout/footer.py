"""Where the table ends: above any totals and notes."""

import math
import re
from collections.abc import Sequence

from knn_desktop.files.tables.grid import Row
from knn_desktop.files.tables.layout.shape import TableShape, is_word
from knn_desktop.files.tables.values.numbers import parse_number

MOST_NOTE_ROWS = 40
TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt)\s*:?", re.IGNORECASE)
STATISTIC = re.compile(r"(mean|average|avg|median|min|max|count|sd|std|stdev)\s*:?", re.IGNORECASE)


def end_of_data(rows: Sequence[Row], shape: TableShape, width: int) -> int:
    """How many of these last rows of the source are data. `width` is the table's."""
    end = len(rows)
    while end > max(1, len(rows) - MOST_NOTE_ROWS) and _is_note(rows[:end], shape, width):
        end -= 1
    return end


def _is_note(rows: Sequence[Row], shape: TableShape, width: int) -> bool:
    """Whether the last of the rows is a note or a total."""
    row = rows[-1]
    index, opening = next((index, cell.strip()) for index, cell in enumerate(row.cells) if cell.strip())
    words = [*dict.fromkeys(cell for cell in row.filled if is_word(cell))]
    # Below a few blank lines, half a row can still be a query.
    gap = 3 if 2 * len(row.filled) < shape.used else 20
    if 2 * len(row.filled) <= shape.used and _is_set_apart(rows[-MOST_NOTE_ROWS:], gap):
        return True
    if not words or any(words[0] in map(str.strip, other.cells) for other in rows[:-1]):
        return False
    if len(words) == 1 and len(row.filled) > 1 and TOTAL.fullmatch(words[0]):
        return opening == words[0] or any(_is_sum(rows, index) for index in shape.value_columns)
    set_apart = _is_set_apart(rows[-MOST_NOTE_ROWS:])
    if STATISTIC.fullmatch(opening):
        return set_apart or index in shape.value_columns
    if opening != words[0] or any(shape.seen[:index]):
        return set_apart and len(row.filled) == 1
    is_prose = ":" in opening or opening[0] in "#*`(©" or len(opening.split()) > 3
    if len(row.filled) == 1:
        misplaced = shape.used > 1 and (index in shape.value_columns or len(row.cells) < width)
        return misplaced or (is_prose and (shape.used > 1 or index in shape.value_columns)) or set_apart
    is_short = len(row.cells) != width or 2 * len(row.filled) <= shape.used
    return (is_short and (set_apart or is_prose)) or (set_apart and is_prose and not shape.is_data(row))


def _is_set_apart(rows: Sequence[Row], blank_lines: int = 1) -> bool:
    """Whether a gap of so many blank lines comes shortly before the last row, in a table that has few."""
    gaps = [
        position
        for position in range(1, len(rows))
        if rows[position].line > rows[position - 1].line + blank_lines
    ]
    return bool(gaps) and len(gaps) < len(rows) / 2 and len(rows) - gaps[-1] <= 10


def _is_sum(rows: Sequence[Row], index: int) -> bool:
    *terms, total = (parse_number("".join(row.cells[index : index + 1]))[0] for row in rows)
    return len(terms) > 1 and math.isclose(sum(term for term in terms if term == term), total, rel_tol=1e-3)
