"""Values as literals of Python or R, in which a user's text stays text."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

LINE_LENGTH = 100


def python_literal(value: Any) -> str:
    if isinstance(value, str):
        return (
            json.dumps(value, ensure_ascii=False) if value.replace("\t", "").isprintable() else ascii(value)
        )
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{python_literal(k)}: {python_literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, Sequence):
        return "[" + ", ".join(map(python_literal, value)) + "]"
    return repr(value).removesuffix(".0")


def r_literal(value: Any) -> str:
    """In ASCII, which R reads alike in every locale."""
    if isinstance(value, str):
        text = json.dumps(value, ensure_ascii=False)
        return re.sub(r"[^ -~]", lambda found: f"\\U{{{ord(found[0]):x}}}", text)
    if isinstance(value, Mapping):
        if all(key.isascii() for key in value):
            return "list(" + ", ".join(f"{r_literal(k)} = {r_literal(v)}" for k, v in value.items()) + ")"
        return f"setNames(list({', '.join(map(r_literal, value.values()))}), {r_literal([*value])})"
    if isinstance(value, Sequence):
        return "c(" + ", ".join(map(r_literal, value)) + ")"
    return repr(value).removesuffix(".0")


def wrapped(start: str, literal: str) -> str:
    """The assignment on lines of a readable length. It breaks only at commas outside of quotes."""
    lines = [start]
    for piece in re.findall(r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^,])+(?:, )?""", literal):
        if lines[-1] != start and len(lines[-1] + piece) > LINE_LENGTH:
            lines[-1:] = [lines[-1].rstrip(), "    "]
        lines[-1] += piece
    return "\n".join(lines)
