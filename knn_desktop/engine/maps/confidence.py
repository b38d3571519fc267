"""How sure the vote is at every pixel."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints, Mask
from knn_desktop.engine.errors import InputError, Progress, unwatched
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.kernels import KernelTile, Summed, class_totals, is_separable, kernel_map
from knn_desktop.engine.maps.patches import Patch
from knn_desktop.engine.maps.polls import poll
from knn_desktop.engine.maps.ranking import Ranking
from knn_desktop.engine.maps.routes import fill_map
from knn_desktop.engine.maps.shortcuts import ClassQuestion
from knn_desktop.engine.maps.skims import equal_totals
from knn_desktop.engine.maps.tally import tally
from knn_desktop.engine.maps.voters import Layout, Voters
from knn_desktop.engine.neighborhood import Neighborhood
from knn_desktop.engine.pairs import Points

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
    def answer(self, queries: Points, neighborhood: Neighborhood) -> Floats:
        totals = self.model.vote(neighborhood, self.k)[1]
        return totals.max(-1) / totals.sum(-1)

    def prove(self, layout: Layout, voters: Voters) -> tuple[Floats, Mask]:
        """It stays the same where the totals do, and is 1 where the other classes count for nothing."""
        bounds = tally(self.model, layout, voters)
        best = bounds.least.max(0)
        alone = (bounds.most > best * (PRECISION / len(bounds.most))).sum(0) == 1
        fixed = (bounds.least == bounds.most).all(0)
        return np.where(alone, 1.0, best / bounds.most.sum(0)), alone | fixed

    def prove_by_counts(self, counts: Ints) -> tuple[Floats, Mask]:
        return np.ones(counts.shape[1]), counts.sum(0) == counts.max(0)

    def from_sums(self, tile: KernelTile) -> tuple[Floats, Mask]:
        totals = class_totals(self.model, tile)[1]
        return totals.max(0) / totals.sum(0), np.zeros(totals.shape[1:], bool)

    def skim(self, ranking: Ranking) -> tuple[Floats, bool]:
        totals = equal_totals(self.model, ranking)
        return totals.max(0) / totals.sum(0), False

    def settle(self, layout: Layout, patch: Patch) -> tuple[Floats, Mask]:
        votes = poll(self.model, layout, patch)
        return votes.totals.max(0) / votes.totals.sum(0), votes.doubtful | (votes.noise > PRECISION)
