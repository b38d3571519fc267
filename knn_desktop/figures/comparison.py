"""Two to four settings on one table, side by side, with one view and one probe."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.engine.plane import Plane
from knn_desktop.engine.settings import Settings
from knn_desktop.figures.scene import Scene, Subject
from knn_desktop.project import PANEL_NAMES, Project


@dataclass(frozen=True, eq=False)
class Comparison:
    scenes: tuple[Scene, ...]

    @classmethod
    def of(cls, project: Project) -> Comparison:
        planes = [Subject(panel_project(project, panel)).plane for panel in range(len(project.panels))]
        return cls(
            tuple(
                Scene.of(linked(panel_project(project, panel), plane, planes[project.panel]))
                for panel, plane in enumerate(planes)
            )
        )

    @property
    def wording(self) -> tuple[str, list[str]]:
        return contrasted([scene.plane.whole.settings for scene in self.scenes])


def panel_project(project: Project, panel: int) -> Project:
    """One panel, as a Project of its own."""
    return replace(project, settings=project.panels[panel], compared=(), panel=0)


def shares_coordinates(one: Plane, other: Plane) -> bool:
    """Whether a position means the same in both. Principal components differ with the scaling."""
    if not (one.axes.are_components and other.axes.are_components):
        return one.axes == other.axes
    return np.array_equal(one.x, other.x) and np.array_equal(one.y, other.y)


def linked(project: Project, plane: Plane, reference: Plane) -> Project:
    """The project, without its view and probe unless they mean the same as in the reference panel."""
    return project if shares_coordinates(plane, reference) else replace(project, view=None, probe=None)


def contrasted(panels: Sequence[Settings]) -> tuple[str, list[str]]:
    """What all the settings share, and for each a title that says how it differs."""
    parts = [replace(settings, dropped=None).describe().split(", ") for settings in panels]
    shared = [part for part in parts[0] if all(part in others for others in parts)]
    titles = []
    for name, settings, own in zip(PANEL_NAMES, panels, parts, strict=False):
        different = [part for part in own if part not in shared]
        if not settings.degree and any(other.degree for other in panels):
            different.append("degree 0")
        if any(other.dropped for other in panels):
            different.append(
                f"{len(settings.dropped.ids):,} rows dropped" if settings.dropped else "all rows"
            )
        titles.append(f"{name}: {', '.join(different or own[:1])}")
    return ", ".join(shared), titles
