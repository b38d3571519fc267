"""A column's cells as numbers or as dates, and whether that is what they are."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints, Mask
from knn_desktop.files.cells import Cells
from knn_desktop.files.dates import parse_moment
from knn_desktop.files.missing import is_missing_number
from knn_desktop.files.numbers import is_sign, parse_number
from knn_desktop.files.wording import Mentions, all_quoted, counted, quoted

FEW_STRAYS = 3
FEW_VALUES = 10


@dataclass(frozen=True)
class Measures:
    cells: Cells
    values: Floats
    strays: Mask
    """Which of the cells' texts are neither a value nor a spelling of missing."""
    unit: str = ""

    @cached_property
    def stray_count(self) -> int:
        return int(self.cells.counts @ self.strays)

    @cached_property
    def known_count(self) -> int:
        return int(np.isfinite(self.values).sum())

    @cached_property
    def are_convincing(self) -> bool:
        """False if the words are too many to be slips, as in 2, 3, 4, 5more."""
        if not self.stray_count:
            return True
        known, strays = self.known_count, self.stray_count
        if strays < known and strays <= max(FEW_STRAYS, known / 50):
            return True
        many_valued = len(np.unique(self.values[np.isfinite(self.values)])) > FEW_VALUES
        return many_valued and (strays <= known / 5 or self.strays.sum() <= FEW_STRAYS)

    def note(self, name: str, noun: str, lines: Ints) -> str:
        """Names the strays, if there are any. `lines` has each row's."""
        if not self.stray_count:
            return ""
        words = all_quoted([self.cells.texts[code].strip() for code in np.flatnonzero(self.strays)])
        where = Mentions(lines[self.cells.rows_with(self.strays)].tolist())
        what = f"is no {noun} counts" if self.stray_count == 1 else f"are no {noun}s count"
        cells = counted(self.stray_count, "cell")
        return f"In {quoted(name)}, {cells} that {what} as missing: {words} on {where}."


def may_be(cells: Cells, is_value: Callable[[str], bool]) -> bool:
    """A quick look that spares a column of names the full parse."""
    return any(map(is_value, cells.typical))


def as_numbers(cells: Cells, mark: str) -> Measures:
    if not cells.texts:
        return Measures(cells, cells.spread(()), np.zeros(0, bool))
    parsed = [parse_number(text, mark) for text in cells.each_text()]
    units: Counter[str] = Counter()
    for (_, unit), count in zip(parsed, cells.counts.tolist(), strict=True):
        if unit:
            units[unit] += count
    numbers = [number for number, _ in parsed]
    usual = max(sorted(units), key=units.__getitem__, default="")
    # Among plain numbers, a lone 5k or 3rd is not 5 or 3.
    if usual and not is_sign(usual) and 2 * units[usual] <= np.isfinite(cells.spread(numbers)).sum():
        usual = ""
    return _measures(cells, [number if unit in ("", usual) else math.nan for number, unit in parsed], usual)


def as_dates(cells: Cells, order: str) -> Measures:
    moments = [parse_moment(text, order) for text in cells.each_text()]
    return _measures(cells, moments)


def _measures(cells: Cells, by_text: list[float], unit: str = "") -> Measures:
    pairs = zip(by_text, cells.each_text(), strict=True)
    strays = np.array([math.isnan(value) and not is_missing_number(text) for value, text in pairs], bool)
    return Measures(cells, cells.spread(by_text), strays, unit)
