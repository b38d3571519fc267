"""The pixels of a map, and the array that tiles are painted on."""

from __future__ import annotations

import math
import operator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from knn_desktop.engine.runtime import limits
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.engine.runtime.errors import InputError


@dataclass(frozen=True)
class Grid:
    x: tuple[float, float]
    y: tuple[float, float]
    shape: tuple[int, int]
    """(height, width). Pixel [0, 0] is in the corner (x[0], y[0])."""

    def __post_init__(self) -> None:
        if min(self.shape) < 1 or not all(map(math.isfinite, (*self.x, *self.y))):
            raise InputError("A map needs finite edges and at least one pixel.")
        limits.PIXELS.check(self.shape[0] * self.shape[1], "The map")

    @classmethod
    def given(cls, x: Any, y: Any, shape: Any) -> Grid:
        """Returns the grid for whatever a caller passed, or refuses it."""
        try:
            (x0, x1), (y0, y1), (height, width) = map(float, x), map(float, y), map(operator.index, shape)
        except (TypeError, ValueError):
            raise InputError(
                "A map needs x=(x0, x1), y=(y0, y1) and shape=(height, width) in pixels."
            ) from None
        return cls((x0, x1), (y0, y1), (height, width))

    @property
    def xs(self) -> Floats:
        """The centers of the columns."""
        return _centers(self.x, self.shape[1])

    @property
    def ys(self) -> Floats:
        return _centers(self.y, self.shape[0])

    @cached_property
    def steps(self) -> Floats:
        """From one pixel to the next, along x and y; negative on a reversed axis."""
        return np.diff([self.x, self.y])[:, 0] / self.shape[::-1]

    def is_even(self, share: float) -> bool:
        """Whether rounding moves no pixel's center by more than this share of a step."""
        return bool((share * np.abs(self.steps) > 4 * np.spacing(np.abs([self.x, self.y]).max(1))).all())


def _centers(edges: tuple[float, float], count: int) -> Floats:
    return edges[0] + (np.arange(count) + 0.5) * ((edges[1] - edges[0]) / count)


class Raster:
    def __init__(self, shape: tuple[int, int], dtype: DTypeLike) -> None:
        self.pixels, self._filled = np.empty(shape, dtype), 0

    @property
    def done(self) -> float:
        return self._filled / self.pixels.size

    def fill(self, side: int, corners: Ints, answers: np.ndarray) -> None:
        """Paints the tiles at these corners. `answers` is (tiles, side, side), or (tiles, 1, 1)."""
        columns, rows = corners // side
        height, width = self.pixels.shape
        for (down, tall, in_rows), (across, wide, in_columns) in product(
            _strips(height, side, rows), _strips(width, side, columns)
        ):
            chosen = (in_rows & in_columns).nonzero()[0]
            region = self.pixels[down, across]
            blocks = region.reshape(len(region) // tall, tall, -1, wide)
            at = rows[chosen] - down.start // side, slice(None), columns[chosen] - across.start // side
            blocks[at] = answers[chosen, :tall, :wide]
            self._filled += len(chosen) * tall * wide


def _strips(size: int, side: int, indices: Ints) -> list[tuple[slice, int, np.ndarray]]:
    """Along one axis, the whole tiles and the one that the edge cuts: their pixels, their size, and which of
    the tiles at these indices they are. A strip with none of them is left out."""
    whole, rest = divmod(size, side)
    is_cut = indices == whole
    strips = [(slice(0, size - rest), side, ~is_cut), (slice(size - rest, size), rest, is_cut)]
    return [strip for strip in strips if strip[2].any()]
