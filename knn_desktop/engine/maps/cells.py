"""The Voronoi cells of the current metric and scaling."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from knn_desktop.engine.knn.predict import Prediction
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.tiles.candidates import Candidates, SiteLayout
from knn_desktop.engine.maps.tiles.float32_vote import SortedKeys
from knn_desktop.engine.maps.tiles.planner import fill_map
from knn_desktop.engine.maps.tiles.tiled_kinds import TiledKind
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Ints, Mask
from knn_desktop.engine.runtime.progress import Progress, no_progress


def cell_map(model: Predictor, grid: Grid, progress: Progress = no_progress) -> np.ndarray:
    """(height, width) of the nearest of `model.training`, as int32.

    Of several equally near it gives the first, so rows on one spot share one cell.
    """
    return fill_map(VoronoiKind(model), grid, progress)


class VoronoiKind(TiledKind):
    dtype = np.int32

    def __init__(self, model: Predictor) -> None:
        _ = model.index  # so that the model of the nearest row shares it
        super().__init__(model.with_settings(replace(model.settings, k=1, weighting="uniform", degree=0)))

    def answer(self, found: Prediction) -> Ints:
        return np.where(found.neighbors.shares(1) > 0, found.neighbors.sites, len(self.model.training)).min(
            -1
        )

    def prove(self, layout: SiteLayout, candidates: Candidates) -> tuple[Ints, Mask]:
        return candidates.tiles.reduce(np.minimum, candidates.tiles.sites), candidates.steady

    def float32_vote(self, sorted_keys: SortedKeys) -> tuple[Ints, bool]:
        return sorted_keys.sites[0], False
