"""Which rows are held out together: those with one value in the group column, and copies of one row.

Each function numbers a set by its first labeled row, and gives None if every row stands alone.
"""

import numpy as np

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.splits import time_blocks
from knn_desktop.engine.evaluation.duplicates import find_copies, holds_out_copies
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Ints, first_equals
from knn_desktop.engine.runtime.cache import WeakCache
from knn_desktop.engine.runtime.errors import InputError

_JOINED = WeakCache[Ints]()


def find_groups(data: Dataset, together: bool = True) -> Ints | None:
    """The sets that folds, Best and learning keep together; with `together`, however few the copies are."""
    groups, originals = data.groups, find_copies(data).originals if together else None
    if groups is None or originals is None:
        return originals if groups is None else groups
    return _JOINED.get(data, lambda: _joined(groups, originals, data.labeled))


def held_out_groups(model: Predictor) -> Ints | None:
    """The sets that the model's own score leaves out. Without a group column, rare copies stay in."""
    has_group = model.data.group is not None
    return find_groups(model.data, model.settings.copies_together if has_group else holds_out_copies(model))


def learning_groups(data: Dataset, together: bool = True) -> Ints | None:
    """The sets whose rows must not vote on each other while something is learned from them.

    By time and without a group column these are the blocks, since rows close in time give each other away.
    """
    if data.by_time is None or data.group is not None:
        return find_groups(data, together)
    rows, groups = data.timed_rows, np.arange(len(data))
    groups[rows] = rows[first_equals(time_blocks(data[data.by_time].values[rows]))]
    return groups


def why_unscorable(data: Dataset) -> str:
    """Why no row can be held out from the others; empty if some can."""
    if len(data.labeled) < 2:
        return "A score needs at least two labeled rows."
    if data.groups is not None and not np.ptp(data.groups[data.labeled]):
        return f"All rows have the same “{data.group}”, which is the group, so none can be held out."
    if data.by_time is not None and not data.time_splits:
        return f"No row has earlier rows to predict it, by “{data.by_time}”."
    return ""


def require_scorable(data: Dataset) -> None:
    """Refuses a table in which no row can be held out and predicted."""
    data.require_target()
    if problem := why_unscorable(data):
        raise InputError(problem)


def can_score(model: Predictor) -> bool:
    """Whether the model has a target, and two rows that can be held out and predicted."""
    return model.data.target is not None and len(model.scored_rows) >= 2 and not why_unscorable(model.data)


def scheme_phrase(model: Predictor) -> str:
    """How the model's own score holds rows out, such as "with each Subject left out"."""
    data = model.data
    if data.by_time is not None:
        others = f"earlier rows of each other {data.group}" if data.group else "earlier rows"
        return f"with {others} predicting later ones"
    if model.settings.folds:
        return f"on rows held out by {data.group}" if data.group else "on held-out rows"
    return f"with each {data.group or 'row'} left out"


def _joined(groups: Ints, originals: Ints, labeled: Ints) -> Ints:
    """The smallest sets that part neither a group nor a row from its copies."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    size = len(groups)
    ends = np.tile(np.arange(size), 2), np.r_[groups, originals]
    links = coo_array((np.ones(2 * size, bool), ends), shape=(size, size))
    sets = first_equals(connected_components(links, directed=False)[1])
    # Copies that link every group would leave no row to vote.
    return sets if np.ptp(sets[labeled]) else groups
