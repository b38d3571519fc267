"""Projects and figures for programs and notebooks. See docs/python.md."""

import os
import warnings
from dataclasses import dataclass
from pathlib import Path

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.figure_options import FigureOptions
from knn_desktop.figures.export import export_figure, format_of, render_figure
from knn_desktop.figures.scene import Comparison, Scene
from knn_desktop.files.projects import is_project
from knn_desktop.files.projects.archive import read_project, write_project
from knn_desktop.files.tables.read import naming
from knn_desktop.project import Project

SHOWN_PIXELS = 800


def open_project(path: str | os.PathLike[str]) -> Project:
    """Returns a .knn file's project. `Model(project.data, project.settings)` predicts as its window does."""
    with naming(file := Path(path)):
        if file.stat() and not is_project(file):
            raise InputError("This is no project. Use read_table for a table.")
        return read_project(file)


def save_project(subject: Project | Predictor | Dataset, path: str | os.PathLike[str]) -> None:
    """Writes a .knn file, which the window opens."""
    format_of(path, ("knn",))
    write_project(_as_project(subject), path)


@dataclass(frozen=True, repr=False)
class Plot:
    """A figure that shows itself in a notebook."""

    picture: Scene | Comparison
    options: FigureOptions

    def __repr__(self) -> str:
        return "<Plot: show it in a notebook, or save it>"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a PNG, SVG or PDF, as the name's ending says."""
        for note in export_figure(self.picture, path, self.options):
            warnings.warn(note, stacklevel=2)

    def _repr_png_(self) -> bytes:
        return render_figure(self.picture, "png", self.options, preview_width=SHOWN_PIXELS).content


def plot(subject: Project | Predictor | Dataset, options: FigureOptions | None = None) -> Plot:
    """Returns the map of a project as it was left, or that of a model or a table on its best axes."""
    project = _as_project(subject)
    return Plot(Comparison.of(project) if project.compared else Scene.of(project), options or project.figure)


def _as_project(subject: Project | Predictor | Dataset) -> Project:
    if isinstance(subject, Predictor):
        return Project.of(subject.data, subject.settings)
    if isinstance(subject, Dataset):
        return Project.of(subject)
    if not isinstance(subject, Project):
        raise InputError(f"Give a Project, a Model or a Dataset, not a {type(subject).__name__}.")
    return subject
