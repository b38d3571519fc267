"""Bounds on every class's vote total that hold throughout a tile."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from knn_desktop.engine.knn.weightings import WEIGHTINGS
from knn_desktop.engine.maps.tiles.candidates import APART, UNDERFLOW, Candidates, SiteLayout
from knn_desktop.engine.maps.tiles.tile_lists import Tiles
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Mask


def total_bounds(model: Predictor, layout: SiteLayout, candidates: Candidates) -> tuple[Floats, Floats]:
    """Returns the least and the most of each total: (classes, tiles)."""
    tiles, classes = candidates.tiles, len(model.classes)
    slots = (model.training.classes[tiles.sites] + candidates.sure * classes) * len(tiles) + tiles.owners
    counts = None if layout.counts is None else layout.counts[tiles.sites]

    def add_up(amounts: np.ndarray | None) -> Floats:
        """Over the contested candidates, and over the sure ones: (2, classes, tiles)."""
        return np.bincount(slots, amounts, 2 * classes * len(tiles)).reshape(2, classes, -1).astype(float)

    contested, sure = add_up(counts)
    quota, rivals = tiles.quota - sure.sum(0), contested.sum(0)
    # A class gets the most places when its contested rows come first, and the fewest when they come last.
    most, least = np.minimum(contested, quota), np.maximum(contested - (rivals - quota), 0)
    even_shares = contested * (quota / np.maximum(rivals, 1))
    most = np.where(candidates.steady, even_shares, most)
    least = np.where(candidates.steady, even_shares, least)
    if tiles.counted is not None:
        sure += tiles.counted
    if model.settings.weighting == "uniform":
        return least + sure, most + sure
    light, heavy = weight_bounds(model, layout, candidates)
    lightest = tiles.reduce(np.minimum, np.where(candidates.sure, light.max(), light))
    heaviest = tiles.reduce(np.maximum, np.where(candidates.sure, 0, heavy))
    rows, present = 1 if counts is None else counts, sure + contested > 0
    # A weight may have underflowed; but a class that is alone on the list does get a vote.
    least = least * lightest + add_up(light * rows)[1] + (present & (present.sum(0) == 1)) * UNDERFLOW
    return least, most * heaviest + add_up(heavy * rows)[1] + present * UNDERFLOW


def weight_bounds(model: Predictor, layout: SiteLayout, candidates: Candidates) -> Floats:
    """The least and the most that each candidate weighs, on a scale of its tile's own: (2, candidates)."""
    tiles = candidates.tiles
    drift = tiles.spread(candidates.drift) + APART * candidates.distances
    nearest = np.maximum(candidates.distances - drift, 0)
    distances = np.array(
        [candidates.distances + drift, nearest, tiles.spread(tiles.reduce(np.minimum, nearest))]
    )
    # Weighed beside the tile's least distance, all its candidates' weights are relative to the same one.
    return (
        WEIGHTINGS[model.settings.weighting].weigh(layout.in_metric(distances).T, model.settings.width).T[:2]
    )


def nearest_classes(model: Predictor, layout: SiteLayout, tiles: Tiles, among: Mask) -> tuple[Floats, Mask]:
    """Returns 1 for the classes in `among` (classes, tiles) that have the nearest member at a tile's center,
    and 2 for the others; and for each tile whether the first of those stays as near as any throughout."""
    members = among[model.training.classes[tiles.sites], tiles.owners]
    view = layout.view(tiles.keep(members.nonzero()[0]))
    tiles, labels = view.tiles, model.training.classes[view.tiles.sites]
    gaps = layout.compare(view, tiles.starts)
    ranks = np.full(among.shape, 2.0)
    ranks[labels[gaps.tied], tiles.owners[gaps.tied]] = 1
    harmless = gaps.tied | (gaps.low > layout.margin) | (labels == tiles.spread(ranks.argmin(0)))
    return ranks, tiles.reduce(np.logical_and, harmless)


def counted_off(model: Predictor, layout: SiteLayout, candidates: Candidates) -> Tiles:
    """Under equal votes a sure row matters only by its class, unless it may be that class's nearest member
    and so break a tie. The others leave the list for a count, which keeps lists short whatever k is."""
    tiles, size = candidates.tiles, len(model.classes) * len(candidates.tiles)
    slots = model.training.classes[tiles.sites] * len(tiles) + tiles.owners
    nearest = np.full(size, np.inf)
    np.minimum.at(nearest, slots, candidates.distances)
    leaving = candidates.sure & (
        candidates.distances * (1 - APART) - tiles.spread(2 * candidates.drift) > nearest[slots]
    )
    rows = leaving if layout.counts is None else leaving * layout.counts[tiles.sites]
    counted = np.bincount(slots, rows, size).reshape(-1, len(tiles)).astype(float)
    quota = tiles.quota - counted.sum(0).astype(np.intp)
    if tiles.counted is not None:
        counted += tiles.counted
    return replace(tiles.keep((~leaving).nonzero()[0]), quota=quota, counted=counted)


def without_negligible(model: Predictor, layout: SiteLayout, candidates: Candidates) -> Tiles:
    """For a kernel over all rows: without those that, all together, weigh too little to change any total."""
    tiles, (light, heavy) = candidates.tiles, weight_bounds(model, layout, candidates)
    share = np.exp(-model.kernel_cutoff)
    tiles = tiles.keep((~(heavy < tiles.spread(tiles.reduce(np.maximum, light) * share))).nonzero()[0])
    quota = tiles.lengths if layout.counts is None else tiles.reduce(np.add, layout.counts[tiles.sites])
    return replace(tiles, quota=quota)
