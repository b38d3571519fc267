"""What a user should know of a second file: values that the table lacks, and rows that the table has."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.queries import conformed
from knn_desktop.engine.runtime.arrays import Ints
from knn_desktop.wording import MOST_LISTED, all_quoted, counted, quoted

MOST_LABELS = 1000
BY_CHANCE = 0.01
"""Queries are called the table's own rows only if new rows would equal them less often than this."""


@dataclass(frozen=True)
class Unseen:
    """The labels that the queries have in one column, and no row of the table has."""

    name: str
    is_target: bool
    counts: Mapping[str, int]
    """The number of queries with each label, commonest first; of MOST_LABELS at most."""
    total: int
    """The number of queries with any."""
    known: tuple[str, ...]

    @property
    def note(self) -> str:
        total, labels = self.total, [*self.counts]
        is_cut = total > sum(self.counts.values())
        named = f"{all_quoted(labels[:MOST_LISTED])} and many more" if is_cut else all_quoted(labels)
        those = "it" if total == 1 else "them"
        cost = (
            f"no prediction for {those} can be right"
            if self.is_target
            else f"{quoted(self.name)} does not count for {those}"
        )
        return (
            f"In {quoted(self.name)}, {counted(total, 'query has', 'queries have')} "
            f"{named} where the table has {all_quoted(self.known) or 'nothing'}, "
            f"so {cost}."
        )


class QueryCheck:
    """Compares queries with the table that predicts them. They can be added in parts."""

    def __init__(self, data: Dataset) -> None:
        self.data = data
        self._unseen: dict[str, Unseen] = {}
        hashes = _row_hashes(data, data)
        self._hashes, sizes = np.unique(hashes[data.labeled], return_counts=True)
        self._chance = float(sizes[sizes > 1].sum() / max(len(data.labeled), 1))
        """The share of rows that equal another row, which is about how often a new row would."""
        self._sum_left = int(hashes.sum())
        self._queries = self._equal = 0

    def add(self, queries: Dataset) -> "QueryCheck":
        for found in unseen_values(queries, self.data):
            if earlier := self._unseen.get(found.name):
                counts = (Counter(earlier.counts) + Counter(found.counts)).most_common(MOST_LABELS)
                found = replace(found, counts=dict(counts), total=earlier.total + found.total)
            self._unseen[found.name] = found
        self._queries += len(queries)
        if len(self._hashes):
            hashes = _row_hashes(queries, self.data)
            nearest = self._hashes.take(self._hashes.searchsorted(hashes), mode="clip")
            self._equal += int((nearest == hashes).sum())
            self._sum_left = (self._sum_left - int(hashes.sum())) % 2**64
        return self

    @property
    def unseen(self) -> list[Unseen]:
        return list(self._unseen.values())

    @property
    def has_own_rows(self) -> bool:
        """Whether the queries are mostly the table's rows, and not merely equal to them by chance."""
        is_same_table = self._queries == len(self.data) and not self._sum_left
        is_mostly = self._equal > self._queries * (1 + self._chance) / 2
        return self._equal > 0 and (is_same_table or (is_mostly and self._chance**self._equal < BY_CHANCE))

    @property
    def notes(self) -> list[str]:
        notes = [found.note for found in self.unseen]
        if not self.has_own_rows:
            return notes
        if self._queries == 1:
            return ["The query is a row of the table, so it finds itself as a neighbor.", *notes]
        some = "All" if self._equal == self._queries else f"{self._equal:,} of the"
        own_rows = (
            f"{some} {self._queries:,} queries are rows of the table. "
            "They find themselves as neighbors, so any score is too good."
        )
        return [own_rows, *notes]


def unseen_values(queries: Dataset, data: Dataset) -> list[Unseen]:
    """The labels that the table lacks, for each attribute that has any and then for the target."""
    found = []
    for like in (*data.attributes, *filter(None, [data.target_column])):
        if like.levels is None or like.kind == "text" or queries.find(like.name) is None:
            continue
        column = queries[like.name]
        cells = conformed(column, like)
        is_unseen = np.isnan(cells)
        # A rank or a state means something even if no row has it. An empty category or class does not.
        if like.kind == "nominal" or like.name == data.target:
            is_unseen |= ~np.isin(cells, levels_in_use(like))
        values, counts = np.unique(column.values[is_unseen & column.known], return_counts=True)
        if len(values):
            commonest = np.argsort(-counts, kind="stable")[:MOST_LABELS]
            labels = {column.spell(values[position]): int(counts[position]) for position in commonest}
            known = tuple(like.levels[code] for code in levels_in_use(like).tolist())
            found.append(Unseen(like.name, like.name == data.target, labels, int(counts.sum()), known))
    return found


def levels_in_use(column: Column) -> Ints:
    """The positions of the levels that some row has."""
    return np.flatnonzero(np.bincount(column.values[column.known].astype(np.intp)))


def _row_hashes(rows: Dataset, data: Dataset) -> np.ndarray:
    """A 64-bit hash of each row's cells in the attributes of `data`."""
    hashes = np.zeros(len(rows), np.uint64)
    for like in data.attributes:
        cells = conformed(rows[like.name], replace(like, kind="nominal") if like.kind == "text" else like)
        hashes ^= np.where(np.isnan(cells), np.inf, cells + 0.0).view(np.uint64)  # one NaN, and −0 as 0
        for _ in range(2):
            hashes ^= hashes >> np.uint64(32)
            hashes *= np.uint64(0x9E3779B97F4A7C15)
    return hashes
