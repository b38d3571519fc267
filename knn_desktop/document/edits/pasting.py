"""Pasting a block of cells into the table, as a spreadsheet does."""

import csv
import io

import numpy as np

from knn_desktop.document.document import Document
from knn_desktop.document.edits.cells import ParsedCells, fill_cells, typed_into
from knn_desktop.document.edits.columns import typing_options
from knn_desktop.engine.runtime.arrays import Ints
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.limits import Limit
from knn_desktop.engine.runtime.progress import Progress, stage
from knn_desktop.files.tables.values.escape import unescape
from knn_desktop.wording import counted, quoted

PASTED_CELLS = Limit(2_000_000, "2 million cells to paste", "Use Paste as a Table instead.")


def is_block(text: str) -> bool:
    return any(mark in text.strip("\r\n") for mark in "\t\r\n")


def paste_block(document: Document, ids: Ints, first: int, text: str) -> None:
    """Pastes into these rows in turn, from the column at index `first`. Lines left over become new rows."""
    data, options = document.data, typing_options(document)
    names = data.names[first:]

    def work(progress: Progress) -> dict[str, ParsedCells]:
        columns = _columns_of(text, names, progress)
        return {
            name: typed_into(data, name, texts, options, stage(progress, number, len(columns)))
            for number, (name, texts) in enumerate(zip(names, columns, strict=False))
        }

    def done(typed: dict[str, ParsedCells]) -> None:
        lines = len(typed[names[0]].cells)
        there = data.present(ids[:lines])
        filled = np.append(there, document.new_ids(lines - len(there)))
        fill_cells(document, "Paste", filled, typed)
        document.select(filled)

    document.prepare("Pasting", work, done)


def _columns_of(text: str, names: list[str], progress: Progress) -> list[list[str]]:
    """Splits the text into columns, without a header that repeats the names. Short lines are padded."""
    PASTED_CELLS.check(text.count("\t") + text.count("\n"), "The clipboard")
    lines = []
    try:
        for line in csv.reader(io.StringIO(text, newline=""), delimiter="\t"):
            progress(0)
            lines.append([*map(unescape, line)])
    except csv.Error as error:
        raise InputError(f"The clipboard does not hold cells: {error}.") from error
    width = max(map(len, lines))
    PASTED_CELLS.check(width * len(lines), "The clipboard")
    if width > len(names):
        raise InputError(
            f"The clipboard has {counted(width, 'column')}, and there is room for {len(names):,} from "
            f"{quoted(names[0])} on. Start further left, or use Paste as a Table."
        )
    if len(lines) > 1 and lines[0] == names[:width]:
        del lines[0]
    return [[line[index] if index < len(line) else "" for line in lines] for index in range(width)]
