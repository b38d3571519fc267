"""The few things that a renderer must know how to draw.

Positions are in the plane's units. Sizes are in screen points, which a figure scales as one.
A color of None is the ink of the theme or the page.
"""

from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints

MARK_SIZE = 10.0
"""The width of a symbol of scale 1."""
MOST_SYMBOLS = 2500
"""More marks than this in view are drawn as a cloud: see `cloud_image`."""


@dataclass(frozen=True)
class Symbol:
    shape: str
    color: str | None
    scale: float = 1.0
    filled: bool = True
    """Filled symbols have a thin edge in the paper's color; others are an outline alone."""
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Marks:
    """Symbols at positions, drawn in order so that no class hides the others."""

    x: Floats
    y: Floats
    symbols: tuple[Symbol, ...]
    which: Ints
    """Each mark's position among the symbols."""

    @classmethod
    def alike(cls, x: Floats, y: Floats, symbol: Symbol) -> "Marks":
        return cls(x, y, (symbol,), np.zeros(len(x), np.intp))


@dataclass(frozen=True, eq=False)
class Line:
    points: Floats
    """(points, 2)."""
    color: str | None = None
    width: float = 1.0
    dashed: bool = False
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Tags:
    """Small texts at the upper right of marks."""

    x: Floats
    y: Floats
    texts: tuple[str, ...]


Drawing = tuple[Marks | Line | Tags, ...]
"""From the back to the front."""


def _regular(corners: int, radius: float, turn: float = 90, inner: float | None = None) -> Floats:
    steps = corners if inner is None else 2 * corners
    angles = np.radians(turn) + 2 * np.pi * np.arange(steps) / steps
    radii = np.resize([radius, inner or radius], steps)
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def _cross(turn: float, arm: float, half: float) -> Floats:
    quarter = np.array([arm - half * 1j, arm + half * 1j, half + half * 1j])
    corners = np.concatenate([quarter * 1j**i for i in range(4)]) * np.exp(1j * np.radians(turn))
    return np.column_stack([corners.real, corners.imag])


OUTLINES: dict[str, Floats] = {
    "circle": _regular(32, 0.5),
    "square": _regular(4, 0.64, 45),
    "triangle": _regular(3, 0.7),
    "diamond": _regular(4, 0.65),
    "plus": _cross(0, 0.6, 0.22),
    "wedge": _regular(3, 0.7, 270),
    "pentagon": _regular(5, 0.58),
    "star": _regular(5, 0.75, inner=0.36),
    "cross": _cross(45, 0.6, 0.22),
    "left": _regular(3, 0.7, 180),
    "right": _regular(3, 0.7, 0),
    "dash": _regular(4, 1, 45) * (1.1, 0.2),
    "sight": _cross(0, 0.5, 0.085),
}
"""Each shape's corners, with y up, sized to look equal at a width of 1."""
