"""A second file, predicted by the open table."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from knn_desktop.document.edits import Edit, SetFields
from knn_desktop.document.following import relabeling_queries
from knn_desktop.engine.column import NUMBER_KINDS, Column
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.errors import InputError, Progress
from knn_desktop.files.atomic import Stamp, stamp_of
from knn_desktop.files.names import distinct_names
from knn_desktop.files.options import ReadOptions, Source, Switch
from knn_desktop.files.reading import read
from knn_desktop.files.wording import quoted
from knn_desktop.project import Project

if TYPE_CHECKING:
    from knn_desktop.document.document import Document


@dataclass(frozen=True, eq=False)
class SecondFile:
    """Where a Project's queries came from, and how they were read."""

    source: Source
    options: ReadOptions
    """What the user chose for this file."""
    like: Dataset
    """The table as it was then."""
    stamp: Stamp
    switches: tuple[Switch, ...]
    warnings: tuple[str, ...]
    """Other than the notes of the switches."""

    @classmethod
    def read(
        cls, source: Source, options: ReadOptions, like: Dataset, progress: Progress
    ) -> tuple[SecondFile, Dataset]:
        options = replace(options, target=..., ignore=(), kinds={})
        stamp, reading = _stamp(source), read(source, replace(options, like=like), progress)
        # The notes on the queries would go stale with the next edit, so Forecasting keeps its own.
        queries = replace(reading.data, notes=())
        switches = {switch.note: switch for switch in reading.switches if switch.note in reading.warnings}
        warnings = tuple(note for note in reading.warnings if note not in switches)
        return cls(source, options, like, stamp, tuple(switches.values()), warnings), queries

    @property
    def name(self) -> str:
        return name_of(self.source)

    @property
    def as_read(self) -> tuple[Source, ReadOptions] | None:
        """What gives the same rows again; None if the file has changed or is gone."""
        is_same = not isinstance(self.source, Path) or (
            os.path.isfile(self.source) and _stamp(self.source) == self.stamp
        )
        return (self.source, replace(self.options, like=self.like)) if is_same else None


@dataclass(frozen=True, eq=False)
class SetSecondFile(Edit):
    """Lets the queries' source follow them through undo."""

    changes_table = False
    document: Document
    file: SecondFile | None

    def apply(self, project: Project) -> tuple[Project, Edit]:
        return project, SetSecondFile(self.document, self.document.analysis.queries.swap_file(self.file))


def setting_queries(document: Document, file: SecondFile | None, queries: Dataset | None) -> list[Edit]:
    return [SetSecondFile(document, file), SetFields({"queries": queries})]


def load_queries(document: Document, source: Source, options: ReadOptions, then: Callable[[], None]) -> None:
    data = document.data

    def done(result: tuple[SecondFile, Dataset]) -> None:
        file, queries = result
        if _reading_depends_on(document.data) != _reading_depends_on(data):
            require_lasting(source)
            load_queries(document, source, options, then)
            return
        if isinstance(source, Path):
            document.writes.protect(source, "queries", file.stamp)
        document.do("Predict a file", *setting_queries(document, file, queries))
        then()
        if file.warnings:
            document.notify(" ".join(file.warnings))

    def finish(result: tuple[SecondFile, Dataset]) -> None:
        with document.refusals():
            done(result)

    title = f"Reading {name_of(source)}"
    document.jobs.start(
        "queries", lambda progress: SecondFile.read(source, options, data, progress), finish, title=title
    )


def queries_read_again(
    project: Project, file: SecondFile | None, data: Dataset, progress: Progress
) -> tuple[SecondFile | None, Dataset | None, str]:
    """The Project's queries for its table as it has been read again, and a remark if they are lost."""
    if project.queries is None or file is None:
        return file, project.queries, ""
    try:
        require_lasting(file.source)
        return *SecondFile.read(file.source, file.options, data, progress), ""
    except InputError as error:
        if _reading_depends_on(data) == _reading_depends_on(project.data):
            return file, project.queries, ""
        return None, None, f"{error} So its queries were removed; Undo brings them back."


def match_values(document: Document, matches: Mapping[str, Mapping[str, str]]) -> None:
    """As one step. `matches` has, by column, the table's level for each of the queries' labels."""
    project, edit = document.project, None
    for name, labels in matches.items():
        if labels and project.data.find(name) is not None:
            edit = relabeling_queries(project, project.data[name], labels)
            project = edit.apply(project)[0]
    if edit is not None:
        document.do("Match values", edit)


def name_of(source: Source) -> str:
    return source.name if isinstance(source, Path) else "Pasted cells"


def require_lasting(source: Source) -> None:
    """Reading a pipe a second time would wait forever."""
    if isinstance(source, Path) and not os.path.isfile(source):
        raise InputError(f"{quoted(source.name)} is no longer there to be read again.")


def _reading_depends_on(data: Dataset) -> object:
    return data.conventions, [(column.name, column.kind) for column in data.columns]


def _stamp(source: Source) -> Stamp:
    return stamp_of(source) if isinstance(source, Path) else None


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
