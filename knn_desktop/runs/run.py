"""A run: a procedure told in frames, each a plain Scene with a headline."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import ClassVar

import numpy as np

from knn_desktop.engine.data.dataset import NO_TARGET
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.projection import Projection
from knn_desktop.engine.runtime.arrays import Ints
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.figures.drawing import Drawing, Marks
from knn_desktop.figures.export.animation import Animation
from knn_desktop.figures.layers import overlays_on
from knn_desktop.figures.layers.rows import row_label, row_marks
from knn_desktop.figures.scene import FittedProject, Scene
from knn_desktop.project import Project, View
from knn_desktop.wording import shown

FADED = 0.22
"""The opacity of the rows that take no part in a step."""


class Run(ABC):
    """Immutable. Making one does the work that all frames share; a frame is made when it is asked for."""

    label: ClassVar[str]
    about: ClassVar[str]
    seconds: ClassVar[float]
    """How long a frame shows when the run is played."""
    uses_probe: ClassVar[bool] = False
    answer_index = 0
    """The first frame that gives the probe's answer away."""

    def __init__(self, project: Project, fitted: FittedProject, progress: Progress = no_progress) -> None:
        if refusal := self.refusal(fitted.projection):
            raise InputError(refusal)
        self.project, self.fitted, self.projection = project, fitted, fitted.projection
        plain = replace(project.layers, **dict.fromkeys(overlays_on(project.layers), False))
        self.background = Scene.compose(replace(project, layers=plain, probe=None), fitted)
        """The rows and the map, without the probe or overlays."""
        self.length = self.prepare(progress)

    @classmethod
    def refusal(cls, projection: Projection) -> str:
        """Why the run does not suit the table; nothing if it does."""
        if projection.model.data.target is None:
            return NO_TARGET
        return "" if len(projection.model.voting_rows) > 1 else "A run needs at least two labeled rows."

    @abstractmethod
    def prepare(self, progress: Progress) -> int:
        """Does the shared work, and returns the number of frames."""

    @abstractmethod
    def frame(self, index: int, progress: Progress = no_progress) -> Scene:
        """Returns a frame, counted from 0."""

    def animation(self, view: View | None = None, shown: int = 0) -> Animation:
        """The frames for export, with their own views or all with this one."""

        def frame(index: int, progress: Progress) -> Scene:
            scene = self.frame(index, progress)
            return replace(scene, view=view or scene.view)

        return Animation(self.length, self.seconds, frame, shown)

    def marks(self, rows: Ints) -> Drawing:
        """These rows alone."""
        projection, palette = self.projection, self.fitted.palette
        rows = rows[projection.is_drawn[rows]]
        positions = projection.x[rows], projection.y[rows], projection.hollow[rows]
        return row_marks(*positions, palette.symbols, palette.of_rows[rows])

    def singled_out(self, rows: Ints) -> Drawing:
        """All the rows, with the others faded."""
        faded = (
            replace(part, symbols=tuple(replace(symbol, opacity=FADED) for symbol in part.symbols))
            if isinstance(part, Marks)
            else part
            for part in self.background.rows
        )
        marks = (part for part in self.marks(rows) if isinstance(part, Marks))
        return *faded, *marks

    def mapped_by(self, model: Predictor | None) -> Scene:
        """The background with another model's map, or with none."""
        layer = self.background.map
        return replace(self.background, map=replace(layer, model=model) if layer and model else None)

    def row_name(self, row: int) -> str:
        """The name that the plot shows, or else such as "row 7"."""
        name = shown(row_label(self.project.data, row))
        return f"row {name}" if name.isdecimal() else name


def spread_out(last: int, most: int) -> list[int]:
    """1 to `last`; if those are more than `most`, the first half of that many and then ever wider steps."""
    if last <= most:
        return list(range(1, last + 1))
    first = most // 2
    return sorted(
        {*range(1, first), *np.rint(np.geomspace(first, last, most - first + 1)).astype(int).tolist()}
    )
