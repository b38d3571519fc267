"""One query's prediction, with its working."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from knn_desktop.engine.knn.decision import TIE
from knn_desktop.engine.knn.neighbors import Neighbors
from knn_desktop.engine.knn.predict import vote, votes_of
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.knn.weightings import WEIGHTINGS
from knn_desktop.engine.runtime.arrays import TINY, Floats, Ints


class Voter(NamedTuple):
    row: int
    distance: float
    share: float
    vote: float


@dataclass(frozen=True, eq=False)
class Explanation:
    """Every voter, tied ones too, nearest first. It has none if the query has no known attribute."""

    rows: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    distances: Floats = field(default_factory=lambda: np.empty(0))
    shares: Floats = field(default_factory=lambda: np.empty(0))
    votes: Floats = field(default_factory=lambda: np.empty(0))
    prediction: Any = None
    totals: dict[str, float] = field(default_factory=dict)
    """By class name, for the classes that got a vote: the winner first, then by size."""
    tie_broken_by: str | None = None
    """If the largest totals were equal: "nearest" or "name"."""
    scale: float = 1.0
    """A kernel's `votes` are relative to the nearest neighbor's weight, which is this; 1 if it underflows."""

    @property
    def weights(self) -> Floats:
        """The votes as the weighting's formula gives them."""
        return self.votes * self.scale

    @property
    def weight_totals(self) -> dict[str, float]:
        """The `totals` of the `weights`."""
        return {name: total * self.scale for name, total in self.totals.items()}

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Voter]:
        return map(
            Voter, self.rows.tolist(), self.distances.tolist(), self.shares.tolist(), self.votes.tolist()
        )

    @property
    def voters(self) -> list[Voter]:
        return list(self)


def explain_vote(
    neighbors: Neighbors, settings: Settings, classes: Mapping[str, Any], own_row: int | None = None
) -> Explanation:
    """Returns the working of one query's vote. `classes` has the caller's label for each name, in order."""
    training, (sites,), (distances,) = neighbors.training, neighbors.sites, neighbors.distances
    if np.isinf(distances).all():
        return Explanation()
    (shares,), (votes,) = neighbors.shares(settings.k), votes_of(neighbors, settings)
    amounts = (shares > 0) * (1 if training.counts is None else training.counts[sites])
    rows, owners = training.members(sites, amounts), np.repeat(np.arange(len(sites)), amounts)
    order = np.lexsort((rows, distances[owners]))
    order = order[rows[order] != own_row]
    voters = Explanation(rows[order], *(each[owners[order]] for each in (distances, shares, votes)))
    if (scale := WEIGHTINGS[settings.weighting].scale(float(distances.min()), settings.width)) > TINY:
        voters = replace(voters, scale=scale)
    found, decision = vote(neighbors, settings), training.decision
    if decision is None or found.totals is None:
        return replace(voters, prediction=float(found.answers[0]))
    winner, names, totals = found.answers[0], list(classes), decision.weighted(found.totals)[:, 0]
    nearest = neighbors.nearest_members(decision.count)[decision.leaders(found.totals, found.totals)]
    tie = "nearest" if np.count_nonzero(nearest <= nearest.min() * (1 + TIE)) == 1 else "name"
    ranked = sorted(np.flatnonzero(totals), key=lambda label: (label != winner, -totals[label]))
    return replace(
        voters,
        prediction=classes[names[winner]],
        totals={names[label]: float(totals[label]) for label in ranked},
        tie_broken_by=tie if len(nearest) > 1 else None,
    )
