"""Orange's ways to declare columns: two more header rows, or a flag before the target's name."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from knn_desktop.files.grid import Declared, Row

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
TARGET_FLAGS = {"nominal": "cD#", "numeric": "cC#", "date": "cT#"}


def three_row_header(rows: Sequence[Row], tab_separated: bool) -> tuple[Declared, ...]:
    """The columns, if the top three lines are names, types and flags. The flags may be a blank line."""
    if len(rows) < 2 or rows[0].line != 1 or rows[1].line != 2:
        return ()
    names, types = rows[0].cells, [cell.strip() for cell in rows[1].cells]
    flags = rows[2].cells if len(rows) > 2 and rows[2].line == 3 else []
    words = {word for cell in flags for word in _words(cell) if "=" not in word}
    if not all(kind in TYPES or not kind or " " in kind for kind in types) or not words <= ROLES.keys():
        return ()
    # Letters such as c and d, or phrases, could as well be data.
    plain = words & {"class", "meta"} or (tab_separated and not words and set(types) & TYPES.keys())
    if not plain or max(len(types), len(flags)) > len(names):
        return ()
    return tuple(_declared(*cells) for cells in zip_longest(names, types, flags, fillvalue=""))


def _declared(name: str, kind: str, flags: str) -> Declared:
    role = next((ROLES[word] for word in _words(flags) if word in ROLES), None)
    if " " in kind:
        return Declared(name, "nominal", tuple(_words(kind)), role)
    return Declared(name, TYPES.get(kind), role=role)


def _words(cell: str) -> list[str]:
    return [word.replace("\\ ", " ") for word in re.split(r"(?<!\\) ", cell.strip()) if word]


def flagged(name: str) -> Declared:
    """A header cell, where cD#name, cC#name or cT#name declares a target of classes, values or dates."""
    for kind, flag in TARGET_FLAGS.items():
        if name.startswith(flag) and name != flag:
            return Declared(name.removeprefix(flag), kind, role="target")
    return Declared(name)
