"""What a press, drag and release of the pointer does.

A gesture is a generator: it starts at the press, `yield` gives it each later position, and None is the
release. Closing it early takes its edits back.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Generator
from contextlib import suppress

import numpy as np

from knn_desktop.document import rows
from knn_desktop.document.document import NO_ROWS, Document
from knn_desktop.document.edits import SetCells
from knn_desktop.engine.arrays import Floats
from knn_desktop.figures.drawing import Drawing, Line
from knn_desktop.ui.canvas.pointer import BRUSH_RADIUS, Pointer

Gesture = Generator[Drawing | None, Pointer | None, None]
"""Yields what to draw over the scene meanwhile."""
SPRAY_SPACING = 7
"""Points of travel for each row sprayed."""


def click_or(press: Pointer, click: Callable[[], None], drag: Callable[[], Gesture]) -> Gesture:
    """A press is a click until it strays."""
    while (now := (yield None)) is not None:
        if press.strays_to(now):
            gesture = drag()
            try:
                next(gesture)
                while True:
                    now = yield gesture.send(now)
            except StopIteration:
                return
            finally:
                gesture.close()
    click()


def pan(document: Document, press: Pointer) -> Gesture:
    while (now := (yield None)) is not None:
        document.show(view=press.frame.panned(now.left - press.left, now.top - press.top))


def drag_probe(document: Document, press: Pointer) -> Gesture:
    x, y = document.project.probe or press.at
    while (now := (yield None)) is not None:
        document.show(probe=(x + now.at[0] - press.at[0], y + now.at[1] - press.at[1]), pinned=True)


def move_rows(document: Document, press: Pointer, row_id: int) -> Gesture:
    """The selection if the row is in it, else that row."""
    plane = press.plane
    ids = document.selection if row_id in document.selection else np.array([row_id])
    places = plane.whole.data.rows_of(ids)
    x, y = plane.x[places], plane.y[places]
    with document.gesture("Move"):
        while (now := (yield None)) is not None:
            right, up = now.tidy(np.array(now.at[0] - press.at[0]), np.array(now.at[1] - press.at[1]))
            document.do("Move", SetCells(ids, plane.cells_at(_shifted(x, right), _shifted(y, up))))


def lasso(document: Document, press: Pointer) -> Gesture:
    path = [press.at]
    while (now := (yield (Line(np.array([*path, path[0]]), dashed=True),))) is not None:
        path.append(now.at)
    caught = press.rows_inside(np.array(path))
    document.select(np.append(document.selection, caught) if press.extends else caught)


def spray(document: Document, press: Pointer) -> Gesture:
    random = np.random.default_rng()
    before = press
    now: Pointer | None = press
    with document.gesture("Spray"):
        while now is not None:
            travel = math.hypot(now.left - before.left, now.top - before.top)
            if now is before or travel == 0 or travel >= SPRAY_SPACING:
                along = random.random(max(int(travel / SPRAY_SPACING), 1))
                reach = BRUSH_RADIUS * np.sqrt(random.random(len(along)))
                offsets = reach * np.exp(2j * np.pi * random.random(len(along)))
                left = now.left + along * (before.left - now.left) + offsets.real
                top = now.top + along * (before.top - now.top) + offsets.imag
                rows.add_rows(document, now.plane.cells_at(*now.tidy(*now.frame.to_plane(left, top))))
                before = now
            now = yield None


def erase(document: Document, press: Pointer) -> Gesture:
    before = press
    now: Pointer | None = press
    with document.gesture("Erase"):
        while now is not None:
            rows.delete_rows(document, now.rows_swept_from(before))
            before, now = now, (yield None)


def add_or_move(document: Document, press: Pointer) -> Gesture:
    row_id = press.row_id()

    def click() -> None:
        if row_id is not None and not press.extends:
            document.select(np.array([row_id]))
            return
        document.select(NO_ROWS)
        add_at(document, press)

    return click_or(
        press, click, lambda: pan(document, press) if row_id is None else move_rows(document, press, row_id)
    )


def select_or_move(document: Document, press: Pointer) -> Gesture:
    row_id = press.row_id()
    under = NO_ROWS if row_id is None else np.array([row_id])

    def click() -> None:
        document.select(np.setxor1d(document.selection, under) if press.extends else under)

    def drag() -> Gesture:
        return (
            lasso(document, press) if row_id is None or press.extends else move_rows(document, press, row_id)
        )

    return click_or(press, click, drag)


def probe_or_pick(document: Document, press: Pointer) -> Gesture:
    """On a table with more attributes than are drawn, a click on a row asks about that row."""
    row_id = None if press.plane.is_whole else press.row_id()

    def pin() -> None:
        document.select(NO_ROWS)
        document.show(probe=press.at, pinned=True)

    def drag() -> Gesture:
        pin()
        return drag_probe(document, press)

    return click_or(press, pin if row_id is None else lambda: document.select(np.array([row_id])), drag)


def remove_or_pan(document: Document, press: Pointer) -> Gesture:
    """The right button."""

    def click() -> None:
        if press.is_on(document.project.probe) and document.project.pinned:
            document.show(pinned=False)
        elif (row_id := press.row_id()) is not None:
            rows.delete_rows(document, np.array([row_id]))

    return click_or(press, click, lambda: pan(document, press))


def add_at(document: Document, pointer: Pointer) -> None:
    x, y = pointer.at
    rows.add_rows(document, pointer.plane.cells_at(*pointer.tidy(np.array([x]), np.array([y]))))


def _shifted(values: Floats, shift: Floats) -> Floats:
    """Without the stray last digits of a binary sum, which would show in the table and in saved files."""
    moved = values + shift
    size = max(np.abs(moved).max(), np.abs(values).max())
    return moved.round(14 - math.ceil(math.log10(size))) if 1e-7 < size < 1e13 else moved


def play(gesture: Gesture, *moves: Pointer) -> None:
    """From the press, through these positions, to the release."""
    with suppress(StopIteration):
        for pointer in (None, *moves, None):
            gesture.send(pointer)
