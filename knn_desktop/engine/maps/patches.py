"""Small tiles that no proof settled, laid out for a vote at every pixel."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints
from knn_desktop.engine.maps.tiles import alike_groups
from knn_desktop.engine.maps.voters import Layout, Voters

CELLS_AT_ONCE, FEWEST_CELLS = 60_000, 20_000
"""Candidates × pixels: few enough for the processor's cache, and enough to be worth the calls."""


@dataclass(frozen=True, eq=False)
class Patch:
    """Some tiles, with their lists padded to one length: the contested candidates, and then the sure."""

    tiles: Ints
    """Their positions among the Voters' tiles."""
    sites: Ints
    rows: Ints
    """(candidates, 1, tiles): the rows at each site, and 0 for padding."""
    contested: int
    places: Ints
    """What the sure candidates leave for the contested."""
    powers: Floats
    """(candidates, pixels, tiles), in the tile's unit."""
    units: Floats
    counted: Floats | None


def patches(layout: Layout, voters: Voters, chosen: Ints, contested: Ints) -> Iterator[Patch]:
    """The chosen tiles, in groups with about as many contested candidates, so that padding costs little."""
    tiles = voters.tiles
    # Each list's contested candidates lie together in one array, and its sure ones in another.
    sites = np.concatenate([tiles.sites[~voters.sure], tiles.sites[voters.sure]])
    lengths = np.array([contested, tiles.lengths - contested])
    starts = lengths.cumsum().reshape(2, -1) - lengths
    steps = np.arange(tiles.side)[:, None]
    for group in alike_groups(chosen, contested, tiles.lengths * tiles.side**2, FEWEST_CELLS, CELLS_AT_ONCE):
        widths = lengths.take(group, 1).max(1)
        kinds, ranks = np.arange(2).repeat(widths), np.concatenate([np.arange(width) for width in widths])
        real = ranks[:, None] < lengths.take(group, 1)[kinds]
        padded = sites.take(starts.take(group, 1)[kinds] + ranks[:, None], mode="clip")
        padded = np.where(real, padded, tiles.sites[tiles.starts[group]])
        rows = real * (1 if layout.counts is None else layout.counts[padded])
        units = voters.distances[tiles.starts[group] + tiles.lengths[group] - 1] + voters.drift[group]
        xs, ys = layout.centers(*(tiles.corners.take(group, 1)[:, None] + steps))
        powers = layout.geometry.powers(xs, ys, padded, units).reshape(len(padded), -1, len(group))
        places = tiles.places[group] - rows[widths[0] :].sum(0)
        counted = None if tiles.counted is None else tiles.counted.take(group, 1)
        yield Patch(group, padded, rows[:, None], int(widths[0]), places, powers, units, counted)
