"""k nearest neighbors on one table with one set of settings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from knn_desktop.engine import fading, kernel_sums, limits, local_fit, voting
from knn_desktop.engine.arrays import Floats, Ints, Mask
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.errors import InputError, Progress, unwatched
from knn_desktop.engine.evaluation.curve import leave_one_out_scores
from knn_desktop.engine.explanation import Explanation, explain_point
from knn_desktop.engine.labels import name_order
from knn_desktop.engine.learning.inputs import encode, inputs_of
from knn_desktop.engine.mapped_space import MappedSpace
from knn_desktop.engine.maps.exact import exact_map
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.neighborhood import Neighborhood
from knn_desktop.engine.pairs import Points
from knn_desktop.engine.parallel import cancelable
from knn_desktop.engine.queries import Queries, place_queries
from knn_desktop.engine.search.index import CELLS_AT_ONCE, Batch, Index, Reach, Visitor, with_ties
from knn_desktop.engine.settings import Settings
from knn_desktop.engine.sites import Sites
from knn_desktop.engine.space import Space

NO_CLASS = -1
MANY_CELLS = 5_000_000
"""From this many, even indexing the table or comparing one query with it must be possible to cancel."""
VOTING_ONLY = ("k", "weighting", "width", "degree", "balance", "lesson", "copies_together")


class Model:
    """Immutable, and safe to use from several threads. Row numbers count from 0 in `data`."""

    def __init__(self, data: Dataset, settings: Settings | None = None, space: Space | None = None) -> None:
        """`space` saves fitting the scales again, if they are at hand."""
        if not isinstance(data, Dataset) or not isinstance(settings, Settings | None):
            raise InputError("A Model takes a Dataset and Settings. Dataset.from_arrays makes one of arrays.")
        self.data = data
        self.settings = (settings or Settings()).in_force_on(data)
        self.space = space or Space(data, self.settings)
        self.levels: Ints = np.array(name_order(data.class_names), np.intp)
        """For each of `classes`, its position among the table's class names."""
        self.class_names = [data.class_names[level] for level in self.levels]
        self.classes: list[Any] = [data.labels.get(name, name) for name in self.class_names]
        if data.has_values:
            learned = self.settings.learned_space
            variables = learned.dimensions if learned else self.space.measures.stop
            local_fit.count_terms(variables, self.settings.degree)

    def with_settings(self, settings: Settings) -> Model:
        """Keeps the scales and the search index if only the vote changes."""
        voting_only = {name: getattr(self.settings, name) for name in VOTING_ONLY}
        if replace(settings.in_force_on(self.data), **voting_only) != self.settings:
            return Model(self.data, settings)
        model = Model(self.data, settings, self.space)
        if "index" in vars(self):
            model.search_space, model.index = self.search_space, self.index
        return model

    @cached_property
    def targets(self) -> Floats:
        """For every row: its value, or its position in `classes`; NaN if it has neither."""
        column = self.data.target_column
        if column is None:
            return np.zeros(len(self.data))
        return (
            column.recoded(np.argsort(self.levels).astype(float)) if self.data.has_classes else column.values
        )

    @cached_property
    def known_rows(self) -> Ints:
        """The labeled rows that have any of the attributes."""
        labeled, known = self.data.labeled, np.zeros(len(self.data), bool)
        for column in self.space.columns:
            known |= column.known
            if known.all():
                return labeled
        return labeled[known[labeled]]

    @cached_property
    def voting_rows(self) -> Ints:
        """The `known_rows` that were not dropped. The scales still come from all labeled rows."""
        dropped = self.settings.dropped
        return np.intersect1d(self.known_rows, dropped.kept(self.data), True) if dropped else self.known_rows

    @cached_property
    def scored_rows(self) -> Ints:
        """The labeled rows that others can predict: those that share an attribute with a voting row."""
        labeled, gaps = self.data.labeled, self.space.rows.gaps
        if gaps is None or not len(self.voting_rows):
            return self.known_rows
        votes, holders = np.isin(labeled, self.voting_rows), self.index.rows_with[:, None]
        return labeled[(~gaps & (holders > votes)).any(0)]

    def coordinates(self, points: Points) -> Floats:
        """(points, dimensions): the learned space's coordinates if there is one; else scaled and weighted
        numbers, and categories one-hot. Texts have none."""
        learned = self.settings.learned_space
        if learned:
            return learned.coordinates(self.space, points)
        return encode(inputs_of(self.space), self.space, points)

    @cached_property
    def search_space(self) -> Space:
        """Where distances are measured: `space` itself, unless a space was learned."""
        learned = self.settings.learned_space
        return MappedSpace(self.space, learned, self.settings) if learned else self.space

    def located(self, points: Points) -> Points:
        """Points of `space` as points of `search_space`."""
        space = self.search_space
        return space.mapped(points) if isinstance(space, MappedSpace) else points

    @cached_property
    def index(self) -> Index:
        rows, space = self.voting_rows, self.search_space
        if not len(rows):
            raise InputError("The table has no labeled rows with a known attribute to be neighbors.")
        points = space.rows if len(rows) == len(space.rows) else space.rows.take(space.positions_of(rows))
        return Index(space, Sites.of(points, self.targets[rows], rows))

    @cached_property
    def site_classes(self) -> Ints:
        return self.index.sites.targets.astype(np.intp)

    @cached_property
    def class_weights(self) -> Floats:
        """What each class's vote total is multiplied by."""
        if not self.settings.balance:
            return np.ones(len(self.classes))
        sizes = np.bincount(self.targets[self.data.labeled].astype(np.intp), minlength=len(self.classes))
        return 1 / np.maximum(sizes, 1)

    @property
    def k(self) -> int | None:
        """None if every row votes."""
        k = self.settings.k
        return None if k is None or k >= len(self.voting_rows) else k

    def vote(self, neighborhood: Neighborhood, k: int | None) -> tuple[Ints, Floats]:
        """The winners, as positions in `classes`, and the totals (queries, classes)."""
        labels = self.site_classes[neighborhood.sites]
        votes = voting.site_votes(neighborhood, k, self.settings)
        totals = voting.class_totals(votes, labels, len(self.classes)) * self.class_weights
        return voting.winners(totals, labels, neighborhood.distances), totals

    def answer(self, queries: Points, neighborhood: Neighborhood, k: int | None) -> Ints | Floats:
        """Positions in `classes`, or values. The queries are already `located`."""
        if self.data.has_classes:
            return self.vote(neighborhood, k)[0]
        sites = self.index.sites
        votes, values = voting.site_votes(neighborhood, k, self.settings), sites.targets[neighborhood.sites]
        if self.settings.degree == 0 or self.search_space.measures.stop == 0:
            return local_fit.weighted_mean(values, votes)
        space = self.search_space
        pairs = space.pairs(queries, sites.points, neighborhood.sites)
        # An attribute that the query lacks is 0 throughout, and so gets no slope.
        rows, at = (pairs.given(space.measures_of(values).copy()) for values in (pairs.rows, pairs.queries))
        factors = space.factors[space.measures]
        return local_fit.local_polynomial(rows, at[..., 0], values, votes, factors, self.settings.degree)

    @cached_property
    def negligible_drop(self) -> float:
        return fading.negligible_drop(self)

    @cached_property
    def kernel_reach(self) -> Reach | None:
        return fading.kernel_reach(self)

    def visit(self, queries: Points, visitor: Visitor, progress: Progress = unwatched) -> None:
        """Shows the visitor all rows that can change these `located` queries' answers."""

        def search(progress: Progress) -> None:
            k = self.k if self.kernel_reach is None else 1
            self.index.visit(queries, k, visitor, progress, self.kernel_reach or with_ties)

        if len(self.data) * len(self.space.columns) < MANY_CELLS:
            search(progress)
        else:
            cancelable(search, progress)

    def answers(self, queries: Points, progress: Progress = unwatched) -> Ints | Floats:
        self.require_target()
        queries = self.located(queries)
        if not kernel_sums.applies(self):
            return self._searched_answers(queries, progress)
        values, sound = kernel_sums.kernel_fit(self, queries, progress)
        if not sound.all():
            rest = np.flatnonzero(~sound)
            values[rest] = self._searched_answers(queries.take(rest), lambda _: progress(1))
        return values

    def _searched_answers(self, queries: Points, progress: Progress) -> Ints | Floats:
        found: Any = np.empty(len(queries), np.intp if self.data.has_classes else float)

        def keep(chosen: Ints, neighborhood: Neighborhood) -> None:
            found[chosen] = self.answer(queries.take(chosen), neighborhood, self.k)

        self.visit(queries, keep, progress)
        return found

    def _placed(self, queries: Queries) -> tuple[Points, Mask]:
        """The points, and which of them share an attribute with a voting row."""
        points, known = place_queries(queries, self.data, self.space)
        return points, known if points.gaps is None else self.index.can_answer(points)

    def predict(self, queries: Queries, progress: Progress = unwatched) -> np.ndarray:
        """A class or a value for each query. One with no known attribute gets "", None or NaN."""
        points, known = self._placed(queries)
        answers = self.answers(points, progress)
        if self.data.has_values:
            return np.where(known, answers, np.nan)
        if known.all():
            return np.array(self.classes)[answers.astype(np.intp)]
        empty = "" if isinstance(self.classes[0], str) else None
        return np.array([*self.classes, empty])[np.where(known, answers.astype(np.intp), NO_CLASS)]

    def classify(self, queries: Queries, progress: Progress = unwatched) -> tuple[Ints, Floats]:
        """Positions in `classes` and probabilities; NO_CLASS and NaN for a query with no known attribute."""
        self.require_target()
        if not self.data.has_classes:
            raise InputError(f"“{self.data.target}” holds values, so there are no class probabilities.")
        points, known = self._placed(queries)
        winners, totals = np.empty(len(points), np.intp), np.empty((len(points), len(self.classes)))

        def keep(chosen: Ints, neighborhood: Neighborhood) -> None:
            winners[chosen], totals[chosen] = self.vote(neighborhood, self.k)

        self.visit(self.located(points), keep, progress)
        winners[~known], totals[~known] = NO_CLASS, np.nan
        return winners, totals / totals.sum(-1, keepdims=True)

    def probabilities(self, queries: Queries) -> Floats:
        """(queries, classes)."""
        return self.classify(queries)[1]

    def neighbors(self, queries: Queries) -> tuple[Floats, Ints]:
        """Distances and row numbers, each (queries, k), nearest first.

        Of rows that tie for the last places, it gives some; `explain` gives all. Where a query has fewer than
        k rows that share an attribute with it, the rest are NaN and −1.
        """
        points, known = self._placed(queries)
        k = self.k or len(self.voting_rows)
        distances, rows = np.full((len(points), k), np.inf), np.empty((len(points), k), np.intp)

        def keep(batch: Batch, chosen: Ints, found: Neighborhood) -> None:
            sites, found = batch.index.sites, found.of_candidates(np.lexsort((found.sites, found.distances)))
            counts, most = (
                np.ones_like(found.sites) if found.counts is None else found.counts,
                len(sites.rows),
            )
            amounts = np.diff(np.minimum(counts.cumsum(-1), k), prepend=0).ravel()
            distances[batch.chosen[chosen], :most] = np.repeat(found.distances, amounts).reshape(
                len(found), -1
            )
            rows[batch.chosen[chosen], :most] = sites.members(found.sites.ravel(), amounts).reshape(
                len(found), -1
            )

        for batch in self.index.batches(self.located(points)):
            batch.index.search(batch.queries, self.k, partial(keep, batch))
        absent = np.isinf(distances) | ~known[:, None]
        distances[absent], rows[absent] = np.nan, -1
        return distances, rows

    def explain(self, query: Queries) -> Explanation:
        points, _ = place_queries(query, self.data, self.space)
        if len(points) != 1:
            raise InputError(f"Only one query can be explained at a time, not {len(points)}.")
        return explain_point(self, points)

    def explain_row(self, row: int) -> Explanation:
        """For a row of the table, which is left out of its own vote."""
        return explain_point(self, self.points_of(np.array([row])), row)

    def points_of(self, rows: Ints | slice = slice(None)) -> Points:
        """Rows of the table, labeled or not."""
        return self.space.points([column.values[rows] for column in self.space.columns])

    def distance_blocks(self, rows: Ints | slice = slice(None)) -> Iterator[tuple[slice, Floats]]:
        """The dissimilarity matrix, a few rows at a time."""
        total = self._matrix_size(rows)
        points = self.located(self.points_of(rows).as_rows())
        size = max(CELLS_AT_ONCE // max(points.values.size, 1), 1)
        for start in range(0, total, size):
            some = slice(start, min(start + size, total))
            block = self.search_space.distances(points.take(some), points)
            np.fill_diagonal(block[:, some], 0)
            yield some, block

    def distances(self, rows: Ints | slice = slice(None), progress: Progress = unwatched) -> Floats:
        """The dissimilarity matrix of these rows."""
        matrix = np.empty([self._matrix_size(rows)] * 2)
        for some, block in self.distance_blocks(rows):
            progress(some.start / len(matrix))
            matrix[some] = block
        return matrix

    def _matrix_size(self, rows: Ints | slice) -> int:
        size = len(range(len(self.data))[rows] if isinstance(rows, slice) else rows)
        limits.MATRIX_ROWS.check(size)
        return size

    def leave_one_out(self, ks: Iterable[int | None] | int | None = None) -> Floats:
        """Accuracy, or RMSE, for each k; for the model's own if none is given."""
        if isinstance(ks, Iterable):
            return leave_one_out_scores(self, list(ks))
        return leave_one_out_scores(self, [self.settings.k if ks is None else ks])

    def regions(self, x: tuple[float, float], y: tuple[float, float], shape: tuple[int, int]) -> np.ndarray:
        """The prediction at the center of each pixel, as positions in `classes` or values.

        For two attributes, in their units. `shape` is (height, width), and [0, 0] is the corner (x0, y0).
        """
        return exact_map(self, Grid.given(x, y, shape))

    def require_target(self) -> None:
        if self.data.target is None:
            raise InputError("The table has no target to predict. Choose one.")
