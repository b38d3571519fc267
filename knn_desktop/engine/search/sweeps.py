"""Scoring every row in float32 or compiled code, a cacheful at a time."""

from collections.abc import Callable

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints
from knn_desktop.engine.search.leaders import Leaders

SCORES_AT_ONCE = 2**20
LONGEST_SWEEP = 5e8
"""In nanoseconds. A sweep runs to its end, even after its search is canceled."""
GROUP = 16
EPSILON = float(np.finfo(np.float32).eps)


def sweep(score: Callable[[slice], np.ndarray], rows: int, queries: int, count: int) -> tuple[Ints, Floats]:
    """Each query's `count` lowest-scoring rows, and a score that no other row is under.

    `score` gives (rows, queries) for a slice of the rows.
    """
    size = SCORES_AT_ONCE // max(queries, GROUP) // GROUP * GROUP
    whole = rows - rows % GROUP
    chunks = [slice(start, min(start + size, whole)) for start in range(0, whole, size)]
    # In a sorted table, each chunk could be nearer than all before it.
    chunks = [chunks[place] for place in np.random.default_rng(0).permutation(len(chunks))]
    leaders, each = None, np.arange(queries)
    for chunk in chunks + [slice(whole, rows)] * (whole < rows):
        scores = score(chunk)
        leaders = leaders or Leaders(queries, count, scores.dtype)
        # A minimum is far cheaper than a comparison, and most groups need no second look.
        groups = scores.reshape(min(GROUP, len(scores)), -1)
        minima = groups.min(0).reshape(-1, queries)
        hits = np.flatnonzero(minima < leaders.limits)
        if len(hits) > count * queries or len(hits) == minima.size:
            leaders.expect(each, (minima if len(minima) > 2 * count else scores).T)
            hits = np.flatnonzero(minima < leaders.limits)
        places, owners = np.divmod(hits, queries)
        members = groups.take(hits, 1)
        under = np.flatnonzero(members < leaders.limits[owners])
        ranks, at = np.divmod(under, max(len(hits), 1))
        leaders.add(owners[at], chunk.start + ranks * len(minima) + places[at], members.take(under))
    assert leaders is not None
    leaders.settle()
    return leaders.rows, leaders.limits.astype(float)


def queries_at_once(nanoseconds_each: float, most: int = 256) -> int:
    return int(np.clip(LONGEST_SWEEP / nanoseconds_each, 1, most))
