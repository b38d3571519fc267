"""When a new plane needs a new view. An edit to the rows never does."""

from dataclasses import replace
from typing import Any

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.projection import Projection
from knn_desktop.figures.axis import fitted_view, has_equal_units, panel_view
from knn_desktop.project import Project, View

NEW_PLANE: dict[str, Any] = {"view": None, "probe": None, "pinned": False}
"""The fields of a Project that mean nothing on other axes."""


def with_view_for(project: Project, projection: Projection, before: Projection | None) -> Project:
    """Returns the Project with a view fitted to the plane, if the one for `before` does not suit it."""
    if before is not None and _coordinates(before) != _coordinates(projection):
        project = replace(project, **NEW_PLANE)
    is_rescaled = before is not None and _scales(before) != _scales(projection)
    is_shared = bool(project.compared) and not projection.axes.are_components
    view = project.view
    if view is None or (is_rescaled and not is_shared):
        view = shared_view(project, projection)
    elif before is not None and has_equal_units(projection) and not has_equal_units(before):
        view = replace(view, aspect=1.0)
    view = panel_view(view, projection, project.panels)
    return project if view == project.view else replace(project, view=view)


def shared_view(project: Project, projection: Projection) -> View:
    """Returns the fitted view. It is not stretched if any compared panel is unscaled."""
    view = fitted_view(projection, project.queries, project.probe if project.pinned else None)
    if view.aspect is None and any(has_equal_units(projection, each) for each in project.compared):
        view = replace(view, aspect=1.0)
    return panel_view(view, projection, project.panels)


def wider_view(projection: Projection, queries: Dataset) -> View | None:
    """Returns the view of the rows and the queries; None if that of the rows alone is the same."""
    view = fitted_view(projection, queries)
    return None if view == fitted_view(projection) else view


def _coordinates(projection: Projection) -> object:
    """Returns what the axes show. Columns go by position, so that renaming one changes nothing."""
    if projection.axes.are_components:
        return projection.model.data.find(projection.y_column.name)  # after Auto, y can be an attribute
    return [
        (projection.model.data.find(c.name), c.kind == "date", c.levels is None, c.log)
        for c in (projection.x_column, projection.y_column)
    ]


def _scales(projection: Projection) -> object:
    """Returns what, short of an edit to the rows, changes the right view of them."""
    settings, data = projection.model.settings, projection.model.data
    if not projection.axes.are_components:
        return settings.scaling_in_use
    kinds = [(column.kind, column.log) for column in data.attributes]
    return settings.scaling_in_use, settings.weights_for(data).tolist(), kinds, settings.learned_space
