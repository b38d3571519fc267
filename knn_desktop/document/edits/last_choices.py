"""The choices that were tried on a table, apart from its rows, and the edit that restores them."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from knn_desktop.document.document import Document, usual_value
from knn_desktop.document.edits.dependents import fields_for
from knn_desktop.document.edits.second_file import load_queries
from knn_desktop.document.history import SetFields
from knn_desktop.document.view_fitting import NEW_PLANE
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.projection import Axes
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.figure_options import FigureOptions
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.tables.change_roles import with_target
from knn_desktop.files.tables.scoring_roles import guessed_again, with_group
from knn_desktop.project import Layers


@dataclass(frozen=True)
class Choices:
    """What closing a table drops without a question."""

    target: str | None
    has_classes: bool
    panels: tuple[Settings, ...]
    panel: int
    axes: Axes
    layers: Layers
    figure: FigureOptions
    second_file: str | None
    """Its path."""
    group: str | None = None
    by_time: str | None = None

    @classmethod
    def of(cls, document: Document) -> Self:
        project, data, second = document.project, document.data, document.second_file
        path = str(second.source.absolute()) if second and isinstance(second.source, Path) else None
        panels = tuple(replace(settings, lesson=None) for settings in project.panels)
        looks = project.axes, project.layers, project.figure
        roles = data.group, data.by_time
        return cls(data.target, data.has_classes, panels, project.panel, *looks, path, *roles)


def restore_choices(document: Document, choices: Choices) -> None:
    """Applies the choices as one step, and then reads the second file. A target that is gone is refused."""
    before, panels = document.data, list(choices.panels)
    is_same = (before.target, before.has_classes) == (choices.target, choices.has_classes)

    def work(_: Progress) -> Dataset:
        data = before
        if not is_same:
            data = guessed_again(before, with_target(before, choices.target, choices.has_classes))
        if (data.group, data.by_time) == (choices.group, choices.by_time):
            return data
        return with_group(replace(data, by_time=choices.by_time), choices.group)

    def done(data: Dataset) -> None:
        fields = {
            **fields_for(document.project, data),
            "settings": panels.pop(choices.panel),
            "compared": tuple(panels),
            "panel": choices.panel,
            "axes": choices.axes.fitting(data),
            "layers": choices.layers,
            "figure": choices.figure,
            **NEW_PLANE,
        }
        document.do("Restore choices", SetFields(fields))
        document.set_brush(value=usual_value(data))
        if choices.second_file is not None:
            load_queries(document, Path(choices.second_file), ReadOptions(), lambda: None)

    document.prepare("Restoring", work, done)
