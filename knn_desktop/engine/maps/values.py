"""The weighted mean of the neighbors' values, for a target that holds values."""

import numpy as np

from knn_desktop.engine.arrays import Floats, Mask
from knn_desktop.engine.maps.patches import Patch
from knn_desktop.engine.maps.polls import weighted_votes
from knn_desktop.engine.maps.shortcuts import TiledQuestion
from knn_desktop.engine.maps.voters import Plane, Voters

PRECISION = 1e-10


class Mean(TiledQuestion):
    def prove(self, plane: Plane, voters: Voters) -> tuple[Floats, Mask]:
        """It stays the same where all voters have one value, or where equal votes keep their shares."""
        tiles = voters.tiles
        values = self.model.index.sites.targets[tiles.sites]
        least = tiles.reduce(np.minimum, values)
        alike = least == tiles.reduce(np.maximum, values)
        if self.model.settings.weighting != "uniform":
            return least, alike
        rows = np.ones(len(values)) if plane.counts is None else plane.counts[tiles.sites]
        sure, contested = tiles.reduce(np.add, rows * voters.sure), tiles.reduce(np.add, rows * ~voters.sure)
        shares = np.where(voters.sure, 1, tiles.spread((tiles.places - sure) / np.maximum(contested, 1)))
        means = tiles.reduce(np.add, values * rows * shares) / tiles.places
        return np.where(alike, least, means), alike | voters.steady

    def settle(self, plane: Plane, patch: Patch) -> tuple[Floats, Mask]:
        votes, noise, doubtful = weighted_votes(self.model, plane, patch)
        totals = np.einsum("cpt,ct->pt", votes, self.model.index.sites.targets[patch.sites])
        return totals / votes.sum(0), doubtful | (noise > PRECISION)
