"""How a script reads the table's file. Its few rules are fitted to the file, and then tried on it."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import product
from pathlib import Path

import numpy as np

from knn_desktop.engine.data.column import FLAG_KINDS, Column, days_since_epoch
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.files.options import ALIGNED, ReadOptions
from knn_desktop.files.tables.layout.rows import TableRows
from knn_desktop.files.tables.read import read
from knn_desktop.files.tables.sources import open_grid
from knn_desktop.files.tables.values.escape import escape_cell
from knn_desktop.files.tables.values.names import distinct_names
from knn_desktop.files.tables.write import as_text
from knn_desktop.wording import quoted

USUAL_MISSING = ("", "?", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "#N/A")
ISO_FORMATS = ("%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%Y-%m-%d %H:%M:%S.%f")
DAYS_IN_WORDS = (
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%Y-%m",
    "%Y%m%d",
    "%Y",
)
DAYS = (
    *(mark.join(("%Y", "%m", "%d")) for mark in "-/."),
    *(
        mark.join((*start, year))
        for mark in "/.-"
        for start in (("%d", "%m"), ("%m", "%d"))
        for year in ("%y", "%Y")
    ),
    *DAYS_IN_WORDS,
)
CLOCKS = (
    "",
    " %H:%M",
    " %H:%M:%S",
    " %H:%M:%S.%f",
    "T%H:%M",
    "T%H:%M:%S",
    "T%H:%M:%SZ",
    "T%H:%M:%S.%f",
    " %I:%M %p",
)
MOST_LISTED = 40
"""Of gaps or other spellings. More would not be a script to read."""
Spellings = Mapping[str, float]
"""The value that each distinct text of a column was read as."""


@dataclass(frozen=True)
class Dialect:
    """The rules that the templates write out as code. The methods apply them here, so that they can be tried
    on the file without running a program that holds the user's text."""

    separators: tuple[str, ...] = (",", ";", "\t")
    encoding: str = "utf-8"
    columns: tuple[str, ...] = ()
    """The names, if the file has no header."""
    missing: tuple[str, ...] = USUAL_MISSING
    respelled: Mapping[str, str] = field(default_factory=dict)
    decimal: str = "."
    signs: tuple[str, ...] = ()
    """What is taken out of a number: units and thousands separators."""
    date_formats: tuple[str, ...] = ()

    @property
    def is_aligned(self) -> bool:
        return self.separators[0] == ALIGNED

    @property
    def r_date_formats(self) -> list[str]:
        return [*dict.fromkeys(re.sub(r"%S(\.%f)?", "%OS", form) for form in self.date_formats)]

    def value(self, text: str, column: Column) -> float:
        """Returns a cell as `column` would hold it. Raises ValueError where the script would stop."""
        text = self.respelled.get(text, text)
        if text in self.missing:
            return math.nan
        if column.levels is not None and not is_digit_flag(column):
            return column.levels.index(text)
        if column.kind == "date":
            for form in self.date_formats:
                with suppress(ValueError):
                    return days_since_epoch(datetime.strptime(text, form))
            raise ValueError(text)
        if column.kind == "duration":
            return sum(float(part) * 60**place for place, part in enumerate(text.split(":")[::-1]))
        for sign in self.signs:
            text = text.replace(sign, "")
        if not text.isascii() or "_" in text:  # Python would take these, and R would not
            raise ValueError(text)
        return float(text.replace(",", ".") if self.decimal == "," else text)

    def outcomes(self, spellings: Iterable[tuple[str, float]], column: Column) -> set[str]:
        """Returns which of "right", "wrong" and "stops" the script does on these texts."""
        found = set()
        for text, expected in spellings:
            try:
                value = self.value(text, column)
            except ValueError:
                found.add("stops")
            else:
                is_right = math.isclose(value, expected, rel_tol=1e-14) or (
                    value != value and expected != expected
                )
                found.add("right" if is_right else "wrong")
        return found

    def reads(self, path: Path, columns: Sequence[Column], progress: Progress) -> bool:
        """Whether the script finds these very columns in the file. The first is the target."""
        try:
            names, rows = self._rows(path.read_text(self.encoding), [column.name for column in columns])
        except (ValueError, OSError, csv.Error):
            return False
        if len(rows) != len(columns[0].values) or any(len(row) != len(names) for row in rows):
            return False
        for column in columns:
            progress(0)
            if names.count(column.name) != 1:
                return False
            index = names.index(column.name)
            pairs = {
                (row[index].strip(), _one_nan(v)) for row, v in zip(rows, column.values.tolist(), strict=True)
            }
            if self.outcomes(pairs, column) != {"right"}:
                return False
        return True

    def _rows(self, text: str, wanted: Sequence[str]) -> tuple[list[str], list[list[str]]]:
        lines = [
            " ".join(line.split()) if self.is_aligned else line
            for line in text.removeprefix("\ufeff").split("\n")
        ]
        for (top, line), separator in product(enumerate(lines[:100]), self.separators):
            names = [
                self.respelled.get(name.strip(), name.strip())
                for row in _cut(line, separator)
                for name in row
            ]
            if self.columns or {*wanted[1:]} <= {*names}:
                rest = "\n".join(lines[top:])
                mark = re.escape(separator)
                if '"' in re.sub(rf'(?m)(?:^|(?<={mark})) *"[^"]*(?:""[^"]*)*"(?=$|{mark})', "", rest):
                    raise ValueError("R takes a quote within a cell for the start of a text")
                rows = [*_cut(rest, separator)]
                return ([*self.columns], rows) if self.columns else (names, rows[1:])
        raise ValueError("No header")

    def written(self, columns: Sequence[Column]) -> str:
        """Returns a file that the script reads as these columns."""
        by_name = {column.name: column for column in columns}
        cells = []
        for name in self.columns or by_name:
            column = by_name.get(name)
            texts = [""] * len(columns[0].values) if column is None else column.texts()
            if column is not None and column.kind == "numeric" and self.decimal == ",":
                texts = [text.replace(".", ",") for text in texts]
            cells.append(texts if self.columns else [name, *texts])
        # A row of empty cells would be skipped, but it has no target either.
        return as_text(([*map(escape_cell, row)] for row in zip(*cells, strict=True)), self.separators[0])


def is_digit_flag(column: Column) -> bool:
    return column.kind in FLAG_KINDS and column.levels == ("0", "1")


def _one_nan(value: float) -> float:
    return value if value == value else math.nan


def _cut(text: str, separator: str) -> Iterator[list[str]]:
    rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    return (row for row in rows if "".join(row).strip())


def fitted_dialect(
    data: Dataset, columns: Sequence[Column], path: Path | None, options: ReadOptions, progress: Progress
) -> Dialect:
    """Returns the rules for these columns, as `path` spells them. Refuses one that they would misread."""
    dialect = Dialect(
        decimal=data.conventions.decimal or ".", missing=(*USUAL_MISSING, *data.conventions.missing)
    )
    found: list[tuple[Column, Spellings]] = []
    if path is not None:
        with suppress(InputError, OSError):  # the file may be another by now
            dialect, found = _as_written(dialect, data, columns, path, options, progress)
    dialect = _with_labels(dialect, data, columns, found)
    dialect = _with_numbers(dialect, [pair for pair in found if pair[0].kind == "numeric"])
    dialect = _with_dates(dialect, [pair for pair in found if pair[0].kind == "date"], progress)
    for column, spellings in found:
        progress(0)
        if "wrong" in dialect.outcomes(spellings.items(), column):
            raise InputError(
                f"A script cannot express how {quoted(column.name)} is spelled. "
                "Save the table as CSV, and use that."
            )
    return dialect


def _as_written(
    dialect: Dialect,
    data: Dataset,
    columns: Sequence[Column],
    path: Path,
    options: ReadOptions,
    progress: Progress,
) -> tuple[Dialect, list[tuple[Column, Spellings]]]:
    """Returns the file's layout, and the texts of those columns that are still as they were read."""
    reading = read(path, options, lambda _: progress(0))  # again, since either may have changed
    options, original = reading.options, reading.data
    table = TableRows(open_grid(path, options, progress), lambda _: progress(0))
    names = distinct_names([column.name for column in table.top.columns])
    kept = [
        c for c in columns if c.name in names and c.name in original.names and original[c.name].kind == c.kind
    ]
    texts: dict[str, list[str]] = {column.name: [] for column in kept}
    for block in table.blocks():
        for name, cells in texts.items():
            cells += block.columns([names.index(name)]).to_pylist()
    found: list[tuple[Column, Spellings]] = [
        (original[name], dict(zip(map(str.strip, cells), original[name].values.tolist(), strict=True)))
        for name, cells in texts.items()
        if len(cells) == len(original)
    ]
    # A blank cell may have been filled from the row above, which a script does not do.
    found = [(column, {**own, "": math.nan} if "" in own else own) for column, own in found]
    if options.separator and not options.transpose:
        separators = (ALIGNED,) if options.separator == ALIGNED else (options.separator, *dialect.separators)
        encoding = "utf-8" if options.encoding in (None, "ascii", "utf-8-sig") else str(options.encoding)
        dialect = replace(dialect, separators=(*dict.fromkeys(separators),), encoding=encoding)
        renamed = {old: c.name for c in data.columns for old in data.conventions.of(c.name).former_names}
        names = [renamed.get(name, name) for name in names]
        if options.header is False and all(column.name in names for column in columns):
            dialect = replace(dialect, columns=(*names,))
    return dialect, found


def _with_labels(
    dialect: Dialect, data: Dataset, columns: Sequence[Column], found: Sequence[tuple[Column, Spellings]]
) -> Dialect:
    """Returns the dialect with the file's gaps and other spellings, but none that is also a true cell."""
    gaps = [text for _, spellings in found for text, value in spellings.items() if value != value]
    respelled = {
        text: column.spell(value)
        for column, spellings in found
        if column.levels is not None
        for text, value in spellings.items()
        if value == value
    }
    taken = {text for column in columns for text in (column.name, *(column.levels or ()))}
    for column in columns:
        conventions = data.conventions.of(column.name)
        respelled = {text: conventions.aliases.get(label, label) for text, label in respelled.items()}
        respelled |= {**conventions.aliases, **dict.fromkeys(conventions.former_names, column.name)}
    numbers = [column.values for column in columns if column.kind == "numeric"]

    def is_cell(text: str) -> bool:
        with suppress(ValueError):
            return text in taken or any(np.any(values == float(text.replace(",", "."))) for values in numbers)
        return text in taken

    others = [(text, label) for text, label in respelled.items() if not is_cell(text)][:MOST_LISTED]
    escapes = {escape_cell(text): text for text in sorted(taken) if escape_cell(text) != text}
    missing = [
        text for text in dict.fromkeys([*dialect.missing, *gaps]) if text != "none" and not is_cell(text)
    ]
    return replace(dialect, missing=(*missing[:MOST_LISTED],), respelled=dict(others) | escapes)


def _with_numbers(dialect: Dialect, found: Sequence[tuple[Column, Spellings]]) -> Dialect:
    """Returns the dialect with the simplest rule that reads all the numbers, if there is one."""
    texts = " ".join(text for _, spellings in found for text in spellings if text not in dialect.missing)
    units = sorted({*re.findall(r"[^-+.,\d ]+", texts)} - {"e", "E"}, key=lambda unit: (-len(unit), unit))
    marks = dict.fromkeys((dialect.decimal, ".", ","))
    trials = [
        (mark, signs)
        for mark in marks
        for signs in ((), (*units,), (*units, "," if mark == "." else ".", " "))
    ]
    for mark, signs in sorted(trials, key=lambda trial: len(trial[1])):
        trial = replace(dialect, decimal=mark, signs=signs)
        if len(signs) <= MOST_LISTED and all(
            trial.outcomes(s.items(), column) <= {"right"} for column, s in found
        ):
            return trial
    return dialect


def _with_dates(dialect: Dialect, found: Sequence[tuple[Column, Spellings]], progress: Progress) -> Dialect:
    """Returns the dialect with the formats that the file's dates have."""
    for column, spellings in found:
        shapes = {
            re.sub(r"\d", "0", text): (text, value) for text, value in spellings.items() if value == value
        }
        for example in [*shapes.values()][:MOST_LISTED]:
            progress(0)
            if dialect.outcomes([example], column) == {"right"}:
                continue
            for form in map("".join, product(DAYS, CLOCKS)):
                trial = replace(dialect, date_formats=(*dialect.date_formats, form))
                fits = trial.outcomes([example], column) == {"right"}
                if fits and "wrong" not in trial.outcomes(spellings.items(), column):
                    dialect = trial
                    break
    return dialect
