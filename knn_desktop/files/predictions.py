"""Writes queries again, with their predictions."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from knn_desktop.engine.data.column import TIME_KINDS, Column, spell_numbers
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints, without_noise
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.engine.uncertainty.intervals import has_intervals, intervals
from knn_desktop.engine.uncertainty.remoteness import unlike_anything
from knn_desktop.engine.uncertainty.row_scores import RowScores
from knn_desktop.files.atomic import atomic_write
from knn_desktop.files.options import ReadOptions, Source
from knn_desktop.files.tables import arrow
from knn_desktop.files.tables.formats.xlsx_writer import Sheet, SheetColumn, is_workbook_name, open_sheet
from knn_desktop.files.tables.grid import RowBlock, block_height
from knn_desktop.files.tables.layout.rows import TableRows
from knn_desktop.files.tables.queries import ColumnMatching, batches
from knn_desktop.files.tables.query_checks import QueryCheck
from knn_desktop.files.tables.read import naming
from knn_desktop.files.tables.sources import open_grid
from knn_desktop.files.tables.values.escape import escape_labels, escape_written, unescape
from knn_desktop.files.tables.values.names import distinct_names
from knn_desktop.files.tables.write import write_columns, write_rows, write_table

MOST_WARNINGS = 20
Texts = list[arrow.Strings]
"""Some rows' cells, by column."""


class ExtraColumns(NamedTuple):
    level: float | None = None
    """Of the interval from `lower` to `upper`, if those are wanted."""
    unlike: bool = False


NO_EXTRAS = ExtraColumns()


def extras_that_apply(model: Predictor, queries: Dataset, progress: Progress) -> ExtraColumns:
    """The interval if there can be one, and the mark if any query gets it."""
    level = model.settings.interval if has_intervals(model) else None
    return ExtraColumns(level, bool(unlike_anything(model, queries, progress).any()))


@contextmanager
def predictions_file(path: Path) -> Iterator[BinaryIO | Sheet]:
    """A sheet if the name ends in .xlsx, and else a CSV file."""
    with atomic_write(path) as file:
        if is_workbook_name(path):
            with open_sheet(file) as sheet:
                yield sheet
        else:
            yield file


def write_predictions(
    model: Predictor,
    source: Source,
    options: ReadOptions,
    file: BinaryIO | Sheet,
    progress: Progress = no_progress,
    extras: ExtraColumns = NO_EXTRAS,
) -> list[str]:
    """Predicts a file in parts, so that it can be of any length. Returns the warnings about it."""
    model.require_target()
    with naming(source):
        table, matching = _opened(source, replace(options, like=model.data), progress)
        # A sheet needs the values of every column, where a CSV only copies its text.
        parts = batches(table, matching.names if isinstance(file, Sheet) else matching.attributes)
    writer, check = _Writer(model, matching.headings, file, extras), QueryCheck(model.data)
    warnings: dict[str, None] = {}
    for blocks, reader in parts:
        queries = matching.part(reader)
        writer.write(queries, _as_written(blocks, matching), lambda _: table.tick())
        check.add(queries)
        if len(warnings) < MOST_WARNINGS:
            warnings |= dict.fromkeys(reader.warnings(reader.switches()))
    return [*table.notes, *warnings, *check.notes]


def save_predictions(
    model: Predictor,
    queries: Dataset,
    file: BinaryIO | Sheet,
    read_from: tuple[Source, ReadOptions] | None = None,
    progress: Progress = no_progress,
    extras: ExtraColumns = NO_EXTRAS,
) -> None:
    """Predicts queries that are already read. With `read_from`, their cells are spelled as they are there."""
    model.require_target()
    headings, cells = queries.names, _as_read(queries)
    if read_from is not None:
        with naming(read_from[0]):
            table, matching = _opened(*read_from, lambda _: progress(0))
        headings, cells = matching.headings, _as_written(table.blocks(), matching)
    levels = (level for column in queries.columns for level in column.levels or ())
    if not (isinstance(file, Sheet) or "".join([*headings, *model.class_names, *levels]).isascii()):
        file.write("\ufeff".encode())  # without this mark, Excel garbles accents
    _Writer(model, headings, file, extras).write(queries, cells, progress)


def with_columns(data: Dataset, added: Sequence[Column]) -> Dataset:
    """Returns the table with these columns last, under names that it does not have yet."""
    names = distinct_names([*data.names, *(column.name for column in added)])[len(data.columns) :]
    renamed = (replace(column, name=name) for column, name in zip(added, names, strict=True))
    return replace(data, columns=(*data.columns, *renamed))


def write_row_scores(scores: RowScores, path: Path, progress: Progress = no_progress) -> None:
    """Saves the table, with its rows and columns in their own order and the scores last."""
    write_table(replace(with_columns(scores.model.data, scores.columns), target=None), path, progress)


class _Writer:
    """Writes the queries' own cells, then `prediction`, each `p(class)`, and the extra columns."""

    def __init__(
        self, model: Predictor, headings: list[str], file: BinaryIO | Sheet, extras: ExtraColumns
    ) -> None:
        self._model, self._file, self._extras = model, file, extras
        kind = "nominal" if model.data.has_classes else model.require_target().kind
        self._added = {"prediction": kind, **{f"p({name})": "numeric" for name in model.class_names}}
        """The kind of each new column."""
        self._added |= {"lower": kind, "upper": kind} if extras.level is not None else {}
        self._added |= {"unlike": "nominal"} if extras.unlike else {}
        written = escape_written(arrow.to_strings(headings)).to_pylist()
        self._header = [*written, *distinct_names([*headings, *self._added])[len(headings) :]]
        self._has_begun = False

    def write(self, queries: Dataset, cells: Iterable[Texts], progress: Progress) -> None:
        answers = _answers(self._model, queries, self._extras.level, lambda done: progress(done / 2))
        if self._extras.unlike:
            is_unlike = unlike_anything(self._model, queries, lambda _: progress(0.5))
            answers.append((arrow.to_strings(["no", "yes"]), is_unlike.astype(np.intp)))
        # Held back until there are answers, so that a refusal leaves no output.
        if not (self._has_begun or isinstance(self._file, Sheet)):
            write_rows(self._file, [self._header])
        self._has_begun, start = True, 0
        for own in cells:
            rows = slice(start, start := start + len(own[0]))
            if start > len(queries):
                break
            progress((1 + start / len(queries)) / 2)
            new = [arrow.take(texts, indices[rows]) for texts, indices in answers]
            if isinstance(self._file, Sheet):
                given = map(SheetColumn.of, queries.take(rows).columns, map(_unescaped, own))
                added = map(_sheet_column, new, self._added.values())
                self._file.write([*given, *added], [*map(unescape, self._header)])
            else:
                write_columns(self._file, [*map(escape_written, own), *new])
        if start != len(queries):
            raise InputError("The file of the queries has changed. Predict it again.")


def _unescaped(cells: arrow.Strings) -> list[str]:
    return [*map(unescape, cells.to_pylist())]


def _sheet_column(cells: arrow.Strings, kind: str) -> SheetColumn:
    texts = _unescaped(cells)
    if kind == "nominal":
        return SheetColumn.of_labels(texts)
    return SheetColumn(texts, Column("", kind, np.empty(0)).parse_all(texts), kind)


def _opened(source: Source, options: ReadOptions, progress: Progress) -> tuple[TableRows, ColumnMatching]:
    assert options.like is not None
    table = TableRows(open_grid(source, options, progress), progress)
    return table, ColumnMatching(table, options.like)


def _as_written(blocks: Iterable[RowBlock], matching: ColumnMatching) -> Iterator[Texts]:
    return ([block.columns([index]) for index in matching.names] for block in blocks)


def _as_read(queries: Dataset) -> Iterator[Texts]:
    height = block_height(len(queries.columns))
    for start in range(0, len(queries), height):
        yield [arrow.to_strings(column.texts(slice(start, start + height))) for column in queries.columns]


def _answers(
    model: Predictor, queries: Dataset, level: float | None, progress: Progress
) -> list[tuple[arrow.Strings, Ints]]:
    """The columns to add, each as its distinct texts and every query's index among them."""
    target = model.require_target()
    if level is not None:
        found = intervals(model, model.space.query_points(queries), level, progress)
        return [_spelled_as(target, values) for values in found]
    if not model.data.has_classes:
        return [_spelled_as(target, model.predict(queries, progress))]
    winners, probabilities = model.classify(queries, progress)
    labels = arrow.to_strings([*escape_labels(model.class_names), ""])
    return [(labels, winners % len(labels)), *map(_spelled, probabilities.T)]


def _spelled_as(target: Column, values: Floats) -> tuple[arrow.Strings, Ints]:
    if target.kind in TIME_KINDS:
        return arrow.to_strings(map(target.spell, values.tolist())), np.arange(len(values))
    return _spelled(values)


def _spelled(numbers: Floats) -> tuple[arrow.Strings, Ints]:
    """The distinct numbers as texts, and each number's index among them. Probabilities mostly repeat."""
    distinct, indices = arrow.factorize(arrow.from_numpy(numbers))
    return arrow.to_strings(spell_numbers(without_noise(np.array(distinct)))), indices
