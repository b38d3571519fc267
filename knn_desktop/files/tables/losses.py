"""What a CSV cannot keep: of the open table, and of the file that it would replace."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from knn_desktop.engine.data.column import FLAG_KINDS, Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.tables.read import read
from knn_desktop.files.tables.sources import open_grid
from knn_desktop.wording import all_quoted, quoted

MOST_WARNINGS = 4
SAME_IN_CSV = re.compile(r"[-+]?(0|[1-9]\d{0,14})?(\.\d*)?([eE][-+]?\d+)?|\?|NA|NaN|nan")
"""Gaps, and numbers that have no leading zero and that a float holds."""


def lost_on_reopening(data: Dataset, path: Path, progress: Progress = no_progress) -> list[str]:
    """Phrases for what opening `path`, a CSV just written from `data`, does not give back."""
    try:
        found = read(path, progress=progress).data if path.is_file() else None
    except InputError:
        found = None
    if found is None or len(found) != len(data) or {*found.names} != {*data.names}:
        return ["this table as it is"]
    if (found.target, found.has_classes) != (data.target, data.has_classes):
        return ["the choice of target"]
    if (found.group, found.by_time) != (data.group, data.by_time):
        return ["the choice of group" if found.group != data.group else "the scoring by time"]
    pairs = ((column, found[column.name]) for column in data.columns)
    return [*dict.fromkeys(loss for own, other in pairs for loss in _differences(own, other, data.target))]


def _differences(own: Column, found: Column, target: str | None) -> Iterator[str]:
    is_target = own.name == target
    if own.kind != found.kind and not (is_target and {own.kind, found.kind} <= {"nominal", "binary"}):
        yield "the columns' kinds"
    elif own.used != found.used and own.kind != "id" and not is_target:
        yield "which columns are ignored"
    elif own.log != found.log:
        yield "logarithmic scales"
    elif not _has_same_cells(own, found):
        yield "every cell as it is"
    elif is_target and len(own.levels or ()) > len(found.levels or ()):
        yield "empty classes"
    elif own.levels != found.levels and (own.kind == "ordinal" or (own.kind in FLAG_KINDS and not is_target)):
        yield "the order of the levels"


def _has_same_cells(own: Column, found: Column) -> bool:
    is_identical = own.levels == found.levels and np.array_equal(own.values, found.values, equal_nan=True)
    return is_identical or own.texts() == found.texts()


def lost_on_replacing(path: Path, options: ReadOptions, progress: Progress = no_progress) -> list[str]:
    """Sentences on what the file holds that its table, saved as CSV, does not."""
    try:
        reading = read(path, options, progress)
        grid = open_grid(path, options, progress)
    except InputError:
        return ["All that it holds now, which can no longer be read as a table."]
    if grid.sheets:
        return [f"The workbook, with its formulas, its formats and its sheets: {all_quoted(grid.sheets)}."]
    if grid.typed:
        return ["Its format, with the types and labels of its columns."]
    kept = {*reading.data.names}
    for column in reading.data.columns:
        kept.update(() if column.kind == "numeric" else column.levels or column.texts())
    warnings = " ".join(reading.warnings[:MOST_WARNINGS])
    lines: list[str] = []
    cells: dict[int, str] = {}
    for block in grid.blocks():
        progress(block.done)
        for row in block.rows():
            is_text = len(row.cells) < len(reading.data.columns)
            for index, text in enumerate(map(str.strip, row.cells)):
                if text in kept or SAME_IN_CSV.fullmatch(text) or text.removeprefix("'") in kept:
                    continue
                if is_text:
                    lines.append(", ".join(row.filled))
                    break
                if index not in cells and quoted(text) not in warnings:
                    cells[index] = text
    losses = ["Its declarations of the columns, and its comments."] if reading.is_declared else []
    if lines:
        losses.append(f"Text outside the table, such as {quoted(lines[0])}.")
    if cells and not reading.is_declared:
        losses.append(f"Units and other spellings, such as {all_quoted([*dict.fromkeys(cells.values())])}.")
    if warnings:
        losses.append(f"What was skipped or changed in reading. {warnings}")
    return losses
