"""A file's locale: its decimal mark and its order of day and month."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from knn_desktop.engine.data.conventions import ColumnConventions, Conventions
from knn_desktop.engine.data.labels import folded
from knn_desktop.files.options import DATE_ORDERS, Switch
from knn_desktop.files.tables.layout.rows import TableRows
from knn_desktop.files.tables.values.cells import ColumnCells
from knn_desktop.files.tables.values.dates import has_order, settled_order
from knn_desktop.files.tables.values.numbers import AMBIGUOUS, is_number, settled_mark
from knn_desktop.files.tables.values.parse_column import may_be
from knn_desktop.wording import all_quoted, quoted

NO_EXCEPTIONS = ColumnConventions()


@dataclass(frozen=True)
class LocaleHints:
    """What one column's own cells settle."""

    mark: str | None = None
    order: str | None = None
    has_order: bool = field(default=False, compare=False)
    """Whether it has dates such as 03/04/2031, settled or not."""

    @classmethod
    def of(cls, cells: ColumnCells) -> "LocaleHints":
        has_numbers = cells.plain is not None or may_be(cells, is_number)
        mark = (
            settled_mark(chain(cells.sample if cells.plain else (), cells.each_text()))
            if has_numbers
            else None
        )
        has_dates = may_be(cells, has_order)
        return cls(mark, settled_order(cells.each_text()) if has_dates else None, has_dates)


class Locale:
    """A column follows its own cells; else the options; else the other columns; else the likelier locale.

    In a second file, the conventions of the table that predicts it come before the likelier locale.
    """

    def __init__(self, table: TableRows, hints: Mapping[int, LocaleHints]) -> None:
        if table.grid.sheets and not table.grid.true_numbers:
            # A workbook's numbers come with points, whatever its text cells have.
            marks = {index: settled_mark(_cells_with(",", [table.sample[index]])) for index in hints}
            hints = {index: replace(hint, mark=marks[index]) for index, hint in hints.items()}
        self._stored = {index for index, column in enumerate(table.grid.typed) if not column.is_text}
        """The columns that are not stored as text, and so tell nothing of the file's locale."""
        hints = {index: LocaleHints() if index in self._stored else hint for index, hint in hints.items()}
        self.hints, self._options = hints, table.grid.options
        self._has_points = table.grid.true_numbers or (table.top.strict and not table.grid.typed)
        like = self._options.like
        self._inherited = inherited = like.conventions if like is not None else Conventions()
        named = {folded(n): own for name, own in inherited.columns.items() for n in (*own.former_names, name)}
        headings = {index: folded(table.top.columns[index].name) for index in hints}
        self._exceptions = {index: named.get(name, NO_EXCEPTIONS) for index, name in headings.items()}
        # A column that differed from the rest of the table tells nothing about the rest of a second file.
        own = [(hint, self._exceptions[index]) for index, hint in hints.items()]
        self._shown_mark = _commonest(hint.mark for hint, odd in own if hint.mark != odd.decimal)
        self._shown_order = _commonest(hint.order for hint, odd in own if hint.order != odd.date_order)
        semicolons = self._options.separator == ";"
        self._comma_is_open = _has_ambiguous_comma(table.sample)
        usual = inherited.decimal or ("," if semicolons and self._comma_is_open else ".")
        self.decimal = self._options.decimal or ("." if self._has_points else self._shown_mark or usual)
        day_first = semicolons or self.decimal == "," or not _has_slashed_date(table.sample)
        usual = inherited.date_order or ("dmy" if day_first else "mdy")
        self.date_order = self._options.date_order or self._shown_order or usual

    def mark(self, index: int) -> str:
        if index in self._stored:
            return "."
        if self._has_points:
            return self.decimal
        return (
            self.hints[index].mark or self._options.decimal or self._exceptions[index].decimal or self.decimal
        )

    def order(self, index: int) -> str:
        chosen = self._options.date_order or self._exceptions[index].date_order
        return self.hints[index].order or chosen or self.date_order

    def conventions(self, indices: Mapping[str, int]) -> Conventions:
        """What this table hands on to a second file. `indices` has the index of each column, by name."""
        options, has_dates = self._options, any(hint.has_order for hint in self.hints.values())
        # Points, with never a comma in a number, leave open what 1,250 is in a file with semicolons.
        tells_of_commas = options.decimal or self.decimal == "," or self._comma_is_open
        found = Conventions(
            self.decimal if tells_of_commas else None,
            self.date_order if has_dates else options.date_order,
            options.na_is_missing,
            tuple(options.missing),
        )
        columns = {}
        for name, index in indices.items():
            mark, order = self.mark(index), self.order(index)
            if (mark, order) != (self.decimal, self.date_order):
                columns[name] = ColumnConventions(
                    None if mark == self.decimal else mark, None if order == self.date_order else order
                )
        return replace(found, columns=columns)

    def decimal_switch(self, numbers: Mapping[str, ColumnCells]) -> Switch | None:
        for name, cells in numbers.items():
            if self.hints[cells.index].mark or self._has_points or self.mark(cells.index) != self.decimal:
                continue
            example = next(filter(AMBIGUOUS.fullmatch, chain(cells.sample, cells.typical)), "").strip()
            is_grouped = self.decimal not in example
            is_doubtful = is_grouped or "," in example or self._options.separator == ";"
            if example and is_doubtful and (not self._shown_mark or (is_grouped and self.decimal == ",")):
                meanings = ["a decimal mark", "a thousands separator"]
                note = f"In {quoted(name)}, {quoted(example)} is read as having {meanings[is_grouped]}"
                note += ", as in the table." if self.decimal == self._inherited.decimal else "."
                change = {"decimal": "," if self.decimal == "." else "."}
                return Switch(note, f"Read as {meanings[not is_grouped]}", change)
        return None

    def date_switch(self, dates: Mapping[str, ColumnCells]) -> Switch | None:
        unsettled = {
            name: cells
            for name, cells in dates.items()
            if may_be(cells, has_order) and self.order(cells.index) == self.date_order
        }
        if not unsettled or self._shown_order:
            return None
        example = next(filter(has_order, next(iter(unsettled.values())).typical)).strip()
        other = "mdy" if self.date_order == "dmy" else "dmy"
        names, outcome = all_quoted([*unsettled]), f"{quoted(example)} is read {DATE_ORDERS[self.date_order]}"
        if self.date_order == self._inherited.date_order:
            note = f"In {names}, {outcome}, as in the table."
        else:
            note = f"No row of {names} shows whether the day or the month comes first; {outcome}."
        return Switch(note, f"Read {DATE_ORDERS[other]}", {"date_order": other})


def na_switch(uses: Mapping[str, Sequence[str]], gaps: frozenset[str]) -> list[Switch]:
    """An offer to reverse the meaning of each doubtful word. `uses` has the columns that hold it."""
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
