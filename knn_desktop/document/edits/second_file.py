"""Edits to the queries: a second file, which the open table predicts."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from knn_desktop.document.document import Document
from knn_desktop.document.edits.dependents import relabeling_queries
from knn_desktop.document.history import SetFields
from knn_desktop.document.sources import Origin, SecondFile, require_lasting
from knn_desktop.document.view_fitting import wider_view
from knn_desktop.engine.data.column import NUMBER_KINDS, Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.files.options import ReadOptions, Source
from knn_desktop.files.tables.values.names import distinct_names
from knn_desktop.project import Project, View


def load_queries(document: Document, source: Source, options: ReadOptions, then: Callable[[], None]) -> None:
    """Reads a second file in a job, makes it the queries, and calls `then`."""
    data, origin, fitted = document.data, Origin(source, options), document.analysis.fitted

    def work(progress: Progress) -> tuple[SecondFile, Dataset, View | None]:
        file, queries = SecondFile.read(origin, data, progress)
        return file, queries, wider_view(fitted.projection, queries) if fitted else None

    def done(result: tuple[SecondFile, Dataset, View | None]) -> None:
        file, queries, view = result
        if _reading_depends_on(document.data) != _reading_depends_on(data):
            require_lasting(source)
            load_queries(document, source, options, then)
            return
        if isinstance(source, Path):
            document.writes.protect(source, "queries", file.stamp)
        if view is not None and fitted is document.analysis.fitted and document.project.view is not None:
            document.show(view=view)
        _set_queries(document, "Predict a file", file, queries)
        then()
        if file.warnings:
            document.notify(" ".join(file.warnings))

    document.jobs.start("queries", work, done, title=f"Reading {origin.name}")


def remove_queries(document: Document) -> None:
    _set_queries(document, "Remove queries", None, None)


def _set_queries(document: Document, step: str, file: SecondFile | None, queries: Dataset | None) -> None:
    document.do(step, SetFields({"queries": queries}), sources=replace(document.sources, second_file=file))


def queries_read_again(
    project: Project, file: SecondFile | None, data: Dataset, progress: Progress
) -> tuple[SecondFile | None, Dataset | None, str]:
    """Reads the queries for a table that has been read again. Also returns a remark if they are lost."""
    if project.queries is None or file is None:
        return file, project.queries, ""
    try:
        require_lasting(file.source)
        return *SecondFile.read(file, data, progress), ""
    except InputError as error:
        if _reading_depends_on(data) == _reading_depends_on(project.data):
            return file, project.queries, ""
        return None, None, f"{error} So its queries were removed; Undo brings them back."


def match_values(document: Document, matches: Mapping[str, Mapping[str, str]]) -> None:
    """Relabels the queries, as one step. `matches` has, by column, the table's level for each label."""
    project, edit = document.project, None
    for name, labels in matches.items():
        if labels and project.data.find(name) is not None:
            edit = relabeling_queries(project, project.data[name], labels)
            project = edit.apply(project)[0]
    if edit is not None:
        document.do("Match values", edit)


def _reading_depends_on(data: Dataset) -> object:
    return data.conventions, [(column.name, column.kind) for column in data.columns]


def can_predict(data: Dataset, other: Dataset) -> bool:
    """Whether a table that was read on its own has the attributes of this one."""
    if data.target is None or not len(data.labeled) or not data.attributes:
        return False
    if other.names != distinct_names([""] * len(other.columns)):
        names = ((column.name, *data.conventions.of(column.name).former_names) for column in data.attributes)
        return all(any(other.find(name) is not None for name in each) for each in names)
    # Without a header, only the number of columns and what they hold can tell.
    layouts = (data.columns, [column for column in data.columns if column.name != data.target])
    return data.names == distinct_names([""] * len(data.columns)) and any(
        len(layout) == len(other.columns) and all(map(_are_alike, layout, other.columns))
        for layout in layouts
    )


def _are_alike(column: Column, other: Column) -> bool:
    if column.kind == "id" or not other.known.any():
        return True
    if column.kind in NUMBER_KINDS:
        return other.levels in (None, ("0", "1"))
    return other.levels is None or not {*(column.levels or ())}.isdisjoint(other.levels)
