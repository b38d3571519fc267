"""The band around a curve, which holds the wanted share of new values."""

import numpy as np

from knn_desktop.engine.evaluation.scores import percent
from knn_desktop.engine.maps.per_pixel import map_points
from knn_desktop.engine.projection import Projection
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.engine.uncertainty.intervals import intervals
from knn_desktop.figures.drawing import Drawing, Labels, Line
from knn_desktop.project import COLORS

SAMPLES = 600
OPACITY = 0.16
QUICK_ROWS = 300


def band_is_quick(projection: Projection) -> bool:
    model = projection.map_model
    return len(model.data) <= QUICK_ROWS and not model.settings.has_seen_targets


def band(projection: Projection, progress: Progress) -> Drawing | None:
    """Spans only the rows, since nothing calibrates an interval beyond them. None with too few rows."""
    model = projection.map_model
    known = projection.x[model.known_rows]
    if not len(known):
        return None
    reach = 0.0 if projection.x_column.levels is None else 0.49  # of a category's lane
    xs = np.linspace(known.min() - reach, known.max() + reach, SAMPLES)
    try:
        found = intervals(model, map_points(model, xs, xs), model.settings.interval, progress)
    except InputError:
        return None
    lower, upper = map(projection.y_column.coordinates_of, (found.lower, found.upper))
    if not np.isfinite([lower, upper]).all():
        return None
    outline = np.column_stack([np.append(xs, xs[::-1]), np.append(lower, upper[::-1])])
    at, text = [3 * SAMPLES // 4], f"{percent(model.settings.interval)} range"
    label = Labels(xs[at], upper[at], (text,), np.array([[0.0, 1.0]]), scale=0.85)
    return Line(outline, COLORS[1], opacity=OPACITY, filled=True), label
