"""The map of a target that holds values."""

import numpy as np

from knn_desktop.engine import local_fit
from knn_desktop.engine.arrays import Floats, Mask
from knn_desktop.engine.errors import Progress
from knn_desktop.engine.maps.kernels import KernelTile, Summed
from knn_desktop.engine.maps.pixels import plane_points
from knn_desktop.engine.maps.ranking import Ranking
from knn_desktop.engine.maps.shortcuts import TiledQuestion
from knn_desktop.engine.maps.voters import Layout, Voters

LEAST_SPREAD = 1e-4
"""In squared widths. Under it, a slope could rest on rows that a tile has dropped."""


class Fitted(Summed):
    """Any value that the model can fit."""

    def ask(self, xs: Floats, ys: Floats, progress: Progress) -> np.ndarray:
        return self.model.answers(plane_points(self.model, xs, ys), progress)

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
        values = self.model.training.targets[tile.sites]
        level = values[tile.weights.argmax()]
        sums = tile.sums((terms[:, None] * np.vstack([terms, values - level])).reshape(-1, len(values)))
        shape, sums = sums.shape[1:], sums.reshape(len(terms), len(terms) + 1, -1)
        rises, sound = local_fit.solve_normal_equations(sums / sums[0, 0], at, LEAST_SPREAD)
        return (level + rises).reshape(shape), ~sound.reshape(shape)


class Mean(TiledQuestion):
    def prove(self, layout: Layout, voters: Voters) -> tuple[Floats, Mask]:
        """It stays the same where all voters have one value, or where equal votes keep their shares."""
        tiles = voters.tiles
        values = self.model.training.targets[tiles.sites]
        least = tiles.reduce(np.minimum, values)
        alike = least == tiles.reduce(np.maximum, values)
        if self.model.settings.weighting != "uniform":
            return least, alike
        rows = np.ones(len(values)) if layout.counts is None else layout.counts[tiles.sites]
        sure, contested = tiles.reduce(np.add, rows * voters.sure), tiles.reduce(np.add, rows * ~voters.sure)
        shares = np.where(voters.sure, 1, tiles.spread((tiles.places - sure) / np.maximum(contested, 1)))
        means = tiles.reduce(np.add, values * rows * shares) / tiles.places
        return np.where(alike, least, means), alike | voters.steady

    def skim(self, ranking: Ranking) -> tuple[Floats, bool]:
        return self.model.training.targets[ranking.sites].mean(0), False
