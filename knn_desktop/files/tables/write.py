"""Writes tables as UTF-8 CSV, or as a workbook, in which no cell runs as a formula."""

import csv
import io
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from types import SimpleNamespace
from typing import BinaryIO

import numpy as np

from knn_desktop.engine.data.column import Column, spell_numbers
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.labels import folded
from knn_desktop.engine.knn.metrics import METRICS
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime import limits
from knn_desktop.engine.runtime.arrays import Ints
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.files.atomic import atomic_write
from knn_desktop.files.options import Pasted
from knn_desktop.files.tables import arrow
from knn_desktop.files.tables.formats import xlsx_writer
from knn_desktop.files.tables.formats.xlsx_writer import SheetColumn
from knn_desktop.files.tables.grid import block_height
from knn_desktop.files.tables.layout.orange_header import TARGET_FLAGS, with_a_type_flag
from knn_desktop.files.tables.read import read
from knn_desktop.files.tables.values.escape import escape_cell, escape_labels, unescape
from knn_desktop.files.tables.values.missing import far_codes
from knn_desktop.files.tables.values.runs import run_lengths

TRIAL_CELLS = 20_000


def as_tab_separated(rows: Iterable[Iterable[str]]) -> str:
    """The rows as text for the clipboard."""
    return as_text(([*map(escape_cell, row)] for row in rows), "\t")


def write_table(data: Dataset, path: str | os.PathLike[str], progress: Progress = no_progress) -> None:
    """Saves a CSV or an .xlsx with the target last, which read with no options gives the same table."""
    is_workbook = xlsx_writer.is_workbook_name(path)
    if is_workbook:
        xlsx_writer.ROWS.check(len(data))
    columns = sorted(map(_escaped, data.columns), key=lambda column: column.name == data.target)
    header = [escape_cell(column.name) for column in columns]
    if data.target is not None and not _reads_back(data, columns, header, os.path.basename(path)):
        header[-1] = TARGET_FLAGS["nominal" if data.has_classes else columns[-1].kind] + header[-1]
    elif data.target is None and any(map(_invites_a_guess, columns)):
        header = with_a_type_flag(header, [column.kind for column in columns])
    with atomic_write(path) as file:
        if is_workbook:
            _write_sheet(file, [data[column.name] for column in columns], [*map(unescape, header)], progress)
            return
        words = "".join([*header, *(level for column in columns for level in column.levels or ())])
        if not (words.isascii() and words.isprintable()):
            # Without this mark, Excel garbles accents.
            file.write("\ufeff".encode())
        write_rows(file, [header])
        height = block_height(len(columns))
        for start in range(0, len(data), height):
            progress(start / len(data))
            write_rows(file, _rows(columns, slice(start, start + height)))


def _write_sheet(
    file: BinaryIO, columns: Sequence[Column], header: Sequence[str], progress: Progress
) -> None:
    count, height = len(columns[0].values), block_height(len(columns))
    with xlsx_writer.open_sheet(file) as sheet:
        for start in range(0, max(count, 1), height):
            progress(start / max(count, 1))
            rows = slice(start, start + height)
            texts = [*zip(*_rows(columns, rows), strict=True)] or [()] * len(columns)
            sheet.write([*map(SheetColumn.of, (column.take(rows) for column in columns), texts)], header)


def _escaped(column: Column) -> Column:
    if column.levels is None:
        return column
    # Reading would merge Cat and cat, unless both are marked.
    variants = Counter(map(folded, column.levels)) if column.kind != "id" else Counter()
    pairs = zip(column.levels, escape_labels(column.levels), strict=True)
    levels = ("'" + level if variants[folded(level)] > 1 else escaped for level, escaped in pairs)
    return replace(column, levels=tuple(levels))


def _rows(columns: Sequence[Column], rows: Ints | slice) -> Iterator[Sequence[str]]:
    cells = [column.texts(rows) for column in columns]
    # A row of empty cells would be skipped.
    return (row if any(row) else ("?", *row[1:]) for row in zip(*cells, strict=True))


def _invites_a_guess(column: Column) -> bool:
    """Whether, under a header with no flag, a true -999 would be read as a gap, or true gaps be filled."""
    if column.levels is not None:
        return run_lengths(column.values) is not None
    return column.kind == "numeric" and bool(far_codes(column.values))


def _reads_back(data: Dataset, columns: Sequence[Column], header: Sequence[str], name: str) -> bool:
    """Whether guessing finds the target and the cells again in a file so named, tried on some of the rows."""
    if any(map(_invites_a_guess, columns)):
        return False
    count, target = len(data), columns[-1]
    some = max(TRIAL_CELLS // len(columns), 20) // 2
    ends = np.r_[: min(some, count), max(count - some, 0) : count]
    firsts = np.unique(target.values, return_index=True)[1][: limits.CLASSES.most]
    rows = np.union1d(ends, firsts)
    text = as_text([header, *_rows(columns, rows)])
    try:
        found = read(Pasted(text, name)).data
    except InputError:
        return False
    expected = data[target.name].texts(rows)
    if (found.target, found.has_classes, len(found)) != (data.target, data.has_classes, len(rows)):
        return False
    numbers = [column.take(rows) for column in columns if column.kind == "numeric"]
    return found[target.name].texts() == expected and all(
        found.find(c.name) is not None and np.array_equal(c.values, found[c.name].values, equal_nan=True)
        for c in numbers
    )


def write_distances(
    model: Predictor, file: BinaryIO, similarities: bool = False, progress: Progress = no_progress
) -> None:
    """Writes the square matrix, with a header row and a first column of row names."""
    data, metric = model.data, METRICS[model.settings.metric]
    limits.MATRIX_ROWS.check(len(data))
    if similarities and not metric.has_similarity:
        able = ", ".join(name for name, other in METRICS.items() if other.has_similarity)
        raise InputError(f"{metric.label} distance has no similarity. These metrics have one: {able}.")
    names = [escape_cell(data.row_name(row)) for row in range(len(data))]
    write_rows(file, [["", *names]])
    for rows, block in model.distance_blocks():
        for row, distances in enumerate(1 - block if similarities else block, rows.start):
            progress(row / len(data))
            write_rows(file, [[names[row], *spell_numbers(distances)]])


def as_text(rows: Iterable[Sequence[str]], separator: str = ",") -> str:
    """The rows as CSV, with Unix line ends."""
    lines: list[str] = []
    # With "\n" as its line end, the csv module would leave a lone "\r" unquoted.
    csv.writer(SimpleNamespace(write=lines.append), delimiter=separator).writerows(rows)
    return "\n".join([*(line[:-2] for line in lines), ""])


def write_rows(file: BinaryIO, rows: Iterable[Sequence[str]]) -> None:
    file.write(as_text(rows).encode("utf-8", "replace"))


def write_columns(file: BinaryIO, columns: Sequence[arrow.Strings]) -> None:
    """As `write_rows`, but several times quicker where no cell needs quotes."""
    import pyarrow as pa
    import pyarrow.csv

    table, text = pa.Table.from_arrays(columns, [""] * len(columns)), io.BytesIO()
    try:
        pyarrow.csv.write_csv(
            table, text, pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
        )
    except ValueError:
        # Some cell needs quotes, and pyarrow can only put them on all.
        write_rows(file, zip(*(column.to_pylist() for column in columns), strict=True))
    else:
        file.write(text.getvalue())
