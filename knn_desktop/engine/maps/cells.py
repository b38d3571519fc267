"""The Voronoi cells of the current metric and scaling."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from knn_desktop.engine.arrays import Ints, Mask
from knn_desktop.engine.errors import Progress, unwatched
from knn_desktop.engine.knn.predict import Prediction
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.ranking import Ranking
from knn_desktop.engine.maps.routes import fill_map
from knn_desktop.engine.maps.shortcuts import TiledQuestion
from knn_desktop.engine.maps.voters import Layout, Voters

if TYPE_CHECKING:
    from knn_desktop.engine.model import Model


def cell_map(model: Model, grid: Grid, progress: Progress = unwatched) -> np.ndarray:
    """(height, width) of the nearest of `model.training`, as int32.

    Of several equally near it gives the first, so rows on one spot share one cell.
    """
    return fill_map(Cell(model), grid, progress)


class Cell(TiledQuestion):
    dtype = np.int32

    def __init__(self, model: Model) -> None:
        _ = model.index  # so that the model of the nearest row shares it
        super().__init__(model.with_settings(replace(model.settings, k=1, weighting="uniform", degree=0)))

    def answer(self, found: Prediction) -> Ints:
        return np.where(found.neighbors.shares(1) > 0, found.neighbors.sites, len(self.model.training)).min(
            -1
        )

    def prove(self, layout: Layout, voters: Voters) -> tuple[Ints, Mask]:
        return voters.tiles.reduce(np.minimum, voters.tiles.sites), voters.steady

    def skim(self, ranking: Ranking) -> tuple[Ints, bool]:
        return ranking.sites[0], False
