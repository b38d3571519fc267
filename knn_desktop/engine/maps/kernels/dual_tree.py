"""The winning class under a kernel over all rows, from bounds on whole clusters of rows.

A kernel is a convex function of the squared distance. So a cluster's mean weight is at least the weight at
its mean square (Jensen), and at most the chord's between its nearest and farthest. Clusters are opened, and
tiles split, only until one class leads under every bound.
"""

from __future__ import annotations

import numpy as np

from knn_desktop.engine.knn.weightings import WEIGHTINGS
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.kernels.cluster_tree import Clusters, cluster_tree, mean_square
from knn_desktop.engine.maps.kernels.separable import count_tiles, is_separable
from knn_desktop.engine.maps.tiles.candidates import UNDERFLOW, SiteLayout
from knn_desktop.engine.maps.tiles.geometry import geometry_of
from knn_desktop.engine.maps.tiles.quadtree import QuadtreeWalk
from knn_desktop.engine.maps.tiles.tile_lists import Tiles, batches, children
from knn_desktop.engine.maps.tiles.tiled_kinds import TiledKind
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Mask, norm
from knn_desktop.engine.runtime.progress import Progress

MANY_SITES = 2_000
COARSE = 20
"""From this many sites to a pixel, clusters beat a separable kernel's products in several tiles."""
LEAD = 1e-5
"""A winner leads by twice this share. The dropped clusters weigh less than it, all together."""
TILE_TO_CLUSTER = 0.25
"""A tile's size loosens the bounds far more than a cluster's, so tiles are kept this much smaller."""
CLUSTERS_AT_ONCE = 60_000


def suits_dual_tree(model: Predictor, grid: Grid) -> bool:
    is_kernel = model.k is None and WEIGHTINGS[model.settings.weighting].has_width
    if not is_kernel or len(model.training) < MANY_SITES:
        return False
    geometry = geometry_of(model, grid)
    if geometry is None or not geometry.is_uniform:
        return False
    is_coarse = COARSE * grid.shape[0] * grid.shape[1] <= len(model.training)
    return not is_separable(model, grid) or (is_coarse and count_tiles(model, geometry, grid) > 1)


@np.errstate(over="ignore", invalid="ignore", divide="ignore")
def dual_tree_map(kind: TiledKind, grid: Grid, progress: Progress) -> np.ndarray:
    geometry = geometry_of(kind.model, grid)
    assert geometry is not None
    walk = DualTreeWalk(kind, SiteLayout(geometry, kind.model.training.counts, grid), progress)
    walk.start()
    progress(1.0)
    return walk.raster.pixels


class DualTreeWalk(QuadtreeWalk):
    """Its tiles list the clusters of one level, where others list sites."""

    def start(self) -> None:
        geometry = self.layout.geometry
        self._origin = geometry.positions[:, :1]
        points = geometry.scaled(geometry.positions - self._origin)
        self._extent = np.abs(points).max()
        top = cluster_tree(points, self.layout.counts, self.kind.model.training.classes, geometry.p)
        self._descend(self.whole(len(top)), top)
        self.query_waiting()

    def _descend(self, tiles: Tiles, clusters: Clusters) -> None:
        centers, halves = self.layout.boxes(tiles.side, tiles.corners)
        drift, decision = self.layout.geometry.drift(halves), self.kind.model.decision
        assert decision is not None
        light, heavy = self._mean_weights(tiles, clusters, centers, drift)
        slots, rows = clusters.classes[tiles.sites] * len(tiles) + tiles.owners, clusters.rows[tiles.sites]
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
        if tiles.side > 1 and drift.max() > TILE_TO_CLUSTER * np.median(clusters.radii[tiles.sites[::16]]):
            for batch in batches(
                (~proved).nonzero()[0], 4 * (tiles.lengths + self.classes), CLUSTERS_AT_ONCE
            ):
                self._descend(tiles.split(batch, tiles.side // 2, self.layout.shape), clusters)
        else:
            self._open(tiles, clusters, ~proved)

    def _open(self, tiles: Tiles, clusters: Clusters, chosen: Mask) -> None:
        if clusters.parts is None:
            self.query(children(tiles.corners[:, chosen], tiles.side, 1, self.layout.shape)[1])
            return
        lengths = tiles.reduce(np.add, clusters.count_parts(tiles.sites))
        for batch in batches(chosen.nonzero()[0], lengths + self.classes, CLUSTERS_AT_ONCE):
            some = tiles.take(batch)
            opened = Tiles(some.side, some.corners, lengths[batch], clusters.parts_of(some.sites), some.quota)
            self._descend(opened, clusters.parts)

    def _mean_weights(
        self, tiles: Tiles, clusters: Clusters, centers: Floats, drift: Floats
    ) -> tuple[Floats, Floats]:
        """The least and the most for each listed cluster's rows, on a scale of its tile's own."""
        geometry, settings = self.layout.geometry, self.kind.model.settings
        offsets = tiles.spread(geometry.scaled(centers - self._origin)) - clusters.centers.take(
            tiles.sites, 1
        )
        distances = norm(offsets, geometry.p)
        drift = tiles.spread(drift) + 100 * geometry.rounding * (distances + self._extent)
        closest, farthest = np.maximum(distances - drift, 0), distances + drift
        radii, spreads = clusters.radii[tiles.sites], clusters.spreads[tiles.sites]
        near, far = np.maximum(closest - radii, 0), farthest + radii
        typical = np.sqrt(mean_square(farthest, spreads, geometry.p))
        # Weighed beside the tile's least distance, all its clusters' weights are relative to the same one.
        weighed = np.array([near, far, typical, tiles.spread(tiles.reduce(np.minimum, near))])
        at_near, at_far, least, _ = WEIGHTINGS[settings.weighting].weigh(weighed.T, settings.width).T
        least_square = mean_square(closest, spreads, 2) if geometry.p == 2 else closest**2
        along = np.fmin(np.fmax((least_square - near**2) / (far**2 - near**2), 0), 1)
        return least, at_near + along * (at_far - at_near)
