"""k nearest neighbors: measure the distances, take the k nearest, and let them vote."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.engine.knn import local_fit
from knn_desktop.engine.knn.neighbors import Neighbors, k_nearest
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.knn.training_set import TrainingSet
from knn_desktop.engine.knn.weightings import WEIGHTINGS
from knn_desktop.engine.runtime.arrays import Floats, Ints


def predict(
    settings: Settings, training: TrainingSet, queries: Points, candidates: Ints | None = None
) -> Prediction:
    """Returns each query's class or value, from all the rows or from its own short list of `candidates`."""
    distances = training.space.distances(queries, training.points, candidates)
    neighbors = k_nearest(training, queries, distances, settings.k, candidates)
    return vote(neighbors, settings)


def vote(neighbors: Neighbors, settings: Settings) -> Prediction:
    """Returns the class with the most votes, or the value that the votes fit."""
    votes, decision = votes_of(neighbors, settings), neighbors.training.decision
    if neighbors.counts is not None:
        votes *= neighbors.counts
    if decision is None:
        return Prediction(neighbors, fitted_values(neighbors, votes, settings.degree))
    totals = class_totals(neighbors, votes, decision.count)
    winners = decision.winners(totals, lambda tied: neighbors.nearest_members(decision.count, tied))
    return Prediction(neighbors, winners, totals)


def votes_of(neighbors: Neighbors, settings: Settings) -> Floats:
    """Returns the vote of one row at each site: its share of the k places, times its weight."""
    if neighbors.queries.gaps is not None and (alone := np.isinf(neighbors.distances.min(-1))).any():
        # No candidate shares an attribute with these queries. Their answers are discarded, but must exist.
        neighbors = replace(neighbors, distances=np.where(alone[:, None], 0, neighbors.distances))
    votes = neighbors.shares(settings.k)
    if settings.weighting != "uniform":
        votes *= WEIGHTINGS[settings.weighting].weigh(neighbors.distances, settings.width)
    return votes


def class_totals(neighbors: Neighbors, votes: Floats, classes: int) -> Floats:
    """Returns (classes, queries)."""
    slots = neighbors.training.classes[neighbors.sites] * len(votes) + np.arange(len(votes))[:, None]
    totals = np.bincount(slots.ravel(), votes.ravel(), classes * len(votes))
    return totals.reshape(classes, -1).astype(float, copy=False)


def fitted_values(neighbors: Neighbors, votes: Floats, degree: int) -> Floats:
    """Returns the weighted mean of the neighbors' values, or a polynomial through them read at the query."""
    training, space = neighbors.training, neighbors.training.space
    values = training.target_coordinates[neighbors.sites]
    if degree == 0 or space.measures.stop == 0:
        return training.values_at(local_fit.weighted_mean(values, votes))
    pairs = space.pairs(neighbors.queries, training.points, neighbors.sites)
    # An attribute that the query lacks is 0 throughout, and so gets no slope.
    rows, at = (pairs.given(space.measures_of(cells).copy()) for cells in (pairs.rows, pairs.queries))
    factors = space.factors[space.measures]
    return training.values_at(local_fit.local_polynomial(rows, at[..., 0], values, votes, factors, degree))


@dataclass(frozen=True, eq=False)
class Prediction:
    neighbors: Neighbors
    answers: np.ndarray
    """For each query, a class's position in the order of names, or a value."""
    totals: Floats | None = None
    """(classes, queries)."""

    @property
    def probabilities(self) -> Floats:
        """Each class's share of the vote: (classes, queries)."""
        decision = self.neighbors.training.decision
        assert decision is not None and self.totals is not None
        return decision.probabilities(self.totals)

    def of_queries(self, chosen: Ints) -> Prediction:
        totals = None if self.totals is None else self.totals[:, chosen]
        return Prediction(self.neighbors.of_queries(chosen), self.answers[chosen], totals)

    def kth_distance(self, k: int) -> Floats:
        return self.neighbors.kth_distance(k)
