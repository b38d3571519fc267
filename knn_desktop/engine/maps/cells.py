"""The Voronoi cells of the current metric and scaling."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from knn_desktop.engine.arrays import Ints
from knn_desktop.engine.errors import Progress, unwatched
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.pixels import Question, pixel_map
from knn_desktop.engine.neighborhood import Neighborhood
from knn_desktop.engine.pairs import Points

if TYPE_CHECKING:
    from knn_desktop.engine.model import Model


class Cell(Question):
    dtype = np.int32

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.k = 1

    def answer(self, queries: Points, neighborhood: Neighborhood) -> Ints:
        return np.where(neighborhood.shares(1) > 0, neighborhood.sites, len(self.model.index.sites)).min(-1)


def cell_map(model: Model, grid: Grid, progress: Progress = unwatched) -> np.ndarray:
    """(height, width) of the nearest of `model.index.sites`; of several equally near, the first."""
    return pixel_map(Cell(model), grid, progress)
