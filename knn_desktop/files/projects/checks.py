"""What must hold in a project that was read from a file, beyond the types of its values."""

import math
import re

import numpy as np

from knn_desktop.engine.data.column import FLAG_KINDS, KINDS, NUMBER_KINDS, Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.knn.learned.auto_map import TREND, AutoMap
from knn_desktop.engine.knn.learned.space import ACTIVATIONS, LearnedSpace
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.learning.methods import METHODS
from knn_desktop.engine.runtime import limits
from knn_desktop.files.options import DATE_ORDERS, DECIMAL_MARKS
from knn_desktop.files.projects.schema import CorruptProject
from knn_desktop.project import PANEL_NAMES, SHAPES, Project
from knn_desktop.wording import quoted


def check_project(project: Project) -> None:
    for table in (value for value in vars(project).values() if isinstance(value, Dataset)):
        _check_table(table)
    _require(0 <= project.panel < len(project.panels) <= len(PANEL_NAMES), "the panels do not add up")
    for settings in project.panels:
        _check_settings(settings)
    for name, former in project.former_kinds.items():
        _require(former.kind in KINDS, f"the former kind of {quoted(name)} is unknown")
    every = (project.styles, *project.former_styles.values())
    for name, style in (item for styles in every for item in styles.items()):
        is_color = re.fullmatch("#[0-9a-fA-F]{6}", style.color)
        _require(is_color and style.shape in SHAPES, f"the class {quoted(name)} has no valid color or shape")
    _require(_are_finite(*project.probe or ()), "the probe is not at a finite position")
    if view := project.view:
        is_open = view.x[0] < view.x[1] and view.y[0] < view.y[1] and (view.aspect is None or view.aspect > 0)
        _require(is_open and _are_finite(*view.x, *view.y, view.aspect or 1), "the view is not a rectangle")


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise CorruptProject(otherwise)


def _are_finite(*numbers: float) -> bool:
    return all(map(math.isfinite, numbers))


def _check_table(data: Dataset) -> None:
    limits.check_shape(len(data), len(data.columns))
    _require(data.ids.ndim == 1 and (np.diff(data.ids, prepend=-1) > 0).all(), "the row ids do not ascend")
    for column in data.columns:
        _require(
            column.values.shape == (len(data),), f"the column {quoted(column.name)} has the wrong length"
        )
        _require(_suits_its_kind(column, data), f"the cells of {quoted(column.name)} do not suit its kind")
    _require(len(set(data.class_names)) == len(data.class_names), "two classes have one name")
    marks = {data.conventions.decimal, *(own.decimal for own in data.conventions.columns.values())}
    orders = {data.conventions.date_order, *(own.date_order for own in data.conventions.columns.values())}
    _require(marks <= {None, *DECIMAL_MARKS}, "a decimal mark is neither a point nor a comma")
    _require(orders <= {None, *DATE_ORDERS}, "a date order is neither dmy nor mdy")


def _suits_its_kind(column: Column, data: Dataset) -> bool:
    values, levels = column.values, column.levels
    if levels is None:
        return column.kind in (*NUMBER_KINDS, "id") and not np.isinf(values).any()
    if column.kind in NUMBER_KINDS or (column.kind in FLAG_KINDS and len(levels) != 2):
        return False
    if column.kind in FLAG_KINDS and column.name != data.target:
        # A query can hold any number where the table has only 0 and 1.
        return not np.isinf(values).any()
    return not ((values < 0) | (values >= len(levels)) | (values > np.floor(values))).any()


def _check_settings(settings: Settings) -> None:
    if (space := settings.learned_space) and space.auto:
        _require(_auto_connects(space, space.auto), "the arrays of Auto's space do not fit together")
    elif settings.learned_space:
        _require(
            _layers_connect(settings.learned_space), "the layers of the learned space do not fit together"
        )
    if settings.dropped:
        _require(settings.dropped.ids.ndim == 1, "the dropped rows are not a list")
    if lesson := settings.lesson:
        _require(lesson.method in METHODS, f"there is no learning method {quoted(lesson.method)}")
        _require(
            lesson.folds is None or lesson.folds.is_sound, "the held-out predictions do not fit together"
        )
        for each in (lesson.before, lesson.after, *(lesson.folds.settings if lesson.folds else ())):
            _check_settings(each)


def _layers_connect(space: LearnedSpace) -> bool:
    width = sum({"nominal": len(each.levels), "text": 0}.get(each.kind, 1) for each in space.inputs)
    for layer in space.layers:
        if layer.activation not in ACTIVATIONS or layer.matrix.shape != (*layer.bias.shape, width):
            return False
        if layer.bias.ndim != 1 or not (np.isfinite(layer.matrix).all() and np.isfinite(layer.bias).all()):
            return False
        width = len(layer.bias)
    return bool(space.layers and width) and all(_are_finite(each.mean, each.factor) for each in space.inputs)


def _auto_connects(space: LearnedSpace, auto: AutoMap) -> bool:
    """Whether the map can be applied: it is tried on a row, with and without its cells."""
    inputs = np.append(auto.basis.inputs, auto.sources[auto.sources != TREND])
    if not len(auto.basis.inputs) or inputs.min() < 0 or inputs.max() >= len(space.inputs):
        return False
    cells = dict.fromkeys(inputs.tolist(), np.array([0.0, np.nan]))
    try:
        with np.errstate(all="ignore"):
            found = [auto.mapped(cells, auto.matrix), auto.query_coordinates(cells, auto.lacking(cells)[0])]
        return (
            np.shape(found) == (2, 2, *auto.sources.shape)
            and np.size(found) > 0
            and bool(np.isfinite(found).all())
        )
    except (ValueError, IndexError, TypeError):
        return False
