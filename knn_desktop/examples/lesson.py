"""A lesson whose pages hold whole projects, and the single file that it is saved as."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from knn_desktop.engine.evaluation.schemes import SCHEMES
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.files.projects.archive import read_archive, write_archive
from knn_desktop.files.projects.checks import check_project
from knn_desktop.files.projects.schema import CorruptProject
from knn_desktop.files.tables.read import naming
from knn_desktop.project import Project
from knn_desktop.reports.experiments import EXPERIMENTS
from knn_desktop.runs import RUNS


@dataclass(frozen=True)
class LessonPage:
    """A project, its text, and how the window is set up for it. An empty choice means none."""

    project: Project
    heading: str = ""
    text: str = ""
    """Markdown, with facts in braces."""
    hide_answer: bool = False
    sliders: bool = False
    """Whether the attribute weights are on sliders over the picture."""
    list_rows: bool = False
    """Whether the table is shown over the picture."""
    tool: str = ""
    tab: str = ""
    fill: bool = False
    """Whether the tab takes the canvas's room."""
    experiment: str = ""
    panes: tuple[str, ...] = ()
    """The titles of the Evaluation tab's pages to show."""
    scheme: str = ""
    run: str = ""
    frame: int = 1
    select: tuple[int, ...] = ()
    """Rows, counted from 1."""

    def __post_init__(self) -> None:
        check_choice("experiment", self.experiment, EXPERIMENTS)
        check_choice("scheme", self.scheme, SCHEMES)
        check_choice("run", self.run, RUNS)
        if self.frame < 1:
            raise InputError("“frame” counts from 1.")
        if not all(1 <= row <= len(self.project.data) for row in self.select):
            raise InputError(f"“select” takes rows from 1 to {len(self.project.data)}.")


@dataclass(frozen=True)
class Lesson:
    title: str = ""
    pages: tuple[LessonPage, ...] = ()


def check_choice(key: str, choice: str, choices: Collection[str]) -> None:
    if choice and choice not in choices:
        raise InputError(f"There is no {key} “{choice}”. Choose from {', '.join(choices)}.")


def write_lesson(lesson: Lesson, path: str | os.PathLike[str], progress: Progress = no_progress) -> None:
    write_archive(lesson, "lesson", _check, path, progress)


def read_lesson(path: Path, progress: Progress = no_progress) -> Lesson:
    with naming(path):
        return read_archive(Lesson, "lesson", _check, path, progress)[1]


def _check(lesson: Lesson) -> None:
    if not lesson.pages:
        raise CorruptProject("it has no page")
    for page in lesson.pages:
        check_project(page.project)
