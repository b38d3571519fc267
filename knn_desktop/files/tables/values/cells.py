"""A column's cells, as a dictionary of distinct texts with codes, and as floats for plain numbers."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress, islice
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.labels import folded
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.files.tables import arrow
from knn_desktop.files.tables.values.missing import DOUBTFUL, EVERYWHERE, doubtful_word, is_missing_number
from knn_desktop.files.tables.values.numbers import CODE, parse_number

Item = TypeVar("Item")
MISSING_WORDS = "|".join(map(re.escape, sorted(EVERYWHERE | DOUBTFUL)))
IRREGULAR = rf"[^ -~]|^[ ']|  |[ .]$|^(?i:{MISSING_WORDS})$"
"""Any other text is its own label, is not missing, and is `folded` by lower case alone."""


@dataclass(frozen=True)
class PlainNumbers:
    """The cells of a column that were read as floats at once, with their spellings forgotten."""

    mark: str
    values: Floats
    text_rows: Ints
    """The rows that have a text instead."""


@dataclass(frozen=True)
class ColumnCells:
    index: int
    sample: Sequence[str]
    texts: list[str]
    """Each distinct one, in the order of the rows."""
    codes: Ints
    """A position among the texts, for each cell that is not among the plain numbers."""
    plain: PlainNumbers | None
    tick: Callable[[], None]
    times: Column | None = None
    """The dates or durations, where the format stores them as such."""

    @classmethod
    def of_labels(cls, column: Column) -> "ColumnCells":
        """The cells of a column with levels. A level that no row has is left out."""
        texts = ["", *(column.levels or ())]
        codes = np.nan_to_num(column.values, nan=-1).astype(np.intp) + 1
        is_used = np.bincount(codes, minlength=len(texts)) > 0
        return cls(0, (), [*compress(texts, is_used)], (np.cumsum(is_used) - 1)[codes], None, lambda: None)

    def without(self, codes: Collection[str], mark: str) -> "ColumnCells":
        """The cells, with those emptied that spell one of the codes or have its number."""
        words = {*map(folded, codes)}
        numbers = {parse_number(code, mark="." if "." in code else mark)[0] for code in codes}
        numbers = {number for number in numbers if number == number}
        texts = [
            "" if folded(text) in words or (numbers and parse_number(text, mark)[0] in numbers) else text
            for text in self.each_text()
        ]
        plain = self.plain
        if plain is not None:
            plain = replace(plain, values=np.where(np.isin(plain.values, [*numbers]), np.nan, plain.values))
        return replace(self, texts=texts, plain=plain, times=self.times if texts == self.texts else None)

    @cached_property
    def counts(self) -> Ints:
        """How many cells have each text."""
        return np.bincount(self.codes, minlength=len(self.texts))

    @cached_property
    def doubtful_words(self) -> set[str]:
        """Which of NA and None it holds."""
        if self.times is not None:
            return set()
        texts = (self.texts[code] for code in self.watched(self.irregular))
        return {*filter(None, (doubtful_word(text) for text in texts if len(text.strip()) <= 4))}

    @cached_property
    def irregular(self) -> Sequence[int]:
        """The codes of the texts that may be IRREGULAR; all, if they are few. Most names and ids are not."""
        if len(self.texts) < 1000:
            return range(len(self.texts))
        return np.flatnonzero(arrow.matches(arrow.to_strings(self.texts), IRREGULAR)).tolist()

    @property
    def is_blank(self) -> bool:
        has_numbers = self.plain is not None and len(self.plain.values) > len(self.codes)
        return not has_numbers and not any(map(str.strip, self.texts))

    @cached_property
    def typical(self) -> list[str]:
        """The commonest texts and a spread of the others, for a quick look."""
        if len(self.texts) <= 100:
            return self.texts
        commonest = np.argpartition(self.counts, -20)[-20:]
        return [self.texts[code] for code in commonest] + self.texts[:: len(self.texts) // 80]

    @property
    def has_codes(self) -> bool:
        """Whether it has digits such as 007, whose spelling matters."""
        return any(map(CODE.fullmatch, self.typical))

    @property
    def are_postal_codes(self) -> bool:
        """Whether the texts are digits of one length with leading zeros. Times such as 0930 are shorter."""
        texts = [text.strip() for text in self.typical if not is_missing_number(text)]
        has_zero = any(text[0] == "0" and text.isdecimal() and len(text) > 4 for text in texts)
        return has_zero and len(set(map(len, texts))) == 1

    def each_text(self) -> Iterator[str]:
        return self.watched(self.texts)

    def watched(self, items: Iterable[Item]) -> Iterator[Item]:
        """The items, with a chance to cancel now and then."""
        rest = iter(items)

        def batches() -> Iterator[list[Item]]:
            while some := list(islice(rest, 2000)):
                self.tick()
                yield some

        return chain.from_iterable(batches())

    def spread(self, by_text: ArrayLike) -> Floats:
        """One value for each row, given one for each text."""
        values = np.asarray(by_text, float)[self.codes]
        if self.plain is None:
            return values
        if not self.texts:
            return self.plain.values
        numbers = self.plain.values.copy()
        numbers[self.plain.text_rows] = values
        return numbers

    def rows_with(self, chosen: ArrayLike) -> Ints:
        """The rows whose texts are chosen by a mask."""
        found = np.flatnonzero(np.asarray(chosen, bool)[self.codes])
        return found if self.plain is None else self.plain.text_rows[found]
