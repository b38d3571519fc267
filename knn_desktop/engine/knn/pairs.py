"""The difference δ in each attribute between queries and rows."""

import numpy as np

from knn_desktop.engine.knn.attributes import ScaledAttributes
from knn_desktop.engine.knn.points import Points, take_points
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask


class Pairs:
    """Each query against some rows: those that `chosen` (queries, rows) names for it, or else all.

    The arrays that it gives are (attributes, queries, rows).
    """

    def __init__(
        self, attributes: ScaledAttributes, queries: Points, rows: Points, chosen: Ints | None = None
    ) -> None:
        self.attributes = attributes
        self.queries = queries.values[:, :, None]
        self.rows = rows.values[:, None, :] if chosen is None else take_points(rows.values, chosen)
        self.left_out = queries.gaps if queries.gaps is not None and queries.gaps.any() else None
        """(attributes, queries): what each query lacks."""
        self._words = list(zip(queries.words, rows.words, strict=True))

    def given(self, parts: np.ndarray) -> np.ndarray:
        """The parts, of all attributes or the first few, with 0 written wherever the query lacks one."""
        if self.left_out is not None:
            parts[self.left_out[: len(parts)]] = 0
        return parts

    @staticmethod
    def per_attribute(values: np.ndarray) -> np.ndarray:
        return values[:, None, None]

    def differences(self, stretch: Floats | float = 1.0) -> Floats:
        """δ times `stretch`, with a sign for numbers. A row's missing category or text differs from all."""
        attributes = self.attributes
        # Subtract before scaling, so that a large offset costs no precision.
        parts = self.queries - self.rows
        parts[attributes.categories] = parts[attributes.categories] != 0
        for index, words in enumerate(self._words, attributes.categories.stop):
            parts[index] = _edit_distances(self.queries[index], self.rows[index], *words)
        parts *= self.per_attribute(attributes.factors * stretch)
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
        found, indices = np.unique(np.nan_to_num(codes, nan=-1).astype(np.intp), return_inverse=True)
        return [words[code] if code >= 0 else "" for code in found.tolist()], indices.reshape(codes.shape)

    (a_found, a_places), (b_found, b_places) = distinct(a, a_words), distinct(b, b_words)
    table = cdist(a_found, b_found, scorer=Levenshtein.normalized_distance, dtype=np.float64)
    return np.where(np.isnan(a) | np.isnan(b), 1, table[a_places, b_places])
