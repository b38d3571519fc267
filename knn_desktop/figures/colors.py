"""Colors as numbers, and the scale for values."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from knn_desktop.engine.data.log_scale import LogScale
from knn_desktop.engine.runtime.arrays import Floats, Ints

Pixels = NDArray[np.uint32]
"""Colors packed as 0xAARRGGBB."""

NEUTRAL = "#8a8f98"
"""Rows without a class."""
# Points along viridis (van der Walt and Smith, CC0).
VALUE_COLORS = (
    "#440154",
    "#472d7b",
    "#3b528b",
    "#2c728e",
    "#21918c",
    "#28ae80",
    "#5ec962",
    "#addc30",
    "#fde725",
)
SHADES = 64


def channels(colors: Sequence[str]) -> Floats:
    """The red, green and blue of #rrggbb colors, as (colors, 3) from 0 to 255."""
    return np.array([list(bytes.fromhex(color[1:])) for color in colors], float).reshape(-1, 3)


def packed(rgb: Floats, alpha: float | Floats = 255.0) -> Pixels:
    red, green, blue = np.moveaxis(np.rint(rgb).astype(np.uint32), -1, 0)
    return np.rint(alpha).astype(np.uint32) << 24 | red << 16 | green << 8 | blue


def hex_colors(rgb: Floats) -> tuple[str, ...]:
    """(colors, 3) as #rrggbb; the inverse of `channels`."""
    return tuple(f"#{color & 0xFFFFFF:06x}" for color in packed(rgb).tolist())


def blend(under: Floats, over: Floats, amount: float | Floats) -> Floats:
    return under + (over - under) * amount


@dataclass(frozen=True)
class ColorScale:
    title: str
    low: float
    high: float
    kind: str = "numeric"
    """Of the column, for the ticks."""
    log: LogScale | None = None
    """`low` and `high` are then its coordinates."""

    @property
    def colors(self) -> tuple[str, ...]:
        """SHADES colors, from low to high."""
        anchors = channels(VALUE_COLORS)
        at = np.linspace(0, len(anchors) - 1, SHADES)
        rgb = np.column_stack([np.interp(at, np.arange(len(anchors)), part) for part in anchors.T])
        return hex_colors(rgb)

    def shades(self, values: Floats) -> Ints:
        """Positions among `colors`."""
        values = values if self.log is None else self.log.coordinates(values)
        along = (np.nan_to_num(values, nan=self.low) - self.low) / ((self.high - self.low) or 1)
        return (along * SHADES).clip(0, SHADES - 1).astype(np.intp)
