"""Every kind of picture that can be exported, and what paints it."""

from collections.abc import Callable
from typing import Any

from knn_desktop.figures.export.page import Page
from knn_desktop.figures.export.scenes import paint_scene
from knn_desktop.figures.scene import Scene

PAINTERS: dict[type, Callable[[Page, Any], None]] = {
    Scene: paint_scene,
}
