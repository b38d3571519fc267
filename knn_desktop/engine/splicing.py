"""Edits to a long array that cost as much as the edit. Whoever first needs the whole array makes it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from knn_desktop.engine.arrays import Ints

Class = TypeVar("Class", bound=type)
NOWHERE: Ints = np.empty(0, np.intp)
SHORT = 4096
"""An array up to this long is copied sooner than two edits to it are merged."""


@dataclass(slots=True, eq=False)
class Spliced:
    """`base` without its entries at `gone`, and with `added` at the positions `at` of the result.

    Positions ascend. It never changes, and a further edit gives another on the same base, so there is no
    chain of earlier arrays.
    """

    base: np.ndarray
    gone: Ints
    at: Ints
    added: np.ndarray

    def __len__(self) -> int:
        return len(self.base) - len(self.gone) + len(self.at)

    def __getitem__(self, rows: Ints) -> np.ndarray:
        is_added, places = self._origins(rows)
        found = np.empty(len(rows), self.base.dtype)
        found[is_added], found[~is_added] = self.added[places[is_added]], self.base[places[~is_added]]
        return found

    def searchsorted(self, values: np.ndarray) -> Ints:
        places = self.base.searchsorted(values)
        return places - self.gone.searchsorted(places) + self.added.searchsorted(values)

    def whole(self) -> np.ndarray:
        if self.gone is self.at:
            array = self.base.copy()
            array[self.at] = self.added
        else:
            array = np.delete(self.base, self.gone) if len(self.gone) else self.base
            array = np.insert(array, _gaps(self.at), self.added) if len(self.at) else array
        array.flags.writeable = self.base.flags.writeable
        return array

    def without(self, rows: Ints) -> Spliced:
        is_added, places = self._origins(rows)
        at, added = (np.delete(part, places[is_added]) for part in (self.at, self.added))
        return Spliced(self.base, np.sort(np.append(self.gone, places[~is_added])), _closed(at, rows), added)

    def with_added(self, rows: Ints, values: np.ndarray) -> Spliced:
        at = np.append(_opened(self.at, rows), rows)
        order = at.argsort()
        return Spliced(self.base, self.gone, at[order], np.append(self.added, values)[order])

    def _origins(self, rows: Ints) -> tuple[np.ndarray, Ints]:
        """Whether each of these entries was added, and its position in `added` or else in `base`."""
        before = self.at.searchsorted(rows)
        is_added = self.at.searchsorted(rows, "right") > before
        return is_added, np.where(is_added, before, _opened(rows - before, self.gone))


Stored = np.ndarray | Spliced


def spliced(array: Stored, gone: Ints, at: Ints, added: np.ndarray) -> Any:
    """The array after one more edit, in the terms of `Spliced`. It keeps the arguments."""
    if isinstance(array, Spliced):
        if len(array) > SHORT + 8 * (len(gone) + len(at) + len(array.gone) + len(array.at)):
            return array.without(gone).with_added(at, added)
        array = array.whole()
    return Spliced(array, gone, at, added)


def ascending(numbers: Ints) -> Ints:
    """Sorted, and each once. np.unique hashes, which takes thirty times as long on a million."""
    if (numbers[1:] > numbers[:-1]).all():
        return numbers
    numbers = np.sort(numbers)
    return numbers[np.append(True, numbers[1:] > numbers[:-1])]


def whole_on_first_use(name: str) -> Callable[[Class], Class]:
    """Lets this field of a dataclass be given as a Spliced, and read as an array. It is kept as `stored_…`.

    Two threads may both make the array, which is harmless: they make the same one.
    """
    stored = f"stored_{name}"

    def read(self: object) -> np.ndarray:
        array = getattr(self, stored)
        if isinstance(array, Spliced):
            write(self, array := array.whole())
        return array

    def write(self: object, array: Stored) -> None:
        object.__setattr__(self, stored, array)

    def decorate(cls: Class) -> Class:
        setattr(cls, name, property(read, write))
        return cls

    return decorate


def _gaps(positions: Ints) -> Ints:
    """How many other entries precede each of these."""
    return positions - np.arange(len(positions))


def _opened(positions: Ints, holes: Ints) -> Ints:
    """Where entries stand once room has been made at `holes`."""
    return positions + _gaps(holes).searchsorted(positions, "right")


def _closed(positions: Ints, holes: Ints) -> Ints:
    """Where entries stand once those at `holes` are gone."""
    return positions - holes.searchsorted(positions)
