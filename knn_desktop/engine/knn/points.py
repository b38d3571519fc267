"""Rows and queries as a metric sees them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask

WIDE = 12
"""From this many attributes, a point's values lie together in memory; below it, an attribute's do."""


@dataclass(frozen=True, eq=False)
class Points:
    values: Floats
    """(attributes, points), in the metric's order and the table's units. A missing number stands at its mean,
    unless the metric skips it."""
    words: tuple[tuple[str, ...], ...] = ()
    """For each text attribute, the strings that its values index."""
    gaps: Mask | None = None
    """(attributes, points): the cells that are missing. A query's are left out of its distances."""

    def __len__(self) -> int:
        return self.values.shape[1]

    def take(self, chosen: Ints | slice) -> Points:
        """Returns the chosen points. The index's shape becomes the shape after the attributes."""
        gaps = None if self.gaps is None else take_points(self.gaps, chosen)
        return replace(self, values=take_points(self.values, chosen), gaps=gaps)

    @property
    def cells(self) -> Floats:
        """As the table has them, with NaN for missing."""
        return self.values if self.gaps is None else np.where(self.gaps, np.nan, self.values)

    def as_rows(self) -> Points:
        """Returns the points with no attribute to leave out, so that distances are the same both ways."""
        return replace(self, gaps=None)


@dataclass(frozen=True, eq=False)
class MappedPoints(Points):
    """In a learned space: `values` are its coordinates, while `gaps` still go by the table's attributes."""

    origin: Points = field(kw_only=True)
    positions: Ints = field(kw_only=True)
    """Of each among the points of `origin`, which is shared so that `take` stays cheap."""

    def take(self, chosen: Ints | slice) -> Points:
        return replace(super().take(chosen), positions=self.positions[chosen])  # type: ignore[call-arg]

    @property
    def sources(self) -> Points:
        """The points before they were mapped."""
        return self.origin.take(self.positions)

    @property
    def cells(self) -> Floats:
        return self.sources.cells


def take_points(table: np.ndarray, chosen: Ints | slice) -> np.ndarray:
    """Returns `table[:, chosen]`, by the way that suits its layout in memory."""
    if isinstance(chosen, slice):
        return table[:, chosen]
    return table.take(chosen, axis=1) if len(table) < WIDE else np.moveaxis(table.T[chosen], -1, 0)
