"""Under a kernel over all rows: how far off a row must be to change no answer."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from knn_desktop.engine.arrays import Floats
from knn_desktop.engine.neighborhood import TIE
from knn_desktop.engine.weightings import WEIGHTINGS

if TYPE_CHECKING:
    from knn_desktop.engine.model import Model

NEGLIGIBLE = 1e-16
"""A share of the vote that is lost in rounding."""
FEW_ROWS = 500
"""Up to this many, weighing all of them is quicker than finding the near ones."""


def negligible_drop(model: Model) -> float:
    """Rows whose weights are e to this power below another's change nothing, even all together."""
    drop = math.log(len(model.voting_rows)) * (2 if model.settings.balance else 1) - math.log(NEGLIGIBLE)
    if not model.data.has_values:
        return drop
    # A huge value can outweigh a tiny weight.
    sizes = np.abs(model.index.sites.targets)
    sizes = sizes[sizes > 0]
    return drop + (math.log(sizes.max()) - math.log(sizes.min()) if len(sizes) else 0)


def kernel_reach(model: Model) -> Callable[[Floats], Floats] | None:
    """From the nearest row's distance to the greatest that matters. None if any row can matter, as in a
    polynomial, whose slopes may rest on the lightest rows."""
    settings, fades_at = model.settings, WEIGHTINGS[model.settings.weighting].fades_at
    fits_slopes = model.data.has_values and settings.degree > 0
    if model.k is not None or fades_at is None or fits_slopes or len(model.voting_rows) <= FEW_ROWS:
        return None
    drop = model.negligible_drop
    return lambda nearest: fades_at(nearest, settings.width, drop) * (1 + 2 * TIE)
