"""The array that tiles are painted on."""

import numpy as np
from numpy.typing import DTypeLike

from knn_desktop.engine.arrays import Ints

LARGE = 64
"""A tile with a longer side is painted by itself, and smaller ones all at once."""


class Raster:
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
