"""The Voronoi cells of the current metric and scaling."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from knn_desktop.engine.arrays import Ints, Mask
from knn_desktop.engine.errors import Progress, unwatched
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.patches import Patch
from knn_desktop.engine.maps.polls import first_marked, nearest_of
from knn_desktop.engine.maps.ranking import Ranking
from knn_desktop.engine.maps.routes import fill_map
from knn_desktop.engine.maps.shortcuts import TiledQuestion
from knn_desktop.engine.maps.voters import Layout, Voters
from knn_desktop.engine.neighborhood import Neighborhood
from knn_desktop.engine.pairs import Points

if TYPE_CHECKING:
    from knn_desktop.engine.model import Model


def cell_map(model: Model, grid: Grid, progress: Progress = unwatched) -> np.ndarray:
    """(height, width) of the nearest of `model.index.sites`, as int32.

    Of several equally near it gives the first, so rows on one spot share one cell.
    """
    return fill_map(Cell(model), grid, progress)


class Cell(TiledQuestion):
    dtype = np.int32

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.k = 1

    def answer(self, queries: Points, neighborhood: Neighborhood) -> Ints:
        return np.where(neighborhood.shares(1) > 0, neighborhood.sites, len(self.model.index.sites)).min(-1)

    def prove(self, layout: Layout, voters: Voters) -> tuple[Ints, Mask]:
        return voters.tiles.reduce(np.minimum, voters.tiles.sites), voters.steady

    @property
    def can_skim(self) -> bool:
        return True

    def skim(self, ranking: Ranking) -> tuple[Ints, bool]:
        return ranking.sites[0], False

    def settle(self, layout: Layout, patch: Patch) -> tuple[Ints, Mask]:
        nearest, doubtful = nearest_of(layout, patch.powers)
        return first_marked(nearest, patch.sites[:, None].astype(self.dtype)), doubtful
