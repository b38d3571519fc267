"""The array that tiles are painted on."""

from itertools import product

import numpy as np
from numpy.typing import DTypeLike

from knn_desktop.engine.arrays import Ints


class Raster:
    def __init__(self, shape: tuple[int, int], dtype: DTypeLike) -> None:
        self.pixels, self._filled = np.empty(shape, dtype), 0

    @property
    def done(self) -> float:
        return self._filled / self.pixels.size

    def fill(self, side: int, corners: Ints, answers: np.ndarray) -> None:
        """`answers` is (tiles, side, side), or (tiles, 1, 1)."""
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


def _strips(size: int, side: int, places: Ints) -> list[tuple[slice, int, np.ndarray]]:
    """Along one axis, the whole tiles and the one that the edge cuts: their pixels, their size, and which of
    the tiles at these places they are. A strip with none of them is left out."""
    whole, rest = divmod(size, side)
    is_cut = places == whole
    strips = [(slice(0, size - rest), side, ~is_cut), (slice(size - rest, size), rest, is_cut)]
    return [strip for strip in strips if strip[2].any()]
