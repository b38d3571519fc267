"""The edits that a moving pointer builds up."""

import math
from typing import Protocol

import numpy as np

from knn_desktop.document.document import NO_ROWS, Document
from knn_desktop.document.edits import rows
from knn_desktop.document.history import SetCells
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.figures.drawing import Drawing, Marks, Symbol
from knn_desktop.ui.canvas.pointer import BRUSH_RADIUS, Pointer

SPRAY_SPACING = 7
"""Points of travel for each row sprayed."""
PREVIEW_SYMBOL = Symbol("circle", None, 0.7)


class Stroke(Protocol):
    def extend(self, now: Pointer) -> None: ...

    def commit(self, document: Document) -> None:
        """Applies what has built up since the last time."""

    def preview(self) -> Drawing:
        """A stand-in for what the scene does not show yet."""


class Move:
    def __init__(self, press: Pointer, ids: Ints) -> None:
        self._press, self._ids = press, ids
        indices = press.projection.model.data.rows_of(ids)
        self._start = self._now = self._committed = press.projection.x[indices], press.projection.y[indices]

    def extend(self, now: Pointer) -> None:
        if now is not self._press and len(self._ids):
            right, up = now.rounded(*np.subtract(now.at, self._press.at)[:, None])
            if any(self._press.grid.steps):
                right, up = self._snapped(right, up)
            self._now = _shifted(self._start[0], right), _shifted(self._start[1], up)

    def _snapped(self, right: Floats, up: Floats) -> Floats:
        """The shift that puts the grabbed row on the grid. The others keep their places around it."""
        press = self._press
        left, top = press.frame.to_screen(*self._start)
        grabbed = np.hypot(left - press.left, top - press.top).argmin()
        x, y = self._start[0][grabbed], self._start[1][grabbed]
        return np.subtract(press.grid.snap((x + right[0], y + up[0])), (x, y))[:, None]

    def commit(self, document: Document) -> None:
        if self._now is not self._committed:
            self._committed = self._now
            cells = self._press.projection.cells_at(*self._now, self._press.frame.unit)
            document.do("Move", SetCells(self._ids, cells))

    def preview(self) -> Drawing:
        return (Marks.alike(*self._now, PREVIEW_SYMBOL),)


class Spray:
    def __init__(self, press: Pointer) -> None:
        self._last, self._random = press, np.random.default_rng()
        self._spots, self._committed = np.empty((2, 0)), 0

    def extend(self, now: Pointer) -> None:
        """Sprays along the way to `now`, or at it if the pointer is held still."""
        back = complex(self._last.left - now.left, self._last.top - now.top)
        if 0 < abs(back) < SPRAY_SPACING:
            return
        along, area, turn = self._random.random((3, max(int(abs(back) / SPRAY_SPACING), 1)))
        offsets = along * back + BRUSH_RADIUS * np.sqrt(area) * np.exp(2j * np.pi * turn)
        spots = now.rounded(*now.frame.to_plane(now.left + offsets.real, now.top + offsets.imag))
        self._last, self._spots = now, np.hstack([self._spots, spots])

    def commit(self, document: Document) -> None:
        x, y = self._spots[:, self._committed :]
        self._committed += len(x)
        if len(x):
            rows.add_rows(document, self._last.projection.cells_at(x, y, self._last.frame.unit))

    def preview(self) -> Drawing:
        return (Marks.alike(self._spots[0], self._spots[1], PREVIEW_SYMBOL),)


class Erase:
    def __init__(self, press: Pointer) -> None:
        self._last, self._swept = press, NO_ROWS

    def extend(self, now: Pointer) -> None:
        self._last, self._swept = now, np.union1d(self._swept, now.rows_swept_from(self._last))

    def commit(self, document: Document) -> None:
        swept, self._swept = self._swept, NO_ROWS
        rows.delete_rows(document, swept)

    def preview(self) -> Drawing:
        return ()


def _shifted(values: Floats, shift: Floats) -> Floats:
    """Returns the sum, rounded so that no stray binary digits show in the table or in saved files."""
    moved = values + shift
    size = max(np.abs(moved).max(), np.abs(values).max())
    return moved.round(14 - math.ceil(math.log10(size))) if 1e-7 < size < 1e13 else moved
