"""Excel and OpenDocument workbooks to cells."""

import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, time, timedelta
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, BinaryIO

from knn_desktop.engine import limits
from knn_desktop.engine.column import spell_duration
from knn_desktop.engine.errors import Canceled, InputError, Progress
from knn_desktop.engine.labels import positions
from knn_desktop.files.grid import Block, Grid, Row, block_height
from knn_desktop.files.merged_cells import Range, SheetRow, filled_ranges, open_document_ranges
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.other_formats import refuse_archive
from knn_desktop.files.strays import GAP
from knn_desktop.files.wording import listed, quoted

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

ZIP = b"PK\x03\x04"
SIGNATURES = (ZIP, b"\xd0\xcf\x11\xe0")
ISO_DURATION = re.compile(r"(-?)PT(\d{1,9})H(\d\d)M(\d\d(?:\.\d+)?)S")
"""As the library gives an ODS time that is not within a day."""


def workbook_grid(file: BinaryIO, options: ReadOptions, progress: Progress) -> Grid:
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    with _refusing_damage():
        is_open_document = file.read(len(ZIP)) == ZIP and "content.xml" in _checked_members(file)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        names = tuple(sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet)
        if options.sheet is None:
            sheet = _first_table(book, names, not is_open_document, progress)
        elif (place := positions([options.sheet], names)[0]) is not None:
            sheet = book.get_sheet_by_name(names[place], load_merged_cells=not is_open_document)
        else:
            raise InputError(
                f"There is no sheet {quoted(options.sheet)}. The sheets are: {listed(names, 20)}."
            )
        if not sheet.height:
            raise InputError(f"The sheet {quoted(sheet.name)} is empty.")
        ranges = _open_document_ranges(file, sheet.name) if is_open_document else sheet.merged_cell_ranges
        used = _used_columns(sheet, progress)
    spell = _spelled_beside_commas if options.expects_decimal_commas else _spelled
    blocks: Callable[[], Iterator[Block]] = partial(_blocks, sheet, used, ranges, spell)
    if 400 * len(used) < sheet.width:
        # A stray cell has made every pass slow, and the library's copy of the sheet huge.
        blocks = list(blocks()).__iter__
    return Grid(blocks, replace(options, sheet=sheet.name), names, true_numbers=spell is _spelled)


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


def _checked_members(file: BinaryIO) -> list[str]:
    with zipfile.ZipFile(file) as archive:
        limits.FILE_BYTES.check(
            sum(member.file_size for member in archive.infolist()), "The unpacked workbook"
        )
        refuse_archive(archive)
        return archive.namelist()


def _open_document_ranges(file: BinaryIO, sheet: str) -> list[Range]:
    with zipfile.ZipFile(file) as archive, archive.open("content.xml") as content:
        # Most files have no merged cell, and a search for one is far quicker than a parse.
        ending = b""
        while piece := content.read(2**20):
            if b"covered-table-cell" in ending + piece:
                content.seek(0)
                return open_document_ranges(content, sheet)
            ending = piece[-20:]
    return []


def _first_table(
    book: "CalamineWorkbook", names: tuple[str, ...], with_merges: bool, progress: Progress
) -> "CalamineSheet":
    """The first visible sheet that is more than a page of notes; else the longest."""
    from python_calamine import SheetVisibleEnum

    hidden = {sheet.name for sheet in book.sheets_metadata if sheet.visible != SheetVisibleEnum.Visible}
    passed = []
    for name in [name for name in names if name not in hidden] or names:
        progress(0)
        sheet = book.get_sheet_by_name(name, load_merged_cells=with_merges)
        if sheet.height > 1 and sheet.width > 1:
            return sheet
        passed.append(sheet)
    return max(passed, key=lambda sheet: sheet.height)


def _used_columns(sheet: "CalamineSheet", progress: Progress) -> set[int]:
    """The columns that have any cell. One stray cell can add thousands that have none."""
    used: set[int] = set()
    for number, cells in enumerate(sheet.iter_rows()):
        if number % 500 == 0:
            progress(0)
        filled = len(cells) - cells.count("")
        if filled and filled > len(used) - [cells[place] for place in used].count(""):
            used |= {place for place, cell in enumerate(cells) if cell != ""}
            if len(used) == sheet.width:
                break
    return used


def _blocks(
    sheet: "CalamineSheet", used: set[int], ranges: list[Range], spell: Callable[[object], str]
) -> Iterator[Block]:
    # A few empty columns are enough to show that a cell stands apart.
    places = sorted({place + step for place in used for step in range(GAP + 2) if place + step < sheet.width})
    blank = [""] * sheet.width
    rows: Iterator[SheetRow] = (row for row in enumerate(sheet.iter_rows()) if row[1] != blank)  # type: ignore[misc]
    if ranges and sheet.start:
        rows = filled_ranges(rows, ranges, used, sheet.start[1])
    while True:
        with _refusing_damage():
            batch = [
                Row(number + 1, [spell(cells[place]) for place in places])
                for number, cells in islice(rows, block_height(sheet.width))
            ]
        if not batch:
            return
        yield Block.of_rows(batch, batch[-1].line / (sheet.total_height + 1))


def _spelled(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, time):
        cell = datetime.combine(datetime.min, cell) - datetime.min
    if isinstance(cell, timedelta):
        return spell_duration(cell.total_seconds())
    if isinstance(cell, str) and (found := ISO_DURATION.fullmatch(cell)):
        seconds = 3600 * int(found[2]) + 60 * int(found[3]) + float(found[4])
        return spell_duration(-seconds if found[1] else seconds)
    return str(cell).upper() if isinstance(cell, bool) else str(cell)


def _spelled_beside_commas(cell: object) -> str:
    """The number 1.125 as 1.1250, which cannot be taken for a text with a thousands separator."""
    text = _spelled(cell)
    return (
        re.sub(r"^-?[1-9]\d{0,2}\.\d{3}\b|\.\d{3}(?=e)", r"\g<0>0", text) if isinstance(cell, float) else text
    )
