"""Fills a map with tiles: prove a tile's answer if possible, else split it, and at last poll its pixels."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np
from numpy.typing import DTypeLike

from knn_desktop.engine.arrays import Ints, Mask
from knn_desktop.engine.errors import Progress
from knn_desktop.engine.maps.borders import Patch, patches
from knn_desktop.engine.maps.geometry import geometry_of
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.pixels import Question, pixel_map
from knn_desktop.engine.maps.tally import counted_off
from knn_desktop.engine.maps.tiles import Tiles
from knn_desktop.engine.maps.voters import Plane, Voters

LEAF = 4
"""Tiles of this side and under are polled, unless their lists are too long."""
MOST_CONTESTED, MOST_CANDIDATES = 40, 20_000
CANDIDATES_AT_ONCE, FEW_CANDIDATES = 32_000, 8_000
"""Few enough for the processor's cache; and so few that skipping a size of tile costs less than trying it."""
WORTH_COUNTING = 10
"""From this k, sure rows are counted off."""
LARGE = 64


class TiledQuestion(Question, ABC):
    """One whose answer can be proved for a whole tile."""

    @abstractmethod
    def prove(self, plane: Plane, voters: Voters) -> tuple[np.ndarray, Mask]:
        """An answer for each tile, and whether it holds at every pixel of it."""

    @abstractmethod
    def settle(self, plane: Plane, patch: Patch) -> tuple[np.ndarray, Mask]:
        """The answers (pixels, tiles), and which of them are doubtful."""


def tiled_map(question: TiledQuestion, grid: Grid, progress: Progress) -> np.ndarray:
    geometry = geometry_of(question.model, grid)
    if geometry is None:
        return pixel_map(question, grid, progress)
    walk = _Walk(question, Plane(geometry, question.model.index.sites.counts, grid), progress)
    side = max(1 << (max(grid.shape) - 1).bit_length(), LEAF) * 2
    sites, k = np.arange(len(question.model.index.sites)), question.k or len(question.model.data.labeled)
    whole = Tiles(side, np.zeros((2, 1), np.intp), np.array([len(sites)]), sites, np.array([k]))
    # A far site's high power may overflow. That only says that it is far, and a NaN proves nothing.
    with np.errstate(over="ignore", invalid="ignore"):
        walk.split(whole, np.array([0]))
    progress(1.0)
    return walk.canvas.finished()


class _Walk:
    """Depth first and a batch at a time, so that memory stays bounded."""

    def __init__(self, question: TiledQuestion, plane: Plane, progress: Progress) -> None:
        self.question, self.plane, self.progress = question, plane, progress
        self.canvas = _Canvas(plane.shape, question.dtype)
        model = question.model
        self._counts_off = model.settings.weighting == "uniform" and (question.k or np.inf) >= WORTH_COUNTING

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
        self.canvas.fill(tiles.side, tiles.corners[:, proved], answers[proved, None, None])
        self.progress(self.canvas.done)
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
            self.canvas.fill(1, corners, self._ask(corners)[:, None, None])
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
            self.canvas.fill(side, corners, answers.T.reshape(-1, side, side))
            self.progress(self.canvas.done)

    def _ask(self, pixels: Ints) -> np.ndarray:
        return self.question.ask(*self.plane.centers(*pixels), lambda _: self.progress(self.canvas.done))


def _batches(chosen: Ints, loads: Ints) -> Iterator[Ints]:
    """Of about equal load."""
    totals = loads[chosen].cumsum()
    count = -(-int(totals[-1]) // CANDIDATES_AT_ONCE)
    if count == 1:
        return iter([chosen])
    cuts = totals.searchsorted(np.arange(1, count) * (totals[-1] / count))
    return (batch for batch in np.split(chosen, np.unique(cuts)) if len(batch))


class _Canvas:
    """The map, padded so that every small tile lies wholly on it."""

    def __init__(self, shape: tuple[int, int], dtype: DTypeLike) -> None:
        self._shape, self._filled = shape, 0
        height, width = (min(-(-size // LARGE) * LARGE, 1 << (size - 1).bit_length()) for size in shape)
        self._pixels = np.empty((height, width), dtype)

    @property
    def done(self) -> float:
        return min(self._filled / self._pixels.size, 1.0)

    def fill(self, side: int, corners: Ints, answers: np.ndarray) -> None:
        """`answers` is (tiles, side, side), or (tiles, 1, 1)."""
        height, width = self._pixels.shape
        if side > LARGE:
            for column, row, answer in zip(*corners.tolist(), answers, strict=True):
                block = self._pixels[row : row + side, column : column + side]
                block[...] = answer
                self._filled += block.size
            return
        tall, wide = min(side, height), min(side, width)
        blocks = self._pixels.reshape(-1, tall, width // wide, wide)
        blocks[corners[1] // side, :, corners[0] // side] = answers[:, :tall, :wide]
        self._filled += len(answers) * tall * wide

    def finished(self) -> np.ndarray:
        return np.ascontiguousarray(self._pixels[: self._shape[0], : self._shape[1]])
