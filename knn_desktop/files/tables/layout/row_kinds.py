"""The kinds of cells in a table's first rows, which tell a row of data from a title, names or units."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from knn_desktop.engine.data.labels import as_number, folded
from knn_desktop.files.tables.formats.aligned import usual_width
from knn_desktop.files.tables.grid import Row
from knn_desktop.files.tables.values.dates import is_date
from knn_desktop.files.tables.values.missing import is_missing_number
from knn_desktop.files.tables.values.names import TARGET_NAMES
from knn_desktop.files.tables.values.numbers import is_limit, is_number

TAG = re.compile(r"#\d+|#[0-9A-Fa-f]{6}")
RULE = re.compile(r"(:?[-=+]{3,}:?)+")


def is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def is_word(cell: str) -> bool:
    return not is_missing_number(cell) and not is_value(cell)


def is_comment(row: Row) -> bool:
    first = row.cells[0].strip()
    return first.startswith("#") and not is_missing_number(first) and not TAG.fullmatch(first)


def is_rule(row: Row) -> bool:
    """A line of dashes, as under the header of a typed table."""
    return all(map(RULE.fullmatch, row.filled))


class TableShape:
    def __init__(self, rows: Sequence[Row]) -> None:
        indices = max(len(row.cells) for row in rows)
        rows = [row for row in rows if not is_comment(row)] or rows
        self.width = usual_width([len(row.cells) for row in rows])
        if 5 * sum(len(row.cells) > 1 for row in rows) < len(rows) and len(rows[-1].cells) == 1:
            self.width = 1
        widest = max(len(row.cells) for row in rows)
        columns = zip_longest(*(row.cells for row in rows if len(row.cells) > 1 or widest == 1), fillvalue="")
        self.seen = [Counter(filter(None, map(str.strip, column))) for column in columns]
        """How often each column has each text."""
        self.seen += [Counter() for _ in range(indices - len(self.seen))]
        self.value_columns = {index for index, seen in enumerate(self.seen) if self._holds_values(seen)}
        """The columns of numbers or dates."""
        self.used = sum(map(bool, self.seen[: self.width]))

    @staticmethod
    def _holds_values(seen: Counter[str]) -> bool:
        counts, half = {True: 0, False: 0}, seen.total() / 2
        for cell, count in seen.items():
            # A limit may as well be a bracket, as in <6, 6-8 and >8.
            if not is_missing_number(cell) and not is_limit(cell):
                counts[is_value(cell)] += count
            if counts[True] >= half:
                break
        # Two of the words may be the name and the unit.
        return counts[True] >= max(1, counts[False] - 2)

    def has_categories(self, index: int) -> bool:
        """Whether a column holds a few labels that recur."""
        seen = self.seen[index]
        recurring = sum(count for count in seen.values() if count > 1)
        return index not in self.value_columns and recurring >= max(4, 0.8 * (seen.total() - 3))

    def value_cells(self, row: Row) -> list[str]:
        return [cell for index, cell in enumerate(row.cells) if index in self.value_columns]

    def labels(self, row: Row) -> list[str]:
        return [
            cell for index, cell in enumerate(row.cells) if index not in self.value_columns and cell.strip()
        ]

    def repeats(self, row: Row) -> int:
        """How many of the row's labels other rows have too."""
        cells = enumerate(zip(self.seen, row.cells, strict=False))
        return sum(seen[cell.strip()] > 1 for index, (seen, cell) in cells if index not in self.value_columns)

    def is_data(self, row: Row) -> bool:
        value_cells = self.value_cells(row)
        return not any(map(is_word, value_cells)) and any(map(is_value, value_cells))

    def is_title(self, row: Row) -> bool:
        """Whether the row is too short to be the header, and unlike a row of data."""
        filled = row.filled
        if is_comment(row) and len(row.cells) != self.width:
            return True
        if len(filled) == 1 and self.used > 1:
            names_second_column = self.used == 2 == len(row.cells) and not row.cells[0].strip()
            return is_word(filled[0]) and not self.repeats(row) and not names_second_column
        if len(row.cells) < self.width - 1 or 2 * len(filled) <= self.used:
            return is_word(filled[0]) and not self.repeats(row) and not self._fits(row)
        return False

    def _fits(self, row: Row) -> bool:
        return len(row.cells) == self.width and self.is_data(row) and not row.filled[0].endswith(":")

    def is_names(self, row: Row) -> bool:
        if not self.value_columns:
            return 3 * self.repeats(row) < len(row.filled)
        value_cells = self.value_cells(row)
        words = sum(map(is_word, value_cells))
        values = len(value_cells) - words - sum(map(is_missing_number, value_cells))
        if words and not values:
            return True
        if self.repeats(row):
            return False
        if words + values > 1 and sum(map(is_limit, value_cells)) == values == len(
            set(filter(is_limit, value_cells))
        ):
            return (
                words > 0 or len({cell.strip()[0] for cell in filter(is_limit, value_cells)}) > 1
            )  # <18, 18-65, >65
        if any(folded(label) in TARGET_NAMES for label in self.labels(row)):
            return True
        return words >= max(values, 1) or self._is_numbered_names(row, words > 0)

    def _is_numbered_names(self, row: Row, has_words: bool) -> bool:
        """Whether the row names its columns 0, 1, 2 or 2019, 2020, 2021."""
        indices = [index for index, cell in enumerate(row.cells) if cell.strip().isdecimal()]
        numbers = [as_number(row.cells[index]) for index in indices]
        steps = {after - before for before, after in pairwise(numbers)}
        if len(steps) != 1 or min(steps) <= 0 or len(indices) < sum(map(is_value, row.cells)):
            return False
        below = [cell for index in indices for cell in self.seen[index] if cell != row.cells[index].strip()]
        if all(1900 <= number <= 2100 for number in numbers):
            return bool(below) and not any(1800 <= as_number(cell) <= 2200 for cell in below)
        fractions = len(below) >= 3 and sum("." in cell for cell in below) > 0.8 * len(below)
        return has_words or (steps == {1} and numbers[0] <= 1 and len(numbers) > 2 and fractions)

    def is_units(self, row: Row) -> bool:
        value_cells = self.value_cells(row)
        words = sum(map(is_word, value_cells))
        if set(row.filled) == {"-"}:
            return True
        if not words or any(map(is_value, value_cells)) or self.repeats(row):
            return False
        bracketed = any(cell.strip().startswith(("(", "[")) for cell in value_cells)
        return words > 1 or bracketed or all(map(is_missing_number, self.labels(row)))
