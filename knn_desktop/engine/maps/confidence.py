"""How sure the vote is at every pixel."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints, Mask
from knn_desktop.engine.errors import InputError, Progress, unwatched
from knn_desktop.engine.knn.predict import Prediction
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.kernels import KernelTile, Summed, class_totals, is_separable, kernel_map
from knn_desktop.engine.maps.ranking import Ranking, equal_totals
from knn_desktop.engine.maps.routes import fill_map
from knn_desktop.engine.maps.shortcuts import ClassQuestion
from knn_desktop.engine.maps.tally import tally
from knn_desktop.engine.maps.voters import Layout, Voters

if TYPE_CHECKING:
    from knn_desktop.engine.model import Model

PRECISION = 1e-7


def confidence_map(model: Model, grid: Grid, progress: Progress = unwatched) -> Floats:
    """(height, width) of the winning class's probability."""
    model.require_target()
    if not model.data.has_classes:
        raise InputError(f"“{model.data.target}” holds values, so there is no confidence to shade.")
    route = kernel_map if is_separable(model, grid) else fill_map
    return route(Confidence(model), grid, progress)


class Confidence(ClassQuestion, Summed):
    def answer(self, found: Prediction) -> Floats:
        return found.probabilities.max(0)

    def prove(self, layout: Layout, voters: Voters) -> tuple[Floats, Mask]:
        """It stays the same where the totals do, and is 1 where the other classes count for nothing."""
        least, most = map(self.decision.weighted, tally(self.model, layout, voters))
        best = least.max(0)
        alone = (most > best * (PRECISION / len(most))).sum(0) == 1
        return np.where(alone, 1.0, best / most.sum(0)), alone | (least == most).all(0)

    def prove_by_counts(self, counts: Ints) -> tuple[Floats, Mask]:
        return np.ones(counts.shape[1]), counts.sum(0) == counts.max(0)

    def from_sums(self, tile: KernelTile) -> tuple[Floats, Mask]:
        classes, totals = class_totals(self.model, tile)
        return self.decision.probabilities(totals, classes).max(0), np.zeros(totals.shape[1:], bool)

    def skim(self, ranking: Ranking) -> tuple[Floats, bool]:
        return self.decision.probabilities(equal_totals(ranking, self.decision.count)).max(0), False
