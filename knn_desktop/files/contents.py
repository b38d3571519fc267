"""A table's cells, gathered by column and ready to be read as any kind."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from knn_desktop.engine.column import FLAG_KINDS, Column
from knn_desktop.engine.conventions import Conventions
from knn_desktop.engine.errors import InputError
from knn_desktop.files.categories import as_labels, in_natural_order, is_flag
from knn_desktop.files.cells import Cells
from knn_desktop.files.customs import Clues, Customs, na_switch
from knn_desktop.files.dates import has_order, is_date
from knn_desktop.files.gathering import gather, is_mostly_distinct_numbers
from knn_desktop.files.grid import Block
from knn_desktop.files.measures import Measures, as_dates, as_numbers, may_be
from knn_desktop.files.missing import DOUBTFUL, is_missing_label
from knn_desktop.files.numbers import is_number, is_sign, settled_mark
from knn_desktop.files.options import Switch
from knn_desktop.files.table import Table
from knn_desktop.files.wording import quoted


def early_marks(table: Table, known: Mapping[int, Clues]) -> dict[int, str | None]:
    """By the first rows: the decimal mark of each column that is best gathered as floats, else None."""
    places = range(table.width)
    early = Customs(table, {p: known.get(p) or Clues(settled_mark(table.sample[p])) for p in places})
    marks = dict.fromkeys(places)
    for place, column in enumerate(table.top.columns):
        table.tick()
        if column.kind in (None, "numeric") and is_mostly_distinct_numbers(table.sample[place]):
            marks[place] = early.mark(place)
    return marks


class Contents:
    """Columns go by their places in the table. The notes describe the last way that each was read."""

    def __init__(
        self,
        table: Table,
        blocks: Callable[[], Iterable[Block]],
        marks: Mapping[int, str | None],
        clues: Mapping[int, Clues] | None = None,
    ) -> None:
        """Of the columns in `marks`. `clues` come from the whole table, if `blocks` are only a part of it."""
        self.table = table
        self.cells, self.lines = gather(table, blocks(), marks)
        self._settle(clues or {})
        # The first rows can mislead. Then those columns are gathered again, with every spelling kept.
        if misled := [place for place, cells in self.cells.items() if self._has_misled(cells)]:
            self.cells |= gather(table, blocks(), dict.fromkeys(misled))[0]
            self._settle(clues or {})
        self._notes: dict[int, str] = {}
        self._read_as: dict[int, tuple[str, str]] = {}

    def _settle(self, known: Mapping[int, Clues]) -> None:
        clues = {place: known.get(place) or Clues.of(cells) for place, cells in self._each_column()}
        self.customs = Customs(self.table, {**known, **clues})
        self._numbers: dict[int, Measures] = {}

    def _each_column(self) -> Iterator[tuple[int, Cells]]:
        for place, cells in self.cells.items():
            self.table.tick()
            yield place, cells

    def _has_misled(self, cells: Cells) -> bool:
        if cells.plain is None:
            return False
        if cells.plain.has_relied_on_mark and cells.plain.mark != self.customs.mark(cells.place):
            return True
        return not self.numbers(cells.place).are_convincing

    def numbers(self, place: int) -> Measures:
        if place not in self._numbers:
            self.table.tick()
            self._numbers[place] = as_numbers(self.cells[place], self.customs.mark(place))
        return self._numbers[place]

    def _holds_numbers(self, place: int) -> bool:
        cells = self.cells[place]
        if cells.plain is None and not may_be(cells, is_number):
            return False
        return self.numbers(place).are_convincing

    @cached_property
    def gaps(self) -> frozenset[str]:
        """The doubtful words that mean missing among categories: those that do so among the numbers."""
        if (chosen := self.table.grid.options.na_is_missing) is not None:
            return DOUBTFUL if chosen else frozenset()
        numbers = [cells for place, cells in self.cells.items() if self._holds_numbers(place)]
        return frozenset(word for cells in numbers for word in cells.doubtful_words)

    def guessed(self, place: int, name: str) -> Column:
        cells = self.cells[place]
        if self._holds_numbers(place) and not cells.are_postal_codes:
            return self._measured(place, name, "numeric", self.numbers(place))
        if may_be(cells, is_date) and (dates := as_dates(cells, self.customs.order(place))).are_convincing:
            return self._measured(place, name, "date", dates)
        if all(is_missing_label(text, self.gaps) for text in cells.texts):
            return Column(name, "numeric", np.full(len(self.lines), math.nan))
        column = self.labels(place, name)
        levels = column.levels or ()
        return column.as_kind("binary") if len(levels) <= 2 and is_flag(levels) else column

    def as_kind(self, place: int, name: str, kind: str, strict: bool = True) -> Column:
        """If `strict`, numbers or dates are refused where no cell is one."""
        if kind not in ("numeric", "date"):
            column = self.as_categories(place, name, kind)
            is_ranked = kind == "ordinal" and not self.table.top.columns[place].levels
            return (in_natural_order(column) if is_ranked else column).as_kind(kind)
        cells = self.cells[place]
        measures = self.numbers(place) if kind == "numeric" else as_dates(cells, self.customs.order(place))
        has_plain_numbers = kind == "date" and cells.plain is not None
        if has_plain_numbers or (strict and measures.stray_count and not measures.known_count):
            example = cells.sample[0] if has_plain_numbers else cells.texts[measures.strays.argmax()]
            noun = "a number" if kind == "numeric" else "a date such as 2031-05-04"
            raise InputError(f"{quoted(name)} cannot be {kind}: {quoted(example.strip())} is not {noun}.")
        return replace(self._measured(place, name, kind, measures), kind=kind, levels=None)

    def as_categories(self, place: int, name: str, kind: str, gaps: frozenset[str] | None = None) -> Column:
        """Numbers take one spelling each, unless something in the cells shows that they are labels."""
        cells, is_declared = self.cells[place], self.table.top.columns[place].kind == "nominal"
        if cells.plain is None:
            if is_declared or kind == "text" or not self._holds_numbers(place) or cells.has_codes:
                return self.labels(place, name, gaps)
            numbers = self.numbers(place)
            strays = cells.counts[numbers.strays]
            has_words = strays.max(initial=0) > 1 or 10 * strays.sum() >= len(self.lines) or kind == "id"
            if (len(strays) and has_words and kind not in FLAG_KINDS) or (
                numbers.unit and not is_sign(numbers.unit)
            ):
                return self.labels(place, name, gaps)
        column = self._measured(place, name, "numeric", self.numbers(place))
        column = replace(column, kind="numeric", levels=None)
        return column if kind == "id" else column.with_levels()

    def labels(self, place: int, name: str, gaps: frozenset[str] | None = None) -> Column:
        declared = dict.fromkeys(self.table.top.columns[place].levels)
        chosen = self.gaps if gaps is None else gaps
        column, self._notes[place] = as_labels(name, self.cells[place], chosen, declared)
        self._read_as[place] = (name, "declared" if declared or gaps is not None else "labels")
        return column

    def _measured(self, place: int, name: str, kind: str, measures: Measures) -> Column:
        self._read_as[place] = (name, kind)
        self._notes[place] = measures.note(name, "number" if kind == "numeric" else "date", self.lines)
        if kind == "numeric":
            return Column.of_numbers(name, measures.values)
        return Column(name, kind, measures.values)

    def warnings(self, switches: Iterable[Switch]) -> list[str]:
        doubts = [switch.note for switch in switches if "na_is_missing" not in switch.change]
        return [*(note for _, note in sorted(self._notes.items()) if note), *doubts]

    def _columns_read_as(self, way: str) -> dict[str, Cells]:
        return {name: self.cells[place] for place, (name, how) in sorted(self._read_as.items()) if how == way}

    @property
    def conventions(self) -> Conventions:
        return self.customs.conventions({name: place for place, (name, _) in self._read_as.items()})

    @property
    def has_dates_with_order(self) -> bool:
        return any(may_be(cells, has_order) for cells in self._columns_read_as("date").values())

    def switches(self) -> list[Switch]:
        uses: dict[str, list[str]] = defaultdict(list)
        for name, cells in self._columns_read_as("labels").items():
            for word in sorted(cells.doubtful_words):
                uses[word].append(name)
        decimal = self.customs.decimal_switch(self._columns_read_as("numeric"))
        dates = self.customs.date_switch(self._columns_read_as("date"))
        return [*na_switch(uses, self.gaps), *filter(None, (decimal, dates))]
