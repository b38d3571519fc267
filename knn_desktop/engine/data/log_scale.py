"""A logarithmic scale that has a place for every number. docs/methods.md defines it."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.engine.runtime.arrays import Floats
from knn_desktop.engine.runtime.limits import LARGEST_NUMBER

LN_10 = math.log(10)
HEADROOM = 1000
"""Where all values are positive, the plain logarithm reaches this many times below the smallest."""
ROUND_TRIP = 1e-12
"""In decades: how closely a coordinate fixes its value."""
FEWEST_VALUES = 10
SKEWED = 1.5
"""From this skewness a logarithm is suggested, if it removes at least half."""


@dataclass(frozen=True)
class LogScale:
    """A value's coordinate is its log₁₀. Between ±`linear_within` the scale continues along its tangent, and
    the negative side mirrors the positive."""

    linear_within: float

    @classmethod
    def fitting(cls, values: Floats) -> LogScale:
        """Returns the scale on which all these values but 0 lie on the logarithmic parts."""
        sizes = np.abs(values)
        smallest = float(sizes[sizes > 0].min()) if (sizes > 0).any() else 1.0
        return cls(max(smallest if (values <= 0).any() else smallest / HEADROOM, 1 / LARGEST_NUMBER))

    @property
    def zero(self) -> float:
        """The coordinate of 0."""
        return math.log10(self.linear_within) - 1 / LN_10

    def coordinates(self, values: ArrayLike) -> Floats:
        values, edge = np.asarray(values, float), self.linear_within
        logs = np.log10(np.maximum(np.abs(values), edge))
        line = self.zero + values.clip(-edge, edge) / (edge * LN_10)
        return np.where(values >= edge, logs, np.where(values <= -edge, 2 * self.zero - logs, line))

    def values(self, coordinates: ArrayLike, precision: float = 0.0) -> Floats:
        """Returns the values, with only the digits that tell coordinates `precision` apart."""
        offsets, edge = np.asarray(coordinates, float) - self.zero, self.linear_within
        powers = 10 ** np.minimum(self.zero + np.abs(offsets), math.log10(LARGEST_NUMBER))
        values = np.where(np.abs(offsets) * LN_10 < 1, offsets * edge * LN_10, np.sign(offsets) * powers)
        # Without rounding, a neighbor's 200,000 would come back as 199,999.99999999997.
        exponents = np.floor(np.log10(self.step_at(values, max(precision, ROUND_TRIP))))
        up, down = 10 ** np.maximum(-exponents, 0), 10 ** np.maximum(exponents, 0)
        return np.asarray(np.rint(values * up / down) * down / up + 0.0)

    def step_at(self, values: ArrayLike, step: float) -> Floats:
        """Returns how much each value changes over a small step of its coordinate."""
        return np.asarray(np.maximum(np.abs(values), self.linear_within) * LN_10 * step)


def is_skewed(values: Floats) -> bool:
    """Whether these known values have a long tail to the right, which a logarithm would mend."""
    if len(np.unique(values)) < FEWEST_VALUES or values.min() < 0 or np.mean(values == 0) >= 0.5:
        return False
    skewness = _skewness(values)
    return skewness >= SKEWED and abs(_skewness(LogScale.fitting(values).coordinates(values))) <= skewness / 2


def _skewness(values: Floats) -> float:
    shares = values / (np.abs(values).max() or 1)  # so that no sum or power overflows
    offsets = shares - shares.mean()
    return float((offsets**3).mean() / ((offsets**2).mean() ** 1.5 or 1))
