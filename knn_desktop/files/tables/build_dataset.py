"""Builds a Dataset from a table's columns: each one's kind and role, as chosen, declared or guessed."""

from dataclasses import replace

from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.runtime import limits
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.files.options import ReadOptions, means_none
from knn_desktop.files.tables.column_reader import ColumnReader
from knn_desktop.files.tables.values.categories import is_flag
from knn_desktop.files.tables.values.kinds import converted
from knn_desktop.files.tables.values.names import CLASS_WORDS, UNNAMED, distinct_names
from knn_desktop.files.tables.values.roles import ColumnProfile, guess_target, looks_like_id
from knn_desktop.wording import all_quoted, quoted


class DatasetBuilder:
    def __init__(self, reader: ColumnReader, options: ReadOptions, stem: str = "") -> None:
        """`stem` is the file's name, without its ending."""
        self.reader, self.options, self.stem = reader, options, stem
        self.is_target_by_place = False
        self.warnings: list[str] = []
        declared = reader.table.top.columns
        kept = [p for p, cells in reader.cells.items() if declared[p].name.strip() or not cells.is_blank]
        names = distinct_names([declared[index].name for index in kept])
        self.indices = dict(zip(names, kept, strict=True))
        self.declared = {name: declared[index] for name, index in self.indices.items()}
        self.guesses = Dataset(tuple(map(self._as_declared, names)))
        self.kinds = {self.guesses[name].name: kind for name, kind in options.kinds.items()}
        self.ignored = {self.guesses[name].name for name in options.ignore}
        self.ignored |= {name for name, column in self.declared.items() if column.role == "ignored"}

    def _as_declared(self, name: str) -> Column:
        index, kind = self.indices[name], self.declared[name].kind
        if kind is None or kind == "date":
            return self.reader.guessed(index, name)
        column = self.reader.as_kind(index, name, kind, strict=False)
        if kind == "numeric":
            return Column.of_numbers(name, column.values)
        return (
            converted(column, "binary")[0] if kind == "nominal" and is_flag(column.levels or ()) else column
        )

    def dataset(self) -> Dataset:
        columns = {column.name: column for column in self.guesses.columns}
        columns |= {name: self._as(name, kind) for name, kind in self.kinds.items()}
        profiles = {name: self._profile(column) for name, column in columns.items()}
        live = [p for name, p in profiles.items() if name not in self.ignored and p.known]
        ids = [p for p in live if self._may_be_id(p.name) and looks_like_id(p, live)]
        target = self._target(profiles, live, ids)
        ids = [profile for profile in ids if profile is not target]
        if all(p.column.kind == "id" for p in set(live) - {target, *ids}):
            target, ids = self._spare_an_attribute(target, ids, columns)
        columns |= {profile.name: self._as(profile.name, "id") for profile in ids}
        empty = [name for name, p in profiles.items() if not p.known and p is not target and live]
        columns |= {name: replace(columns[name], used=False) for name in (*self.ignored, *empty)}
        unused = {"row numbers, names or free text": [profile.name for profile in ids], "empty": empty}
        notes = [f"Not used, as {reason}: {all_quoted(names)}." for reason, names in unused.items() if names]
        if target is not None:
            columns[target.name] = self._as_target(target)
        return Dataset(tuple(columns.values()), target.name if target else None, tuple(notes))

    def _profile(self, column: Column) -> ColumnProfile:
        table = self.reader.table
        table.tick()
        is_unnamed = UNNAMED.fullmatch(self.declared[column.name].name.strip()) is not None
        return ColumnProfile(column, is_unnamed and (table.top.header is not None or bool(table.grid.typed)))

    def _as(self, name: str, kind: str) -> Column:
        guess = self.guesses[name]
        if guess.kind == kind:
            return guess
        index = self.indices[name]
        if guess.kind == "nominal" and kind in ("id", "text") and not self.reader.has_merged_labels(index):
            return converted(guess, kind)[0]
        return self.reader.as_kind(index, name, kind)

    def _may_be_id(self, name: str) -> bool:
        declared = self.declared[name]
        # Digits that are stored as text, or are nominal to SPSS, are as often ids as categories.
        is_code = bool(self.reader.table.grid.typed) and not declared.levels
        return name not in self.kinds and (is_code or declared.kind not in ("nominal", "ordinal"))

    def _target(
        self, profiles: dict[str, ColumnProfile], live: list[ColumnProfile], ids: list[ColumnProfile]
    ) -> ColumnProfile | None:
        wanted = self.options.target
        if means_none(wanted, profiles):
            return None
        if isinstance(wanted, str):
            return profiles[self.guesses[wanted].name]
        for name, column in self.declared.items():
            if column.role == "target" and name not in self.ignored:
                return profiles[name]
        guess, is_by_place = guess_target(live, ids, self.stem)
        unlabeled = [p for p in profiles.values() if p.is_named_as_target and not p.known]
        if unlabeled and not (guess and guess.is_named_as_target) and unlabeled[-1].name not in self.ignored:
            return unlabeled[-1]
        # Weka takes the last attribute, whatever its type.
        grid = self.reader.table.grid
        is_weka = bool(grid.declared) and not grid.typed and len(live) > 1 and live[-1].can_be_target
        if is_weka and live[-1] not in ids and not (guess and guess.is_named_as_target):
            return live[-1]
        self.is_target_by_place = is_by_place
        self.warnings += _past_the_limit(guess, live, ids)
        return guess

    def _spare_an_attribute(
        self, target: ColumnProfile | None, ids: list[ColumnProfile], columns: dict[str, Column]
    ) -> tuple[ColumnProfile | None, list[ColumnProfile]]:
        """A table's only attribute is neither an id nor its target."""
        spare = [p for p in ids if not (p.is_text or p.is_named_as_id)]
        is_guess = target is not None and self.options.target is ... and not self.declared[target.name].role
        if (
            not spare
            and target
            and is_guess
            and not (ids and (target.has_classes or target.is_named_as_target))
        ):
            return None, ids
        for profile in (spare or ids)[-1:]:
            ids = [other for other in ids if other is not profile]
            if profile.is_text and profile.known > 3:
                columns[profile.name] = self._as(profile.name, "text")
        return target, ids

    def _as_target(self, target: ColumnProfile) -> Column:
        column, name = replace(target.column, used=True), target.name
        kind = self.kinds.get(name) or self.declared[name].kind
        if kind == "id" and name in self.kinds:
            raise InputError(f"{quoted(name)} cannot be both an id and the target.")
        if kind == "numeric":
            return replace(self._as(name, "numeric"), used=True)
        if column.kind in ("id", "text") or (
            column.kind == "numeric" and (target.has_classes or not target.known)
        ):
            return self._as(name, "nominal")
        if column.kind == "binary" and target.distinct < 2 and name not in self.kinds:
            # No class is made up for the state that no row has.
            return self.reader.as_kind(self.indices[name], name, "nominal")
        return column


def _past_the_limit(
    target: ColumnProfile | None, live: list[ColumnProfile], ids: list[ColumnProfile]
) -> list[str]:
    """Notes on the columns that would have been a target of classes, if they had fewer."""
    past = f"is past the limit of {limits.CLASSES.name}"
    notes = []
    if target and target.is_whole and not target.has_classes and CLASS_WORDS.intersection(target.words[-1:]):
        notes.append(f"{quoted(target.name)} {past}, so its numbers are read as values.")
    for profile in live:
        is_likely = profile.is_named_as_target or (profile is live[-1] and profile not in ids)
        if profile.has_too_many_labels and is_likely and not (target and target.is_named_as_target):
            notes.append(f"{quoted(profile.name)} {past}, so it is not the target.")
    return notes
