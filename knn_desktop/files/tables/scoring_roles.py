"""The roles that keep a score honest: the group, the order of time, and attributes that leak the target."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.samples import sample_of
from knn_desktop.engine.evaluation.leaks import find_leaks
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.files.options import ReadOptions, means_none
from knn_desktop.files.tables.values import names
from knn_desktop.files.tables.values.names import words_of
from knn_desktop.wording import all_quoted, quoted

FEWEST_GROUPS, ROWS_PER_GROUP, GROUPS_PER_CLASS = 10, 3, 3
FIRST_ROWS = 2000
"""These rule out nearly every column of a large table."""
MEMBER_WORDS = {"subject", "subj", "patient", "participant"}
CODE_WORDS = names.ID_WORDS | names.NUMBERING_WORDS | {"code", "name"}
MEASURE_WORDS = names.CALENDAR_NAMES | {
    *("age", "years", "months", "week", "weeks", "days", "hours", "minutes", "seconds", "time", "period"),
    *("weight", "height", "length", "width", "size", "dose", "temperature", "income", "price", "amount"),
    *("score", "points", "marks", "grade", "level", "rank", "rating", "count", "total", "percent"),
}
COORDINATE = re.compile(r"(?:[a-z]|var|dim|col|column|feature|attr|attribute)[ _.]?\d*", re.IGNORECASE)
EMPTY_WORDS = MEMBER_WORDS | {"column", "the", "and", "per", "for", "has", "was", "num", "number"}
"""Two names that share only these are not about one thing."""


class RoleNote(NamedTuple):
    kind: Literal["group", "dropped", "leak", "drift"]
    columns: list[str]
    text: str


def with_scoring_roles(data: Dataset, options: ReadOptions, guesses: bool = True) -> Dataset:
    """The table with the roles that the options name, or else those guessed.

    Without `guesses`, as for a saved project, it keeps its own.
    """
    if options.by_time is not None:
        data = replace(data, by_time=None if means_none(options.by_time, data.names) else options.by_time)
    if options.group is not ...:
        data = with_group(data, None if means_none(options.group, data.names) else options.group)
    wanted = [data[name].name for name in options.use]
    data = _with_used(data, wanted, True)
    if not guesses:
        return data
    data = _with_used(data, [name for name in leaks_to_drop(data) if name not in wanted], False)
    group = guess_group(data, wanted) if options.group is ... else None
    return data if group is None else replace(data, group=group)


def role_notes(data: Dataset, progress: Progress = no_progress) -> list[RoleNote]:
    """What a user should know of the group, of leaks, and of a target that drifts with time."""
    notes, target = [], quoted(data.target or "")
    if data.group is not None:
        text = f"{quoted(data.group)} is the group: it is no attribute, and its rows are held out together."
        notes.append(RoleNote("group", [data.group], text))
    if dropped := dropped_leaks(data):
        verb, each = ("is", "it") if len(dropped) == 1 else ("are", "each")
        text = f"{all_quoted(dropped)} {verb} not used, since {each} alone gives {target} away."
        notes.append(RoleNote("dropped", dropped, text))
    if leaks := leaks_in_use(data, progress):
        gives, it = ("alone gives", "it is") if len(leaks) == 1 else ("each give", "they are")
        text = f"{all_quoted(leaks)} {gives} {target} away: a leak, unless {it} known beforehand."
        notes.append(RoleNote("leak", leaks, text))
    if data.by_time is None and (dates := find_leaks(data, dates_of(data))):
        text = f"Rows close in {quoted(dates[0])} have nearly the same {target}, which flatters the score."
        notes.append(RoleNote("drift", dates[:1], text))
    return notes


def with_group(data: Dataset, name: str | None) -> Dataset:
    """The table with this group, if it leaves something to score."""
    data = replace(data, group=name)
    if data.group is not None and not data.attributes:
        raise InputError(f"{quoted(data.group)} is the only attribute, so it cannot be the group.")
    return data


def guessed_again(old: Dataset, data: Dataset) -> Dataset:
    """`data`, which is `old` with another target, with the guesses made for that one. Choices stay."""
    is_guess = old.group == guess_group(replace(old, group=None))
    data = _with_used(replace(data, group=None) if is_guess else data, dropped_leaks(old), True)
    data = _with_used(data, leaks_to_drop(data), False)
    return replace(data, group=guess_group(data)) if is_guess else data


def leaks_in_use(data: Dataset, progress: Progress = no_progress) -> list[str]:
    """The attributes that give the target away. If all do, the target is merely easy.

    One that only tells the time is no leak: a target that drifts calls for scoring by time.
    """
    found = find_leaks(data, list(data.attributes), progress) if len(data.attributes) > 1 else []
    if len(found) == len(data.attributes):
        return []
    return [name for name in found if not any(_follows(data[name], date) for date in dates_of(data))]


def dates_of(data: Dataset) -> list[Column]:
    """The columns that can put the rows in order of time."""
    return [c for c in data.columns if c.name != data.target and (c.kind == "date" or c.name == data.by_time)]


def leaks_to_drop(data: Dataset) -> list[str]:
    """The leaks that share a word with the target's name, as `sub_grade` does with `grade`."""
    found = _namesake_leaks(data, data.attributes)
    return found if len(found) < len(data.attributes) else []


def dropped_leaks(data: Dataset) -> list[str]:
    """Those of the unused columns that are `leaks_to_drop`."""
    unused = (c for c in data.columns if not c.used and c.kind != "id" and c.name != data.group)
    return _namesake_leaks(data, tuple(unused))


def guess_group(data: Dataset, attributes: Collection[str] = ()) -> str | None:
    """The finest column of codes that its name, or a class that is constant within it, shows to be a group.

    The named `attributes` stay such.
    """
    if data.target_column is None:
        return None
    taken, sizes = (data.target, data.by_time, *attributes), {}
    for column in data.columns:
        leaves_an_attribute = data.attributes not in ((), (column,))
        if column.used and column.name not in taken and leaves_an_attribute and can_be_group(column):
            sizes[column.name] = _count_groups(data, column)
    return max(filter(sizes.get, sizes), key=sizes.__getitem__, default=None)


def _count_groups(data: Dataset, column: Column) -> int:
    """How many groups the column makes; 0 if it does not look like a group."""
    targets, first = data.require_target().values, data.labeled[:FIRST_ROWS]
    is_named = _is_named_as_group(column)
    if not is_named and not (data.has_classes and _keeps_class(column.values[first], targets[first])):
        return 0
    rows = data.labeled[column.known[data.labeled]]
    codes = np.unique(column.values[rows])
    if len(codes) < FEWEST_GROUPS or len(rows) < ROWS_PER_GROUP * len(codes) or (codes % 1).any():
        return 0
    if is_named:
        return len(codes)
    if 2 * len(rows) < len(data.labeled):  # remarks on a few rows
        return 0
    _, firsts, counts = np.unique(column.values[rows], return_index=True, return_counts=True)
    classes = targets[rows[firsts]].astype(np.intp)
    groups_by_class = np.bincount(classes, minlength=len(data.class_names))[data.class_sizes > 0]
    is_nested = len(groups_by_class) > 1 and groups_by_class.min() >= GROUPS_PER_CLASS
    if not (is_nested and _keeps_class(column.values[rows], targets[rows])):
        return 0
    return len(codes) if column.levels is not None or _are_codes(column.name, codes, counts, classes) else 0


def can_be_group(column: Column) -> bool:
    """Whether it holds text or, to judge by its first rows, whole numbers."""
    if column.levels is not None:
        return column.kind in ("nominal", "id", "text")
    return column.kind in ("numeric", "id") and not (column.values[:FIRST_ROWS] % 1 > 0).any()


def _is_named_as_group(column: Column) -> bool:
    """Subject, patient_no and store_id are; patient_age is not."""
    words = words_of(column.name)
    if not words:
        return False
    if words[-1] in names.ID_WORDS or words[-1].removesuffix("id") in MEMBER_WORDS - {words[-1]}:
        return True
    if words[0] == "id" and MEASURE_WORDS.isdisjoint(words):
        return True
    return not MEMBER_WORDS.isdisjoint(words) and set(words) <= MEMBER_WORDS | CODE_WORDS


def _keeps_class(values: Floats, classes: Floats) -> bool:
    """Whether rows with equal values have equal classes."""
    order = values.argsort()
    return not ((np.diff(values[order]) == 0) & (np.diff(classes[order]) != 0)).any()


def _are_codes(name: str, values: Floats, counts: Ints, classes: Ints) -> bool:
    """Whether distinct whole numbers, with these counts and classes, are codes and no measurement."""
    words = words_of(name)
    if not MEASURE_WORDS.isdisjoint(words) or COORDINATE.fullmatch(name.strip()):
        return False
    # Classes that are ranges of a measurement are constant within its values too.
    is_in_ranges = np.count_nonzero(np.diff(classes)) < 2 * len(np.unique(classes))
    is_even = np.bincount(counts).max() >= 0.6 * len(counts)
    consecutive = np.mean(np.diff(values) == 1)
    if is_in_ranges:
        # Codes count on from one class to the next, or start again at a round number, as 101 and 201 do.
        starts = values[np.append(True, (np.diff(values) > 1) & (np.diff(classes) != 0))]
        return bool(consecutive >= 0.8 and is_even and (starts % 100 <= 1).all())
    return bool(consecutive >= (0.3 if is_even else 0.8)) or not CODE_WORDS.isdisjoint(words[-1:])


def _follows(column: Column, date: Column) -> bool:
    """Whether a number only rises, or only falls, with the date."""
    rows = sample_of(np.flatnonzero(column.known & date.known), FIRST_ROWS)
    ranks = [np.sort(values).searchsorted(values) for values in (column.values[rows], date.values[rows])]
    if column.levels is not None or not all(each.any() for each in ranks):
        return False
    return bool(abs(np.corrcoef(ranks[0], ranks[1])[0, 1]) > 0.99)


def _namesake_leaks(data: Dataset, columns: tuple[Column, ...]) -> list[str]:
    words = set(words_of(data.target or "")) - EMPTY_WORDS
    words = {word for word in words if len(word) > 2 and not word.isdigit()}
    endings = tuple(word for word in words if len(word) > 3)  # as in logwage
    namesakes = [
        column
        for column in columns
        if column.kind != "date" and any(w in words or w.endswith(endings) for w in words_of(column.name))
    ]
    return find_leaks(replace(data, group=None), namesakes) if namesakes else []


def _with_used(data: Dataset, chosen: list[str], used: bool) -> Dataset:
    for name in chosen:
        if data[name].used != used:
            data = data.with_column(name, replace(data[name], used=used))
    return data
