"""Lines to hold the map against: the nearest-centroid rule, the Bayes rule, and other samples' borders."""

from collections.abc import Mapping

import numpy as np

from knn_desktop.engine.arrays import Floats
from knn_desktop.engine.errors import Progress, stage, unwatched
from knn_desktop.engine.experiments import centroids, samples
from knn_desktop.engine.maps.exact import exact_map
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.plane import Plane
from knn_desktop.engine.synthetic.recipe import Recipe, truth_of
from knn_desktop.figures.axis import fitted_view
from knn_desktop.figures.drawing import Drawing, Line, Marks, Symbol
from knn_desktop.project import ClassStyle, Layers

TRUTH_COLOR = "#a23bd6"
FAINT = 0.3
MOST_CLASSES = 20
QUICK_ROWS, QUICK_VOTERS = 1000, 50
SIDE = 280
"""Pixels along each side of a map that is traced."""
BEYOND = 0.6
"""How far past the rows the lines go, as a share of their extent."""


def overlays_chosen(layers: Layers) -> tuple[bool, ...]:
    return layers.centroids, layers.truth, layers.resamples


def has_centroids(plane: Plane) -> bool:
    data = plane.model.data
    is_plain = plane.has_map and plane.stretch() is not None and not plane.model.settings.has_learned_space
    return is_plain and 0 < len(data.class_names) <= MOST_CLASSES and len(data.labeled) > 0


def has_truth(plane: Plane) -> bool:
    return truth_of(plane.model.data) is not None


def has_resamples(plane: Plane) -> bool:
    data = plane.model.data
    has_lines = plane.is_curve or 1 < len(data.class_names) <= MOST_CLASSES
    return plane.has_map and has_lines and len(plane.model.voting_rows) > 1


def resamples_are_quick(plane: Plane) -> bool:
    """Whether they can be drawn with every change, with no need for Cancel."""
    rows = len(plane.model.data.labeled)
    return rows <= QUICK_ROWS and (plane.is_curve or min(plane.model.k or rows, rows) <= QUICK_VOTERS)


def overlay_lines(
    plane: Plane, layers: Layers, styles: Mapping[str, ClassStyle]
) -> tuple[Drawing, list[tuple[str, Symbol]]]:
    """Those that are chosen and apply, and their entries for a legend."""
    drawing: Drawing = ()
    keys = []
    if layers.resamples and has_resamples(plane):
        drawing += resample_lines(plane) if resamples_are_quick(plane) else ()
        keys.append(("other samples", Symbol("dash", None, opacity=FAINT)))
    if layers.truth and (recipe := truth_of(plane.model.data)):
        drawing += _truth(plane, recipe)
        keys.append(("Bayes rule", Symbol("dash", TRUTH_COLOR)))
    if layers.centroids and has_centroids(plane):
        drawing += _centroids(plane, styles)
        keys.append(("nearest centroid", Symbol("dash", None)))
    return drawing, keys


def _centroids(plane: Plane, styles: Mapping[str, ClassStyle]) -> Drawing:
    model, stretch = plane.model, np.array(plane.stretch())
    eager = centroids.NearestCentroid(model)
    places = np.column_stack([plane.x, plane.y])[model.data.labeled]
    means, reach = eager.means(places), 5 * float(np.hypot(*np.ptp(places, axis=0) * stretch))
    looks = (styles[model.class_names[int(label)]] for label in eager.classes)
    symbols = tuple(Symbol(look.shape, look.color, 2.6, opacity=0.6) for look in looks)
    return (
        *(Line(ends / stretch, width=2, dashed=True) for ends in centroids.borders(means * stretch, reach)),
        Marks(means[:, 0], means[:, 1], symbols, np.arange(len(means))),
    )


def _truth(plane: Plane, recipe: Recipe) -> Drawing:
    grid = _grid(plane)
    if plane.is_curve:
        return (Line(np.column_stack([grid.xs, recipe.true_values(grid.xs)]), TRUTH_COLOR, 2, dashed=True),)
    xs, ys = _reaching_far(grid.xs), _reaching_far(grid.ys)
    chances = np.moveaxis(recipe.posteriors(*np.meshgrid(xs, ys)), -1, 0)
    leads = [chances[label] - np.delete(chances, label, 0).max(0) for label in range(len(chances) - 1)]
    return tuple(Line(points, TRUTH_COLOR, 2.5) for lead in leads for points in _outlines(xs, ys, lead))


def resample_lines(plane: Plane, progress: Progress = unwatched) -> Drawing:
    grid, lines = _grid(plane), []
    for number, model in enumerate(samples.resampled(plane.model)):
        progress(number / samples.RESAMPLES)
        answers = exact_map(model, grid, stage(progress, number, samples.RESAMPLES))
        if plane.is_curve:
            lines.append(np.column_stack([grid.xs, answers[0]]))
            continue
        for label in range(len(model.classes) - 1):
            lines += _outlines(grid.xs, grid.ys, (answers == label) - 0.5)
    return tuple(Line(points, opacity=FAINT) for points in lines)


def _grid(plane: Plane) -> Grid:
    view = fitted_view(plane)
    x, y = ((low - BEYOND * (high - low), high + BEYOND * (high - low)) for low, high in (view.x, view.y))
    return Grid(x, y, (1, 4 * SIDE) if plane.is_curve else (SIDE, SIDE))


def _reaching_far(positions: Floats) -> Floats:
    """With ever wider steps on both sides, so that a line does not stop short in a wide picture."""
    steps = (positions[1] - positions[0]) * np.cumsum(1.15 ** np.arange(32))
    return np.concatenate([positions[0] - steps[::-1], positions, positions[-1] + steps])


def _outlines(xs: Floats, ys: Floats, heights: Floats) -> list[Floats]:
    """Where the heights cross 0."""
    from contourpy import contour_generator

    lines = contour_generator(xs, ys, heights, line_type="Separate").lines(0)
    return [np.asarray(points, float) for points in lines]
