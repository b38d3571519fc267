"""Gathering a column's cells without keeping a string for each."""

import math
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress, count, islice
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.engine.arrays import Floats, Ints
from knn_desktop.engine.labels import as_number
from knn_desktop.files.decimals import parse_decimals
from knn_desktop.files.grid import Block
from knn_desktop.files.numbers import CODE

Item = TypeVar("Item")

NUMBERS_AT_ONCE = 4000
FEW_NUMBERS = 200
"""Fewer are read sooner one by one."""
SWAPPED_MARKS = str.maketrans(",.", ".,")


class Cells:
    """Each distinct text is kept once. With a decimal `mark`, plain numbers are kept only as floats."""

    def __init__(self, place: int, sample: Sequence[str], mark: str | None, tick: Callable[[], None]) -> None:
        self.place, self.sample, self.mark, self._tick = place, sample, mark, tick
        self._code_of: dict[str, int] = defaultdict(count().__next__)
        self._codes = array("i")
        self._text_rows = array("i")
        self._numbers = array("d")
        self._waiting: list[str] = []
        self._waiting_rows = 0
        self.has_relied_on_mark = False

    def add(self, cells: list[str]) -> None:
        if self.mark is None:
            self._codes.fromlist([*map(self._code_of.__getitem__, cells)])
            return
        lines = "\n".join(cells)
        if lines.count("\n") >= len(cells):
            lines = "\n".join(cell.replace("\n", " ") for cell in cells)
        self._waiting.append(lines)
        self._waiting_rows += len(cells)
        if self._waiting_rows >= NUMBERS_AT_ONCE:
            self.flush()

    def flush(self) -> None:
        if self.mark is None or not self._waiting:
            return
        self._tick()
        lines = "\n".join([*self._waiting, ""])
        rows, self._waiting, self._waiting_rows = self._waiting_rows, [], 0
        self.has_relied_on_mark |= self.mark in lines
        cells = lines.split("\n")[:-1] if rows < FEW_NUMBERS else []
        numbers = np.full(rows, np.nan) if cells else parse_decimals(lines, self.mark)
        if len(others := np.flatnonzero(np.isnan(numbers))):
            texts = [*map((cells or lines.split("\n")).__getitem__, others.tolist())]
            numbers[others] = self._numbers_or_texts(texts, others + len(self._numbers))
        self._numbers.frombytes(numbers.tobytes())

    def _numbers_or_texts(self, cells: list[str], rows: Ints) -> list[float]:
        """Those that are no numbers are kept as texts, and give NaN."""
        number_of = dict.fromkeys(cells, math.nan)
        words = set()
        for cell in number_of:
            try:
                # Python would read 1_000 as a number.
                spelled = cell.replace("_", "?")
                number_of[cell] = float(spelled if self.mark == "." else spelled.translate(SWAPPED_MARKS))
            except ValueError:
                words.add(cell)
        if words:
            is_word = [*map(words.__contains__, cells)]
            self._text_rows.extend(compress(rows.tolist(), is_word))
            self._codes.extend(map(self._code_of.__getitem__, compress(cells, is_word)))
        return [*map(number_of.__getitem__, cells)]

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
    numbers = (text for text in some if not math.isnan(as_number(text.replace(",", "."))))
    return next(islice(numbers, len(some) // 2, None), None) is not None


def gather(blocks: Iterable[Block], columns: Sequence[Cells]) -> Ints:
    """Fills the columns, and gives each row's line."""
    lines = array("q")
    for block in blocks:
        lines.extend(block.lines)
        for cells in columns:
            cells.add(block.column(cells.place))
    for cells in columns:
        cells.flush()
    return np.frombuffer(lines, np.int64)
