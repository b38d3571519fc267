"""Queries as callers give them, turned into columns like the table's."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.engine.data.column import FLAG_KINDS, NOUNS, TIME_KINDS, Column, spell_duration
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.labels import as_number, positions
from knn_desktop.engine.runtime.arrays import Floats
from knn_desktop.engine.runtime.errors import InputError

Queries = Dataset | ArrayLike | Mapping[str, Any] | Sequence[Mapping[str, Any]]
UNSEEN = -1.0
"""The code of a category that the table does not have. It matches nothing."""


def query_columns(queries: Queries, data: Dataset, wanted: list[Column]) -> list[Column]:
    """Returns the queries' column for each of these attributes of the table.

    Named columns match by name, and extra ones are ignored. An array has a column for each attribute.
    """
    if isinstance(queries, Dataset):
        return [queries.columns[index] for index in _indices_among(queries.names, wanted)]
    if isinstance(queries, list | tuple) and queries and all(isinstance(row, Mapping) for row in queries):
        records: Any = queries
        queries = {key: [row.get(key) for row in records] for key in dict.fromkeys(chain(*records))}
    if not (names := column_names(queries, data)):
        by_name = {column.name: column for column in _by_position(queries, data)}
        return [by_name[like.name] for like in wanted]
    frame: Any = queries
    found = zip(_indices_among([*map(str, names)], wanted), wanted, strict=True)
    given = [_given_column(_cells(frame[names[index]]), like) for index, like in found]
    if len({len(column.values) for column in given}) > 1:
        raise InputError("The queries' columns must all have the same length.")
    return given


def typed_query(attributes: Sequence[Column], texts: Mapping[str, str]) -> Dataset:
    """Returns a table of one row, from the texts by attribute. Those not given are missing."""
    cells = ((like, [texts.get(like.name, "")]) for like in attributes)
    return Dataset(
        tuple(
            replace(like, values=like.parse_all(text))
            if like.levels is None
            else Column.of_labels(like.name, text)
            for like, text in cells
        )
    )


def conformed(column: Column, like: Column) -> Floats:
    """A column's cells as another table's column would hold them. Texts keep their own levels."""
    if like.kind == "text":
        return column.with_levels().values
    if column.levels == like.levels or (
        column.levels is None and like.levels == ("0", "1") and like.kind in FLAG_KINDS
    ):
        return column.values
    labeled = column.with_levels()
    codes = like.parse_all(labeled.levels or ())
    return labeled.recoded(np.nan_to_num(codes, nan=UNSEEN) if like.kind == "nominal" else codes)


def _indices_among(names: list[str], wanted: list[Column]) -> list[int]:
    """Returns where each wanted attribute stands among the queries' columns."""
    indices = positions([column.name for column in wanted], names)
    if lacking := [f"“{c.name}”" for c, index in zip(wanted, indices, strict=True) if index is None]:
        raise InputError(f"The queries lack the column{'s' * (len(lacking) > 1)} {', '.join(lacking)}.")
    return [index for index in indices if index is not None]


def is_frame(source: object) -> bool:
    """Whether it is a table of pandas, polars or Arrow. None of them is imported to find out."""
    is_pandas = hasattr(source, "iloc") and getattr(source, "ndim", None) == 2
    return is_pandas or (hasattr(source, "__arrow_c_stream__") and hasattr(type(source), "columns"))


def column_names(queries: Any, data: Dataset) -> list[Any]:
    """Returns the names in a frame or its row, a dictionary or a record array; none if by position."""
    names = getattr(queries, "column_names", None) if not hasattr(queries, "iloc") else None
    names = names or (queries.keys() if hasattr(queries, "keys") else getattr(queries, "columns", None))
    names = list(getattr(getattr(queries, "dtype", None), "names", None) or () if names is None else names)
    if any(index is not None for index in positions([c.name for c in data.attributes], [*map(str, names)])):
        return names
    is_unnamed = all(re.fullmatch(r"column \d+", column.name) for column in data.attributes)
    is_one_column = getattr(queries, "ndim", 2) == 1 and len(data.attributes) == 1
    return [] if is_unnamed or is_one_column or not any(isinstance(name, str) for name in names) else names


def _cells(column: Any) -> np.ndarray:
    """One named column, or one cell, as floats if it holds only numbers and else as objects."""
    cells = np.atleast_1d(np.asarray(column))
    if cells.ndim > 1:
        raise InputError("Each of the queries' columns must have a name of its own, and one value in a cell.")
    if cells.dtype.kind in "Mm":
        return cells.astype(f"{cells.dtype.kind}8[us]").astype(object)
    return cells.astype(float) if cells.dtype.kind in "iuf" else np.atleast_1d(np.asarray(column, object))


def _by_position(queries: Any, data: Dataset) -> list[Column]:
    attributes = data.attributes
    try:
        table = np.asarray(queries)
    except ValueError as error:
        raise InputError("The queries must all have the same number of values.") from error
    if table.dtype.kind not in "biuf":
        table = np.asarray(queries, object)
    if table.ndim < 2:
        table = table.reshape((-1, len(attributes)) if len(attributes) == 1 or not table.size else (1, -1))
    if table.ndim != 2 or table.shape[1] != len(attributes):
        raise InputError(
            f"The queries have the shape {table.shape}, but the table has {len(attributes)} attributes."
        )
    columns = table.T if table.dtype == object else np.array(table.T, float, order="C")
    return [_given_column(cells, like) for cells, like in zip(columns, attributes, strict=True)]


def _given_column(cells: np.ndarray, like: Column) -> Column:
    if cells.dtype != object:
        cells[np.isinf(cells)] = np.nan
        return Column(like.name, "numeric", cells)
    texts = [*map(_spelled, cells.tolist())]
    if like.kind == "numeric":
        texts = [{"True": "1", "False": "0"}.get(text, text) for text in texts]
        for text in texts:
            if text and np.isnan(as_number(text)):
                raise InputError(f"“{like.name}” is numeric, but a query has “{text}”.")
    column = Column.of_labels(like.name, texts)
    if like.kind in TIME_KINDS:
        for text, value in zip(column.levels or (), like.parse_all(column.levels or ()), strict=True):
            if np.isnan(value):
                raise InputError(f"“{like.name}” needs {NOUNS[like.kind]}, but a query has “{text}”.")
    return column


def _spelled(cell: Any) -> str:
    # pandas' NA cannot be compared, not even with itself.
    if cell is None or repr(cell) == "<NA>" or cell != cell:
        return ""
    return spell_duration(cell.total_seconds()) if isinstance(cell, timedelta) else str(cell)
