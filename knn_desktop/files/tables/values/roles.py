"""Which columns only name the rows, and which one is the target."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from knn_desktop.engine.data.column import FLAG_KINDS, Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.labels import as_number
from knn_desktop.engine.runtime import limits
from knn_desktop.engine.runtime.arrays import Floats
from knn_desktop.files.tables.values import names
from knn_desktop.files.tables.values.names import words_of

SHORTEST_RUN = 10
FEW_CLASSES = 20
HAND_TYPED_ROWS = 100
FEW_COLUMNS = 6


class ColumnProfile:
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
        return (
            self.known > 0 and self.column.kind not in ("date", "id", "text") and not self.has_too_many_labels
        )

    @property
    def has_too_many_labels(self) -> bool:
        return self.is_text and self.distinct > limits.CLASSES.most

    @property
    def is_outcome(self) -> bool:
        """Whether its name has a word for what people predict, such as churn or price."""
        is_event = self.key == "status" or not names.EVENT_WORDS.isdisjoint(self.words)
        if is_event and self.has_classes and 1 < self.distinct <= FEW_CLASSES:
            return True
        is_amount = self.column.kind == "numeric" and "per" not in self.words
        return is_amount and not names.AMOUNT_WORDS.isdisjoint(self.words)

    @property
    def is_serial(self) -> bool:
        """Whether the values are long whole numbers, mostly distinct, and not round as prices are."""
        if self._wholes is None or self.known < SHORTEST_RUN or self.distinct < 0.7 * self.known:
            return False
        return bool(
            self._wholes[0] > 0 and np.median(self._wholes) >= 1e5 and (self._wholes % 10 > 0).mean() > 0.5
        )


class TargetGuess(NamedTuple):
    target: ColumnProfile | None
    is_by_place: bool = False
    """Whether only its place among the columns speaks for it."""


def _distinct_wholes(column: Column) -> Floats | None:
    if column.kind != "numeric" or (column.values[:100] % 1 > 0).any():
        return None
    known = column.values[column.known]
    return np.unique(known) if len(known) and (known == np.floor(known)).all() else None


def _is_ascending(column: Column) -> bool:
    return bool((np.diff(column.values) > 0).all())


def looks_like_id(profile: ColumnProfile, table: Sequence[ColumnProfile]) -> bool:
    if profile.is_named_as_id:
        return True
    if profile.is_text:
        is_first = profile is table[0] and profile.is_unique and profile.known > 3
        return is_first or (profile.distinct >= SHORTEST_RUN and profile.is_mostly_unique)
    # With no name to go by. Two such columns are more likely measurements, such as map coordinates.
    if profile.name == "column 1" and profile.is_serial and not any(other.is_serial for other in table[1:]):
        return True
    if (
        profile.is_whole
        and {"date", "day"}.intersection(profile.words)
        and np.nanmin(profile.column.values) > 10_000
    ):
        return False  # a spreadsheet's serial numbers of days
    is_coordinate = profile.name in ("x", "y") and {"x", "y"} <= {other.name for other in table}
    return profile.is_run and profile.is_unique and profile.known >= SHORTEST_RUN and not is_coordinate


def guess_target(table: Sequence[ColumnProfile], ids: Sequence[ColumnProfile], stem: str = "") -> TargetGuess:
    """The likeliest target. `table` is without the ignored columns, and `stem` is the file's name."""
    if len(table) < 2:
        return TargetGuess(None)
    if named := _named_target(table):
        return TargetGuess(named)
    id_names = {profile.name for profile in ids}
    others = [
        p for p in table if p.can_be_target and p.name not in id_names and p.key not in names.CALENDAR_NAMES
    ]
    by_name = _target_by_words(others, table, stem) if others else None
    if by_name and (by_name is table[-1] or not _labels_each_point(table)):
        return TargetGuess(by_name)
    if _labels_each_point(table):
        return TargetGuess(table[-1], not names.TARGET_WORDS.intersection(table[-1].words))
    if not others:
        return TargetGuess(None)
    last, first = others[-1], others[0]
    if last.has_classes and (last.distinct > 1 or (last.is_text and len(table) <= 3)):
        return TargetGuess(last, True)
    candidates = [
        *([first] if first.has_classes and first.distinct > 1 and first.key != "x" else []),
        *(p for p in reversed(others) if p.column.kind in ("numeric", "duration")),
        *(p for p in reversed(others) if p.distinct > 1),
    ]
    return TargetGuess(next(iter(candidates), None), bool(candidates))


def _target_by_words(
    others: Sequence[ColumnProfile], table: Sequence[ColumnProfile], stem: str
) -> ColumnProfile | None:
    """The column that the file is named after, or whose own name suggests it. `others` can be the target."""
    last, first = others[-1], others[0]
    if names.TARGET_WORDS.intersection(last.words) or (last.key == "y" and not _has_x(table)):
        return last
    # A short table that ends in classes is about those, even if it has a price or is named height.csv.
    ends_in_classes = len(table) <= FEW_COLUMNS and last.has_classes and last.distinct > 1
    able = [last] if ends_in_classes else others
    namesakes = [p for p in others if names.is_in_file_name(p.name, stem) and p.distinct != 1]
    if len(namesakes) == 1 and (namesakes[0] in able or namesakes[0].has_classes):
        return namesakes[0]
    if first.key == "y" and not _has_x(table):
        return first
    # In the middle of a table, a status is just one more attribute.
    outcomes = [p for p in others if p.is_outcome and (p.key != "status" or p in (first, last))]
    if outcomes := [p for p in outcomes if p in able or p.distinct == 2]:
        # Events before amounts; then the ends; then price before competitor price.
        best = min(outcomes, key=lambda p: (not p.has_classes, p is not last, p is not first, len(p.words)))
        if best in (first, last) or not (last.has_classes and last.distinct == 2):
            return best
    return first if names.TARGET_WORDS.intersection(first.words) else None


def _has_x(table: Sequence[ColumnProfile]) -> bool:
    return any(profile.key == "x" for profile in table)


def is_doubtful_target(data: Dataset) -> bool:
    """Whether a guessed target is as likely one more attribute, as in a textbook's table of a few objects."""
    target = data.target_column
    if target is None or len(data) > HAND_TYPED_ROWS:
        return False
    profile = ColumnProfile(target)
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


def _named_target(table: Sequence[ColumnProfile]) -> ColumnProfile | None:
    """The column with a target's name, even past the limit of labels, so that the limit is named."""
    named = [p for p in table if p.is_named_as_target and (p.can_be_target or p.has_too_many_labels)]
    if named and named[-1] is table[-1]:
        return named[-1]
    # Elsewhere, a label for each row only names the rows.
    named = [p for p in named if not (p.has_too_many_labels and p.is_unique and p.key.startswith("label"))]
    return min(named, key=lambda profile: names.TARGET_NAMES.index(profile.key), default=None)


def _labels_each_point(table: Sequence[ColumnProfile]) -> bool:
    """A small typed table of one or two coordinates and a label, where each label may occur only once."""
    *coordinates, last = table
    if len(coordinates) > 2 or not last.is_text or last.known > HAND_TYPED_ROWS or not last.can_be_target:
        return False
    is_remark = bool((names.REMARK_NAMES | names.ID_WORDS).intersection(last.words))
    return not is_remark and all(not p.is_text and not p.is_named_as_id for p in coordinates)
