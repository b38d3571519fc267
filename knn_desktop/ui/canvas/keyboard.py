"""What the arrow keys and Enter do on the canvas. The probe is the keyboard's pointer."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from knn_desktop.document.document import Document
from knn_desktop.figures.scene import Scene
from knn_desktop.ui.canvas import gestures
from knn_desktop.ui.canvas.pointer import Pointer
from knn_desktop.ui.widgets.painting import ScreenFrame

Key, Modifier = Qt.Key, Qt.KeyboardModifier
ARROWS = {Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, -1), Key.Key_Down: (0, 1)}
"""Right and down."""
CANVAS_KEYS = (*ARROWS, Key.Key_Return, Key.Key_Enter)
ARROW_STEP = 5
LEAP = 8
"""Steps at once, with Shift or in panning."""


def handle_key(document: Document, frame: ScreenFrame, scene: Scene, event: QKeyEvent) -> None:
    probe = document.project.probe
    pointer_at = partial(Pointer, frame=frame, projection=scene.projection, grid=scene.grid)
    left, top = frame.to_screen(*probe) if probe else (frame.width / 2, frame.height / 2)
    if event.key() not in ARROWS:
        gestures.play(gestures.TOOLS[document.tool].press(document, pointer_at(left, top)))
        return
    stride = ARROW_STEP * (LEAP if event.modifiers() & Modifier.ShiftModifier else 1)
    # On a grid, a step is at least one cell.
    cells = ((step or 0) / unit for step, unit in zip(scene.grid.steps, frame.unit, strict=True))
    right, down = (max(stride, cell) * way for cell, way in zip(cells, ARROWS[Key(event.key())], strict=True))
    if event.modifiers() & Modifier.ControlModifier:
        document.show(view=frame.panned(*(-LEAP * stride * way for way in ARROWS[Key(event.key())])))
    elif len(document.selection) and document.tool == "select":
        gesture = gestures.move_rows(document, pointer_at(0, 0), int(document.selection[0]))
        gestures.play(gesture, pointer_at(right, down))
    else:
        document.show(probe=pointer_at(left + right, top + down).snapped, pinned=True)
