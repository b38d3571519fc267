"""Excel and OpenDocument workbooks to cells."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from itertools import islice
from typing import TYPE_CHECKING, BinaryIO

from knn_desktop.engine import limits
from knn_desktop.engine.errors import Canceled, InputError, Progress
from knn_desktop.engine.labels import positions
from knn_desktop.files.grid import Block, Grid, block_height
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.other_formats import refuse_archive
from knn_desktop.files.wording import listed, quoted

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

ZIP = b"PK\x03\x04"
SIGNATURES = (ZIP, b"\xd0\xcf\x11\xe0")


def workbook_grid(file: BinaryIO, options: ReadOptions, progress: Progress) -> Grid:
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    with _refusing_damage():
        if file.read(len(ZIP)) == ZIP:
            _check_archive(file)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        names = tuple(sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet)
        if options.sheet is None:
            sheet = _first_table(book, names, progress)
        elif (place := positions([options.sheet], names)[0]) is not None:
            sheet = book.get_sheet_by_name(names[place], load_merged_cells=False)
        else:
            raise InputError(
                f"There is no sheet {quoted(options.sheet)}. The sheets are: {listed(names, 20)}."
            )
    if not sheet.height:
        raise InputError(f"The sheet {quoted(sheet.name)} is empty.")
    return Grid(lambda: _blocks(sheet), replace(options, sheet=sheet.name), names, true_numbers=True)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    from python_calamine import PasswordError

    try:
        yield
    except (InputError, Canceled, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except PasswordError as error:
        raise InputError("The workbook has a password. Save a copy without one.") from error
    except BaseException as error:  # A panic in the library is not an Exception.
        if "Cell limit" in str(error):
            cure = "Delete the stray cells far from the table, or save it as CSV."
            raise InputError(f"The sheet is past the limit of 100 million cells. {cure}") from error
        raise InputError("This file is damaged, or is not a workbook. Save it again, or as CSV.") from error


def _check_archive(file: BinaryIO) -> None:
    with zipfile.ZipFile(file) as archive:
        limits.FILE_BYTES.check(
            sum(member.file_size for member in archive.infolist()), "The unpacked workbook"
        )
        refuse_archive(archive)


def _first_table(book: "CalamineWorkbook", names: tuple[str, ...], progress: Progress) -> "CalamineSheet":
    """The first visible sheet that is more than a page of notes; else the longest."""
    from python_calamine import SheetVisibleEnum

    hidden = {sheet.name for sheet in book.sheets_metadata if sheet.visible != SheetVisibleEnum.Visible}
    passed = []
    for name in [name for name in names if name not in hidden] or names:
        progress(0)
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.height > 1 and sheet.width > 1:
            return sheet
        passed.append(sheet)
    return max(passed, key=lambda sheet: sheet.height)


def _blocks(sheet: "CalamineSheet") -> Iterator[Block]:
    rows, count = sheet.iter_rows(), 0
    while True:
        with _refusing_damage():
            batch = [[*map(_spelled, row)] for row in islice(rows, block_height(sheet.width))]
        if not batch:
            return
        lines = range(count + 1, count + len(batch) + 1)
        count += len(batch)
        yield Block.of_cells(batch, lines, count / (sheet.total_height + 1))


def _spelled(cell: object) -> str:
    if isinstance(cell, timedelta):
        cell = cell / timedelta(days=1)
    if isinstance(cell, bool):
        return str(cell).upper()
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
