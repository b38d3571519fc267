"""A file, pasted cells or a data frame to a Dataset.

source ─▶ TextGrid (rows of text) ─▶ TableRows (header and data) ─▶ ColumnReader (cells by column) ─▶ Dataset
"""

import os
import re
import reprlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from itertools import chain
from numbers import Real
from pathlib import Path
from types import EllipsisType
from typing import Any

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.queries import is_frame
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.files.options import DATE_ORDERS, GUESS_ALL, SEPARATORS, Pasted, ReadOptions, Source, Switch
from knn_desktop.files.projects import SUFFIX, is_project
from knn_desktop.files.projects.archive import read_project
from knn_desktop.files.tables.build_dataset import DatasetBuilder
from knn_desktop.files.tables.change_roles import with_log_scales, with_roles
from knn_desktop.files.tables.column_reader import ColumnReader, early_marks
from knn_desktop.files.tables.formats import compressed
from knn_desktop.files.tables.formats.text import encoding_note
from knn_desktop.files.tables.grid import TextGrid
from knn_desktop.files.tables.layout.rows import TableRows
from knn_desktop.files.tables.queries import ColumnMatching
from knn_desktop.files.tables.scoring_roles import role_notes, with_scoring_roles
from knn_desktop.files.tables.sources import SUFFIXES, frame_grid, open_grid
from knn_desktop.files.tables.values.names import distinct_names
from knn_desktop.project import Project
from knn_desktop.wording import counted, listed, quoted, shown


@dataclass(frozen=True)
class Reading:
    data: Dataset
    options: ReadOptions
    """With every guess that applies filled in. What does not apply, such as a CSV's sheet, stays None."""
    sheets: tuple[str, ...] = ()
    switches: tuple[Switch, ...] = ()
    warnings: tuple[str, ...] = ()
    """Those of the notes that tell of skipped lines, changed cells or an unsettled number or date."""
    project: Project | None = None
    """If the file is a project, of which `data` is the table."""
    is_declared: bool = False
    """Whether the table declares its columns, as ARFF does."""
    is_target_by_place: bool = False
    """Whether the target was guessed from its place alone, so that the user should be asked."""

    @property
    def summary(self) -> str:
        """The table's size, such as "344 rows; 19 missing values"."""
        missing = sum(column.missing for column in self.data.columns)
        rows = counted(len(self.data), "row")
        return f"{rows}; {counted(missing, 'missing value')}" if missing else rows

    @property
    def dialect(self) -> str:
        """How it was read, such as "utf-8, separator comma, header, decimal point"."""
        chosen = self.options
        separators = {separator: name for name, separator in SEPARATORS.items()}
        facts = [
            chosen.sheet and f"sheet {shown(chosen.sheet)} of {listed(self.sheets)}",
            chosen.encoding,
            chosen.separator and f"separator {separators.get(chosen.separator, chosen.separator)}",
            "transposed" if chosen.transpose else None,
            "no header" if chosen.header is False else "header",
            "decimal comma" if chosen.decimal == "," else "decimal point",
            chosen.date_order and DATE_ORDERS[chosen.date_order],
        ]
        return ", ".join(filter(None, facts))


def read_table(
    path: str | os.PathLike[str] | Any,
    target: str | EllipsisType | None = ...,
    ignore: Iterable[str] = (),
    kinds: Mapping[str, str] | None = None,
    **more: Any,
) -> Dataset:
    """The table in a file, or in a frame of pandas, polars or Arrow.

    Without `target` it is guessed; `more` takes the other fields of ReadOptions.
    """
    if not is_frame(path) and (not isinstance(path, str | os.PathLike) or "\0" in os.fsdecode(path)):
        raise InputError(f"The path must name a file, or be a data frame, not {reprlib.repr(path)}.")
    if unknown := more.keys() - {field.name for field in fields(ReadOptions)}:
        raise InputError(f"There is no option {quoted(min(unknown))}.")
    if isinstance(ignore, Iterable):
        ignore = (ignore,) if isinstance(ignore, str) else tuple(ignore)
    more |= {name: (more[name],) for name in ("use", "log") if isinstance(more.get(name), str)}
    if isinstance(codes := more.get("missing"), str | Real | tuple | list):
        codes = codes if isinstance(codes, tuple | list) else [codes]
        more["missing"] = tuple(str(code) if isinstance(code, Real) else code for code in codes)
    options = ReadOptions(target=target, ignore=ignore, kinds={} if kinds is None else kinds, **more)
    data = (read_frame(path, options) if is_frame(path) else read(Path(os.fsdecode(path)), options)).data
    notes = [note.text for note in role_notes(data)] if options.like is None else []
    return replace(data, notes=tuple(dict.fromkeys((*data.notes, *notes)))) if notes else data


def read(source: Source, options: ReadOptions = GUESS_ALL, progress: Progress = no_progress) -> Reading:
    with naming(source):
        if options.like is None and not isinstance(source, Pasted) and is_project(Path(source)):
            return _project_reading(Path(source), options, progress)
        stem = stem_of(source.name if isinstance(source, Pasted) else Path(source).name)
        reading = _read_grid(open_grid(source, options, progress), options, stem, progress)
    progress(1)
    return reading


def read_frame(frame: Any, options: ReadOptions = GUESS_ALL) -> Reading:
    """As `read`. Classes that are whole numbers or booleans are predicted as such, not as their names."""
    try:
        grid = frame_grid(frame, options)
        reading = _read_grid(grid, options, "", no_progress)
    except InputError as error:
        raise InputError(f"Cannot read the frame. {error}") from error
    data, names = reading.data, distinct_names([column.name for column in grid.declared])
    if data.target is None or options.like is not None or grid.typed[names.index(data.target)].is_text:
        return reading
    labels = {name: label for name in data.class_names if (label := _as_label(name)) is not None}
    return (
        replace(reading, data=replace(data, labels=labels))
        if len(labels) == len(data.class_names)
        else reading
    )


def _as_label(name: str) -> bool | int | None:
    return int(name) if re.fullmatch(r"0|-?[1-9][0-9]*", name) else {"False": False, "True": True}.get(name)


def _read_grid(grid: TextGrid, options: ReadOptions, stem: str, progress: Progress) -> Reading:
    table = TableRows(grid, progress)
    matching = None if options.like is None else ColumnMatching(table, options.like)
    reader = ColumnReader(table, None, early_marks(table, {}))
    if matching:
        return _reading(matching.dataset(reader), reader, options)
    builder = DatasetBuilder(reader, options, stem)
    reading = _reading(with_scoring_roles(builder.dataset(), options), reader, options, builder.warnings)
    data, remarks = with_log_scales(reading.data, options)
    is_by_place = builder.is_target_by_place and data.target is not None
    return replace(reading, data=data, warnings=(*reading.warnings, *remarks), is_target_by_place=is_by_place)


@contextmanager
def naming(source: Source) -> Iterator[None]:
    """Puts the source's name before a refusal."""
    name = "the pasted cells" if isinstance(source, Pasted) else quoted(Path(source).name or str(source))
    try:
        yield
    except InputError as error:
        raise InputError(f"Cannot read {name}. {error}") from error
    except FileNotFoundError as error:
        raise InputError(f"Cannot read {name}. There is no such file.") from error
    except OSError as error:
        raise InputError(f"Cannot read {name}. {error.strerror or error}.") from error


def _project_reading(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    project, remarks = with_roles(read_project(path, progress), options)
    options = replace(options, target=project.data.target)
    return Reading(project.data, options, warnings=tuple(remarks), project=project)


def _reading(
    data: Dataset, reader: ColumnReader, asked: ReadOptions, more_warnings: Iterable[str] = ()
) -> Reading:
    grid = reader.table.grid
    texts = chain(
        (column.name for column in reader.table.top.columns), *(c.texts for c in reader.cells.values())
    )
    guessed, western = ("", []) if asked.encoding else encoding_note(grid.options.encoding, texts)
    switches = [*reader.table.switches, *western, *reader.switches()]
    warnings = [*reader.table.notes, *reader.warnings(switches), *more_warnings]
    notes = [*warnings, *(switch.note for switch in switches), *data.notes, *([guessed] if guessed else [])]
    if len(grid.sheets) > 1:
        notes.append(f"This is the sheet {quoted(grid.options.sheet or '')}, one of {len(grid.sheets)}.")
    meanings = {not switch.change["na_is_missing"] for switch in switches if "na_is_missing" in switch.change}
    options = replace(
        grid.options,
        header=None if grid.declared else reader.table.top.header is not None,
        decimal=reader.locale.decimal,
        date_order=reader.locale.date_order if reader.has_dates_with_order else grid.options.date_order,
        na_is_missing=meanings.pop() if len(meanings) == 1 else grid.options.na_is_missing,
        target=data.target,
        group=data.group or asked.group,
    )
    conventions = reader.conventions if grid.options.like is None else data.conventions
    data = replace(data, notes=tuple(dict.fromkeys(notes)), conventions=conventions)
    return Reading(
        data, options, grid.sheets, tuple(switches), tuple(warnings), is_declared=reader.table.top.strict
    )


def stem_of(name: str) -> str:
    """A document's name, to name other files after it. A title such as "3. Choosing k" has no ending."""
    stem, _, ending = name.rpartition(".")
    if f".{ending.lower()}" in compressed.SUFFIXES:
        return stem_of(stem)
    return (stem if f".{ending.lower()}" in (*SUFFIXES, SUFFIX) else name).replace("/", "-")
