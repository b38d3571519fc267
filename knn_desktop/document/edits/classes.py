"""Edits to the classes. A `level` is an index into the table's class names."""

from dataclasses import replace
from itertools import count

from knn_desktop.document.document import Document
from knn_desktop.document.edits.dependents import following_class, relabeling_queries
from knn_desktop.document.history import DeleteRows, SetColumn, SetFields
from knn_desktop.engine.data.column import FLAG_KINDS, Column
from knn_desktop.engine.data.labels import folded, tidy
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.wording import counted


def add_class(document: Document) -> None:
    target, names = _target(document), document.data.class_names
    taken = set(map(folded, names))
    name = next(name for number in count(len(names) + 1) if (name := f"class {number}") not in taken)
    with document.refusals():
        document.do(
            "Add class", SetColumn(target.name, replace(_any_number_of_levels(target), levels=(*names, name)))
        )
        document.set_brush(level=len(names))


def rename_class(document: Document, level: int, name: str) -> None:
    target, names, name = _target(document), list(document.data.class_names), tidy(name)
    old = names.pop(level)
    if not name or name == old:
        return
    with document.refusals():
        if folded(name) in map(folded, names):
            raise InputError(
                f"There is already a class “{name}”. To merge two, select the rows and relabel them."
            )
        names.insert(level, name)
        styles = {name if key == old else key: style for key, style in document.project.styles.items()}
        target = replace(target, levels=tuple(names))
        for_queries = relabeling_queries(document.project, target, {old: name})
        for_settings = following_class(document.project, old, name)
        document.do("Rename class", SetColumn(target.name, target, styles), for_queries, for_settings)


def recolor_class(document: Document, level: int, color: str) -> None:
    name, styles = document.data.class_names[level], document.project.styles
    document.do("Recolor class", SetFields({"styles": {**styles, name: replace(styles[name], color=color)}}))


def remove_class(document: Document, level: int) -> None:
    """Removes the class and its rows."""
    target, names = _target(document), list(document.data.class_names)
    name, members = names.pop(level), target.values == level
    rest = _any_number_of_levels(target).take(~members).reordered(names)
    edits = DeleteRows(document.data.ids[members]), SetColumn(target.name, rest)
    document.do("Remove class", *edits, following_class(document.project, name, None))
    if rows := int(members.sum()):
        document.notify(f"Removed “{name}” and its {counted(rows, 'row')}. Undo brings them back.")


def _target(document: Document) -> Column:
    target = document.data.target_column
    assert target is not None
    return target


def _any_number_of_levels(column: Column) -> Column:
    return replace(column, kind="nominal") if column.kind in FLAG_KINDS else column
