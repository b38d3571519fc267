"""The map on screen: exact when that fits in a frame, else coarse at once and exact when at rest."""

from __future__ import annotations

import math
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QImage, QPainter

from knn_desktop.document.jobs import Jobs
from knn_desktop.engine.errors import Progress
from knn_desktop.figures.drawing import Line
from knn_desktop.figures.map_layer import MapLayer
from knn_desktop.ui.canvas.painting import Frame, as_image, paint_drawing, paint_image
from knn_desktop.ui.theme import Theme

BUDGET = 0.006
"""Seconds of a frame that a moving map may take."""
PATIENCE = 0.04
"""Seconds to wait for the exact map after a single change, rather than flicker through a coarse one."""
DEBOUNCE_MS = 70
SLOW = 1.0
"""Seconds for an exact map that is worth a step on the way."""
MEDIUM, COARSEST = 4, 24
"""Device pixels across one pixel of the map."""


@dataclass(frozen=True)
class Request:
    layer: MapLayer
    frame: Frame
    theme: Theme


@dataclass(frozen=True)
class Picture:
    request: Request
    coarseness: float
    content: QImage | Line
    seconds: float


def render(request: Request, coarseness: float, progress: Progress) -> Picture:
    start = time.perf_counter()
    layer, grid = request.layer, request.frame.grid(coarseness)
    if layer.is_curve:
        content: QImage | Line = layer.curve(grid.x, grid.shape[1], progress)
    else:
        pixels = layer.image(grid, request.theme.paper, request.theme.ink, progress)
        content = as_image(pixels, QImage.Format.Format_RGB32).flipped()
    return Picture(request, coarseness, content, time.perf_counter() - start)


def render_coarse(request: Request, coarseness: float, progress: Progress) -> Picture:
    """Renders a coarse map, or the coarsest if a change has made this one too slow."""
    deadline = time.perf_counter() + PATIENCE

    def check_deadline(fraction: float) -> None:
        progress(fraction)
        if time.perf_counter() > deadline and fraction < 0.5:
            raise TimeoutError

    if coarseness < COARSEST:
        with suppress(TimeoutError):
            return render(request, coarseness, check_deadline)
    return render(request, COARSEST, progress)


class LiveMap(QObject):
    changed = Signal()

    def __init__(self, jobs: Jobs, lane: str, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs, self._exact_lane, self._coarse_lane = jobs, f"{lane} exact", f"{lane} coarse"
        self._wanted: Request | None = None
        self.picture: Picture | None = None
        self._coarseness = 3.0
        self._exact_seconds = 0.0
        self._is_asking = False
        self._debounce = QTimer(self, singleShot=True, interval=DEBOUNCE_MS)
        self._debounce.timeout.connect(self._refine)

    @property
    def is_exact(self) -> bool:
        if self._wanted is None or self.picture is None:
            return self._wanted is None
        return self.picture.request == self._wanted and self.picture.coarseness == 1

    def forget(self) -> None:
        """Drops a map of other data or axes, which must not stand in for the next."""
        self._wanted = self.picture = None
        for lane in (self._exact_lane, self._coarse_lane):
            self._jobs.cancel(lane)

    def ask(self, request: Request, in_motion: bool) -> None:
        """Starts the jobs for a new map. Called just before painting, so a burst of changes costs one map."""
        if request == self._wanted:
            return
        self._wanted, self._is_asking = request, True
        self._jobs.cancel(self._exact_lane)
        allowance = BUDGET if in_motion or self._debounce.isActive() else PATIENCE
        if tries_exact := self._exact_seconds < allowance:
            self._refine(PATIENCE)
        if not self.is_exact:
            if tries_exact:
                self._exact_seconds = math.inf  # until it ends, and tells
            work = partial(render_coarse, request, self._coarseness)
            self._jobs.start(self._coarse_lane, work, self._take_coarse, patience=BUDGET, yields=False)
        self._debounce.start()
        self._is_asking = False

    def paint(self, painter: QPainter, frame: Frame, theme: Theme) -> None:
        """Paints the latest map, wherever its view now lies."""
        if self.picture is None:
            return
        content, drawn = self.picture.content, self.picture.request.frame
        if isinstance(content, Line):
            paint_drawing(painter, (content,), frame, theme)
        else:
            paint_image(painter, content, drawn, frame)

    def _refine(self, patience: float = 0.0) -> None:
        """Starts the exact map. A slow one waits for the coarse map, and follows one of medium resolution."""
        request, shown = self._wanted, self.picture
        if request is None or self.is_exact:
            return
        if not patience and self._jobs.is_busy(self._coarse_lane):
            self._debounce.start()
            return
        is_far = self._exact_seconds > SLOW and shown is not None and shown.coarseness > 2 * MEDIUM
        work = partial(render, request, MEDIUM if is_far else 1)
        self._jobs.start(
            self._exact_lane, work, self._take_refined, title="Drawing the map", patience=patience
        )

    def _take_refined(self, picture: Picture) -> None:
        self._show(picture)
        if picture.coarseness == 1:
            self._exact_seconds = picture.seconds
        else:
            self._refine()

    def _take_coarse(self, picture: Picture) -> None:
        # The coarser a map, the more time it is allowed: no coarseness removes the fixed cost.
        factor = math.sqrt(picture.seconds / BUDGET * MEDIUM / max(picture.coarseness, 2))
        if not 0.85 < factor < 1.1:
            self._coarseness = min(max(picture.coarseness * factor, 1.5), COARSEST)
        self._show(picture)

    def _show(self, picture: Picture) -> None:
        if self._wanted is not None and not self.is_exact:
            self.picture = picture
            if not self._is_asking:
                self.changed.emit()
