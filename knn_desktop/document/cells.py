"""What the user can type into cells."""

import math
from dataclasses import replace

import numpy as np

from knn_desktop.document.columns import customs_of
from knn_desktop.document.document import Document
from knn_desktop.document.edits import Edit, InsertRows, SetCells, SetColumn
from knn_desktop.document.kinds import NOUNS, measure_of
from knn_desktop.engine import limits
from knn_desktop.engine.arrays import Ints
from knn_desktop.engine.column import FLAG_KINDS, Column
from knn_desktop.engine.errors import InputError
from knn_desktop.engine.labels import tidy
from knn_desktop.engine.space import check_size
from knn_desktop.files.missing import is_missing_label, is_missing_number
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.wording import quoted


def typed_cell(column: Column, text: str, customs: ReadOptions) -> tuple[Column, float]:
    """The column, widened if the text is new to it, and the cell that the text stands for."""
    text = tidy(text)
    if column.levels is None:
        kind = "date" if column.kind == "date" else "numeric"
        if is_missing_number(text):
            return column, math.nan
        if not math.isnan(value := measure_of(text, kind, customs)):
            check_size(column.name, abs(value))
            return column, value
        if column.kind != "id":
            raise InputError(f"{quoted(text)} is not {NOUNS[kind]}, which {quoted(column.name)} needs.")
        column = replace(column.with_levels(), kind="id")
    levels = column.levels or ()
    if text in levels:
        return column, levels.index(text)
    if is_missing_label(text):
        return column, math.nan
    if column.kind not in ("id", "text") and not math.isnan(value := column.parse(text)):
        return column, value
    if column.kind in FLAG_KINDS:
        column = replace(column, kind="nominal")
    return replace(column, levels=(*levels, text)), len(levels)


def type_into(document: Document, ids: Ints, name: str, text: str) -> None:
    """Sets a column's cell in each of these rows."""
    data, customs = document.data, customs_of(document)
    before = column = data[name]
    # A column of 0 and 1 was only taken for binary; a third number shows that it is not.
    is_flag = column.kind in FLAG_KINDS and {*(column.levels or ())} == {"0", "1"} and name != data.target
    if is_flag and not math.isnan(number := measure_of(text, "numeric", customs)) and number not in (0, 1):
        column = column.as_kind("numeric")
    column, value = typed_cell(column, text, customs)
    cells = np.full(len(ids), value, float)
    if column is before and np.array_equal(column.at(data.rows_of(ids)), cells, equal_nan=True):
        return
    edits: list[Edit] = [] if column is before else [SetColumn(name, column)]
    document.do("Edit cell", *edits, SetCells(ids, {name: cells}))
    if column.kind != before.kind:
        document.notify(f"{quoted(name)} has a third value, so it is {column.kind} now.")
    elif column is not before and column.kind not in ("id", "text"):
        what = "class" if name == data.target else "highest level" if column.kind == "ordinal" else "category"
        document.notify(f"{quoted(tidy(text))} is a new {what} of {quoted(name)}.")


def clear_cells(document: Document, ids: Ints, names: list[str]) -> None:
    document.do("Clear cells", SetCells(ids, dict.fromkeys(names, np.full(len(ids), np.nan))))


def add_empty_row(document: Document) -> Ints:
    """It has no target yet, so it changes no prediction while it is being filled in."""
    limits.ROWS.check(len(document.data) + 1)
    ids = document.new_ids(1)
    document.do("Add row", InsertRows(ids, np.full((1, len(document.data.columns)), np.nan)))
    return ids
