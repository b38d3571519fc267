"""Writes a table as an Excel workbook, in which numbers are numbers, dates are dates and text stays text."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from knn_desktop.engine.data.column import Column
from knn_desktop.engine.runtime.arrays import Floats
from knn_desktop.engine.runtime.limits import Limit
from knn_desktop.files.tables.values.numbers import CODE

ROWS = Limit(2**20 - 1, "1,048,575 rows for a workbook", "Save it as CSV.")
COLUMNS = Limit(2**14, "16,384 columns for a workbook", "Save it as CSV.")
CHARACTERS = Limit(2**15 - 1, "32,767 characters for a workbook", "Save it as CSV.")
SERIAL_OF_1970 = 25569
TRUE_SERIALS = (61, 2958466)
"""From March 1900, before which Excel's calendar is wrong, to the year 9999."""
FORMATS = {"day": "yyyy-mm-dd", "moment": "yyyy-mm-dd hh:mm:ss", "duration": "[h]:mm:ss"}


def is_workbook_name(path: str | os.PathLike[str] | None) -> bool:
    return path is not None and os.fspath(path).lower().endswith(".xlsx")


class SheetColumn(NamedTuple):
    """Some cells of a column. Each is its value; or its text, where the value is NaN."""

    texts: Sequence[str]
    values: Floats
    kind: str = "numeric"

    @classmethod
    def of(cls, column: Column, texts: Sequence[str]) -> "SheetColumn":
        """Returns the column's cells. Digits such as 007 stay text, since a number would lose the zeros."""
        if column.levels not in (None, ("0", "1")):
            return cls.of_labels(texts)
        is_code = [CODE.fullmatch(text) is not None for text in texts]
        return cls(texts, np.where(is_code, np.nan, column.values), column.kind)

    @classmethod
    def of_labels(cls, texts: Sequence[str]) -> "SheetColumn":
        return cls(texts, np.full(len(texts), np.nan))


class _AllDigits(float):
    """The library would write 16 digits, and a float can need 17."""

    def __format__(self, _: str) -> str:
        return repr(self).removesuffix(".0")


class Sheet:
    def __init__(self, book: Any) -> None:
        self._sheet, self._row = book.add_worksheet(), 1
        self._formats = {name: book.add_format({"num_format": form}) for name, form in FORMATS.items()}
        self._bold = book.add_format({"bold": True})

    def write(self, columns: Sequence[SheetColumn], header: Sequence[str]) -> None:
        """Adds these rows; and before the first, the header."""
        ROWS.check(self._row - 1 + len(columns[0].texts))
        CHARACTERS.check(max(len(text) for column in columns for text in ("", *column.texts)), "A cell")
        if self._row == 1:
            self._write_header(header, columns)
        numbers, formats = zip(*map(self._numbers, columns), strict=True)
        for row in range(len(columns[0].texts)):
            for index, column in enumerate(columns):
                if (number := numbers[index][row]) == number:
                    self._sheet.write_number(self._row, index, _AllDigits(number), formats[index])
                elif text := column.texts[row]:
                    self._sheet.write_string(self._row, index, text)
            self._row += 1

    def _write_header(self, names: Sequence[str], columns: Sequence[SheetColumn]) -> None:
        COLUMNS.check(len(names))
        self._sheet.freeze_panes(1, 0)
        for index, (name, column) in enumerate(zip(names, columns, strict=True)):
            # Excel shows #### for a date in a narrow column.
            longest = max(map(len, (name, *column.texts[:100])))
            self._sheet.set_column(
                index, index, min(max(longest, 10 if column.kind != "date" else 18), 40) + 2
            )
            self._sheet.write_string(0, index, name, self._bold)

    def _numbers(self, column: SheetColumn) -> tuple[list[float], Any]:
        """The values as Excel counts them, with NaN for those that it cannot show; and their format."""
        values = column.values
        if column.kind == "date":
            serials = values + SERIAL_OF_1970
            can_show = (serials >= TRUE_SERIALS[0]) & (serials < TRUE_SERIALS[1])
            form = "moment" if (values % 1 > 0).any() else "day"
            return np.where(can_show, serials, np.nan).tolist(), self._formats[form]
        if column.kind == "duration":
            return np.where(values >= 0, values / 86400, np.nan).tolist(), self._formats["duration"]
        return values.tolist(), None


@contextmanager
def open_sheet(file: BinaryIO) -> Iterator[Sheet]:
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    # Rows wait in a temporary file, so that a long table needs little memory.
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        try:
            yield Sheet(book)
            book.close()
        except FileCreateError as error:
            raise error.args[0] from error  # the system's own error, such as a full disk
        finally:
            for sheet in book.worksheets():
                sheet.row_data_fh.close()
