"""Another target, other kinds or ignored columns, for a table that is already read."""

from dataclasses import replace

import numpy as np

from knn_desktop.engine.column import Column
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.errors import InputError
from knn_desktop.engine.labels import as_number
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.roles import Profile
from knn_desktop.files.wording import quoted
from knn_desktop.project import Project


def with_roles(project: Project, options: ReadOptions) -> Project:
    """With the target, the ignored columns and the kinds that the options name, as for a table."""
    dialect = options.sheet, options.separator, options.encoding, options.header, options.na_is_missing
    if any(choice is not None for choice in dialect) or options.transpose or options.missing:
        raise InputError(
            "A project's table is already read, so only its target, kinds and ignored columns can change."
        )
    data = project.data
    ignored = [data[name].name for name in options.ignore]
    if options.wants_no_target(data.names):
        target = None
    elif isinstance(options.target, str):
        target = data[options.target].name
    else:
        target = None if data.target in ignored else data.target
    if target != data.target:
        data = with_target(data, target)
    for name, kind in options.kinds.items():
        if kind == "id" and data[name].name == target:
            raise InputError(f"{quoted(name)} cannot be both an id and the target.")
        data = data.with_column(name, data[name].as_kind(kind))
    for name in ignored:
        data = data.with_column(name, replace(data[name], used=name == target))
    if data is project.data:
        return project
    axes = project.axes.fitting(data)
    return replace(
        project, data=data, axes=axes, view=None, probe=project.probe if axes == project.axes else None
    )


def with_target(
    data: Dataset, name: str | None, as_classes: bool | None = None, original: Dataset | None = None
) -> Dataset:
    """Without `as_classes`, a column of few whole numbers becomes classes, as it would in a file.

    The former target takes back the kind that it has in `original`.
    """
    if data.target_column is not None and data.target != name:
        data = data.with_column(data.target_column.name, _as_attribute(data.target_column, original))
    data = replace(data, target=None)
    if name is None:
        return data
    return replace(data.with_column(name, _as_target(data[name], as_classes)), target=name)


def holds_whole_numbers(column: Column) -> bool:
    """Whether, as a target, it can be either classes or values."""
    if column.levels is None:
        numbers = column.at(np.arange(min(len(column.stored_values), 1000)))
        numbers = numbers[~np.isnan(numbers)]
    else:
        numbers = np.array([*map(as_number, column.levels)])
    return bool(len(numbers) and (numbers % 1 == 0).all())


def _as_target(column: Column, as_classes: bool | None) -> Column:
    column = replace(column, used=True)
    if column.kind == "date" and not as_classes:
        return column
    if column.kind in ("id", "text"):
        column = column.as_kind("numeric" if column.levels is None else "nominal")
    if Profile(column).has_classes if as_classes is None else as_classes:
        return column.with_levels()
    return column.as_kind("numeric")


def _as_attribute(target: Column, original: Dataset | None) -> Column:
    """Numbers that were classes only for being the target are numbers again, and an id is an id again."""
    is_known = original is not None and target.name in original.names and target.name != original.target
    kind = original[target.name].kind if original is not None and is_known else None
    if kind == "id" or (kind == "date" and target.levels is None):
        return replace(target, kind=kind)
    if target.kind == "nominal" and kind in (None, "numeric") and holds_whole_numbers(target):
        numbers = target.as_kind("numeric")
        return Column.of_numbers(numbers.name, numbers.values)
    return target
