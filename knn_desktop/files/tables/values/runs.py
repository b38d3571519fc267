"""Labels that are written only on the first row of their run of rows, as people type them in spreadsheets."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from knn_desktop.engine.data.labels import as_number
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.files.options import ReadOptions, Switch
from knn_desktop.files.tables.values import names
from knn_desktop.files.tables.values.cells import ColumnCells
from knn_desktop.files.tables.values.missing import is_missing_label
from knn_desktop.files.tables.values.numbers import is_number
from knn_desktop.wording import all_quoted

LONGEST_LABEL = 60
"""A longer text is a remark, whatever its column is named."""


def run_lengths(labels: Floats) -> Ints | None:
    """The rows from each label to the next, if the labels look like the heads of runs. NaN is blank."""
    starts = np.flatnonzero(~np.isnan(labels))
    if not 2 <= len(starts) <= len(labels) / 2 or starts[0] or not np.diff(labels[starts]).all():
        return None
    lengths = np.diff(starts, append=len(labels))
    return lengths if 2 * (lengths > 1).sum() > len(lengths) else None


def filled_down(
    columns: Mapping[int, ColumnCells], headings: list[str], options: ReadOptions
) -> tuple[dict[int, ColumnCells], list[Switch], list[str]]:
    """The columns that are surely in runs, filled in; a switch for those; and a note on any others."""
    filled, doubtful, above = {}, [], None
    for index, cells in columns.items():
        lengths = _runs_of(cells, headings[index])
        if lengths is None:
            continue
        starts = lengths.cumsum() - lengths
        heads = cells.codes[starts]
        are_distinct, are_even = len(np.unique(heads)) == len(heads), (lengths == lengths[0]).all()
        is_nested = above is not None and np.isin(above, starts).all()
        if not (are_distinct or are_even or is_nested):
            doubtful.append(headings[index])
            continue
        blank, above = cells.texts.index(""), starts
        codes = (heads - (heads > blank)).repeat(lengths)
        filled[index] = replace(cells, texts=[text for text in cells.texts if text], codes=codes)
    switches, notes = [], []
    if filled:
        which = all_quoted([headings[index] for index in filled])
        note = f"In {which}, each label is written once, and counts for the blank cells below it."
        switches.append(Switch(note, "Read blanks as missing", {"missing": (*options.missing, "")}))
    if doubtful:
        notes.append(
            f"In {all_quoted(doubtful)}, most cells are blank, and count as missing. "
            "If a label stands for the rows below it, write it in each of them."
        )
    return filled, switches, notes


def _runs_of(cells: ColumnCells, heading: str) -> Ints | None:
    """The `run_lengths` of a column of labels. Remarks, and measurements taken now and then, have none."""
    if cells.plain is not None or "" not in cells.texts or not cells.texts[0]:
        return None
    words = names.words_of(heading)
    lengths = run_lengths(np.where(cells.codes == cells.texts.index(""), np.nan, cells.codes))
    if lengths is None or not names.REMARK_NAMES.isdisjoint(words):
        return None
    labels = [text for text in cells.texts if text]
    if any(len(label) > LONGEST_LABEL or is_missing_label(label) for label in labels):
        return None
    if any(map(is_number, labels)) and " ".join(words) not in names.TARGET_NAMES:
        is_numbering = as_number(labels[0]) in (0, 1) and (np.diff([*map(as_number, labels)]) == 1).all()
        return lengths if is_numbering else None
    return lengths
