"""Gathering a column's cells without keeping a string for each."""

import math
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import count, islice
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.engine.arrays import Floats, Ints
from knn_desktop.engine.labels import as_number
from knn_desktop.files.grid import Block
from knn_desktop.files.numbers import CODE

Item = TypeVar("Item")

# What `float` would misread is made into something that it refuses.
FOR_FLOAT = {".": str.maketrans("_", "!"), ",": str.maketrans(",._", ".!!")}


class Cells:
    """Each distinct text is kept once. With a decimal `mark`, plain numbers are kept only as floats."""

    def __init__(self, place: int, sample: Sequence[str], mark: str | None, tick: Callable[[], None]) -> None:
        self.place, self.sample, self.mark, self._tick = place, sample, mark, tick
        self._code_of: dict[str, int] = defaultdict(count().__next__)
        self._codes = array("i")
        self._text_rows = array("i")
        self._numbers = array("d")
        self.has_relied_on_mark = False

    def add(self, cells: list[str]) -> None:
        if self.mark is None:
            self._codes.fromlist([*map(self._code_of.__getitem__, cells)])
            return
        first, rest = len(self._numbers), iter(self._for_float(cells, self.mark))
        while True:
            try:
                self._numbers.extend(map(float, rest))
                return
            except ValueError:
                row = len(self._numbers)
                self._text_rows.append(row)
                self._codes.append(self._code_of[cells[row - first]])
                self._numbers.append(math.nan)

    def _for_float(self, cells: list[str], mark: str) -> list[str]:
        joined = "\n".join(cells)
        self.has_relied_on_mark |= mark in joined
        if mark == "." and "_" not in joined:
            return cells
        parts = joined.translate(FOR_FLOAT[mark]).split("\n")
        return parts if len(parts) == len(cells) else [cell.translate(FOR_FLOAT[mark]) for cell in cells]

    @cached_property
    def texts(self) -> list[str]:
        return list(self._code_of)

    @cached_property
    def counts(self) -> Ints:
        """How many cells have each text."""
        return np.bincount(np.frombuffer(self._codes, np.intc), minlength=len(self.texts))

    @property
    def is_blank(self) -> bool:
        return len(self._numbers) == len(self._text_rows) and not any(map(str.strip, self.texts))

    @cached_property
    def typical(self) -> list[str]:
        """The commonest texts and a spread of the others, for a quick look."""
        if len(self.texts) <= 100:
            return self.texts
        commonest = np.argpartition(self.counts, -20)[-20:]
        return [self.texts[code] for code in commonest] + self.texts[:: len(self.texts) // 80]

    def each_text(self) -> Iterator[str]:
        return self.watched(self.texts)

    def watched(self, items: Iterable[Item]) -> Iterator[Item]:
        """The items, with a chance to cancel now and then."""
        rest = iter(items)
        while some := list(islice(rest, 2000)):
            self._tick()
            yield from some

    def spread(self, by_text: ArrayLike) -> Floats:
        """One value for each row, given one for each text."""
        values = np.asarray(by_text, float)[np.frombuffer(self._codes, np.intc)]
        if self.mark is None:
            return values
        numbers = np.array(self._numbers)
        numbers[np.frombuffer(self._text_rows, np.intc)] = values
        return numbers

    def rows_with(self, chosen: ArrayLike) -> Ints:
        """The rows whose texts are chosen by a mask."""
        found = np.flatnonzero(np.asarray(chosen, bool)[np.frombuffer(self._codes, np.intc)])
        return found if self.mark is None else np.frombuffer(self._text_rows, np.intc)[found].astype(np.intp)


def is_mostly_distinct_numbers(sample: Sequence[str]) -> bool:
    """Whether a column is better kept as floats, with nothing lost by forgetting how they were spelled."""
    distinct = list(dict.fromkeys(sample))
    if len(sample) < 12 or len(distinct) <= min(30, len(sample) / 2) or any(map(CODE.fullmatch, distinct)):
        return False
    some = distinct[:40]
    return 2 * sum(not math.isnan(as_number(text.replace(",", "."))) for text in some) > len(some)


def gather(blocks: Iterable[Block], columns: Sequence[Cells]) -> Ints:
    """Fills the columns, and gives each row's line."""
    lines = array("q")
    for block in blocks:
        lines.extend(block.lines)
        for cells in columns:
            cells.add(block.column(cells.place))
    return np.frombuffer(lines, np.int64)
