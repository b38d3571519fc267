"""The options that every command shares: the file, how to read it, and the settings."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import Any

from knn_desktop.commands import output, setting_arguments
from knn_desktop.engine.settings import Settings
from knn_desktop.files.options import GUESS_ALL, ReadOptions
from knn_desktop.files.reading import Reading, read
from knn_desktop.files.wording import quoted
from knn_desktop.options import READING_OPTIONS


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


def _add_reading(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading (guessed unless given)")
    for name, option in READING_OPTIONS.items():
        add, default = (
            partial(group.add_argument, f"--{option.flag}", dest=name, help=option.help),
            getattr(GUESS_ALL, name),
        )
        if default is False:
            add(action="store_true")
        elif isinstance(default, tuple | dict):
            convert = setting_arguments.named if isinstance(default, dict) else str
            add(metavar=option.metavar, type=convert, action="append", default=[])
        else:
            add(metavar=option.metavar, choices=option.choices)


def _read_options(arguments: Namespace) -> ReadOptions:
    given: dict[str, Any] = {}
    for name, option in READING_OPTIONS.items():
        if isinstance(value := getattr(arguments, name), list):
            given[name] = type(getattr(GUESS_ALL, name))(value)
        elif value is not None:
            given[name] = option.words.get(value, value)
    return ReadOptions(**given)
