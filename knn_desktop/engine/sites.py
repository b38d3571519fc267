"""Rows that are equal in every attribute and in the target, merged into one site with a count.

Without this, a table of few distinct rows would tie thousands of them for every query.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints, Mask, runs
from knn_desktop.engine.pairs import Points

SAMPLE = 4096
CELLS_AT_ONCE = 50_000
WORTH_MERGING = 0.05
"""Copies per row."""


@dataclass(frozen=True, eq=False)
class Sites:
    points: Points
    targets: Floats
    """A value, or a class's position in the order of names."""
    rows: Ints
    """The table's rows, site by site."""
    counts: Ints | None = None
    """None if every site is one row."""

    @classmethod
    def of(cls, points: Points, targets: Floats, rows: Ints) -> Sites:
        """Merges only if a sample shows copies: finding them in a large table costs more than a search."""
        total = len(rows)
        sample = (
            np.arange(total) if total <= SAMPLE else np.random.default_rng(0).choice(total, SAMPLE, False)
        )
        _, is_first = group_copies(points.take(sample).cells, targets[sample])
        if 2 * (~is_first).sum() * total <= WORTH_MERGING * len(sample) ** 2:
            return cls(points, targets, rows)
        order, is_first = group_copies(points.cells, targets)
        starts = np.flatnonzero(is_first)
        return cls(
            points.take(order[starts]), targets[order[starts]], rows[order], np.diff(starts, append=total)
        )

    def __len__(self) -> int:
        return len(self.targets)

    def site_of_rows(self) -> Ints:
        """The site of each of `rows`."""
        return np.arange(len(self)) if self.counts is None else np.repeat(np.arange(len(self)), self.counts)

    def members(self, sites: Ints, amounts: Ints) -> Ints:
        """The first rows of each of these sites, as many as its amount, in one flat array."""
        starts = sites if self.counts is None else (np.cumsum(self.counts) - self.counts)[sites]
        return self.rows[runs(starts, amounts)]


def group_copies(values: Floats, targets: Floats) -> tuple[Ints, Mask]:
    """An order that puts equal rows together, and which in that order differ from the one before.

    `values` is (attributes, rows).
    """
    mixers = np.random.default_rng(0).integers(2**63, size=len(values) + 1, dtype=np.uint64) * 2 + 1
    hashes = np.empty(len(targets), np.uint64)
    step = CELLS_AT_ONCE // len(mixers) + 1
    for start in range(0, len(targets), step):
        bits = np.vstack([values[:, start : start + step], targets[start : start + step]]).view(np.uint64)
        # Round numbers differ only in their high bits, which a product alone would shift out.
        bits ^= bits >> 32
        hashes[start : start + step] = np.einsum("a,ar->r", mixers, bits)
    order = hashes.argsort()
    is_first = np.ones(len(order), bool)
    is_first[1:] = np.diff(hashes[order]) != 0
    alike = np.flatnonzero(~is_first[1:])
    if len(alike):
        # Equal rows go in the table's order. Two quick sorts take a third of the time of a stable one.
        order = np.sort(is_first.cumsum() << 32 | order) & (2**32 - 1)
        before, after, differ = order[alike], order[alike + 1], np.zeros(len(alike), bool)
        for cells in (*values, targets):
            differ |= cells.view(np.uint64)[before] != cells.view(np.uint64)[after]
        is_first[alike + 1] = differ
    return order, is_first
