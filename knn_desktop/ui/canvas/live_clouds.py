"""Large sets of marks or lines on screen. Each is drawn in a job, and its last image stands in meanwhile."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage, QPainter

from knn_desktop.document.derived.value import Derived
from knn_desktop.document.jobs import Jobs
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.figures.drawing import MOST_SYMBOLS, Drawing, Line, Marks, cloud_image
from knn_desktop.ui.widgets.painting import (
    ScreenFrame,
    as_image,
    clear_image,
    in_view,
    paint_drawing,
    paint_image,
)
from knn_desktop.ui.widgets.theme import Theme

WAIT = 0.003
MOST_LINE_POINTS = 10_000
"""Lines of one style with more points than this do not fit in a frame."""


@dataclass(frozen=True)
class CloudRequest:
    parts: Drawing
    """One Marks, or many Lines."""
    frame: ScreenFrame
    theme: Theme


@dataclass(frozen=True)
class Cloud:
    request: CloudRequest
    content: QImage | Marks
    """The marks in view, if they are few enough to draw one by one."""


def render_cloud(request: CloudRequest, progress: Progress) -> Cloud:
    first = request.parts[0]
    return Cloud(
        request,
        _rasterize_marks(first, request) if isinstance(first, Marks) else _rasterize_lines(request, progress),
    )


def _rasterize_marks(marks: Marks, request: CloudRequest) -> QImage | Marks:
    frame = request.frame
    left, top, shown = in_view(marks, frame, 0)
    if len(left) <= MOST_SYMBOLS:
        return Marks(marks.x[shown], marks.y[shown], marks.symbols, marks.which[shown])
    columns, rows, which = left * frame.density, top * frame.density, marks.which[shown]
    pixels = cloud_image(columns, rows, which, marks.symbols, frame.pixels, frame.density, request.theme.ink)
    image = as_image(pixels, QImage.Format.Format_ARGB32)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def _rasterize_lines(request: CloudRequest, progress: Progress) -> QImage:
    image = clear_image(request.frame)
    with QPainter(image) as painter:
        for index, line in enumerate(request.parts):
            progress(index / len(request.parts))
            paint_drawing(painter, (line,), request.frame, request.theme)
    return image


class LiveClouds(QObject):
    changed = Signal()

    def __init__(self, jobs: Jobs, key: str, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs, self._key = jobs, key
        self._runs: list[tuple[str, Drawing]] = []
        self._clouds: dict[str, Derived[Cloud]] = {}
        self._is_asking = False

    def forget(self) -> None:
        self._runs = []
        self._want({})

    def ask(self, drawing: Drawing, frame: ScreenFrame, theme: Theme) -> None:
        """Starts a job for each cloud that has changed. Called just before painting."""
        self._runs, self._is_asking = list(_named_runs(drawing)), True
        self._want({name: CloudRequest(parts, frame, theme) for name, parts in self._runs if name})
        self._is_asking = False

    def paint(self, painter: QPainter, frame: ScreenFrame, theme: Theme) -> None:
        """Paints the whole drawing, with the latest image of each cloud."""
        for name, parts in self._runs:
            if not name:
                paint_drawing(painter, parts, frame, theme)
            elif (cloud := self._clouds[name].value) is None:
                continue
            elif isinstance(cloud.content, Marks):
                paint_drawing(painter, (cloud.content,), frame, theme)
            else:
                paint_image(painter, cloud.content, cloud.request.frame, frame)

    def _want(self, requests: dict[str, CloudRequest]) -> None:
        for name in self._clouds.keys() - requests.keys():
            self._clouds[name].clear()
        for name, request in requests.items():
            if name not in self._clouds:
                self._clouds[name] = Derived(self._jobs, f"{self._key} {name}", self._announce)
            self._clouds[name].request(request, partial(render_cloud, request), wait=WAIT, preemptible=False)

    def _announce(self) -> None:
        if not self._is_asking:
            self.changed.emit()


def _named_runs(drawing: Drawing) -> Iterator[tuple[str, Drawing]]:
    """Splits the drawing into runs. Only a cloud has a name, such as "Marks 2", which lasts between
    frames."""
    counts: Counter[str] = Counter()
    for _, run in groupby(drawing, _style):
        parts = tuple(run)
        kind = type(parts[0]).__name__
        counts[kind] += (is_cloud := _is_cloud(parts))
        yield f"{kind} {counts[kind]}" if is_cloud else "", parts


def _style(part: object) -> object:
    return (part.color, part.width, part.dashed, part.opacity) if isinstance(part, Line) else object()


def _is_cloud(parts: Drawing) -> bool:
    if isinstance(parts[0], Marks):
        return len(parts[0].x) > MOST_SYMBOLS
    return sum(len(part.points) for part in parts if isinstance(part, Line)) > MOST_LINE_POINTS
