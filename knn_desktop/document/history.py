"""The primitive edits that every tool is made of, each with its inverse, and the undo steps made of them."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from PySide6.QtGui import QUndoCommand

from knn_desktop.document.sources import Sources
from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.conventions import Conventions
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.runtime.arrays import Floats, Ints, ascending
from knn_desktop.project import ClassStyle, Project


class Edit:
    """A primitive change of a Project."""

    changes_table: ClassVar[bool] = True

    def apply(self, project: Project) -> tuple[Project, Edit]:
        """Returns the changed Project, and the edit that takes the change back."""
        raise NotImplementedError

    def covers(self, other: Edit) -> bool:
        """Whether this edit overwrites all that the other wrote, so that a gesture need keep only one."""
        return False


@dataclass(frozen=True, eq=False)
class InsertRows(Edit):
    ids: Ints
    cells: Floats
    """(rows, columns)."""

    def apply(self, project: Project) -> tuple[Project, Edit]:
        return replace(project, data=project.data.with_rows(self.ids, self.cells)), DeleteRows(self.ids)


@dataclass(frozen=True, eq=False)
class DeleteRows(Edit):
    ids: Ints

    def apply(self, project: Project) -> tuple[Project, Edit]:
        data = project.data
        rows = ascending(data.rows_of(self.ids))
        # Keeping the table as it was takes no time, and here not much more room than its rows would.
        is_most = len(rows) > len(data) / 4
        inverse = SetTable(data) if is_most else InsertRows(data.ids[rows], data.cells(rows))
        return replace(project, data=data.without_rows(rows)), inverse


@dataclass(frozen=True, eq=False)
class SetCells(Edit):
    ids: Ints
    cells: Mapping[str, Floats]
    """By column name."""

    def apply(self, project: Project) -> tuple[Project, Edit]:
        data, rows = project.data, project.data.rows_of(self.ids)
        before = {name: data[name].values[rows] for name in self.cells}
        return replace(project, data=data.with_block(rows, self.cells)), SetCells(self.ids, before)

    def covers(self, other: Edit) -> bool:
        return (
            isinstance(other, SetCells) and other.ids is self.ids and other.cells.keys() == self.cells.keys()
        )


@dataclass(frozen=True, eq=False)
class SetColumn(Edit):
    """Replaces the named column. The new one may have another name."""

    name: str
    column: Column
    styles: Mapping[str, ClassStyle] | None = None

    def apply(self, project: Project) -> tuple[Project, Edit]:
        data = project.data.with_column(self.name, self.column)
        changed = replace(project, data=data, styles=project.styles if self.styles is None else self.styles)
        return changed, SetColumn(self.column.name, project.data[self.name], project.styles)


@dataclass(frozen=True, eq=False)
class SetTable(Edit):
    """Replaces the whole table. Columns that stay are shared, not copied."""

    data: Dataset

    def apply(self, project: Project) -> tuple[Project, Edit]:
        return replace(project, data=self.data), SetTable(project.data)

    def covers(self, other: Edit) -> bool:
        return isinstance(other, SetTable)


@dataclass(frozen=True, eq=False)
class SetFields(Edit):
    """Replaces small fields of the Project, such as its settings or styles."""

    changes_table = False
    fields: Mapping[str, Any]

    def apply(self, project: Project) -> tuple[Project, Edit]:
        return replace(project, **self.fields), SetFields(
            {name: getattr(project, name) for name in self.fields}
        )

    def covers(self, other: Edit) -> bool:
        return isinstance(other, SetFields) and other.fields.keys() == self.fields.keys()


@dataclass(frozen=True, eq=False)
class SetQueries(Edit):
    """Replaces the queries, and with them the conventions by which a later file is read."""

    changes_table = False
    queries: Dataset | None
    conventions: Conventions

    def apply(self, project: Project) -> tuple[Project, Edit]:
        changed = replace(project, data=project.data.with_conventions(self.conventions), queries=self.queries)
        return changed, SetQueries(project.queries, project.data.conventions)


MERGE_SECONDS = 0.6
"""Seconds within which changes to one setting, as from a held key, are one step."""


class Step(QUndoCommand):
    """One entry in the history. It holds the edits that undo it or, once undone, that redo it."""

    def __init__(
        self, name: str, apply: Callable[[Step, Iterable[Edit], Sources | None], None], joins: bool = False
    ) -> None:
        """`apply` changes the document, and has the step record the inverse of each edit."""
        super().__init__(name)
        self.edits: list[Edit] = []
        self.sources: Sources | None = None
        """Those to restore with the edits, if it changes them."""
        self.revision: object = None
        """Stands for the table after this step, if the step replaces it in any way."""
        self._apply, self._joins, self._is_applied, self._time = apply, joins, True, time.monotonic()

    @property
    def changes_table(self) -> bool:
        """Whether it edits the table, as choosing a target or reading it again does not."""
        return any(edit.changes_table for edit in self.edits)

    def record(self, inverses: Iterable[Edit]) -> None:
        for inverse in inverses:
            if not (self.edits and self.edits[-1].covers(inverse)):
                self.edits.append(inverse)

    def undo(self) -> None:
        self._is_applied = False
        self._reverse()

    def redo(self) -> None:
        if not self._is_applied:
            self._is_applied = True
            self._reverse()

    def id(self) -> int:
        return 1 if self._joins else -1

    def mergeWith(self, other: QUndoCommand) -> bool:
        assert isinstance(other, Step)
        if other.text() != self.text() or other._time - self._time > MERGE_SECONDS:
            return False
        self._time, self.revision = other._time, other.revision or self.revision
        self.record(other.edits)
        return True

    def _reverse(self) -> None:
        edits, sources, self.edits, self.sources = self.edits, self.sources, [], None
        self._apply(self, reversed(edits), sources)
