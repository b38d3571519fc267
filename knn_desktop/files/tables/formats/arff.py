"""Reads Weka's ARFF files into rows of text."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import islice
from typing import Any

from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.tables.formats.text import Lines, Text
from knn_desktop.files.tables.grid import DeclaredColumn, Row, RowBlock, TextGrid, block_height
from knn_desktop.wording import Mentions, quoted

KEYWORD = re.compile(r"\s*(@relation|@attribute)\s+", re.IGNORECASE)
QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+["]"""
# In 50%, the sign is part of the value, since no comment follows it.
COMMENT = re.compile(rf"({QUOTED}|(?<=\w)%(?=\s*(?:[,}}]|$)))|%.*")
TOKEN = re.compile(rf"{QUOTED}|[{{}}]|[^\s,{{}}]+")
PLAIN_ROW = re.compile(r"""[^\s%{'"]*[^\s%{'",]\s*""")
WEIGHTS_NOTE = "Rows have weights on {}. Weights are not used: each row counts once."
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


def arff_grid(text: Text, options: ReadOptions) -> TextGrid:
    with text.lines() as lines, _refusing(lines):
        attributes = _Decoder(lines).decode()["attributes"]
    declared = [_declared(name, kind) for name, kind in attributes]
    if not declared:
        raise InputError("The ARFF file declares no attributes.")
    notes: dict[str, Mentions] = {}
    return TextGrid(
        lambda: _blocks(text, notes), options, declared=tuple(declared), true_numbers=True, notes=notes
    )


def _declared(name: str, kind: str | list[str | None]) -> DeclaredColumn:
    if isinstance(kind, list):
        return DeclaredColumn(name, "nominal", tuple(level for level in kind if level))
    return DeclaredColumn(name, None if kind == "STRING" else "numeric")


class _Decoder:
    """Rewrites each line in the part of ARFF that the library knows.

    It knows no dates, weights or comments at a line's end, separates only at commas, and cuts integers short.
    """

    def __init__(self, lines: Lines) -> None:
        self._lines = lines
        self.width = 0
        self.dates: dict[int, _DateFormat] = {}
        self.weighted: Mentions | None = None

    def decode(self) -> dict[str, Any]:
        import arff

        return arff.load(self._plain_lines(), return_type=arff.DENSE_GEN)

    def _plain_lines(self) -> Iterator[str]:
        lines = iter(self._lines)
        for line in lines:
            keyword, *rest = TOKEN.findall(COMMENT.sub(r"\1", line)) or [""]
            if keyword.lower() == "@attribute" and len(rest) > 1:
                yield f"@attribute {rest[0]} {self._type(rest[1:])}"
                self.width += 1
            else:
                yield "@relation r" if keyword.lower() == "@relation" else keyword
            if keyword.lower() == "@data":
                yield from (line if PLAIN_ROW.fullmatch(line) else self._row(line) for line in lines)

    def _type(self, tokens: list[str]) -> str:
        kind = tokens[0].lower()
        if kind == "{" and "}" in tokens:
            return "{" + ",".join(tokens[1 : tokens.index("}")]) + "}"
        if kind == "date":
            if tokens[1:] and (date_format := _DateFormat(tokens[1])).is_known:
                self.dates[self.width] = date_format
            return "string"
        return "numeric" if kind.startswith(("integer", "real", "numeric")) else kind

    def _row(self, line: str) -> str:
        line = COMMENT.sub(r"\1", line).strip()
        tokens = TOKEN.findall(line)
        if len(tokens) > 3 and (tokens[-3], tokens[-1]) == ("{", "}"):
            self.weighted = self.weighted or Mentions()
            self.weighted.add(self._lines.count)
            line, tokens = line[: line.rindex("{")].rstrip().removesuffix(","), tokens[:-3]
        if tokens[:1] == ["{"] and tokens[-1] == "}" and len(tokens) % 2 == 0:
            return "{" + ",".join(map(" ".join, zip(tokens[1:-1:2], tokens[2:-1:2], strict=True))) + "}"
        # With too few values, the empty cells between commas may be the missing ones.
        return ",".join(tokens) if len(tokens) == self.width else line


class _DateFormat:
    """A pattern of Java's SimpleDateFormat, such as yy-MM-dd. Unlike strptime, it ignores the locale."""

    FIELD = re.compile(r"'([^']*)'|(([A-Za-z])\3*)|(.)")
    MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

    def __init__(self, token: str) -> None:
        self.pattern = re.sub(r"\\(.)", r"\1", token[1:-1]) if token[0] in "'\"" else token
        parts = self.FIELD.findall(self.pattern)
        self._letters = [letter for _, _, letter, _ in parts if letter]
        self.is_known = bool(self._letters) and set(self._letters) <= set("yMdHhmsSaEzZX")
        pieces = []
        for (text, run, letter, sign), (_, next_run, _, _) in zip(
            parts, [*parts[1:], ("",) * 4], strict=True
        ):
            if not run:
                pieces.append(re.escape(text + sign))
            elif letter in "zZX":
                pieces.append(r"[A-Z]*([-+]\d\d:?(?:\d\d)?|)")
            elif letter in "aE" or run.startswith("MMM"):
                pieces.append("([A-Z]+)")
            else:
                is_abutting = next_run and next_run[0] in "yMdHhmsS" and not next_run.startswith("MMM")
                pieces.append(rf"(\d{{{len(run)}}})" if is_abutting else r"(\d{1,9})")
        self._regex = re.compile("".join(pieces), re.IGNORECASE)

    def iso(self, cell: str) -> str:
        """The cell in ISO 8601. Raises ValueError if it does not fit the pattern."""
        if not (found := self._regex.match(cell)):
            return datetime.fromisoformat(cell).isoformat(" ")
        fields = {"y": "1970", "M": "1", "d": "1"} | dict(zip(self._letters, found.groups(), strict=True))
        year = datetime.strptime(fields["y"], "%y").year if len(fields["y"]) == 2 else int(fields["y"])
        month = (
            int(fields["M"]) if fields["M"].isdecimal() else self.MONTHS.index(fields["M"][:3].lower()) + 1
        )
        hour, minute, second, milliseconds = (int(fields.get(letter, 0)) for letter in "HmsS")
        if "h" in fields:
            # Without AM or PM, hh is a slip for HH.
            hour = int(fields["h"])
            hour = hour % 12 + 12 * (fields["a"].lower() == "pm") if "a" in fields else hour
        moment = datetime(year, month, int(fields["d"]), hour, minute, second, 1000 * milliseconds)
        if set(self._letters).isdisjoint("yMd"):
            return moment.time().isoformat()
        return moment.isoformat(" ") + "".join(fields.get(letter, "") for letter in "zZX")


def _blocks(text: Text, notes: dict[str, Mentions]) -> Iterator[RowBlock]:
    with text.lines() as lines, _refusing(lines):
        decoder = _Decoder(lines)
        rows = (_row(lines.count, values, decoder.dates) for values in decoder.decode()["data"])
        while batch := list(islice(rows, block_height(decoder.width))):
            if decoder.weighted:
                notes[WEIGHTS_NOTE] = decoder.weighted
            yield RowBlock.of_rows(batch, lines.done)


def _row(line: int, values: list[str | float | None], dates: dict[int, _DateFormat]) -> Row:
    cells = [*map(_spelled, values)]
    for index, date_format in dates.items():
        try:
            cells[index] = "?" if cells[index] == "?" else date_format.iso(cells[index])
        except (ValueError, OverflowError) as error:
            cell, pattern = quoted(cells[index]), quoted(date_format.pattern)
            raise InputError(f"Line {line} has {cell}, which is not a date of the form {pattern}.") from error
    return Row(line, cells)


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
