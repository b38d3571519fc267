"""When a new plane needs a new view. An edit to the rows never does."""

from dataclasses import replace
from typing import Any

from knn_desktop.engine.plane import Plane
from knn_desktop.figures.axis import fitted_view
from knn_desktop.project import Project

NEW_PLANE: dict[str, Any] = {"view": None, "probe": None, "pinned": False}
"""The fields of a Project that mean nothing on other axes."""


def with_view_for(project: Project, plane: Plane, before: Plane | None) -> Project:
    """Returns the Project with a view fitted to the plane, if the one for `before` does not suit it."""
    if before is not None and _coordinates(before) != _coordinates(plane):
        project = replace(project, **NEW_PLANE)
    is_rescaled = before is not None and _scales(before) != _scales(plane)
    is_shared = bool(project.compared) and not plane.axes.are_components
    if project.view is None or (is_rescaled and not is_shared):
        return replace(project, view=fitted_view(plane, project.queries))
    return project


def _coordinates(plane: Plane) -> object:
    """Returns what the axes show. Columns go by position, so that renaming one changes nothing."""
    if plane.axes.are_components:
        return None
    return [
        (plane.whole.data.find(c.name), c.kind == "date", c.levels is None)
        for c in (plane.x_column, plane.y_column)
    ]


def _scales(plane: Plane) -> object:
    """Returns what, short of an edit to the rows, changes the right view of them."""
    settings, data = plane.whole.settings, plane.whole.data
    if not plane.axes.are_components:
        return settings.scaling_in_use
    kinds = [column.kind for column in data.attributes]
    return settings.scaling_in_use, settings.weights_for(data).tolist(), kinds, settings.learned_space
