"""What the canvas draws over a scene to show what the user is working on. No figure has these."""

import numpy as np

from knn_desktop.engine.arrays import Ints
from knn_desktop.figures.drawing import MARK_SIZE, Drawing, Marks, Symbol
from knn_desktop.figures.probe_marks import rings
from knn_desktop.figures.scene import Scene
from knn_desktop.ui import theme
from knn_desktop.ui.canvas.pointer import BRUSH_RADIUS, Pointer

BRUSH = Symbol("circle", None, 2 * BRUSH_RADIUS / MARK_SIZE, filled=False, opacity=0.5)


def selection_marks(scene: Scene | None, ids: Ints) -> Drawing:
    return _around(scene, ids, Symbol("circle", theme.current().accent, 1.9, filled=False))


def highlight_marks(scene: Scene | None, ids: Ints) -> Drawing:
    return _around(scene, ids, Symbol("circle", theme.current().accent, 3, opacity=0.4))


def brush_marks(pointer: Pointer | None) -> Drawing:
    if pointer is None:
        return ()
    x, y = np.array([pointer.at]).T
    return (Marks.alike(x, y, BRUSH),)


def _around(scene: Scene | None, ids: Ints, symbol: Symbol) -> Drawing:
    if scene is None or not len(ids):
        return ()
    return (rings(scene.plane, scene.plane.whole.data.rows_of(ids), symbol),)
