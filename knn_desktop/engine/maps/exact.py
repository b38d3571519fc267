"""The map of classes or values, which equals `predict` at every pixel's center."""

from __future__ import annotations

import numpy as np

from knn_desktop.engine.knn import local_fit
from knn_desktop.engine.knn.decision import TIE
from knn_desktop.engine.knn.neighbors import Neighbors
from knn_desktop.engine.knn.predict import votes_of
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.kernels.dual_tree import dual_tree_map, suits_dual_tree
from knn_desktop.engine.maps.kernels.separable import (
    NOISE,
    KernelTile,
    SummedKind,
    class_totals,
    is_separable,
    kernel_map,
)
from knn_desktop.engine.maps.per_pixel import map_points, pixel_map
from knn_desktop.engine.maps.tiles.candidates import Candidates, SiteLayout
from knn_desktop.engine.maps.tiles.float32_vote import MOST_CLASSES, SortedKeys, equal_vote, weighted_vote
from knn_desktop.engine.maps.tiles.planner import fill_map
from knn_desktop.engine.maps.tiles.tiled_kinds import ClassKind, TiledKind
from knn_desktop.engine.maps.tiles.vote_bounds import nearest_classes, total_bounds
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask
from knn_desktop.engine.runtime.progress import Progress, no_progress

LEAST_SPREAD = 1e-4
"""In squared widths. Under it, a slope could rest on rows that a tile has dropped."""


class FittedKind(SummedKind):
    """Any value that the model can fit."""

    def query(self, xs: Floats, ys: Floats, progress: Progress) -> np.ndarray:
        return self.model.answers(map_points(self.model, xs, ys), progress)

    @property
    def sums_per_pixel(self) -> int:
        terms = local_fit.count_terms(self.model.space.measures.stop, self.model.settings.degree)
        return 4 * terms * (terms + 1)

    def from_sums(self, tile: KernelTile) -> tuple[Floats, Mask]:
        """The sums are the normal equations, about the tile's reference row."""
        space, degree = self.model.space, self.model.settings.degree
        axes, stretch = space.order[space.measures], space.stretch[space.measures, None]
        pixels = np.array(np.meshgrid(tile.across, tile.down)).reshape(2, -1) + tile.center[:, None]
        terms, at = (local_fit.terms_of(points[axes] / stretch, degree) for points in (tile.offsets, pixels))
        values = self.model.training.target_coordinates[tile.sites]
        level = values[tile.weights.argmax()]
        sums = tile.sums((terms[:, None] * np.vstack([terms, values - level])).reshape(-1, len(values)))
        shape, sums = sums.shape[1:], sums.reshape(len(terms), len(terms) + 1, -1)
        rises, sound = local_fit.solve_normal_equations(sums / sums[0, 0], at, LEAST_SPREAD)
        return self.model.training.values_at(level + rises).reshape(shape), ~sound.reshape(shape)


class MeanKind(TiledKind):
    def prove(self, layout: SiteLayout, candidates: Candidates) -> tuple[Floats, Mask]:
        """It stays the same where all voters have one value, or where equal votes keep their shares."""
        tiles, training = candidates.tiles, self.model.training
        values = training.target_coordinates[tiles.sites]
        least = tiles.reduce(np.minimum, values)
        alike = least == tiles.reduce(np.maximum, values)
        if self.model.settings.weighting != "uniform":
            return training.values_at(least), alike
        rows = np.ones(len(values)) if layout.counts is None else layout.counts[tiles.sites]
        sure = tiles.reduce(np.add, rows * candidates.sure)
        contested = tiles.reduce(np.add, rows * ~candidates.sure)
        shares = np.where(candidates.sure, 1, tiles.spread((tiles.quota - sure) / np.maximum(contested, 1)))
        means = tiles.reduce(np.add, values * rows * shares) / tiles.quota
        return training.values_at(np.where(alike, least, means)), alike | candidates.steady

    def float32_vote(self, sorted_keys: SortedKeys) -> tuple[Floats, bool]:
        training = self.model.training
        return training.values_at(training.target_coordinates[sorted_keys.sites].mean(0)), False


WORTH_PROVING = 2_000
"""Fewer pixels than this are voted on sooner than their tie is proved."""


def exact_map(model: Predictor, grid: Grid, progress: Progress = no_progress) -> np.ndarray:
    """(height, width) of positions in `model.classes`, as int16, or of values."""
    model.require_target()
    if model.data.has_classes and suits_dual_tree(model, grid):
        return dual_tree_map(WinnerKind(model), grid, progress)
    if is_separable(model, grid):
        return kernel_map(WinnerKind(model) if model.data.has_classes else FittedKind(model), grid, progress)
    if model.data.has_classes:
        return fill_map(WinnerKind(model), grid, progress)
    if model.settings.degree == 0 and not model.sums_kernel:
        return fill_map(MeanKind(model), grid, progress)
    return pixel_map(FittedKind(model), grid, progress)


class WinnerKind(ClassKind, SummedKind):
    dtype = np.int16

    def prove(self, layout: SiteLayout, candidates: Candidates) -> tuple[Ints, Mask]:
        """A class wins throughout if no other can reach its least total; or if others can only tie with it,
        and its nearest member stays the nearest."""
        decision, (least, most) = self.decision, total_bounds(self.model, layout, candidates)
        answers, proved = decision.proved(least, most * (1 + TIE))
        if self.model.settings.weighting != "uniform":
            return answers, proved

        def is_unbeaten(classes: Ints, tiles: Ints) -> Mask:
            low, high, own = least[:, tiles], most[:, tiles] * (1 + TIE / 2), (classes, np.arange(len(tiles)))
            high[own] = low[own]
            return decision.leaders(high, low)[own]

        tied = np.flatnonzero(~proved)
        tied = tied[is_unbeaten(least[:, tied].argmax(0), tied)]
        if len(tied) * candidates.tiles.side**2 >= WORTH_PROVING:
            leading = decision.leaders(least[:, tied], most[:, tied] * (1 + TIE))
            ranks, stays = nearest_classes(self.model, layout, candidates.tiles.take(tied), leading)
            answers[tied] = decision.first(decision.break_tie(leading, ranks))
            proved[tied] = stays & is_unbeaten(answers[tied], tied)
        return answers, proved

    def vote(self, neighbors: Neighbors) -> Ints:
        """Among many classes, only those of a pixel's own neighbors get a total."""
        width = neighbors.sites.shape[1]
        if self.decision.count < width**2 / 2:
            return super().vote(neighbors)
        votes = votes_of(neighbors, self.model.settings) * (
            1 if neighbors.counts is None else neighbors.counts
        )
        classes = self.model.training.classes[neighbors.sites.T]
        is_same = classes[:, None] == classes
        is_repeat = (is_same & np.tri(width, k=-1, dtype=bool)[..., None]).any(1)
        totals = np.einsum("abq,qb->aq", is_same, votes) * ~is_repeat

        def nearest(tied: Mask) -> Floats:
            return np.where(is_same[..., tied], neighbors.distances[tied].T, np.inf).min(1)

        return self.decision.winners(totals, nearest, classes)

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
    def can_use_float32(self) -> bool:
        return self.k is not None and len(self.model.classes) <= MOST_CLASSES

    def float32_vote(self, sorted_keys: SortedKeys) -> tuple[Ints, Mask]:
        if self.model.settings.weighting == "uniform":
            return equal_vote(sorted_keys, self.decision)
        return weighted_vote(sorted_keys, self.decision, self.model.settings)
