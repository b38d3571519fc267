"""Short lists for tiles that lie far from the rows.

Such a tile's window reaches deep into the table, though only the rim can vote. So the bins are grouped in
blocks, and one site stands for each. A block is dropped if its site is too far by more than a block's size.
"""

from __future__ import annotations

import numpy as np

from knn_desktop.engine.arrays import Ints, Mask
from knn_desktop.engine.maps.census import SLACK, Census
from knn_desktop.engine.maps.tiles import Tiles
from knn_desktop.engine.maps.voters import Layout

FEWEST_PIXELS, FEWEST_BINS = 8, 4
"""Across a block."""
MOST_ALONG = 150


class Blocks:
    """Only those that hold a row. A choice of blocks for each tile is a mask (tiles, blocks)."""

    def __init__(self, layout: Layout, census: Census) -> None:
        self._layout, self._census = layout, census
        span = max(FEWEST_PIXELS // census.side, FEWEST_BINS, int(census.sizes.max()) // MOST_ALONG)
        steps = np.abs(layout.grid.steps)[:, None]
        self._size = float(layout.geometry.drift((span * census.side + 2 * SLACK) * steps)[0])
        # The ring of bins has blocks of its own, which have no bounds and so are never dropped.
        across, down = (np.r_[0, 1 : size - 1 : span, size - 1, size] for size in census.sizes[:, 0])
        boxes = np.array([np.meshgrid(across[:-1], down[:-1]), np.meshgrid(across[1:], down[1:])])
        boxes = boxes[..., census.rows_in(boxes) > 0]
        sites = census.one_in_each(boxes)
        self._sites, self._boxes = np.sort(sites), boxes[..., sites.argsort()]
        self._in_ring = ((self._boxes[0] == 0) | (self._boxes[1] == census.sizes)).any(0)
        self.rows = census.rows_in(self._boxes)

    def near(self, side: int, corners: Ints, windows: Ints, k: int) -> Mask:
        """The blocks that may hold a tile's voters."""
        (left, top), (right, bottom) = windows[..., None]
        (first_x, first_y), (past_x, past_y) = self._boxes
        near = (first_x < right) & (past_x > left) & (first_y < bottom) & (past_y > top)
        chosen = np.flatnonzero(near.sum(1) > k)
        if len(chosen):
            owners, blocks = near[chosen].nonzero()
            places = np.full(len(chosen), k)
            tiles = Tiles(side, corners[:, chosen], np.bincount(owners), self._sites[blocks], places)
            kept = self._layout.voters(tiles, self._size).tiles
            near[chosen] &= self._in_ring
            near[chosen[kept.owners], self._sites.searchsorted(kept.sites)] = True
        return near

    def lists(self, chosen: Mask) -> tuple[Ints, Ints]:
        """How many sites each tile's blocks hold, and those sites end to end."""
        owners, blocks = chosen.nonzero()
        lengths, sites = self._census.lists(self._boxes[..., blocks])
        return np.bincount(owners, lengths).astype(np.intp), sites
