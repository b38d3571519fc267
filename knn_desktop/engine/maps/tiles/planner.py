"""Chooses the quickest exact way to fill a map."""

import numpy as np

from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.per_pixel import pixel_map
from knn_desktop.engine.maps.tiles.binned_walk import BinnedWalk
from knn_desktop.engine.maps.tiles.candidates import SiteLayout
from knn_desktop.engine.maps.tiles.cosine import angle_map, goes_by_angle
from knn_desktop.engine.maps.tiles.geometry import geometry_of
from knn_desktop.engine.maps.tiles.quadtree import QuadtreeWalk
from knn_desktop.engine.maps.tiles.summed_area import can_bin
from knn_desktop.engine.maps.tiles.tiled_kinds import TiledKind
from knn_desktop.engine.runtime.progress import Progress

MANY_SITES = 1_500
"""From this many, counting rows in bins is quicker than handing long lists down."""
BINNING_LOAD = 200_000
"""The fixed cost of binning, in candidates of ordinary queries."""


def fill_map(kind: TiledKind, grid: Grid, progress: Progress) -> np.ndarray:
    # A far site's high power may overflow. That only says that it is far, and a NaN proves nothing.
    with np.errstate(over="ignore", invalid="ignore"):
        fill = angle_map if goes_by_angle(kind.model) else _tiled_map
        answers = fill(kind, grid, progress)
    progress(1.0)
    return answers


def _is_sparse(kind: TiledKind, grid: Grid) -> bool:
    """Whether the pixels are so few that going through all rows costs more than a search for each."""
    model, pixels = kind.model, grid.shape[0] * grid.shape[1]
    if kind.k is None:
        return model.kernel_reach is not None and 10 * pixels < len(model.training)
    load, sites = pixels * (9 + kind.k), len(model.training)
    return 4 * load < sites or (sites >= MANY_SITES and load < BINNING_LOAD)


def _tiled_map(kind: TiledKind, grid: Grid, progress: Progress) -> np.ndarray:
    geometry = None if _is_sparse(kind, grid) else geometry_of(kind.model, grid)
    if geometry is None:
        return pixel_map(kind, grid, progress)
    layout = SiteLayout(geometry, kind.model.training.counts, grid)
    walk = QuadtreeWalk(kind, layout, progress)
    if walk.sites >= MANY_SITES and kind.k and can_bin(layout):
        progress(0.0)
        if walk.sites > walk.raster.pixels.size and not walk.uses_float32:
            # Some pixels will be left to the search.
            kind.model.index.planner.expect(walk.raster.pixels.size)
        BinnedWalk(walk).start()
    else:
        walk.start()
    return walk.raster.pixels
