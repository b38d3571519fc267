"""Edits to cells: typing into them, pasting a block as a spreadsheet does, and filling gaps."""

import csv
import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from knn_desktop.document.document import Document
from knn_desktop.document.edits.columns import typing_options
from knn_desktop.document.edits.dependents import setting_cells
from knn_desktop.document.edits.rows import empty_cells
from knn_desktop.document.history import Edit, InsertRows, SetCells, SetColumn, SetTable
from knn_desktop.engine.data.column import FLAG_KINDS, NOUNS, TIME_KINDS, Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.labels import folded, tidy
from knn_desktop.engine.imputation import fill_gaps
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.limits import Limit, check_size
from knn_desktop.engine.runtime.progress import Progress, no_progress, stage
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.tables.values.cells import ColumnCells
from knn_desktop.files.tables.values.dates import parse_digits, settled_order
from knn_desktop.files.tables.values.escape import unescape
from knn_desktop.files.tables.values.kinds import converted
from knn_desktop.files.tables.values.missing import (
    PLAINEST_CODE,
    codes_like,
    is_missing_label,
    is_missing_number,
)
from knn_desktop.files.tables.values.numbers import is_sign, parse_number
from knn_desktop.files.tables.values.parse_column import as_durations
from knn_desktop.reports.uncertainty import filling_sentence
from knn_desktop.wording import all_quoted, counted, quoted

MOST_REMARKS = 2
NEW_LEVELS = {
    "target": ("class", "classes"),
    "ordinal": ("highest level", "highest levels"),
    "nominal": ("category", "categories"),
}
PASTED_CELLS = Limit(2_000_000, "2 million cells to paste", "Use Paste as a Table instead.")


class ParsedCells(NamedTuple):
    column: Column
    """With more levels, if a text was new to it."""
    cells: Floats


def typed_cells(
    column: Column, texts: Sequence[str], options: ReadOptions, progress: Progress = no_progress
) -> ParsedCells:
    """Parses texts as cells of the column. A word among numbers is refused, unless they are ids."""
    texts = [*map(tidy, texts)]
    if options.missing_codes:
        typed = _cells_of(texts).without(options.missing_codes, options.decimal or ".")
        texts = [typed.texts[code] for code in typed.codes.tolist()]
    distinct = [*dict.fromkeys(texts)]
    if column.levels is None:
        kind = column.kind if column.kind in TIME_KINDS else "numeric"
        cells = _parse_quantities(distinct, column, options, progress)
        stray = next((t for t in distinct if math.isnan(cells[t]) and not is_missing_number(t)), None)
        if stray is None:
            check_size(column.name, np.fmax.reduce(np.abs([*cells.values()]), initial=0))
            return ParsedCells(
                column, _without_codes(np.array([cells[text] for text in texts]), column, options)
            )
        if column.kind != "id":
            raise InputError(f"{quoted(stray)} is not {NOUNS[kind]}, which {quoted(column.name)} needs.")
        column = replace(column.with_levels(), kind="id")
    column, cells = _codes(column, distinct)
    return ParsedCells(column, np.array([cells[text] for text in texts], float))


def typed_into(
    data: Dataset, name: str, texts: Sequence[str], options: ReadOptions, progress: Progress = no_progress
) -> ParsedCells:
    """As `typed_cells`, but a third number makes a column of 0 and 1 numeric: binary was a guess."""
    column = data[name]
    if column.kind in FLAG_KINDS and {*(column.levels or ())} == {"0", "1"} and name != data.target:
        numbers = _parse_quantities([*{*texts} - {*options.missing}], column, options, progress).values()
        if any(not math.isnan(number) and number not in (0, 1) for number in numbers):
            column = converted(column, "numeric")[0]
    return typed_cells(column, texts, options, progress)


def type_into(document: Document, ids: Ints, name: str, text: str) -> None:
    """Sets a column's cell in each of these rows, as far as they are still there."""
    data = document.data
    column, cell = typed_into(data, name, [text], typing_options(document, name))
    rows = data.rows_of(ids)
    cells = np.repeat(cell, len(rows))
    if column is not data[name] or not np.array_equal(column.values[rows], cells, equal_nan=True):
        fill_cells(document, "Edit cell", data.ids[rows], {name: ParsedCells(column, cells)})


def fill_cells(document: Document, step: str, ids: Ints, typed: Mapping[str, ParsedCells]) -> None:
    """Sets the cells of these rows, as one step. Ids past the table's last become new rows."""
    data = document.data
    widened = [column for name, (column, _) in typed.items() if column is not data[name]]
    edits: list[Edit] = [SetColumn(column.name, column) for column in widened]
    if len(new := ids[ids >= data.next_id]):
        edits.append(InsertRows(new, empty_cells(data, len(new))))
    by_name = {name: cells for name, (_, cells) in typed.items()}
    document.do(step, *edits, *setting_cells(document, ids, by_name, widened))
    if remarks := [remark for column in widened if (remark := _remark_on(column, data))]:
        document.notify(" ".join(remarks[:MOST_REMARKS]))


def clear_cells(document: Document, ids: Ints, names: list[str]) -> None:
    document.do("Clear cells", SetCells(ids, dict.fromkeys(names, np.full(len(ids), np.nan))))


def fill_table_gaps(document: Document) -> None:
    data = document.data

    def done(filled: Dataset) -> None:
        if filled is not data:
            document.do("Fill gaps", SetTable(filled))
        document.notify(filling_sentence(data, filled))

    document.prepare("Filling gaps", partial(fill_gaps, data, document.project.settings), done)


def measure_of(text: str, kind: str, options: ReadOptions) -> float:
    """Parses a date if that is the kind, else a number. Returns NaN if the text is none."""
    if kind == "date":
        return parse_digits(text, settled_order([text]) or options.date_order or "mdy")
    # A point is how the table itself shows decimals.
    number, unit = parse_number(text, "." if "," not in text else options.decimal or ".")
    return number if not unit or is_sign(unit) else math.nan


def _parse_quantities(
    texts: Sequence[str], column: Column, options: ReadOptions, progress: Progress
) -> dict[str, float]:
    if column.kind == "duration":
        return dict(zip(texts, as_durations(_cells_of(texts), column).values.tolist(), strict=True))
    found = {}
    for index, text in enumerate(texts):
        progress(index / len(texts))
        found[text] = math.nan if is_missing_number(text) else measure_of(text, column.kind, options)
    return found


def _cells_of(texts: Sequence[str]) -> ColumnCells:
    return ColumnCells.of_labels(Column.of_labels("", texts))


def _without_codes(numbers: Floats, column: Column, options: ReadOptions) -> Floats:
    """Makes a typed -999 missing where a file's would be, if the column has gaps already."""
    may_be_code = column.kind == "numeric" and (numbers <= PLAINEST_CODE).any()
    if not may_be_code or "none" in options.missing or not column.missing:
        return numbers
    codes = codes_like(numbers[numbers <= PLAINEST_CODE], column.values)
    return np.where(np.isin(numbers, codes), np.nan, numbers)


def _codes(column: Column, texts: Sequence[str]) -> tuple[Column, dict[str, float]]:
    """Returns the column with any new levels added, and each text's index among its levels."""
    levels, wanted, is_verbatim = column.levels or (), {*texts}, column.kind in ("id", "text")
    codes: dict[str, float] = {level: code for code, level in enumerate(levels) if level in wanted}
    codes |= {text: math.nan for text in texts if text not in codes and is_missing_label(text)}
    if not is_verbatim and (others := [text for text in texts if text not in codes]):
        alike = zip(others, column.parse_all(others).tolist(), strict=True)
        codes |= {text: code for text, code in alike if not math.isnan(code)}
    new: dict[str, str] = {}
    for text in texts:
        if text not in codes:
            first = new.setdefault(text if is_verbatim else folded(text), text)
            codes[text] = codes.get(first, len(levels) + len(new) - 1)
    if new:
        kind = "nominal" if column.kind in FLAG_KINDS else column.kind
        column = replace(column, kind=kind, levels=(*levels, *new.values()))
    return column, codes


def _remark_on(column: Column, data: Dataset) -> str:
    """Returns a note on how typing has changed the table's column."""
    before, name = data[column.name], quoted(column.name)
    if column.kind != before.kind:
        return f"{name} has a third value, so it is {column.kind} now."
    if column.kind in ("id", "text"):
        return ""
    new = (column.levels or ())[len(before.levels or ()) :]
    one, many = NEW_LEVELS["target" if column.name == data.target else column.kind]
    return f"{all_quoted(new)} {f'is a new {one}' if len(new) == 1 else f'are new {many}'} of {name}."


def is_block(text: str) -> bool:
    return any(mark in text.strip("\r\n") for mark in "\t\r\n")


def paste_block(document: Document, ids: Ints, first: int, text: str) -> None:
    """Pastes into these rows in turn, from the column at index `first`. Lines left over become new rows."""
    data, names = document.data, document.data.names[first:]
    options = {name: typing_options(document, name) for name in names}

    def work(progress: Progress) -> dict[str, ParsedCells]:
        columns = _columns_of(text, names, progress)
        return {
            name: typed_into(data, name, texts, options[name], stage(progress, number, len(columns)))
            for number, (name, texts) in enumerate(zip(names, columns, strict=False))
        }

    def done(typed: dict[str, ParsedCells]) -> None:
        lines = len(typed[names[0]].cells)
        there = data.present(ids[:lines])
        filled = np.append(there, document.new_ids(lines - len(there)))
        fill_cells(document, "Paste", filled, typed)
        document.select(filled)

    document.prepare("Pasting", work, done)


def _columns_of(text: str, names: list[str], progress: Progress) -> list[list[str]]:
    """Splits the text into columns, without a header that repeats the names. Short lines are padded."""
    PASTED_CELLS.check(text.count("\t") + text.count("\n"), "The clipboard")
    lines = []
    try:
        for line in csv.reader(io.StringIO(text, newline=""), delimiter="\t"):
            progress(0)
            lines.append([*map(unescape, line)])
    except csv.Error as error:
        raise InputError(f"The clipboard does not hold cells: {error}.") from error
    width = max(map(len, lines))
    PASTED_CELLS.check(width * len(lines), "The clipboard")
    if width > len(names):
        raise InputError(
            f"The clipboard has {counted(width, 'column')}, and there is room for {len(names):,} from "
            f"{quoted(names[0])} on. Start further left, or use Paste as a Table."
        )
    if len(lines) > 1 and lines[0] == names[:width]:
        del lines[0]
    return [[line[index] if index < len(line) else "" for line in lines] for index in range(width)]
