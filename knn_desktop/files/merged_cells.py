"""A sheet's merged cells, whose value a workbook stores only in the first."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import IO
from xml.parsers import expat

Range = tuple[tuple[int, int], tuple[int, int]]
"""The first and the last cell, each as a row and a column from 0."""
SheetRow = tuple[int, list[object]]
"""A row's number from 0, and its cells."""
OPEN_DOCUMENT = "urn:oasis:names:tc:opendocument:xmlns:table:1.0 "


def filled_ranges(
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
            places = [place for place in range(left, min(right + 1, len(cells))) if place in columns]
            if not (is_alone and len(places) > 1 and isinstance(cells[left], str)):
                ongoing.append((cells[left], places, bottom))
        for value, places, _ in ongoing:
            for place in places if value != "" else ():
                cells[place] = value
        yield number, cells


def open_document_ranges(content: IO[bytes], sheet: str) -> list[Range]:
    """The merged ranges in an ODS file's content.xml, which the library does not give."""
    walk, parser = _SheetWalk(sheet), expat.ParserCreate(namespace_separator=" ")
    parser.StartElementHandler = walk.enter
    parser.ParseFile(content)
    return walk.ranges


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
