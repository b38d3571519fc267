"""Where the table starts: past any title, with or without a header and a row of units."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.labels import folded, positions
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.files.options import Switch
from knn_desktop.files.tables.grid import NEW_COLUMNS, DeclaredColumn, Row, TextGrid
from knn_desktop.files.tables.layout import orange_header
from knn_desktop.files.tables.layout.multirow_header import rows_about_columns, with_groups_joined
from knn_desktop.files.tables.layout.row_kinds import TableShape, is_comment, is_rule, is_value, is_word
from knn_desktop.files.tables.values.dates import is_date
from knn_desktop.files.tables.values.numbers import is_limit, is_number, parse_number
from knn_desktop.wording import Mentions

SAMPLE_COLUMNS = 40
SAMPLE_ROWS = 50
LONG_SCALE = 8
"""So many evenly spaced numbers are no accident."""
MOST_TITLE_ROWS = 60


@dataclass(frozen=True)
class TableTop:
    columns: tuple[DeclaredColumn, ...]
    """With blank names where the file gives none."""
    header: Row | None
    first_line: int
    shape: TableShape
    strict: bool = False
    """Whether the file declares its columns, so that every row below is data."""
    notes: list[str] = field(default_factory=list)
    switches: list[Switch] = field(default_factory=list)


def find_top(grid: TextGrid, rows: Sequence[Row], tick: Callable[[], None]) -> TableTop:
    """The table's columns, and the line where its data start. `rows` are the first that are not blank."""
    if not rows:
        raise InputError("It has no rows of data." if grid.declared else "It is empty.")
    shape, wanted = TableShape(rows), grid.options.header
    tick()
    if grid.declared:
        return TableTop(grid.declared, None, 1, shape, strict=True)
    if wanted is not False:
        if declared := orange_header.three_row_header(rows, shape, grid.options.separator == "\t"):
            return TableTop(declared, rows[0], 4, shape, strict=True)
        if declared := orange_header.flagged_header(rows[0]):
            return TableTop(declared, rows[0], rows[0].line + 1, shape, strict=True)
    rows = _with_header_uncommented([row for row in rows if not is_rule(row)] or list(rows), shape)
    top, joined = with_groups_joined(rows[:MOST_TITLE_ROWS], shape) if wanted is not False else (rows, [])
    if joined:
        rows = [*top, *rows[MOST_TITLE_ROWS:]]
        shape, start = TableShape(rows), [row.line for row in rows].index(joined[-1])
    else:
        start = _past_titles(rows, shape)
    notes = [f"Skipped {Mentions(row.line for row in rows[:start])} above the table."] if start else []
    header, below, switches = rows[start], rows[start + 1 :], list[Switch]()
    if joined:
        notes.append(f"The names are joined from {Mentions(joined)}.")
    elif wanted is None:
        wanted, switches = _guess_header(header, below, shape, grid.options.like)
    if not (joined or wanted):
        return TableTop(
            (DeclaredColumn(""),) * shape.width, None, header.line, shape, notes=notes, switches=switches
        )
    first_line = header.line + 1
    if not header.cells[0].strip() and len(below) > 1 and joined and below[0].filled == below[0].cells[:1]:
        # pandas writes the name of the row names on a line of its own.
        header = Row(header.line, below[0].cells[:1] + header.cells[1:])
        first_line = below[0].line + 1
        below = below[1:]
    for content in rows_about_columns(header, below, shape):
        notes.append(f"Skipped line {below[0].line}, which holds {content}.")
        first_line, below = below[0].line + 1, below[1:]
    if _has_row_names(header, below):
        notes.append("The header is one name short, so the first column is read as row names.")
        header = Row(header.line, ["", *header.cells])
    return TableTop(
        tuple(map(DeclaredColumn, header.cells)), header, first_line, shape, notes=notes, switches=switches
    )


def _with_header_uncommented(rows: list[Row], shape: TableShape) -> list[Row]:
    """The rows with # x y class, as numpy writes a header right above the data, as plain names."""
    below = next((index for index, row in enumerate(rows) if not is_comment(row)), 0)
    if not below or not shape.is_data(rows[below]) or shape.width == 1:
        return rows
    line, (first, *rest) = rows[below - 1]
    cells = rest if first == "#" and len(rest) == shape.width else [re.sub(r"^# (?!of )", "", first), *rest]
    return [*rows[: below - 1], Row(line, cells), *rows[below:]] if len(cells) == shape.width else rows


def _past_titles(rows: Sequence[Row], shape: TableShape) -> int:
    start = 0
    while start < len(rows) - 1 and shape.is_title(rows[start]):
        start += 1
    # Details of an export, and names of groups of columns, can be as wide as the table.
    for index in range(start + 1, min(len(rows) - 1, MOST_TITLE_ROWS)):
        above, row = rows[index - 1], rows[index]
        if shape.is_data(above) and len(above.filled) >= shape.used and not is_word(above.filled[0]):
            break
        is_past_details = all(2 * len(other.filled) <= len(row.filled) for other in rows[start:index])
        if _outranks(row, rows[start:index], shape) or (
            is_past_details and len(_signs_of_names(row, rows[index + 1 :], shape)) > 1
        ):
            start = index
    return start - 1 if start and _is_short_header(rows[start - 1], rows[start], shape) else start


def _is_short_header(row: Row, below: Row, shape: TableShape) -> bool:
    """Whether the row is several names right above the data, and so a header even if too few."""
    is_names = len(row.filled) > 1 and all(map(is_word, row.filled)) and not is_comment(row)
    return is_names and row.line + 1 == below.line and shape.is_data(below) and not shape.is_names(below)


def _outranks(row: Row, above: Sequence[Row], shape: TableShape) -> bool:
    """Whether a row is the real header, and all those above it are not part of the table."""
    names = len(set(row.filled))
    if (
        names < shape.used - 1
        or any(is_value(cell) and not is_limit(cell) for cell in row.cells)
        or shape.repeats(row)
        or not shape.is_names(row)
    ):
        return False
    if not shape.value_columns:
        return all(len(set(other.filled)) < names - 1 for other in above)
    if all(is_comment(other) or other.filled[0].endswith(":") for other in above):
        return True
    if row.line > above[-1].next_line and not any(map(shape.is_data, above)) and not shape.is_units(row):
        return True
    if len(above) == 1 and len(above[0].filled) == names - 1 and not above[0].cells[0].strip():
        return False
    return all(len(set(other.filled)) < names or len(other.cells) > shape.width for other in above) and (
        len(above) == 1 or all(len(other.filled) <= 2 or len(other.cells) != shape.width for other in above)
    )


def _guess_header(
    row: Row, below: Sequence[Row], shape: TableShape, like: Dataset | None
) -> tuple[bool, list[Switch]]:
    """Whether the table's first row is its header and, if it is numbers that may be names, the way back."""
    if like is not None:
        names = sum(index is not None for index in positions(row.filled, like.names))
        if 2 * names > min(len(row.filled), len(like.attributes)):
            return True, []
        levels = {folded(level) for column in like.attributes for level in column.levels or ()}
        if all(folded(cell) in levels or not is_word(cell) for cell in row.filled[:-1] or row.filled):
            return False, []
    if shape.is_names(row):
        return True, []
    signs = _signs_of_names(row, below, shape)
    if len(signs) > 1:
        note = f"The numbers on line {row.line} are read as the columns' names."
        return True, [Switch(note, "Read as a row", {"header": False, **NEW_COLUMNS})]
    if "order" in signs and len(row.filled) > 7:
        note = f"Line {row.line} is read as a row, though its numbers are in order, as names might be."
        return False, [Switch(note, "Read as names", {"header": True, **NEW_COLUMNS})]
    return False, []


def _has_row_names(header: Row, below: Sequence[Row]) -> bool:
    """Whether the rows start with their names, above which R and pandas print nothing."""
    rows = [row for row in below if len(row.cells) > 1]
    if not rows or any(len(row.cells) != len(header.cells) + 1 for row in rows):
        return False
    names = [row.cells[0].strip() for row in rows]
    if len(set(names)) < len(names) or not any(row.cells[-1].strip() for row in rows):
        return False
    counting = [str(count) for count in range(len(names) + 1)]
    return len(names) > 1 and (names in (counting[1:], counting[:-1]) or all(map(is_word, names)))


def _signs_of_names(row: Row, below: Sequence[Row], shape: TableShape) -> set[str]:
    """The ways in which the row's numbers are unlike the rows below it. Two make it a header."""
    below = [other for other in below[:SAMPLE_ROWS] if len(other.cells) == len(row.cells)]
    indices = [index for index in sorted(shape.value_columns) if index < len(row.cells)][:SAMPLE_COLUMNS]
    if len(below) < 2 or shape.repeats(row):
        return set()
    dates = [index for index in indices if is_date(row.cells[index]) and not is_number(row.cells[index])]
    if len(dates) > 1 and all(is_number(below[0].cells[index]) for index in dates):
        return {"dates", "form"}
    columns = {index: [parse_number(other.cells[index]) for other in below] for index in indices}
    columns = {index: column for index, column in columns.items() if is_number(row.cells[index])}
    names = [parse_number(row.cells[index]) for index in columns]
    if len(names) < 2 or len(set(names)) < len(names):
        return set()
    others = [[value for value, _ in numbers] for numbers in zip(*columns.values(), strict=True)]
    values = [value for value, _ in names]
    is_even = _is_even(values) and not _is_usual(list(map(_is_even, others)))
    is_sorted = len(values) > 5 and _is_sorted(values) and not _is_usual(list(map(_is_sorted, others)))
    known = [[number for number in column if not math.isnan(number[0])] for column in columns.values()]
    labels = [index for index, cell in enumerate(row.cells) if is_word(cell)]
    if _is_years(values) and not _is_usual(list(map(_is_years, others))):
        return {"order", "years"}
    signs = {
        "order": is_even or is_sorted,
        "length": is_even and len(values) >= LONG_SCALE,
        "size": len(below) > 2 and _is_nearly_all(list(map(_is_far, values, known))),
        "form": _is_nearly_all(list(map(_has_other_form, names, known))),
        "label": any(_is_unlike_labels(index, row, below, shape) for index in labels),
    }
    found = {sign for sign, holds in signs.items() if holds}
    # The first row of a sorted table is often a rare giant.
    is_weak = "order" not in found and (len(values) < 3 or not all(value % 1 == 0 for value in values))
    return set() if is_weak and len(found) < 3 else found


def _is_unlike_labels(index: int, row: Row, below: Sequence[Row], shape: TableShape) -> bool:
    """Whether the row's word stands above numbers, above categories, or above codes such as S12."""
    own, *others = (any(map(str.isdigit, other.cells[index])) for other in (row, *below))
    return index in shape.value_columns or shape.has_categories(index) or (all(others) and not own)


def _is_years(values: Sequence[float]) -> bool:
    return len(values) > 2 and _is_sorted(values) and all(value in range(1900, 2101) for value in values)


def _is_sorted(values: Sequence[float]) -> bool:
    return all(a < b for a, b in pairwise(values)) or all(a > b for a, b in pairwise(values))


def _is_even(values: Sequence[float]) -> bool:
    """Whether there are three or more, at equal steps. A long scale may be rounded."""
    steps = [after - before for before, after in pairwise(values)]
    slack = 0.1 if len(values) >= LONG_SCALE else 1e-6
    return len(steps) > 1 and all(math.isclose(step, steps[0], rel_tol=slack) for step in steps)


def _is_far(value: float, column: Sequence[tuple[float, str]]) -> bool:
    """Whether a value is outside the column by more than the column's own range."""
    least, most = (end((number for number, _ in column), default=math.nan) for end in (min, max))
    return max(least - value, value - most) > most - least


def _has_other_form(name: tuple[float, str], column: Sequence[tuple[float, str]]) -> bool:
    """A whole number above fractions, or 400 nm above bare numbers."""
    value, unit = name
    return _is_nearly_all([own != unit or (value % 1 == 0 != number % 1) for number, own in column])


def _is_nearly_all(facts: Sequence[bool]) -> bool:
    return sum(facts) > 0.75 * len(facts)


def _is_usual(facts: Sequence[bool]) -> bool:
    return sum(facts) > 0.2 * len(facts)
