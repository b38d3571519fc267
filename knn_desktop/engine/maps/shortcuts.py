"""The shortcuts that a map's question can offer. Each gives the same answer as the ordinary rules."""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np

from knn_desktop.engine.arrays import Ints, Mask
from knn_desktop.engine.maps.patches import Patch
from knn_desktop.engine.maps.pixels import Question
from knn_desktop.engine.maps.tally import counted_off, without_negligible
from knn_desktop.engine.maps.tiles import Tiles
from knn_desktop.engine.maps.voters import Plane, Voters
from knn_desktop.engine.weightings import WEIGHTINGS

WORTH_COUNTING = 10
"""From this k, sure rows are counted off."""


class TiledQuestion(Question, ABC):
    """One whose answer can be proved for a whole tile."""

    @abstractmethod
    def prove(self, plane: Plane, voters: Voters) -> tuple[np.ndarray, Mask]:
        """An answer for each tile, and whether it holds at every pixel of it."""

    @abstractmethod
    def settle(self, plane: Plane, patch: Patch) -> tuple[np.ndarray, Mask]:
        """The answers (pixels, tiles), and which of them are doubtful."""

    def labels(self) -> tuple[Ints, int]:
        """For counting rows: the class of each site, and how many classes there are."""
        return np.zeros(len(self.model.index.sites), np.intp), 1

    def prove_by_counts(self, counts: Ints) -> tuple[np.ndarray, Mask]:
        """As `prove`, knowing only that the voters are among these rows: (classes, tiles)."""
        return counts[0], np.zeros(counts.shape[1], bool)

    def shortened(self, plane: Plane, voters: Voters) -> Tiles:
        """The tiles with the lists that their children need."""
        if self.k is None and WEIGHTINGS[self.model.settings.weighting].has_width:
            return without_negligible(self.model, plane, voters)
        return voters.tiles


class ClassQuestion(TiledQuestion):
    """One about the vote among classes."""

    def labels(self) -> tuple[Ints, int]:
        return self.model.site_classes, len(self.model.classes)

    def shortened(self, plane: Plane, voters: Voters) -> Tiles:
        if self.model.settings.weighting == "uniform" and (self.k is None or self.k >= WORTH_COUNTING):
            return counted_off(self.model, plane, voters)
        return super().shortened(plane, voters)
