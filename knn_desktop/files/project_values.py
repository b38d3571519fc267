"""A Project to JSON values and back.

The dataclasses' own annotations say what each place must hold, so a file can name no class and smuggle in
no other type. A new field is saved with no change here; a new dataclass needs a line in SAVED_TYPES.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, fields
from functools import cache
from types import NoneType, UnionType
from typing import Any, Protocol, Union, get_args, get_origin, get_type_hints

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints, Mask
from knn_desktop.engine.column import Column
from knn_desktop.engine.conventions import ColumnConventions, Conventions
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.learning.inputs import Input
from knn_desktop.engine.learning.learned import DroppedRows, Layer, LearnedSpace, Lesson
from knn_desktop.engine.plane import Axes
from knn_desktop.engine.settings import Settings
from knn_desktop.engine.synthetic.recipe import Recipe
from knn_desktop.figure_options import FigureOptions
from knn_desktop.files.wording import quoted
from knn_desktop.project import ClassStyle, ColumnKind, Layers, Project, View

SAVED_TYPES: tuple[type, ...] = (
    Project,
    Dataset,
    Column,
    Conventions,
    ColumnConventions,
    Recipe,
    Settings,
    LearnedSpace,
    Input,
    Layer,
    DroppedRows,
    Lesson,
    Axes,
    ClassStyle,
    ColumnKind,
    Layers,
    View,
    FigureOptions,
)
ARRAY_TYPES: dict[Any, type] = {Floats: np.float64, Ints: np.intp, Mask: np.bool_}
NOT_FINITE = ("inf", "-inf", "nan")
MOST_INLINE_TEXTS = 10_000


class Damage(ValueError):
    """Its message says what is wrong, as a clause."""


class Shelf(Protocol):
    """Keeps what is too large for the JSON, and gives the name that stands for it."""

    def put_array(self, array: np.ndarray) -> str: ...
    def put_texts(self, texts: Sequence[str]) -> str: ...


class Stock(Protocol):
    def array(self, name: str) -> np.ndarray: ...
    def texts(self, name: str) -> tuple[str, ...]: ...


@cache
def field_types(saved_type: type) -> dict[str, Any]:
    hints = get_type_hints(saved_type, localns={each.__name__: each for each in SAVED_TYPES})
    return {field.name: hints[field.name] for field in fields(saved_type)}


def encoded(value: Any, shelf: Shelf) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, np.ndarray):
        return shelf.put_array(value)
    if type(value) in SAVED_TYPES:
        return {field.name: encoded(getattr(value, field.name), shelf) for field in fields(value)}
    if isinstance(value, Mapping):
        return {key: encoded(each, shelf) for key, each in value.items()}
    if isinstance(value, tuple | list):
        if len(value) > MOST_INLINE_TEXTS and isinstance(value[0], str):
            return shelf.put_texts(value)
        return [encoded(each, shelf) for each in value]
    raise TypeError(f"{type(value).__name__} is not among the types that a project saves")


def decoded(value: Any, kind: Any, stock: Stock, where: str) -> Any:
    """`where` names the place in a refusal."""
    origin, parts = get_origin(kind), get_args(kind)
    if kind in ARRAY_TYPES:
        if (
            isinstance(value, str)
            and (array := stock.array(value)).dtype.kind == np.dtype(ARRAY_TYPES[kind]).kind
        ):
            return array.astype(ARRAY_TYPES[kind], copy=False)
    elif origin in (Union, UnionType):
        return _either(value, parts, stock, where)
    elif kind in SAVED_TYPES and isinstance(value, dict):
        return _instance(value, kind, stock, where)
    elif origin in (Mapping, dict) and isinstance(value, dict):
        return {key: decoded(each, parts[1], stock, where) for key, each in value.items()}
    elif origin in (tuple, Sequence) and parts[0] is str and isinstance(value, str):
        return stock.texts(value)
    elif origin in (tuple, Sequence) and isinstance(value, list):
        kinds = parts[:1] * len(value) if origin is Sequence or parts[-1] is ... else parts
        if len(kinds) == len(value):
            return tuple(decoded(each, part, stock, where) for each, part in zip(value, kinds, strict=True))
    elif kind is float and value in NOT_FINITE:
        return float(value)
    elif kind is float and type(value) is int:
        return value if abs(value) < 2**53 else float(value)
    elif type(value) is kind or (kind is Any and not isinstance(value, list | dict)):
        return value
    raise Damage(f"{where} holds the wrong kind of value")


def _either(value: Any, kinds: tuple[Any, ...], stock: Stock, where: str) -> Any:
    if value is None and NoneType in kinds:
        return None
    *others, last = (kind for kind in kinds if kind is not NoneType)
    for kind in others:
        try:
            return decoded(value, kind, stock, where)
        except Damage:
            continue
    return decoded(value, last, stock, where)


def _instance(value: dict[str, Any], kind: type, stock: Stock, where: str) -> Any:
    kinds = field_types(kind)
    # Passing over a setting that a later version added would give other predictions.
    if unknown := sorted(value.keys() - kinds.keys()):
        raise Damage(f"{where} has {quoted(unknown[0])}, which only a newer version could know")
    for field in fields(kind):
        if field.name not in value and field.default is MISSING and field.default_factory is MISSING:
            raise Damage(f"{where} lacks “{field.name}”")
    return kind(
        **{name: decoded(each, kinds[name], stock, f"{where}.{name}") for name, each in value.items()}
    )
