"""The options that name the settings."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Iterator
from dataclasses import fields, replace
from typing import Any

from knn_desktop.commands import output
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.metrics import METRICS
from knn_desktop.engine.regression import with_degree, with_local_net
from knn_desktop.engine.scalings import SCALINGS
from knn_desktop.engine.settings import Settings
from knn_desktop.engine.weightings import WEIGHTINGS
from knn_desktop.files.reading import Reading
from knn_desktop.files.wording import quoted

CHOICES: dict[str, Any] = {"metric": METRICS, "weighting": WEIGHTINGS, "scaling": SCALINGS}
PURPOSES = {
    "k": "the number of neighbors, or all",
    "p": "the power of the minkowski metric",
    "width": "the width of the gaussian and exponential weightings",
    "degree": "the degree of the local fit to a value target; raises k unless --k is given",
    "one_hot": "count each category as a binary attribute of its own",
    "balance": "divide each class's vote by the size of the class, and score by balanced accuracy",
    "copies_together": "in scores, hold a row's copies out with it (default: yes)",
}


def add_settings(parser: ArgumentParser) -> None:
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
    needs = {
        "p": (METRICS[chosen.metric].has_p, "--metric minkowski"),
        "width": (WEIGHTINGS[chosen.weighting].has_width, "--weighting gaussian or exponential"),
        "degree": (data.has_values, "a target of values"),
        "balance": (data.has_classes, "a target of classes"),
    }
    for name, (is_met, need) in needs.items():
        if not is_met and name in arguments and getattr(chosen, name) != getattr(Settings(), name):
            yield f"--{name} has no effect without {need}."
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
