"""Where a report's project came from, and the command that gives the report again."""

import os
import shlex
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.projection import axis_logs
from knn_desktop.figure_options import FigureOptions
from knn_desktop.figures.layers import LAYERS
from knn_desktop.files.options import GUESS_ALL, ReadOptions
from knn_desktop.files.tables.read import Reading
from knn_desktop.options import READING_OPTIONS, SETTING_OPTIONS
from knn_desktop.project import Project

NOT_UNSET = ("score", "positive", "recall")
"""No option returns these to their defaults."""
SAID_BY_OPTIONS = ("settings", "axes", "layers", "view", "probe", "pinned", "figure", "case")
"""The fields of a Project that a command can change."""
READING_ORDER = (
    "sheet transpose encoding separator header decimal date_order na_is_missing target ignore missing"
)
"""These come first, in the order in which reading uses them."""


@dataclass(frozen=True)
class ReportSource:
    name: str
    """A file's name without its folder, or the name of a document that has no file."""
    reading: Reading | None = None
    """What reading that file gives."""
    queries: str | None = None
    """The name of the file that a command read the project's queries from."""


def command_for(project: Project, origin: ReportSource, more: list[str], output: str) -> str | None:
    """The command that writes this report; None if neither the file nor an option holds all the work."""
    if origin.reading is None:
        return None
    start = origin.reading.project or Project(origin.reading.data)
    start = start if origin.queries is None else replace(start, queries=project.queries)
    if not _differs_only_by_options(project, start):
        return None
    words = [
        *_reading_words(origin.reading.options),
        *_settings_words(project, start),
        *_picture_words(project, start),
        *_figure_words(project.figure, start.figure),
        *_query_words(project, start, origin.queries),
        *more,
    ]
    return command_line(origin.name, words, output)


def command_line(name: str, words: list[str], output: str) -> str:
    line = ["knn", "report", "./" + name if name.startswith("-") else name, *words, "-o", output]
    return subprocess.list2cmdline(line) if os.name == "nt" else shlex.join(line)


def _differs_only_by_options(project: Project, start: Project) -> bool:
    plain = {name: getattr(start.settings, name) for name in ("weights", *SETTING_OPTIONS)}
    others = vars(project).keys() - {"data", *SAID_BY_OPTIONS}
    return (
        is_same_table(project.data, start.data)
        and replace(project.settings, **plain) == start.settings
        and all(getattr(project.settings, name) or not plain[name] for name in NOT_UNSET)
        and bool(project.case or not start.case)
        and all(vars(project)[name] == vars(start)[name] for name in others)
    )


def is_same_table(one: Dataset, other: Dataset) -> bool:
    def heads(data: Dataset) -> object:
        return (
            data.target,
            data.group,
            data.by_time,
            [(c.name, c.kind, c.levels, c.used, c.log) for c in data.columns],
        )

    return one is other or (heads(one) == heads(other) and has_same_cells(one, other))


def has_same_cells(one: Dataset, other: Dataset) -> bool:
    return one.names == other.names and all(
        a is b or (a.levels == b.levels and np.array_equal(a.values, b.values, True))
        for a, b in zip(one.columns, other.columns, strict=True)
    )


def _option(name: str, value: object) -> list[str]:
    name = name.replace("_", "-")
    if isinstance(value, bool):
        return [f"--{name}" if value else f"--no-{name}"]
    return [f"--{name}={value}"] if str(value).startswith("-") else [f"--{name}", str(value)]


def _reading_words(options: ReadOptions) -> Iterator[str]:
    """Spells out every guess, so that a version that guesses otherwise reads the same table."""
    options = replace(options, target=options.target or "none", group=options.group or "none")
    for name in dict.fromkeys([*READING_ORDER.split(), *READING_OPTIONS]):
        option, value = READING_OPTIONS[name], getattr(options, name)
        if isinstance(value, Mapping):
            value = [f"{key}={each}" for key, each in value.items()]
        if value != getattr(GUESS_ALL, name):
            for each in value if isinstance(value, tuple | list) else [value]:
                word = next((word for word, meaning in option.words.items() if meaning == each), each)
                yield from _option(option.flag, word)


def _settings_words(project: Project, start: Project) -> Iterator[str]:
    for name in SETTING_OPTIONS:
        value = getattr(project.settings, name)
        # A degree raises k unless k is given.
        if value != getattr(start.settings, name) or name == "k":
            yield from _option(name, value if value is not None else "all" if name == "k" else "none")
    before = start.settings.weights_by_name(start.data)
    for name, weight in project.settings.weights_by_name(project.data).items():
        yield from () if weight == before[name] else _option("weight", f"{name}={weight}")


def _picture_words(project: Project, start: Project) -> Iterator[str]:
    axes = project.axes.shown(project.data, project.settings)
    if axes.are_components:
        yield "--components"
    elif axes.y is not None:
        yield from (*_option("x", axes.x), *_option("y", axes.y))
    if axes.by_score:
        yield "--best-axes"
    logs = axis_logs(project.data, project.settings, project.axes)

    def in_units(axis: int, position: float) -> float:
        return float(log.values(position)) if (log := logs[axis]) else position

    if view := project.view:
        edges = (in_units(axis, edge) for axis, both in enumerate((view.x, view.y)) for edge in both)
        numbers = *edges, *filter(None, [view.aspect])
        yield from _option("view", ",".join(f"{number:.15g}" for number in numbers))
    if project.probe is not None and project.layers.probe:
        yield from _option("probe", ",".join(str(in_units(*each)) for each in enumerate(project.probe)))
    elif start.probe is not None:
        yield "--no-probe"
    for name, shown in vars(project.layers).items():
        yield from (
            () if not LAYERS[name].help or shown == getattr(start.layers, name) else _option(name, shown)
        )


def _query_words(project: Project, start: Project, queries: str | None) -> Iterator[str]:
    if queries is not None:
        yield from _option("queries", queries)
    for column in project.data.attributes if project.case != start.case else ():
        if text := project.case.get(column.name):
            yield from _option("case", f"{column.name}={text}")


def _figure_words(figure: FigureOptions, start: FigureOptions) -> Iterator[str]:
    """The figure's options apart from its size, which a report sets itself."""
    for name in ("title", "legend", "grayscale"):
        if getattr(figure, name) != getattr(start, name):
            yield from _option(name, getattr(figure, name))
