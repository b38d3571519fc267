"""How sure the vote is at every pixel."""

from __future__ import annotations

from typing import TYPE_CHECKING

from knn_desktop.engine.arrays import Floats
from knn_desktop.engine.errors import Progress, unwatched
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.pixels import Question, pixel_map
from knn_desktop.engine.neighborhood import Neighborhood
from knn_desktop.engine.pairs import Points

if TYPE_CHECKING:
    from knn_desktop.engine.model import Model


class Confidence(Question):
    def answer(self, queries: Points, neighborhood: Neighborhood) -> Floats:
        totals = self.model.vote(neighborhood, self.k)[1]
        return totals.max(-1) / totals.sum(-1)


def confidence_map(model: Model, grid: Grid, progress: Progress = unwatched) -> Floats:
    """(height, width) of the winning class's probability."""
    return pixel_map(Confidence(model), grid, progress)
