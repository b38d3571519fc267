"""Blocks of rows to the cells of each column. A block's columns are worked on together."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress, islice

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints, Mask
from knn_desktop.engine.labels import as_number, narrow
from knn_desktop.files.cells import Cells, Coder, PlainNumbers
from knn_desktop.files.decimals import parse_decimals
from knn_desktop.files.grid import Block
from knn_desktop.files.numbers import CODE
from knn_desktop.files.table import Table

SWAPPED_MARKS = str.maketrans(",.", ".,")


def is_mostly_distinct_numbers(sample: Sequence[str]) -> bool:
    """Whether a column is better kept as floats, with nothing lost by forgetting how they were spelled."""
    distinct = list(dict.fromkeys(sample))
    if len(sample) < 12 or len(distinct) <= min(30, len(sample) / 2) or any(map(CODE.fullmatch, distinct)):
        return False
    some = distinct[:40]
    if narrow(joined := "".join(some)) != joined:
        return False
    numbers = (text for text in some if not math.isnan(as_number(text.replace(",", "."))))
    return next(islice(numbers, len(some) // 2, None), None) is not None


def gather(
    table: Table, blocks: Iterable[Block], marks: Mapping[int, str | None]
) -> tuple[dict[int, Cells], Ints]:
    """The columns at the places in `marks`, and each row's line. Those with a decimal mark become floats."""
    places: dict[str | None, list[int]] = defaultdict(list)
    for place, mark in marks.items():
        places[mark].append(place)
    groups = [_NumberColumns(some, mark) if mark else _TextColumns(some) for mark, some in places.items()]
    lines = [np.empty(0, np.intp)]
    for block in blocks:
        lines.append(block.lines)
        for group in groups:
            group.add(block)
    found = {}
    for group in groups:
        for place, (coder, plain) in zip(group.places.tolist(), group.gathered(), strict=True):
            table.tick()
            found[place] = Cells(place, table.sample[place], coder.texts, coder.codes, plain, table.tick)
    return {place: found[place] for place in marks}, np.concatenate(lines)


class _TextColumns:
    def __init__(self, places: list[int]) -> None:
        self.places = np.array(places)
        self._coders = [Coder() for _ in places]

    def add(self, block: Block) -> None:
        texts, height = block.columns(self.places).texts(), len(block)
        for start, coder in zip(range(0, len(texts), height), self._coders, strict=True):
            coder.add(texts[start : start + height])

    def gathered(self) -> Iterator[tuple[Coder, None]]:
        return ((coder, None) for coder in self._coders)


class _NumberColumns:
    """Plain decimals are read at once, then whatever else Python reads; the rest are kept as texts."""

    def __init__(self, places: list[int], mark: str) -> None:
        self.places, self._mark = np.array(places), mark
        self._coders = [Coder() for _ in places]
        self._has_relied_on_mark = np.zeros(len(places), bool)
        self._numbers = [np.empty((len(places), 0))]
        self._is_text = [np.empty((len(places), 0), bool)]

    def add(self, block: Block) -> None:
        cells, shape = block.columns(self.places), (len(self.places), len(block))
        numbers, has_mark = parse_decimals(cells, self._mark)
        is_text = np.isnan(numbers)
        if len(others := np.flatnonzero(is_text)):
            texts = cells[others].texts()
            if "\n" in "".join(texts):
                texts = [text.replace("\n", " ") for text in texts]
            numbers[others], is_text[others], has_mark[others] = self._one_by_one(texts)
            words, counts = compress(texts, is_text[others].tolist()), is_text.reshape(shape).sum(1)
            for column in np.flatnonzero(counts).tolist():
                self._coders[column].add(islice(words, counts[column]))
        self._has_relied_on_mark |= has_mark.reshape(shape).any(1)
        self._numbers.append(numbers.reshape(shape))
        self._is_text.append(is_text.reshape(shape))

    def _one_by_one(self, texts: list[str]) -> tuple[Floats, Mask, Mask]:
        """Their numbers, which of them are none, and which have the mark."""
        coder = Coder()
        coder.add(texts)
        distinct, codes = coder.texts, coder.codes
        # Python would read 1_000 as a number.
        lines = "\n".join(distinct).replace("_", "?")
        floats = map(float, (lines if self._mark == "." else lines.translate(SWAPPED_MARKS)).split("\n"))
        numbers: list[float] = []
        is_text = np.zeros(len(distinct), bool)
        while len(numbers) < len(distinct):  # goes on after each text that is no number
            try:
                numbers.extend(floats)
            except ValueError:
                is_text[len(numbers)] = True
                numbers.append(math.nan)
        has_mark = np.array([self._mark in text for text in distinct])
        return np.array(numbers)[codes], is_text[codes], has_mark[codes]

    def gathered(self) -> Iterator[tuple[Coder, PlainNumbers]]:
        is_text = np.hstack(self._is_text)
        for column, coder in enumerate(self._coders):
            values = np.concatenate([part[column] for part in self._numbers])
            has_relied = bool(self._has_relied_on_mark[column])
            yield coder, PlainNumbers(self._mark, has_relied, values, np.flatnonzero(is_text[column]))
