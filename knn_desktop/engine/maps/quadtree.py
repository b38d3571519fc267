"""Fills a map with tiles: prove a tile's answer if possible, else split it, and at last poll its pixels."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from knn_desktop.engine.arrays import Ints, Mask
from knn_desktop.engine.errors import Progress
from knn_desktop.engine.maps.borders import Patch, patches
from knn_desktop.engine.maps.census import Census, can_bin
from knn_desktop.engine.maps.geometry import geometry_of
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.pixels import Question, pixel_map
from knn_desktop.engine.maps.raster import Raster
from knn_desktop.engine.maps.tally import counted_off
from knn_desktop.engine.maps.tiles import Tiles, children
from knn_desktop.engine.maps.voters import Plane, Voters

LEAF = 4
"""Tiles of this side and under are polled, unless their lists are too long."""
MOST_CONTESTED, MOST_CANDIDATES = 40, 20_000
CANDIDATES_AT_ONCE, FEW_CANDIDATES = 32_000, 8_000
"""Few enough for the processor's cache; and so few that skipping a size of tile costs less than trying it."""
WORTH_COUNTING = 10
"""From this k, sure rows are counted off."""
MANY_SITES = 1_500
"""From this many, counting rows in bins is quicker than handing long lists down."""
CANDIDATES_PER_QUERY = 6
"""Passing this many down costs about as much as one ordinary query."""
TILES_AT_ONCE = 32_000
WIDE = 6
SHORT = (60, 8)


class TiledQuestion(Question, ABC):
    """One whose answer can be proved for a whole tile."""

    @abstractmethod
    def prove(self, plane: Plane, voters: Voters) -> tuple[np.ndarray, Mask]:
        """An answer for each tile, and whether it holds at every pixel of it."""

    @abstractmethod
    def settle(self, plane: Plane, patch: Patch) -> tuple[np.ndarray, Mask]:
        """The answers (pixels, tiles), and which of them are doubtful."""

    def labels(self) -> tuple[Ints, int]:
        """The class of each site, and how many classes there are."""
        return self.model.site_classes, len(self.model.classes)

    @abstractmethod
    def prove_by_counts(self, counts: Ints) -> tuple[np.ndarray, Mask]:
        """As `prove`, knowing only that the voters are among these rows: (classes, tiles)."""


def tiled_map(question: TiledQuestion, grid: Grid, progress: Progress) -> np.ndarray:
    geometry = geometry_of(question.model, grid)
    if geometry is None:
        return pixel_map(question, grid, progress)
    plane = Plane(geometry, question.model.index.sites.counts, grid)
    walk = _Walk(question, plane, progress)
    side = max(1 << (max(grid.shape) - 1).bit_length(), LEAF) * 2
    sites, k = np.arange(len(question.model.index.sites)), question.k or len(question.model.voting_rows)
    whole = Tiles(side, np.zeros((2, 1), np.intp), np.array([len(sites)]), sites, np.array([k]))
    # A far site's high power may overflow. That only says that it is far, and a NaN proves nothing.
    with np.errstate(over="ignore", invalid="ignore"):
        if len(sites) >= MANY_SITES and question.k and can_bin(plane, grid):
            walk.survey(Census(plane, grid, *question.labels()), side // 2, whole.corners, k)
        else:
            walk.split(whole, np.array([0]))
    progress(1.0)
    return walk.raster.finished()


class _Walk:
    """Depth first and a batch at a time, so that memory stays bounded."""

    def __init__(self, question: TiledQuestion, plane: Plane, progress: Progress) -> None:
        self.question, self.plane, self.progress = question, plane, progress
        self.raster = Raster(plane.shape, question.dtype)
        model = question.model
        self._counts_off = model.settings.weighting == "uniform" and (question.k or np.inf) >= WORTH_COUNTING

    def survey(self, census: Census, side: int, corners: Ints, k: int) -> None:
        """For tiles that have no lists yet. Each gets one when a smaller tile's would be little shorter."""
        windows = census.windows(side, corners, k)
        counts = census.counts(windows)
        answers, proved = self.question.prove_by_counts(counts)
        self.raster.fill(side, corners[:, proved], answers[proved, None, None])
        self.progress(self.raster.done)
        model = self.question.model
        loads = counts.sum(0) * len(model.index.sites) // len(model.voting_rows) + 1
        is_wide = (windows[1] - windows[0]).max(0) * census.side > WIDE * side
        ready = (is_wide | (loads <= SHORT[0] + SHORT[1] * k) | (side == census.side)) & (side > 1)
        listed = ~proved & ready & (loads <= CANDIDATES_PER_QUERY * side**2)
        for batch in _batches(listed.nonzero()[0], loads):
            self._visit(
                Tiles(side, corners[:, batch], *census.lists(windows[..., batch]), np.full(len(batch), k))
            )
        corners = corners[:, ~proved & ~listed]
        child = side // 2 if side > census.side else 1
        size = max(TILES_AT_ONCE * child**2 // side**2, 1)
        for start in range(0, corners.shape[1], size):
            smaller = children(corners[:, start : start + size], side, child, self.plane.shape)[1]
            if side > census.side:
                self.survey(census, child, smaller, k)
            else:
                self.raster.fill(1, smaller, self._ask(smaller)[:, None, None])

    def split(self, tiles: Tiles, chosen: Ints) -> None:
        side, candidates = tiles.side // 2, tiles.lengths[chosen].sum()
        while side > LEAF and candidates * self._children(tiles.side, side // 2) <= FEW_CANDIDATES:
            side //= 2
        loads = tiles.lengths + len(self.question.model.classes) // 4
        for batch in _batches(chosen, loads * self._children(tiles.side, side)):
            self._visit(tiles.split(batch, side, self.plane.shape))

    def _children(self, side: int, child: int) -> int:
        height, width = self.plane.shape
        return -(-min(side, height) // child) * -(-min(side, width) // child)

    def _visit(self, tiles: Tiles) -> None:
        voters = self.plane.voters(tiles)
        tiles = voters.tiles
        answers, proved = self.question.prove(self.plane, voters)
        self.raster.fill(tiles.side, tiles.corners[:, proved], answers[proved, None, None])
        self.progress(self.raster.done)
        remaining = ~proved
        if tiles.side <= LEAF:
            contested = tiles.count(~voters.sure)
            short = remaining & (contested <= MOST_CONTESTED) & (tiles.lengths <= MOST_CANDIDATES)
            self._poll(voters, short.nonzero()[0], contested)
            remaining &= ~short
        if not remaining.any():
            return
        if tiles.side == 1:
            corners = tiles.corners[:, remaining]
            self.raster.fill(1, corners, self._ask(corners)[:, None, None])
        else:
            tiles = counted_off(self.question.model, self.plane, voters) if self._counts_off else tiles
            self.split(tiles, remaining.nonzero()[0])

    def _poll(self, voters: Voters, chosen: Ints, contested: Ints) -> None:
        side = voters.tiles.side
        for patch in patches(self.plane, voters, chosen, contested):
            corners = voters.tiles.corners.take(patch.tiles, 1)
            answers, doubtful = self.question.settle(self.plane, patch)
            if doubtful.any():
                pixels, owners = doubtful.nonzero()
                answers[doubtful] = self._ask(corners[:, owners] + [pixels % side, pixels // side])
            self.raster.fill(side, corners, answers.T.reshape(-1, side, side))
            self.progress(self.raster.done)

    def _ask(self, pixels: Ints) -> np.ndarray:
        return self.question.ask(*self.plane.centers(*pixels), lambda _: self.progress(self.raster.done))


def _batches(chosen: Ints, loads: Ints) -> Iterator[Ints]:
    """Of about equal load."""
    totals = loads[chosen].cumsum()
    count = -(-int(totals.max(initial=0)) // CANDIDATES_AT_ONCE)
    if count <= 1:
        return iter([chosen] * count)
    cuts = totals.searchsorted(np.arange(1, count) * (totals[-1] / count))
    return (batch for batch in np.split(chosen, np.unique(cuts)) if len(batch))
