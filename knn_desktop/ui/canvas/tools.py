"""The tools of the left button."""

from collections.abc import Callable
from dataclasses import dataclass

from knn_desktop.document.document import Document
from knn_desktop.ui.canvas import gestures
from knn_desktop.ui.canvas.pointer import Pointer


@dataclass(frozen=True)
class Tool:
    label: str
    key: str
    icon: str
    tip: str
    hint: str
    press: Callable[[Document, Pointer], gestures.Gesture]
    is_brush: bool = False
    """Whether it shows a circle, and keeps working while it is held still."""


TOOLS = {
    "add": Tool(
        "Add",
        "A",
        "plus-circle-outline",
        "Add and move points",
        "Click to add a point; drag one to move it; right-click to remove it.",
        gestures.add_or_move,
    ),
    "select": Tool(
        "Select",
        "S",
        "lasso",
        "Select points with a lasso",
        "Draw around points to select them; hold Shift to select more.",
        gestures.select_or_move,
    ),
    "spray": Tool(
        "Spray",
        "B",
        "spray",
        "Spray many points",
        "Hold and drag to spray points.",
        gestures.spray,
        is_brush=True,
    ),
    "erase": Tool(
        "Erase",
        "E",
        "eraser",
        "Erase points",
        "Drag over points to erase them.",
        gestures.erase,
        is_brush=True,
    ),
    "probe": Tool(
        "Probe",
        "P",
        "crosshairs",
        "See the neighbors and the vote anywhere",
        "Point anywhere to see its neighbors vote; click to pin the probe.",
        gestures.probe_or_pick,
    ),
}
