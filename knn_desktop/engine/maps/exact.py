"""The map that equals `predict` at every pixel's center."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from knn_desktop.engine.arrays import Floats
from knn_desktop.engine.errors import InputError, Progress, unwatched
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.pairs import Points

if TYPE_CHECKING:
    from knn_desktop.engine.model import Model


def exact_map(model: Model, grid: Grid, progress: Progress = unwatched) -> np.ndarray:
    """(height, width) of positions in `model.classes`, or of values."""
    xs, ys = np.meshgrid(grid.xs, grid.ys)
    return model.answers(plane_points(model, xs.ravel(), ys.ravel()), progress).reshape(grid.shape)


def plane_points(model: Model, xs: Floats, ys: Floats) -> Points:
    """Positions on the map as queries. On a category's axis, level i owns the lane from i − ½ to i + ½,
    and beyond the lanes the category is missing. A table's only attribute lies along x."""
    if len(model.data.attributes) > 2:
        raise InputError(f"A map needs two attributes, not {len(model.data.attributes)}. Select two.")
    cells = []
    for place, column in zip(model.space.order, model.space.columns, strict=True):
        values = (xs, ys)[place]
        if column.kind in ("nominal", "text"):
            lanes = np.floor(values + 0.5)
            values = np.where((lanes >= 0) & (lanes < len(column.levels or ())), lanes, np.nan)
        cells.append(values)
    return model.space.points(cells)
