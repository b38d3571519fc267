"""From a map of pixels to the outlines of its zones."""

from collections.abc import Iterator
from dataclasses import dataclass

import contourpy
import numpy as np
from matplotlib.path import Path
from scipy.ndimage import find_objects

from knn_desktop.engine.arrays import Floats, Mask

TOLERANCE = 0.99
"""How many pixels an outline may stray: enough to turn a staircase into a straight line."""


@dataclass(frozen=True)
class Zone:
    """One value's part of a map. Its paths are in fractions of the map's width and height."""

    value: int
    crop: np.ndarray
    xs: Floats
    ys: Floats
    shape: tuple[int, int]

    def border(self) -> Path:
        """Where it meets other zones; not the map's own edge."""
        return self._outline(self.crop == self.value)

    def lower_border(self) -> Path:
        """Where it is the lower of the zones that meet."""
        return self._outline(self.crop <= self.value)

    def _outline(self, inside: Mask) -> Path:
        found = contourpy.contour_generator(self.xs, self.ys, inside, line_type="ChunkCombinedCode").lines(
            0.5
        )
        return self._path(found)

    def area(self, overlap: int) -> Path:
        """Reaching this many pixels under the zones of higher value.

        Shapes that only touch show the paper between them when smoothed. Painted in order, these cannot,
        and nothing but its two neighbors lies under a border.
        """
        inside = grown(self.crop == self.value, overlap) & (self.crop >= self.value)
        tracer = contourpy.contour_generator(self.xs, self.ys, inside, fill_type="ChunkCombinedCode")
        return self._path(tracer.filled(0.5, 2))

    def _path(self, traced: tuple | list) -> Path:
        (points,), (codes,) = traced
        if points is None:
            return Path(np.empty((0, 2)))
        on_frame = ((points == 0) | (points == self.shape[::-1])).any(1)
        kept = corners(points, codes == Path.MOVETO, on_frame)
        return Path(points[kept] / self.shape[::-1], codes[kept])


def zones_of(values: np.ndarray, margin: int) -> Iterator[Zone]:
    """In ascending order, each cropped to its own pixels and a margin. The values are whole, from 0."""
    ys, xs = map(_positions, values.shape)
    for value, box in enumerate(find_objects(values.astype(np.int32) + 1)):
        if box is not None:
            rows, columns = (slice(max(part.start - margin - 1, 0), part.stop + margin + 1) for part in box)
            yield Zone(value, values[rows, columns], xs[columns], ys[rows], (len(ys), len(xs)))


def _positions(count: int) -> Floats:
    """The pixels' centers, with the outermost moved to the frame so that shapes reach it."""
    return np.concatenate([[0], np.arange(1.5, count - 1), [count]])


def grown(mask: Mask, reach: int) -> Mask:
    mask = mask.copy()
    for view in (mask, mask.T):
        for _ in range(reach):
            view[1:] |= view[:-1].copy(order="K")
            view[:-1] |= view[1:].copy(order="K")
    return mask


def corners(points: Floats, starts: Mask, on_frame: Mask) -> Mask:
    """The points that Douglas and Peucker's method keeps, found for all the polylines at once."""
    kept = starts | np.roll(starts, -1) | (on_frame & ~(np.roll(on_frame, 1) & np.roll(on_frame, -1)))
    spots = points[:, 0] + 1j * points[:, 1]
    undecided = np.flatnonzero(~kept)
    while len(undecided):
        ends = np.flatnonzero(kept)
        span = np.searchsorted(ends, undecided)
        start = spots[ends[span - 1]]
        chord, offset = spots[ends[span]] - start, spots[undecided] - start
        along = ((offset * chord.conj()).real / np.maximum(np.abs(chord) ** 2, 1e-12)).clip(0, 1)
        strays = np.abs(offset - along * chord)
        is_first = np.diff(span, prepend=-1) > 0
        group = np.cumsum(is_first) - 1
        worst = np.maximum.reduceat(strays, np.flatnonzero(is_first))[group]
        splits = worst > TOLERANCE
        # Of equally far points only the first is kept, or a straight run would keep them all.
        farthest = np.flatnonzero(splits & (strays == worst))
        farthest = farthest[np.diff(group[farthest], prepend=-1) > 0]
        kept[undecided[farthest]] = True
        splits[farthest] = False
        undecided = undecided[splits]
    return kept
