"""Maps that need no proof: one ordinary query for each pixel that the metric can tell from the others."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike

from knn_desktop.engine.data.column import UNORDERED_KINDS
from knn_desktop.engine.knn.neighbors import Neighbors
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.knn.predict import Prediction, vote
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress

PIXELS_AT_ONCE = 2**17


class MapKind:
    """What a map shows at each pixel."""

    dtype: DTypeLike = float

    def __init__(self, model: Predictor) -> None:
        require_two_attributes(model)
        self.model, self.k = model, model.k

    def answer(self, found: Prediction) -> np.ndarray:
        """Returns what to show for the ordinary prediction, which every shortcut must equal."""
        return found.answers

    def vote(self, neighbors: Neighbors) -> np.ndarray:
        """Returns what to show where these are the neighbors."""
        return self.answer(vote(neighbors, self.model.settings))

    def query(self, xs: Floats, ys: Floats, progress: Progress) -> np.ndarray:
        """Returns the answers at these positions, through the search index."""
        answers = np.empty(len(xs), self.dtype)

        def keep(chosen: Ints, found: Prediction) -> None:
            answers[chosen] = self.answer(found)

        self.model.visit(self.model.located(map_points(self.model, xs, ys)), keep, progress)
        return answers


def require_two_attributes(model: Predictor) -> None:
    if len(model.data.attributes) > 2:
        raise InputError(f"A map needs two attributes, not {len(model.data.attributes)}. Select two.")


def map_points(model: Predictor, xs: Floats, ys: Floats) -> Points:
    """Positions on the map as queries. On a category's axis, level i owns the lane from i − ½ to i + ½,
    and beyond the lanes the category is missing. A table's only attribute lies along x."""
    require_two_attributes(model)
    space = model.space
    return space.points([_cells(model, axis, (xs, ys)[axis]) for axis in space.order])


def pixel_map(kind: MapKind, grid: Grid, progress: Progress) -> np.ndarray:
    (xs, columns), (ys, rows) = _distinct(kind.model, 0, grid.xs), _distinct(kind.model, 1, grid.ys)
    answers = np.empty((len(ys), len(xs)), kind.dtype)
    in_bands(answers, lambda row, column, report: kind.query(xs[column], ys[row], report), progress)
    return answers if columns is None and rows is None else _spread(_spread(answers, columns, 1), rows, 0)


def in_bands(
    answers: np.ndarray, find: Callable[[Ints, Ints, Progress], np.ndarray], progress: Progress
) -> None:
    """Fills `answers` from `find(rows, columns, progress)`, a bounded number of pixels at a time."""
    flat = answers.reshape(-1)

    def fill(start: int, stop: int) -> None:
        rows, columns = np.divmod(np.arange(start, stop), answers.shape[1])
        flat[start:stop] = find(rows, columns, lambda part: progress((start + part * len(rows)) / flat.size))
        progress(stop / flat.size)

    for start in range(0, flat.size, PIXELS_AT_ONCE):
        fill(start, min(start + PIXELS_AT_ONCE, flat.size))


def _spread(answers: np.ndarray, indices: Ints | None, axis: int) -> np.ndarray:
    return answers if indices is None else answers.take(indices, axis)


def _cells(model: Predictor, axis: int, positions: Floats) -> Floats:
    column = model.data.attributes[axis]
    if column.kind not in UNORDERED_KINDS:
        return positions if model.space.takes_logs else column.cells_at(positions)
    lanes = np.floor(positions + 0.5)
    return np.where((lanes >= 0) & (lanes < len(column.levels or ())), lanes, np.nan)


def _distinct(model: Predictor, axis: int, positions: Floats) -> tuple[Floats, Ints | None]:
    """One position for each query that an axis can give, and which stands for each pixel (None: its own)."""
    space = model.space
    if axis not in space.order:
        return positions[:1], np.zeros(len(positions), np.intp)
    index = space.order.tolist().index(axis)
    fits_slopes = model.data.has_values and model.settings.degree > 0
    if space.columns[index].kind in UNORDERED_KINDS:
        keys = _cells(model, axis, positions)
    elif model.settings.has_learned_space:
        return positions, None
    elif space.metric.only_counts and not fits_slopes:
        # All numbers that no row has are alike, but for 0, which Jaccard takes as absent.
        cells = _cells(model, axis, positions)
        keys = np.where(np.isin(cells, space.rows.values[index]) | (cells == 0), cells, np.nan)
    elif space.factors[index] == 0 and not space.metric.only_counts:
        keys = np.zeros(len(positions))
    else:
        return positions, None
    _, firsts, indices = np.unique(keys, return_index=True, return_inverse=True)
    return positions[firsts], indices
