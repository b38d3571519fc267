"""An example's TOML file, read and checked. Nothing is computed until a page is opened."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from knn_desktop.engine.errors import InputError
from knn_desktop.files.reading import naming
from knn_desktop.options import SETTING_OPTIONS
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
PAGE = {
    "heading": str,
    "text": str,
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
    "tool": str,
    "tab": str,
    "experiment": str,
}
FILE = {"title": str, "page": [PAGE], **PAGE}
SOURCES = ("table", "rows", "generate")
TYPE_NAMES = {int: "a whole number", float: "a number", str: "text in quotes", bool: "true or false"}

Page = Mapping[str, Any]


@dataclass(frozen=True)
class Example:
    path: Path
    title: str
    pages: tuple[Page, ...]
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


def _inheriting(page: dict[str, Any], top: dict[str, Any]) -> Page:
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
