"""Weka's ARFF files to cells."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from knn_desktop.engine.errors import InputError
from knn_desktop.files.grid import Block, Declared, Grid, Row, block_height
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.text import Lines, Text

KEYWORD = re.compile(r"\s*(@relation|@attribute)\s+", re.IGNORECASE)
ATTRIBUTE = re.compile(r"""(@attribute (?:'.*?'|".*?"|[^\s{]+))\s*(.*)""", re.IGNORECASE)
CAUSES = {
    "BadDataFormat": "does not have one value for each attribute",
    "BadNominalValue": "has a value that its attribute does not list",
    "BadNumericalValue": "has a word where its attribute needs a number",
    "BadAttributeType": "declares a type other than numeric, nominal, string or date",
    "BadAttributeName": "repeats the name of an attribute",
}


def is_arff(text: Text) -> bool:
    with text.lines() as lines:
        first = next((line for line in lines if line.strip() and not line.lstrip().startswith("%")), "")
    return KEYWORD.match(first) is not None


def arff_grid(text: Text, options: ReadOptions) -> Grid:
    with text.lines() as lines, _refusing(lines):
        attributes = _decode(lines)["attributes"]
    declared = [_declared(name, kind) for name, kind in attributes]
    if not declared:
        raise InputError("The ARFF file declares no attributes.")
    width = len(declared)
    return Grid(lambda: _blocks(text, width), options, declared=tuple(declared), true_numbers=True)


def _declared(name: str, kind: str | list[str | None]) -> Declared:
    if isinstance(kind, list):
        return Declared(name, "nominal", tuple(level for level in kind if level))
    return Declared(name, None if kind == "STRING" else "numeric")


def _decode(lines: Lines) -> dict[str, Any]:
    import arff

    return arff.load(map(_plainer, lines), return_type=arff.DENSE_GEN)


def _plainer(line: str) -> str:
    """The library knows no dates, cuts integers short, and wants one space after a keyword."""
    if keyword := KEYWORD.match(line):
        line = f"{keyword[1]} {line[keyword.end() :].strip()}"
        if found := ATTRIBUTE.fullmatch(line):
            kind = re.sub(r"(?i)^date\b.*", "string", found[2])
            return f"{found[1]} {re.sub(r'(?i)^(integer|real|numeric).*', 'numeric', kind)}"
    return line


def _blocks(text: Text, width: int) -> Iterator[Block]:
    with text.lines() as lines, _refusing(lines):
        rows = (Row(lines.count, [*map(_spelled, values)]) for values in _decode(lines)["data"])
        while batch := list(islice(rows, block_height(width))):
            yield Block.of_rows(batch, lines.done)


def _spelled(value: str | float | None) -> str:
    return "?" if value is None else value if isinstance(value, str) else repr(value).removesuffix(".0")


@contextmanager
def _refusing(lines: Lines) -> Iterator[None]:
    import arff

    try:
        yield
    except InputError:
        raise
    except (arff.ArffException, ValueError, LookupError, TypeError) as error:
        cause = CAUSES.get(type(error).__name__, "is not valid ARFF")
        raise InputError(f"Line {lines.count} {cause}.") from error
