"""The habits of whoever wrote the file: the decimal mark, the order of dates, and what NA means."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from knn_desktop.files.cells import Cells
from knn_desktop.files.dates import has_order, settled_order
from knn_desktop.files.measures import may_be
from knn_desktop.files.numbers import AMBIGUOUS, is_number, settled_mark
from knn_desktop.files.options import DATE_ORDERS, Switch
from knn_desktop.files.table import Table
from knn_desktop.files.wording import all_quoted, quoted


@dataclass(frozen=True)
class Clues:
    """What one column's own cells settle."""

    mark: str | None = None
    order: str | None = None

    @classmethod
    def of(cls, cells: Cells) -> "Clues":
        has_numbers = cells.plain is not None or may_be(cells, is_number)
        mark = (
            settled_mark(chain(cells.sample if cells.plain else (), cells.each_text()))
            if has_numbers
            else None
        )
        return cls(mark, settled_order(cells.each_text()) if may_be(cells, has_order) else None)


class Customs:
    """A column follows its own clues; else the options; else the other columns; else the likelier custom."""

    def __init__(self, table: Table, clues: Mapping[int, Clues]) -> None:
        self.clues, self._options = clues, table.grid.options
        self._has_points = table.grid.true_numbers or table.top.strict
        self._shown_mark = _commonest(clue.mark for clue in clues.values())
        self._shown_order = _commonest(clue.order for clue in clues.values())
        semicolons = self._options.separator == ";"
        usual = "," if semicolons and _has_ambiguous_comma(table.sample) else "."
        self.decimal = self._options.decimal or ("." if self._has_points else self._shown_mark or usual)
        day_first = semicolons or self.decimal == "," or not _has_slashed_date(table.sample)
        self.date_order = self._options.date_order or self._shown_order or ("dmy" if day_first else "mdy")

    def mark(self, place: int) -> str:
        return self.decimal if self._has_points else self.clues[place].mark or self.decimal

    def order(self, place: int) -> str:
        return self.clues[place].order or self.date_order

    def decimal_switch(self, numbers: Mapping[str, Cells]) -> Switch | None:
        for name, cells in numbers.items():
            if self.clues[cells.place].mark or self._has_points:
                continue
            example = next(filter(AMBIGUOUS.fullmatch, chain(cells.sample, cells.typical)), "").strip()
            is_grouped = self.decimal not in example
            is_doubtful = is_grouped or "," in example or self._options.separator == ";"
            if example and is_doubtful and (not self._shown_mark or (is_grouped and self.decimal == ",")):
                meanings = ["a decimal mark", "a thousands separator"]
                note = f"In {quoted(name)}, {quoted(example)} is read as having {meanings[is_grouped]}."
                change = {"decimal": "," if self.decimal == "." else "."}
                return Switch(note, f"Read as {meanings[not is_grouped]}", change)
        return None

    def date_switch(self, dates: Mapping[str, Cells]) -> Switch | None:
        unsettled = {name: cells for name, cells in dates.items() if may_be(cells, has_order)}
        if not unsettled or self._shown_order:
            return None
        example = next(filter(has_order, next(iter(unsettled.values())).typical)).strip()
        other = "mdy" if self.date_order == "dmy" else "dmy"
        note = (
            f"No row of {all_quoted([*unsettled])} shows whether the day or the month comes first; "
            f"{quoted(example)} is read {DATE_ORDERS[self.date_order]}."
        )
        return Switch(note, f"Read {DATE_ORDERS[other]}", {"date_order": other})


def na_switch(uses: Mapping[str, Sequence[str]], gaps: frozenset[str]) -> list[Switch]:
    """`uses` has the category columns for each doubtful word."""
    switches = []
    for word, names in uses.items():
        spelled, is_gap = "NA" if word == "na" else word.title(), word in gaps
        meaning = "missing" if is_gap else "a label, not as missing"
        note = f"In {all_quoted(names)}, {spelled} is read as {meaning}."
        label = f"Read {spelled} as {'a label' if is_gap else 'missing'}"
        switches.append(Switch(note, label, {"na_is_missing": not is_gap}))
    return switches


def _commonest(votes: Iterable[str | None]) -> str | None:
    counts = Counter(filter(None, votes))
    return max(sorted(counts, reverse=True), key=counts.__getitem__, default=None)


def _has_ambiguous_comma(columns: Sequence[Sequence[str]]) -> bool:
    return any(AMBIGUOUS.fullmatch(cell) for cell in _cells_with(",", columns))


def _has_slashed_date(columns: Sequence[Sequence[str]]) -> bool:
    return any(map(has_order, _cells_with("/", columns)))


def _cells_with(letter: str, columns: Sequence[Sequence[str]]) -> Iterator[str]:
    return (cell for column in columns if letter in "".join(column) for cell in column if letter in cell)
