"""How much a neighbor's vote counts. Each function takes distances of shape (queries, neighbors)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.runtime.arrays import TINY, Floats


def uniform(distances: Floats, width: float) -> Floats:
    return np.ones_like(distances)


def inverse(distances: Floats, width: float) -> Floats:
    """1/d. Exact matches take the whole vote."""
    with np.errstate(divide="ignore", over="ignore"):
        weights = 1 / distances
    exact = np.isinf(weights)
    return np.where(exact.any(-1, keepdims=True), exact, weights) if exact.any() else weights


def inverse_square(distances: Floats, width: float) -> Floats:
    """1/d². Exact matches take the whole vote."""
    nearest = distances.min(-1, keepdims=True)
    # Where 1/d² would overflow, weights are relative to the nearest neighbor's.
    with np.errstate(over="ignore"):
        return inverse((distances / np.where((nearest > 0) & (nearest < TINY), nearest, 1)) ** 2, width)


def gaussian(distances: Floats, width: float) -> Floats:
    """exp(−d² / 2 width²), relative to the nearest neighbor's, so that a far query cannot underflow."""
    nearest = distances.min(-1, keepdims=True)
    with np.errstate(over="ignore"):
        return np.exp((nearest - distances) / width * (nearest + distances) / (2 * width))


def exponential(distances: Floats, width: float) -> Floats:
    """exp(−d / width), relative to the nearest neighbor's."""
    with np.errstate(over="ignore"):
        return np.exp((distances.min(-1, keepdims=True) - distances) / width)


@dataclass(frozen=True)
class Weighting:
    label: str
    about: str
    formula: str
    """The weight of a neighbor at distance d."""
    weigh: Callable[[Floats, float], Floats]
    """Never rises with distance. A kernel's is also a convex function of the squared distance."""
    cutoff_distance: Callable[[Floats, float, float], Floats] | None = None
    """For a kernel: from a distance, the width and a drop, the distance that weighs e^drop times less."""

    @property
    def has_width(self) -> bool:
        return self.cutoff_distance is not None

    def scale(self, nearest: float, width: float) -> float:
        """Returns the factor from `weigh`, which may be relative to the nearest, to the `formula`."""
        return float(self.weigh(np.array([[0, nearest]]), width)[0, 1]) if self.has_width else 1.0


WEIGHTINGS = {
    "uniform": Weighting("Equal", "Every neighbor has one vote", "1", uniform),
    "inverse": Weighting("1 / distance", "A neighbor twice as far has half the vote", "1/d", inverse),
    "inverse_square": Weighting(
        "1 / distance²",
        "A neighbor twice as far has a quarter of the vote",
        "1/d²",
        inverse_square,
    ),
    "gaussian": Weighting(
        "Gaussian",
        "Votes fall as exp(−d² / 2 width²)",
        "exp(−d²/2w²)",
        gaussian,
        lambda distances, width, drop: np.hypot(distances, width * (2 * drop) ** 0.5),
    ),
    "exponential": Weighting(
        "Exponential",
        "Votes fall as exp(−d / width)",
        "exp(−d/w)",
        exponential,
        lambda distances, width, drop: distances + width * drop,
    ),
}
