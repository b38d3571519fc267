"""The pixels of a map."""

from __future__ import annotations

import math
import operator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from knn_desktop.engine import limits
from knn_desktop.engine.arrays import Floats
from knn_desktop.engine.errors import InputError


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
        """From whatever a caller passed."""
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
