"""An eager learner beside the lazy one: each class is reduced to its mean, and the nearest mean wins."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress

TIMED_QUERIES = 10_000
MOST_TIMED_CELLS = 2_000_000
REPEATS, ENOUGH_SECONDS = 7, 0.3


class NearestCentroid:
    """By Euclidean distance in the model's scaled coordinates."""

    def __init__(self, model: Predictor) -> None:
        if not (model.data.has_classes and len(model.data.labeled)):
            raise InputError("A nearest centroid needs rows with classes.")
        if model.space.of_kind("text").all():
            raise InputError("Texts have no mean, so they have no centroid.")
        self._model = model
        self.classes, self._members = np.unique(model.targets[model.data.labeled], return_inverse=True)
        """Those that have rows, as positions among the model's."""
        self.centroids = self.means(model.coordinates(model.space.rows))

    def means(self, values: Floats) -> Floats:
        """(classes, coordinates), of values for each labeled row."""
        sums = np.column_stack([np.bincount(self._members, each) for each in values.T])
        return sums / np.bincount(self._members)[:, None]

    def answers(self, queries: Points) -> Ints:
        squares = (self.centroids**2).sum(1)
        gaps = squares - 2 * np.einsum("qa,ca->qc", self._model.coordinates(queries), self.centroids)
        return self.classes[gaps.argmin(1)].astype(np.intp)


def borders(centroids: Floats, reach: float) -> list[Floats]:
    """The segments between centroids in a plane, each (2, 2); one with no end is cut off at `reach`."""
    segments = []
    for one, other in combinations(centroids, 2):
        if (gap := np.hypot(*(other - one))) == 0:
            continue
        middle, along = (one + other) / 2, (other - one)[::-1] * (-1, 1) / gap
        # middle + t × along is no nearer to another centroid while t × slope ≤ room.
        slope = 2 * (centroids - middle) @ along
        room = ((centroids - middle) ** 2).sum(1) - gap**2 / 4
        rising, falling = slope > 1e-9 * gap, slope < -1e-9 * gap
        start = (room[falling] / slope[falling]).max(initial=-reach)
        stop = (room[rising] / slope[rising]).min(initial=reach)
        if start < stop and (room[~rising & ~falling] > -1e-9 * gap**2).all():
            segments.append(middle + np.outer([start, stop], along))
    return segments


@dataclass(frozen=True)
class Cost:
    kept: int
    """The points that the trained model holds."""
    training: float
    predicting: float
    """Seconds."""


@dataclass(frozen=True)
class Timings:
    queries: int
    lazy: Cost
    eager: Cost


def timings(model: Predictor, progress: Progress = no_progress) -> Timings:
    """Returns the times of both learners, which fit the scales in training and predict the table's rows."""
    data, settings, eager = model.data, model.settings, NearestCentroid(model)
    count = min(TIMED_QUERIES, MOST_TIMED_CELLS // len(model.space.columns))
    queries = model.space.rows.take(np.arange(count) % len(model.space.rows))

    def seconds(work: Callable[[], object]) -> float:
        times: list[float] = []
        # At least twice: the first run may spend its time importing a library.
        while len(times) < 2 or (len(times) < REPEATS and sum(times) < ENOUGH_SECONDS):
            progress(0)
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
        return min(times)

    return Timings(
        count,
        Cost(
            len(model.voting_rows),
            seconds(lambda: Predictor(data, settings).space.rows),
            seconds(lambda: Predictor(data, settings, model.space).answers(queries, progress)),
        ),
        Cost(
            len(eager.centroids),
            seconds(lambda: NearestCentroid(Predictor(data, settings))),
            seconds(lambda: eager.answers(queries)),
        ),
    )
