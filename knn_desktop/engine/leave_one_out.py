"""Each labeled row among its neighbors, with itself and without."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from knn_desktop.engine.arrays import Ints, Mask
from knn_desktop.engine.errors import InputError, Progress, portion, unwatched
from knn_desktop.engine.neighborhood import Neighborhood
from knn_desktop.engine.pairs import Points
from knn_desktop.engine.search.index import Batch, Reach, with_ties
from knn_desktop.engine.sites import Sites

if TYPE_CHECKING:
    from knn_desktop.engine.model import Model


@dataclass(frozen=True, eq=False)
class Voters:
    """Candidates for some rows' votes, and how many rows could vote in all."""

    found: Neighborhood
    available: int

    def k(self, k: int | None) -> int | None:
        """None if all of them vote."""
        return None if k is None or k >= self.available else k


@dataclass(frozen=True, eq=False)
class Block:
    """Some of the rows being scored."""

    places: Ints
    """Their positions among those rows."""
    points: Points
    with_self: Voters
    without_self: Voters
    without_copies: Voters


def require_two_rows(model: Model) -> None:
    model.require_target()
    if len(model.data.labeled) < 2:
        raise InputError("A score needs at least two labeled rows.")


def visit_rows(
    model: Model,
    rows: Ints,
    k: int | None,
    visitor: Callable[[Block], None],
    originals: Ints | None = None,
    progress: Progress = unwatched,
    reach: Reach | None = None,
) -> None:
    """Shows the visitor each of these labeled rows once, with enough neighbors for any k up to this one.

    `originals` gives each row of the table the first row that it is a copy of. The visitor is called from
    several threads. The scales stay as fitted on all labeled rows. With a kernel's `reach`, rows
    beyond it from the nearest other row are left out.
    """
    require_two_rows(model)
    space, done = model.search_space, 0
    points = space.rows if len(rows) == len(space.rows) else space.rows.take(space.positions_of(rows))

    def visit(batch: Batch, places: Ints, copies: Copies, lost: int) -> None:
        """`places` are in the batch, and each of their rows takes `lost` voters out with it."""
        voters = len(batch.index.sites.rows)

        def show(chosen: Ints, found: Neighborhood) -> None:
            at = batch.chosen[places[chosen]]
            these, own = rows[at], int(site_of[rows[at[0]]] >= 0)
            others = apart = _without(found, found.sites == site_of[these, None], found)
            if lost > own:
                apart = _without(found, copies.among(these, found.sites), others)
            with_self, without_self = (
                Voters(batch.in_whole(found), voters),
                Voters(batch.in_whole(others), voters - own),
            )
            without_copies = without_self if apart is others else Voters(batch.in_whole(apart), voters - lost)
            visitor(Block(at, points.take(at), with_self, without_self, without_copies))

        depth = None if k is None or k + lost >= voters else k + lost
        batch.index.search(
            batch.queries if len(places) == len(batch.queries) else batch.queries.take(places),
            depth if reach is None else 1 + lost,
            show,
            progress=portion(progress, done, len(places), len(rows)),
            reach=reach or with_ties,
        )

    for batch in model.index.batches(points):
        sites, these = batch.index.sites, rows[batch.chosen]
        site_of = np.full(len(model.data), -1)
        if len(sites.rows) > 1:  # the only row that was kept has nobody else to ask
            site_of[sites.rows] = sites.site_of_rows()
        own, copies = (site_of[these] >= 0).astype(np.intp), Copies(sites, originals)
        lost = own if originals is None else copies.count(these)
        # Rows that lose as many voters are searched to the same depth.
        kinds = 2 * np.where(lost < len(sites.rows), lost, own) + own
        for kind in np.flatnonzero(np.bincount(kinds)).tolist():
            places = np.flatnonzero(kinds == kind)
            visit(batch, places, copies, kind // 2)
            done += len(places)


class Copies:
    """Where each row's copies are among the sites. A row is one of its own copies."""

    def __init__(self, sites: Sites, originals: Ints | None) -> None:
        self._sites, self._originals = sites, np.empty(0, np.intp) if originals is None else originals

    def count(self, rows: Ints) -> Ints:
        originals = self._originals
        return np.bincount(originals[self._sites.rows], minlength=len(originals))[originals[rows]]

    @cached_property
    def _keys(self) -> Ints:
        return np.sort(self._originals[self._sites.rows] * len(self._sites) + self._sites.site_of_rows())

    def among(self, rows: Ints, sites: Ints) -> Ints | Mask:
        """How many copies of each row are at each of its sites: (rows, sites)."""
        wanted = self._originals[rows, None]
        if self._sites.counts is None:
            return self._originals[self._sites.rows[sites]] == wanted
        keys = wanted * len(self._sites) + sites
        return self._keys.searchsorted(keys, "right") - self._keys.searchsorted(keys)


def _without(found: Neighborhood, lost: Ints | Mask, otherwise: Neighborhood) -> Neighborhood:
    """Each site loses so many rows. A query with no other row that shares an attribute keeps `otherwise`."""
    counts = None if found.counts is None else found.counts - lost
    distances = np.where(lost if counts is None else counts == 0, np.inf, found.distances)
    if (alone := np.isinf(distances.min(-1))).any():
        distances[alone] = otherwise.distances[alone]
        if counts is not None and otherwise.counts is not None:
            counts[alone] = otherwise.counts[alone]
    return Neighborhood(found.sites, distances, counts)
