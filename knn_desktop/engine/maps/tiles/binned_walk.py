"""The start of the walk on a large table, where tiles go without lists for as long as they can."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from knn_desktop.engine.maps.tiles.candidates import SiteLayout
from knn_desktop.engine.maps.tiles.float32_vote import LONGEST
from knn_desktop.engine.maps.tiles.quadtree import QuadtreeWalk
from knn_desktop.engine.maps.tiles.summed_area import SLACK, SummedAreaTable
from knn_desktop.engine.maps.tiles.tile_lists import Tiles, batches, children
from knn_desktop.engine.runtime.arrays import Ints, Mask

FEWEST_PIXELS, FEWEST_BINS = 8, 4
"""Across a block."""
MOST_ALONG = 150


class BinBlocks:
    """Short lists for tiles that lie far from the rows, whose windows reach deep into the table.

    Bins are grouped in blocks, and one site stands for each. A block is dropped if its site is too far by
    more than a block's size. A choice of blocks for each tile is a mask (tiles, blocks).
    """

    def __init__(self, layout: SiteLayout, table: SummedAreaTable) -> None:
        self._layout, self._table = layout, table
        span = max(FEWEST_PIXELS // table.side, FEWEST_BINS, int(table.sizes.max()) // MOST_ALONG)
        steps = np.abs(layout.grid.steps)[:, None]
        self._size = float(layout.geometry.drift((span * table.side + 2 * SLACK) * steps)[0])
        # The ring of bins has blocks of its own, which have no bounds and so are never dropped.
        across, down = (np.r_[0, 1 : size - 1 : span, size - 1, size] for size in table.sizes[:, 0])
        boxes = np.array([np.meshgrid(across[:-1], down[:-1]), np.meshgrid(across[1:], down[1:])])
        boxes = boxes[..., table.rows_in(boxes) > 0]
        sites = table.one_in_each(boxes)
        self._sites, self._boxes = np.sort(sites), boxes[..., sites.argsort()]
        self._in_ring = ((self._boxes[0] == 0) | (self._boxes[1] == table.sizes)).any(0)
        self.rows = table.rows_in(self._boxes)

    def near(self, side: int, corners: Ints, windows: Ints, k: int) -> Mask:
        """The blocks that may hold a tile's voters."""
        (left, top), (right, bottom) = windows[..., None]
        (first_x, first_y), (past_x, past_y) = self._boxes
        near = (first_x < right) & (past_x > left) & (first_y < bottom) & (past_y > top)
        chosen = np.flatnonzero(near.sum(1) > k)
        if len(chosen):
            owners, blocks = near[chosen].nonzero()
            quota = np.full(len(chosen), k)
            tiles = Tiles(side, corners[:, chosen], np.bincount(owners), self._sites[blocks], quota)
            kept = self._layout.candidates(tiles, self._size).tiles
            near[chosen] &= self._in_ring
            near[chosen[kept.owners], self._sites.searchsorted(kept.sites)] = True
        return near

    def lists(self, chosen: Mask) -> tuple[Ints, Ints]:
        """How many sites each tile's blocks hold, and those sites end to end."""
        owners, blocks = chosen.nonzero()
        lengths, sites = self._table.lists(self._boxes[..., blocks])
        return np.bincount(owners, lengths).astype(np.intp), sites


TILES_AT_ONCE, CELLS_AT_ONCE = 32_000, 1_500_000
WIDE = 8
"""A window this many times as wide as its tile would hardly shrink if the tile were split. Nor would an empty
tile's that holds every row."""
THINNED_SIDE, THINNED_LOAD = 16, 1000
"""From this side and this many sites, a wide window is thinned by blocks; at this side, any empty tile's."""
FLOAT32_SIDE = 8
"""Up to this, a float32 vote in a likely window costs less than trying a proof."""
TREE_COST = 3
"""Building the search's tree takes as long as listing each site this many times."""


class BinnedWalk:
    def __init__(self, walk: QuadtreeWalk) -> None:
        self._walk, self._table = walk, SummedAreaTable(walk.layout, *walk.kind.labels())
        self._spare_load = TREE_COST * walk.sites * walk.uses_float32

    @cached_property
    def _blocks(self) -> BinBlocks:
        return BinBlocks(self._walk.layout, self._table)

    def start(self) -> None:
        self._visit(self._walk.root, np.zeros((2, 1), np.intp))
        self._walk.query_waiting()

    def _visit(self, side: int, corners: Ints) -> None:
        """Each tile is proved by counts, voted in float32, given a list or split. Where even the
        smallest tile's list would be long, its pixels go to the ordinary search."""
        walk, table = self._walk, self._table
        windows = table.windows(side, corners, walk.k)
        counts = table.counts(windows)
        answers, done = walk.kind.prove_by_counts(counts)
        walk.fill(side, corners[:, done], answers[done, None, None])
        if walk.uses_float32 and side <= FLOAT32_SIDE:
            done[~done] = self._float32_vote(side, corners[:, ~done], windows[..., ~done])

        loads = self._sites_among(counts.sum(0))
        widths = windows[1] - windows[0]
        is_wide = widths.max(0) * table.side > WIDE * side
        if side >= THINNED_SIDE:
            is_empty = table.rows_in(table.around(side, corners, 0)) < walk.k
            is_wide |= is_empty & (widths == table.sizes).all(0)
            far = ~done & (loads > THINNED_LOAD) & (is_wide | is_empty & (side == THINNED_SIDE))
            if far.any():
                done[far] = self._list_thinned(side, corners[:, far], windows[..., far])

        listed = ~done & ((side == table.side) | is_wide | (loads <= 6 * walk.k + 40))
        listed[listed] = self._worth_listing(side, loads[listed], side == table.side)
        for batch in batches(listed.nonzero()[0], loads + walk.classes // 4):
            walk.visit(self._tiles(side, corners[:, batch], *table.lists(windows[..., batch])))
        self._split(side, corners[:, ~done & ~listed])

    def _worth_listing(self, side: int, loads: Ints, is_last_chance: bool) -> Mask:
        """Lists that cost less than a query for each pixel; or all, if that may spare building the tree."""
        is_short = loads <= self._walk.query_cost * side**2
        if not is_last_chance or loads[~is_short].sum() > self._spare_load:
            return is_short
        self._spare_load -= loads[~is_short].sum()
        return np.ones(len(loads), bool)

    def _float32_vote(self, side: int, corners: Ints, windows: Ints) -> Mask:
        """Among mixed classes no proof helps, and the voters mostly lie in a far smaller box than the window.
        Gives the tiles that such a box settled."""
        table, k = self._table, self._walk.k
        boxes, reaches = table.likely_windows(side, corners, windows, k + 3 * k**0.5 + 3)
        loads = table.rows_in(boxes)
        is_small = ((boxes[1] - boxes[0]).min(0) * table.side >= 2 * side) & (loads <= LONGEST // 2)
        chosen = (loads > k) & (loads <= LONGEST) & (is_small | (side == table.side))
        settled = np.zeros(len(loads), bool)
        for batch in batches(chosen.nonzero()[0], loads, CELLS_AT_ONCE):
            tiles = self._tiles(side, corners[:, batch], *table.lists(boxes[..., batch]))
            settled[batch] = ~self._walk.float32_vote(tiles, np.ones(len(batch), bool), reaches[batch])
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
        walk, is_smallest = self._walk, side == self._table.side
        child = 1 if is_smallest else side // 2
        size = max(TILES_AT_ONCE // (side // child) ** 2 // (1 + walk.classes // 16), 1)
        for start in range(0, corners.shape[1], size):
            smaller = children(corners[:, start : start + size], side, child, walk.layout.shape)[1]
            if is_smallest:
                walk.query(smaller)
            else:
                self._visit(child, smaller)

    def _tiles(self, side: int, corners: Ints, lengths: Ints, sites: Ints) -> Tiles:
        return Tiles(side, corners, lengths, sites, np.full(len(lengths), self._walk.k))

    def _sites_among(self, rows: Ints) -> Ints:
        """An estimate, since copies share a site."""
        return rows.astype(np.intp) * self._walk.sites // len(self._walk.kind.model.voting_rows) + 1
