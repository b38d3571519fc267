"""The same model as a short program, for scikit-learn or for R."""

import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from knn_desktop.engine.data.column import Column
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.files.atomic import atomic_write
from knn_desktop.files.options import GUESS_ALL, ReadOptions
from knn_desktop.reports.scripts.dialect import ISO_FORMATS, Dialect, fitted_dialect
from knn_desktop.reports.scripts.expressible import obstacles_in
from knn_desktop.reports.scripts.template_values import (
    attributes_of,
    python_literal,
    r_literal,
    template_values,
    wrapped,
)
from knn_desktop.wording import all_quoted, quoted

TEMPLATES = {".py": "python.jinja", ".r": "r.jinja"}


def write_script(
    model: Predictor,
    path: Path,
    source: Path | None = None,
    options: ReadOptions = GUESS_ALL,
    progress: Progress = no_progress,
) -> list[str]:
    """Writes the script in the language of the path's ending, and returns notes for the user.

    It reads `source`, the file that the table was read from with `options`, if a few lines can. Else it gets
    a copy of the table.
    """
    check_script(model, path)
    data, is_r = model.data, path.suffix.lower() == ".r"
    columns = [data.require_target(), *attributes_of(model)]
    source = source if source is not None and source.is_file() else None  # a pipe cannot be read again
    dialect, notes = fitted_dialect(data, columns, source, options, progress), []
    if source is None or not dialect.reads(source, columns, progress):
        dialect, content = _copy(dialect, columns)
        source = _free_name(path, content)
        with atomic_write(source) as file:
            file.write(content)
        notes.append(f"The script reads its table from {quoted(source.name)}, beside it.")
    loader = FileSystemLoader(Path(__file__).parent)
    environment = Environment(
        loader=loader, trim_blocks=True, keep_trailing_newline=True, undefined=StrictUndefined
    )
    environment.filters["literal"] = literal = r_literal if is_r else python_literal
    table = _path_from(path.resolve().parent, source.resolve())
    text = environment.get_template(TEMPLATES[path.suffix.lower()]).render(
        template_values(model, is_r),
        is_r=is_r,
        dialect=dialect,
        table=table,
        is_absolute=os.path.isabs(table),
        encoding=_r_name(dialect.encoding) if is_r else _with_mark(dialect.encoding),
        define=lambda name, value: wrapped(f"{name} {'<-' if is_r else '='} ", literal(value)),
    )
    with atomic_write(path) as file:
        file.write(text.encode())
    return notes


def check_script(model: Predictor, path: Path | None = None) -> None:
    """Refuses, by name, what a script cannot express."""
    if path is not None and path.suffix.lower() not in TEMPLATES:
        raise InputError(f"The name {quoted(path.name)} must end in .py or .R.")
    model.require_target()
    model.index  # noqa: B018 - refuses a table with no neighbors
    if obstacles := [*obstacles_in(model)]:
        raise InputError(
            f"A script cannot express {'; nor '.join(obstacles)}. To use this model from a program, save it "
            "as a project, which knn predict and Python’s knn_desktop.open_project read."
        )


def _copy(dialect: Dialect, columns: Sequence[Column]) -> tuple[Dialect, bytes]:
    """Returns a plain file of these columns, and a dialect that reads both it and files like the original."""
    if dialect.is_aligned:
        dialect = replace(dialect, separators=Dialect.separators)
    dates = [text for column in columns if column.kind == "date" for text in {*column.texts()} - {""}]
    needed = sorted({(len(text) > 10) + ("." in text) for text in dates})
    formats = dict.fromkeys([*dialect.date_formats, *(ISO_FORMATS[index] for index in needed)])
    dialect = replace(dialect, date_formats=(*formats,))
    if negative := [c.name for c in columns if c.kind == "duration" and (c.values < 0).any()]:
        raise InputError(f"A script cannot express negative durations, in {all_quoted(negative)}.")
    text = dialect.written(columns)
    try:
        return dialect, text.encode(dialect.encoding if text.isascii() else _with_mark(dialect.encoding))
    except UnicodeError:
        return replace(dialect, encoding="utf-8"), text.encode("utf-8-sig", "replace")


def _r_name(encoding: str) -> str:
    return encoding.upper().replace("MAC-ROMAN", "MACINTOSH")


def _with_mark(encoding: str) -> str:
    return "utf-8-sig" if encoding == "utf-8" else encoding


def _free_name(script: Path, content: bytes) -> Path:
    """A name beside the script that replaces no other file's content."""
    paths = (script.with_name(f"{script.stem} table{f' {n}' if n > 1 else ''}.csv") for n in count(1))
    return next(
        path for path in paths if not path.exists() or (path.is_file() and path.read_bytes() == content)
    )


def _path_from(folder: Path, table: Path) -> str:
    """Returns the table's path: relative if it is near, so that both can be handed in together."""
    near = table.is_relative_to(folder.parent)
    return (Path(os.path.relpath(table, folder)) if near else table).as_posix()
