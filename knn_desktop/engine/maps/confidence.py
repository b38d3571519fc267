"""How sure the vote is at every pixel."""

from __future__ import annotations

import numpy as np

from knn_desktop.engine.knn.predict import Prediction
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.kernels.separable import (
    KernelTile,
    SummedKind,
    class_totals,
    is_separable,
    kernel_map,
)
from knn_desktop.engine.maps.tiles.candidates import Candidates, SiteLayout
from knn_desktop.engine.maps.tiles.float32_vote import SortedKeys, equal_totals
from knn_desktop.engine.maps.tiles.planner import fill_map
from knn_desktop.engine.maps.tiles.tiled_kinds import ClassKind
from knn_desktop.engine.maps.tiles.vote_bounds import total_bounds
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress

PRECISION = 1e-7


def confidence_map(model: Predictor, grid: Grid, progress: Progress = no_progress) -> Floats:
    """(height, width) of the winning class's probability."""
    model.require_target()
    if not model.data.has_classes:
        raise InputError(f"“{model.data.target}” holds values, so there is no confidence to shade.")
    fill = kernel_map if is_separable(model, grid) else fill_map
    return fill(ConfidenceKind(model), grid, progress)


class ConfidenceKind(ClassKind, SummedKind):
    def answer(self, found: Prediction) -> Floats:
        assert found.totals is not None
        return self.decision.confidence(found.totals)

    def prove(self, layout: SiteLayout, candidates: Candidates) -> tuple[Floats, Mask]:
        """It stays the same where the totals do, and is 1 where the other classes count for nothing."""
        bounds = total_bounds(self.model, layout, candidates)
        least, most = map(self.decision.weighted, bounds)
        alone = (most > least.max(0) * (PRECISION / len(most))).sum(0) == 1
        if self.decision.threshold is not None:  # at a threshold of 1, next to nothing can win
            winners, proved = self.decision.proved(*bounds)
            alone &= proved & (winners == least.argmax(0))
        return np.where(alone, 1.0, self.decision.confidence(bounds[1])), alone | (least == most).all(0)

    def prove_by_counts(self, counts: Ints) -> tuple[Floats, Mask]:
        return np.ones(counts.shape[1]), counts.sum(0) == counts.max(0)

    def from_sums(self, tile: KernelTile) -> tuple[Floats, Mask]:
        classes, totals = class_totals(self.model, tile)
        return self.decision.confidence(totals, classes), np.zeros(totals.shape[1:], bool)

    def float32_vote(self, sorted_keys: SortedKeys) -> tuple[Floats, bool]:
        return self.decision.confidence(equal_totals(sorted_keys, self.decision.count)), False
