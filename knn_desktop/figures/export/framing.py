"""The part of the plane that a figure takes over from the canvas."""

from dataclasses import replace

import numpy as np

from knn_desktop.engine.arrays import Floats
from knn_desktop.figures.drawing import Marks
from knn_desktop.figures.scene import Scene
from knn_desktop.project import View

MARGIN = 0.04


def framed(scene: Scene, on_screen: View) -> Scene:
    """The scene with its view widened to every mark on screen, but not to the window's empty margins."""
    x, y = scene.view.x, scene.view.y
    (left, right), (bottom, top) = on_screen.x, on_screen.y
    for marks in (part for part in (*scene.rows, *scene.over) if isinstance(part, Marks)):
        shown = (left <= marks.x) & (marks.x <= right) & (bottom <= marks.y) & (marks.y <= top)
        x, y = _widened(x, marks.x[shown]), _widened(y, marks.y[shown])
    return replace(scene, view=replace(scene.view, x=x, y=y))


def _widened(edges: tuple[float, float], positions: Floats) -> tuple[float, float]:
    low, high = edges
    spread = np.append(positions, edges)
    least, most = float(spread.min()), float(spread.max())
    margin = MARGIN * (most - least)
    return least - margin * (least < low), most + margin * (most > high)
