"""What a press, drag and release of the pointer does, the table of tools, and the keys that work them.

A gesture is a generator: it starts at the press, `yield` gives it each later position, and None is the
release. Closing it early takes its edits back.
"""

from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from knn_desktop.document.document import NO_ROWS, Document
from knn_desktop.document.edits import rows
from knn_desktop.figures.drawing import Drawing, Line
from knn_desktop.figures.scene import Scene
from knn_desktop.ui.canvas.pointer import Pointer
from knn_desktop.ui.canvas.strokes import Erase, Move, Spray, Stroke
from knn_desktop.ui.widgets.painting import ScreenFrame

Gesture = Generator[Drawing | None, Pointer | None, None]
"""Yields what to draw over the scene meanwhile."""
Key, Modifier = Qt.Key, Qt.KeyboardModifier
ARROWS = {Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, -1), Key.Key_Down: (0, 1)}
"""Right and down."""
CANVAS_KEYS = (*ARROWS, Key.Key_Return, Key.Key_Enter)
ARROW_STEP = 5
LEAP = 8
"""Steps at once, with Shift or in panning."""


def click_or(press: Pointer, click: Callable[[], None], drag: Callable[[], Gesture]) -> Gesture:
    """Calls `click` on release, or runs `drag` once the pointer has moved far enough."""
    while (now := (yield None)) is not None:
        if press.is_drag_to(now):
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
        moved = x + now.at[0] - press.at[0], y + now.at[1] - press.at[1]
        document.show(probe=press.snap(moved), pinned=True)


def apply_stroke(document: Document, name: str, stroke: Stroke, press: Pointer) -> Gesture:
    """Runs a stroke as one undo step. While the scene lags behind a large table, its edits are batched and
    only previewed."""
    now: Pointer | None = press
    with document.gesture(name):
        while now is not None:
            stroke.extend(now)
            if not document.analysis.is_behind:
                stroke.commit(document)
            now = yield stroke.preview() if document.analysis.is_behind else None
        stroke.commit(document)


def move_rows(document: Document, press: Pointer, row_id: int) -> Gesture:
    """Drags the selection if the row is in it, or else that row."""
    ids = document.selection if row_id in document.selection else np.array([row_id])
    # A scene that trails may lack a new row, or still show a deleted one.
    ids = document.data.present(press.projection.model.data.present(ids))
    return apply_stroke(document, "Move", Move(press, ids), press)


def lasso(document: Document, press: Pointer) -> Gesture:
    path = [press.at]
    while (now := (yield (Line(np.array([*path, path[0]]), dashed=True),))) is not None:
        path.append(now.at)
    caught = press.rows_inside(np.array(path))
    document.select(np.append(document.selection, caught) if press.extends else caught)


def spray(document: Document, press: Pointer) -> Gesture:
    return apply_stroke(document, "Spray", Spray(press), press)


def erase(document: Document, press: Pointer) -> Gesture:
    return apply_stroke(document, "Erase", Erase(press), press)


def add_or_move(document: Document, press: Pointer) -> Gesture:
    row_id = press.row_id()

    def click() -> None:
        if row_id is not None and not press.extends:
            document.select(np.array([row_id]))
            return
        document.select(NO_ROWS)
        x, y = np.array([press.snapped]).T
        rows.add_rows(document, press.projection.cells_at(*press.rounded(x, y), press.frame.unit))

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
    """Pins the probe or, on a table with more attributes than are drawn, selects the clicked row."""
    row_id = None if press.projection.is_whole else press.row_id()

    def pin() -> None:
        document.select(NO_ROWS)
        document.show(probe=press.snapped, pinned=True)

    def drag() -> Gesture:
        document.select(NO_ROWS)
        document.show(probe=press.at, pinned=True)  # the drag snaps it
        return drag_probe(document, press)

    return click_or(press, pin if row_id is None else lambda: document.select(np.array([row_id])), drag)


def remove_or_pan(document: Document, press: Pointer) -> Gesture:
    """Unpins the probe or deletes a row on a right click, and pans on a drag."""

    def click() -> None:
        if press.is_on(document.project.probe) and document.project.pinned:
            document.show(pinned=False)
        elif (row_id := press.row_id()) is not None:
            rows.delete_rows(document, np.array([row_id]))

    return click_or(press, click, lambda: pan(document, press))


def play(gesture: Gesture, *moves: Pointer) -> None:
    """Runs a gesture from the press, through these positions, to the release."""
    with suppress(StopIteration):
        for pointer in (None, *moves, None):
            gesture.send(pointer)


@dataclass(frozen=True)
class Tool:
    label: str
    key: str
    icon: str
    tip: str
    hint: str
    press: Callable[[Document, Pointer], Gesture]
    is_brush: bool = False
    """Whether it shows a circle, and keeps working while it is held still."""


TOOLS = {
    "add": Tool(
        "Add",
        "A",
        "plus-circle-outline",
        "Add and move points",
        "Click to add a point; drag one to move it; right-click to remove it.",
        add_or_move,
    ),
    "select": Tool(
        "Select",
        "S",
        "lasso",
        "Select points with a lasso",
        "Draw around points to select them; hold Shift to select more.",
        select_or_move,
    ),
    "spray": Tool(
        "Spray",
        "B",
        "spray",
        "Spray many points",
        "Hold and drag to spray points.",
        spray,
        is_brush=True,
    ),
    "erase": Tool(
        "Erase",
        "E",
        "eraser",
        "Erase points",
        "Drag over points to erase them.",
        erase,
        is_brush=True,
    ),
    "probe": Tool(
        "Probe",
        "P",
        "crosshairs",
        "See the neighbors and the vote anywhere",
        "Point anywhere to see its neighbors vote; click to pin the probe.",
        probe_or_pick,
    ),
}


def handle_key(document: Document, frame: ScreenFrame, scene: Scene, event: QKeyEvent) -> None:
    """Does what an arrow key or Enter does on the canvas. The probe is the keyboard's pointer."""
    probe = document.project.probe
    pointer_at = partial(Pointer, frame=frame, projection=scene.projection, grid=scene.grid)
    left, top = frame.to_screen(*probe) if probe else (frame.width / 2, frame.height / 2)
    if event.key() not in ARROWS:
        play(TOOLS[document.tool].press(document, pointer_at(left, top)))
        return
    stride = ARROW_STEP * (LEAP if event.modifiers() & Modifier.ShiftModifier else 1)
    # On a grid, a step is at least one cell.
    cells = ((step or 0) / unit for step, unit in zip(scene.grid.steps, frame.unit, strict=True))
    right, down = (max(stride, cell) * way for cell, way in zip(cells, ARROWS[Key(event.key())], strict=True))
    if event.modifiers() & Modifier.ControlModifier:
        document.show(view=frame.panned(*(-LEAP * stride * way for way in ARROWS[Key(event.key())])))
    elif len(document.selection) and document.tool == "select":
        gesture = move_rows(document, pointer_at(0, 0), int(document.selection[0]))
        play(gesture, pointer_at(right, down))
    else:
        document.show(probe=pointer_at(left + right, top + down).snapped, pinned=True)
