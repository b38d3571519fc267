"""Edits that add, delete and relabel rows."""

from collections.abc import Mapping

import numpy as np

from knn_desktop.document.document import Document
from knn_desktop.document.edits.dependents import setting_cells
from knn_desktop.document.history import DeleteRows, InsertRows
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.runtime import limits
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.engine.runtime.errors import InputError


def add_rows(document: Document, cells: Mapping[str, Floats]) -> Ints:
    """Adds rows with these cells, by column, and the current class or value. Returns their ids."""
    data, count = document.data, len(next(iter(cells.values())))
    table = empty_cells(data, count)
    if data.target is not None:
        table[:, data.index_of(data.target)] = _current_target(document)
    for name, values in cells.items():
        table[:, data.index_of(name)] = values
    ids = document.new_ids(count)
    document.do("Add point", InsertRows(ids, table))
    if lacking := sum(column.name not in cells for column in data.attributes):
        others = "other attribute" if lacking == 1 else f"other {lacking} attributes"
        document.notify(f"A new point has only the two values drawn; it lacks the {others}.")
    return ids


def add_empty_row(document: Document) -> Ints:
    """Adds a row, and returns its id. With no target, it changes no prediction while it is filled in."""
    ids = document.new_ids(1)
    document.do("Add row", InsertRows(ids, empty_cells(document.data, 1)))
    return ids


def empty_cells(data: Dataset, count: int) -> Floats:
    """Returns missing cells for this many more rows, if the table can take them."""
    limits.ROWS.check(len(data) + count)
    limits.CELLS.check((len(data) + count) * len(data.columns))
    return np.full((count, len(data.columns)), np.nan)


def delete_rows(document: Document, ids: Ints, name: str = "Delete") -> None:
    if len(document.data.rows_of(ids)):
        document.do(name, DeleteRows(ids))


def clear_rows(document: Document) -> None:
    delete_rows(document, document.data.ids, "Clear")


def relabel_selection(document: Document) -> None:
    """Gives the selected rows the current class or value."""
    ids, target = document.selection, document.data.target
    if len(ids) and target is not None:
        with document.refusals():
            cells = {target: np.full(len(ids), _current_target(document))}
            document.do("Relabel", *setting_cells(document, ids, cells))


def _current_target(document: Document) -> float:
    if document.data.has_values:
        return document.current_value
    if not document.data.class_names:
        raise InputError("There is no class to give the points. Add a class first.")
    return document.current_class
