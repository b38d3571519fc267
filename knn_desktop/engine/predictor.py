"""kNN on one table with one set of settings: it fits the metric, searches and votes."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.labels import name_order
from knn_desktop.engine.data.queries import Queries
from knn_desktop.engine.knn import local_fit
from knn_desktop.engine.knn.decision import Decision
from knn_desktop.engine.knn.explanation import Explanation, explain_vote
from knn_desktop.engine.knn.fitted_metric import FittedMetric
from knn_desktop.engine.knn.learned.space import encode, inputs_of
from knn_desktop.engine.knn.measures import MEASURES, Measure
from knn_desktop.engine.knn.neighbors import Neighbors, with_ties
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.knn.predict import Prediction, predict
from knn_desktop.engine.knn.settings import DISTANCE_SETTINGS, Settings
from knn_desktop.engine.knn.training_set import TrainingSet
from knn_desktop.engine.knn.weightings import WEIGHTINGS
from knn_desktop.engine.learned_metrics import AutoMetric, LearnedMetric
from knn_desktop.engine.runtime import limits
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress, portion
from knn_desktop.engine.runtime.threads import cancelable
from knn_desktop.engine.search import gaussian_sums
from knn_desktop.engine.search.index import Index, Reach, Visitor, nearest

NO_CLASS = -1
MANY_CELLS = 5_000_000
"""From this many, even indexing the table or comparing one query with it must be possible to cancel."""
NEGLIGIBLE = 1e-16
"""A share of the vote that is lost in rounding."""
FEW_ROWS = 500
"""Up to this many, weighing all of them under a kernel is quicker than finding the near ones."""
FITTED = (*DISTANCE_SETTINGS, "dropped")
"""The settings that the scales and the search index depend on."""


class Predictor:
    """Immutable, and safe to use from several threads. Row numbers count from 0 in `data`."""

    def __init__(
        self, data: Dataset, settings: Settings | None = None, space: FittedMetric | None = None
    ) -> None:
        """`space` saves fitting the scales again, if they are at hand."""
        if not isinstance(data, Dataset) or not isinstance(settings, Settings | None):
            raise InputError("A Model takes a Dataset and Settings. Dataset.from_arrays makes one of arrays.")
        self.data = data
        self.settings = (settings or Settings()).in_force_on(data)
        self.space = space or FittedMetric(data, self.settings)
        self.levels: Ints = np.array(name_order(data.class_names), np.intp)
        """For each of `classes`, its position among the table's class names."""
        self.class_names = [data.class_names[level] for level in self.levels]
        self.classes: list[Any] = [data.labels.get(name, name) for name in self.class_names]
        if data.has_values:
            learned = self.settings.learned_space
            variables = learned.dimensions if learned else self.space.measures.stop
            local_fit.count_terms(variables, self.settings.degree)

    def with_settings(self, settings: Settings) -> Self:
        """Keeps the scales and the search index if only the vote changes."""
        in_force = settings.in_force_on(self.data)
        if any(getattr(in_force, name) != getattr(self.settings, name) for name in FITTED):
            return type(self)(self.data, settings)
        model = type(self)(self.data, settings, self.space)
        if "index" in vars(self):
            model.search_space, model.index = self.search_space, self.index.deciding_by(model.decision)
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
        """The `predictable_rows` that scores are about: by time, those that have earlier rows."""
        rows = self.predictable_rows
        return rows if self.data.by_time is None else rows[self.time_split_of_rows[rows] >= 0]

    @property
    def time_split_of_rows(self) -> Ints:
        """For each row, the position of the one of the table's `time_splits` that predicts it, or −1."""
        folds = self.settings.folds
        return folds.time_split_of_rows(self.data) if folds else self.data.time_split_of_rows

    @property
    def is_scored_in_folds(self) -> bool:
        """Whether its own score comes from other models: Auto's folds, or those of the earlier rows."""
        return self.data.by_time is not None or self.settings.folds is not None

    @cached_property
    def predictable_rows(self) -> Ints:
        """The labeled rows that others can predict: those that share an attribute with a voting row."""
        labeled, gaps = self.data.labeled, self.space.rows.gaps
        if gaps is None or not len(self.voting_rows):
            return self.known_rows
        return labeled[(~gaps & (self._voters_with[:, None] > np.isin(labeled, self.voting_rows))).any(0)]

    @cached_property
    def _voters_with(self) -> Ints:
        """For each attribute, how many voting rows have it."""
        return np.array([np.count_nonzero(column.known[self.voting_rows]) for column in self.space.columns])

    def can_answer(self, queries: Points) -> Mask:
        """Returns which queries, before they are `located`, share an attribute with some voting row."""
        if queries.gaps is None:
            return np.ones(len(queries), bool)
        return np.asarray((~queries.gaps & (self._voters_with > 0)[:, None]).any(0))

    def coordinates(self, points: Points) -> Floats:
        """(points, dimensions): the learned space's coordinates if there is one; else scaled and weighted
        numbers, and categories one-hot. Texts have none."""
        learned = self.settings.learned_space
        if learned:
            return learned.coordinates(self.space, points)
        return encode(inputs_of(self.space), self.space, points)

    @cached_property
    def search_space(self) -> FittedMetric:
        """Where distances are measured: `space` itself, unless a space was learned."""
        learned = self.settings.learned_space
        if learned is None:
            return self.space
        return (AutoMetric if learned.auto else LearnedMetric)(self.space, learned, self.settings)

    def located(self, points: Points) -> Points:
        """Points of `space` as points of `search_space`."""
        return self.search_space.located(points)

    @cached_property
    def decision(self) -> Decision | None:
        """The rule that picks the winner; None unless the target is classes."""
        if not self.data.has_classes:
            return None
        weights = 1 / np.maximum(self.data.class_sizes[self.levels], 1) if self.settings.balance else None
        return Decision(len(self.classes), weights, self.positive, self.settings.threshold)

    def blind_vote(self) -> tuple[int, Floats]:
        """Returns the winner and the probabilities when all labeled rows vote alike, as nothing is known."""
        assert self.decision is not None
        sizes = self.data.class_sizes[self.levels, None].astype(float)
        winner = self.decision.first(self.decision.leaders(sizes, sizes))
        return int(winner[0]), self.decision.probabilities(sizes)[:, 0]

    def blind_value(self) -> float:
        """Returns the same for values: the mean of all labeled rows, on the target's scale."""
        target = self.require_target()
        return float(target.cells_at(np.asarray(np.nanmean(target.coordinates))))

    @cached_property
    def positive(self) -> int:
        """The positive class's position in `classes`; 0 for values."""
        name = self.settings.positive_on(self.data)
        return 0 if name is None else self.class_names.index(name)

    @property
    def measure(self) -> Measure:
        """What it is scored by."""
        return MEASURES[self.settings.score_on(self.data)]

    @cached_property
    def index(self) -> Index:
        if not len(rows := self.voting_rows):
            raise InputError("The table has no labeled rows with a known attribute to be neighbors.")
        return Index(TrainingSet.of(self.search_space, self.decision, rows, self.targets[rows]))

    @property
    def training(self) -> TrainingSet:
        return self.index.training

    @property
    def k(self) -> int | None:
        """How many rows vote; None if every row does."""
        k = self.settings.k
        return None if k is None or k >= len(self.voting_rows) else k

    @cached_property
    def kernel_cutoff(self) -> float:
        """Rows whose weights are e to this power below another's change nothing, even all together."""
        cutoff = math.log(len(self.voting_rows)) * (2 if self.settings.balance else 1) - math.log(NEGLIGIBLE)
        sizes = np.abs(self.training.targets if self.data.has_values else [])
        sizes = sizes[sizes > 0]
        # A huge value can outweigh a tiny weight.
        return cutoff + (math.log(sizes.max()) - math.log(sizes.min()) if len(sizes) else 0)

    @cached_property
    def kernel_reach(self) -> Reach | None:
        """Under a kernel over all rows: from the nearest row's distance to the greatest that matters. None if
        any row can matter, as in a polynomial, whose slopes may rest on the lightest rows."""
        settings, cutoff_distance = self.settings, WEIGHTINGS[self.settings.weighting].cutoff_distance
        fits_slopes = self.data.has_values and settings.degree > 0
        if self.k is not None or cutoff_distance is None or fits_slopes or len(self.voting_rows) <= FEW_ROWS:
            return None
        cutoff = self.kernel_cutoff
        return lambda distances: with_ties(cutoff_distance(distances, settings.width, cutoff))

    @property
    def sums_kernel(self) -> bool:
        """Whether its values come from matrix products rather than a search."""
        return (
            self.data.has_values
            and self.k is None
            and not isinstance(self.search_space, AutoMetric)
            and gaussian_sums.applies(self.training, self.settings)
        )

    def visit(self, queries: Points, visitor: Visitor[Prediction], progress: Progress = no_progress) -> None:
        """Shows the visitor the predictions for these `located` queries, a few at a time."""

        def search(progress: Progress) -> None:
            k, step = self.k if self.kernel_reach is None else 1, partial(predict, self.settings)
            self.index.visit(queries, k, step, visitor, progress, self.kernel_reach or with_ties)

        if len(self.data) * len(self.space.columns) < MANY_CELLS:
            search(progress)
        else:
            cancelable(search, progress)

    def answers(self, queries: Points, progress: Progress = no_progress) -> np.ndarray:
        """Returns positions in `classes`, or values."""
        self.require_target()
        queries, rest = self.located(queries), np.arange(len(queries))
        answers: np.ndarray = np.empty(len(queries), np.intp if self.data.has_classes else float)
        if self.sums_kernel:
            answers, sound = gaussian_sums.kernel_fit(self.training, self.settings, queries, progress)
            rest, progress = rest[~sound], portion(progress, 1, 0, 1)
            queries = queries.take(rest)

        def keep(chosen: Ints, found: Prediction) -> None:
            answers[rest[chosen]] = found.answers

        self.visit(queries, keep, progress)
        return answers

    def predicted_cells(self, queries: Points, progress: Progress = no_progress) -> Floats:
        """Returns the answers as cells of the target, with NaN for a query that has no known attribute."""
        answers = self.answers(queries, progress)
        return np.where(self.can_answer(queries), self.levels[answers] if self.decision else answers, np.nan)

    def predict(self, queries: Queries, progress: Progress = no_progress) -> np.ndarray:
        """A class or a value for each query. One with no known attribute gets "", None or NaN."""
        points = self.space.query_points(queries)
        if self.data.has_values:
            return self.predicted_cells(points, progress)
        answers, known = self.answers(points, progress), self.can_answer(points)
        if known.all():
            return np.array(self.classes)[answers]
        empty = "" if isinstance(self.classes[0], str) else None
        return np.array([*self.classes, empty])[np.where(known, answers, NO_CLASS)]

    def classify(self, queries: Queries, progress: Progress = no_progress) -> tuple[Ints, Floats]:
        """Positions in `classes` and probabilities; NO_CLASS and NaN for a query with no known attribute."""
        self.require_target()
        if not self.data.has_classes:
            raise InputError(f"“{self.data.target}” holds values, so there are no class probabilities.")
        points = self.space.query_points(queries)
        winners, chances = np.empty(len(points), np.intp), np.empty((len(points), len(self.classes)))

        def keep(chosen: Ints, found: Prediction) -> None:
            winners[chosen], chances[chosen] = found.answers, found.probabilities.T

        self.visit(self.located(points), keep, progress)
        unknown = ~self.can_answer(points)
        winners[unknown], chances[unknown] = NO_CLASS, np.nan
        return winners, chances

    def explain_point(self, point: Points, own_row: int | None = None) -> Explanation:
        """Returns the vote for one point, without `own_row`. It is empty if no row shares an attribute."""
        if not self.can_answer(point)[0]:
            return Explanation()
        _, point, index = next(self.index.batches(self.located(point)))
        training = index.training
        own = [] if own_row is None else training.site_of_rows()[training.rows == own_row].tolist()
        found: list[Neighbors] = []
        k = self.k and self.k + len(own)
        index.search(point, k, partial(nearest, k), lambda _, neighbors: found.append(neighbors))
        neighbors = found[0].without(found[0].sites == own[0]) if own else found[0]
        vote = explain_vote(
            neighbors, self.settings, dict(zip(self.class_names, self.classes, strict=True)), own_row
        )
        return vote if self.data.target is not None else replace(vote, prediction=None)

    def explain_row(self, row: int) -> Explanation:
        """Returns the vote for a row of the table, which is left out of it."""
        return self.explain_point(self.points_of(np.array([row])), row)

    def points_of(self, rows: Ints | slice = slice(None)) -> Points:
        """Rows of the table, labeled or not."""
        return self.space.table_points(self.data, rows)

    def distance_blocks(self, rows: Ints | slice = slice(None)) -> Iterator[tuple[slice, Floats]]:
        """The dissimilarity matrix, a few rows at a time."""
        total = self._matrix_size(rows)
        points = self.search_space.located_rows(self.points_of(rows)).as_rows()
        size = self.search_space.block_size(total)
        for start in range(0, total, size):
            some = slice(start, min(start + size, total))
            block = self.search_space.distances(points.take(some), points)
            np.fill_diagonal(block[:, some], 0)
            yield some, block

    def distances(self, rows: Ints | slice = slice(None), progress: Progress = no_progress) -> Floats:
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

    def require_target(self) -> Column:
        return self.data.require_target()
