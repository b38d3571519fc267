"""Chooses the quickest exact way to fill a map."""

import numpy as np

from knn_desktop.engine.errors import Progress
from knn_desktop.engine.maps.angles import angle_map, goes_by_angle
from knn_desktop.engine.maps.census import can_bin
from knn_desktop.engine.maps.geometry import geometry_of
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.pixels import pixel_map
from knn_desktop.engine.maps.quadtree import Walk
from knn_desktop.engine.maps.shortcuts import TiledQuestion
from knn_desktop.engine.maps.survey import Survey
from knn_desktop.engine.maps.voters import Layout

MANY_SITES = 1_500
"""From this many, counting rows in bins is quicker than handing long lists down."""
SURVEY_LOAD = 200_000
"""A survey's fixed cost, in candidates of ordinary queries."""


def fill_map(question: TiledQuestion, grid: Grid, progress: Progress) -> np.ndarray:
    # A far site's high power may overflow. That only says that it is far, and a NaN proves nothing.
    with np.errstate(over="ignore", invalid="ignore"):
        route = angle_map if goes_by_angle(question.model) else _tiled_map
        answers = route(question, grid, progress)
    progress(1.0)
    return answers


def _is_sparse(question: TiledQuestion, grid: Grid) -> bool:
    """Whether the pixels are so few that going through all rows costs more than a search for each."""
    model, pixels = question.model, grid.shape[0] * grid.shape[1]
    if question.k is None:
        return model.kernel_reach is not None and 10 * pixels < len(model.training)
    load, sites = pixels * (9 + question.k), len(model.training)
    return 4 * load < sites or (sites >= MANY_SITES and load < SURVEY_LOAD)


def _tiled_map(question: TiledQuestion, grid: Grid, progress: Progress) -> np.ndarray:
    geometry = None if _is_sparse(question, grid) else geometry_of(question.model, grid)
    if geometry is None:
        return pixel_map(question, grid, progress)
    layout = Layout(geometry, question.model.training.counts, grid)
    walk = Walk(question, layout, progress)
    if walk.sites >= MANY_SITES and question.k and can_bin(layout):
        progress(0.0)
        if walk.sites > walk.raster.pixels.size and not walk.skims:
            # Some pixels will be left to the search.
            question.model.index.planner.expect(walk.raster.pixels.size)
        Survey(walk).start()
    else:
        walk.start()
    return walk.raster.pixels
