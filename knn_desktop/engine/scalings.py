"""What a numeric attribute's differences are divided by."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.arrays import Floats


@dataclass(frozen=True)
class Scaling:
    label: str
    about: str
    spread: Callable[[Floats], Floats]
    """From the known values less their mean, as (attributes, values)."""


SCALINGS = {
    "none": Scaling(
        "None",
        "Use the numbers as they are; for attributes in one unit",
        lambda offsets: np.ones(len(offsets)),
    ),
    "zscore": Scaling(
        "Z-score", "Divide each attribute by its standard deviation", lambda offsets: offsets.std(1)
    ),
    "mad": Scaling(
        "Mean absolute deviation",
        "Divide each attribute by its mean absolute deviation, which outliers sway less",
        lambda offsets: np.abs(offsets).mean(1),
    ),
    "range": Scaling(
        "Range",
        "Divide each attribute by its maximum minus its minimum",
        lambda offsets: np.ptp(offsets, 1),
    ),
}
