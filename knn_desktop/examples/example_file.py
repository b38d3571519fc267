"""An example's TOML file, read and checked, and each of its pages as a LessonPage."""

import math
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, get_args, get_origin

import numpy as np

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.synthetic_recipe import Recipe
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.learning.cross_validation import learn
from knn_desktop.engine.projection import Axes, first_axes
from knn_desktop.engine.regression import with_degree
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress, stage
from knn_desktop.engine.synthetic.noise import with_noise_attributes, with_wrong_labels
from knn_desktop.engine.synthetic.tables import fish_catch, generate
from knn_desktop.examples.lesson import Lesson, LessonPage
from knn_desktop.examples.placeholders import check_text, plain_as_markdown
from knn_desktop.files.options import Pasted, ReadOptions
from knn_desktop.files.tables.read import naming, read
from knn_desktop.files.tables.scoring_roles import dropped_leaks, with_scoring_roles
from knn_desktop.options import SETTING_OPTIONS
from knn_desktop.project import PANEL_NAMES, Layers, Project, View
from knn_desktop.resource_files import RESOURCES

EXAMPLES = RESOURCES / "examples"
SAMPLES = EXAMPLES / "samples"
LARGEST_FILE = 1_000_000

# What each key may hold. A set offers choices, [x] is a list of x, and {str: x} is a table of x by any name.
NUMBER = frozenset({int, float})
SETTINGS = {
    **{name: NUMBER if option.type is float else option.type for name, option in SETTING_OPTIONS.items()},
    "k": frozenset({int, str}),
    "weights": {str: NUMBER},
    "learn": [str],
}
SETUP = {
    field.name: [get_args(field.type)[0]] if get_origin(field.type) is tuple else field.type
    for field in fields(LessonPage)
    if field.name not in ("project", "heading", "text")
}
"""The keys that are fields of LessonPage, as they are."""
PAGE = {
    "heading": str,
    "text": str,
    "markdown": bool,
    "table": str,
    "rows": str,
    "generate": {"shape": str, "rows": int, "noise": NUMBER, "seed": int},
    "target": str,
    "attributes": [str],
    "kinds": {str: str},
    "cells": [{"row": int, "column": str, "value": frozenset({int, float, str})}],
    "noise": {"attributes": int, "labels": NUMBER, "seed": int},
    "settings": SETTINGS,
    "compare": [SETTINGS],
    "axes": [str],
    "show": [str],
    "hide": [str],
    "probe": [NUMBER],
    "view": [NUMBER],
    "equal_units": bool,
    **SETUP,
}
FILE = {"title": str, "page": [PAGE], **PAGE}
SOURCES = ("table", "rows", "generate")
TYPE_NAMES = {int: "a whole number", float: "a number", str: "text in quotes", bool: "true or false"}

ExamplePage = Mapping[str, Any]


@dataclass(frozen=True)
class Example:
    path: Path
    title: str
    pages: tuple[ExamplePage, ...]
    """Each with the keys from the top of the file, unless it has its own."""


def read_example(path: Path) -> Example:
    with naming(path):
        if path.stat().st_size > LARGEST_FILE:
            raise InputError("An example is at most 1 MB. Keep its table in a file beside it.")
        try:
            content = tomllib.loads(path.read_text("utf-8-sig"))
        except UnicodeDecodeError:
            raise InputError("An example must be saved as UTF-8.") from None
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"It is not valid TOML: {error}.") from None
        _check(content, FILE, "the file")
    title, pages = content.pop("title", path.stem), content.pop("page", None) or [{}]
    return Example(path, title, tuple(_inheriting(page, content) for page in pages))


def shipped(folder: Path = EXAMPLES) -> list[Path]:
    return sorted(folder.glob("*.toml"))


def following(example: Example) -> Path | None:
    """The shipped lesson that comes after this one."""
    lessons = shipped()
    return lessons[lessons.index(example.path) + 1] if example.path in lessons[:-1] else None


def _inheriting(page: dict[str, Any], top: dict[str, Any]) -> ExamplePage:
    if any(key in page for key in SOURCES):
        top = {key: value for key, value in top.items() if key not in SOURCES}
    return top | page | {"settings": top.get("settings", {}) | page.get("settings", {})}


def _check(value: Any, kind: Any, where: str) -> None:
    if isinstance(kind, dict):
        if not isinstance(value, dict):
            raise InputError(f"{where} must be a table, such as {{ name = value }}.")
        for key, each in value.items():
            if key not in kind and str not in kind:
                raise InputError(f"There is no key “{key}” in {where}. The keys are {', '.join(kind)}.")
            _check(each, kind.get(key, kind.get(str)), f"“{key}”")
    elif isinstance(kind, list):
        if not isinstance(value, list):
            raise InputError(f"{where} must be a list in square brackets.")
        for each in value:
            _check(each, kind[0], where)
    elif type(value) not in (types := kind if isinstance(kind, frozenset) else {kind}):
        wanted = [
            name
            for each, name in TYPE_NAMES.items()
            if each in types and not (each is int and float in types)
        ]
        raise InputError(f"{where} must be {' or '.join(wanted)}, not {value!r}.")


def lesson_of(example: Example, progress: Progress = no_progress) -> Lesson:
    count = len(example.pages)
    pages = (lesson_page(example, number, stage(progress, number, count)) for number in range(count))
    return Lesson(example.title, tuple(pages))


def lesson_page(example: Example, number: int, progress: Progress = no_progress) -> LessonPage:
    page, project = example.pages[number], page_project(example, number, progress)
    setup: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value for key, value in page.items() if key in SETUP
    }
    text = page.get("text", "") if page.get("markdown") else plain_as_markdown(page.get("text", ""))
    with naming(example.path):
        return LessonPage(project, page.get("heading", ""), text, **setup)


def page_project(example: Example, number: int, progress: Progress = no_progress) -> Project:
    """The project that a page describes. Pages count from 0."""
    page = example.pages[number]
    with naming(example.path):
        check_text(page.get("heading", "") + page.get("text", ""))
        data = _changed(_table(page, example.path.parent, progress), page)
        panels = page.get("compare") or [{}]
        if len(panels) > len(PANEL_NAMES):
            raise InputError(f"At most {len(PANEL_NAMES)} settings can be compared, not {len(panels)}.")
        own, *others = (_settings(data, page["settings"] | panel, progress) for panel in panels)
        probe = _numbers(page, "probe", 2)
        return Project(
            data,
            own,
            _axes(data, page["axes"]) if "axes" in page else first_axes(data, own, progress),
            layers=_layers(page),
            view=_view(page),
            probe=(probe[0], probe[1]) if probe else None,
            pinned=bool(probe),
            compared=tuple(others),
        )


def _table(page: ExamplePage, folder: Path, progress: Progress) -> Dataset:
    if sum(key in page for key in SOURCES) != 1:
        raise InputError(f"A page needs exactly one of {', '.join(SOURCES)}.")
    if (wanted := page.get("generate")) is not None:
        return generate(replace(Recipe.usual(wanted.get("shape", "")), **wanted))
    if page.get("table") == "fish":
        return fish_catch()
    source = Pasted(page["rows"]) if "rows" in page else _table_path(page["table"], folder)
    header = True if "rows" in page else None
    options = ReadOptions(header=header, target=page.get("target", ...), kinds=page.get("kinds", {}))
    # A page's text is about the attributes that its author saw, so no group or leak is guessed.
    data = read(source, replace(options, group=None), progress).data
    return with_scoring_roles(data, ReadOptions(use=tuple(dropped_leaks(data))), guesses=False)


def _table_path(name: str, folder: Path) -> Path:
    """A sample's path, or one in the folder: someone else's example must not reach other files."""
    if name in {path.stem for path in SAMPLES.glob("*.csv")}:
        return SAMPLES / f"{name}.csv"
    if "\0" in name or not (folder / name).resolve().is_relative_to(folder.resolve()):
        raise InputError(f"The table “{name}” must be in the example's own folder.")
    return folder / name


def _changed(data: Dataset, page: ExamplePage) -> Dataset:
    if "attributes" in page:
        data = data.select(page["attributes"])
    for cell in page.get("cells", ()):
        if len(cell) < 3 or not 1 <= cell["row"] <= len(data):
            raise InputError(f"Each of “cells” needs a row from 1 to {len(data)}, a column and a value.")
        column = data[cell["column"]]
        if math.isnan(value := column.parse(str(cell["value"]))) and cell["value"] != "":
            raise InputError(f"“{column.name}” cannot hold “{cell['value']}”.")
        data = data.with_cells(column.name, np.array([cell["row"] - 1]), np.array([value]))
    if noise := page.get("noise"):
        data = with_wrong_labels(data, noise.get("labels", 0), noise.get("seed", 0))
        data = with_noise_attributes(data, noise.get("attributes", 0), noise.get("seed", 0))
    return data


def _settings(data: Dataset, given: Mapping[str, Any], progress: Progress) -> Settings:
    plain: dict[str, Any] = {**given, "k": None} if given.get("k") == "all" else dict(given)
    methods = plain.pop("learn", ())
    settings = Settings(**plain)
    if "k" not in given:
        settings = with_degree(data, settings, settings.degree)
    for method in methods:
        settings = learn(data, method, settings, progress=progress)
    return settings


def _axes(data: Dataset, names: Sequence[str]) -> Axes:
    if len(names) > 2:
        raise InputError("“axes” names two attributes, or none for the principal components.")
    x, y, *_ = *(data[name].name for name in names), None, None
    return Axes(x, y)


def _layers(page: ExamplePage) -> Layers:
    chosen = dict.fromkeys(page.get("show", ()), True) | dict.fromkeys(page.get("hide", ()), False)
    known = [field.name for field in fields(Layers)]
    if unknown := sorted(chosen.keys() - known):
        raise InputError(f"There is no layer “{unknown[0]}”. Choose from {', '.join(known)}.")
    return Layers(**chosen)


def _view(page: ExamplePage) -> View | None:
    if not (edges := _numbers(page, "view", 4)):
        return None
    left, right, bottom, top = edges
    if not (left < right and bottom < top):
        raise InputError("“view” must be [left, right, bottom, top], with the lower of each pair first.")
    return View((left, right), (bottom, top), 1.0 if page.get("equal_units") else None)


def _numbers(page: ExamplePage, key: str, count: int) -> list[float]:
    numbers = page.get(key, [])
    if len(numbers) not in (0, count) or not all(abs(number) < 1e100 for number in numbers):
        raise InputError(f"“{key}” must be a list of {count} finite numbers.")
    return [float(number) for number in numbers]
