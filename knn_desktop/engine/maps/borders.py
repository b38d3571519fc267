"""The vote at every pixel of the small tiles that no proof settled.

It follows the model's rules with the candidates along the first axis, where numpy is quickest. A comparison
that rounding could turn makes its pixel *doubtful*, and the model itself decides those.
Arrays end in the axes (pixels, tiles).
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints, Mask
from knn_desktop.engine.maps.tally import UNDERFLOW
from knn_desktop.engine.maps.voters import Plane, Voters
from knn_desktop.engine.neighborhood import TIE
from knn_desktop.engine.weightings import WEIGHTINGS

if TYPE_CHECKING:
    from knn_desktop.engine.model import Model

CELLS_AT_ONCE, FEWEST_CELLS = 60_000, 6_000
"""Candidates × pixels: few enough for the processor's cache, and enough to be worth the calls."""
SURELY_TIED, MAYBE_TIED = TIE / 2, 2 * TIE


@dataclass(frozen=True, eq=False)
class Patch:
    """Some tiles, with their lists padded to one length: the contested candidates, and then the sure."""

    tiles: Ints
    """Their positions among the Voters' tiles."""
    sites: Ints
    rows: Ints
    """(candidates, 1, tiles): the rows at each site, and 0 for padding."""
    contested: int
    places: Ints
    """What the sure candidates leave for the contested."""
    powers: Floats
    units: Floats
    counted: Floats | None


def patches(plane: Plane, voters: Voters, chosen: Ints, contested: Ints) -> Iterator[Patch]:
    """The chosen tiles, in groups with about as many contested candidates, so that padding costs little."""
    tiles = voters.tiles
    # Each list's contested candidates lie together in one array, and its sure ones in another.
    sites = np.concatenate([tiles.sites[~voters.sure], tiles.sites[voters.sure]])
    lengths = np.array([contested, tiles.lengths - contested])
    starts = lengths.cumsum().reshape(2, -1) - lengths
    steps = np.arange(tiles.side)[:, None]
    for group in _groups(chosen, contested, tiles.lengths, tiles.side**2):
        widths = lengths.take(group, 1).max(1)
        kinds, ranks = np.arange(2).repeat(widths), np.concatenate([np.arange(width) for width in widths])
        real = ranks[:, None] < lengths.take(group, 1)[kinds]
        padded = sites.take(starts.take(group, 1)[kinds] + ranks[:, None], mode="clip")
        padded = np.where(real, padded, tiles.sites[tiles.starts[group]])
        rows = real * (1 if plane.counts is None else plane.counts[padded])
        units = voters.distances[tiles.starts[group] + tiles.lengths[group] - 1] + voters.drift[group]
        xs, ys = plane.centers(*(tiles.corners.take(group, 1)[:, None] + steps))
        powers = plane.geometry.powers(xs, ys, padded, units).reshape(len(padded), -1, len(group))
        places = tiles.places[group] - rows[widths[0] :].sum(0)
        counted = None if tiles.counted is None else tiles.counted.take(group, 1)
        yield Patch(group, padded, rows[:, None], int(widths[0]), places, powers, units, counted)


def _groups(chosen: Ints, contested: Ints, lengths: Ints, pixels: int) -> Iterator[Ints]:
    chosen = chosen[contested[chosen].argsort(kind="stable")]
    sizes, stop = contested[chosen], len(chosen)
    while stop:
        cells = pixels * int(lengths[chosen[:stop]].max())
        similar = stop - int(sizes.searchsorted(0.7 * sizes[stop - 1]))
        start = max(stop - min(max(similar, FEWEST_CELLS // cells), CELLS_AT_ONCE // cells + 1), 0)
        yield chosen[start:stop]
        stop = start


def contested_rows(plane: Plane, patch: Patch) -> tuple[Floats, Mask]:
    """Each contested site's share times its rows, and the doubtful pixels."""
    powers = patch.powers[: patch.contested]
    if not len(powers):
        return powers, np.zeros(powers.shape[1:], bool)
    small = np.min_scalar_type(-1 - int(max(patch.rows.sum(0).max(), patch.places.max())))
    rows, places = patch.rows[: patch.contested].astype(small), patch.places.astype(small)

    def rows_in(marked: Mask) -> Ints:
        return (marked * rows).sum(-3, dtype=small)

    if places.max() <= 1:
        kth = (powers + np.where(rows > 0, 0, np.inf)).min(0)
    else:
        kth = (powers * (rows_in(powers < powers[:, None]) < places)).max(0)
    surely, maybe = plane.tolerance(SURELY_TIED), plane.tolerance(MAYBE_TIED)
    nearer, within = powers < kth * (1 - maybe), powers <= kth * (1 + maybe)
    doubtful = kth < UNDERFLOW
    if (rows_in(within) == places).all():
        return (within * rows).astype(float), doubtful
    tied = within & ~nearer
    doubtful |= (tied & ((powers < kth * (1 - surely)) | (powers > kth * (1 + surely)))).any(0)
    share = (places - rows_in(nearer)) / np.maximum(rows_in(tied), 1)
    return tied * rows * share + nearer * rows, doubtful


@dataclass(frozen=True, eq=False)
class Poll:
    classes: Ints
    """(slots, tiles): each tile's classes in ascending order, padded with classes that it lacks."""
    members: Mask
    """(slots, candidates, tiles)."""
    totals: Floats
    """(slots, pixels, tiles)."""
    noise: Floats | float
    """Above the totals' relative error."""
    doubtful: Mask


def poll(model: Model, plane: Plane, patch: Patch) -> Poll:
    labels, each = model.site_classes[patch.sites], np.arange(len(patch.tiles))
    present = np.zeros((len(model.classes), len(each)), bool)
    present[labels, each] = True
    # A class with counted rows still has its nearest member on the list.
    classes = (~present).argsort(0, kind="stable")[: present.sum(0).max()]
    members = labels == classes[:, None]
    votes, doubtful = contested_rows(plane, patch)
    split, weighting = patch.contested, WEIGHTINGS[model.settings.weighting]
    noise: Floats | float = 0.0
    if model.settings.weighting == "uniform":
        totals = np.einsum("cpt,sct->spt", votes, members[:, :split].astype(float))
        sure = (members[:, split:] * patch.rows[split:, 0]).sum(1)
        totals += (sure if patch.counted is None else sure + patch.counted[classes, each])[:, None]
    else:
        distances = patch.powers ** (1 / plane.geometry.exponent) * patch.units
        weights = weighting.weigh(distances.T, model.settings.width).T
        weights[:split] *= votes
        weights[split:] *= patch.rows[split:]
        totals = np.einsum("cpt,sct->spt", weights, members.astype(float))
        doubtful |= (patch.powers.min(0) < UNDERFLOW) | ~np.isfinite(totals).all(0)
        # A kernel magnifies the error of a distance that is many widths long.
        noise = plane.geometry.rounding * (2 + weighting.has_width * patch.units / model.settings.width) ** 2
    if model.settings.balance:
        totals *= model.class_weights[classes][:, None]
    return Poll(classes, members, totals, noise, doubtful)


def winners(plane: Plane, patch: Patch, votes: Poll) -> tuple[Ints, Mask]:
    """The winning classes, and the doubtful pixels."""
    top = votes.totals.max(0)
    leading = votes.totals >= top * (1 - MAYBE_TIED - votes.noise)
    doubtful = votes.doubtful
    if np.count_nonzero(leading) > top.size:
        tied = leading.sum(0, dtype=np.int16) > 1
        doubtful = doubtful | tied & (leading & (votes.totals < top * (1 - SURELY_TIED + votes.noise))).any(0)
        nearest = np.array(
            [(patch.powers + np.where(own, 0, np.inf)[:, None]).min(0) for own in votes.members]
        )
        leading, unclear = nearest_of(plane, np.where(leading, nearest, np.inf))
        doubtful |= tied & unclear
    return first_marked(leading, votes.classes[:, None].astype(np.int16)), doubtful


def nearest_of(plane: Plane, powers: Floats) -> tuple[Mask, Mask]:
    """Which along the first axis are tied with the least, and the doubtful pixels."""
    least = powers.min(0)
    tied = powers <= least * (1 + plane.tolerance(MAYBE_TIED))
    unclear = (tied & (powers > least * (1 + plane.tolerance(SURELY_TIED)))).any(0)
    return tied, unclear | (least < UNDERFLOW)


def first_marked(marked: Mask, labels: np.ndarray) -> np.ndarray:
    """The least of the marked labels along the first axis. Arithmetic is quicker here than `where`."""
    last = labels.max()
    return last - (marked * (last - labels)).max(0)
