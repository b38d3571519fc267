"""What a numeric attribute's differences are divided by."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.arrays import Floats


@dataclass(frozen=True)
class Scaling:
    label: str
    about: str
    spread: Callable[[Floats], float]
    """From the attribute's known values, less their mean."""


SCALINGS = {
    "none": Scaling("None", "Use the numbers as they are; for attributes in one unit", lambda offsets: 1.0),
    "zscore": Scaling(
        "Z-score", "Divide each attribute by its standard deviation", lambda offsets: float(offsets.std())
    ),
    "mad": Scaling(
        "Mean absolute deviation",
        "Divide each attribute by its mean absolute deviation, which outliers sway less",
        lambda offsets: float(np.abs(offsets).mean()),
    ),
    "range": Scaling(
        "Range",
        "Divide each attribute by its maximum minus its minimum",
        lambda offsets: float(np.ptp(offsets)),
    ),
}
