"""The few things that a renderer must know how to draw.

Positions are in the plane's units. Sizes are in screen points, which a figure scales as one.
A color of None is the ink of the theme or the page.
"""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.figures.colors import Pixels, channels, packed

MARK_SIZE = 10.0
"""The width of a symbol of scale 1."""
MOST_SYMBOLS = 2500
"""More marks than this in view are drawn as a cloud: see `cloud_image`."""
LABEL_SIZE, LABEL_OPACITY = 14, 0.82
"""Of a label's type, and of the paper behind it."""
LABEL_TURNS = np.radians([0, 45, -45, 90, -90, 135, -135, 180])
SMALLEST_LABELS = 0.85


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
    filled: bool = False
    """Whether to paint the area that it encloses, in place of the line."""


@dataclass(frozen=True, eq=False)
class Tags:
    """Small texts at the upper right of marks."""

    x: Floats
    y: Floats
    texts: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Labels:
    """Texts on patches of paper, such as lengths and ranks. One that finds no free spot is left out."""

    x: Floats
    y: Floats
    texts: tuple[str, ...]
    """The most important first."""
    away: Floats
    """(labels, 2): the direction in the plane in which each prefers to stand from its position."""
    gap: float = 3.0
    scale: float = 1.0

    def centers(self, spots: Floats, ways: Floats, sizes: Floats, room: Floats, point: float) -> Floats:
        """Returns where each label's center goes in a picture of size `room`, or NaN.

        `spots`, `ways` and `sizes` are the positions, `away` and the labels' extents in the picture's own
        units, of which a screen point is `point`. All are (labels, 2).
        """
        found = np.full(spots.shape, np.nan)
        is_in_view = ((spots >= 0) & (spots <= room)).all(1)
        for index in np.flatnonzero(is_in_view).tolist():
            angles = np.arctan2(ways[index, 1], ways[index, 0]) + LABEL_TURNS
            steps, half = np.column_stack([np.cos(angles), np.sin(angles)]), sizes[index] / 2
            reach = np.abs(steps) @ half + self.gap * self.scale * point
            tried = spots[index] + steps * reach[:, None]
            on_labels = (np.abs(tried[:, None] - found) < half + sizes / 2).all(2).any(1)
            is_free = ~on_labels & ((tried >= half) & (tried <= room - half)).all(1)
            others = np.delete(spots, index, 0)
            on_spots = (np.abs(tried[:, None] - others) < half + self.gap * point / 2).all(2).any(1)
            if is_free.any():
                found[index] = tried[np.argmax(is_free * (2 - on_spots))]
        return found


Part = Marks | Line | Tags | Labels
Drawing = tuple[Part, ...]
"""From the back to the front."""


def resized(part: Part, factor: float) -> Part:
    """Returns a copy with its symbols, type or width multiplied. Thin lines stay thin."""
    if isinstance(part, Marks):
        return replace(part, symbols=_resized_symbols(part.symbols, factor))
    if isinstance(part, Labels):
        return replace(part, scale=part.scale * max(factor, SMALLEST_LABELS))
    if isinstance(part, Line) and part.width > 1:
        return replace(part, width=max(part.width * factor, 1))
    return replace(part)


@lru_cache(maxsize=64)
def _resized_symbols(symbols: tuple[Symbol, ...], factor: float) -> tuple[Symbol, ...]:
    return tuple(replace(symbol, scale=symbol.scale * factor) for symbol in symbols)


def _regular(corners: int, radius: float, turn: float = 90, inner: float | None = None) -> Floats:
    steps = corners if inner is None else 2 * corners
    angles = np.radians(turn) + 2 * np.pi * np.arange(steps) / steps
    radii = np.resize([radius, inner or radius], steps)
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def _cross(turn: float, arm: float, half: float) -> Floats:
    quarter = np.array([arm - half * 1j, arm + half * 1j, half + half * 1j])
    corners = np.concatenate([quarter * 1j**i for i in range(4)]) * np.exp(1j * np.radians(turn))
    return np.column_stack([corners.real, corners.imag])


def _bar(left: float, right: float, half: float) -> Floats:
    """A rectangle that starts and ends on the x axis, so that two can be joined unseen."""
    return np.array([(left, 0), (left, half), (right, half), (right, -half), (left, -half), (left, 0)])


KEY_SHAPES = ("dash", "line", "dashes", "swatch")
"""They stand for lines and shadings in a key, and have no edge."""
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
    "line": _bar(-0.9, 0.9, 0.07),
    "dashes": np.vstack([_bar(-0.9, -0.15, 0.1), _bar(0.15, 0.9, 0.1)]),
    "swatch": _bar(-0.8, 0.8, 0.55),
    "sight": _cross(0, 0.5, 0.085),
}
"""Each shape's corners, with y up, sized to look equal at a width of 1."""


def cloud_image(
    columns: Floats,
    rows: Floats,
    which: Ints,
    symbols: tuple[Symbol, ...],
    shape: tuple[int, int],
    density: float,
    ink: str,
) -> Pixels:
    """Many marks as one image with a clear ground, which is far quicker than drawing each.

    Their pixel positions are all inside `shape`, with row 0 at the top. `density` is pixels per screen point.
    """
    width = float(np.clip(450 / np.sqrt(len(which) + 1), 1, 6)) * density
    reach = int(width * 0.7)
    height, stride = shape[0] + 2 * reach + 1, shape[1] + 2 * reach + 1
    # Only the last mark on each pixel can show, which bounds the work by the size of the picture.
    last = np.full(height * stride, -1, np.int32)
    last[(rows.astype(np.intp) + reach) * stride + columns.astype(np.intp) + reach] = np.arange(len(which))
    centers = np.flatnonzero(last >= 0)
    marks = last[centers]
    shapes = np.array([symbol.shape for symbol in symbols])
    for name in np.unique(shapes) if reach else ():
        chosen = (shapes == name)[which[marks]]
        at, own = centers[chosen], marks[chosen]
        for down, right in _covered(OUTLINES[name] * width, reach).tolist():
            spots = at + down * stride + right
            last[spots] = np.maximum(last[spots], own)
    opacities = np.array([255 * symbol.opacity for symbol in symbols])
    colors = packed(channels([symbol.color or ink for symbol in symbols]), opacities)
    image = np.append(colors[which], np.uint32(0))[last].reshape(height, stride)
    return np.ascontiguousarray(image[reach : reach + shape[0], reach : reach + shape[1]])


def _covered(outline: Floats, reach: int) -> Ints:
    """The (down, right) offsets of the pixels inside an outline, by counting the edges that a ray crosses."""
    offsets = np.indices((2 * reach + 1, 2 * reach + 1)).reshape(2, -1).T - reach
    x, y = offsets[:, 1:], -offsets[:, :1]
    (x0, y0), (x1, y1) = outline.T, np.roll(outline, -1, 0).T
    crossed = ((y0 > y) != (y1 > y)) & (((x - x0) * (y1 - y0) < (y - y0) * (x1 - x0)) == (y1 > y0))
    return offsets[crossed.sum(1) % 2 == 1]
