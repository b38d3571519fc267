"""What Auto learns: a map from a row's cells to its coordinates. docs/learning.md describes it.

Each attribute is expanded into *terms*, and the coordinates are linear in those. Some coordinates are the
*trend*, a regression of the target on all the terms; the others each show one attribute.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from knn_desktop.engine.runtime.arrays import ComparedByValue, Floats, Ints, Mask, equal_columns

INTERCEPT, LINE, RAMP, STATE, PRODUCT, RADIAL = range(6)
"""The kinds of term."""
TREND = -1
"""The source of a coordinate that shows no single attribute."""
FARTHEST = 6
"""In standard deviations. An outlier's z-score is clipped to this."""
GRAIN = 2.0**-30
"""Coordinates are rounded to this, since a matrix product can round equal rows differently."""
Cells = Mapping[int, Floats]
"""By input, with NaN for gaps. A category's cell is its position among the input's levels, or else −1."""


def _none() -> Floats:
    return np.empty((0, 0))


@dataclass(frozen=True, eq=False)
class AttributeTerms(ComparedByValue):
    """A number's z-score, rank and linear spline, or an indicator for each state; and then one for a gap."""

    input: int
    states: Floats
    """Empty for a number."""
    knots: Floats
    ranks: Floats
    """Of the knots."""
    mean: float
    deviation: float
    has_spline: bool
    gap_rate: float
    """0 if there is no term for a gap."""
    center: Floats
    """The terms' means. The terms are centered, so a missing value stands at 0."""
    lookup: Floats = field(default_factory=_none)
    """For a category of many states, (2, states): ascending codes, and the number that stands for each."""

    @property
    def kinds(self) -> list[int]:
        if len(self.knots):
            kinds = [LINE, LINE] + [RAMP] * (len(self.knots) - 1 if self.has_spline else 0)
        else:
            kinds = [STATE] * (1 if len(self.states) == 2 else len(self.states))
        return [*kinds, STATE] if self.gap_rate else kinds

    def terms(self, values: Floats) -> np.ndarray:
        """Returns (terms, rows) in float32."""
        if self.lookup.size:
            codes, numbers = self.lookup
            indices = codes.searchsorted(values).clip(max=len(codes) - 1)
            values = np.where(codes[indices] == values, numbers[indices], 0 * values)
        terms, gaps = np.empty((len(self.kinds), len(values)), np.float32), np.isnan(values)
        body = terms[:-1] if self.gap_rate else terms
        if len(self.knots):
            reach, steps = FARTHEST * self.deviation, np.arange(len(self.knots), dtype=np.float32)
            position = np.interp(values, self.knots, steps)
            body[0] = np.clip(values - self.mean, -reach, reach) / self.deviation
            body[1] = np.sqrt(12) * np.interp(position, steps, self.ranks)
            body[2:] = np.clip(position.astype(np.float32) - steps[: len(body) - 2, None], 0, 1)
        elif len(self.states) == 2:
            body[0] = np.sqrt(0.5) * (1.0 * (values == self.states[1]) - (values == self.states[0]))
        else:
            body[:] = values == self.states[:, None]
        if self.gap_rate:
            terms[-1] = np.sqrt(2) * gaps
        terms -= self.center.astype(np.float32)[:, None]
        body[:, gaps] = 0
        return terms


@dataclass(frozen=True, eq=False)
class Basis(ComparedByValue):
    """All the terms: a constant, the attributes' own, products of earlier terms, and a kernel regression."""

    attributes: tuple[AttributeTerms, ...]
    pairs: Ints = field(default_factory=lambda: np.empty((0, 2), np.intp))
    offsets: Floats = field(default_factory=lambda: np.empty((0, 3)))
    """The product of a pair (a, b) is (a − first) × (b − second) × third."""
    radial_map: Floats = field(default_factory=_none)
    """From the terms before the products to the space in which the kernel's centers lie."""
    centers: Floats = field(default_factory=_none)
    heights: Floats = field(default_factory=lambda: np.empty(0))

    @cached_property
    def owners(self) -> Ints:
        """For the constant (−1) and each attribute's term, the index of its attribute."""
        return np.repeat(
            np.arange(-1, len(self.attributes)), [1, *(len(each.kinds) for each in self.attributes)]
        )

    @cached_property
    def needs(self) -> Mask:
        """(terms, attributes): which attributes each term is computed from."""
        own = self.owners[:, None] == np.arange(len(self.attributes))
        needs = list(own)
        for a, b in self.pairs:
            needs.append(needs[a] | needs[b])
        return np.array([*needs, own[self.radial_map.any(1)].any(0)] if len(self.centers) else needs)

    @cached_property
    def inputs(self) -> Ints:
        return np.array([each.input for each in self.attributes])

    def terms(self, cells: Cells) -> np.ndarray:
        """Returns (rows, terms) in float32."""
        terms = [np.ones(len(cells[self.inputs[0]]), np.float32)]
        for each in self.attributes:
            terms.extend(each.terms(cells[each.input]))
        for (a, b), (first, second, scale) in zip(self.pairs, self.offsets.astype(np.float32), strict=True):
            terms.append((terms[a] - first) * (terms[b] - second) * scale)
        if len(self.centers):
            terms.append((self.radial(np.array(terms).T) @ self.heights).astype(np.float32))
        return np.array(terms).T

    def radial(self, terms: np.ndarray) -> Floats:
        """Returns the Gaussian kernel (rows, centers)."""
        used = np.flatnonzero(self.radial_map.any(1))
        points = terms[:, used] @ self.radial_map[used]
        return np.exp(points @ (2 * self.centers.T) - (self.centers**2).sum(1) - (points**2).sum(1)[:, None])

    def gaps(self, cells: Cells) -> tuple[Mask, Floats]:
        """Returns the gaps (rows, attributes), and each row's surprise: their sum of −log(gap rate)."""
        gaps = np.isnan([cells[each.input] for each in self.attributes]).T
        surprises = [-np.log(each.gap_rate) if each.gap_rate else np.inf for each in self.attributes]
        return gaps, np.where(gaps, surprises, 0).sum(1)


@dataclass(frozen=True, eq=False)
class AutoMap(ComparedByValue):
    basis: Basis
    matrix: Floats
    """(terms, coordinates)."""
    sources: Ints
    """For each coordinate, the input that it shows, or TREND."""
    mean: Floats
    precision: Floats
    """The mean and the inverse covariance of the rows' terms, for refitting the trend."""
    usual_surprise: float
    """Nearly all the table's rows have gaps that are less surprising."""
    informative: Mask
    """For each attribute, whether a gap in it says something about the target."""

    def mapped(self, cells: Cells, matrix: Floats) -> Floats:
        """Returns (rows, coordinates) by `matrix` or by a `refit`."""
        return _rounded(self.basis.terms(cells).astype(float) @ matrix)

    def query_coordinates(self, cells: Cells, lacking: Mask) -> Floats:
        """Returns (queries, coordinates), without the attributes that each is `lacking`."""
        terms = self.basis.terms(cells).astype(float)
        found = np.empty((len(terms), len(self.sources)))
        for pattern, rows in equal_columns(lacking.T):
            found[rows] = terms[rows] @ self.refit(pattern)
        return _rounded(found)

    def lacking(self, cells: Cells) -> tuple[Mask, Mask]:
        """Returns the gaps to leave out (queries, attributes), and the queries that are mostly blank.

        An informative gap counts as a value, unless the query's gaps are unlike the table's.
        """
        gaps, surprise = self.basis.gaps(cells)
        is_unusual = surprise > self.usual_surprise
        return gaps & (is_unusual[:, None] | ~self.informative), is_unusual & (gaps.mean(1) > 0.5)

    def refit(self, lacking: Mask) -> Floats:
        """Returns `matrix` without these attributes: their coordinates are 0, and the trend is its own
        regression on the terms that are left."""
        lost, is_trend = self.basis.needs[:, lacking].any(1), self.sources == TREND
        if not lost.any():
            return self.matrix
        matrix, rows = self.matrix.copy(), self.precision[lost]
        change = rows.T @ np.linalg.solve(rows[:, lost], matrix[lost][:, is_trend])
        change[0] -= self.mean @ change
        matrix[:, is_trend] -= change
        matrix[lost] = 0
        return matrix


def _rounded(coordinates: Floats) -> Floats:
    return np.rint(coordinates / GRAIN) * GRAIN
