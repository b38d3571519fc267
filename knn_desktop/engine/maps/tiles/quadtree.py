"""The walk that fills a map: prove a tile's answer, or else split it, and at last vote at its pixels."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from knn_desktop.engine.knn.neighbors import Neighbors
from knn_desktop.engine.maps.grid import Raster
from knn_desktop.engine.maps.per_pixel import PIXELS_AT_ONCE, map_points
from knn_desktop.engine.maps.tiles.candidates import Candidates, SiteLayout
from knn_desktop.engine.maps.tiles.float32_vote import count_keys, fits_float32, groups, sort_keys
from knn_desktop.engine.maps.tiles.tile_lists import Tiles, alike_groups, batches, children
from knn_desktop.engine.maps.tiles.tiled_kinds import TiledKind
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.engine.runtime.threads import CORES, in_blocks
from knn_desktop.engine.search.index import nearest

LEAF = 4
"""Tiles of this side and under vote pixel by pixel, unless their lists are too long."""
MOST_CONTESTED, MOST_CANDIDATES = 48, 20_000
FEW_CANDIDATES = 10_000
"""Up to this, skipping a size of tile costs less than trying it."""
FIRST_DISTANCES = 64_000
"""The first tiles are as small as this many distances, from every tile to every site, allow."""
WORTH_THREADS = 1_500_000
"""Keys to sort."""
VOTED_AT_ONCE = 20_000, 60_000
"""Candidates × pixels: enough to be worth the calls, and few enough for the processor's cache."""
PAINTED_AT_ONCE = 2**22


class QuadtreeWalk:
    """Depth first and a batch at a time, so that memory stays bounded."""

    def __init__(self, kind: TiledKind, layout: SiteLayout, progress: Progress) -> None:
        self.kind, self.layout, self._progress = kind, layout, progress
        self.raster = Raster(layout.shape, kind.dtype)
        self._waiting: list[Ints] = []
        self.k = kind.k or len(kind.model.voting_rows)
        self.sites = len(kind.model.training)
        self.classes = len(kind.model.classes)
        self.uses_float32 = kind.can_use_float32 and fits_float32(layout)
        self.query_cost = 9 + self.k
        """Listing this many candidates takes about as long as one ordinary query."""
        self.root = max(1 << (max(layout.shape) - 1).bit_length(), LEAF)
        """The side of a tile that covers the map."""

    def start(self) -> None:
        side = self._finest(self.root, self.root, self.sites + self.classes, FIRST_DISTANCES)
        self.visit(self.layout.cover(side, self.k))
        self.query_waiting()

    def whole(self, count: int) -> Tiles:
        """One tile over the whole map, which lists everything."""
        corner = np.zeros((2, 1), np.intp)
        return Tiles(self.root, corner, np.array([count]), np.arange(count), np.array([self.k]))

    def visit(self, tiles: Tiles) -> None:
        candidates = self.layout.candidates(tiles)
        answers, proved = self.prove(candidates)
        self.fill(tiles.side, tiles.corners[:, proved], answers[proved, None, None])
        remaining = self.vote_per_pixel(candidates, ~proved) if tiles.side <= LEAF else ~proved
        if tiles.side <= LEAF and remaining.any():
            hopeless = remaining & ((tiles.side == 1) | (candidates.tiles.lengths > 6 * self.query_cost))
            self.query(children(tiles.corners[:, hopeless], tiles.side, 1, self.layout.shape)[1])
            remaining &= ~hopeless
        if remaining.any():
            self.split(self.kind.shortened(self.layout, candidates), remaining.nonzero()[0])

    def prove(self, candidates: Candidates) -> tuple[np.ndarray, Mask]:
        return self.kind.prove(self.layout, candidates)

    def split(self, tiles: Tiles, chosen: Ints) -> None:
        loads = tiles.lengths + self.classes // 4
        side = self._finest(tiles.side, tiles.side // 2, loads[chosen].sum(), FEW_CANDIDATES)
        for batch in batches(chosen, loads * self._children(tiles.side, side)):
            self.visit(tiles.split(batch, side, self.layout.shape))

    def float32_vote(self, tiles: Tiles, chosen: Mask, reaches: Floats | None = None) -> Mask:
        """Tries to settle the chosen tiles in single precision, and returns those that are left.

        With `reaches`, a tile's list need only hold the sites within that distance of its pixels.
        """
        side, parts = tiles.side, groups(tiles, chosen.nonzero()[0])
        answers, settled = np.empty((len(tiles), side**2), self.kind.dtype), np.zeros(len(tiles), bool)

        @np.errstate(over="ignore", invalid="ignore")
        def settle(block: slice) -> None:
            [group] = parts[block]
            some = tiles.take(group)
            sorted_keys = sort_keys(self.layout, some, *self.kind.tags(some))
            found, doubtful = self.kind.float32_vote(sorted_keys)
            doubtful = doubtful | sorted_keys.doubtful(np.inf if reaches is None else reaches[group])
            answers[group], settled[group] = found.T, ~doubtful.any(0)

        threads = CORES if count_keys(tiles)[chosen].sum() > WORTH_THREADS else 1
        in_blocks(settle, len(parts), 1, self._report, threads)
        self.fill(side, tiles.corners[:, settled], answers[settled].reshape(-1, side, side))
        return chosen & ~settled

    def vote_per_pixel(self, candidates: Candidates, chosen: Mask) -> Mask:
        """Settles the chosen tiles pixel by pixel, and returns those whose lists are too long for it."""
        tiles, side = candidates.tiles, candidates.tiles.side
        chosen = self.float32_vote(tiles, chosen) if self.uses_float32 else chosen
        if not chosen.any():
            return chosen
        short = (tiles.count(~candidates.sure) <= MOST_CONTESTED) & (tiles.lengths <= MOST_CANDIDATES)
        loads = tiles.lengths * side**2
        for group in alike_groups((chosen & short).nonzero()[0], tiles.lengths, loads, *VOTED_AT_ONCE):
            some = tiles.take(group)
            self.fill(side, some.corners, self.kind.vote(self._neighbors(some)).reshape(-1, side, side))
        return chosen & ~short

    def _neighbors(self, tiles: Tiles) -> Neighbors:
        """Returns the model's own distances from every pixel to its tile's list."""
        model, area = self.kind.model, tiles.side**2
        pixels = tiles.corners[:, :, None] + np.array(np.divmod(np.arange(area), tiles.side))[::-1, None]
        queries = map_points(model, *self.layout.centers(*pixels.reshape(2, -1)))
        sites = tiles.padded(tiles.sites, -1, np.intp).repeat(area, 0)
        found = nearest(None, model.training, queries, sites)
        found.distances[sites < 0] = np.inf
        if tiles.counted is not None:
            # Rows that were counted off vote with the nearest member of their class.
            counts = np.ones_like(sites) if found.counts is None else found.counts
            for label in np.flatnonzero(tiles.counted.any(1)):
                member = np.where(model.training.classes[sites] == label, found.distances, np.inf).argmin(-1)
                counts[np.arange(len(sites)), member] += tiles.counted[label].astype(np.intp).repeat(area)
            found = replace(found, counts=counts)
        return found

    def query(self, pixels: Ints) -> None:
        """Leaves single pixels to the ordinary search, which is quickest with many at once."""
        self._waiting.append(pixels)
        if sum(each.shape[1] for each in self._waiting) > PIXELS_AT_ONCE:
            self.query_waiting()

    def query_waiting(self) -> None:
        waiting, self._waiting = [each for each in self._waiting if each.size], []
        if waiting:
            pixels = np.hstack(waiting)
            self.fill(1, pixels, self.kind.query(*self.layout.centers(*pixels), self._report)[:, None, None])

    def fill(self, side: int, corners: Ints, answers: np.ndarray) -> None:
        step = PAINTED_AT_ONCE // side**2 + 1
        for start in range(0, max(len(answers), 1), step):
            self.raster.fill(side, corners[:, start : start + step], answers[start : start + step])
            self._report()

    def _report(self, _: float = 0) -> None:
        self._progress(self.raster.done)

    def _finest(self, side: int, child: int, load: int, most: int) -> int:
        """The smallest side, up to `child`, at which all children together carry at most `most`."""
        while child > LEAF and load * self._children(side, child // 2) <= most:
            child //= 2
        return child

    def _children(self, side: int, child: int) -> int:
        height, width = self.layout.shape
        return -(-min(side, height) // child) * -(-min(side, width) // child)
