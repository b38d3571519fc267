"""What a kind of map must offer to be filled by tiles. Each shortcut equals the ordinary vote."""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np

from knn_desktop.engine.knn.decision import Decision
from knn_desktop.engine.knn.weightings import WEIGHTINGS
from knn_desktop.engine.maps.per_pixel import MapKind
from knn_desktop.engine.maps.tiles.candidates import Candidates, SiteLayout
from knn_desktop.engine.maps.tiles.float32_vote import MOST_CLASSES, SortedKeys
from knn_desktop.engine.maps.tiles.tile_lists import Tiles
from knn_desktop.engine.maps.tiles.vote_bounds import counted_off, without_negligible
from knn_desktop.engine.runtime.arrays import Ints, Mask

WORTH_COUNTING = 10
"""From this k, sure rows are counted off."""


class TiledKind(MapKind, ABC):
    """One whose answer can be proved for a whole tile."""

    @abstractmethod
    def prove(self, layout: SiteLayout, candidates: Candidates) -> tuple[np.ndarray, Mask]:
        """An answer for each tile, and whether it holds at every pixel of it."""

    @abstractmethod
    def float32_vote(self, sorted_keys: SortedKeys) -> tuple[np.ndarray, Mask | bool]:
        """Returns the answers (pixels, tiles) and which are doubtful. The caller doubts who votes."""

    @property
    def can_use_float32(self) -> bool:
        """Single precision is too coarse for an answer that moves with the weights."""
        return self.k is not None and self.model.settings.weighting == "uniform"

    def tags(self, tiles: Tiles) -> tuple[Ints, int]:
        """What `float32_vote` must know of each candidate, and how many such tags there are."""
        return np.arange(len(tiles.sites)) - tiles.spread(tiles.starts), int(tiles.lengths.max())

    def labels(self) -> tuple[Ints, int]:
        """For counting rows: the class of each site, and how many classes there are."""
        return np.zeros(len(self.model.training), np.intp), 1

    def prove_by_counts(self, counts: Ints) -> tuple[np.ndarray, Mask]:
        """As `prove`, knowing only that the voters are among these rows: (classes, tiles)."""
        return counts[0], np.zeros(counts.shape[1], bool)

    def shortened(self, layout: SiteLayout, candidates: Candidates) -> Tiles:
        """The tiles with the lists that their children need."""
        if self.k is None and WEIGHTINGS[self.model.settings.weighting].has_width:
            return without_negligible(self.model, layout, candidates)
        return candidates.tiles


class ClassKind(TiledKind):
    """One about the vote among classes."""

    @property
    def decision(self) -> Decision:
        assert self.model.decision is not None
        return self.model.decision

    @property
    def can_use_float32(self) -> bool:
        return super().can_use_float32 and len(self.model.classes) <= MOST_CLASSES

    def tags(self, tiles: Tiles) -> tuple[Ints, int]:
        return self.model.training.classes[tiles.sites], len(self.model.classes)

    def labels(self) -> tuple[Ints, int]:
        return self.model.training.classes, len(self.model.classes)

    def shortened(self, layout: SiteLayout, candidates: Candidates) -> Tiles:
        if self.model.settings.weighting == "uniform" and (self.k is None or self.k >= WORTH_COUNTING):
            return counted_off(self.model, layout, candidates)
        return super().shortened(layout, candidates)
