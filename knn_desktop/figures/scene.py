"""What a picture contains, decided once for the screen and for every export."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from knn_desktop.engine.knn.explanation import Explanation
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.projection import Projection
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.figures.axis import Axis, fitted_view, panel_view
from knn_desktop.figures.colors import ColorScale
from knn_desktop.figures.drawing import Drawing, Marks, Part, Symbol, resized
from knn_desktop.figures.layers import LAYERS, Overlays, draw_overlays, overlays_on
from knn_desktop.figures.layers.grid import NO_GRID, SquaredPaper
from knn_desktop.figures.layers.lengths import distance_to_row
from knn_desktop.figures.layers.map import MapLayer
from knn_desktop.figures.layers.probe import RING, links, probe_marks, ringed_rows, rings
from knn_desktop.figures.layers.queries import RIM, QueryPredictions
from knn_desktop.figures.layers.rows import DROPPED, HOLLOW, NOT_DRAWN, UNLABELED, Palette, table_marks
from knn_desktop.project import PANEL_NAMES, Layers, Project, View


class FittedProject:
    """A project's fitted models and the parts of its picture that only an edit changes.

    What is unchanged is taken over from `before`.
    """

    projection: Projection

    def __init__(self, project: Project, before: FittedProject | None = None) -> None:
        if before is not None and before.projection.model.data is project.data:
            whole = before.projection.model.with_settings(project.settings)
        else:
            whole, before = Predictor(project.data, project.settings), None
        self.projection = projection = Projection(whole, project.axes, before.projection if before else None)
        self.styles = project.styles
        if (
            before is not None
            and before.projection.map_model.data is projection.map_model.data
            and before.styles == self.styles
            and before.projection.model.settings.dropped == whole.settings.dropped
        ):
            self.palette: Palette = before.palette
            self.rows: Drawing = before.rows
        else:
            self.palette = Palette(project.data, project.styles)
            self.rows = table_marks(projection, self.palette)
        _ = whole.voting_rows, projection.map_model.voting_rows  # here, rather than in the window's thread
        self.class_sizes = project.data.class_sizes
        self.overlays = draw_overlays(projection, project.layers, project.styles, slow=False)
        self.x_axis = Axis.of(projection.x_column, projection.x)
        self.y_axis = Axis.of(projection.y_column, projection.y)

    @cached_property
    def map_colors(self) -> tuple[str, ...]:
        scale = self.palette.scale
        return (
            scale.colors
            if scale
            else tuple(self.styles[name].color for name in self.projection.map_model.class_names)
        )

    @cached_property
    def legend(self) -> tuple[tuple[str, Symbol], ...]:
        """The rows' legend. It has every class, with or without rows or a region."""
        data = self.projection.model.data
        entries = list(zip(data.class_names, self.palette.symbols, strict=False))
        if len(data.labeled) < len(data):
            entries.append(("unlabeled", UNLABELED))
        if self.projection.hollow.any():
            entries.append(("value missing", HOLLOW))
        if undrawn := len(data) - np.count_nonzero(self.projection.is_drawn):
            lacking = "value" if self.projection.has_one_attribute else "axis value"
            entries.append((f"{undrawn:,} not drawn: no {lacking}", NOT_DRAWN))
        if self.projection.model.settings.dropped:
            entries.append(("dropped, if faded", DROPPED))
        return tuple(entries)

    def draw_slow_overlays(self, layers: Layers, progress: Progress) -> Overlays:
        return draw_overlays(self.projection, layers, self.styles, True, progress)


@dataclass(frozen=True)
class ExplainedQuery:
    """A query with all its attributes, and its neighbors by all of them."""

    title: str
    at: tuple[float, float] | None
    """None if it is not drawn."""
    vote: Explanation


@dataclass(frozen=True, eq=False)
class Scene:
    """One picture. From the back: the map, `under`, the rows, `over`."""

    view: View
    x_axis: Axis
    y_axis: Axis
    map: MapLayer | None
    under: Drawing
    rows: Drawing
    over: Drawing
    legend: tuple[tuple[str, Symbol], ...]
    scale: ColorScale | None
    projection: Projection
    headline: str = ""
    """What to say with the picture: a step's name on one line, and its sentence on the next."""
    grid: SquaredPaper = NO_GRID
    """Its lines are the first of `under`."""
    vote: Explanation | None = None
    """At the probe, if that is drawn."""

    @classmethod
    def of(cls, project: Project, progress: Progress = no_progress) -> Scene:
        fitted = FittedProject(project)
        vote = None if project.probe is None else fitted.projection.explain(*project.probe)
        scene = cls.compose(project, fitted, vote, slow=fitted.draw_slow_overlays(project.layers, progress))
        if project.queries is not None:
            # As on the canvas, queries that the table can no longer predict are left out.
            with suppress(InputError):
                predicted = QueryPredictions.of(fitted.projection.model, project.queries, progress)
                scene = scene.with_queries(predicted.marks(fitted.projection, fitted.palette))
        return scene

    def with_queries(self, marks: Drawing) -> Scene:
        if not marks:
            return self
        x_axis, y_axis = self.x_axis, self.y_axis
        for part in marks:
            if isinstance(part, Marks):
                x_axis = x_axis.for_queries(self.projection.x_column, part.x)
                y_axis = y_axis.for_queries(self.projection.y_column, part.y)
        legend = (*self.legend, ("query, as predicted", RIM))
        return replace(self, x_axis=x_axis, y_axis=y_axis, over=(*marks, *self.over), legend=legend)

    @classmethod
    def compose(
        cls,
        project: Project,
        fitted: FittedProject,
        vote: Explanation | None = None,
        case: ExplainedQuery | None = None,
        slow: Overlays | None = None,
    ) -> Scene:
        """The scene from parts that are already worked out: `vote` is the one at the project's probe."""
        projection, palette = fitted.projection, fitted.palette
        view = project.view or fitted_view(projection, project.queries, project.probe)
        under: Drawing = ()
        over: Drawing = ()
        if case is not None:
            under = links(projection, palette, case.at, case.vote, dashed=True) if case.at else ()
            over = (rings(projection, ringed_rows(projection, case.vote), replace(RING, opacity=0.45)),)
        if project.probe is not None and vote is not None and project.layers.probe and projection.has_map:
            lines, marks = probe_marks(projection, palette, project.probe, vote, view)
            if project.layers.lengths and len(vote):
                farthest = int(vote.rows[vote.distances.argmax()])  # the first, of several
                marks = (*distance_to_row(projection, project.probe, farthest), *marks)
            under, over = (*under, *lines), (*over, *marks)
        legend, drawn = fitted.legend, fitted.overlays | (slow or {})
        behind: Drawing = ()
        in_front: Drawing = ()
        for name, overlay in overlays_on(project.layers).items():
            if (drawing := drawn.get(name)) is not None:
                legend += (overlay.key,) if overlay.key else ()
                if overlay.is_over_rows:
                    in_front += drawing
                else:
                    behind += drawing
        grid = SquaredPaper.of(projection, view) if project.layers.grid else NO_GRID
        layer = None
        if projection.has_map and len(projection.map_model.voting_rows):
            layer = MapLayer(
                projection.map_model, project.layers, fitted.map_colors, palette.scale, projection.is_curve
            )
        return cls(
            view,
            fitted.x_axis,
            fitted.y_axis,
            layer,
            (*grid.lines, *behind, *under),
            fitted.rows,
            (*in_front, *over),
            legend,
            palette.scale,
            projection,
            grid=grid,
            vote=vote if project.layers.probe else None,
        )


def with_every_mark(scene: Scene) -> Scene:
    """The scene with its view widened to all its marks, such as a probe beyond the rows."""
    view = scene.view
    for marks in (part for part in (*scene.rows, *scene.over) if isinstance(part, Marks)):
        view = view.holding(marks.x, marks.y)
    return replace(scene, view=view)


def without_answer(scene: Scene) -> Scene:
    # The legend of a figure must not list the lines and marks that are gone.
    gone = [layer.key for layer in LAYERS.values()]
    keys = tuple(key for key in scene.legend if key not in gone and key[1] != RIM)
    over = tuple(filter(_is_sight, scene.over))
    return replace(scene, map=None, vote=None, under=scene.grid.lines, over=over, legend=keys)


def _is_sight(part: Part) -> bool:
    return isinstance(part, Marks) and any(symbol.shape == "sight" for symbol in part.symbols)


def enlarged(scene: Scene, factor: float) -> Scene:
    drawings = scene.under, scene.rows, scene.over
    under, rows, over = (tuple(resized(part, factor) for part in drawing) for drawing in drawings)
    return replace(scene, under=under, rows=rows, over=over)


@dataclass(frozen=True, eq=False)
class Comparison:
    """Two to four settings on one table, side by side, with one view and one probe."""

    scenes: tuple[Scene, ...]

    @classmethod
    def of(cls, project: Project) -> Comparison:
        projections = [
            FittedProject(panel_project(project, panel)).projection for panel in range(len(project.panels))
        ]
        scenes = []
        for panel, projection in enumerate(projections):
            own = linked(panel_project(project, panel), projection, projections[project.panel])
            view = own.view and panel_view(own.view, projection, project.panels)
            scenes.append(Scene.of(replace(own, view=view)))
        return cls(tuple(scenes))

    @property
    def wording(self) -> tuple[str, list[str]]:
        return contrasted([scene.projection.model.settings for scene in self.scenes])


def panel_project(project: Project, panel: int) -> Project:
    """One panel, as a Project of its own."""
    return replace(project, settings=project.panels[panel], compared=(), panel=0)


def shares_coordinates(one: Projection, other: Projection) -> bool:
    """Whether a position means the same in both. Principal components differ with the scaling."""
    if not (one.axes.are_components and other.axes.are_components):
        return one.axes == other.axes
    return np.array_equal(one.x, other.x) and np.array_equal(one.y, other.y)


def linked(project: Project, projection: Projection, reference: Projection) -> Project:
    """The project, without its view and probe unless they mean the same as in the reference panel."""
    return project if shares_coordinates(projection, reference) else replace(project, view=None, probe=None)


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
