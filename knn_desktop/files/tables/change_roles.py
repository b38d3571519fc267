"""Another target, other kinds or ignored columns, for a table that is already read."""

from dataclasses import replace

import numpy as np

from knn_desktop.engine.data.column import TIME_KINDS, Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.labels import as_number
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.files.options import ReadOptions, means_none
from knn_desktop.files.tables.scoring_roles import with_scoring_roles
from knn_desktop.files.tables.values.kinds import converted
from knn_desktop.files.tables.values.roles import ColumnProfile
from knn_desktop.project import Project
from knn_desktop.wording import log_notes, quoted


def with_roles(project: Project, options: ReadOptions) -> tuple[Project, list[str]]:
    """The project with the roles and kinds that the options name, and remarks on that."""
    dialect = options.sheet, options.separator, options.encoding, options.header, options.na_is_missing
    if any(choice is not None for choice in dialect) or options.transpose or options.missing:
        raise InputError(
            "A project's table is already read, so only its target, kinds and ignored columns can change."
        )
    data = project.data
    ignored = [data[name].name for name in options.ignore]
    if means_none(options.target, data.names):
        target = None
    elif isinstance(options.target, str):
        target = data[options.target].name
    else:
        target = None if data.target in ignored else data.target
    if target != data.target:
        data = with_target(data, target)
    remarks = []
    for name, kind in options.kinds.items():
        if kind == "id" and data[name].name == target:
            raise InputError(f"{quoted(name)} cannot be both an id and the target.")
        table, own = data.conventions, data.conventions.of(data[name].name)
        locale = ReadOptions(
            decimal=options.decimal or own.decimal or table.decimal,
            date_order=options.date_order or own.date_order or table.date_order,
        )
        column, remark = converted(data[name], kind, locale)
        data = data.with_column(name, column)
        remarks += [remark] if remark else []
    for name in ignored:
        data = data.with_column(name, replace(data[name], used=name == target))
    data = with_scoring_roles(data, options, guesses=False)
    data, log_remarks = with_log_scales(data, options)
    remarks += log_remarks
    if data is project.data:
        return project, remarks
    axes = project.axes.fitting(data)
    probe = project.probe if axes == project.axes and data.logs == project.data.logs else None
    return replace(project, data=data, axes=axes, view=None, probe=probe), remarks


def with_log_scales(data: Dataset, options: ReadOptions) -> tuple[Dataset, list[str]]:
    """The table with the logarithmic scales that the options name, and the rule for any values up to 0."""
    names = [name for name in options.log if not means_none(name, data.names)]
    data = data.with_logs([*names, *(data.logs if len(names) == len(options.log) else ())])
    return data, log_notes(data[name] for name in dict.fromkeys(names))


def with_target(data: Dataset, name: str | None, as_classes: bool | None = None) -> Dataset:
    """The table with another target. Without `as_classes`, few whole numbers become classes, as in a file."""
    if data.target_column is not None and data.target != name:
        data = data.with_column(data.target_column.name, _as_attribute(data.target_column))
    data = replace(data, target=None)
    if name is None:
        return data
    group, by_time = (None if role == data[name].name else role for role in (data.group, data.by_time))
    data = replace(data, group=group, by_time=by_time)
    return replace(data.with_column(name, _as_target(data[name], as_classes)), target=name)


def holds_whole_numbers(column: Column) -> bool:
    """Whether, as a target, it can be either classes or values."""
    if column.kind == "duration":
        return False
    if column.levels is None:
        numbers = column.values[:1000]
        numbers = numbers[~np.isnan(numbers)]
    else:
        numbers = np.array([*map(as_number, column.levels)])
    return bool(len(numbers) and (numbers % 1 == 0).all())


def _as_target(column: Column, as_classes: bool | None) -> Column:
    column = replace(column, used=True)
    if column.kind in TIME_KINDS and not as_classes:
        return column
    if column.kind in ("id", "text"):
        column = converted(column, "numeric" if column.levels is None else "nominal")[0]
    if ColumnProfile(column).has_classes if as_classes is None else as_classes:
        return column.with_levels()
    numbers, remark = converted(column, "numeric")
    if numbers.missing > column.missing:
        raise InputError(f"The target must stay classes, or it would lose some. {remark}")
    return numbers


def _as_attribute(target: Column) -> Column:
    """Returns the former target, as numbers again if it was classes only for being the target."""
    if target.kind == "nominal" and holds_whole_numbers(target):
        numbers = converted(target, "numeric")[0]
        return Column.of_numbers(numbers.name, numbers.values)
    return target
