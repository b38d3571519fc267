"""The options that every command shares: the file, how to read it, and the settings."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from knn_desktop.commands import output, setting_arguments
from knn_desktop.engine.column import KINDS
from knn_desktop.engine.settings import Settings
from knn_desktop.files.options import DATE_ORDERS, DECIMAL_MARKS, SEPARATORS, ReadOptions
from knn_desktop.files.reading import Reading, read
from knn_desktop.files.wording import quoted


def add_table(parser: ArgumentParser) -> None:
    """FILE, the reading options and the settings."""
    parser.add_argument("file", metavar="FILE", type=Path, help="a table or a .knn project")
    _add_reading(parser)
    setting_arguments.add_settings(parser)


def load(arguments: Namespace, reading: Reading | None = None) -> tuple[Reading, Settings]:
    """The file, unless it is read already, and the settings that `add_table`'s options name."""
    if reading is None:
        reading = read_file(arguments)
        output.note(arguments, target_question(reading), arguments.file)
    output.note(arguments, reading.warnings, arguments.file)
    return reading, setting_arguments.settings(arguments, reading)


def read_file(arguments: Namespace) -> Reading:
    setting_arguments.check(arguments)
    return read(arguments.file, _read_options(arguments))


def target_question(reading: Reading) -> list[str]:
    """A note, if the target was guessed from its place alone."""
    if not reading.is_target_by_place:
        return []
    name = quoted(reading.data.target or "")
    return [f"Is {name} the target? It is a guess from its place alone; --target settles it."]


def _read_options(arguments: Namespace) -> ReadOptions:
    return ReadOptions(
        sheet=arguments.sheet,
        separator=(SEPARATORS | {"\\t": "\t"}).get(arguments.separator, arguments.separator),
        encoding=arguments.encoding,
        header={"yes": True, "no": False}.get(arguments.header),
        decimal=arguments.decimal,
        date_order=arguments.date_order,
        na_is_missing={"missing": True, "label": False}.get(arguments.na),
        transpose=arguments.transpose,
        missing=tuple(arguments.missing),
        target=... if arguments.target is None else arguments.target,
        ignore=tuple(arguments.ignore),
        kinds=dict(arguments.kind),
    )


def _add_reading(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading (guessed unless given)").add_argument
    add("--target", metavar="NAME", help="the column to predict, or none")
    add("--ignore", metavar="NAME", action="append", default=[], help="leave a column out; repeatable")
    kinds = f"one of {', '.join(KINDS)}; repeatable"
    add("--kind", metavar="NAME=KIND", type=setting_arguments.named, action="append", default=[], help=kinds)
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--separator", metavar="S", help=f"one character, or {', '.join(SEPARATORS)}")
    add("--encoding", metavar="NAME", help="such as utf-8 or cp1252")
    add("--header", choices=("yes", "no"), help="whether the first row names the columns")
    add("--transpose", action="store_true", help="each line is an attribute, and each column a row")
    add("--decimal", choices=DECIMAL_MARKS, metavar="MARK", help="the decimal mark: . or ,")
    add("--date-order", choices=DATE_ORDERS, help="whether 03/04/2031 has the day or the month first")
    codes = "a code that means missing, such as -999; repeatable; none switches the guess off"
    add("--missing", metavar="VALUE", action="append", default=[], help=codes)
    add("--na", choices=("missing", "label"), help="what NA and None mean in a category column")
