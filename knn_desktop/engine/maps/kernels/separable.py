"""A Gaussian kernel over all rows, under Euclidean distance.

Beside a reference row's, the weight of a row that lies δ from it is exp(δ·u − ‖δ‖² / 2), at a pixel that lies
u from it. That is a factor for the pixel's column times one for its row, so the sums at all of a tile's
pixels are one matrix product. Lengths are in kernel widths.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.per_pixel import MapKind, in_bands
from knn_desktop.engine.maps.tiles.geometry import Euclidean, Minkowski, geometry_of
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.engine.runtime.threads import CORES, in_blocks

LARGEST_EXPONENT = 140
"""Of one factor. Products of the factors then neither overflow nor underflow."""
FARTHEST = 300
"""Farther off, an exponent has too few digits left."""
TILE_SIDE, FEW_TILES = 16, 200
"""About how wide a tile comes out; and how many are worth their fixed cost on a small table."""
NOISE = 1e-10
"""Above the relative error of any sum."""
FEW_SITES = 100
SUMS_AT_ONCE, FACTORS_AT_ONCE = 2**22, 2**17


class SummedKind(MapKind, ABC):
    """A kind of map whose answer follows from weighted sums over the rows."""

    @property
    def sums_per_pixel(self) -> int:
        return len(self.model.classes)

    @abstractmethod
    def from_sums(self, tile: KernelTile) -> tuple[np.ndarray, Mask]:
        """The answers (rows, columns), and which of them are doubtful."""


@dataclass(frozen=True, eq=False)
class KernelTile:
    sites: Ints
    offsets: Floats
    """(2, sites): δ."""
    weights: Floats
    """Of the sites, at the tile's center."""
    center: Floats
    across: Floats
    down: Floats
    """From the reference row to the center, and from there to the columns and the rows."""
    progress: Progress

    def sums(self, amounts: Floats, chosen: Ints | slice = slice(None)) -> Floats:
        """Σ weight × amount over the chosen sites: from (kinds, chosen) to (kinds, rows, columns)."""
        (x, y), amounts = self.offsets[:, chosen], amounts * self.weights[chosen]
        height, width = len(amounts) * len(self.down), len(self.across)
        step, parts = max(FACTORS_AT_ONCE // (height + width), 256), {}

        def add_up(block: slice) -> Iterator[None]:
            parts[block.start] = total = np.zeros((height, width))
            for start in range(block.start, block.stop, step):
                some = slice(start, min(start + step, block.stop))
                left = amounts[:, None, some] * _factors(self.down, y[some])
                total += left.reshape(height, -1) @ _factors(self.across, x[some]).T
                yield

        in_blocks(add_up, len(x), max(-(-len(x) // CORES), 2 * step), self.progress)
        return reduce(np.add, (parts[start] for start in sorted(parts))).reshape(len(amounts), -1, width)


def _factors(pixels: Floats, offsets: Floats) -> Floats:
    """exp(pixel × offset). Evenly spaced pixels are long strides plus short steps, which need fewer exps."""
    stride = math.isqrt(len(pixels))
    strides, steps = pixels[::stride, None], pixels[:stride] - pixels[0]
    unevenness = np.abs((strides + steps).ravel()[: len(pixels)] - pixels).max()
    if len(offsets) < FEW_SITES or unevenness * np.abs(offsets).max() > NOISE / 100:
        return np.exp(pixels[:, None] * offsets)
    factors = np.exp(strides * offsets)[:, None] * np.exp(steps[:, None] * offsets)
    return factors.reshape(-1, len(offsets))[: len(pixels)]


def is_separable(model: Predictor, grid: Grid) -> bool:
    if model.k is not None or model.settings.weighting != "gaussian":
        return False
    geometry = geometry_of(model, grid)
    if type(geometry) is not Euclidean:
        return False
    return count_tiles(model, geometry, grid) <= FEW_TILES + len(model.training) / 25


def count_tiles(model: Predictor, geometry: Minkowski, grid: Grid) -> float:
    """Returns about how many tiles the map needs; infinity if even one pixel is too wide."""
    with np.errstate(over="ignore"):
        steps = np.abs(grid.steps) * geometry.scales[:, 0] / model.settings.width
    tiles = np.prod(np.maximum(np.minimum(steps / TILE_SIDE, 1) * grid.shape[::-1], 1))
    return float(tiles) if steps.max() < FARTHEST else math.inf


def kernel_map(kind: SummedKind, grid: Grid, progress: Progress) -> np.ndarray:
    """Halves the map until no factor is too large, dropping the rows that weigh nothing in each part."""
    model, geometry = kind.model, geometry_of(kind.model, grid)
    assert geometry is not None
    scales, axes = geometry.scales[:, 0] / model.settings.width, (grid.xs, grid.ys)
    # A polynomial's high powers magnify the light rows.
    drop = model.kernel_cutoff + 10 * model.settings.degree * model.data.has_values
    counts = model.training.counts
    answers, doubtful, done = np.empty(grid.shape, kind.dtype), np.ones(grid.shape, bool), 0
    waiting = [(np.array([[0, 0], grid.shape[::-1]]), np.arange(len(model.training)))]

    def report(_: float) -> None:
        progress(0.9 * done / answers.size)

    while waiting:
        report(0)
        box, sites = waiting.pop()
        columns, rows = map(slice, *box)
        xs, ys = axes[0][columns], axes[1][rows]
        middle, positions = np.array([xs[len(xs) // 2], ys[len(ys) // 2]]), geometry.positions.take(sites, 1)
        reference = positions[:, (((positions - middle[:, None]) * scales[:, None]) ** 2).sum(0).argmin()]
        offsets, center = (positions - reference[:, None]) * scales[:, None], (middle - reference) * scales
        across, down = (xs - middle[0]) * scales[0], (ys - middle[1]) * scales[1]
        exponents = (offsets * (center[:, None] - offsets / 2)).sum(0)
        swings = np.abs(offsets) * [[np.abs(across).max()], [np.abs(down).max()]]
        kept = np.flatnonzero(~(exponents + swings.sum(0) < -drop))
        sites, widest, pixels = sites[kept], swings.take(kept, 1).max(1), len(xs) * len(ys)
        is_precise = np.abs(center).sum() + np.ptp(across) + np.ptp(down) < FARTHEST
        is_unanimous = model.data.has_classes and np.ptp(model.training.classes[sites]) == 0
        if (
            is_unanimous or widest.max() <= LARGEST_EXPONENT
        ) and pixels * kind.sums_per_pixel <= SUMS_AT_ONCE:
            if is_precise:
                weights = np.exp(exponents[kept]) * (1 if counts is None else counts[sites])
                tile = KernelTile(sites, offsets.take(kept, 1), weights, center, across, down, report)
                answers[rows, columns], doubtful[rows, columns] = kind.from_sums(tile)
        elif pixels > 1:
            axis = widest.argmax() if widest.max() > LARGEST_EXPONENT else np.diff(box, axis=0).argmax()
            first, second = box.copy(), box.copy()
            first[1, axis] = second[0, axis] = box[:, axis].sum() // 2
            waiting += [(first, sites), (second, sites)]
            continue
        done += pixels

    down_at, across_at = doubtful.nonzero()
    asked = np.empty((1, len(down_at)), kind.dtype)
    in_bands(
        asked,
        lambda _, at, report: kind.query(axes[0][across_at[at]], axes[1][down_at[at]], report),
        lambda part: progress(0.9 + part / 10),
    )
    answers[doubtful] = asked[0]
    return answers


def class_totals(model: Predictor, tile: KernelTile) -> tuple[Ints, Floats]:
    """The classes that have any vote in the tile, and their totals: (classes, rows, columns)."""
    labels = model.training.classes[tile.sites]
    classes = np.flatnonzero(np.bincount(labels))
    if len(classes) == 1:
        return classes[:, None, None], np.ones((1, len(tile.down), len(tile.across)))
    totals = [tile.sums(np.ones((1, 1)), np.flatnonzero(labels == each)) for each in classes]
    return classes[:, None, None], np.vstack(totals)
