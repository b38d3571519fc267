"""Large sets of marks on screen. Each is stamped in a job, and its last image stands in meanwhile."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TypeGuard

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage, QPainter

from knn_desktop.document.jobs import Jobs
from knn_desktop.engine.errors import Progress
from knn_desktop.figures.cloud import cloud_image
from knn_desktop.figures.drawing import MOST_SYMBOLS, Drawing, Marks
from knn_desktop.ui.canvas.frame import Frame
from knn_desktop.ui.canvas.painting import as_image, in_view, paint_drawing, paint_image
from knn_desktop.ui.theme import Theme

PATIENCE = 0.003


@dataclass(frozen=True)
class Request:
    marks: Marks
    frame: Frame
    theme: Theme


@dataclass(frozen=True)
class Cloud:
    request: Request
    content: QImage | Marks
    """The marks in view, if they are few enough to draw one by one."""


def stamp(request: Request, progress: Progress) -> Cloud:
    marks, frame = request.marks, request.frame
    left, top, shown = in_view(marks, frame, 0)
    if len(left) <= MOST_SYMBOLS:
        return Cloud(request, Marks(marks.x[shown], marks.y[shown], marks.symbols, marks.which[shown]))
    columns, rows, which = left * frame.density, top * frame.density, marks.which[shown]
    pixels = cloud_image(columns, rows, which, marks.symbols, frame.pixels, frame.density, request.theme.ink)
    image = as_image(pixels, QImage.Format.Format_ARGB32)
    return Cloud(request, image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied))


class LiveClouds(QObject):
    """Clouds go by their order in the drawing, so that an edited one follows the one before it."""

    changed = Signal()

    def __init__(self, jobs: Jobs, lane: str, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs, self._lane = jobs, lane
        self._wanted: list[Request] = []
        self._clouds: dict[int, Cloud] = {}
        self._is_asking = False

    def forget(self) -> None:
        self._keep(0)

    def ask(self, drawing: Drawing, frame: Frame, theme: Theme) -> None:
        requests = [Request(part, frame, theme) for part in drawing if _is_cloud(part)]
        self._keep(len(requests))
        before, self._wanted, self._is_asking = self._wanted, requests, True
        for place, request in enumerate(requests):
            if [request] != before[place : place + 1]:
                work, done = partial(stamp, request), partial(self._take, place)
                self._jobs.start(f"{self._lane} cloud {place}", work, done, patience=PATIENCE, yields=False)
        self._is_asking = False

    def paint(self, painter: QPainter, drawing: Drawing, frame: Frame, theme: Theme) -> None:
        """The whole drawing, with its clouds as they stand."""
        clouds = (self._clouds.get(place) for place in range(len(drawing)))
        for part in drawing:
            if not _is_cloud(part):
                paint_drawing(painter, (part,), frame, theme)
            elif (cloud := next(clouds)) is None:
                continue
            elif isinstance(cloud.content, Marks):
                paint_drawing(painter, (cloud.content,), frame, theme)
            else:
                paint_image(painter, cloud.content, cloud.request.frame, frame)

    def _keep(self, count: int) -> None:
        for place in range(count, len(self._wanted)):
            self._jobs.cancel(f"{self._lane} cloud {place}")
            self._clouds.pop(place, None)
        del self._wanted[count:]

    def _take(self, place: int, cloud: Cloud) -> None:
        self._clouds[place] = cloud
        if not self._is_asking:
            self.changed.emit()


def _is_cloud(part: object) -> TypeGuard[Marks]:
    return isinstance(part, Marks) and len(part.x) > MOST_SYMBOLS
