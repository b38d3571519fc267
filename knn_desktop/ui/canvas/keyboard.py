"""What the arrow keys and Enter do on the canvas. The probe is the keyboard's pointer."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from knn_desktop.document.document import Document
from knn_desktop.engine.projection import Projection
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


def handle_key(document: Document, frame: ScreenFrame, projection: Projection, event: QKeyEvent) -> None:
    probe = document.project.probe
    left, top = frame.to_screen(*probe) if probe else (frame.width / 2, frame.height / 2)
    if event.key() not in ARROWS:
        gestures.play(gestures.TOOLS[document.tool].press(document, Pointer(left, top, frame, projection)))
        return
    stride = ARROW_STEP * (LEAP if event.modifiers() & Modifier.ShiftModifier else 1)
    right, down = (stride * part for part in ARROWS[Key(event.key())])
    if event.modifiers() & Modifier.ControlModifier:
        document.show(view=frame.panned(-LEAP * right, -LEAP * down))
    elif len(document.selection) and document.tool == "select":
        gesture = gestures.move_rows(document, Pointer(0, 0, frame, projection), int(document.selection[0]))
        gestures.play(gesture, Pointer(right, down, frame, projection))
    else:
        document.show(probe=frame.to_plane(left + right, top + down), pinned=True)
