"""The outline of all positions at one distance from a center."""

from __future__ import annotations

import math

import numpy as np

from knn_desktop.engine.data.column import UNORDERED_KINDS
from knn_desktop.engine.maps.per_pixel import require_two_attributes
from knn_desktop.engine.maps.tiles.geometry import axis_mixing, axis_rank, axis_scales
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, norm

SEGMENTS = 360
"""A multiple of 8, so that the corners of a diamond and of a square are among the points."""


def ball_outline(
    model: Predictor, center: tuple[float, float], radius: float, reach: float = 1.0
) -> list[Floats]:
    """Polylines of shape (points, 2), in the attributes' units; none where the metric has no ball to draw.

    A closed curve ends on its first point. Where the outline has no end, it is cut off at `reach`, also in
    the attributes' units: cosine's rays that far from the origin, and lines that far to either side.
    """
    require_two_attributes(model)
    space, middle = model.space, np.array(center, float)
    if any(column.kind in UNORDERED_KINDS for column in space.columns) or not 0 <= radius < math.inf:
        return []
    if model.settings.has_learned_space:
        return []
    if space.metric.is_angular:
        return _rays(axis_scales(space), middle, radius, reach)
    if not space.metric.has_ball:
        return []
    scales = axis_scales(space)
    if space.metric.averages:
        radius *= space.weights.sum()
    mixing = axis_mixing(space) if space.metric.whitens else np.diag(np.sign(scales))
    rank = axis_rank(mixing)
    if rank == 0:
        return []
    if rank == 1:
        return _lines(mixing * scales, middle, radius, reach)
    angles = np.arange(SEGMENTS + 1) % SEGMENTS * (2 * math.pi / SEGMENTS)
    directions = np.array([np.cos(angles), np.sin(angles)])
    offsets = np.linalg.solve(mixing, directions * radius / norm(directions, space.p))
    return [middle + offsets.T / scales]


def _lines(matrix: Floats, center: Floats, radius: float, reach: float) -> list[Floats]:
    """Returns the two edges of a strip, which is the ball where only one direction counts."""
    gradient = matrix[np.abs(matrix).sum(1).argmax()]
    across = gradient / math.hypot(*gradient)
    step = across * radius / math.hypot(*(matrix @ across))
    along = np.array([-across[1], across[0]]) * reach
    return [np.array([middle - along, middle + along]) for middle in (center - step, center + step)]


def _rays(scales: Floats, center: Floats, radius: float, reach: float) -> list[Floats]:
    if not scales.all() or not center.any() or radius > 2:
        return []
    x, y = center * scales
    angles = math.atan2(y, x) + 2 * math.asin(math.sqrt(radius / 2)) * np.array([-1, 1])
    directions = np.array([np.cos(angles), np.sin(angles)]).T / scales
    return [np.array([(0, 0), way * reach / math.hypot(*way)]) for way in directions]
