"""The table of layers, and the overlays among them: lines and marks that are drawn with the rows.

A new layer is a field of `project.Layers`, and a row of LAYERS with the function that draws it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.evaluation.held_out_votes import misclassified_rows
from knn_desktop.engine.evaluation.scores import percent
from knn_desktop.engine.experiments import centroids, samples
from knn_desktop.engine.maps.exact import exact_map
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.per_pixel import map_points
from knn_desktop.engine.projection import Projection
from knn_desktop.engine.runtime.arrays import Floats
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress, stage
from knn_desktop.engine.synthetic.tables import truth_of
from knn_desktop.engine.uncertainty.intervals import intervals
from knn_desktop.figures.axis import fitted_view
from knn_desktop.figures.drawing import Drawing, Labels, Line, Marks, Symbol
from knn_desktop.figures.layers.grid import is_ruled
from knn_desktop.figures.layers.probe import rings
from knn_desktop.figures.layers.rows import MISTAKE
from knn_desktop.project import COLORS, ClassStyle, Layers

TRUTH_COLOR = "#a23bd6"
FAINT = 0.3
MOST_CLASSES = 20
QUICK_ROWS, QUICK_VOTERS = 1000, 50
SIDE = 280
"""Pixels along each side of a map that is traced."""
BEYOND = 0.6
"""How far past the rows the lines go, as a share of their extent."""

Styles = Mapping[str, ClassStyle]
Overlays = dict[str, Drawing | None]
"""By layer; None where there is nothing to show or to list in the legend."""
BAND_SAMPLES = 600
BAND_OPACITY = 0.16
BAND_QUICK_ROWS = 300


def _never(projection: Projection) -> bool:
    return False


@dataclass(frozen=True)
class LayerSpec:
    label: str
    tip: str
    help: str
    """For the command's option; empty if it has none."""
    applies: Callable[[Projection], bool]
    draw: Callable[[Projection, Styles, Progress], Drawing | None] | None = None
    """None for the layers that the map, the probe or the Scene draws."""
    key: tuple[str, Symbol] | None = None
    """Its entry in the legend."""
    is_over_rows: bool = False
    is_quick: Callable[[Projection], bool] = lambda projection: True
    """Whether it is drawn with every change. Otherwise it comes later, from a job named `job_title`."""
    job_title: str = ""


def _has_regions(projection: Projection) -> bool:
    return projection.has_map and projection.model.data.target is not None and not projection.is_curve


def _has_centroids(projection: Projection) -> bool:
    data = projection.map_model.data
    is_plain = (
        projection.has_map
        and projection.stretch() is not None
        and not projection.map_model.settings.has_learned_space
    )
    return is_plain and 0 < len(data.class_names) <= MOST_CLASSES and len(data.labeled) > 0


def _has_truth(projection: Projection) -> bool:
    return truth_of(projection.map_model.data) is not None


def _has_resamples(projection: Projection) -> bool:
    data = projection.map_model.data
    has_lines = projection.is_curve or 1 < len(data.class_names) <= MOST_CLASSES
    return projection.has_map and has_lines and len(projection.map_model.voting_rows) > 1


def _resamples_are_quick(projection: Projection) -> bool:
    rows = len(projection.map_model.data.labeled)
    return rows <= QUICK_ROWS and (
        projection.is_curve or min(projection.map_model.k or rows, rows) <= QUICK_VOTERS
    )


def _mistakes(projection: Projection, styles: Styles, progress: Progress) -> Drawing | None:
    rows = misclassified_rows(projection.model, progress)
    return (rings(projection, rows, MISTAKE),) if len(rows) else None


def _centroids(projection: Projection, styles: Styles, progress: Progress) -> Drawing:
    model, stretch = projection.map_model, np.array(projection.stretch())
    eager = centroids.NearestCentroid(model)
    points = np.column_stack([projection.x, projection.y])[model.data.labeled]
    means, reach = eager.means(points), 5 * float(np.hypot(*np.ptp(points, axis=0) * stretch))
    looks = (styles[model.class_names[int(label)]] for label in eager.classes)
    symbols = tuple(Symbol(look.shape, look.color, 2.6, opacity=0.6) for look in looks)
    return (
        *(Line(ends / stretch, width=2, dashed=True) for ends in centroids.borders(means * stretch, reach)),
        Marks(means[:, 0], means[:, 1], symbols, np.arange(len(means))),
    )


def _truth(projection: Projection, styles: Styles, progress: Progress) -> Drawing:
    grid, recipe = _grid(projection), truth_of(projection.map_model.data)
    assert recipe is not None
    if projection.is_curve:
        return (Line(np.column_stack([grid.xs, recipe.true_values(grid.xs)]), TRUTH_COLOR, 2, dashed=True),)
    xs, ys = _reaching_far(grid.xs), _reaching_far(grid.ys)
    chances = np.moveaxis(recipe.posteriors(*np.meshgrid(xs, ys)), -1, 0)
    leads = [chances[label] - np.delete(chances, label, 0).max(0) for label in range(len(chances) - 1)]
    return tuple(Line(points, TRUTH_COLOR, 2.5) for lead in leads for points in _outlines(xs, ys, lead))


def _resamples(projection: Projection, styles: Styles, progress: Progress) -> Drawing:
    grid, lines = _grid(projection), []
    for number, model in enumerate(samples.resampled(projection.map_model)):
        progress(number / samples.RESAMPLES)
        answers = exact_map(model, grid, stage(progress, number, samples.RESAMPLES))
        if projection.is_curve:
            lines.append(np.column_stack([grid.xs, projection.y_column.coordinates_of(answers[0])]))
            continue
        for label in range(len(model.classes) - 1):
            lines += _outlines(grid.xs, grid.ys, (answers == label) - 0.5)
    return tuple(Line(points, opacity=FAINT) for points in lines)


def _band_is_quick(projection: Projection) -> bool:
    model = projection.map_model
    return len(model.data) <= BAND_QUICK_ROWS and not model.settings.has_seen_targets


def _band(projection: Projection, styles: Styles, progress: Progress) -> Drawing | None:
    """The band around a curve that holds the wanted share of new values; None with too few rows.

    It spans only the rows, since nothing calibrates an interval beyond them.
    """
    model = projection.map_model
    known = projection.x[model.known_rows]
    if not len(known):
        return None
    reach = 0.0 if projection.x_column.levels is None else 0.49  # of a category's lane
    xs = np.linspace(known.min() - reach, known.max() + reach, BAND_SAMPLES)
    try:
        found = intervals(model, map_points(model, xs, xs), model.settings.interval, progress)
    except InputError:
        return None
    lower, upper = (projection.y_column.coordinates_of(ends) for ends in (found.lower, found.upper))
    if not np.isfinite([lower, upper]).all():
        return None
    outline = np.column_stack([np.append(xs, xs[::-1]), np.append(lower, upper[::-1])])
    spot, text = _clear_spot(projection, xs, upper), f"{percent(model.settings.interval)} range"
    label = Labels(*spot, (text,), np.array([[0.0, 1.0]]), scale=0.85)
    return Line(outline, COLORS[1], opacity=BAND_OPACITY, filled=True), label


def _clear_spot(projection: Projection, xs: Floats, upper: Floats) -> tuple[Floats, Floats]:
    """Returns a spot over the band that is above every row near it, and as close to the band as can be."""
    tops, is_drawn = upper.copy(), projection.is_drawn
    np.maximum.at(tops, xs.searchsorted(projection.x[is_drawn]).clip(0, len(xs) - 1), projection.y[is_drawn])
    reach = len(xs) // 12
    highest = np.lib.stride_tricks.sliding_window_view(tops, 2 * reach + 1).max(1)
    best = int((highest - upper[reach:-reach]).argmin())
    return xs[[best + reach]], highest[[best]]


def _grid(projection: Projection) -> Grid:
    view = fitted_view(projection)
    x, y = ((low - BEYOND * (high - low), high + BEYOND * (high - low)) for low, high in (view.x, view.y))
    return Grid(x, y, (1, 4 * SIDE) if projection.is_curve else (SIDE, SIDE))


def _reaching_far(positions: Floats) -> Floats:
    """The positions, extended in ever wider steps so that no line stops short in a wide picture."""
    steps = (positions[1] - positions[0]) * np.cumsum(1.15 ** np.arange(32))
    return np.concatenate([positions[0] - steps[::-1], positions, positions[-1] + steps])


def _outlines(xs: Floats, ys: Floats, heights: Floats) -> list[Floats]:
    """The contour lines at height 0."""
    from contourpy import contour_generator  # slow to load

    lines = contour_generator(xs, ys, heights, line_type="Separate").lines(0)
    return [np.asarray(points, float) for points in lines]


LAYERS = {
    "regions": LayerSpec(
        "Regions",
        "Color every spot by its prediction",
        "fill each class's region, or the surface of values",
        _has_regions,
    ),
    "borders": LayerSpec(
        "Borders",
        "Outline where the prediction changes",
        "draw the borders between regions, or the contours",
        _has_regions,
    ),
    "confidence": LayerSpec(
        "Confidence",
        "Color more strongly where the vote is more one-sided",
        "shade by how sure the vote is",
        lambda projection: projection.has_map and projection.model.data.has_classes,
    ),
    "voronoi": LayerSpec(
        "Voronoi cells",
        "Outline the area nearest to each row",
        "draw the Voronoi cells",
        lambda projection: projection.has_map and not projection.is_curve,
    ),
    "probe": LayerSpec(
        "Probe", "Show the probe and its neighbors", "", lambda projection: projection.has_map
    ),
    "mistakes": LayerSpec(
        "Misclassified",
        "Mark the rows that all the others, by all attributes, would give another class",
        "mark the rows that are misclassified when left out",
        lambda projection: projection.model.data.has_classes,
        _mistakes,
        ("misclassified", MISTAKE),
        is_over_rows=True,
        is_quick=_never,
        job_title="Finding misclassified rows",
    ),
    "centroids": LayerSpec(
        "Centroids",
        "The borders of a rule that picks the nearest class mean",
        "draw the class means and the nearest-centroid border",
        _has_centroids,
        _centroids,
        ("nearest centroid", Symbol("dashes", None)),
    ),
    "truth": LayerSpec(
        "Bayes rule",
        "The best possible border or curve: the one behind the points",
        "draw the Bayes border or the true curve of a generated table",
        _has_truth,
        _truth,
        ("the truth (Bayes rule)", Symbol("dash", TRUTH_COLOR)),
    ),
    "resamples": LayerSpec(
        "Resample",
        "Overlay what the same settings give on other samples",
        "draw the borders that other samples would give",
        _has_resamples,
        _resamples,
        ("other samples", Symbol("line", None, opacity=FAINT)),
        is_quick=_resamples_are_quick,
        job_title="Resampling",
    ),
    "lengths": LayerSpec(
        "Distance",
        "Draw how the probe's distance to its farthest neighbor is measured, with the lengths",
        "draw the distance from the probe to its farthest neighbor",
        lambda projection: projection.has_map,
    ),
    "grid": LayerSpec(
        "Grid",
        "Squared paper, to which points and the probe snap",
        "draw a grid",
        lambda projection: is_ruled(projection.x_column) or is_ruled(projection.y_column),
    ),
    "band": LayerSpec(
        "Range",
        "Shade the band around the curve that holds most new values",
        "draw the interval as a band around the curve",
        lambda projection: projection.is_curve,
        _band,
        is_quick=_band_is_quick,
        job_title="Calibrating the range",
    ),
}
"""By field of Layers, in the order of the window's list. An overlay lies on top of those after it."""


def overlays_on(layers: Layers) -> dict[str, LayerSpec]:
    """The overlays that are switched on, from the back to the front."""
    return {name: layer for name, layer in reversed(LAYERS.items()) if layer.draw and getattr(layers, name)}


def overlays_chosen(layers: Layers) -> list[str]:
    """The overlays that can be drawn with the fitted model, which is stale when these change."""
    return [name for name, layer in overlays_on(layers).items() if layer.is_quick is not _never]


def slow_overlays(projection: Projection, layers: Layers) -> dict[str, str]:
    """The job's title for each overlay that is on, applies, and is too slow to draw with every change."""
    chosen = overlays_on(layers).items()
    return {
        name: each.job_title
        for name, each in chosen
        if each.applies(projection) and not each.is_quick(projection)
    }


def draw_overlays(
    projection: Projection, layers: Layers, styles: Styles, slow: bool, progress: Progress = no_progress
) -> Overlays:
    """Draws either the quick or the slow ones among the overlays that are on and apply."""
    return {
        name: layer.draw(projection, styles, progress)
        for name, layer in overlays_on(layers).items()
        if layer.draw and layer.applies(projection) and layer.is_quick(projection) != slow
    }
