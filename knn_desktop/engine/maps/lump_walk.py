"""The winning class under a kernel over all rows, from bounds on whole lumps of rows.

A kernel is a convex function of the squared distance. So a lump's mean weight is at least the weight at its
mean square (Jensen), and at most the chord's between its nearest and farthest. Lumps are opened, and tiles
split, only until one class leads under every bound.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from knn_desktop.engine.arrays import Floats, Mask, norm
from knn_desktop.engine.errors import Progress
from knn_desktop.engine.maps.geometry import geometry_of
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.kernels import count_tiles, is_separable
from knn_desktop.engine.maps.lumps import Lumps, lumps_of, mean_square
from knn_desktop.engine.maps.quadtree import Walk
from knn_desktop.engine.maps.shortcuts import TiledQuestion
from knn_desktop.engine.maps.tiles import Tiles, batches, children
from knn_desktop.engine.maps.voters import UNDERFLOW, Layout
from knn_desktop.engine.weightings import WEIGHTINGS

if TYPE_CHECKING:
    from knn_desktop.engine.model import Model

MANY_SITES = 2_000
COARSE = 20
"""With this many sites to a pixel, lumps are quicker than a separable kernel's products in several tiles."""
LEAD = 1e-5
"""A winner leads by twice this share. The lumps that were dropped weigh less than it, all together."""
TILE_TO_LUMP = 0.25
"""A tile's size loosens the bounds far more than a lump's, so tiles are kept this much smaller."""
LUMPS_AT_ONCE = 60_000


def goes_by_lumps(model: Model, grid: Grid) -> bool:
    is_kernel = model.k is None and WEIGHTINGS[model.settings.weighting].has_width
    if not is_kernel or len(model.training) < MANY_SITES:
        return False
    geometry = geometry_of(model, grid)
    if geometry is None or not geometry.is_uniform:
        return False
    is_coarse = COARSE * grid.shape[0] * grid.shape[1] <= len(model.training)
    return not is_separable(model, grid) or (is_coarse and count_tiles(model, geometry, grid) > 1)


@np.errstate(over="ignore", invalid="ignore", divide="ignore")
def lump_map(question: TiledQuestion, grid: Grid, progress: Progress) -> np.ndarray:
    geometry = geometry_of(question.model, grid)
    assert geometry is not None
    walk = _LumpWalk(question, Layout(geometry, question.model.training.counts, grid), progress)
    walk.start()
    progress(1.0)
    return walk.raster.pixels


class _LumpWalk(Walk):
    """Its tiles list the lumps of one level, where others list sites."""

    def start(self) -> None:
        geometry = self.layout.geometry
        self._origin = geometry.positions[:, :1]
        points = geometry.scaled(geometry.positions - self._origin)
        self._extent = np.abs(points).max()
        top = lumps_of(points, self.layout.counts, self.question.model.training.classes, geometry.p)
        self._descend(self.whole(len(top)), top)
        self.ask_waiting()

    def _descend(self, tiles: Tiles, lumps: Lumps) -> None:
        centers, halves = self.layout.boxes(tiles.side, tiles.corners)
        drift, decision = self.layout.geometry.drift(halves), self.question.model.decision
        assert decision is not None
        light, heavy = self._mean_weights(tiles, lumps, centers, drift)
        slots, rows = lumps.classes[tiles.sites] * len(tiles) + tiles.owners, lumps.rows[tiles.sites]
        least, most = (
            np.bincount(slots, each * rows, self.classes * len(tiles)).reshape(self.classes, -1)
            for each in (light, heavy)
        )
        weights = decision.weighted(np.ones(self.classes))
        slack = least.max(0) * (LEAD * weights.min() / weights.max())
        answers, proved = decision.proved(least, most + 2 * slack)
        proved &= slack > UNDERFLOW
        self.fill(tiles.side, tiles.corners[:, proved], answers[proved, None, None])

        faint = heavy < tiles.spread(slack / self.k)
        if faint.any():
            tiles = tiles.keep((~faint).nonzero()[0])
        if tiles.side > 1 and drift.max() > TILE_TO_LUMP * np.median(lumps.radii[tiles.sites[::16]]):
            for batch in batches((~proved).nonzero()[0], 4 * (tiles.lengths + self.classes), LUMPS_AT_ONCE):
                self._descend(tiles.split(batch, tiles.side // 2, self.layout.shape), lumps)
        else:
            self._open(tiles, lumps, ~proved)

    def _open(self, tiles: Tiles, lumps: Lumps, chosen: Mask) -> None:
        if lumps.parts is None:
            self.ask(children(tiles.corners[:, chosen], tiles.side, 1, self.layout.shape)[1])
            return
        lengths = tiles.reduce(np.add, lumps.count_parts(tiles.sites))
        for batch in batches(chosen.nonzero()[0], lengths + self.classes, LUMPS_AT_ONCE):
            some = tiles.take(batch)
            opened = Tiles(some.side, some.corners, lengths[batch], lumps.parts_of(some.sites), some.places)
            self._descend(opened, lumps.parts)

    def _mean_weights(
        self, tiles: Tiles, lumps: Lumps, centers: Floats, drift: Floats
    ) -> tuple[Floats, Floats]:
        """The least and the most for each listed lump's rows, on a scale of its tile's own."""
        geometry, settings = self.layout.geometry, self.question.model.settings
        offsets = tiles.spread(geometry.scaled(centers - self._origin)) - lumps.centers.take(tiles.sites, 1)
        distances = norm(offsets, geometry.p)
        drift = tiles.spread(drift) + 100 * geometry.rounding * (distances + self._extent)
        closest, farthest = np.maximum(distances - drift, 0), distances + drift
        radii, spreads = lumps.radii[tiles.sites], lumps.spreads[tiles.sites]
        near, far = np.maximum(closest - radii, 0), farthest + radii
        typical = np.sqrt(mean_square(farthest, spreads, geometry.p))
        # Weighed beside the tile's least distance, all its lumps' weights are relative to the same one.
        weighed = np.array([near, far, typical, tiles.spread(tiles.reduce(np.minimum, near))])
        at_near, at_far, least, _ = WEIGHTINGS[settings.weighting].weigh(weighed.T, settings.width).T
        least_square = mean_square(closest, spreads, 2) if geometry.p == 2 else closest**2
        along = np.fmin(np.fmax((least_square - near**2) / (far**2 - near**2), 0), 1)
        return least, at_near + along * (at_far - at_near)
