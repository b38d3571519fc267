"""A tree of clusters, each of rows of one class that lie together."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.runtime.arrays import Floats, Ints, norm, runs

BITS = 16
"""Cells along each axis, as a power of 2."""
SHRINKING = 0.5
"""A level is kept only if it has at most this share of the clusters below it."""
FEWEST = 16
SPREADING = [(8, 0x00FF00FF), (4, 0x0F0F0F0F), (2, 0x33333333), (1, 0x55555555)]
"""Shifts and masks that put a 0 before each bit, so that x and y can be interleaved."""


@dataclass(frozen=True, eq=False)
class Clusters:
    """One level. The lowest holds the sites themselves."""

    centers: Floats
    """(2, clusters): the mean of the rows, in coordinates where the distance is a plain p-norm."""
    rows: Floats
    classes: Ints
    radii: Floats
    """No row is farther from the center."""
    spreads: Floats
    """The root mean square of the rows' distances from the center; for p other than 2, no less than that."""
    parts: Clusters | None
    edges: Ints
    """Where each cluster's parts start in the level below, and where the last one's end."""

    def __len__(self) -> int:
        return len(self.rows)

    def count_parts(self, chosen: Ints) -> Ints:
        return self.edges[chosen + 1] - self.edges[chosen]

    def parts_of(self, chosen: Ints) -> Ints:
        """Returns the chosen clusters' parts in the level below, end to end."""
        return runs(self.edges[chosen], self.count_parts(chosen))

    def gathered(self, starts: Ints, p: float) -> Clusters:
        """The level above, each of whose clusters is a run of these."""
        edges = np.append(starts, len(self))
        rows = np.add.reduceat(self.rows, starts)
        centers = np.add.reduceat(self.centers * self.rows, starts, 1) / rows
        offsets = norm(self.centers - centers.repeat(np.diff(edges), 1), p)
        radii = np.maximum.reduceat(offsets + self.radii, starts)
        spreads = np.sqrt(np.add.reduceat(mean_square(offsets, self.spreads, p) * self.rows, starts) / rows)
        return Clusters(centers, rows, self.classes[starts], radii, spreads, self, edges)


def mean_square(distances: Floats, spreads: Floats, p: float) -> Floats:
    """Of the distances to a cluster's rows, from the distance to its center; for p other than 2, its most."""
    return distances**2 + spreads**2 if p == 2 else (distances + spreads) ** 2


def cluster_tree(points: Floats, counts: Ints | None, classes: Ints, p: float) -> Clusters:
    """The top level. In Z-order, the sites of each cell of a quadtree lie in one run."""
    low = points.min(1, keepdims=True)
    cells = ((points - low) * ((2**BITS - 1) / (np.ptp(points, axis=1).max() or 1))).astype(np.int64)
    for shift, mask in SPREADING:
        cells = (cells | cells << shift) & mask
    keys = classes << 2 * BITS | cells[0] << 1 | cells[1]
    order = keys.argsort()
    keys, zeros = keys[order], np.zeros(len(keys))
    rows = np.ones(len(keys)) if counts is None else counts[order].astype(float)
    level = Clusters(points.take(order, 1), rows, classes[order], zeros, zeros, None, np.empty(0, np.intp))
    for bits in range(2, 2 * BITS + 1, 2):
        is_first = np.diff(keys >> bits, prepend=-1) != 0
        if FEWEST <= np.count_nonzero(is_first) <= SHRINKING * len(level):
            starts = is_first.nonzero()[0]
            level, keys = level.gathered(starts, p), keys[starts]
    return level
