"""Reads Excel and OpenDocument workbooks into rows of text."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime, time, timedelta
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, BinaryIO
from xml.parsers import expat

from knn_desktop.engine.data.column import spell_duration
from knn_desktop.engine.data.labels import positions
from knn_desktop.engine.runtime import limits
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Canceled, Progress
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.tables.grid import GAP, Row, RowBlock, TextGrid, block_height
from knn_desktop.wording import listed, quoted

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook


Range = tuple[tuple[int, int], tuple[int, int]]
"""The first and the last cell, each as a row and a column from 0."""
SheetRow = tuple[int, list[object]]
"""A row's number from 0, and its cells."""
OPEN_DOCUMENT = "urn:oasis:names:tc:opendocument:xmlns:table:1.0 "
ZIP = b"PK\x03\x04"
SIGNATURES = (ZIP, b"\xd0\xcf\x11\xe0")
PACKAGES = {
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint presentation",
    "Index/Document.iwa": "a Numbers, Pages or Keynote document",
}
ISO_DURATION = re.compile(r"(-?)PT(\d{1,9})H(\d\d)M(\d\d(?:\.\d+)?)S")
"""As the library gives an ODS time that is not within a day."""


def is_plain_archive(file: BinaryIO) -> bool:
    """Whether it is a zip archive of files, rather than a workbook or another program's document."""
    with zipfile.ZipFile(file) as archive:
        return not any(
            name.startswith(("xl/", "xl\\", "content.xml", *PACKAGES)) for name in archive.namelist()
        )


def workbook_grid(file: BinaryIO, options: ReadOptions, progress: Progress) -> TextGrid:
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    with _refusing_damage():
        is_open_document = file.read(len(ZIP)) == ZIP and "content.xml" in _checked_members(file)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        names = tuple(sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet)
        if options.sheet is None:
            sheet = _first_table(book, names, not is_open_document, progress)
        elif (index := positions([options.sheet], names)[0]) is not None:
            sheet = book.get_sheet_by_name(names[index], load_merged_cells=not is_open_document)
        else:
            raise InputError(
                f"There is no sheet {quoted(options.sheet)}. The sheets are: {listed(names, 20)}."
            )
        if not sheet.height:
            raise InputError(f"The sheet {quoted(sheet.name)} is empty.")
        ranges = _open_document_ranges(file, sheet.name) if is_open_document else sheet.merged_cell_ranges
        used = _used_columns(sheet, progress)
    spell = _spelled_beside_commas if options.expects_decimal_commas else _spelled
    blocks: Callable[[], Iterator[RowBlock]] = partial(_blocks, sheet, used, ranges, spell)
    if 400 * len(used) < sheet.width:
        # A stray cell has made every pass slow, and the library's copy of the sheet huge.
        blocks = list(blocks()).__iter__
    return TextGrid(blocks, replace(options, sheet=sheet.name), names, true_numbers=spell is _spelled)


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
            advice = "Delete the stray cells far from the table, or save it as CSV."
            raise InputError(f"The sheet is past the limit of 100 million cells. {advice}") from error
        raise InputError("This file is damaged, or is not a workbook. Save it again, or as CSV.") from error


def _checked_members(file: BinaryIO) -> list[str]:
    with zipfile.ZipFile(file) as archive:
        limits.FILE_BYTES.check(
            sum(member.file_size for member in archive.infolist()), "The unpacked workbook"
        )
        _refuse_other_archives(archive)
        return archive.namelist()


def _refuse_other_archives(archive: zipfile.ZipFile) -> None:
    """Raises unless the document is a workbook."""
    names = archive.namelist()
    name = next((name for member, name in PACKAGES.items() if member in names), None)
    if "mimetype" in names and "content.xml" in names:
        with archive.open("mimetype") as member:
            name = None if b"spreadsheet" in member.read(100) else "an OpenDocument text, slide or drawing"
    if name:
        raise InputError(f"This is {name}, not a workbook. Copy its table, and paste it or save it as CSV.")


def _open_document_ranges(file: BinaryIO, sheet: str) -> list[Range]:
    """The merged ranges in an ODS file, which the library does not give."""
    walk, parser = _SheetWalk(sheet), expat.ParserCreate(namespace_separator=" ")
    parser.StartElementHandler = walk.enter
    with zipfile.ZipFile(file) as archive, archive.open("content.xml") as content:
        # Most files have no merged cell, and a search for one is far quicker than a parse.
        ending = b""
        while piece := content.read(2**20):
            if b"covered-table-cell" in ending + piece:
                content.seek(0)
                parser.ParseFile(content)
            ending = piece[-20:]
    return walk.ranges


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
        if filled and filled > len(used) - [cells[index] for index in used].count(""):
            used |= {index for index, cell in enumerate(cells) if cell != ""}
            if len(used) == sheet.width:
                break
    return used


def _blocks(
    sheet: "CalamineSheet", used: set[int], ranges: list[Range], spell: Callable[[object], str]
) -> Iterator[RowBlock]:
    # A few empty columns are enough to show that a cell stands apart.
    indices = sorted(
        {index + step for index in used for step in range(GAP + 2) if index + step < sheet.width}
    )
    blank = [""] * sheet.width
    rows: Iterator[SheetRow] = (row for row in enumerate(sheet.iter_rows()) if row[1] != blank)  # type: ignore[misc]
    if ranges and sheet.start:
        rows = _filled_ranges(rows, ranges, used, sheet.start[1])
    while True:
        with _refusing_damage():
            batch = [
                Row(number + 1, [spell(cells[index]) for index in indices])
                for number, cells in islice(rows, block_height(sheet.width))
            ]
        if not batch:
            return
        yield RowBlock.of_rows(batch, batch[-1].line / (sheet.total_height + 1))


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


def _filled_ranges(
    rows: Iterable[SheetRow], ranges: Iterable[Range], columns: Collection[int], first_column: int
) -> Iterator[SheetRow]:
    """The rows, with each merged value in all of its range that lies in these rows and `columns`.

    A wide text that is alone in its row is a title or a note, and stays one cell. `first_column` is the
    sheet's column at which the rows start.
    """
    starting = defaultdict(list)
    for (top, left), (bottom, right) in ranges:
        if left - first_column in columns:
            starting[top].append((left - first_column, right - first_column, bottom))
    ongoing: list[tuple[object, list[int], int]] = []
    for number, cells in rows:
        ongoing = [merge for merge in ongoing if merge[2] >= number]
        is_alone = number in starting and not ongoing and cells.count("") == len(cells) - 1
        for left, right, bottom in starting.get(number, ()):
            indices = [index for index in range(left, min(right + 1, len(cells))) if index in columns]
            if not (is_alone and len(indices) > 1 and isinstance(cells[left], str)):
                ongoing.append((cells[left], indices, bottom))
        for value, indices, _ in ongoing:
            for index in indices if value != "" else ():
                cells[index] = value
        yield number, cells


@dataclass
class _SheetWalk:
    sheet: str
    ranges: list[Range] = field(default_factory=list)
    is_inside: bool = False
    row: int = 0
    next_row: int = 0
    column: int = 0

    def enter(self, tag: str, attributes: dict[str, str]) -> None:
        def count(name: str) -> int:
            return int(attributes.get(f"{OPEN_DOCUMENT}number-{name}", 1))

        tag = tag.removeprefix(OPEN_DOCUMENT)
        if tag == "table":
            self.is_inside, self.next_row = attributes.get(OPEN_DOCUMENT + "name") == self.sheet, 0
        elif tag == "table-row":
            self.row, self.next_row, self.column = self.next_row, self.next_row + count("rows-repeated"), 0
        elif self.is_inside and tag in ("table-cell", "covered-table-cell"):
            last = self.row + count("rows-spanned") - 1, self.column + count("columns-spanned") - 1
            if last != (self.row, self.column):
                self.ranges.append(((self.row, self.column), last))
            self.column += count("columns-repeated")
