"""Collects blocks of rows into the cells of each column. A block's columns are converted together."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, islice

import numpy as np

from knn_desktop.engine.data.column import TIME_KINDS, Column
from knn_desktop.engine.data.labels import as_number, narrow
from knn_desktop.engine.runtime.arrays import Ints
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
    table: TableRows, blocks: Iterable[RowBlock], marks: Mapping[int, str | None]
) -> tuple[dict[int, ColumnCells], Ints]:
    """The columns that `marks` lists, and each row's line. Those with a decimal mark become floats."""
    indices: dict[str | None, list[int]] = defaultdict(list)
    for index, mark in marks.items():
        indices[mark].append(index)
    buffers = [_ColumnBuffers(some, mark) for mark, some in indices.items()]
    lines = [np.empty(0, np.intp)]
    for block in blocks:
        lines.append(block.lines)
        for buffer in buffers:
            buffer.add(block)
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

    def __init__(self, indices: list[int], mark: str | None) -> None:
        self._places, self._mark = indices, mark
        self._code_of: dict[str, int] = defaultdict(count().__next__)
        self._codes = [array("i") for _ in indices]
        self._numbers = [np.empty((len(indices), 0))]

    def add(self, block: RowBlock) -> None:
        cells, counts = block.columns(self._places), np.full(len(self._places), len(block))
        if self._mark:
            self._numbers.append(arrow.parse_floats(cells, self._mark).reshape(len(self._places), -1))
            is_text = np.isnan(self._numbers[-1])
            cells, counts = arrow.take(cells, np.flatnonzero(is_text)), is_text.sum(1)
        distinct, indices = arrow.factorize(cells)
        codes, ends = np.fromiter(map(self._code_of.__getitem__, distinct), np.intc)[indices], counts.cumsum()
        for column in np.flatnonzero(counts).tolist():
            self._codes[column].frombytes(codes[ends[column] - counts[column] : ends[column]].tobytes())

    def finish(self, table: TableRows) -> Iterator[ColumnCells]:
        all_texts, self._code_of = [*self._code_of], {}
        for column, index in enumerate(self._places):
            table.tick()
            codes: Ints = np.frombuffer(self._codes.pop(0), np.intc)
            plain, used = None, list[int]()
            if self._mark:
                values = np.concatenate([part[column] for part in self._numbers])
                plain = PlainNumbers(self._mark, values, np.flatnonzero(np.isnan(values)))
            if len(codes):
                used, codes = arrow.factorize(arrow.from_numpy(codes))
            yield ColumnCells(
                index, table.sample[index], [all_texts[code] for code in used], codes, plain, table.tick
            )
