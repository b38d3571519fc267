"""Part of the dissimilarity matrix."""

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints
from knn_desktop.engine.errors import Progress, unwatched
from knn_desktop.engine.model import Model
from knn_desktop.engine.search.index import CELLS_AT_ONCE
from knn_desktop.engine.working import row_points


def matrix_of(model: Model, rows: Ints, progress: Progress = unwatched) -> Floats:
    """The distances among some of the rows."""
    points, matrix = model.located(row_points(model, rows)), np.empty((len(rows), len(rows)))
    size = max(CELLS_AT_ONCE // max(points.values.size, 1), 1)
    for start in range(0, len(rows), size):
        progress(start / len(rows))
        some = slice(start, start + size)
        matrix[some] = model.search_space.distances(points.take(some), points)
    np.fill_diagonal(matrix, 0)
    return matrix
