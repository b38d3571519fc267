"""Collects blocks of rows into the cells of each column. A block's columns are converted together."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from operator import methodcaller

import numpy as np

from knn_desktop.engine.data.column import TIME_KINDS, Column
from knn_desktop.engine.data.labels import as_number, narrow
from knn_desktop.engine.runtime import limits
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.files.tables import arrow
from knn_desktop.files.tables.grid import RowBlock
from knn_desktop.files.tables.layout.rows import TableRows
from knn_desktop.files.tables.values.cells import ColumnCells, PlainNumbers
from knn_desktop.files.tables.values.numbers import CODE


def is_mostly_distinct_numbers(sample: Sequence[str]) -> bool:
    """Whether a column is better kept as floats, with nothing lost by forgetting how they were spelled."""
    distinct = list(dict.fromkeys(sample))
    if len(sample) < 12 or len(distinct) <= min(30, len(sample) / 2) or any(map(CODE.fullmatch, distinct)):
        return False
    some = distinct[:40]
    if narrow(joined := "".join(some)) != joined:
        return False
    numbers = (text for text in some if not math.isnan(as_number(text.replace(",", "."))))
    return next(islice(numbers, len(some) // 2, None), None) is not None


def collect_columns(
    table: TableRows, blocks: Iterable[RowBlock] | None, marks: Mapping[int, str | None]
) -> tuple[dict[int, ColumnCells], Ints]:
    """The columns that `marks` lists, and each row's line. Those with a decimal mark become floats.

    Without `blocks`, they are those of the whole table.
    """
    indices: dict[str | None, list[int]] = defaultdict(list)
    for index, mark in marks.items():
        indices[mark].append(index)
    most_rows = table.grid.options.most_rows or limits.CELLS.most // table.width
    expected_rows = min(table.grid.line_count, most_rows) if blocks is None else 0
    buffers = [_ColumnBuffers(some, mark, expected_rows) for mark, some in indices.items()]
    lines = [np.empty(0, np.intp)]
    # One thread converts a block while this one splits the next into cells.
    with ThreadPoolExecutor(1) as converter:
        converting: Iterable[None] = ()
        for block in table.blocks() if blocks is None else blocks:
            lines.append(block.lines)
            list(converting)
            converting = converter.map(methodcaller("add", block), buffers)
        list(converting)
    found = {cells.index: cells for buffer in buffers for cells in buffer.finish(table)}
    return {index: found[index] for index in marks}, np.concatenate(lines)


def typed_columns(table: TableRows, marks: Mapping[int, str | None]) -> tuple[dict[int, ColumnCells], Ints]:
    """As `collect_columns`, for all rows of a typed table. Only distinct cells are spelled, if any."""
    found = {}
    for index, mark in marks.items():
        table.tick()
        column = table.grid.typed[index]
        cells, plain, times = column.cells, None, None
        if column.values is not None and column.kind in TIME_KINDS:
            times = Column("", column.kind, column.values)
        elif mark:
            values = (
                arrow.parse_floats(arrow.concatenate([column.spell(cells)]), mark)
                if column.values is None
                else column.values
            )
            plain = PlainNumbers(mark, values, np.flatnonzero(np.isnan(values)))
            cells = arrow.take(cells, plain.text_rows)
        distinct = cells.dictionary_encode("encode")
        texts, codes = arrow.factorize(column.spell(distinct.dictionary))
        codes = codes[arrow.to_numpy(distinct.indices, np.int32)]
        found[index] = ColumnCells(index, table.sample[index], texts, codes, plain, table.tick, times)
    return found, np.arange(len(table.grid.typed[0].cells)) + 1


class _ColumnBuffers:
    """Some columns so far: floats for the plain numbers, given a decimal mark, and a code for each text."""

    def __init__(self, indices: list[int], mark: str | None, expected_rows: int) -> None:
        self._places, self._mark = indices, mark
        self._numbers, self._rows = np.empty((len(indices), expected_rows if mark else 0)), 0
        self._texts, self._text_count = [arrow.to_strings([])], 0
        """The distinct texts of each block. A code is a position among all of these."""
        self._codes = [array("i") for _ in indices]

    def add(self, block: RowBlock) -> None:
        cells, counts = block.columns(self._places), np.full(len(self._places), len(block))
        if self._mark:
            numbers = arrow.parse_floats(cells, self._mark).reshape(len(self._places), -1)
            self._add_numbers(numbers)
            is_text = np.isnan(numbers)
            if not is_text.any():
                return
            cells, counts = arrow.take(cells, np.flatnonzero(is_text)), is_text.sum(1)
        distinct = cells.dictionary_encode()
        codes, ends = arrow.to_numpy(distinct.indices, np.intc) + self._text_count, counts.cumsum()
        self._texts.append(distinct.dictionary)
        self._text_count += len(distinct.dictionary)
        for column in np.flatnonzero(counts).tolist():
            self._codes[column].frombytes(codes[ends[column] - counts[column] : ends[column]].tobytes())

    def _add_numbers(self, numbers: Floats) -> None:
        start, stop = self._rows, self._rows + numbers.shape[1]
        if stop > self._numbers.shape[1]:
            larger = np.empty((len(numbers), stop + start // 2))
            larger[:, :start] = self._numbers[:, :start]
            self._numbers = larger
        self._numbers[:, start:stop], self._rows = numbers, stop

    def finish(self, table: TableRows) -> Iterator[ColumnCells]:
        texts = arrow.concatenate([some.cast("large_string") for some in self._texts]).dictionary_encode()
        self._texts, merged_codes = [], arrow.to_numpy(texts.indices, np.intc)
        for column, index in enumerate(self._places):
            table.tick()
            codes: Ints = merged_codes[np.frombuffer(self._codes.pop(0), np.intc)]
            plain, own_texts = None, list[str]()
            if self._mark:
                values = self._numbers[column, : self._rows]
                plain = PlainNumbers(self._mark, values, np.flatnonzero(np.isnan(values)))
            if len(codes):
                used = arrow.from_numpy(codes).dictionary_encode()
                codes = arrow.to_numpy(used.indices, np.intc)
                own_texts = texts.dictionary.take(used.dictionary).to_pylist()
            yield ColumnCells(index, table.sample[index], own_texts, codes, plain, table.tick)
