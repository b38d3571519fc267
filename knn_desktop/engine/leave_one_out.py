"""Each labeled row among its neighbors, with itself and without."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from knn_desktop.engine.arrays import Ints
from knn_desktop.engine.errors import InputError, Progress, unwatched
from knn_desktop.engine.neighborhood import Neighborhood
from knn_desktop.engine.pairs import Points
from knn_desktop.engine.search.index import Reach, with_ties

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
    sites, voters = model.index.sites, len(model.voting_rows)
    site_of = np.full(len(model.data), -1)
    if voters > 1:  # the only row that was kept has nobody else to ask
        site_of[sites.rows] = sites.site_of_rows()
    points = model.search_space.rows
    if len(rows) < len(points):
        points = points.take(np.searchsorted(model.data.labeled, rows))

    own = (site_of[rows] >= 0).astype(np.intp)
    copies = own
    if originals is not None:
        copies = np.bincount(originals[model.voting_rows], minlength=len(originals))[originals[rows]]
        copies = np.where(copies < voters, copies, own)
        site_originals = np.empty(len(sites), np.intp)
        site_originals[sites.site_of_rows()] = originals[sites.rows]
        # A dropped row has no site, but its copies may have.
        site_of_original = np.full(len(originals), -1)
        site_of_original[originals[sites.rows]] = sites.site_of_rows()

    def visit(places: Ints, own: int, copies: int, done: int) -> None:
        queries = points if len(places) == len(points) else points.take(places)

        def show(chosen: Ints, found: Neighborhood) -> None:
            these = rows[places[chosen]]
            others = apart = Voters(_without(found, found.sites == site_of[these, None], 1), voters - own)
            if originals is not None and copies > own:
                if found.counts is None:
                    same = site_originals[found.sites] == originals[these, None]
                else:
                    same = found.sites == site_of_original[originals[these], None]
                apart = Voters(_without(found, same, copies), voters - copies)
            visitor(Block(places[chosen], queries.take(chosen), Voters(found, voters), others, apart))

        depth = None if k is None or k + copies >= voters else k + copies
        model.index.visit(
            queries,
            depth if reach is None else 1 + copies,
            show,
            progress=lambda part: progress((done + part * len(places)) / len(rows)),
            reach=reach or with_ties,
        )

    # Rows that lose as many voters are searched to the same depth.
    kinds, done = 2 * copies + own, 0
    for kind in np.flatnonzero(np.bincount(kinds)).tolist():
        places = np.flatnonzero(kinds == kind)
        visit(places, kind % 2, kind // 2, done)
        done += len(places)


def _without(found: Neighborhood, marked: np.ndarray, rows: int) -> Neighborhood:
    """The marked sites lose this many rows, or their only one."""
    if found.counts is None:
        return Neighborhood(found.sites, np.where(marked, np.inf, found.distances))
    counts = found.counts - rows * marked
    return Neighborhood(found.sites, np.where(counts > 0, found.distances, np.inf), counts)
