"""The map on screen: exact when that fits in a frame, else coarse at once and exact when at rest.

After that its lines are smoothed, by drawing it finer than the screen and averaging.
"""

import math
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QPainter

from knn_desktop.document.jobs import Jobs
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.engine.runtime.threads import on_one_core
from knn_desktop.figures.drawing import Line
from knn_desktop.figures.layers.map import MapLayer
from knn_desktop.ui.widgets.painting import ScreenFrame, as_image, paint_drawing, paint_image
from knn_desktop.ui.widgets.theme import Theme

BUDGET = 0.006
"""Seconds of a frame that a moving map may take."""
WAIT = 0.04
"""Seconds to wait for the exact map after a single change, rather than flicker through a coarse one."""
COARSE_WAIT = 0.002
"""A moving map that takes longer is made between frames, and so trails the points by one."""
DEBOUNCE_MS = 70
SLOW = 1.0
"""Seconds for an exact map that is worth a step on the way."""
MEDIUM, COARSEST = 4, 24
"""Device pixels across one pixel of the map."""
LINE_WIDTH = 0.9
"""In points."""
SMOOTH_AFTER_MS = 200
SMOOTH_SECONDS, SMOOTH_PIXELS = 3.0, 9e6
"""The most that smoothing may be expected to take, and to draw."""


@dataclass(frozen=True)
class MapRequest:
    layer: MapLayer
    frame: ScreenFrame
    theme: Theme


@dataclass(frozen=True)
class RenderedMap:
    request: MapRequest
    coarseness: float
    content: QImage | Line
    seconds: float


def render(request: MapRequest, coarseness: float, progress: Progress) -> RenderedMap:
    start = time.perf_counter()
    layer, grid = request.layer, request.frame.grid(coarseness)
    if layer.is_curve:
        content: QImage | Line = layer.curve(grid.x, grid.shape[1], progress)
    else:
        line = max(round(request.frame.density / coarseness * LINE_WIDTH), 1) if coarseness < 1 else 1
        pixels = layer.image(grid, request.theme.paper, request.theme.ink, progress, line)
        content = as_image(pixels, QImage.Format.Format_RGB32)
        if coarseness < 1:
            size = QSize(*request.frame.pixels[::-1])
            content = content.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
        content = content.flipped()
    return RenderedMap(request, coarseness, content, time.perf_counter() - start)


def render_coarse(request: MapRequest, coarseness: float, progress: Progress) -> RenderedMap:
    """Renders a coarse map, or the coarsest if a change has made this one too slow."""
    deadline = time.perf_counter() + WAIT

    def check_deadline(fraction: float) -> None:
        progress(fraction)
        if time.perf_counter() > deadline and fraction < 0.5:
            raise TimeoutError

    with on_one_core():  # the window's thread needs one too
        if coarseness < COARSEST:
            with suppress(TimeoutError):
                return render(request, coarseness, check_deadline)
        return render(request, COARSEST, progress)


class LiveMap(QObject):
    changed = Signal()

    def __init__(self, jobs: Jobs, key: str, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs, self._exact_key, self._coarse_key = jobs, f"{key} exact", f"{key} coarse"
        self._wanted: MapRequest | None = None
        self.picture: RenderedMap | None = None
        self._coarseness = 3.0
        self._exact_seconds = 0.0
        self._is_asking = False
        self._debounce = QTimer(self, singleShot=True, interval=DEBOUNCE_MS)
        self._debounce.timeout.connect(self._refine)
        self._rest = QTimer(self, singleShot=True, interval=SMOOTH_AFTER_MS)
        self._rest.timeout.connect(self._smooth)

    @property
    def is_exact(self) -> bool:
        if self._wanted is None or self.picture is None:
            return self._wanted is None
        return self.picture.request == self._wanted and self.picture.coarseness <= 1

    @property
    def is_final(self) -> bool:
        """Whether it is exact, and as smooth as it will be."""
        return self.is_exact and not self._rest.isActive() and not self._jobs.is_busy(self._exact_key)

    def forget(self) -> None:
        """Drops a map of other data or axes, which must not stand in for the next."""
        self._wanted = self.picture = None
        for key in (self._exact_key, self._coarse_key):
            self._jobs.cancel(key)

    def ask(self, request: MapRequest, in_motion: bool) -> None:
        """Starts the jobs for a new map. Called just before painting, so a burst of changes costs one map."""
        if request == self._wanted:
            return
        self._wanted, self._is_asking = request, True
        self._jobs.cancel(self._exact_key)
        is_moving = in_motion or self._debounce.isActive()
        if tries_exact := not is_moving and self._exact_seconds < WAIT:
            self._refine(WAIT)
        if not self.is_exact:
            if tries_exact:
                self._exact_seconds = math.inf  # until it ends, and tells
            work = partial(render_coarse, request, 1 if self._exact_seconds < BUDGET else self._coarseness)
            self._jobs.start(self._coarse_key, work, self._take_coarse, wait=COARSE_WAIT, preemptible=False)
        self._debounce.start()
        self._is_asking = False

    def paint(self, painter: QPainter, frame: ScreenFrame, theme: Theme) -> None:
        """Paints the latest map, wherever its view now lies."""
        if self.picture is None:
            return
        content, drawn = self.picture.content, self.picture.request.frame
        if isinstance(content, Line):
            paint_drawing(painter, (content,), frame, theme)
        else:
            paint_image(painter, content, drawn, frame)

    def _refine(self, wait: float = 0.0) -> None:
        """Starts the exact map. A slow one waits for the coarse map, and follows one of medium resolution."""
        request, shown = self._wanted, self.picture
        if request is None or self.is_exact:
            return
        if not wait and self._jobs.is_busy(self._coarse_key):
            self._debounce.start()
            return
        is_far = self._exact_seconds > SLOW and shown is not None and shown.coarseness > 2 * MEDIUM
        work = partial(render, request, MEDIUM if is_far else 1)
        self._jobs.start(self._exact_key, work, self._take_refined, title="Drawing the map", wait=wait)

    def _take_refined(self, picture: RenderedMap) -> None:
        self._show(picture)
        if picture.coarseness == 1:
            self._exact_seconds = picture.seconds
            self._rest.start()
        else:
            self._refine()

    def _smooth(self) -> None:
        request = self._wanted
        if request is None or not self.is_exact or not request.layer.has_lines:
            return
        most = min(SMOOTH_SECONDS / self._exact_seconds, SMOOTH_PIXELS / math.prod(request.frame.pixels))
        if (fineness := min(math.isqrt(int(most)), 3)) > 1:
            self._jobs.start(self._exact_key, partial(render, request, 1 / fineness), self._take_smooth)

    def _take_smooth(self, picture: RenderedMap) -> None:
        if picture.request == self._wanted:
            self.picture = picture
            self.changed.emit()

    def _take_coarse(self, picture: RenderedMap) -> None:
        if picture.coarseness == 1:
            self._take_refined(picture)
            return
        if self._exact_seconds < BUDGET:  # it was tried, and gave way
            self._exact_seconds = math.inf
        # The coarser a map, the more time it is allowed: no coarseness removes the fixed cost.
        factor = math.sqrt(picture.seconds / BUDGET * MEDIUM / max(picture.coarseness, 2))
        if not 0.85 < factor < 1.1:
            self._coarseness = min(max(picture.coarseness * factor, 1.5), COARSEST)
        self._show(picture)

    def _show(self, picture: RenderedMap) -> None:
        if self._wanted is not None and not self.is_exact:
            self.picture = picture
            if not self._is_asking:
                self.changed.emit()
