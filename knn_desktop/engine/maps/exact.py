"""The map that equals `predict` at every pixel's center."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from knn_desktop.engine.arrays import Ints, Mask
from knn_desktop.engine.errors import Progress, unwatched
from knn_desktop.engine.knn.decision import TIE
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.kernels import NOISE, KernelTile, Summed, class_totals, is_separable, kernel_map
from knn_desktop.engine.maps.lump_walk import goes_by_lumps, lump_map
from knn_desktop.engine.maps.pixels import pixel_map
from knn_desktop.engine.maps.ranking import MOST_CLASSES, Ranking, equal_vote, weighted_vote
from knn_desktop.engine.maps.routes import fill_map
from knn_desktop.engine.maps.shortcuts import ClassQuestion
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
    if model.settings.degree == 0 and not model.sums_kernel:
        return fill_map(Mean(model), grid, progress)
    return pixel_map(Fitted(model), grid, progress)


class Winner(ClassQuestion, Summed):
    dtype = np.int16

    def prove(self, layout: Layout, voters: Voters) -> tuple[Ints, Mask]:
        """A class wins throughout if no other can reach its least total; or if others can only tie with it,
        and its nearest member stays the nearest."""
        decision, (least, most) = self.decision, tally(self.model, layout, voters)
        answers, proved = decision.proved(least, most * (1 + TIE))
        if self.model.settings.weighting != "uniform":
            return answers, proved

        def is_unbeaten(classes: Ints, tiles: Ints) -> Mask:
            low, high, own = least[:, tiles], most[:, tiles] * (1 + TIE / 2), (classes, np.arange(len(tiles)))
            high[own] = low[own]
            return decision.leaders(high, low)[own]

        tied = np.flatnonzero(~proved)
        tied = tied[is_unbeaten(least[:, tied].argmax(0), tied)]
        if len(tied) * voters.tiles.side**2 >= WORTH_PROVING:
            leading = decision.leaders(least[:, tied], most[:, tied] * (1 + TIE))
            ranks, stays = nearest_classes(self.model, layout, voters.tiles.take(tied), leading)
            answers[tied] = decision.first(decision.break_tie(leading, ranks))
            proved[tied] = stays & is_unbeaten(answers[tied], tied)
        return answers, proved

    def prove_by_counts(self, counts: Ints) -> tuple[Ints, Mask]:
        """A class gets least when all other classes' rows are among the k, and most when its own are."""
        others = counts.sum(0, counts.dtype) - counts
        if self.model.settings.weighting != "uniform" or self.k is None:
            return self.decision.proved((others == 0) * 1.0, (counts > 0) * 1.0)
        return self.decision.proved(np.maximum(self.k - others, 0), np.minimum(counts, self.k))

    def from_sums(self, tile: KernelTile) -> tuple[Ints, Mask]:
        classes, totals = class_totals(self.model, tile)
        answers, proved = self.decision.proved(totals, totals * (1 + TIE + NOISE), classes)
        return answers, ~proved

    @property
    def can_skim(self) -> bool:
        return self.k is not None and len(self.model.classes) <= MOST_CLASSES

    def skim(self, ranking: Ranking) -> tuple[Ints, Mask]:
        if self.model.settings.weighting == "uniform":
            return equal_vote(ranking, self.decision)
        return weighted_vote(ranking, self.decision, self.model.settings)
