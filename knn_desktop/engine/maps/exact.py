"""The map that equals `predict` at every pixel's center."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from knn_desktop.engine import kernel_sums
from knn_desktop.engine.arrays import Ints, Mask
from knn_desktop.engine.errors import Progress, unwatched
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.kernels import NOISE, KernelTile, Summed, class_totals, is_separable, kernel_map
from knn_desktop.engine.maps.lump_walk import goes_by_lumps, lump_map
from knn_desktop.engine.maps.patches import Patch
from knn_desktop.engine.maps.pixels import pixel_map
from knn_desktop.engine.maps.polls import MAYBE_TIED, SURELY_TIED, first_marked, poll, winners
from knn_desktop.engine.maps.ranking import Ranking
from knn_desktop.engine.maps.routes import fill_map
from knn_desktop.engine.maps.shortcuts import ClassQuestion
from knn_desktop.engine.maps.skims import MOST_CLASSES, equal_vote, weighted_vote
from knn_desktop.engine.maps.tally import nearest_classes, tally
from knn_desktop.engine.maps.values import Fitted, Mean
from knn_desktop.engine.maps.voters import Layout, Voters

if TYPE_CHECKING:
    from knn_desktop.engine.model import Model

WORTH_PROVING = 2_000
"""Fewer pixels than this are polled sooner than their tie is proved."""


def exact_map(model: Model, grid: Grid, progress: Progress = unwatched) -> np.ndarray:
    """(height, width) of positions in `model.classes`, as int16, or of values."""
    model.require_target()
    if model.data.has_classes and goes_by_lumps(model, grid):
        return lump_map(Winner(model), grid, progress)
    if is_separable(model, grid):
        return kernel_map(Winner(model) if model.data.has_classes else Fitted(model), grid, progress)
    if model.data.has_classes:
        return fill_map(Winner(model), grid, progress)
    if model.settings.degree == 0 and not kernel_sums.applies(model):
        return fill_map(Mean(model), grid, progress)
    return pixel_map(Fitted(model), grid, progress)


class Winner(ClassQuestion, Summed):
    dtype = np.int16

    def prove(self, layout: Layout, voters: Voters) -> tuple[Ints, Mask]:
        """A class wins throughout if no other can reach its least total; or if others can only tie with it,
        and its nearest member stays the nearest."""
        bounds = tally(self.model, layout, voters)
        best = bounds.least.max(0)
        contenders = bounds.present & (bounds.most >= best * (1 - MAYBE_TIED))
        answers = first_marked(contenders, np.arange(len(contenders), dtype=np.int16)[:, None])
        proved = contenders.sum(0) == 1
        if self.model.settings.weighting != "uniform":
            return answers, proved
        stronger = bounds.most > best * (1 + SURELY_TIED / 2)
        unbeaten = (bounds.least >= best * (1 - SURELY_TIED / 2)) & (stronger.sum(0) == stronger)
        tied = (unbeaten.any(0) & ~proved).nonzero()[0]
        if len(tied) * voters.tiles.side**2 >= WORTH_PROVING:
            nearest, stays = nearest_classes(self.model, layout, voters.tiles.take(tied), contenders[:, tied])
            answers[tied], proved[tied] = nearest, stays & unbeaten[nearest, tied]
        return answers, proved

    def prove_by_counts(self, counts: Ints) -> tuple[Ints, Mask]:
        """The commonest class wins if it would do so even with all other classes' rows among the k."""
        answers, others = counts.argmax(0), counts.sum(0) - counts.max(0)
        if self.model.settings.weighting != "uniform" or self.k is None:
            return answers, others == 0
        weights = self.model.class_weights
        return answers, others * weights.max() < (self.k - others) * weights[answers] * (1 - MAYBE_TIED)

    def from_sums(self, tile: KernelTile) -> tuple[Ints, Mask]:
        classes, totals = class_totals(self.model, tile)
        leading = totals >= totals.max(0) * (1 - MAYBE_TIED - NOISE)
        return first_marked(leading, classes.astype(np.int16)[:, None, None]), leading.sum(0, np.int16) != 1

    @property
    def can_skim(self) -> bool:
        return self.k is not None and len(self.model.classes) <= MOST_CLASSES

    def skim(self, ranking: Ranking) -> tuple[Ints, Mask]:
        vote = equal_vote if self.model.settings.weighting == "uniform" else weighted_vote
        return vote(self.model, ranking)

    def settle(self, layout: Layout, patch: Patch) -> tuple[Ints, Mask]:
        return winners(layout, patch, poll(self.model, layout, patch))
