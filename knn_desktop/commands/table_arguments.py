"""The options that every command shares: the file, how to read it, and the settings."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Iterator
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

from knn_desktop.commands import output
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.learning.methods import with_local_net
from knn_desktop.engine.regression import with_degree
from knn_desktop.files.options import GUESS_ALL, ReadOptions
from knn_desktop.files.tables.read import Reading, read
from knn_desktop.files.tables.scoring_roles import role_notes
from knn_desktop.options import READING_OPTIONS, SETTING_OPTIONS
from knn_desktop.wording import quoted

REMEDIES = {
    "group": "--group none reverses this.",
    "dropped": "--use reverses this.",
    "leak": "--ignore drops a column, and --use keeps it.",
    "drift": "With --by-time, earlier rows predict later ones.",
}


def add_table(parser: ArgumentParser) -> None:
    """Adds FILE, the reading options and the settings."""
    parser.add_argument("file", metavar="FILE", type=Path, help="a table or a .knn project")
    _add_reading(parser)
    _add_settings(parser)


def load(arguments: Namespace, reading: Reading | None = None) -> tuple[Reading, Settings]:
    """The file, unless it is read already, and the settings that `add_table`'s options name."""
    if reading is None:
        reading = read_file(arguments)
        output.note(arguments, [*target_question(reading), *role_remarks(arguments, reading)], arguments.file)
    output.note(arguments, reading.warnings, arguments.file)
    return reading, _settings(arguments, reading)


def read_file(arguments: Namespace) -> Reading:
    # These refuse a bad value before a long read.
    Settings(**_given(arguments))
    Settings(weights=dict(arguments.weight))
    return read(arguments.file, _read_options(arguments))


def read_queries(arguments: Namespace, path: Path, like: Dataset) -> Dataset:
    """Returns a second file, read with the table's kinds, and notes its warnings."""
    reading = read(path, ReadOptions(like=like))
    output.note(arguments, reading.warnings, path)
    return reading.data


def target_question(reading: Reading) -> list[str]:
    """A note, if the target was guessed from its place alone."""
    if not reading.is_target_by_place:
        return []
    name = quoted(reading.data.target or "")
    return [f"Is {name} the target? It is a guess from its place alone; --target settles it."]


def role_remarks(arguments: Namespace, reading: Reading) -> list[str]:
    """Notes on the group, leaks and drift that the options leave open, each with its remedy."""
    data = reading.data
    named = [*arguments.use, *arguments.ignore, *filter(None, [arguments.group])]
    settled = {data[name].name for name in named if data.find(name) is not None}
    return [
        f"{note.text} {REMEDIES[note.kind]}"
        for note in role_notes(data)
        if not settled.issuperset(note.columns)
    ]


def _add_reading(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading (guessed unless given)")
    for name, option in READING_OPTIONS.items():
        add = partial(group.add_argument, f"--{option.flag}", dest=name, help=option.help)
        default = getattr(GUESS_ALL, name)
        if default is False:
            add(action="store_true")
        elif isinstance(default, tuple | dict):
            convert = _named if isinstance(default, dict) else str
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


def _add_settings(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("settings").add_argument
    for name, option in SETTING_OPTIONS.items():
        flag, default = "--" + name.replace("_", "-"), option.default or getattr(Settings, name)
        if option.type is bool:
            add(flag, action=BooleanOptionalAction, default=SUPPRESS, help=option.help)
        elif option.choices:
            purpose = f"{', '.join(option.choices)} (default: {default})"
            purpose = f"{option.help}: {purpose}" if option.help else purpose
            add(flag, choices=option.choices, metavar="NAME", default=SUPPRESS, help=purpose)
        else:
            convert = {"k": _count, "threshold": _threshold}.get(name, option.type)
            add(flag, type=convert, default=SUPPRESS, help=f"{option.help} (default: {default})")
    add("--local-net", action="store_true", help="fit values on the hidden layer of a small network")
    weights = "an attribute's weight (default: 1); repeatable"
    add("--weight", metavar="NAME=W", type=_weight, action="append", default=[], help=weights)
    in_order = "one for each attribute, in order"
    add("--weights", metavar="W,W,…", type=_numbers, default=SUPPRESS, help=in_order)


def _settings(arguments: Namespace, reading: Reading) -> Settings:
    """The settings that the command gives, over a project's own or the defaults."""
    data, given = reading.data, _given(arguments)
    start = reading.project.settings if reading.project else Settings()
    chosen = replace(start, **given)
    Settings(score=given.get("score"), positive=given.get("positive")).require_fit(data)
    if arguments.weight or "weights" in given:
        # By name, so that a saved project keeps them right when its attributes change.
        weights = {} if chosen.weights is None else chosen.weights_by_name(data)
        weights |= {data[name].name: weight for name, weight in arguments.weight}
        chosen = replace(chosen, weights=weights)
    if arguments.local_net:
        trained = with_local_net(data, chosen)
        chosen = replace(trained, k=given.get("k", trained.k))
    elif "degree" in given and "k" not in given:
        chosen = with_degree(data, chosen, chosen.degree)
    output.note(arguments, [*_without_effect(arguments, data, chosen), *_set_aside(data, chosen)])
    return chosen


def _given(arguments: Namespace) -> dict[str, Any]:
    return {f.name: getattr(arguments, f.name) for f in fields(Settings) if hasattr(arguments, f.name)}


def _without_effect(arguments: Namespace, data: Dataset, chosen: Settings) -> Iterator[str]:
    for name, option in SETTING_OPTIONS.items():
        is_set = name in arguments and getattr(chosen, name) != getattr(Settings, name)
        if is_set and option.needs and not option.applies(chosen, data):
            yield f"--{name.replace('_', '-')} has no effect without {option.needs}."
    if "recall" in arguments and getattr(arguments, "method", None) != "threshold":
        yield "--recall has no effect without “knn learn --method threshold”."
    for name, _ in arguments.weight:
        if data[name] not in data.attributes:
            yield f"The weight of {quoted(data[name].name)} has no effect, since it is in no distance."


def _set_aside(data: Dataset, chosen: Settings) -> Iterator[str]:
    if reason := chosen.why_set_aside(data):
        yield reason
    if chosen.dropped and not chosen.dropped.fits(data):
        yield "The dropped rows vote again, since the target has changed."


def _count(text: str) -> int | None:
    try:
        return None if text == "all" else int(text)
    except ValueError:
        raise ArgumentTypeError(f"“{text}” is neither a whole number nor all") from None


def _threshold(text: str) -> float | None:
    return None if text == "none" else _number(text)


def _named(text: str) -> tuple[str, str]:
    name, equals, value = text.rpartition("=")
    if not equals:
        raise ArgumentTypeError(f"“{text}” lacks the = between the column's name and its value")
    return name, value.strip()


def _weight(text: str) -> tuple[str, float]:
    name, value = _named(text)
    return name, _number(value)


def _numbers(text: str) -> list[float]:
    return [*map(_number, text.split(","))]


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise ArgumentTypeError(f"“{text}” is not a number") from None
