"""The types that a project saves, and the upgrade of older formats.

The dataclasses' own annotations say what each field must hold, so a file can name no class and smuggle in
no other type. A new field or dataclass is saved with no change here.
"""

from dataclasses import fields, replace
from functools import cache
from typing import Any, get_type_hints

import numpy as np

from knn_desktop.engine.data.conventions import Conventions
from knn_desktop.engine.data.synthetic_recipe import Recipe
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask
from knn_desktop.files.options import DATE_ORDERS
from knn_desktop.project import Project, View

PADDED_PLOT = (715, 537)
"""Format 1's window padded a view to a plot of about this size."""

ARRAY_TYPES: dict[Any, type] = {Floats: np.float64, Ints: np.intp, Mask: np.bool_}


class CorruptProject(ValueError):
    """A project that cannot be opened. The message says what is wrong, as a clause."""


@cache
def field_types(saved_type: type) -> dict[str, Any]:
    """A dataclass's annotations, by field."""
    hints = get_type_hints(saved_type, localns={"Recipe": Recipe, "Settings": Settings})
    return {field.name: hints[field.name] for field in fields(saved_type)}


def from_format_1(project: Project) -> Project:
    """The project with the conventions that format 1 kept only in the wording of the table's notes.

    It also kept a query's other numbers in a binary column of 0 and 1, which is now a numeric one.
    """
    queries = project.queries
    for column in queries.columns if queries is not None else ():
        if queries and column.levels == ("0", "1") and not np.isin(column.values[column.known], (0, 1)).all():
            queries = queries.with_column(column.name, replace(column, kind="numeric", levels=None))
    conventions = Conventions()
    for note in project.data.notes:
        for order, words in DATE_ORDERS.items():
            if note.endswith(f"” is read {words}."):
                conventions = replace(conventions, date_order=order)
        if note.endswith(("as having a decimal mark.", "as having a thousands separator.")):
            is_decimal, has_comma = note.endswith("mark."), "," in note.rpartition("“")[2]
            conventions = replace(conventions, decimal="," if is_decimal == has_comma else ".")
    data = project.data.with_conventions(conventions)
    return replace(project, data=data, queries=queries, view=_with_rows_in_padding(project))


def _with_rows_in_padding(project: Project) -> View | None:
    """Returns the view, widened to the rows that format 1's window showed beside it."""
    view, data, axes = project.view, project.data, project.axes.fitting(project.data)
    if view is not None and view.is_sliver:  # that window stretched it
        return replace(view, aspect=None)
    if view is None or view.aspect is None or axes.x is None or axes.y is None:
        return view
    padded, points = view.filling(*PADDED_PLOT), np.column_stack([data[axes.x].values, data[axes.y].values])
    lows, highs = np.transpose([padded.x, padded.y])
    shown = points[((lows <= points) & (points <= highs)).all(1)]
    return view.holding(shown[:, 0], shown[:, 1])
