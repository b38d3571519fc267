"""Queries as callers give them, turned into points of a Space."""

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.engine.arrays import Floats, Mask
from knn_desktop.engine.column import FLAG_KINDS, Column
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.errors import InputError
from knn_desktop.engine.labels import as_number
from knn_desktop.engine.pairs import Points
from knn_desktop.engine.space import Space, check_size
from knn_desktop.engine.transposing import by_column

Queries = Dataset | ArrayLike
UNSEEN = -1.0
"""The code of a category that the table does not have. It matches nothing."""


def place_queries(queries: Queries, data: Dataset, space: Space) -> tuple[Points, Mask]:
    """The points, and which of them have any known attribute.

    A Dataset's columns match by name; an array has one column for each of the table's attributes.
    """
    if isinstance(queries, Dataset):
        given = _by_name(queries, space)
    else:
        columns = _by_position(queries, data)
        given = [columns[place] for place in space.order]
    cells = [conformed(column, like) for column, like in zip(given, space.columns, strict=True)]
    known = np.zeros(len(cells[0]), bool)
    for values, column in zip(cells, space.columns, strict=True):
        known |= ~np.isnan(values)
        check_size(column.name, np.fmax.reduce(np.abs(values), initial=0))
    return space.points(cells, [column.with_levels().levels or () for column in given[space.texts]]), known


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


def _by_name(queries: Dataset, space: Space) -> list[Column]:
    lacking = [f"“{column.name}”" for column in space.columns if queries.find(column.name) is None]
    if lacking:
        raise InputError(f"The queries lack the column{'s' * (len(lacking) > 1)} {', '.join(lacking)}.")
    return [queries[column.name] for column in space.columns]


def _by_position(queries: ArrayLike, data: Dataset) -> list[Column]:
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
    columns = table.T if table.dtype == object else by_column(table)
    return [_given_column(cells, like) for cells, like in zip(columns, attributes, strict=True)]


def _given_column(cells: np.ndarray, like: Column) -> Column:
    if cells.dtype != object:
        cells[np.isinf(cells)] = np.nan
        return Column(like.name, "numeric", cells)
    texts = ["" if cell is None or cell != cell else str(cell) for cell in cells.tolist()]
    if like.kind == "numeric":
        for text in texts:
            if text and np.isnan(as_number(text)):
                raise InputError(f"“{like.name}” is numeric, but a query has “{text}”.")
    return Column.of_labels(like.name, texts)
