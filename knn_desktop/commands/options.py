"""The options that every command shares: the file, how to read it, and the settings."""

import sys
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, BinaryIO

from knn_desktop.engine.column import KINDS
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.metrics import METRICS
from knn_desktop.engine.scalings import SCALINGS
from knn_desktop.engine.settings import Settings
from knn_desktop.engine.weightings import WEIGHTINGS
from knn_desktop.files.atomic import atomic_write
from knn_desktop.files.options import DATE_ORDERS, DECIMAL_MARKS, SEPARATORS, ReadOptions
from knn_desktop.files.reading import Reading, read
from knn_desktop.files.wording import shown

CHOICES: dict[str, Any] = {"metric": METRICS, "weighting": WEIGHTINGS, "scaling": SCALINGS}
PURPOSES = {
    "k": "the number of neighbors, or all",
    "p": "the power of the minkowski metric",
    "width": "the width of the gaussian and exponential weightings",
    "degree": "the degree of the local fit to a value target; raises k unless --k is given",
    "one_hot": "count each category as a binary attribute of its own",
    "balance": "divide each class's vote by the size of the class",
}


def add_table(parser: ArgumentParser) -> None:
    """FILE, the reading options and the settings."""
    parser.add_argument("file", metavar="FILE", type=Path, help="a table or a .knn project")
    _add_reading(parser)
    _add_settings(parser)


def add_output(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="OUT", type=Path, help="a file (default: standard output)")


def load(arguments: Namespace) -> tuple[Dataset, Settings]:
    """The table and the settings that `add_table`'s options name."""
    settings(arguments)  # refuses a bad setting before a long read
    reading = read_file(arguments)
    return reading.data, settings(arguments, reading)


def read_file(arguments: Namespace) -> Reading:
    reading = read(arguments.file, read_options(arguments))
    warn(arguments, arguments.file, reading.warnings)
    return reading


def warn(arguments: Namespace, path: Path, warnings: Iterable[str]) -> None:
    """They are printed once the command has succeeded, so that a refusal stays one line."""
    vars(arguments).setdefault("warnings", []).extend(f"{shown(path.name)}: {text}" for text in warnings)


@contextmanager
def output(arguments: Namespace) -> Iterator[BinaryIO]:
    if arguments.output is None or str(arguments.output) == "-":
        yield sys.stdout.buffer
    else:
        with atomic_write(arguments.output) as file:
            yield file


def read_options(arguments: Namespace) -> ReadOptions:
    return ReadOptions(
        sheet=arguments.sheet,
        separator=(SEPARATORS | {"\\t": "\t"}).get(arguments.separator, arguments.separator),
        encoding=arguments.encoding,
        header={"yes": True, "no": False}.get(arguments.header),
        decimal=arguments.decimal,
        date_order=arguments.date_order,
        na_is_missing={"missing": True, "label": False}.get(arguments.na),
        target=... if arguments.target is None else arguments.target,
        ignore=tuple(arguments.ignore),
        kinds=dict(arguments.kind),
    )


def settings(arguments: Namespace, reading: Reading | None = None) -> Settings:
    """Those that the command gives, over a project's own or the defaults."""
    given = {f.name: getattr(arguments, f.name) for f in fields(Settings) if hasattr(arguments, f.name)}
    if reading is None or reading.project is None:
        chosen = Settings(**given, weights=dict(arguments.weight) or None)
    else:
        saved, data = reading.project.settings, reading.data
        if arguments.weight:
            weights = {data[name].name: weight for name, weight in arguments.weight}
            given["weights"] = saved.weights_by_name(data) | weights
        chosen = replace(saved, **given)
    if reading is not None and arguments.local_net:
        from knn_desktop.engine.regression import with_local_net

        trained = with_local_net(reading.data, chosen)
        return replace(trained, k=given.get("k", trained.k))
    if reading is not None and "degree" in given and "k" not in given:
        from knn_desktop.engine.regression import with_degree

        return with_degree(reading.data, chosen, chosen.degree)
    return chosen


def _add_reading(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading (guessed unless given)").add_argument
    add("--target", metavar="NAME", help="the column to predict, or none")
    add("--ignore", metavar="NAME", action="append", default=[], help="leave a column out; repeatable")
    kinds = f"one of {', '.join(KINDS)}; repeatable"
    add("--kind", metavar="NAME=KIND", type=_named, action="append", default=[], help=kinds)
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--separator", metavar="S", help=f"one character, or {', '.join(SEPARATORS)}")
    add("--encoding", metavar="NAME", help="such as utf-8 or cp1252")
    add("--header", choices=("yes", "no"), help="whether the first row names the columns")
    add("--decimal", choices=DECIMAL_MARKS, metavar="MARK", help="the decimal mark: . or ,")
    add("--date-order", choices=DATE_ORDERS, help="whether 03/04/2031 has the day or the month first")
    add("--na", choices=("missing", "label"), help="what NA and None mean in a category column")


def _add_settings(parser: ArgumentParser) -> None:
    """One option for each field of Settings that holds a plain value."""
    add = parser.add_argument_group("settings").add_argument
    for field in fields(Settings):
        option, default = "--" + field.name.replace("_", "-"), field.default
        purpose = PURPOSES.get(field.name, "")
        if isinstance(default, bool):
            add(option, action=BooleanOptionalAction, default=SUPPRESS, help=purpose)
        elif field.name in CHOICES:
            names = list(CHOICES[field.name])
            purpose = f"{', '.join(names)} (default: {default})"
            add(option, choices=names, metavar="NAME", default=SUPPRESS, help=purpose)
        elif isinstance(default, int | float):
            convert = _count if field.name == "k" else float if "float" in str(field.type) else int
            add(option, type=convert, default=SUPPRESS, help=f"{purpose} (default: {default})")
    add("--local-net", action="store_true", help="fit values on the hidden layer of a small network")
    weights = "an attribute's weight (default: 1); repeatable"
    add("--weight", metavar="NAME=W", type=_weight, action="append", default=[], help=weights)


def _count(text: str) -> int | None:
    try:
        return None if text == "all" else int(text)
    except ValueError:
        raise ArgumentTypeError(f"“{text}” is neither a whole number nor all") from None


def _named(text: str) -> tuple[str, str]:
    name, equals, value = text.rpartition("=")
    if not equals:
        raise ArgumentTypeError(f"“{text}” lacks the = between the column's name and its value")
    return name, value.strip()


def _weight(text: str) -> tuple[str, float]:
    name, value = _named(text)
    try:
        return name, float(value)
    except ValueError:
        raise ArgumentTypeError(f"“{value}” is not a number") from None
