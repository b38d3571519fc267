"""What follows a changed table: its weights, its class styles and the queries that it predicts."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from knn_desktop.document.document import Document
from knn_desktop.document.history import Edit, SetCells, SetFields, SetQueries
from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.knn.learned.space import LearnedInput
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.files.tables.queries import with_levels_like
from knn_desktop.project import Project
from knn_desktop.wording import all_quoted


def fields_for(project: Project, data: Dataset, names: Mapping[str, str] | None = None) -> dict[str, Any]:
    """Returns the Project's fields for this table instead of its own. `names` has new column names."""
    old, names = project.data, names or {}
    styles = dict(project.former_styles)
    if old.target is not None and project.styles != Project(old).styles:
        styles[old.target] = project.styles
    styles = _renamed(styles, names, data)
    own_styles = styles.pop(data.target, {}) if data.target is not None and data.has_classes else {}
    is_same_target = old.has_classes and names.get(old.target or "", old.target) == data.target
    return {
        "data": data,
        **in_every_panel(project, lambda each: settings_for(each, old, data, names)),
        "styles": project.styles if is_same_target else own_styles,
        "former_styles": styles,
        "case": _renamed(project.case, names, data),
        "former_kinds": _renamed(project.former_kinds, names, data),
    }


def settings_for(
    settings: Settings,
    old: Dataset,
    new: Dataset,
    names: Mapping[str, str] | None = None,
    resets_zeros: bool = False,
) -> Settings:
    """Carries the weights, by name, and what was learned from the old table to the new one.

    `names` has the columns' new names. With `resets_zeros`, weights that would all be 0 become equal.
    """
    return _throughout(partial(_carried, old, new, names or {}, resets_zeros), settings)


def _carried(
    old: Dataset, new: Dataset, names: Mapping[str, str], resets_zeros: bool, settings: Settings
) -> Settings:
    weights, space, dropped = settings.weights, settings.learned_space, settings.dropped
    if weights is not None:
        by_name = weights if isinstance(weights, Mapping) else settings.weights_by_name(old)
        weights = _renamed(by_name, names, new)
        if resets_zeros and not any(weights.get(column.name, 1) for column in new.attributes):
            weights = None
    # What was learned follows only a column that still has the same cells.
    moved = {
        was: now
        for was, now in names.items()
        if was != now and (space or dropped) and _has_same_cells(old[was], new, now)
    }
    if space and moved:
        inputs = tuple(replace(each, name=moved.get(each.name, each.name)) for each in space.inputs)
        space = replace(space, target=space.target and moved.get(space.target, space.target), inputs=inputs)
    if dropped and dropped.target in moved:
        dropped = replace(dropped, target=moved[dropped.target])
    carried = replace(settings, weights=weights or None, learned_space=space, dropped=dropped)
    if names.get(old.target or "", old.target) != new.target:
        carried = replace(carried, positive=None, threshold=None, recall=None)
    return carried if settings.score == settings.score_on(new) else replace(carried, score=None)


def following_class(project: Project, old: str, new: str | None) -> SetFields:
    """Returns the edit by which the positive class follows a new name, or goes with its threshold."""
    changes: dict[str, Any] = {"positive": new} if new else dict.fromkeys(["positive", "threshold", "recall"])
    follow = partial(_throughout, lambda each: replace(each, **changes) if each.positive == old else each)
    return SetFields(in_every_panel(project, follow))


def _following_level(project: Project, name: str, old: str, new: str) -> SetFields:
    """Returns the edit by which the settings and the typed case follow a renamed or merged level."""
    column = project.data[name]
    is_merged = new in (column.levels or ()) and (column.values == (column.levels or ()).index(new)).any()
    if name == project.data.target:
        return following_class(project, old, None if is_merged else new)
    swapped = {old: new, new: old}

    def rename(each: LearnedInput) -> LearnedInput:
        is_own = each.name == name and each.kind == "nominal"
        return replace(each, levels=tuple(swapped.get(a, a) for a in each.levels)) if is_own else each

    def follow(settings: Settings) -> Settings:
        if (space := settings.learned_space) is None or is_merged:
            return settings
        return replace(settings, learned_space=replace(space, inputs=tuple(map(rename, space.inputs))))

    case = {**project.case, name: new} if project.case.get(name) == old else project.case
    return SetFields({**in_every_panel(project, partial(_throughout, follow)), "case": case})


def in_every_panel(project: Project, change: Callable[[Settings], Settings]) -> dict[str, Any]:
    """Returns the Project's fields with a change made to the settings of each panel."""
    return {"settings": change(project.settings), "compared": tuple(map(change, project.compared))}


def _throughout(change: Callable[[Settings], Settings], settings: Settings) -> Settings:
    """Returns the settings with a change made to them and to their record of learning, or else themselves."""
    follow = partial(_throughout, change)
    if lesson := settings.lesson:
        folds = lesson.folds
        if folds and (each_fold := tuple(map(follow, folds.settings))) != folds.settings:
            folds = replace(folds, settings=each_fold)
        lesson = replace(lesson, before=follow(lesson.before), after=follow(lesson.after), folds=folds)
    changed = replace(change(settings), lesson=lesson)
    return settings if changed == settings else changed


def _has_same_cells(column: Column, data: Dataset, name: str) -> bool:
    return data.find(name) is not None and np.array_equal(column.values, data[name].values, equal_nan=True)


def _renamed(by_column: Mapping[str, Any], names: Mapping[str, str], data: Dataset) -> dict[str, Any]:
    moved = {names.get(name, name): value for name, value in by_column.items()}
    return {name: value for name, value in moved.items() if data.find(name) is not None}


def relabeling_queries(project: Project, column: Column, labels: Mapping[str, str]) -> SetQueries:
    """Returns the edit by which each key of `labels` stands for its value, in queries now and later.

    `column` is the table's column as it is to be.
    """
    queries, name = project.queries, column.name
    if queries is not None and queries.find(name) is not None:
        own = with_levels_like(queries[name], project.data[name])
        own = replace(own, levels=tuple(labels.get(level, level) for level in own.levels or ()))
        queries = queries.with_column(name, with_levels_like(own, column))
    return SetQueries(queries, project.data.conventions.with_aliases(name, labels))


def setting_cells(
    document: Document, ids: Ints, cells: Mapping[str, Floats], widened: Iterable[Column] = ()
) -> list[Edit]:
    """Returns the edits that set these cells. `widened` are columns that get new levels in the same step.

    Giving all the rows of a level one other level renames or merges it, so the queries, the typed case
    and the settings follow.
    """
    project, columns = document.project, {column.name: column for column in widened}
    edits: list[Edit] = [SetCells(ids, cells)]
    rows = project.data.rows_of(ids)
    for name, values in cells.items():
        column = columns.get(name, project.data[name])
        if labels := _replaced_levels(project.data[name], rows, values[: len(rows)], column):
            edits.append(edit := relabeling_queries(project, column, labels))
            if edit.queries is not project.queries:
                document.notify(
                    f"In the queries too, {all_quoted([*labels])} became {all_quoted([*labels.values()])}."
                )
            project = edit.apply(project)[0]
            for old, new in labels.items():
                edits.append(follower := _following_level(project, name, old, new))
                project = follower.apply(project)[0]
    return edits


def _replaced_levels(before: Column, rows: Ints, values: Floats, after: Column) -> dict[str, str]:
    """Returns the new label of each level whose rows all get that one. A single cell is only a correction."""
    if len(rows) < 2 or before.levels is None or after.levels is None or before.kind in ("id", "text"):
        return {}
    pairs = np.nan_to_num(np.array([before.values[rows], values]), nan=-1).astype(np.intp) + 1
    span = len(after.levels) + 1
    keys, counts = np.unique(pairs[0] * span + pairs[1], return_counts=True)
    old, new = keys // span - 1, keys % span - 1
    sizes = np.bincount(before.values[before.known].astype(np.intp), minlength=len(before.levels))
    is_replaced = (old >= 0) & (new >= 0) & (old != new) & (counts > 1) & (counts == np.append(sizes, 0)[old])
    return {
        before.levels[a]: after.levels[b] for a, b in zip(old[is_replaced], new[is_replaced], strict=True)
    }
