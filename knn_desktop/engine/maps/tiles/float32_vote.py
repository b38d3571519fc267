"""The nearest rows at every pixel of small tiles, by one sort in single precision.

A row's key is its power, with the last few bits given over to a *tag*, such as its class. So the sorted keys
say both how far the nearest rows are and what they are. Arrays end in the axes (pixels, tiles).
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from knn_desktop.engine.knn.decision import TIE, Decision
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.knn.weightings import WEIGHTINGS
from knn_desktop.engine.maps.tiles.candidates import SiteLayout
from knn_desktop.engine.maps.tiles.geometry import Minkowski
from knn_desktop.engine.maps.tiles.tile_lists import Tiles, alike_groups
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask

LONGEST = 256
"""numpy sorts up to this many keys without a branch."""
KEYS_AT_ONCE, FEWEST_KEYS = 1_500_000, 150_000
EPSILON = float(np.finfo(np.float32).eps)
TINY, HUGE = 1e-30, 1e38
"""A power outside these may have lost its digits."""
LARGEST_P = 6
MOST_CLASSES = 32
"""Each costs a pass over the voters."""
ABSENT = np.float32(np.inf).view(np.uint32)
"""The key of a class that has no voter."""


def fits_float32(layout: SiteLayout) -> bool:
    """Whether single precision can rank the sites: with no copies, which would tie, and even pixels."""
    geometry = layout.geometry
    is_plain = geometry.is_uniform and geometry.exponent <= LARGEST_P
    return is_plain and layout.counts is None and layout.grid.is_even(EPSILON)


@dataclass(frozen=True, eq=False)
class SortedKeys:
    tiles: Tiles
    keys: np.ndarray
    """(ranks, pixels, tiles), nearest first; one more than any tile has places."""
    tag_mask: np.uint32
    geometry: Minkowski
    pixel: float
    """The length of a pixel's diagonal, which is the keys' unit."""

    @cached_property
    def tags(self) -> np.ndarray:
        """(ranks, pixels, tiles), without the rank that never votes."""
        tags = self.keys[:-1].astype(np.uint8, order="C")
        tags &= np.uint8(self.tag_mask)
        return tags

    @property
    def sites(self) -> Ints:
        """(ranks, pixels, tiles), if the tags are the candidates' indices in their lists."""
        return self.tiles.sites.take(self.tags + self.tiles.starts, mode="clip")

    def doubtful(self, reaches: Floats | float) -> Mask:
        """The pixels at which rounding, a tie or an unlisted site past the reach could change who votes."""
        quota, each = self.tiles.quota, np.arange(len(self.tiles))
        last, after = self.keys[quota - 1, :, each].T, self.keys[quota, :, each].T
        return ~(self.at_most(last) < np.minimum(self.at_least(after), reaches))

    def at_least(self, keys: np.ndarray) -> Floats:
        """The least distances that these keys can stand for, with room for the tolerance of a tie."""
        return np.maximum(self._distances(np.fmin(self._powers(keys), HUGE), -1), 0)

    def at_most(self, keys: np.ndarray) -> Floats:
        return self._distances(self._powers(keys), 1)

    def _powers(self, keys: np.ndarray) -> np.ndarray:
        return np.bitwise_and(keys, ~self.tag_mask, order="C").view(np.float32)

    def _distances(self, powers: np.ndarray, sign: int) -> Floats:
        root = 1 / float(np.float32(self.geometry.exponent))
        # An offset is rounded at the tile's corner, and again at the pixel. A power loses the tag's bits.
        of_offset = 4 * EPSILON * self.geometry.condition
        share = of_offset + (int(self.tag_mask) + 5) * EPSILON * root
        slack = of_offset * self.tiles.side + TINY**root
        return powers.astype(float) ** root * ((1 + sign * share) * self.pixel) + sign * slack * self.pixel


def groups(tiles: Tiles, chosen: Ints) -> list[Ints]:
    """Of the chosen tiles, those that can be ranked, in groups to rank at once."""
    chosen = chosen[tiles.lengths[chosen] <= LONGEST]
    return list(alike_groups(chosen, tiles.lengths, count_keys(tiles), FEWEST_KEYS, KEYS_AT_ONCE))


def count_keys(tiles: Tiles) -> Ints:
    """Returns each tile's load in keys. Fetching a site costs about as much as 8."""
    return tiles.lengths * max(tiles.side**2, 8)


def sort_keys(layout: SiteLayout, tiles: Tiles, tags: Ints, kinds: int) -> SortedKeys:
    """Returns each pixel's nearest keys. Each candidate's tag is below `kinds`, and below 256."""
    geometry, side = layout.geometry, tiles.side
    pixel = float(geometry.drift(np.abs(layout.grid.steps)[:, None])[0])
    scales = geometry.scales / pixel
    width = max(int(tiles.lengths.max()), int(tiles.quota.max()) + 1)
    offsets = tiles.spread(np.array(layout.centers(*tiles.corners))) - geometry.positions.take(tiles.sites, 1)
    offsets *= scales
    across, down = (
        tiles.padded(along, np.inf, np.float32, width)
        + (np.arange(side) * step).astype(np.float32)[:, None, None]
        for along, step in zip(offsets, layout.grid.steps * scales[:, 0], strict=True)
    )
    keys = geometry.joined(across, down[:, None]).view(np.uint32).reshape(side**2, len(tiles), width)
    tag_mask = np.uint32((1 << (kinds - 1).bit_length()) - 1)
    keys &= ~tag_mask
    keys |= tiles.padded(tags, 0, np.uint32, width)
    keys.sort()
    nearest = np.moveaxis(keys[..., : tiles.quota.max() + 1], -1, 0)
    return SortedKeys(tiles, nearest, tag_mask, geometry, pixel)


def equal_totals(sorted_keys: SortedKeys, classes: int) -> np.ndarray:
    """Returns (classes, pixels, tiles) under equal votes, if the tags are the classes."""
    tiles, labels = sorted_keys.tiles, sorted_keys.tags
    if tiles.counted is not None:  # then the tiles have different numbers of places left
        labels = labels | np.uint8(255) * (np.arange(len(labels))[:, None, None] >= tiles.quota)
    small = np.min_scalar_type(len(labels))
    totals = np.array([(labels == each).view(np.uint8).sum(0, small) for each in range(classes)])
    return totals if tiles.counted is None else totals + tiles.counted[:, None]


def equal_vote(sorted_keys: SortedKeys, decision: Decision) -> tuple[Ints, Mask]:
    """Returns the winning classes, and the pixels where a tie turns on members that are about as near."""
    doubtful = np.zeros(sorted_keys.keys.shape[1:], bool)

    def nearest(tied: Mask) -> Floats:
        pixels, tiles = tied.nonzero()
        keys, labels = sorted_keys.keys[:-1, pixels, tiles], sorted_keys.tags[:, pixels, tiles]
        firsts = np.array([np.where(labels == each, keys, ABSENT).min(0) for each in range(decision.count)])
        least, most = sorted_keys.at_least(firsts), sorted_keys.at_most(firsts)
        is_close = (firsts[:, None] < firsts) & (firsts < ABSENT) & ~(most[:, None] < least)
        doubtful[pixels, tiles] = is_close.any((0, 1))
        return most

    return decision.winners(equal_totals(sorted_keys, decision.count), nearest), doubtful


def weighted_vote(sorted_keys: SortedKeys, decision: Decision, settings: Settings) -> tuple[Ints, Mask]:
    """Returns the winning classes, and the pixels where the bounds on their totals leave a doubt."""
    keys = sorted_keys.keys[:-1]
    distances = np.concatenate([sorted_keys.at_most(keys), sorted_keys.at_least(keys)])
    weights = WEIGHTINGS[settings.weighting].weigh(distances.T, settings.width).T.reshape(2, *keys.shape)
    totals = [np.einsum("brpt,rpt->bpt", weights, sorted_keys.tags == each) for each in range(decision.count)]
    least, most = np.stack(totals, 1)
    winners, proved = decision.proved(least, most * (1 + TIE))
    return winners, ~proved
