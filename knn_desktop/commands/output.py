"""A command's output: files, notes, progress bars, aligned tables and JSON."""

import json
import math
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from knn_desktop.engine.evaluation.predictions import Caught
from knn_desktop.engine.evaluation.scores import Score
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.files.atomic import atomic_write
from knn_desktop.wording import shown

NOT_CSV = {".knn", ".xlsx", ".xls", ".ods", ".tsv", ".arff", ".json", ".html", ".pdf", ".png", ".svg"}


def add_file(parser: ArgumentParser, purpose: str, required: bool = True) -> None:
    parser.add_argument("-o", "--output", metavar="OUT", type=Path, required=required, help=purpose)


def check_csv_name(path: Path) -> None:
    if path.suffix.lower() in NOT_CSV:
        raise InputError(f"The result is CSV, so its name cannot end in {path.suffix}. End it in .csv.")


@contextmanager
def csv_stream(arguments: Namespace) -> Iterator[BinaryIO]:
    path = arguments.output
    if path is None or str(path) == "-":
        yield sys.stdout.buffer
    else:
        check_csv_name(path)
        with atomic_write(path) as file:
            yield file


def note(arguments: Namespace, notes: Iterable[str], about: Path | None = None) -> None:
    """Keeps notes to print once the command has succeeded, so that a refusal stays one line."""
    arguments.notes += [f"{shown(about.name)}: {text}" if about else text for text in notes]


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """Shows progress on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    from tqdm import tqdm  # slow to load

    with tqdm(desc=label, total=1, leave=False, bar_format="{l_bar}{bar}| {elapsed}") as bar:
        yield lambda fraction: bar.update(max(min(fraction, 1) - bar.n, 0))


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """The rows as aligned columns. The first row and column hold users' names, which are shortened."""
    cells = [[*map(shown, rows[0])], *([shown(name), *rest] for name, *rest in rows[1:])]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def score_key(score: Score) -> str:
    """The score's name in JSON: as for --score, but for "balanced_accuracy"."""
    return "balanced_accuracy" if score.is_balanced else score.key


def caught_facts(caught: Caught) -> dict[str, float]:
    """The positive class's rates in JSON."""
    return {name: getattr(caught, name) for name in ("recall", "precision", "false_positive_rate")}


def as_json(facts: dict[str, Any]) -> str:
    return json.dumps(_without_nan(facts), indent=2, ensure_ascii=False)


def _without_nan(value: Any) -> Any:
    """The value with None for NaN, which JSON lacks."""
    if isinstance(value, dict):
        return {key: _without_nan(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_without_nan, value)]
    return None if isinstance(value, float) and math.isnan(value) else value
