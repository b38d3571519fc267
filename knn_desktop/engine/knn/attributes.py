"""A table's attributes with their means, scales and weights: the way from a stored value to a coordinate."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from knn_desktop.engine.data.column import FLAG_KINDS, SCALED_KINDS, Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.queries import Queries, conformed, query_columns
from knn_desktop.engine.knn.points import WIDE, Points
from knn_desktop.engine.knn.scalings import SCALINGS
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask, norm
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.limits import check_size

GROUPS = (SCALED_KINDS, FLAG_KINDS, ("nominal",), ("text",))
GROUP_OF_KIND = {kind: number for number, kinds in enumerate(GROUPS) for kind in kinds}
NO_SPREAD = 1e-10
"""Whitening drops a direction whose variance is below this share of the largest."""
KEPT_CELLS = 2**22
"""Of the whitening matrices for queries with gaps."""
FITTED_AT_ONCE = 2**16
"""Cells. Thousands of tiny calls to numpy would be slow, and would starve the window's thread."""


class ScaledAttributes:
    """The attributes that have weight, grouped so that each group is a slice.

    `numbers` are the `measures`, which are scaled, and then the flags; `categories` and the texts follow.
    """

    p = 2.0
    """The power at which the attributes' parts add up."""
    skips_missing = False
    """Whether a missing number stays NaN, rather than stand at its mean."""
    takes_logs = True
    """False where a number only counts as present or as 0, which a logarithm must not change."""

    def __init__(self, data: Dataset, weights: Floats, scaling: str, one_hot: bool) -> None:
        self.data = data
        self._whitenings: dict[bytes, Floats] = {}
        if not data.attributes:
            raise InputError("The table has no attribute to measure distance by.")
        if not weights.any():
            raise InputError("Every attribute has weight 0. Give at least one a weight.")
        groups = np.array([GROUP_OF_KIND[column.kind] for column in data.attributes])
        self.order: Ints = np.flatnonzero(weights)[np.argsort(groups[weights > 0], kind="stable")]
        """Where each of these stands among the table's."""
        self.in_table_order = [data.attributes[index] for index in np.flatnonzero(weights)]
        self.columns = [data.attributes[index] for index in self.order]
        if not self.takes_logs:
            self.columns = [column.with_log(False) if column.log else column for column in self.columns]
        _, flags, categories, texts = np.searchsorted(groups[self.order], range(len(GROUPS))).tolist()
        self.measures, self.numbers = slice(0, flags), slice(0, categories)
        self.categories, self.texts = slice(categories, texts), slice(texts, len(self.order))

        self.means = np.full(len(self.columns), np.nan)
        self.factors = np.ones(len(self.columns))
        """1 / s; 0 for an attribute with no spread."""
        for indices, known in _known_values([*map(self._labeled, self.columns[self.numbers])]):
            columns = [self.columns[index] for index in indices.tolist()]
            self.means[indices], self.factors[indices] = _fit(known, columns, scaling)

        self.weights = weights[self.order]
        # One-hot, a category is as many attributes as it has states, and two of them differ in a mismatch.
        self.state_weights, self.mismatch_weights = self.weights.copy(), self.weights.copy()
        if one_hot:
            self.state_weights[self.categories] *= [
                len(c.levels or ()) for c in self.columns[self.categories]
            ]
            self.mismatch_weights[self.categories] *= 2
        self.stretch = self.mismatch_weights ** (1 / self.p)
        """What δ is multiplied by, so that the distance is a plain p-norm."""

    @property
    def scales(self) -> Floats:
        """The length of one unit of each attribute, with its weight."""
        return self.factors * self.stretch

    def _labeled(self, column: Column) -> Floats:
        labeled = self.data.labeled
        return column.coordinates if len(labeled) == len(self.data) else column.coordinates[labeled]

    def of_kind(self, *kinds: str) -> Mask:
        return np.array([column.kind in kinds for column in self.columns])

    def points(self, cells: Sequence[Floats], words: Sequence[tuple[str, ...]] | None = None) -> Points:
        """From one array of coordinates for each of the attributes. Texts index the table's own levels
        unless `words` gives others."""
        values = np.asarray(np.array(cells, float), order="F" if len(cells) >= WIDE else "C")
        gaps = np.isnan(values) if np.isnan(values.max(initial=0)) else None
        if gaps is not None and not self.skips_missing:
            np.copyto(values, self.means[:, None], where=gaps)
        if words is None:
            words = [column.levels or () for column in self.columns[self.texts]]
        return Points(values, tuple(words), gaps)

    @cached_property
    def rows(self) -> Points:
        """The labeled rows."""
        return self.points([self._labeled(column) for column in self.columns])

    def labeled_points(self, rows: Ints) -> Points:
        """Returns these labeled rows of the table, given in ascending order."""
        return (
            self.rows if len(rows) == len(self.rows) else self.rows.take(self.data.labeled.searchsorted(rows))
        )

    def table_points(self, data: Dataset, rows: Ints | slice = slice(None)) -> Points:
        """Returns rows of this table, or of a larger one that it was taken from, labeled or not."""
        return self.points([c.coordinates_of(data[c.name].values[rows]) for c in self.columns])

    def query_points(self, queries: Queries) -> Points:
        given = query_columns(queries, self.data, self.columns)
        cells = [conformed(column, like) for column, like in zip(given, self.columns, strict=True)]
        for values, column in zip(cells, self.columns, strict=True):
            check_size(column.name, np.fmax.reduce(np.abs(values), initial=0))
        cells = [column.coordinates_of(values) for values, column in zip(cells, self.columns, strict=True)]
        return self.points(cells, [column.with_levels().levels or () for column in given[self.texts]])

    def spread_of(self, name: str) -> float | None:
        """Returns s, which an attribute's differences are divided by; None if it takes no part."""
        factors = dict(zip((column.name for column in self.columns), self.factors.tolist(), strict=True))
        return 1 / factors[name] if factors.get(name) else None

    def scaled(self, points: Points) -> Floats:
        """The numbers, centered and scaled, with gaps at the mean: (numbers, points)."""
        numbers = self.numbers
        offsets = points.values[numbers] - self.means[numbers, None]
        offsets *= self.factors[numbers, None]
        return np.nan_to_num(offsets, copy=False) if self.skips_missing else offsets

    def measures_of(self, values: Floats) -> Floats:
        """From (attributes, …) to (measures, …), with gaps at the mean whatever the metric."""
        values = values[self.measures]
        if not self.skips_missing:
            return values
        return np.where(np.isnan(values.T), self.means[self.measures], values.T).T

    @cached_property
    def covariance(self) -> Floats:
        """The sample covariance of the scaled measures."""
        scaled = self.scaled(self.rows)[self.measures]
        return scaled @ scaled.T / max(len(self.rows) - 1, 1)

    def whitened(self, measures: Floats, gaps: bytes = b"") -> Floats:
        """Returns (measures, …) in coordinates whose covariance is 1, without those that a mask marks."""
        if len(measures) <= 2 * len(self.rows):
            return np.tensordot(self.whitening(gaps), measures, 1)
        # The matrix would be far larger than the table, so it is applied in factors.
        scales, directions, gains, rest = self._wide_whitening(gaps) if any(gaps) else self._full_whitening
        scaled = scales[:, None] * measures.reshape(len(measures), -1)
        found = directions.T @ (gains[:, None] * (directions @ scaled))
        return (found + rest * scaled).reshape(measures.shape)

    @cached_property
    def _full_whitening(self) -> tuple[Floats, Floats, Floats, float]:
        return self._wide_whitening(bytes(self.measures.stop))

    def _wide_whitening(self, gaps: bytes) -> tuple[Floats, Floats, Floats, float]:
        """Returns a scale for each measure, the directions that the rows span, the further gain along each,
        and the gain in every direction. They come from the rows' own products, not the covariance."""
        given = ~np.frombuffer(gaps, bool)
        rows = self.scaled(self.rows)[self.measures].T * given / np.sqrt(max(len(self.rows) - 1, 1))
        shrinkage, deviations = self.shrinkage(given), np.sqrt((rows**2).sum(0))
        scales = 1.0 * (deviations > 0)
        if shrinkage < 1:
            scales /= np.where(deviations > 0, deviations, 1)
        rows *= scales
        variances, mixes = np.linalg.eigh(rows @ rows.T)
        kept = variances > NO_SPREAD * variances.max(initial=0)
        directions = mixes[:, kept].T @ rows / np.sqrt(variances[kept, None])
        rest = (1 - shrinkage) ** -0.5 if shrinkage < 1 else 0.0
        return scales, directions, (shrinkage * variances[kept] + 1 - shrinkage) ** -0.5 - rest, rest

    def whitening(self, gaps: bytes = b"") -> Floats:
        """The symmetric root of the covariance's pseudo-inverse, without the measures that a mask marks."""
        gaps = gaps if any(gaps) else b""
        if (found := self._whitenings.get(gaps)) is None:
            if len(self._whitenings) * self.covariance.size > KEPT_CELLS:
                self._whitenings.clear()
            given = ~np.frombuffer(gaps, bool) if gaps else np.ones(len(self.covariance), bool)
            found = self._whitenings[gaps] = self._whitening(given)
        return found

    def _whitening(self, given: Mask) -> Floats:
        covariance = self.covariance * given * given[:, None]
        covariance *= np.where(np.eye(len(given)), 1, self.shrinkage(given))
        variances, directions = np.linalg.eigh(covariance)
        kept = variances > NO_SPREAD * variances.max(initial=0)
        return directions[:, kept] / np.sqrt(variances[kept]) @ directions[:, kept].T

    def shrinkage(self, given: Mask | slice = slice(None)) -> float:
        """The factor on the covariances between these measures. It is 1 unless the rows are so few that
        whitening would put every pair at one distance."""
        if (rows := len(self.rows)) > 2 * self.measures.stop:
            return 1.0
        scaled = self.scaled(self.rows)[self.measures][given].T + 0.0
        if not rows or rows > 2 * (varied := np.count_nonzero(scaled.any(0))):
            return 1.0
        # Copies, and rows at the mean, add nothing to the rank.
        distinct = len({row.tobytes() for row in scaled if row.any()})
        is_saturated = np.linalg.matrix_rank(scaled, rtol=NO_SPREAD**0.5) >= distinct - 1
        return (rows / (rows + varied)) ** 2 if is_saturated else 1.0

    def vectors(self, values: Floats) -> Floats:
        """For cosine: (attributes, …), scaled and weighted. A category's entry is its one state's height."""
        vectors = values.copy()
        vectors[self.categories], vectors[self.texts] = 1, 0
        vectors.T[...] *= self.factors * np.sqrt(self.weights)
        return vectors

    def unit_vectors(self, values: Floats, left_out: Mask | None = None) -> tuple[Floats, Mask]:
        """The `vectors` at length 1, and which have no length."""
        vectors = self.vectors(values)
        if left_out is not None:
            vectors = vectors * ~left_out
        lengths = norm(vectors, 2)
        return vectors / np.where(lengths > 0, lengths, 1), lengths == 0


def _known_values(cells: Sequence[Floats]) -> Iterator[tuple[Ints, Floats]]:
    """Groups of attributes with equally many known values: their positions, and (attributes, values)."""
    step = max(FITTED_AT_ONCE // max(len(cells[0]), 1), 1) if cells else 1
    for start in range(0, len(cells), step):
        block = cells[start][None] if step == 1 else np.array(cells[start : start + step])
        is_known = ~np.isnan(block)
        if is_known.all():
            yield start + np.arange(len(block)), block
            continue
        counts = is_known.sum(1)
        for count in set(counts.tolist()):
            alike = counts == count
            yield start + np.flatnonzero(alike), block[is_known & alike[:, None]].reshape(alike.sum(), count)


def _fit(known: Floats, columns: Sequence[Column], scaling: str) -> tuple[Floats, Floats]:
    """Each attribute's mean, and the factor that scales its differences."""
    if not known.size:
        return np.zeros(len(known)), np.zeros(len(known))
    low, high = known.min(1), known.max(1)
    for column, largest in zip(columns, np.maximum(-low, high).tolist(), strict=True):
        check_size(column.name, largest)
    offsets = known - low[:, None]
    middle = offsets.mean(1)
    offsets -= middle[:, None]
    # A gap stands at the mean, so a mean that is one of the values must not miss it by rounding.
    closest = np.arange(len(known)), np.abs(offsets).argmin(1)
    means = np.where(np.abs(offsets[closest]) <= 1e-12 * (high - low), known[closest], low + middle)
    spreads = SCALINGS[scaling].spread(offsets)
    for index, column in enumerate(columns):
        if column.kind in FLAG_KINDS:
            spreads[index] = 1
        elif scaling == "none" and column.kind == "ordinal":
            spreads[index] = len(column.levels or ()) - 1
    return means, np.where(spreads > 0, 1 / np.maximum(spreads, np.finfo(float).tiny), 0)
