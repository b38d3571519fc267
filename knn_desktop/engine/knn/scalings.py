"""What a numeric attribute's differences are divided by."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.runtime.arrays import Floats, norm


def standard_deviation(offsets: Floats) -> Floats:
    return norm(offsets.T, 2) / offsets.shape[1] ** 0.5


@dataclass(frozen=True)
class Scaling:
    label: str
    about: str
    divisor: str
    spread: Callable[[Floats], Floats]
    """From the known values less their mean, as (attributes, values)."""


SCALINGS = {
    "none": Scaling(
        "None",
        "Use the numbers as they are; for attributes in one unit",
        "",
        lambda offsets: np.ones(len(offsets)),
    ),
    "zscore": Scaling(
        "Z-score", "Divide each attribute by its standard deviation", "standard deviation", standard_deviation
    ),
    "mad": Scaling(
        "Mean absolute deviation",
        "Divide each attribute by its mean absolute deviation, which outliers sway less",
        "mean absolute deviation",
        lambda offsets: np.abs(offsets).mean(1),
    ),
    "range": Scaling(
        "Range",
        "Divide each attribute by its maximum minus its minimum",
        "range",
        lambda offsets: np.ptp(offsets, 1),
    ),
}
