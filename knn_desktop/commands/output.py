"""Where a command's result and its notes go."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from knn_desktop.engine.errors import InputError
from knn_desktop.files.atomic import atomic_write, is_same_file
from knn_desktop.files.wording import quoted, shown

NOT_CSV = {".knn", ".xlsx", ".xls", ".ods", ".tsv", ".arff", ".json", ".html", ".pdf", ".png", ".svg"}


def add_file(parser: ArgumentParser, purpose: str, required: bool = True) -> None:
    parser.add_argument("-o", "--output", metavar="OUT", type=Path, required=required, help=purpose)


def add_csv(parser: ArgumentParser) -> None:
    add_file(parser, "a CSV file (default: standard output)", required=False)


def protect_inputs(arguments: Namespace) -> None:
    """Refuses an output that is one of the inputs, by any name or link. Only a project can be updated."""
    path: Path | None = vars(arguments).get("output")
    if path is None or not os.path.isfile(path):
        return
    for role in ("file", "queries"):
        source: Path | None = vars(arguments).get(role)
        is_update = role == "file" and source and source.suffix.lower() == path.suffix.lower() == ".knn"
        if source and is_same_file(source, path) and not is_update:
            raise InputError(
                f"The output would overwrite the input {quoted(source.name)}. Choose another name."
            )


@contextmanager
def csv_stream(arguments: Namespace) -> Iterator[BinaryIO]:
    path = arguments.output
    if path is None or str(path) == "-":
        yield sys.stdout.buffer
    elif path.suffix.lower() in NOT_CSV:
        raise InputError(f"The result is CSV, so its name cannot end in {path.suffix}. End it in .csv.")
    else:
        with atomic_write(path) as file:
            yield file


def note(arguments: Namespace, notes: Iterable[str], about: Path | None = None) -> None:
    """They are printed once the command has succeeded, so that a refusal stays one line."""
    arguments.notes += [f"{shown(about.name)}: {text}" if about else text for text in notes]
