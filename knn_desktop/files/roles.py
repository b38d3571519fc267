"""Which columns only name the rows, and which one is the target."""

import math
from collections.abc import Sequence

import numpy as np

from knn_desktop.engine import limits
from knn_desktop.engine.arrays import Floats
from knn_desktop.engine.column import FLAG_KINDS, Column
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.labels import as_number
from knn_desktop.files import names
from knn_desktop.files.names import words_of

SHORTEST_RUN = 10
FEW_CLASSES = 20
HAND_TYPED_ROWS = 100


class Profile:
    """A column and the facts about it that the guesses use."""

    def __init__(self, column: Column, is_unnamed: bool = False) -> None:
        self.column, self.name, self.is_unnamed = column, column.name, is_unnamed
        self.words = words_of(column.name)
        self.key = " ".join(self.words)
        self.is_text = column.kind == "nominal"
        self.known = len(column.values) - column.missing
        self._wholes = _distinct_wholes(column)
        self.is_whole = self._wholes is not None
        self.distinct = len(column.levels or ()) if self._wholes is None else len(self._wholes)
        """Counted only for categories and whole numbers."""
        if column.kind == "binary":
            self.distinct = int((column.values == 0).any()) + int((column.values == 1).any())

    @property
    def is_unique(self) -> bool:
        return self.distinct == self.known > 1

    @property
    def is_run(self) -> bool:
        """Whether the values are consecutive integers."""
        return self._wholes is not None and self._wholes[-1] - self._wholes[0] == self.distinct - 1

    @property
    def is_mostly_unique(self) -> bool:
        return self.distinct > 0.6 * self.known

    @property
    def is_named_as_id(self) -> bool:
        words, last = self.words, "".join(self.words[-1:])
        if not (self.is_text or self.is_whole or (last in names.ID_WORDS and self.column.kind == "binary")):
            return False
        if last in names.ID_WORDS or (words[:1] == ["id"]):
            return True
        if self.is_unnamed:
            return self.is_unique and (self.is_text or self.is_run or _is_ascending(self.column))
        if self.is_text and (self.key in names.ROW_NAMES or last in names.REMARK_NAMES):
            return True
        if self.is_text and last in names.ROW_NAMES:
            return self.is_mostly_unique
        if last in names.NUMBERING_WORDS and len(words) > 1:
            return words[-2] in names.NUMBERED_THINGS
        if self.key in names.NUMBERING_WORDS | names.NUMBERED_THINGS:
            return (self.is_unique and len(self.key) > 1) or self.key == "#"
        return last.endswith("id") and self.is_unique and self.known >= SHORTEST_RUN

    @property
    def is_named_as_target(self) -> bool:
        return self.key in names.TARGET_NAMES

    @property
    def has_classes(self) -> bool:
        """Whether, as a target, it is classes rather than values."""
        if self._wholes is None:
            return self.column.levels is not None
        if names.CLASS_WORDS.intersection(self.words[-1:]):
            return self.distinct <= limits.CLASSES.most
        is_numbering = (
            self.is_run and self._wholes[0] in (0, 1) and self.distinct < min(self.known, SHORTEST_RUN)
        )
        return self.distinct <= FEW_CLASSES and (2 * self.distinct <= self.known or is_numbering)

    @property
    def can_be_target(self) -> bool:
        fits = not self.is_text or self.distinct <= limits.CLASSES.most
        return self.known > 0 and self.column.kind not in ("date", "id", "text") and fits


def _distinct_wholes(column: Column) -> Floats | None:
    if column.kind != "numeric" or (column.values[:100] % 1 > 0).any():
        return None
    known = column.values[column.known]
    return np.unique(known) if len(known) and (known == np.floor(known)).all() else None


def _is_ascending(column: Column) -> bool:
    return bool((np.diff(column.values) > 0).all())


def looks_like_id(profile: Profile, table: Sequence[Profile]) -> bool:
    if profile.is_named_as_id:
        return True
    if profile.is_text:
        is_first = profile is table[0] and profile.is_unique and profile.known > 3
        return is_first or (profile.distinct >= SHORTEST_RUN and profile.is_mostly_unique)
    is_coordinate = profile.name in ("x", "y") and {"x", "y"} <= {other.name for other in table}
    return profile.is_run and profile.is_unique and profile.known >= SHORTEST_RUN and not is_coordinate


def guess_target(table: Sequence[Profile], ids: Sequence[Profile]) -> Profile | None:
    """`table` is without the ignored columns."""
    able = [profile for profile in table if profile.can_be_target]
    if len(table) < 2 or not able:
        return None
    if named := _named_target(able, table):
        return named
    if _labels_each_point(table):
        return table[-1]
    id_names = {profile.name for profile in ids}
    others = [p for p in able if p.name not in id_names and p.key not in names.CALENDAR_NAMES]
    if not others:
        return None
    ends = [others[-1], others[0]]
    candidates = [
        *(p for p in ends if names.TARGET_WORDS.intersection(p.words)),
        *(p for p in ends[1:] if p.key == "y" and all(other.key != "x" for other in table)),
        *(p for p in ends[:1] if p.has_classes and (p.distinct > 1 or (p.is_text and len(table) <= 3))),
        *(p for p in ends[1:] if p.has_classes and p.distinct > 1 and p.key != "x"),
        *(p for p in reversed(others) if p.column.kind == "numeric"),
        *(p for p in reversed(others) if p.distinct > 1),
    ]
    return next(iter(candidates), None)


def is_doubtful_target(data: Dataset) -> bool:
    """Whether a guessed target is as likely one more attribute, as in a textbook's table of a few objects."""
    target = data.target_column
    if target is None or len(data) > HAND_TYPED_ROWS:
        return False
    profile = Profile(target)
    if profile.is_named_as_target or names.TARGET_WORDS.intersection(profile.words):
        return False
    if data.has_classes and not any(column.kind == "id" for column in data.columns):
        return False
    columns = (*data.attributes, target)
    return all(column.kind in FLAG_KINDS for column in columns) or all(map(_is_numbers, columns))


def _is_numbers(column: Column) -> bool:
    if column.levels is None:
        return column.kind == "numeric"
    return not any(math.isnan(as_number(level)) for level in column.levels)


def _named_target(able: Sequence[Profile], table: Sequence[Profile]) -> Profile | None:
    named = [profile for profile in able if profile.is_named_as_target]
    if named and named[-1] is table[-1]:
        return named[-1]
    return min(named, key=lambda profile: names.TARGET_NAMES.index(profile.key), default=None)


def _labels_each_point(table: Sequence[Profile]) -> bool:
    """A small typed table of one or two coordinates and a label, where each label may occur only once."""
    *coordinates, last = table
    if len(coordinates) > 2 or not last.is_text or last.known > HAND_TYPED_ROWS or not last.can_be_target:
        return False
    is_remark = bool((names.REMARK_NAMES | names.ID_WORDS).intersection(last.words))
    return not is_remark and all(not p.is_text and not p.is_named_as_id for p in coordinates)
