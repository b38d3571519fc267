"""Edits to the columns: names, kinds, weights, and the roles of target, group and time."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from knn_desktop.document.document import Document, usual_value
from knn_desktop.document.edits.dependents import fields_for, settings_for
from knn_desktop.document.edits.rereading import axes_for
from knn_desktop.document.history import Edit, SetColumn, SetFields, SetTable
from knn_desktop.document.view_fitting import NEW_PLANE
from knn_desktop.engine.data.column import NUMBER_KINDS, Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.labels import tidy
from knn_desktop.engine.evaluation.groups import why_unscorable
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.projection import Axes
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.tables.change_roles import with_target
from knn_desktop.files.tables.queries import with_levels_like
from knn_desktop.files.tables.scoring_roles import guessed_again, with_group
from knn_desktop.files.tables.values.kinds import converted
from knn_desktop.files.tables.values.names import distinct_names
from knn_desktop.project import ColumnKind, Project
from knn_desktop.wording import all_quoted, counted, log_notes, quoted


def typing_options(document: Document, name: str) -> ReadOptions:
    """Returns the options by which text typed or pasted into this column is read."""
    table = document.data.conventions
    own = table.of(name)
    return ReadOptions(
        decimal=own.decimal or table.decimal,
        date_order=own.date_order or table.date_order,
        missing=table.missing,
    )


def rename_column(document: Document, old: str, name: str) -> None:
    data, queries, name = document.data, document.project.queries, tidy(name)
    if not name or name == old:
        return
    if name.casefold() in (other.casefold() for other in data.names if other != old):
        raise InputError(f"There is already a column {quoted(name)}.")
    column, axes = replace(data[old], name=name), document.project.axes
    x, y = (name if axis == old else axis for axis in (axes.x, axes.y))
    if queries is not None:
        if queries.find(name) not in (None, queries.find(old)):
            # A column that only the queries have must not be taken for this one.
            spare = distinct_names([*queries.names, queries[name].name])[-1]
            queries = queries.with_column(name, replace(queries[name], name=spare))
        if queries.find(old) is not None:
            queries = queries.with_column(old, replace(queries[old], name=name))
    fields = fields_for(document.project, data.with_column(old, column), {old: name})
    del fields["data"]
    fields |= {"axes": replace(axes, x=x, y=y), "queries": queries}
    document.do("Rename attribute", SetColumn(old, column), SetFields(fields))


def use_column(document: Document, name: str, used: bool) -> None:
    """Uses or ignores a column. Using an id makes it an attribute."""
    column = document.data[name]
    if column.name == document.data.group:
        raise InputError(f"{quoted(name)} is the group, so it is no attribute. Choose another group first.")
    if used and column.kind == "id":
        set_kind(document, name, "numeric" if column.levels is None else "nominal")
    else:
        _replace(document, "Use attribute" if used else "Ignore attribute", replace(column, used=used))


def use_columns(document: Document, names: Collection[str], used: bool) -> None:
    """Uses or ignores these columns in one step. The target, the group and ids stay as they are."""
    changed = [replace(c, used=used) for c in _usable(document.data) if c.name in names and c.used != used]
    _replace_all(document, f"{'Use' if used else 'Ignore'} {counted(len(changed), 'attribute')}", changed)


def keep_only(document: Document, names: Collection[str]) -> None:
    """Uses these columns and ignores all the others, in one step."""
    usable = _usable(document.data)
    changed = [replace(c, used=c.name in names) for c in usable if c.used != (c.name in names)]
    kept = sum(column.name in names for column in usable)
    _replace_all(document, f"Keep only {counted(kept, 'attribute')}", changed)


def _usable(data: Dataset) -> list[Column]:
    return [
        column
        for column in data.columns
        if column.kind != "id" and column.name not in (data.target, data.group)
    ]


def set_log(document: Document, names: Iterable[str], is_log: bool) -> None:
    """Puts these columns on a logarithmic scale, or back on a linear one, in one step."""
    data = document.data
    changed = [data[name].with_log(is_log) for name in names if bool(data[name].log) != is_log]
    _replace_all(document, "Logarithmic scale" if is_log else "Linear scale", changed)
    if notes := log_notes(changed):
        more = f" The same rule holds for {counted(len(notes) - 1, 'other column')}." if notes[1:] else ""
        document.notify(notes[0] + more)


def set_kind(document: Document, name: str, kind: str) -> None:
    column, options = document.data[name], typing_options(document, name)
    if kind == column.kind:
        return
    if name == document.data.target and kind in ("id", "text", "date"):
        raise InputError(f"The target cannot be of the kind {kind}. Choose another target first.")

    queries = document.project.queries

    def work(_: Progress) -> tuple[Column, Dataset | None, str]:
        changed, remark = converted(column, kind, options)
        changed = replace(changed, used=column.used or column.kind == "id")
        if queries is None or queries.find(name) is None or kind not in NUMBER_KINDS:
            return changed, queries, remark
        own, other = _converted_like(queries[name], column, changed, options)
        return (
            changed,
            queries.with_column(name, own),
            f"{remark} Among the queries: {other}" if other else remark,
        )

    def done(result: tuple[Column, Dataset | None, str]) -> None:
        changed, followers, remark = result
        if document.project.queries is not queries:
            raise InputError("The queries changed in the meantime. Make that choice again.")
        _replace(document, "Change kind", changed, SetFields({"queries": followers}))
        if remark:
            document.notify(remark.strip())

    document.prepare(f"Changing {name}", work, done)


def _converted_like(
    column: Column, before: Column, after: Column, options: ReadOptions
) -> tuple[Column, str]:
    """Converts the queries' column as the table's went from `before` to `after`. Also returns a remark."""
    if column.levels is None and after.kind == "numeric":
        return replace(after, values=column.values), ""
    # A label that the table has becomes what it became there, whatever the queries alone would suggest.
    before = before.with_levels()
    column = with_levels_like(column, before)
    numbers = np.full(len(column.levels or ()), np.nan)
    numbers[before.values[before.known].astype(np.intp)] = after.values[before.known]
    values, remark = column.recoded(numbers), ""
    is_new = column.known & ~np.isin(column.values, before.values)
    if is_new.any():
        rest = Column.of_labels(column.name, column.take(is_new).texts())
        try:
            rest, remark = converted(rest, after.kind, options)
            values[is_new] = rest.values
        except InputError:
            remark = f"{all_quoted(rest.levels or ())} became missing."
    return replace(after, values=values), remark


def reorder_levels(document: Document, name: str, levels: Sequence[str]) -> None:
    """Reorders the levels. Of a binary column, the second is the one that is present."""
    _replace(document, "Reorder levels", document.data[name].reordered(levels))


def set_weight(document: Document, name: str, weight: float) -> None:
    settings = settings_for(document.project.settings, document.data, document.data)
    assert not isinstance(settings.weights, Sequence)
    settings = replace(settings, weights={**(settings.weights or {}), name: weight})
    check_attributes(document.data, settings)
    document.change_settings("Change weight", weights=settings.weights)


def set_target(document: Document, name: str | None, as_classes: bool | None = None) -> None:
    project, reading = document.project, document.reading
    # A saved project keeps the roles that it has.
    guesses = reading is not None and reading.project is None

    def work(progress: Progress) -> tuple[Dataset, dict[str, ColumnKind], Axes]:
        data, former_kinds = _with_target(project, name, as_classes)
        data = guessed_again(project.data, data) if guesses else data
        settings = settings_for(project.settings, project.data, data)
        check_attributes(data, settings)
        return data, former_kinds, axes_for(project, data, settings, progress)

    def done(result: tuple[Dataset, dict[str, ColumnKind], Axes]) -> None:
        data, former_kinds, axes = result
        fields = {**fields_for(document.project, data), "former_kinds": former_kinds, "axes": axes}
        document.do("Change target", SetFields(fields if axes == project.axes else {**fields, **NEW_PLANE}))
        document.set_brush(value=usual_value(document.data))

    document.prepare("Changing the target", work, done)


def set_group(document: Document, name: str | None) -> None:
    if name != document.data.group:
        _set_roles(document, "Change group", with_group(document.data, name))


def set_time(document: Document, name: str | None) -> None:
    """Has earlier rows, by this column, predict later ones in every score; or no longer, with None."""
    if name != document.data.by_time:
        _set_roles(document, "Change scheme", replace(document.data, by_time=name))


def _set_roles(document: Document, step: str, data: Dataset) -> None:
    if (problem := why_unscorable(data)) and not why_unscorable(document.data):
        raise InputError(problem)
    fields, axes = fields_for(document.project, data), document.project.axes
    check_attributes(data, fields["settings"])
    if axes.fitting(data) != axes.fitting(document.data):
        fields |= {"axes": axes.fitting(data), **NEW_PLANE}
    document.do(step, SetFields(fields))


def _with_target(
    project: Project, name: str | None, as_classes: bool | None
) -> tuple[Dataset, dict[str, ColumnKind]]:
    """Returns the table and its `former_kinds`. A column that returns to a role gets its kind back."""
    old, former = project.data, dict(project.former_kinds)
    data = with_target(old, name, as_classes)
    if data.target == old.target:
        return data, former
    moved = [each for each in (old.target, data.target) if each is not None]
    for each in moved:
        if (kind := former.pop(each, None)) and (as_classes is None or each != data.target):
            data = data.with_column(each, _restored(data[each], kind))
    back = with_target(data, old.target)
    return data, former | {
        each: _kind_of(old[each]) for each in moved if _kind_of(back[each]) != _kind_of(old[each])
    }


def _kind_of(column: Column) -> ColumnKind:
    return ColumnKind(column.kind, column.levels, column.used)


def _restored(column: Column, former: ColumnKind) -> Column:
    """Returns the column with its former kind, as far as its cells still allow."""
    if former.levels is not None:
        column = with_levels_like(column, Column(column.name, former.kind, np.empty(0), former.levels))
    else:
        with suppress(InputError):
            numbers, losses = converted(
                column, "numeric" if former.kind == "id" else former.kind, ReadOptions()
            )
            column = column if losses else replace(numbers, kind=former.kind)
    return replace(column, used=former.used)


def _replace(document: Document, step: str, column: Column, *more: Edit) -> None:
    fields = fields_for(document.project, document.data.with_column(column.name, column))
    check_attributes(fields.pop("data"), fields["settings"])
    document.do(step, SetColumn(column.name, column), SetFields(fields), *more)


def _replace_all(document: Document, step: str, columns: Iterable[Column]) -> None:
    if by_name := {column.name: column for column in columns}:
        data = replace(document.data, columns=tuple(by_name.get(c.name, c) for c in document.data.columns))
        fields = fields_for(document.project, data)
        check_attributes(fields.pop("data"), fields["settings"])
        document.do(step, SetTable(data), SetFields(fields))


def check_attributes(data: Dataset, settings: Settings) -> None:
    if not settings.weights_for(data).any():
        raise InputError("That would leave no attribute to measure distance by. Use another one first.")
