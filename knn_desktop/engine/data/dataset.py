"""An immutable table. Every change gives a new one that shares the columns it did not touch."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.conventions import Conventions
from knn_desktop.engine.data.labels import positions
from knn_desktop.engine.data.splits import Split, splits_in_time
from knn_desktop.engine.data.synthetic_recipe import Recipe
from knn_desktop.engine.runtime import limits, reserve
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask, factorized, first_equals
from knn_desktop.engine.runtime.errors import InputError

NO_TARGET = "The table has no target to predict. Choose one."
STACKED_COLUMNS = 200
ONE_TARGET_EACH = "The targets must be one class or value for each row."


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    columns: tuple[Column, ...]
    target: str | None = None
    """A target with levels is classes, and one without is values."""
    notes: tuple[str, ...] = ()
    """What was decided in reading the table, a sentence each."""
    ids: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    """Ascending; a row keeps its id through every edit. 0, 1, 2, … if not given."""
    labels: Mapping[str, Any] = field(default_factory=dict)
    """The caller's own object for a class name, so that integer classes come back as integers."""
    recipe: Recipe | None = None
    """How the rows were generated, if they were."""
    conventions: Conventions = field(default_factory=Conventions)
    group: str | None = None
    """The column, such as a subject, whose rows every score holds out together. It is no attribute."""
    by_time: str | None = None
    """The column of dates or numbers by which, in every score, earlier rows predict later ones."""

    def __post_init__(self) -> None:
        if len(self._indices) < len(self.columns):
            twice = next(c.name for index, c in enumerate(self.columns) if self._indices[c.name] != index)
            raise InputError(f"Two columns are named “{twice}”.")
        rows = len(self.columns[0].values) if self.columns else 0
        if len(self) != rows:
            object.__setattr__(self, "ids", np.arange(rows))
        if self.target is not None:
            object.__setattr__(self, "target", self[self.target].name)
            limits.CLASSES.check(len(self.class_names), f"The target “{self.target}”")
        for role, words in (("group", "the group"), ("by_time", "the order of time")):
            if (name := getattr(self, role)) is not None:
                object.__setattr__(self, role, self[name].name)
                if self[name].name == self.target:
                    raise InputError(f"“{self.target}” cannot be both the target and {words}.")
        if self.by_time is not None and self[self.by_time].levels is not None:
            raise InputError(f"“{self.by_time}” must hold dates or numbers to put the rows in order of time.")

    @classmethod
    def from_arrays(
        cls, points: ArrayLike, targets: ArrayLike | None = None, names: Sequence[str] | None = None
    ) -> Dataset:
        """`points` is (rows, attributes). NaN is missing; float targets are values, and others classes.

        Without `names`, a data frame keeps its own.
        """
        table = as_floats(points, "points")
        if table.ndim == 1:
            table = table[:, None]
        if table.ndim != 2:
            raise InputError(f"The points must have the shape (rows, attributes), not {table.shape}.")
        limits.check_shape(*table.shape)
        headings = list(getattr(points, "columns", ()))
        if names is None and headings and all(isinstance(heading, str) for heading in headings):
            names = headings
        if names is None:
            names = [f"column {index + 1}" for index in range(table.shape[1])]
        if len(names) != table.shape[1]:
            raise InputError(f"There are {len(names)} names for {table.shape[1]} attributes.")
        columns = tuple(map(Column.of_numbers, names, table.T.copy()))
        if targets is None:
            return cls(columns)
        target, labels = _target_column(targets, len(table))
        while target.name in names:
            target = replace(target, name=target.name + "_")
        return cls((*columns, target), target.name, labels=labels)

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Dataset: {len(self)} rows, {len(self.attributes)} attributes, target {self.target!r}>"

    def __getitem__(self, name: str) -> Column:
        return self.columns[self.index_of(name)]

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {column.name: index for index, column in enumerate(self.columns)}

    @property
    def names(self) -> list[str]:
        return list(self._indices)

    def find(self, name: str) -> int | None:
        """The position of a column. Spacing and letter case count only where they tell columns apart."""
        return self._indices[name] if name in self._indices else positions([str(name)], self.names)[0]

    def index_of(self, name: str) -> int:
        index = self.find(name)
        if index is None:
            some = ", ".join(self.names[:20]) + (", …" if len(self.columns) > 20 else "")
            raise InputError(f"There is no column “{name}”. The columns are: {some}.")
        return index

    @cached_property
    def attributes(self) -> tuple[Column, ...]:
        """The columns that take part in distances."""
        others = self.target, self.group
        return tuple(c for c in self.columns if c.used and c.kind != "id" and c.name not in others)

    @property
    def target_column(self) -> Column | None:
        return None if self.target is None else self[self.target]

    def require_target(self) -> Column:
        """Returns the target's column, and refuses a table that has none."""
        if self.target is None:
            raise InputError(NO_TARGET)
        return self[self.target]

    @property
    def has_classes(self) -> bool:
        return self.target is not None and self[self.target].levels is not None

    @property
    def has_values(self) -> bool:
        return self.target is not None and not self.has_classes

    @property
    def class_names(self) -> tuple[str, ...]:
        """The classes, in the table's own order. One can be empty."""
        return () if self.target is None else self[self.target].levels or ()

    @cached_property
    def labeled(self) -> Ints:
        """The rows that can be neighbors: those with a target, or all if the table has none."""
        return np.arange(len(self)) if self.target is None else np.flatnonzero(self[self.target].known)

    @cached_property
    def groups(self) -> Ints | None:
        """For each row, the first labeled row of its group. One without a group or a target stands alone."""
        if self.group is None:
            return None
        column, groups = self[self.group], np.arange(len(self))
        rows = self.labeled[column.known[self.labeled]]
        groups[rows] = rows[first_equals(column.values[rows])]
        return groups

    @cached_property
    def timed_rows(self) -> Ints:
        """The labeled rows that have a value of `by_time`."""
        if self.by_time is None:
            return self.labeled[:0]
        return self.labeled[self[self.by_time].known[self.labeled]]

    @cached_property
    def time_splits(self) -> list[Split]:
        """The earlier rows that predict each later block; empty without `by_time`."""
        if self.by_time is None:
            return []
        rows, groups = self.timed_rows, self.groups
        return splits_in_time(rows, self[self.by_time].values[rows], None if groups is None else groups[rows])

    @cached_property
    def time_split_of_rows(self) -> Ints:
        """For each row, the position of the one of `time_splits` that tests it, or −1."""
        found = np.full(len(self), -1)
        for number, split in enumerate(self.time_splits):
            found[split.test] = number
        return found

    @cached_property
    def class_sizes(self) -> Ints:
        """How many rows each of `class_names` has."""
        codes = self.require_target().values[self.labeled] if self.has_classes else np.empty(0)
        return np.bincount(codes.astype(np.intp), minlength=len(self.class_names))

    def row_name(self, row: int) -> str:
        """The row's cell in the first id column, or its number from 1."""
        column = self._id_column
        return (column.spell(column.values[row]) if column else "") or str(row + 1)

    @cached_property
    def _id_column(self) -> Column | None:
        return next((c for c in self.columns if c.kind == "id" and c.name != self.target), None)

    @property
    def next_id(self) -> int:
        """One more than the last row's."""
        return int(self.ids[-1]) + 1 if len(self) else 0

    def rows_of(self, ids: Ints) -> Ints:
        """The positions of those of the ids that the table has."""
        if ids is self.ids:
            return np.arange(len(self))
        if self.next_id == len(self):  # no gaps, so ids are positions
            return ids[ids < len(self)]
        rows = self.ids.searchsorted(ids)
        inside = rows < len(self)
        return rows[inside][self.ids[rows[inside]] == ids[inside]]

    def present(self, ids: Ints) -> Ints:
        """Those of the ids that the table has."""
        rows = self.rows_of(ids)
        return ids if len(rows) == len(ids) else self.ids[rows]

    def select(self, names: Iterable[str]) -> Dataset:
        """These attributes, in this order; and the columns that scores need, which are then no attributes."""
        chosen = [replace(self[name], used=True) for name in ([names] if isinstance(names, str) else names)]
        chosen = [column for column in chosen if column.name != self.target]
        taken = {None, *(column.name for column in chosen)}
        roles = [name for name in dict.fromkeys((self.group, self.by_time)) if name not in taken]
        chosen += [replace(self[str(name)], used=False) for name in roles]
        return replace(self, columns=(*chosen, *([] if self.target is None else [self[self.target]])))

    def take(self, rows: Ints | Mask | slice) -> Dataset:
        """Some rows, given in ascending order."""
        return replace(self, columns=tuple(c.take(rows) for c in self.columns), ids=self.ids[rows])

    def with_column(self, name: str, column: Column) -> Dataset:
        """Returns the table with this column in place of the named one."""
        index = self.index_of(name)
        columns = (*self.columns[:index], column, *self.columns[index + 1 :])
        conventions, old = self.conventions, self.columns[index].name
        if column.name != old:
            conventions = conventions.with_column_renamed(old, column.name)
        target, group, by_time = (
            column.name if name == old else name for name in (self.target, self.group, self.by_time)
        )
        return replace(
            self, columns=columns, target=target, group=group, by_time=by_time, conventions=conventions
        )

    def with_logs(self, names: Iterable[str]) -> Dataset:
        """Returns the table with these columns on a logarithmic scale, and the others on a linear one."""
        chosen = {self[name].name for name in ([names] if isinstance(names, str) else names)}
        if self.has_classes and self.target in chosen:
            raise InputError(f"The target “{self.target}” holds classes, so it has no logarithm.")
        if chosen == set(self.logs):
            return self
        return replace(self, columns=tuple(c.with_log(c.name in chosen) for c in self.columns))

    @property
    def logs(self) -> list[str]:
        """The names of the columns that are on a logarithmic scale."""
        return [column.name for column in self.columns if column.log]

    def with_conventions(self, conventions: Conventions) -> Dataset:
        return replace(self, conventions=conventions)

    def cells(self, rows: Ints) -> Floats:
        """Whole rows, as (rows, columns)."""
        return np.array([column.values[rows] for column in self.columns]).T

    def with_cells(self, name: str, rows: Ints, values: Floats) -> Dataset:
        return self.with_block(rows, {name: values})

    def with_block(self, rows: Ints, cells: Mapping[str, Floats]) -> Dataset:
        """Returns the table with other cells, by column, in these distinct rows."""
        columns = list(self.columns)
        for name, new in cells.items():
            values = self[name].values.copy()
            values[rows] = new
            columns[self.index_of(name)] = self[name].with_values(values)
        return replace(self, columns=tuple(columns))

    def with_rows(self, ids: Ints, cells: Floats) -> Dataset:
        """Returns the table with more rows, placed by their ascending `ids`. `cells` is (rows, columns)."""
        is_new = np.zeros(len(self) + len(ids), bool)
        is_new[self.ids.searchsorted(ids) + np.arange(len(ids))] = True
        is_old = ~is_new

        def merged(old: np.ndarray, new: np.ndarray) -> np.ndarray:
            values = reserve.empty(len(is_new), old.dtype)
            values[is_old], values[is_new] = old, new
            return values

        if self._is_wide:
            table = np.empty((len(self.columns), len(is_new)))
            table[:, is_new] = np.transpose(cells)
            for some, old in self._stacks():
                table[some, is_old] = old
            return self._with_values(table, merged(self.ids, ids))
        longer = (merged(c.values, new) for c, new in zip(self.columns, np.transpose(cells), strict=True))
        return self._with_values(longer, merged(self.ids, ids))

    def without_rows(self, rows: Ints) -> Dataset:
        is_kept = np.ones(len(self), bool)
        is_kept[rows] = False
        kept = np.flatnonzero(is_kept)

        def shorter(old: np.ndarray) -> np.ndarray:
            # The default mode, "raise", would copy through a buffer.
            return old.take(kept, out=reserve.empty(len(kept), old.dtype), mode="clip")

        if self._is_wide:
            stacks = (old.take(kept, axis=1) for _, old in self._stacks())
            return self._with_values(chain.from_iterable(stacks), self.ids[kept])
        return self._with_values((shorter(column.values) for column in self.columns), shorter(self.ids))

    @property
    def _is_wide(self) -> bool:
        """Whether a call for each column would cost more than one more copy of the cells."""
        return len(self) < min(len(self.columns), 500)

    def _stacks(self) -> Iterator[tuple[slice, Floats]]:
        """Yields a few columns at a time, so that they stay in the cache: which, and (columns, rows)."""
        for start in range(0, len(self.columns), STACKED_COLUMNS):
            some = slice(start, start + STACKED_COLUMNS)
            yield some, np.array([column.values for column in self.columns[some]])

    def _with_values(self, values: Iterable[Floats], ids: Ints) -> Dataset:
        return replace(self, columns=tuple(map(Column.with_values, self.columns, values)), ids=ids)


def as_floats(array: ArrayLike, what: str) -> Floats:
    try:
        return np.asarray(array, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"The {what} must be a table of numbers: {error}") from error


def _are_floats(targets: np.ndarray) -> bool:
    """Numbers and gaps only, and some float among them, as in [1.5, None, 2]."""
    are_numbers = all(t is None or isinstance(t, Real) for t in targets)
    return are_numbers and any(t is not None and t == t and not isinstance(t, Integral) for t in targets)


def _target_column(targets: ArrayLike, rows: int) -> tuple[Column, dict[str, Any]]:
    starts_with_text = isinstance(targets, list | tuple) and isinstance(next(iter(targets), None), str)
    try:
        given = np.asarray(targets, object if starts_with_text else None)
    except ValueError as error:
        raise InputError(ONE_TARGET_EACH) from error
    if given.shape != (rows,):
        raise InputError(f"There are {rows} rows, but the targets have the shape {given.shape}.")
    if given.dtype == object and _are_floats(given):
        given = given.astype(float)
    if given.dtype.kind == "f" and rows:
        return Column("target", "numeric", np.where(np.isfinite(given), given, np.nan).astype(float)), {}
    if given.dtype.kind in "iub":
        distinct, codes = np.unique(given, return_inverse=True)
        labels = {str(label): label for label in distinct.tolist()}
        return Column("target", "nominal", codes.astype(float), tuple(labels)), labels
    # A list goes as objects, since numpy spells a NaN among strings as "nan".
    if given is not targets and given.dtype != object:
        given = np.asarray(targets, object)
    try:
        objects, codes = factorized(given)
    except TypeError as error:  # a list among the labels
        raise InputError(ONE_TARGET_EACH) from error
    names = ["" if label is None or label != label else str(label) for label in objects]
    return Column.of_labels("target", names).take(codes), dict(zip(names, objects, strict=True))
