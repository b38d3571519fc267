"""A file, or pasted cells, to a Dataset."""

import csv
import io
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from types import EllipsisType
from typing import Any

import numpy as np

from knn_desktop.engine.column import Column
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.errors import InputError, Progress, unwatched
from knn_desktop.files.options import Pasted, ReadOptions, Source

__all__ = ["SUFFIXES", "Pasted", "ReadOptions", "Reading", "read", "read_table"]

SUFFIXES = (
    ".csv",
    ".tsv",
    ".txt",
    ".data",
    ".dat",
    ".tab",
    ".arff",
    ".xlsx",
    ".xlsm",
    ".xlsb",
    ".xls",
    ".ods",
)
"""For file dialogs. Reading goes by a file's content."""


@dataclass(frozen=True)
class Switch:
    """A guess that the file does not settle: `read(source, replace(options, **change))` takes the other side."""

    note: str
    label: str
    change: Mapping[str, Any]


@dataclass(frozen=True)
class Reading:
    data: Dataset
    options: ReadOptions
    """With every guess that applies filled in. What does not apply, such as a CSV's sheet, stays None."""
    sheets: tuple[str, ...] = ()
    switches: tuple[Switch, ...] = ()

    @property
    def summary(self) -> str:
        return f"{len(self.data)} rows; {sum(c.missing for c in self.data.columns)} missing values"


def read_table(
    path: str | os.PathLike[str],
    target: str | EllipsisType | None = ...,
    ignore: Iterable[str] = (),
    kinds: Mapping[str, str] | None = None,
    **more: Any,
) -> Dataset:
    return read(Path(path), ReadOptions(target=target, ignore=tuple(ignore), kinds=kinds or {}, **more)).data


def read(source: Source, options: ReadOptions = ReadOptions(), progress: Progress = unwatched) -> Reading:
    try:
        text = source.text if isinstance(source, Pasted) else source.read_text("utf-8-sig")
        names, *rows = filter(None, csv.reader(io.StringIO(text), delimiter="\t" if "\t" in text else ","))
        cells = [["" if cell == "NA" else cell for cell in column] for column in zip(*rows, strict=True)]
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the file: {error}") from error
    columns = []
    for name, column in zip(names, cells, strict=False):
        try:
            columns.append(Column.of_numbers(name, np.array([float(cell or "nan") for cell in column])))
        except ValueError:
            columns.append(Column.of_labels(name, column))
    target = options.target
    if target is ...:
        target = names[0] if names[0].lower() == "species" else names[-1]
    columns = [
        replace(c.as_kind(options.kinds.get(c.name, c.kind)), used=c.name not in options.ignore)
        for c in columns
    ]
    data = Dataset(tuple(columns), None if target == "none" else target)
    return Reading(data, replace(options, target=data.target))
