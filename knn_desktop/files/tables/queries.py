"""A second table, read with the kinds of the table that will predict it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from knn_desktop.engine.data.column import FLAG_KINDS, NUMBER_KINDS, Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.labels import positions
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.files.tables.column_reader import ColumnReader, early_marks
from knn_desktop.files.tables.grid import RowBlock
from knn_desktop.files.tables.layout.rows import TableRows
from knn_desktop.files.tables.locale import LocaleHints
from knn_desktop.files.tables.query_checks import QueryCheck, levels_in_use
from knn_desktop.files.tables.values.missing import DOUBTFUL, doubtful_word
from knn_desktop.files.tables.values.names import distinct_names
from knn_desktop.wording import all_quoted, counted

CELLS_AT_ONCE = 200_000
ROWS_AT_ONCE = 1000
"""Each part pays a price for every column, so a wide table's parts are larger, up to MOST_CELLS."""
MOST_CELLS = 2_000_000


class ColumnMatching:
    """Which of the queries' columns is which of the training table's."""

    def __init__(self, table: TableRows, like: Dataset) -> None:
        self.like = like
        declared, sample = table.top.columns, table.sample
        indices = [p for p, c in enumerate(declared) if c.name.strip() or any(map(str.strip, sample[p]))]
        names = distinct_names([declared[index].name for index in indices])
        found = self._by_name(names)
        is_headerless = not any(column.name.strip() for column in declared)
        was_headerless = like.names == distinct_names([""] * len(like.columns))
        if is_headerless or (was_headerless and not any(position is not None for position in found)):
            indices, names = self._by_position(indices, table.width)
            found = positions(like.names, names)
        self.names = dict(zip(indices, names, strict=True))
        self.headings = [declared[p].name if table.top.header else name for p, name in self.names.items()]
        """As the file spells them."""
        self.models = {
            indices[position]: column
            for position, column in zip(found, like.columns, strict=True)
            if position is not None
        }
        matched = {column.name for column in self.models.values()}
        if lacking := [column.name for column in like.attributes if column.name not in matched]:
            noun = "column" if len(lacking) == 1 else "columns"
            raise InputError(
                f"The queries lack the {noun} {all_quoted(lacking)}. They have {all_quoted(names)}."
            )

    def _by_name(self, names: list[str]) -> list[int | None]:
        """Where each of the table's columns is among the names: by its own, else by a former one."""
        found = positions(self.like.names, names)
        for index, name in enumerate(self.like.names):
            for former in self.like.conventions.of(name).former_names:
                if found[index] is None and (position := positions([former], names)[0]) not in found:
                    found[index] = position
        return found

    def _by_position(self, filled: list[int], width: int) -> tuple[list[int], list[str]]:
        like = self.like
        attributes = [column.name for column in like.attributes]
        layouts = [like.names, [name for name in like.names if name != like.target], attributes]
        for indices in (list(range(width)), filled):
            for names in layouts:
                if len(names) == len(indices):
                    return indices, names
        raise InputError(
            f"The queries have no header and {counted(len(filled), 'column')}, but the table has "
            f"{counted(len(attributes), 'attribute')}: {all_quoted(attributes)}. Add a header."
        )

    @property
    def attributes(self) -> list[int]:
        wanted = {column.name for column in self.like.attributes}
        return [index for index, column in self.models.items() if column.name in wanted]

    def dataset(self, reader: ColumnReader) -> Dataset:
        """All the queries, with notes on their unseen values and on rows that the table has too."""
        queries = self.part(reader)
        return replace(queries, notes=tuple(QueryCheck(self.like).add(queries).notes))

    def part(self, reader: ColumnReader) -> Dataset:
        """Some of the queries, with the training table's names, and its target if they have that."""
        columns = [self._column(reader, index) for index in reader.cells if index in self.names]
        has_target = any(column.name == self.like.target for column in columns)
        return Dataset(tuple(columns), self.like.target if has_target else None)

    def _column(self, reader: ColumnReader, index: int) -> Column:
        model = self.models.get(index)
        if model is None:
            return replace(reader.guessed(index, self.names[index]), used=False)
        if model.kind in NUMBER_KINDS:
            column = reader.as_kind(index, model.name, model.kind, strict=False)
        elif model.kind == "id":
            column = reader.as_kind(index, model.name, "id")
        else:
            column = self._categories(reader, index, model)
        return replace(column, used=model.used)

    def _categories(self, reader: ColumnReader, index: int, model: Column) -> Column:
        conventions, levels = self.like.conventions, model.levels or ()
        if model.kind in FLAG_KINDS and levels == ("0", "1") and model.name != self.like.target:
            # The table may have only 0 and 1 by chance, so another number stays a number.
            column = reader.guessed(index, model.name)
            if column.kind == "numeric" and column.known.any():
                return column
        gaps = reader.gaps if conventions.na_is_missing is False else DOUBTFUL
        column = reader.as_categories(index, model.name, model.kind, gaps - {*map(doubtful_word, levels)})
        if model.kind == "text":
            return replace(column, kind="text")
        if aliases := conventions.of(model.name).aliases:
            in_use = {levels[code] for code in levels_in_use(model).tolist()}
            labels = [label for label, level in aliases.items() if label not in in_use and level in levels]
            own = column.levels or ()
            found = zip(own, positions(own, labels), strict=True)
            renamed = (
                label if position is None or label in in_use else aliases[labels[position]]
                for label, position in found
            )
            column = replace(column, levels=tuple(renamed))
        return with_levels_like(column, model)


def with_levels_like(column: Column, model: Column) -> Column:
    """The same cells, where the model's labels have their codes and spellings, and unseen ones follow."""
    column, levels = column.with_levels(), model.levels or ()
    own = column.levels or ()
    codes = model.parse_all(own)
    is_unseen = np.isnan(codes) & np.isin(np.arange(len(own)), levels_in_use(column))
    unseen = [own[position] for position in np.flatnonzero(is_unseen).tolist()]
    indices = {label: index for index, label in enumerate(dict.fromkeys(unseen), len(levels))}
    codes[is_unseen] = [indices[label] for label in unseen]
    kind = "nominal" if unseen and model.kind in FLAG_KINDS else model.kind
    return Column(model.name, kind, column.recoded(codes), (*levels, *indices), column.used)


def batches(table: TableRows, wanted: Iterable[int]) -> Iterator[tuple[list[RowBlock], ColumnReader]]:
    """The wanted columns, in parts of a bounded size. The whole table is checked before this returns."""
    hints = _locale_hints(table)
    every = early_marks(table, hints)
    marks = {index: every[index] for index in wanted}
    table.restart_progress()
    return (
        (part, ColumnReader(table, partial(iter, part), marks, hints)) for part in _grouped(table.blocks())
    )


def _locale_hints(table: TableRows) -> Mapping[int, LocaleHints]:
    """A row near the end can settle how to read one at the top."""
    hints, marks = dict.fromkeys(range(table.width), LocaleHints()), early_marks(table, {})
    for blocks in _grouped(table.blocks()):
        unsettled = {index: marks[index] for index, hint in hints.items() if hint == LocaleHints()}
        settled = {index: hint for index, hint in hints.items() if index not in unsettled}
        found = ColumnReader(table, partial(iter, blocks), unsettled, settled).locale.hints
        hints |= {index: found[index] for index in unsettled}
    return hints


def _grouped(blocks: Iterable[RowBlock]) -> Iterator[list[RowBlock]]:
    group: list[RowBlock] = []
    for block in blocks:
        group.append(block)
        cells = sum(int(member.widths.sum()) for member in group)
        if cells >= MOST_CELLS or (cells >= CELLS_AT_ONCE and sum(map(len, group)) >= ROWS_AT_ONCE):
            yield group
            group = []
    if group:
        yield group
