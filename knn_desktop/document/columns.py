"""What the user can do to columns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from knn_desktop.document.document import Document, usual_value
from knn_desktop.document.edits import Edit, SetColumn, SetFields
from knn_desktop.document.kinds import converted
from knn_desktop.document.origin import axes_for
from knn_desktop.document.viewing import NEW_PLANE
from knn_desktop.engine.column import Column
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.errors import InputError, Progress
from knn_desktop.engine.labels import tidy
from knn_desktop.engine.settings import Settings
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.project_roles import with_target
from knn_desktop.files.wording import quoted
from knn_desktop.project import Project

PATIENCE = 0.05


def customs_of(document: Document, name: str = "") -> ReadOptions:
    """How text typed into the table, or into this column of it, is read."""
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
    edits: list[Edit] = [SetColumn(old, replace(data[old], name=name))]
    if queries is not None and queries.find(old) is not None:
        edits.append(SetFields({"queries": queries.with_column(old, replace(queries[old], name=name))}))
    document.do("Rename attribute", *edits)


def use_column(document: Document, name: str, used: bool) -> None:
    """Using an id makes it an attribute."""
    column = document.data[name]
    if used and column.kind == "id":
        set_kind(document, name, "numeric" if column.levels is None else "nominal")
    else:
        _replace(document, "Use attribute" if used else "Ignore attribute", replace(column, used=used))


def set_kind(document: Document, name: str, kind: str) -> None:
    column, customs = document.data[name], customs_of(document)
    if kind == column.kind:
        return
    if name == document.data.target and kind in ("id", "text", "date"):
        raise InputError(f"The target cannot be of the kind {kind}. Choose another target first.")

    def done(result: tuple[Column, str]) -> None:
        _replace(document, "Change kind", replace(result[0], used=column.used or column.kind == "id"))
        if result[1]:
            document.notify(result[1])

    in_background(document, f"Changing {name}", lambda _: converted(column, kind, customs), done)


def reorder_levels(document: Document, name: str, levels: Sequence[str]) -> None:
    """For a binary column, the second level is the one that is present."""
    _replace(document, "Reorder levels", document.data[name].reordered(levels))


def set_weight(document: Document, name: str, weight: float) -> None:
    settings = _with_named_weights(document.project)
    assert not isinstance(settings.weights, Sequence)
    settings = replace(settings, weights={**(settings.weights or {}), name: weight})
    _check_attributes(document.data, settings)
    document.change_settings("Change weight", weights=settings.weights)


def set_target(document: Document, name: str | None, as_classes: bool | None = None) -> None:
    project, original = document.project, document.reading.data if document.reading else None
    settings = _with_named_weights(project)

    def work(progress: Progress) -> dict[str, Any]:
        data = with_target(project.data, name, as_classes, original)
        _check_attributes(data, settings)
        axes = axes_for(project, data, settings, progress)
        return {"data": data, "axes": axes, "styles": {}}

    def done(fields: dict[str, Any]) -> None:
        if fields["axes"] != project.axes:
            fields |= NEW_PLANE
        document.do("Change target", SetFields({**fields, "settings": _with_named_weights(document.project)}))
        document.set_brush(value=usual_value(document.data))

    in_background(document, "Changing the target", work, done)


def in_background(
    document: Document, title: str, work: Callable[[Progress], Any], done: Callable[[Any], None]
) -> None:
    """For an edit that takes work to prepare, and holds only for the table as it is now."""
    data = document.data

    def finish(result: object) -> None:
        with document.refusals():
            if document.data is not data:
                raise InputError("The table changed in the meantime. Make that choice again.")
            done(result)

    document.jobs.start("columns", work, finish, title=title, patience=PATIENCE)


def _replace(document: Document, step: str, column: Column) -> None:
    settings = _with_named_weights(document.project)
    _check_attributes(document.data.with_column(column.name, column), settings)
    document.do(step, SetFields({"settings": settings}), SetColumn(column.name, column))


def _with_named_weights(project: Project) -> Settings:
    """Weights by position would shift when an attribute comes or goes."""
    settings = project.settings
    if settings.weights is None or isinstance(settings.weights, Mapping):
        return settings
    return replace(settings, weights=settings.weights_by_name(project.data))


def _check_attributes(data: Dataset, settings: Settings) -> None:
    if not settings.weights_for(data).any():
        raise InputError("That would leave no attribute to measure distance by. Use another one first.")
