"""The start of the walk on a large table, where tiles go without lists for as long as they can."""

from __future__ import annotations

import numpy as np

from knn_desktop.engine.arrays import Ints
from knn_desktop.engine.maps.census import Census
from knn_desktop.engine.maps.quadtree import Walk
from knn_desktop.engine.maps.tiles import Tiles, batches, children

TILES_AT_ONCE = 32_000
WIDE = 6
"""A window this many times as wide as its tile would hardly shrink if the tile were split."""


def survey(walk: Walk, census: Census, side: int, corners: Ints) -> None:
    """Each tile is proved by counts, or gets a list, or is split. Where even the smallest tile's list would
    be long, its pixels go to the ordinary search."""
    windows = census.windows(side, corners, walk.k)
    counts = census.counts(windows)
    answers, proved = walk.question.prove_by_counts(counts)
    walk.fill(side, corners[:, proved], answers[proved, None, None])

    loads = counts.sum(0) * walk.sites // len(walk.question.model.voting_rows) + 1
    is_smallest = side == census.side
    is_wide = (windows[1] - windows[0]).max(0) * census.side > WIDE * side
    is_short = loads <= 6 * walk.k + 40
    listed = ~proved & (is_smallest | is_wide | is_short) & (loads <= walk.query_cost * side**2)
    for batch in batches(listed.nonzero()[0], loads + walk.classes // 4):
        lengths, sites = census.lists(windows[..., batch])
        walk.visit(Tiles(side, corners[:, batch], lengths, sites, np.full(len(batch), walk.k)))

    corners = corners[:, ~proved & ~listed]
    child = 1 if is_smallest else side // 2
    size = max(TILES_AT_ONCE // (side // child) ** 2 // (1 + walk.classes // 16), 1)
    for start in range(0, corners.shape[1], size):
        smaller = children(corners[:, start : start + size], side, child, walk.plane.shape)[1]
        if is_smallest:
            walk.ask(smaller)
        else:
            survey(walk, census, child, smaller)
