"""Results that are kept for as long as the table or model that they come from."""

from collections.abc import Callable
from typing import Generic, TypeVar
from weakref import WeakKeyDictionary

T = TypeVar("T")


class WeakCache(Generic[T]):
    """Keeps the latest few results for each owner. A result must not refer to its owner, or neither is freed.

    Two threads that miss at once both compute the result.
    """

    def __init__(self, most: int = 1) -> None:
        self._most = most
        self._results: WeakKeyDictionary[object, list[tuple[object, T]]] = WeakKeyDictionary()

    def get(self, owner: object, compute: Callable[[], T], key: object = None) -> T:
        """Returns the owner's result for an equal `key`, which need not be hashable; else computes it."""
        for known, result in self._results.get(owner, ()):
            if known == key:
                return result
        result = compute()
        self._results[owner] = [*self._results.get(owner, ()), (key, result)][-self._most :]
        return result

    def __contains__(self, owner: object) -> bool:
        return owner in self._results
