"""The map that equals `predict` at every pixel's center."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from knn_desktop.engine.errors import Progress, unwatched
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.pixels import Question, pixel_map
from knn_desktop.engine.maps.pixels import plane_points as plane_points

if TYPE_CHECKING:
    from knn_desktop.engine.model import Model


def exact_map(model: Model, grid: Grid, progress: Progress = unwatched) -> np.ndarray:
    """(height, width) of positions in `model.classes`, or of values."""
    model.require_target()
    question = Question(model)
    question.dtype = np.int16 if model.data.has_classes else float
    return pixel_map(question, grid, progress)
