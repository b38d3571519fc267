"""Orange's ways to declare columns: two more header rows, or flags before the names."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from knn_desktop.files.tables.grid import DeclaredColumn, Row
from knn_desktop.files.tables.layout.row_kinds import TableShape, is_value

TYPES = {
    **dict.fromkeys(("c", "continuous", "n", "numeric"), "numeric"),
    **dict.fromkeys(("d", "discrete", "categorical"), "nominal"),
    **dict.fromkeys(("s", "string", "text"), "id"),
    **dict.fromkeys(("t", "time"), "date"),
}
ROLES = {
    **dict.fromkeys(("c", "class"), "target"),
    **dict.fromkeys(("m", "meta", "i", "ignore", "w", "weight"), "ignored"),
}
TARGET_FLAGS = {"nominal": "cD#", "numeric": "cC#", "date": "cT#", "duration": "cT#"}
TYPE_FLAGS = {"numeric": "C#", "nominal": "D#", "binary": "D#", "date": "T#", "id": "S#"}
# One letter before a digit or a space, as in C#4 or “C# skills”, is part of the name.
FLAGGED = re.compile(r"([cimw][CDST]|[CDST][cimw]|[cimwCDST](?=#[^\W\d]))#(.+)", re.DOTALL)


def three_row_header(
    rows: Sequence[Row], shape: TableShape, tab_separated: bool
) -> tuple[DeclaredColumn, ...]:
    """The columns, if the top three lines are names, types and flags. Either of the last two may be blank."""
    top = {row.line: [cell.strip() for cell in row.cells] for row in rows[:3]}
    names, types, flags = rows[0].cells, top.get(2, []), top.get(3, [])
    words = {word for cell in flags for word in _words(cell) if "=" not in word}
    if not all(kind in TYPES or not kind or " " in kind for kind in types) or not words <= ROLES.keys():
        return ()
    if 1 not in top or max(len(types), len(flags)) > len(names):
        return ()
    # Letters such as c and d, or phrases, could as well be data.
    typed = [index for index, kind in enumerate(types) if kind in TYPES]
    is_sparse = sum(map(bool, flags)) < len(names) > 1
    is_plain = (
        (types and words & {"class", "meta"})
        or (tab_separated and typed and not words)
        or any(TYPES[types[index]] == "numeric" and index in shape.value_columns for index in typed)
        or (is_sparse and any(shape.seen[index][types[index]] == 1 for index in typed))
        or (is_sparse and words and not types and (len(words) > 1 or "class" in words or tab_separated))
    )
    if not is_plain:
        return ()
    return _with_one_target([_declared(*cells) for cells in zip_longest(names, types, flags, fillvalue="")])


def flagged_header(row: Row) -> tuple[DeclaredColumn, ...]:
    """The columns, if some names have flags: cD#sex is a target of classes, and iC#age an ignored number."""
    found = [FLAGGED.fullmatch(cell.strip()) for cell in row.cells]
    longest = max((len(match[1]) for match in found if match), default=0)
    if not longest or (longest == 1 and any(map(is_value, row.cells))):
        return ()
    columns = [DeclaredColumn(cell) for cell in row.cells]
    for index, match in enumerate(found):
        if match:
            columns[index] = _declared(match[2], match[1].strip("cimw").lower(), match[1].strip("CDST"))
    return _with_one_target(columns)


def with_a_type_flag(names: Sequence[str], kinds: Sequence[str]) -> list[str]:
    """Returns the names, with a type before the first that can take one if `flagged_header` sees it."""
    flagged = list(names)
    for index, (name, kind) in enumerate(zip(names, kinds, strict=True)):
        if kind in TYPE_FLAGS and FLAGGED.fullmatch(TYPE_FLAGS[kind] + name):
            flagged[index] = TYPE_FLAGS[kind] + name
            break
    return flagged if flagged_header(Row(1, flagged)) else list(names)


def _declared(name: str, kind: str, flags: str) -> DeclaredColumn:
    roles = {ROLES.get(word) for word in _words(flags)}
    role = next((role for role in ("ignored", "target") if role in roles), None)
    if " " in kind:
        return DeclaredColumn(name, "nominal", tuple(_words(kind)), role)
    return DeclaredColumn(name, TYPES.get(kind), role=role)


def _with_one_target(columns: list[DeclaredColumn]) -> tuple[DeclaredColumn, ...]:
    """The first target stays one. The others are not attributes in Orange, so they are ignored."""
    others = [index for index, column in enumerate(columns) if column.role == "target"][1:]
    return tuple(replace(c, role="ignored") if index in others else c for index, c in enumerate(columns))


def _words(cell: str) -> list[str]:
    return [word.replace("\\ ", " ") for word in re.split(r"(?<!\\) ", cell.strip()) if word]
