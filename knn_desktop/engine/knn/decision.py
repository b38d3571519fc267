"""From class totals to the winner. Every prediction, curve and map decides here.

Arrays have the classes along their first axis.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask

TIE = 1e-9
"""Two distances, or two vote totals, are equal when they agree to this relative tolerance."""


@dataclass(frozen=True, eq=False)
class Decision:
    """Where totals are of only some classes, `classes` says which: it has, or broadcasts to, their shape."""

    count: int
    """Of classes."""
    class_weights: Floats | None = None
    """What each class's votes are multiplied by, if they are balanced."""

    def weighted(self, totals: np.ndarray, classes: Ints | None = None) -> np.ndarray:
        if self.class_weights is None:
            return totals
        return totals * self.class_weights[self._all(totals) if classes is None else classes]

    def probabilities(self, totals: np.ndarray, classes: Ints | None = None) -> Floats:
        weighted = self.weighted(totals, classes)
        return weighted / weighted.sum(0)

    def leaders(self, least: np.ndarray, most: np.ndarray, classes: Ints | None = None) -> Mask:
        """Returns the classes that can have the largest total, if each total lies between these bounds.

        This is the rule. For known totals, pass them as both bounds; with the bounds swapped, it returns the
        classes that are sure to lead.
        """
        best = self.weighted(least, classes).max(0)
        return ~(self.weighted(most, classes) < (best * (1 - TIE) if best.dtype.kind == "f" else best))

    def winners(
        self, totals: np.ndarray, nearest: Callable[[Mask], Floats], classes: Ints | None = None
    ) -> Ints:
        """Returns the class with the largest total. `nearest(tied)` is asked only where classes tie, and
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

    def _all(self, totals: np.ndarray) -> Ints:
        return np.arange(self.count).reshape(-1, *[1] * (totals.ndim - 1))
