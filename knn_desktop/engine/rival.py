"""The nearest row of another class: the case that comes closest to arguing against a prediction."""

import numpy as np

from knn_desktop.engine.errors import Progress, unwatched
from knn_desktop.engine.knn.decision import TIE
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.model import Model


def nearest_rival(
    model: Model, query: Points, class_name: str, own_row: int | None = None, progress: Progress = unwatched
) -> int | None:
    """The nearest voting row that is not of this class, and the first among equals; None if there is none."""
    rows = model.voting_rows
    rows = rows[(model.targets[rows] != model.class_names.index(class_name)) & (rows != own_row)]
    if not len(rows) or not model.index.can_answer(query)[0]:
        return None
    query, distances = model.located(query), np.empty(len(rows))
    size = model.space.block_size(1)
    for start in range(0, len(rows), size):
        progress(start / len(rows))
        block = model.located(model.points_of(rows[start : start + size]))
        distances[start : start + size] = model.search_space.distances(query, block)[0]
    nearest = distances.min()
    return int(rows[np.argmax(distances <= nearest * (1 + TIE))]) if nearest < np.inf else None
