"""The start of the walk on a large table, where tiles go without lists for as long as they can."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from knn_desktop.engine.arrays import Ints, Mask
from knn_desktop.engine.maps.blocks import Blocks
from knn_desktop.engine.maps.census import Census
from knn_desktop.engine.maps.quadtree import Walk
from knn_desktop.engine.maps.ranking import LONGEST
from knn_desktop.engine.maps.tiles import Tiles, batches, children

TILES_AT_ONCE, CELLS_AT_ONCE = 32_000, 1_500_000
WIDE = 8
"""A window this many times as wide as its tile would hardly shrink if the tile were split. Nor would an empty
tile's that holds every row."""
THINNED_SIDE, THINNED_LOAD = 16, 1000
"""From this side and this many sites, a wide window is thinned by blocks; at this side, any empty tile's."""
SKIMMED_SIDE = 8
"""Up to this, skimming a likely window costs less than trying a proof."""
TREE_COST = 3
"""Building the search's tree takes as long as listing each site this many times."""


class Survey:
    def __init__(self, walk: Walk) -> None:
        self._walk, self._census = walk, Census(walk.layout, *walk.question.labels())
        self._spare_load = TREE_COST * walk.sites * walk.skims

    @cached_property
    def _blocks(self) -> Blocks:
        return Blocks(self._walk.layout, self._census)

    def start(self) -> None:
        self._visit(self._walk.root, np.zeros((2, 1), np.intp))
        self._walk.ask_waiting()

    def _visit(self, side: int, corners: Ints) -> None:
        """Each tile is proved by counts, or skimmed, or gets a list, or is split. Where even the smallest
        tile's list would be long, its pixels go to the ordinary search."""
        walk, census = self._walk, self._census
        windows = census.windows(side, corners, walk.k)
        counts = census.counts(windows)
        answers, done = walk.question.prove_by_counts(counts)
        walk.fill(side, corners[:, done], answers[done, None, None])
        if walk.skims and side <= SKIMMED_SIDE:
            done[~done] = self._skim(side, corners[:, ~done], windows[..., ~done])

        loads = self._sites_among(counts.sum(0))
        widths = windows[1] - windows[0]
        is_wide = widths.max(0) * census.side > WIDE * side
        if side >= THINNED_SIDE:
            is_empty = census.rows_in(census.around(side, corners, 0)) < walk.k
            is_wide |= is_empty & (widths == census.sizes).all(0)
            far = ~done & (loads > THINNED_LOAD) & (is_wide | is_empty & (side == THINNED_SIDE))
            if far.any():
                done[far] = self._list_thinned(side, corners[:, far], windows[..., far])

        listed = ~done & ((side == census.side) | is_wide | (loads <= 6 * walk.k + 40))
        listed[listed] = self._worth_listing(side, loads[listed], side == census.side)
        for batch in batches(listed.nonzero()[0], loads + walk.classes // 4):
            walk.visit(self._tiles(side, corners[:, batch], *census.lists(windows[..., batch])))
        self._split(side, corners[:, ~done & ~listed])

    def _worth_listing(self, side: int, loads: Ints, is_last_chance: bool) -> Mask:
        """Lists that cost less than a query for each pixel; or all, if that may spare building the tree."""
        is_short = loads <= self._walk.query_cost * side**2
        if not is_last_chance or loads[~is_short].sum() > self._spare_load:
            return is_short
        self._spare_load -= loads[~is_short].sum()
        return np.ones(len(loads), bool)

    def _skim(self, side: int, corners: Ints, windows: Ints) -> Mask:
        """Among mixed classes no proof helps, and the voters mostly lie in a far smaller box than the window.
        Gives the tiles that such a box settled."""
        census, k = self._census, self._walk.k
        boxes, reaches = census.likely_windows(side, corners, windows, k + 3 * k**0.5 + 3)
        loads = census.rows_in(boxes)
        is_small = ((boxes[1] - boxes[0]).min(0) * census.side >= 2 * side) & (loads <= LONGEST // 2)
        chosen = (loads > k) & (loads <= LONGEST) & (is_small | (side == census.side))
        settled = np.zeros(len(loads), bool)
        for batch in batches(chosen.nonzero()[0], loads, CELLS_AT_ONCE):
            tiles = self._tiles(side, corners[:, batch], *census.lists(boxes[..., batch]))
            settled[batch] = ~self._walk.skim(tiles, np.ones(len(batch), bool), reaches[batch])
        return settled

    def _list_thinned(self, side: int, corners: Ints, windows: Ints) -> Mask:
        """Gives the tiles whose lists came out short enough, and were walked."""
        walk, blocks, each = self._walk, self._blocks, np.arange(corners.shape[1])
        listed = np.zeros(len(each), bool)
        for some in batches(each, np.full(len(each), len(blocks.rows)), CELLS_AT_ONCE // 4):
            near = blocks.near(side, corners[:, some], windows[..., some], walk.k)
            loads = self._sites_among(np.einsum("tb,b->t", near, blocks.rows))
            listed[some] = self._worth_listing(side, loads, side == THINNED_SIDE)
            for batch in batches(listed[some].nonzero()[0], loads + walk.classes // 4):
                walk.visit(self._tiles(side, corners[:, some[batch]], *blocks.lists(near[batch])))
        return listed

    def _split(self, side: int, corners: Ints) -> None:
        walk, is_smallest = self._walk, side == self._census.side
        child = 1 if is_smallest else side // 2
        size = max(TILES_AT_ONCE // (side // child) ** 2 // (1 + walk.classes // 16), 1)
        for start in range(0, corners.shape[1], size):
            smaller = children(corners[:, start : start + size], side, child, walk.layout.shape)[1]
            if is_smallest:
                walk.ask(smaller)
            else:
                self._visit(child, smaller)

    def _tiles(self, side: int, corners: Ints, lengths: Ints, sites: Ints) -> Tiles:
        return Tiles(side, corners, lengths, sites, np.full(len(lengths), self._walk.k))

    def _sites_among(self, rows: Ints) -> Ints:
        """An estimate, since copies share a site."""
        return rows.astype(np.intp) * self._walk.sites // len(self._walk.question.model.voting_rows) + 1
