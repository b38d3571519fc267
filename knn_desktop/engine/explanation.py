"""One query's prediction, with its working."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from knn_desktop.engine import voting
from knn_desktop.engine.arrays import Floats, Ints
from knn_desktop.engine.neighborhood import Neighborhood
from knn_desktop.engine.pairs import Points
from knn_desktop.engine.weightings import WEIGHTINGS

if TYPE_CHECKING:
    from knn_desktop.engine.model import Model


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

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Voter]:
        return map(
            Voter, self.rows.tolist(), self.distances.tolist(), self.shares.tolist(), self.votes.tolist()
        )

    @property
    def voters(self) -> list[Voter]:
        return list(self)


def explain_point(model: Model, point: Points, own_row: int | None = None) -> Explanation:
    """`own_row` is left out of the vote."""
    sites, settings = model.index.sites, model.settings
    point = model.located(point)
    if not model.index.can_answer(point)[0]:
        return Explanation()
    without = None if own_row is None else sites.site_of_rows()[sites.rows == own_row]
    if without is not None and not len(without):
        without = None
    visited: list[Neighborhood] = []
    model.index.search(point, model.k, lambda _, found: visited.append(found), without)
    found = visited[0]
    if np.isinf(found.distances).all():
        return Explanation()

    shares = found.shares(model.k)[0]
    votes = shares * WEIGHTINGS[settings.weighting].weigh(found.distances, settings.width)[0]
    amounts = (shares > 0) * (1 if sites.counts is None else sites.counts[found.sites[0]])
    rows, places = sites.members(found.sites[0], amounts), np.repeat(np.arange(len(shares)), amounts)
    order = np.lexsort((rows, found.distances[0, places]))
    order = order[rows[order] != own_row]
    places = places[order]
    voters = Explanation(rows[order], found.distances[0, places], shares[places], votes[places])
    if model.data.has_classes:
        return _with_vote(voters, model, found)
    if model.data.has_values:
        return replace(voters, prediction=float(model.answer(point, found, model.k)[0]))
    return voters


def _with_vote(voters: Explanation, model: Model, found: Neighborhood) -> Explanation:
    (winner,), totals = model.vote(found, model.k)
    leading, labels = voting.leaders(totals), model.site_classes[found.sites]
    nearest = labels[voting.nearest_members(leading, labels, found.distances)]
    ranked = sorted(np.flatnonzero(totals[0]), key=lambda label: (label != winner, -totals[0, label]))
    return replace(
        voters,
        prediction=model.classes[winner],
        totals={model.class_names[label]: float(totals[0, label]) for label in ranked},
        tie_broken_by=None if leading.sum() == 1 else "nearest" if (nearest == winner).all() else "name",
    )
