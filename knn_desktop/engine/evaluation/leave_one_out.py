"""Each labeled row among its neighbors: with itself, without, and without its group or fold."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.evaluation.folds import fold_models
from knn_desktop.engine.evaluation.groups import require_scorable
from knn_desktop.engine.knn.neighbors import Neighbors, with_ties
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.knn.training_set import TrainingSet
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Ints, Mask
from knn_desktop.engine.runtime.progress import Progress, no_progress, portion
from knn_desktop.engine.search.index import Index, Reach, nearest

LARGE_GROUP, NEAR_IN_GROUP, DEPTHS_PER_DOUBLING = 100, 15, 2
INDEX_COST = 3
"""Indexing a row costs about as much as listing this many more neighbors."""


@dataclass(frozen=True, eq=False)
class LeftOut:
    """The neighbors of some of the rows being scored."""

    positions: Ints
    """Among those rows."""
    with_self: Neighbors
    without_self: Neighbors
    without_copies: Neighbors
    """Without its whole set. With a group column, only these are sure to be what their name says."""
    settings: Settings
    """To vote by: the model's, or those of the rows' fold."""


def visit_rows(
    model: Predictor,
    rows: Ints,
    k: int | None,
    visitor: Callable[[LeftOut], None],
    originals: Ints | None = None,
    progress: Progress = no_progress,
    reach: Reach | None = None,
    asked: Dataset | None = None,
) -> None:
    """Shows the visitor each of these labeled rows once, with enough neighbors for any k up to this one.

    `originals` gives each row of the table the first of the set that leaves with it. The visitor runs in
    several threads. The scales stay as fitted on all labeled rows. With a kernel's `reach`, rows
    beyond it from the nearest other row are left out. `asked` has the cells to search with in place of the
    rows' own, a row for each.

    After Auto or by time, all three kinds of neighbors come from the model of the row's fold.
    """
    require_scorable(model.data)
    if model.is_scored_in_folds:
        parts = fold_models(model).parts(rows)
        asked = model.data.take(rows) if asked is None else asked
        visit_folds(model, parts, asked, k, visitor, progress, reach is not None)
        return
    if asked is None:
        points = model.search_space.left_out_queries(rows)
    else:
        points = model.located(model.space.table_points(asked))

    def search(waiting: Ints, points: Points, hoped: int | None, progress: Progress) -> Ints:
        """Visits these positions among the rows. Returns those that lost more voters than was `hoped`."""
        missed, done = [waiting[:0]], 0

        def show(positions: Ints, sites: RowSites, lost: int, chosen: Ints, found: Neighbors) -> None:
            these = rows[positions := positions[chosen]]
            others = apart = _or_else(found.without(found.sites == sites.of_row[these, None]), found)
            if lost > (sites.of_row[these[0]] >= 0):
                apart = found.without(sites.copies_among(these, found.sites))
                if hoped and k:
                    is_short = (apart.kth_distance(k) > found.kth_distance(k + lost))[:, 0]
                    missed.append(positions[is_short])
                    positions, kept = positions[~is_short], np.flatnonzero(~is_short)
                    found, others, apart = (each.of_queries(kept) for each in (found, others, apart))
                apart = _or_else(apart, others)
            if len(positions):
                visitor(LeftOut(positions, found, others, apart, model.settings))

        for some, queries, index, sites, lost in _searches(model, rows[waiting], points, k, originals, hoped):
            depth = None if k is None or k + lost >= len(index.training.rows) else k + lost
            step, report = partial(nearest, depth), portion(progress, done, len(some), len(waiting))
            keep = partial(show, waiting[some], sites, lost)
            index.search(
                queries, depth if reach is None else 1 + lost, step, keep, report, reach or with_ties
            )
            done += len(some)
        return np.sort(np.concatenate(missed))

    # Few rows of a group are usually among each other's nearest, so a shallow search settles most.
    hoped = k + NEAR_IN_GROUP if model.data.group is not None and k is not None and reach is None else None
    missed = search(np.arange(len(rows)), points, hoped, portion(progress, 0, 3, 4) if hoped else progress)
    if len(missed):
        search(missed, points.take(missed), None, portion(progress, 3, 1, 4))


def _searches(
    model: Predictor, rows: Ints, points: Points, k: int | None, originals: Ints | None, hoped: int | None
) -> Iterator[tuple[Ints, Points, Index, RowSites, int]]:
    """Yields the rows that one search can serve: their positions among `rows`, their points, the index, its
    sites, and the most voters that one takes out with it. Far more than `hoped` count as that many."""
    for chosen, queries, index in model.index.batches(points):
        sites = RowSites(index.training, len(model.data), originals)
        own = (sites.of_row[rows[chosen]] >= 0).astype(np.intp)
        lost = own if originals is None else sites.count_copies(rows[chosen])
        lost = np.where(lost < len(index.training.rows), lost, own)
        # Rows that lose about as many voters are searched together, to the same depth.
        allowed = lost if hoped is None else np.where(lost > 2 * hoped, hoped, lost)
        kinds = 2 * np.ceil(DEPTHS_PER_DOUBLING * np.log2(allowed + 1)).astype(np.intp) + own
        if originals is not None and model.data.group is not None and k is not None:
            for some, others in _large_groups(model, index, originals, rows[chosen], lost):
                yield chosen[some], queries.take(some), others, RowSites(others.training, len(originals)), 0
                kinds[some] = -1
        for kind in np.flatnonzero(np.bincount(kinds[kinds >= 0])).tolist():
            some = np.flatnonzero(kinds == kind)
            these = queries if len(some) == len(queries) else queries.take(some)
            yield chosen[some], these, index, sites, int(allowed[some].max())


def _large_groups(
    model: Predictor, index: Index, groups: Ints, rows: Ints, sizes: Ints
) -> Iterator[tuple[Ints, Index]]:
    """Yields positions among the rows, and an index without their group, where that saves work."""
    training, asked = index.training, groups[rows]
    listed = np.bincount(asked, sizes * (sizes >= LARGE_GROUP))
    for group in np.flatnonzero(listed > INDEX_COST * len(training.rows)).tolist():
        others = np.sort(training.rows[groups[training.rows] != group])
        without = TrainingSet.of(training.space, training.decision, others, model.targets[others])
        yield np.flatnonzero(asked == group), Index(without)


def visit_folds(
    model: Predictor,
    parts: Iterable[tuple[Ints, Predictor]],
    asked: Dataset,
    k: int | None,
    visitor: Callable[[LeftOut], None],
    progress: Progress,
    within_reach: bool,
) -> None:
    """As `visit_rows`, where each part is some positions in `asked` and a model that has not seen them."""

    def show(positions: Ints, settings: Settings, chosen: Ints, found: Neighbors) -> None:
        visitor(LeftOut(positions[chosen], found, found, found, settings))

    done = 0
    for positions, trained in parts:
        own = trained.settings.k
        depth = k if k is None or own == model.settings.k else own and max(k, own)
        depth = None if depth is None or depth >= len(trained.voting_rows) else depth
        reach = trained.kernel_reach if within_reach else None
        trained.index.visit(
            trained.located(trained.space.table_points(asked, positions)),
            1 if reach else depth,
            partial(nearest, depth),
            partial(show, positions, trained.settings),
            portion(progress, done, len(positions), len(asked)),
            reach or with_ties,
        )
        done += len(positions)


class RowSites:
    """Where each row of the table, and its copies, are among the sites. A row is one of its own copies."""

    def __init__(self, training: TrainingSet, rows: int, originals: Ints | None = None) -> None:
        self._training, self._originals = training, np.empty(0, np.intp) if originals is None else originals
        self.of_row = np.full(rows, -1)
        if len(training.rows) > 1:  # the only row that was kept has nobody else to ask
            self.of_row[training.rows] = training.site_of_rows()

    def count_copies(self, rows: Ints) -> Ints:
        originals = self._originals
        return np.bincount(originals[self._training.rows], minlength=len(originals))[originals[rows]]

    @cached_property
    def _keys(self) -> Ints:
        training = self._training
        return np.sort(self._originals[training.rows] * len(training) + training.site_of_rows())

    def copies_among(self, rows: Ints, sites: Ints) -> Ints | Mask:
        """Returns how many copies of each row are at each of its sites: (rows, sites)."""
        wanted = self._originals[rows, None]
        if self._training.counts is None:
            return self._originals[self._training.rows[sites]] == wanted
        keys = wanted * len(self._training) + sites
        return self._keys.searchsorted(keys, "right") - self._keys.searchsorted(keys)


def _or_else(found: Neighbors, otherwise: Neighbors) -> Neighbors:
    """Gives a query that has no neighbor left those of `otherwise`, in place."""
    if (alone := np.isinf(found.distances.min(-1))).any():
        found.distances[alone] = otherwise.distances[alone]
        if found.counts is not None and otherwise.counts is not None:
            found.counts[alone] = otherwise.counts[alone]
    return found
