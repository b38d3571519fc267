"""Headers of several rows: groups above the names, and questions, tags or units below them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from knn_desktop.engine.data.labels import folded
from knn_desktop.files.tables.grid import Row
from knn_desktop.files.tables.layout.row_kinds import TableShape, is_comment, is_value, is_word
from knn_desktop.files.tables.layout.transpose import transpose_switch
from knn_desktop.files.tables.values.names import TARGET_NAMES

YEAR = re.compile(r"(19|20)\d\d")
IMPORT_ID = re.compile(r"""\{\s*["']ImportId["'].*\}""", re.DOTALL)
HASHTAG = re.compile(r"#(?![0-9a-fA-F]{6}$)[a-z]\w+(\s*\+\w+)*")


def with_groups_joined(rows: Sequence[Row], shape: TableShape) -> tuple[list[Row], list[int]]:
    """The rows with a header of several as one, and its lines: Blade above length gives “Blade length”.

    Groups are left as a title where the names below them are complete and distinct.
    """
    found: tuple[list[Row], list[int]] = list(rows), []
    for index in range(1, len(rows) - 1):
        if index > 3 and _is_in_table(rows[index - 4], shape):
            break
        if not _is_names(rows[index], shape):
            continue
        names, top = rows[index], index
        while top and (joined := _joined(rows[top - 1], names, shape)):
            names, top = joined, top - 1
        if top < index and not any(_is_in_table(row, shape) for row in rows[:top]):
            header = Row(rows[index].line, names.cells)
            found = [*rows[:top], header, *rows[index + 1 :]], [row.line for row in rows[top : index + 1]]
            if len(set(header.filled)) == len(header.filled):
                break
    return found


def _is_in_table(row: Row, shape: TableShape) -> bool:
    """Whether a row is data or a whole header, so that no header starts below it."""
    if not shape.value_columns or len(set(row.filled)) >= shape.used:
        return len(row.filled) >= shape.used
    return len(row.filled) > 2 and shape.is_data(row)


def _is_names(row: Row, shape: TableShape) -> bool:
    """Whether a row can be the lowest of a header's."""
    cells = [(index, cell.strip()) for index, cell in enumerate(row.cells) if cell.strip()]
    others = [cell for _, cell in cells if not is_word(cell)]
    if len(cells) < 2 or not all(map(str.isdecimal, others)):
        return False
    if any(map(is_word, shape.value_cells(row))) and all(map(YEAR.fullmatch, others)):
        return True
    if len(set(row.filled)) == len(cells) or any(shape.seen[index][cell] > 2 for index, cell in cells):
        return False
    if others:  # years or repeats, the same under each group
        cycle = sorted(set(others), key=lambda cell: (len(cell), cell))
        return 1 < len(cycle) < len(others) and others == cycle * (len(others) // len(cycle))
    return not shape.value_columns and all(shape.has_categories(index) for index, _ in cells[1:])


def _joined(upper: Row, lower: Row, shape: TableShape) -> Row | None:
    """The two rows as one on the upper's line, if the names in the lower need the groups in the upper."""
    names = [cell.strip() for cell in lower.cells]
    groups = [cell.strip() for cell in upper.cells] + [""] * (len(names) - len(upper.cells))
    is_groups = len(set(upper.filled)) > 1 and len(groups) == len(names) and not is_comment(upper)
    has_duplicates = len(set(lower.filled)) < len(lower.filled)
    if (
        not is_groups
        or (lower.line > upper.next_line and not has_duplicates)
        or upper.filled[0].endswith(":")
    ):
        return None
    if not all(is_word(cell) or YEAR.fullmatch(cell) for cell in upper.filled):
        return None
    if len(set(upper.filled)) == len(upper.filled):
        groups = _spread(groups, names, shape)
    spans = Counter(group for group, name in zip(groups, names, strict=True) if group and name)
    joined = [" ".join(dict.fromkeys(filter(None, pair))) for pair in zip(groups, names, strict=True)]
    has_own_name = any(group and name in ("", group) for group, name in zip(groups, names, strict=True))
    if max(spans.values(), default=0) < 2 or not (has_own_name or has_duplicates):
        return None
    distinct = len(set(joined) - {""})
    return Row(upper.line, joined) if distinct > max(len(set(row.filled)) for row in (upper, lower)) else None


def _spread(groups: Sequence[str], names: Sequence[str], shape: TableShape) -> list[str]:
    """Each group over the empty cells to its right, as merged cells are saved in a CSV file."""
    spread, counts = list(groups), Counter(filter(None, names))
    last = max(index for index, group in enumerate(groups) if group)
    for index in range(1, len(groups)):
        before, name = names[index - 1], names[index]
        is_alike = (index in shape.value_columns) == (index - 1 in shape.value_columns)
        # Nothing marks where the last group ends, but its names recur under the others.
        is_past_last = index > last and counts[before] > 1
        is_member = counts[name] > 1 or (is_alike and not is_past_last and folded(name) not in TARGET_NAMES)
        if not groups[index] and before and name and is_member:
            spread[index] = spread[index - 1]
    return spread


def rows_about_columns(header: Row, below: Sequence[Row], shape: TableShape) -> list[str]:
    """What each of the first rows under the header holds, for as long as they describe the columns."""
    found: list[str] = []
    for row, following in pairwise(below[:4]):
        if _is_tags(row) and not _is_tags(following):
            found.append("tags")
        elif _is_questions(row, header, shape) or _is_tags(following, [IMPORT_ID]):
            found.append("questions or descriptions")
        elif shape.is_units(row) and (not found or len(row.filled) > 2):
            found.append("labels" if transpose_switch([header, *below]) else "units")
        else:
            break
    return found


def _is_tags(row: Row, kinds: Sequence[re.Pattern[str]] = (IMPORT_ID, HASHTAG)) -> bool:
    """Whether the row is Qualtrics' import ids, or hashtags of the Humanitarian Exchange Language."""
    return len(row.filled) > 1 and any(all(map(tag.fullmatch, row.filled)) for tag in kinds)


def _is_questions(row: Row, header: Row, shape: TableShape) -> bool:
    """Whether the row has phrases of its own where the columns have numbers or categories."""
    if len(row.cells) != len(header.cells) or any(map(is_value, row.cells)):
        return False
    misfits = []
    for index, (name, cell) in enumerate(zip(header.cells, map(str.strip, row.cells), strict=True)):
        if is_word(cell) and shape.seen[index][cell] > 1 + (cell == name.strip()):
            return False
        if is_word(cell) and (index in shape.value_columns or shape.has_categories(index)):
            misfits.append(cell)
    if any(cell.endswith("?") for cell in misfits):
        return len(misfits) > 1
    phrases = sum(len(cell.split()) > 1 for cell in misfits)
    return 2 * phrases > len(misfits) > 2 or (phrases > 1 and any(map(is_word, shape.value_cells(row))))
