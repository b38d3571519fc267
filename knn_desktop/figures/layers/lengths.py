"""How one distance is measured, drawn with its lengths: legs, a longest side, an angle or a straight line."""

import math

import numpy as np

from knn_desktop.engine.distance_terms import DistanceTerms, distance_terms
from knn_desktop.engine.maps.per_pixel import map_points
from knn_desktop.engine.projection import Projection
from knn_desktop.engine.runtime.arrays import Floats
from knn_desktop.figures.drawing import Drawing, Labels, Line
from knn_desktop.wording import rounded

BOLD, FAINT = 2.6, 1.3
"""The widths of the lines that are the distance, and of those that help to find it."""
ARC_POINTS, ARC_RADIUS = 40, 0.6
"""The radius is a share of the shorter ray."""
ROOMY_ANGLE = math.radians(14)
"""A wider one has its label inside."""


def probe_terms(projection: Projection, at: tuple[float, float], rows: np.ndarray) -> DistanceTerms:
    """The terms of the distances from a position on the map to these rows."""
    model = projection.map_model
    return distance_terms(model, map_points(model, np.array([at[0]]), np.array([at[1]])), rows)


def distance_to_row(projection: Projection, at: tuple[float, float], row: int) -> Drawing:
    """The distance from a position on the map to a row."""
    if not (projection.has_map and projection.is_drawn[row]):
        return ()
    end = np.array([projection.x[row], projection.y[row]])
    start = np.array([at[0], end[1] if projection.has_one_attribute else at[1]])
    return _construction(projection, start, end, probe_terms(projection, at, np.array([row])))


def distance_between_rows(projection: Projection, first: int, second: int) -> Drawing:
    """The distance of the matrix, by all attributes. The line is dashed if the picture lacks some."""
    model, rows = projection.model, np.array([first, second])
    if not projection.is_drawn[rows].all():
        return ()
    start, end = np.column_stack([projection.x[rows], projection.y[rows]])
    breakdown = distance_terms(model, model.points_of(rows[:1]).as_rows(), rows[1:])
    if projection.is_whole and not (projection.hollow[rows].any() or projection.has_one_attribute):
        return _construction(projection, start, end, breakdown)
    return _straight(start, end, f"d = {rounded(breakdown.distances[0])}", dashed=True)


def _construction(projection: Projection, start: Floats, end: Floats, breakdown: DistanceTerms) -> Drawing:
    model, total = projection.map_model, f"d = {rounded(breakdown.distances[0])}"
    metric, names = model.space.metric, [column.name for column in breakdown.columns]
    if len(names) < 2 or model.settings.has_learned_space or np.isnan(breakdown.terms).any():
        return _straight(start, end, total)
    if breakdown.vectors is not None and (stretch := projection.stretch()):
        return _angle(start, end, np.array(stretch), float(breakdown.distances[0]))
    if not metric.is_norm or metric.whitens or (start == end).any():
        return _straight(start, end, total)
    axes = [names.index(column.name) for column in (projection.x_column, projection.y_column)]
    return _legs(
        start, end, breakdown.differences[axes, 0], breakdown.shares[axes, 0] > 0, model.space.p, total
    )


def _straight(start: Floats, end: Floats, text: str, dashed: bool = False) -> Drawing:
    away = (0, 1) if start[1] == end[1] else (1, 0)
    return Line(np.array([start, end]), width=BOLD, dashed=dashed), _labels([((start + end) / 2, text, away)])


def _legs(
    start: Floats, end: Floats, lengths: Floats, count: np.ndarray, power: float, total: str
) -> Drawing:
    """Along x and then along y. Under Manhattan both are the distance, and under Chebyshev the longer one."""
    corner, (right, up) = np.array([end[0], start[1]]), end - start
    is_path = power in (1, math.inf)
    legs, lines, labels = ((start, corner, (0, -up)), (corner, end, (right, 0))), [], []
    for (one, other, away), length, counts in zip(legs, lengths, count, strict=True):
        is_bold = is_path and counts
        lines.append(Line(np.array([one, other]), width=BOLD if is_bold else FAINT, dashed=not is_bold))
        labels.append(((one + other) / 2, rounded(length), away))
    if not is_path:
        lines.append(Line(np.array([start, end]), width=BOLD))
    inside = (start + end) / 2 if not is_path else (start + end + 2 * corner) / 4
    return *lines, _labels([*labels, (inside, total, (-right, up))])


def _angle(start: Floats, end: Floats, stretch: Floats, distance: float) -> Drawing:
    """The two vectors with their lengths, and the angle between them."""
    vectors = [complex(*(point * stretch)) for point in (start, end)]
    turn = np.angle(vectors[1] / vectors[0])
    angles = np.angle(vectors[0]) + np.linspace(0, turn, ARC_POINTS)
    arc = ARC_RADIUS * min(map(abs, vectors)) * np.column_stack([np.cos(angles), np.sin(angles)]) / stretch
    middle, gap = arc[ARC_POINTS // 2], arc[-1] - arc[0]
    spot, away = (middle, middle) if abs(turn) > ROOMY_ANGLE else (arc[-1], gap)
    farther = start if abs(vectors[0]) > abs(vectors[1]) else end
    labels = [
        (spot, f"{rounded(abs(math.degrees(turn)))}°", away),
        (farther, f"d = {rounded(distance)}", farther),
        (0.45 * start, f"‖x‖ = {rounded(abs(vectors[0]))}", -gap),
        (0.45 * end, f"‖y‖ = {rounded(abs(vectors[1]))}", gap),
    ]
    return Line(np.array([start, (0, 0), end]), width=FAINT), Line(arc, width=BOLD), _labels(labels)


def _labels(labels: list) -> Labels:
    """From (position, text, direction)."""
    spots, texts, away = zip(*labels, strict=True)
    x, y = np.array(spots).T
    return Labels(x, y, texts, np.array(away, float))
