"""The vote at every pixel of the small tiles that no proof settled.

It follows the model's rules with the candidates along the first axis, where numpy is quickest. A comparison
that rounding could turn makes its pixel *doubtful*, and the model itself decides those.
Arrays end in the axes (pixels, tiles).
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from knn_desktop.engine.arrays import Floats, Ints, Mask
from knn_desktop.engine.maps.patches import Patch
from knn_desktop.engine.maps.voters import UNDERFLOW, Layout
from knn_desktop.engine.neighborhood import TIE
from knn_desktop.engine.weightings import WEIGHTINGS

if TYPE_CHECKING:
    from knn_desktop.engine.model import Model

WORTH_SORTING = 11
"""Fewer candidates are ranked sooner by comparing every pair."""
SURELY_TIED, MAYBE_TIED = TIE / 2, 2 * TIE


def contested_rows(layout: Layout, patch: Patch) -> tuple[Floats, Mask]:
    """Each contested site's share times its rows, and the doubtful pixels."""
    powers = patch.powers[: patch.contested]
    if not len(powers):
        return powers, np.zeros(powers.shape[1:], bool)
    small = np.min_scalar_type(-1 - int(max(patch.rows.sum(0).max(), patch.places.max())))
    places = patch.places.astype(small)
    rows = patch.rows[: patch.contested].astype(small) * (places > 0)

    def rows_in(marked: Mask) -> Ints:
        return (marked * rows).sum(-3, dtype=small)

    if places.max() <= 1:
        kth = (powers + np.where(rows > 0, 0, np.inf)).min(0)
    elif len(powers) >= WORTH_SORTING and rows.max() == 1:
        ranked = np.sort(powers + np.where(rows > 0, 0, np.inf), 0)
        kth = ranked[places - 1, :, np.arange(len(places))].T.copy()
    else:
        kth = (powers * (rows_in(powers < powers[:, None]) < places)).max(0)
    surely, maybe = layout.tolerance(SURELY_TIED), layout.tolerance(MAYBE_TIED)
    nearer, within = powers < kth * (1 - maybe), powers <= kth * (1 + maybe)
    doubtful = (kth < UNDERFLOW) & (places > 0)
    if (rows_in(within) == places).all():
        return (within * rows).astype(float), doubtful
    tied = within & ~nearer
    doubtful |= (tied & ((powers < kth * (1 - surely)) | (powers > kth * (1 + surely)))).any(0)
    share = (places - rows_in(nearer)) / np.maximum(rows_in(tied), 1)
    return tied * rows * share + nearer * rows, doubtful


def weighted_votes(model: Model, layout: Layout, patch: Patch) -> tuple[Floats, Floats, Mask]:
    """Every candidate's vote, a bound for each tile on their relative error, and the doubtful pixels."""
    weighting, width = WEIGHTINGS[model.settings.weighting], model.settings.width
    rows, doubtful = contested_rows(layout, patch)
    distances = patch.powers ** (1 / layout.geometry.exponent) * patch.units
    votes = weighting.weigh(distances.T, width).T
    votes[: patch.contested] *= rows
    votes[patch.contested :] *= patch.rows[patch.contested :]
    doubtful |= (patch.powers.min(0) < UNDERFLOW) | ~(distances.max(0) < np.inf)
    # A kernel magnifies the error of a distance that is many widths long.
    return votes, layout.geometry.rounding * (2 + weighting.has_width * patch.units / width) ** 2, doubtful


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


def poll(model: Model, layout: Layout, patch: Patch) -> Poll:
    labels, each = model.site_classes[patch.sites], np.arange(len(patch.tiles))
    present = np.zeros((len(model.classes), len(each)), bool)
    present[labels, each] = True
    # A class with counted rows still has its nearest member on the list.
    classes = (~present).argsort(0, kind="stable")[: present.sum(0).max()]
    members = labels == classes[:, None]
    noise: Floats | float = 0.0
    if model.settings.weighting == "uniform":
        # The sure candidates add the same at every pixel.
        (votes, doubtful), split = contested_rows(layout, patch), patch.contested
        totals = np.einsum("cpt,sct->spt", votes, members[:, :split].astype(float))
        sure = (members[:, split:] * patch.rows[split:, 0]).sum(1)
        totals += (sure if patch.counted is None else sure + patch.counted[classes, each])[:, None]
    else:
        votes, noise, doubtful = weighted_votes(model, layout, patch)
        totals = np.einsum("cpt,sct->spt", votes, members.astype(float))
    if model.settings.balance:
        totals *= model.class_weights[classes][:, None]
    return Poll(classes, members, totals, noise, doubtful)


def winners(layout: Layout, patch: Patch, votes: Poll) -> tuple[Ints, Mask]:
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
        leading, unclear = nearest_of(layout, np.where(leading, nearest, np.inf))
        doubtful |= tied & unclear
    return first_marked(leading, votes.classes[:, None].astype(np.int16)), doubtful


def nearest_of(layout: Layout, powers: Floats) -> tuple[Mask, Mask]:
    """Which along the first axis are tied with the least, and the doubtful pixels."""
    least = powers.min(0)
    tied = powers <= least * (1 + layout.tolerance(MAYBE_TIED))
    unclear = (tied & (powers > least * (1 + layout.tolerance(SURELY_TIED)))).any(0)
    return tied, unclear | (least < UNDERFLOW)


def first_marked(marked: Mask, labels: np.ndarray) -> np.ndarray:
    """The least of the marked labels along the first axis. Arithmetic is quicker here than `where`."""
    last = labels.max()
    return last - (marked * (last - labels)).max(0)
