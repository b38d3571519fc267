"""The options that name the settings."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Iterator
from dataclasses import fields, replace
from typing import Any

from knn_desktop.commands import output
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.regression import with_degree, with_local_net
from knn_desktop.engine.settings import Settings
from knn_desktop.files.reading import Reading
from knn_desktop.files.wording import quoted
from knn_desktop.options import SETTING_OPTIONS


def add_settings(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("settings").add_argument
    for name, option in SETTING_OPTIONS.items():
        flag, default = "--" + name.replace("_", "-"), getattr(Settings, name)
        if option.type is bool:
            add(flag, action=BooleanOptionalAction, default=SUPPRESS, help=option.help)
        elif option.choices:
            purpose = f"{', '.join(option.choices)} (default: {default})"
            add(flag, choices=option.choices, metavar="NAME", default=SUPPRESS, help=purpose)
        else:
            convert = _count if name == "k" else option.type
            add(flag, type=convert, default=SUPPRESS, help=f"{option.help} (default: {default})")
    add("--local-net", action="store_true", help="fit values on the hidden layer of a small network")
    weights = "an attribute's weight (default: 1); repeatable"
    add("--weight", metavar="NAME=W", type=_weight, action="append", default=[], help=weights)
    add(
        "--weights", metavar="W,W,…", type=_numbers, default=SUPPRESS, help="one for each attribute, in order"
    )


def check(arguments: Namespace) -> None:
    """Refuses a bad value before a long read."""
    Settings(**_given(arguments))
    Settings(weights=dict(arguments.weight))


def settings(arguments: Namespace, reading: Reading) -> Settings:
    """Those that the command gives, over a project's own or the defaults."""
    data, given = reading.data, _given(arguments)
    start = reading.project.settings if reading.project else Settings()
    chosen = replace(start, **given)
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
    for name, _ in arguments.weight:
        if data[name] not in data.attributes:
            yield f"The weight of {quoted(data[name].name)} has no effect, since it is in no distance."


def _set_aside(data: Dataset, chosen: Settings) -> Iterator[str]:
    in_force = chosen.in_force_on(data)
    if chosen.learned_space and not in_force.learned_space:
        yield "The learned space is set aside, since the target, attributes or weights have changed."
    if chosen.dropped and not in_force.dropped:
        yield "The dropped rows vote again, since the target has changed."


def _count(text: str) -> int | None:
    try:
        return None if text == "all" else int(text)
    except ValueError:
        raise ArgumentTypeError(f"“{text}” is neither a whole number nor all") from None


def named(text: str) -> tuple[str, str]:
    name, equals, value = text.rpartition("=")
    if not equals:
        raise ArgumentTypeError(f"“{text}” lacks the = between the column's name and its value")
    return name, value.strip()


def _weight(text: str) -> tuple[str, float]:
    name, value = named(text)
    return name, _number(value)


def _numbers(text: str) -> list[float]:
    return [*map(_number, text.split(","))]


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise ArgumentTypeError(f"“{text}” is not a number") from None
