"""Many marks at once, stamped into an image: far quicker than drawing each."""

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints
from knn_desktop.figures.colors import Pixels, channels, packed
from knn_desktop.figures.drawing import OUTLINES, Symbol


def cloud_image(
    columns: Floats,
    rows: Floats,
    which: Ints,
    symbols: tuple[Symbol, ...],
    shape: tuple[int, int],
    density: float,
    ink: str,
) -> Pixels:
    """Marks at these pixel positions, all inside `shape`, on a clear ground; row 0 is at the top.

    `density` is pixels per screen point.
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
