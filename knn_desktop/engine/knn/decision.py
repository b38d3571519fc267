"""From class totals to the winner. Every prediction, curve and map decides here.

Arrays have the classes along their first axis.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.runtime.arrays import TINY, Floats, Ints, Mask

TIE = 1e-9
"""Two distances, or two vote totals, are equal when they agree to this relative tolerance."""
LEAST_THRESHOLD = 1e-6
"""Far above the share of a kernel's vote that is dropped as negligible."""


def reaches(shares: Floats, threshold: Floats | float) -> Mask:
    """Returns whether probabilities are at least the threshold."""
    return shares >= threshold * (1 - TIE)


@dataclass(frozen=True, eq=False)
class Decision:
    """Where totals are of only some classes, `classes` says which: it has, or broadcasts to, their shape."""

    count: int
    """Of classes."""
    class_weights: Floats | None = None
    """What each class's votes are multiplied by, if they are balanced."""
    positive: int = 0
    threshold: float | None = None
    """If set, the `positive` class wins where its probability `reaches` this, and nowhere else."""

    def weighted(self, totals: np.ndarray, classes: Ints | None = None) -> np.ndarray:
        if self.class_weights is None:
            return totals
        return totals * self.class_weights[self._all(totals) if classes is None else classes]

    def probabilities(self, totals: np.ndarray, classes: Ints | None = None) -> Floats:
        weighted = self.weighted(totals, classes)
        return weighted / weighted.sum(0)

    def probability_of(self, label: int, totals: np.ndarray, classes: Ints | None = None) -> Floats:
        """Returns one class's probabilities, which are 0 if it is not among `classes`."""
        own, others = self._split(self.weighted(totals, classes), self._is(label, totals, classes))
        return own / (own + others.sum(0))

    def confidence(self, totals: np.ndarray, classes: Ints | None = None) -> Floats:
        """Returns the winner's probability."""
        probabilities = self.probabilities(totals, classes)
        if self.threshold is not None:
            probabilities *= self.leaders(totals, totals, classes)
        return probabilities.max(0)

    def leaders(self, least: np.ndarray, most: np.ndarray, classes: Ints | None = None) -> Mask:
        """Returns the classes that can win, if each total lies between these bounds.

        This is the rule. For known totals, pass them as both bounds; with the bounds swapped, it returns the
        classes that are sure to lead.
        """
        least, most = self.weighted(least, classes), self.weighted(most, classes)
        if self.threshold is None:
            return self._largest(least, most)
        is_positive = self._is(self.positive, least, classes)
        own_least, others_least = self._split(least, is_positive)
        own_most, others_most = self._split(most, is_positive)
        can_reach = self._reaches(own_most, others_least.sum(0))
        can_miss = ~self._reaches(own_least, others_most.sum(0))
        best_others = self._largest(others_least, others_most)
        return (is_positive & can_reach) | (~is_positive & can_miss & best_others)

    def winners(
        self, totals: np.ndarray, nearest: Callable[[Mask], Floats], classes: Ints | None = None
    ) -> Ints:
        """Returns the class that wins. `nearest(tied)` is asked only where classes tie, and
        gives the distance to each class's nearest member: (classes, tied)."""
        leading = self.leaders(totals, totals, classes)
        if np.count_nonzero(leading) > leading[0].size:
            tied = leading.sum(0, np.int16) > 1
            leading[:, tied] = self.break_tie(leading[:, tied], nearest(tied))
        return self.first(leading, classes)

    def break_tie(self, leading: Mask, nearest: Floats) -> Mask:
        """Returns the leading classes with the nearest member. Of several, the first wins."""
        nearest = np.where(leading, nearest, np.inf)
        return leading & (nearest <= nearest.min(0) * (1 + TIE))

    def proved(self, least: np.ndarray, most: np.ndarray, classes: Ints | None = None) -> tuple[Ints, Mask]:
        """Returns a class that can win with totals between these bounds, and whether it is the only one."""
        leading = self.leaders(least, most, classes)
        return self.first(leading, classes), leading.sum(0, np.int16) == 1

    def first(self, marked: Mask, classes: Ints | None = None) -> Ints:
        """Returns the first of the marked classes. Arithmetic is quicker here than `where` or `argmax`."""
        last = self.count - 1
        labels = (self._all(marked) if classes is None else classes).astype(np.min_scalar_type(last))
        return last - (marked * (last - labels)).max(0)

    def _largest(self, least: np.ndarray, most: np.ndarray) -> Mask:
        best = least.max(0)
        return ~(most < (best * (1 - TIE) if best.dtype.kind == "f" else best))

    def _reaches(self, own: Floats, others: Floats) -> Mask:
        assert self.threshold is not None
        return reaches(own / np.maximum(own + others, TINY), self.threshold)

    def _split(self, totals: np.ndarray, is_own: Mask) -> tuple[Floats, np.ndarray]:
        """Returns one class's total, and the totals with 0 in its place."""
        return (totals * is_own).sum(0, float), totals * ~is_own

    def _is(self, label: int, totals: np.ndarray, classes: Ints | None) -> Mask:
        return (self._all(totals) if classes is None else classes) == label

    def _all(self, totals: np.ndarray) -> Ints:
        return np.arange(self.count).reshape(-1, *[1] * (totals.ndim - 1))
