"""The few changes that every tool is made of. Applying one gives the edit that takes it back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints
from knn_desktop.engine.column import Column
from knn_desktop.project import ClassStyle, Project


class Edit:
    changes_table: ClassVar[bool] = True

    def apply(self, project: Project) -> tuple[Project, Edit]:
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
        rows = np.sort(data.rows_of(self.ids))
        return replace(project, data=data.without_rows(rows)), InsertRows(data.ids[rows], data.cells(rows))


@dataclass(frozen=True, eq=False)
class SetCells(Edit):
    ids: Ints
    cells: Mapping[str, Floats]
    """By column."""

    def apply(self, project: Project) -> tuple[Project, Edit]:
        data, rows = project.data, project.data.rows_of(self.ids)
        before = {name: data[name].values[rows] for name in self.cells}
        for name, values in self.cells.items():
            data = data.with_cells(name, rows, values)
        return replace(project, data=data), SetCells(self.ids, before)

    def covers(self, other: Edit) -> bool:
        return (
            isinstance(other, SetCells) and other.ids is self.ids and other.cells.keys() == self.cells.keys()
        )


@dataclass(frozen=True, eq=False)
class SetColumn(Edit):
    """Replaces the named column. Its weight and its axis follow a new name."""

    name: str
    column: Column
    styles: Mapping[str, ClassStyle] | None = None

    def apply(self, project: Project) -> tuple[Project, Edit]:
        def renamed(name: Any) -> Any:
            return self.column.name if name == self.name else name

        settings, axes = project.settings, project.axes
        if self.column.name != self.name:
            settings = settings.with_column_renamed(self.name, self.column.name)
        changed = replace(
            project,
            data=project.data.with_column(self.name, self.column),
            settings=settings,
            compared=tuple(s.with_column_renamed(self.name, self.column.name) for s in project.compared)
            if self.column.name != self.name
            else project.compared,
            axes=replace(axes, x=renamed(axes.x), y=renamed(axes.y)),
            styles=project.styles if self.styles is None else self.styles,
        )
        return changed, SetColumn(self.column.name, project.data[self.name], project.styles)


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
