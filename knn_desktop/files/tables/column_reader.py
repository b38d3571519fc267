"""Reads each of a table's columns as its guessed kind, or as a chosen one."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from knn_desktop.engine.data.column import FLAG_KINDS, NUMBER_KINDS, TIME_KINDS, Column
from knn_desktop.engine.data.conventions import Conventions
from knn_desktop.engine.data.labels import as_number, narrow
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.files.options import Switch
from knn_desktop.files.tables.column_buffers import collect_columns, is_mostly_distinct_numbers, typed_columns
from knn_desktop.files.tables.grid import RowBlock
from knn_desktop.files.tables.layout.rows import TableRows
from knn_desktop.files.tables.locale import Locale, LocaleHints, na_switch
from knn_desktop.files.tables.values.categories import as_ids, as_labels, is_flag
from knn_desktop.files.tables.values.cells import ColumnCells
from knn_desktop.files.tables.values.dates import has_order, is_date, is_duration
from knn_desktop.files.tables.values.escape import unescape
from knn_desktop.files.tables.values.kinds import converted
from knn_desktop.files.tables.values.missing import (
    DOUBTFUL,
    codes_like,
    far_codes,
    is_missing_label,
    outer_codes,
)
from knn_desktop.files.tables.values.names import distinct_names
from knn_desktop.files.tables.values.numbers import is_number, is_sign, settled_mark, shared_affix
from knn_desktop.files.tables.values.parse_column import (
    ParsedColumn,
    as_dates,
    as_durations,
    as_numbers,
    has_ratios,
    may_be,
)
from knn_desktop.files.tables.values.runs import filled_down
from knn_desktop.wording import all_quoted


def early_marks(table: TableRows, known: Mapping[int, LocaleHints]) -> dict[int, str | None]:
    """The decimal mark of each column whose first rows show it is best kept as floats, else None."""
    indices = range(table.width)
    early = Locale(table, {p: known.get(p) or LocaleHints(settled_mark(table.sample[p])) for p in indices})
    marks = dict.fromkeys(indices)
    for index, column in enumerate(table.top.columns):
        table.tick()
        if column.kind in (None, "numeric") and is_mostly_distinct_numbers(table.sample[index]):
            marks[index] = early.mark(index)
    return marks


class ColumnReader:
    """Columns go by their indices in the table. The notes describe the last way that each was read."""

    def __init__(
        self,
        table: TableRows,
        blocks: Callable[[], Iterable[RowBlock]] | None,
        marks: Mapping[int, str | None],
        hints: Mapping[int, LocaleHints] | None = None,
    ) -> None:
        """Collects the columns in `marks`. Given `blocks`, a part of the table, `hints` are the whole's."""
        self.table, self._options = table, table.grid.options
        self.cells, self.lines = self._collect(blocks, marks)
        self._run_switches, self._run_notes = self._fill_runs()
        self._settle(hints or {})
        # The first rows can mislead. Then those columns are collected again, with every spelling kept.
        if misled := [index for index, cells in self.cells.items() if self._has_misled(cells)]:
            self.cells |= self._collect(blocks, dict.fromkeys(misled))[0]
            self._settle(hints or {})
        self._notes: dict[int, str] = {}
        self._read_as: dict[int, tuple[str, str]] = {}
        self._codes: dict[int, list[float]] = {}
        """The numbers that were guessed to mean missing."""

    def _collect(
        self, blocks: Callable[[], Iterable[RowBlock]] | None, marks: Mapping[int, str | None]
    ) -> tuple[dict[int, ColumnCells], Ints]:
        if blocks is None and self.table.grid.typed:
            return typed_columns(self.table, marks)
        return collect_columns(self.table, blocks() if blocks else None, marks)

    def _fill_runs(self) -> tuple[list[Switch], list[str]]:
        """Fills in labels that head runs of blanks; but not among queries, or in declared columns."""
        options, top = self._options, self.table.top
        if top.strict or self.table.grid.declared or options.like is not None or "" in options.missing:
            return [], []
        headings = distinct_names([column.name for column in top.columns])
        filled, switches, notes = filled_down(self.cells, headings, options)
        self.cells |= filled
        return switches, notes

    def _settle(self, known: Mapping[int, LocaleHints]) -> None:
        hints = {index: known.get(index) or LocaleHints.of(cells) for index, cells in self._each_column()}
        self.locale = Locale(self.table, {**known, **hints})
        if codes := self._options.missing_codes:
            self.cells = {p: cells.without(codes, self.locale.mark(p)) for p, cells in self._each_column()}
        self._numbers: dict[int, ParsedColumn] = {}

    def _each_column(self) -> Iterator[tuple[int, ColumnCells]]:
        for index, cells in self.cells.items():
            self.table.tick()
            yield index, cells

    def _has_misled(self, cells: ColumnCells) -> bool:
        if cells.plain is None:
            return False
        if cells.plain.mark != self.locale.mark(cells.index):
            return True
        return not self.numbers(cells.index).are_convincing

    def numbers(self, index: int) -> ParsedColumn:
        if index not in self._numbers:
            self.table.tick()
            self._numbers[index] = as_numbers(self.cells[index], self.locale.mark(index))
        return self._numbers[index]

    def _holds_numbers(self, index: int) -> bool:
        cells = self.cells[index]
        if cells.plain is None and not may_be(cells, is_number) and not shared_affix(cells.typical):
            return False
        return self.numbers(index).are_convincing

    @cached_property
    def gaps(self) -> frozenset[str]:
        """The doubtful words that mean missing among categories: those that do so among the numbers."""
        if (chosen := self._options.na_is_missing) is not None:
            return DOUBTFUL if chosen else frozenset()
        numbers = [cells for index, cells in self.cells.items() if self._holds_numbers(index)]
        return frozenset(word for cells in numbers for word in cells.doubtful_words)

    def guessed(self, index: int, name: str) -> Column:
        """The column as the kind that its cells suggest."""
        cells = self.cells[index]
        if cells.times is not None and cells.times.known.any():
            self._read_as[index] = (name, cells.times.kind)
            return replace(cells.times, name=name)
        if (durations := self._durations(index, name)) is not None:
            return self._parsed_column(index, name, "duration", durations)
        if self._holds_numbers(index) and not cells.are_postal_codes:
            return Column.of_numbers(name, self._as_numbers(index, name).values)
        may_be_dates = may_be(cells, is_date) and not has_ratios(cells)
        if may_be_dates:
            dates = as_dates(cells, self.locale.order(index), like=self._options.column_like(name))
            if dates.are_convincing:
                return self._parsed_column(index, name, "date", dates)
        if all(is_missing_label(text, self.gaps) for text in cells.texts):
            return Column(name, "numeric", np.full(len(self.lines), math.nan))
        column = self.labels(index, name)
        levels = column.levels or ()
        return converted(column, "binary")[0] if len(levels) <= 2 and is_flag(levels) else column

    def _durations(self, index: int, name: str) -> ParsedColumn | None:
        """The cells as durations, unless as many are numbers in one unit, such as 45 min."""
        cells = self.cells[index]
        if cells.plain is not None or not may_be(cells, is_duration) or has_ratios(cells):
            return None
        like = self._options.column_like(name)
        durations = as_durations(cells, like)
        is_wanted = like is not None and like.kind == "duration"
        are_numbers = self._holds_numbers(index) and self.numbers(index).known_count >= durations.known_count
        return durations if durations.are_convincing and (is_wanted or not are_numbers) else None

    def as_kind(self, index: int, name: str, kind: str, strict: bool = True) -> Column:
        """The column as a chosen kind. If `strict`, a kind that no cell can have is refused."""
        declared = self.table.top.columns[index]
        if kind == declared.kind == "ordinal":
            return replace(self.labels(index, name).reordered([*map(unescape, declared.levels)]), kind=kind)
        if kind not in NUMBER_KINDS:
            return converted(self.as_categories(index, name, kind), kind)[0]
        column = self._source_of_numbers(index, name, kind)
        if column.kind == kind:
            return column
        locale = replace(self._options, decimal=self.locale.mark(index), date_order=self.locale.order(index))
        like = self._options.column_like(name)
        if like is not None and (column.kind, kind) == ("duration", "numeric") and _are_days(like, column):
            column = replace(column, values=column.values / 86400)
        earlier = self._notes.get(index, "") if column.levels is None else ""
        if column.kind not in TIME_KINDS:
            self._read_as[index] = (name, kind)
        column, remark = converted(column, kind, locale, self.lines, strict)
        self._notes[index] = f"{earlier} {remark}".strip()
        return self._without_codes(index, column) if kind == "numeric" else column

    def _source_of_numbers(self, index: int, name: str, kind: str) -> Column:
        """The column as guessed, or as labels where the guess would drop cells that this kind can read."""
        if self.cells[index].plain is not None:
            return self._as_numbers(index, name)
        guess = self.guessed(index, name)
        if guess.kind in (kind, *FLAG_KINDS) or (guess.kind in TIME_KINDS and kind == "numeric"):
            return guess
        if (guess.kind, kind) == ("numeric", "duration") and not self._notes.get(index):
            return guess
        self._codes.pop(index, None)
        return as_ids(name, self.cells[index], self.gaps)

    def as_categories(self, index: int, name: str, kind: str, gaps: frozenset[str] | None = None) -> Column:
        """The column with levels. Numbers take one spelling each, unless the cells show they are labels."""
        cells, is_declared = self.cells[index], self.table.top.columns[index].kind in ("nominal", "ordinal")
        if kind == "ordinal" and not is_declared and (times := self.guessed(index, name)).kind in TIME_KINDS:
            return times.with_levels()
        if cells.plain is None and (is_declared or self._are_labels(index, kind)):
            if kind != "id":
                return self.labels(index, name, gaps)
            self._notes[index], self._read_as[index] = "", (name, "labels")
            return as_ids(name, cells, self.gaps)
        if kind == "id":
            self._codes.pop(index, None)
            return self._parsed_column(index, name, "numeric", self.numbers(index))
        return self._as_numbers(index, name).with_levels()

    def _are_labels(self, index: int, kind: str) -> bool:
        cells = self.cells[index]
        if kind == "text" or not self._holds_numbers(index) or cells.has_codes:
            return True
        numbers = self.numbers(index)
        if numbers.limits or (numbers.unit and not is_sign(numbers.unit)):
            return True
        unparsed = cells.counts[numbers.unparsed]
        if kind == "id":
            return len(unparsed) > 0 or any(narrow(text) != text for text in cells.typical)
        has_words = unparsed.max(initial=0) > 1 or 10 * unparsed.sum() >= len(self.lines)
        return bool(len(unparsed) and has_words and kind not in FLAG_KINDS)

    def labels(self, index: int, name: str, gaps: frozenset[str] | None = None) -> Column:
        declared = dict.fromkeys(self.table.top.columns[index].levels)
        chosen = self.gaps if gaps is None else gaps
        column, self._notes[index] = as_labels(name, self.cells[index], chosen, declared)
        self._read_as[index] = (name, "declared" if declared or gaps is not None else "labels")
        self._codes.pop(index, None)
        return column

    def has_merged_labels(self, index: int) -> bool:
        """Whether spellings were merged, in a column that was last read as labels."""
        return bool(self._notes.get(index))

    def _as_numbers(self, index: int, name: str) -> Column:
        numbers, like = self.numbers(index), self._options.column_like(name)
        if like is not None and (numbers.limits or numbers.unit):
            unit = self._options.unit_like(name)
            numbers = as_numbers(self.cells[index], self.locale.mark(index), like, unit=unit)
        return self._without_codes(index, self._parsed_column(index, name, "numeric", numbers))

    def _parsed_column(self, index: int, name: str, kind: str, parsed: ParsedColumn) -> Column:
        self._read_as[index] = (name, kind)
        self._notes[index] = parsed.note(name, kind, self.lines)
        values = parsed.values
        return Column(
            name, kind, np.where(np.isinf(values), np.nan, values) if np.isinf(values).any() else values
        )

    def _without_codes(self, index: int, column: Column) -> Column:
        """The column with gaps in place of a usual code, such as -999, that lies far from its values."""
        like = self._options.like
        # Saving flags the header of a table whose numbers would otherwise be read as codes.
        is_flagged = self.table.top.strict and not self.table.grid.declared and like is None
        if is_flagged or "none" in self._options.missing:
            return column
        if like is None:
            codes = far_codes(column.values, self._file_codes) if outer_codes(column.values) else []
        else:
            position = like.find(column.name)
            codes = [] if position is None else codes_like(column.values, _numbers_of(like.columns[position]))
        if not codes:
            return column
        self._codes[index] = codes
        return replace(column, values=np.where(np.isin(column.values, codes), np.nan, column.values))

    @cached_property
    def _file_codes(self) -> set[float]:
        """The codes that some column shows by itself."""
        numeric = filter(self._holds_numbers, self.cells)
        return {code for index in numeric for code in far_codes(self.numbers(index).values)}

    def _code_switch(self) -> Switch | None:
        if not self._codes:
            return None
        codes = sorted({code for codes in self._codes.values() for code in codes})
        spelled = " and ".join(f"{code:.15g}" for code in codes)
        names = all_quoted([self._read_as[index][0] for index in sorted(self._codes)])
        counts, noun = ("counts", "a number") if len(codes) == 1 else ("count", "numbers")
        note = f"In {names}, {spelled} {counts} as missing, being far from all the other values."
        return Switch(note, f"Read {spelled} as {noun}", {"missing": (*self._options.missing, "none")})

    def warnings(self, switches: Iterable[Switch]) -> list[str]:
        doubts = [switch.note for switch in switches if "na_is_missing" not in switch.change]
        return [*(note for _, note in sorted(self._notes.items()) if note), *self._run_notes, *doubts]

    def _columns_read_as(self, way: str) -> dict[str, ColumnCells]:
        return {name: self.cells[index] for index, (name, how) in sorted(self._read_as.items()) if how == way}

    @property
    def conventions(self) -> Conventions:
        found = self.locale.conventions({name: index for index, (name, _) in self._read_as.items()})
        for index, (name, kind) in self._read_as.items():
            if kind == "numeric" and index in self._numbers and (unit := self._numbers[index].unit):
                found = found.with_column(name, unit=unit)
        return found

    @property
    def has_dates_with_order(self) -> bool:
        return any(may_be(cells, has_order) for cells in self._columns_read_as("date").values())

    def switches(self) -> list[Switch]:
        uses: dict[str, list[str]] = defaultdict(list)
        for name, cells in self._columns_read_as("labels").items():
            for word in sorted(cells.doubtful_words):
                uses[word].append(name)
        decimal = self.locale.decimal_switch(self._columns_read_as("numeric"))
        dates = self.locale.date_switch(self._columns_read_as("date"))
        others = [self._code_switch(), *na_switch(uses, self.gaps), decimal, dates]
        return [*self._run_switches, *filter(None, others)]


def _numbers_of(column: Column) -> Floats:
    """A column's cells as numbers, also where they are kept as levels; NaN for any other label."""
    return (
        column.values if column.levels is None else column.recoded(np.array([*map(as_number, column.levels)]))
    )


def _are_days(numbers: Column, durations: Column) -> bool:
    """Whether a table's numbers are durations in days, as spreadsheets keep them, rather than in seconds."""
    most, longest = (np.fmax.reduce(np.abs(column.values), initial=0) for column in (numbers, durations))
    return bool(most * 1000 < longest)
