"""Cosine maps. In a plane the answer depends on the query's angle alone, so a row of thin sectors is proved.

Cosine distance is half the squared chord between unit vectors, which makes the proof a Euclidean one.
"""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from knn_desktop.engine.knn.metrics import PARALLEL
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.per_pixel import PIXELS_AT_ONCE, pixel_map
from knn_desktop.engine.maps.tiles.candidates import Candidates, SiteLayout
from knn_desktop.engine.maps.tiles.geometry import LARGEST, SMALLEST, Euclidean, axis_scales
from knn_desktop.engine.maps.tiles.quadtree import QuadtreeWalk
from knn_desktop.engine.maps.tiles.tiled_kinds import TiledKind
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask
from knn_desktop.engine.runtime.progress import Progress

SECTORS_PER_PIXEL = 64
"""Along the map's longer side."""
MOST_SECTORS, MOST_SITES = 2**18, 50_000
SLACK = 1e-12
"""In radians: above the rounding error of a pixel's angle."""
SHORTEST_CHORD = 2 * math.sqrt(PARALLEL)
"""The metric rounds a distance to 0 only below this, and to 2 only within this of the longest chord."""


def goes_by_angle(model: Predictor) -> bool:
    space, settings = model.space, model.settings
    is_plain = space.metric.is_angular and space.numbers.stop == 2 and not settings.has_learned_space
    return is_plain and bool(axis_scales(space).all()) and len(model.training) <= MOST_SITES


def angle_map(kind: TiledKind, grid: Grid, progress: Progress) -> np.ndarray:
    scales, centers = axis_scales(kind.model.space), (grid.xs, grid.ys)
    xs, ys = centers[0] * scales[0], centers[1] * scales[1]
    sizes = np.abs(np.concatenate([xs, ys]))
    if sizes.max() > LARGEST or sizes[sizes > 0].min(initial=1) < SMALLEST:
        return pixel_map(kind, grid, progress)
    # The angles along a map's edge reach as far as any inside it.
    edge = np.concatenate([np.arctan2(ys[[0, -1], None], xs), np.arctan2(ys, xs[[0, -1], None])], 1)
    low, high = (-math.pi, math.pi) if np.ptp(edge) > 3 else (edge.min() - SLACK, edge.max() + SLACK)
    count = min(SECTORS_PER_PIXEL * max(grid.shape), MOST_SECTORS)
    walk = _SectorWalk(kind, _Circle(kind.model, low, high, count), lambda part: progress(part / 4))
    walk.start()
    by_sector, answers = walk.raster.pixels[0], np.empty(grid.shape, kind.dtype)

    tall, wide = PIXELS_AT_ONCE // len(xs) + 1, min(len(xs), PIXELS_AT_ONCE)
    for top in range(0, len(ys), tall):
        report = partial(_stay_at, progress, (1 + 3 * top / len(ys)) / 4)
        for left in range(0, len(xs), wide):
            across, down = xs[left : left + wide], ys[top : top + tall, None]
            sectors = ((np.arctan2(down, across) - low) * (count / (high - low))).astype(np.intp)
            block = answers[top : top + tall, left : left + wide]
            block[...] = by_sector.take(sectors, mode="clip")
            unproved = walk.unproved.take(sectors, mode="clip") | (across == 0) & (down == 0)
            rows, columns = unproved.nonzero()
            at = centers[0][left + columns], centers[1][top + rows]
            block[rows, columns] = kind.query(*at, report)
            report(1.0)
    return answers


def _stay_at(progress: Progress, done: float, _: float) -> None:
    progress(done)


class _Circle(SiteLayout):
    """A map of one row, whose pixels are equal arcs of the unit circle."""

    def __init__(self, model: Predictor, low: float, high: float, count: int) -> None:
        sites = model.training
        vectors, is_zero = model.space.unit_vectors(sites.points.values)
        # A zero vector is farthest from everything, and so it is from out here.
        positions = np.where(is_zero, 3.0, vectors[model.space.order])
        super().__init__(
            Euclidean(positions, np.ones(2)), sites.counts, Grid((low, high), (0, 1), (1, count))
        )
        self._half_step = (high - low) / count / 2 + SLACK

    def boxes(self, side: int, corners: Ints) -> tuple[Floats, Floats]:
        (angles, _), (turns, _) = super().boxes(side, corners)
        turns = turns + self._half_step
        centers = np.array([np.cos(angles), np.sin(angles)])
        return centers, turns * np.minimum(np.abs(centers[::-1]) + turns, 1)

    def in_metric(self, distances: Floats) -> Floats:
        return distances**2 / 2


class _SectorWalk(QuadtreeWalk):
    """A sector holds many pixels, so one that is not proved cannot vote pixel by pixel. It is only marked."""

    def start(self) -> None:
        self.unproved = np.zeros(self.layout.shape[1], bool)
        self.visit(self.whole(self.sites))

    def prove(self, candidates: Candidates) -> tuple[np.ndarray, Mask]:
        answers, proved = super().prove(candidates)
        room = np.minimum(candidates.distances, 2 - candidates.distances)
        return answers, proved & (
            candidates.tiles.reduce(np.minimum, room) > candidates.drift + SHORTEST_CHORD
        )

    def vote_per_pixel(self, candidates: Candidates, chosen: Mask) -> Mask:
        return chosen

    def query(self, pixels: Ints) -> None:
        self.unproved[pixels[0]] = True
        self.fill(1, pixels, np.zeros((pixels.shape[1], 1, 1)))
