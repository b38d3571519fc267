"""Rows as a metric sees them, alone and in pairs."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints, Mask

if TYPE_CHECKING:
    from knn_desktop.engine.space import Space

WIDE = 12
"""From this many attributes, a point's values lie together in memory; below it, an attribute's do."""


@dataclass(frozen=True, eq=False)
class Points:
    values: Floats
    """(attributes, points), in the Space's order and the table's units. A missing number stands at its mean,
    unless the metric skips it."""
    words: tuple[tuple[str, ...], ...] = ()
    """For each text attribute, the strings that its values index."""
    gaps: Mask | None = None
    """(attributes, points): the cells that are missing. A query's are left out of its distances."""

    def __len__(self) -> int:
        return self.values.shape[1]

    def take(self, chosen: Ints | slice) -> Points:
        """With an index of any shape, which becomes the shape after the attributes."""
        gaps = None if self.gaps is None else _take(self.gaps, chosen)
        return replace(self, values=_take(self.values, chosen), gaps=gaps)

    @property
    def cells(self) -> Floats:
        """As the table has them, with NaN for missing."""
        return self.values if self.gaps is None else np.where(self.gaps, np.nan, self.values)

    def as_rows(self) -> Points:
        """With no attribute to leave out, so that distances are the same both ways."""
        return replace(self, gaps=None)


def _take(table: np.ndarray, chosen: Ints | slice) -> np.ndarray:
    if isinstance(chosen, slice):
        return table[:, chosen]
    return table.take(chosen, axis=1) if len(table) < WIDE else np.moveaxis(table.T[chosen], -1, 0)


class Pairs:
    """Each query against some rows: those that `chosen` (queries, rows) names for it, or else all.

    The arrays that it gives are (attributes, queries, rows).
    """

    def __init__(self, space: Space, queries: Points, rows: Points, chosen: Ints | None = None) -> None:
        self.space = space
        self.queries = queries.values[:, :, None]
        self.rows = rows.values[:, None, :] if chosen is None else _take(rows.values, chosen)
        self.left_out = queries.gaps if queries.gaps is not None and queries.gaps.any() else None
        """(attributes, queries): what each query lacks."""
        self._words = list(zip(queries.words, rows.words, strict=True))

    def given(self, parts: np.ndarray) -> np.ndarray:
        """The parts, of all attributes or the first few, with 0 written wherever the query lacks one."""
        if self.left_out is not None:
            parts[self.left_out[: len(parts)]] = 0
        return parts

    @staticmethod
    def per_attribute(values: Floats) -> Floats:
        return values[:, None, None]

    def differences(self, stretch: Floats | float = 1.0) -> Floats:
        """δ times `stretch`, with a sign for numbers. A row's missing category or text differs from all."""
        space = self.space
        # Subtract before scaling, so that a large offset costs no precision.
        parts = self.queries - self.rows
        parts[space.categories] = parts[space.categories] != 0
        for place, words in enumerate(self._words, space.categories.stop):
            parts[place] = _edit_distances(self.queries[place], self.rows[place], *words)
        parts *= self.per_attribute(space.factors * stretch)
        return self.given(parts)

    def differ(self) -> Mask:
        return self.differences() != 0 if self._words else self.given(self.queries != self.rows)

    def known(self) -> Mask:
        return ~np.isnan(self.queries) & ~np.isnan(self.rows)

    def both_absent(self, attributes: Mask) -> Mask:
        return ((self.queries == 0) & attributes[:, None, None]) & (self.rows == 0)


def _edit_distances(a: Floats, b: Floats, a_words: tuple[str, ...], b_words: tuple[str, ...]) -> Floats:
    """Levenshtein distance over the longer length, computed once for each pair of distinct strings."""
    from rapidfuzz.distance import Levenshtein
    from rapidfuzz.process import cdist

    def distinct(codes: Floats, words: tuple[str, ...]) -> tuple[list[str], Ints]:
        found, places = np.unique(np.nan_to_num(codes, nan=-1).astype(np.intp), return_inverse=True)
        return [words[code] if code >= 0 else "" for code in found.tolist()], places.reshape(codes.shape)

    (a_found, a_places), (b_found, b_places) = distinct(a, a_words), distinct(b, b_words)
    table = cdist(a_found, b_found, scorer=Levenshtein.normalized_distance, dtype=np.float64)
    return np.where(np.isnan(a) | np.isnan(b), 1, table[a_places, b_places])
