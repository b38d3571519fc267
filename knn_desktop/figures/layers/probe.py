"""How a query and its neighbors are drawn, on a map or on a curve."""

import numpy as np

from knn_desktop.engine.distance_terms import majority_size
from knn_desktop.engine.knn.decision import TIE
from knn_desktop.engine.knn.explanation import Explanation
from knn_desktop.engine.knn.weightings import WEIGHTINGS
from knn_desktop.engine.maps.ball import ball_outline
from knn_desktop.engine.maps.per_pixel import map_points
from knn_desktop.engine.projection import Projection
from knn_desktop.engine.regression import local_curve
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.figures.drawing import Drawing, Line, Marks, Symbol
from knn_desktop.figures.layers.rows import Palette
from knn_desktop.project import COLORS, View

CROWD = 20
MOST_LINKS = 300
"""Of more neighbors, the nearest are linked and the ball shows the rest."""
SIGHT = Symbol("sight", None, 1.7)
RING = Symbol("circle", None, 1.75, filled=False, opacity=0.8)
FIT_COLOR, KERNEL_COLOR = COLORS[:2]
SAMPLES = 400
FIT_SAMPLES = 60
MOST_WEIGHED = 300
FAINTEST = 0.01
"""Relative to the largest vote. A smaller one is not drawn."""
KERNEL_BASE, KERNEL_HEIGHT = 0.015, 0.15
"""As shares of the view's height."""
HALOS = tuple(Symbol("circle", KERNEL_COLOR, 1 + 1.6 * step / 11, opacity=0.25) for step in range(12))


def probe_marks(
    projection: Projection, palette: Palette, at: tuple[float, float], vote: Explanation, view: View
) -> tuple[Drawing, Drawing]:
    """What goes under the rows, and what goes over them."""
    under: Drawing = ()
    over: Drawing = (rings(projection, ringed_rows(projection, vote)[:MOST_LINKS]),)
    if len(vote) and projection.is_curve:
        under, over = _curve_marks(projection, at[0], vote, view)
    elif len(vote):
        reach = 10 * float(np.abs([*view.x, *view.y, *at]).max())
        outlines = ball_outline(projection.map_model, at, float(vote.distances[-1]), reach=reach)
        under = (
            *(Line(outline, width=1.2, opacity=0.75) for outline in outlines),
            *links(projection, palette, at, vote),
        )
    x, y = np.array([at[0]]), np.array([at[1]])
    sight = Marks.alike(x, y, SIGHT)
    return under, (*over, sight)


def links(
    projection: Projection, palette: Palette, at: tuple[float, float], vote: Explanation, dashed: bool = False
) -> Drawing:
    """A line to each voter in its class's color, as thick as its vote."""
    rows, votes = vote.rows[:MOST_LINKS], vote.votes[:MOST_LINKS]
    rows, votes = rows[projection.is_drawn[rows]], votes[projection.is_drawn[rows]]
    if not votes.any():
        return ()
    # A crowd gets thinner lines: thick ones would hide the map, and are slow to draw.
    thickest = float(np.clip(40 / len(rows), 1, 2 if dashed else 3.5))
    widths = np.maximum(thickest * votes / votes.max(), 0.3)
    colors = (palette.symbols[which].color for which in palette.of_rows[rows].tolist())
    # Tied voters often share a spot, and then one line serves for all that look alike.
    ends = dict.fromkeys(
        zip(projection.x[rows].tolist(), projection.y[rows].tolist(), colors, widths.tolist(), strict=True)
    )
    return tuple(Line(np.array([at, (x, y)]), color, width, dashed, 0.9) for x, y, color, width in ends)


def ringed_rows(projection: Projection, vote: Explanation) -> Ints:
    """The voters; of the crowd that votes after Auto, the nearest that hold most of the vote."""
    if not (projection.model.settings.is_auto and len(vote) > CROWD):
        return vote.rows
    return vote.rows[: majority_size(vote.votes / vote.votes.sum())]


def rings(projection: Projection, rows: Ints, symbol: Symbol = RING) -> Marks:
    rows = rows[projection.is_drawn[rows]]
    return Marks.alike(projection.x[rows], projection.y[rows], symbol)


def _curve_marks(projection: Projection, x: float, vote: Explanation, view: View) -> tuple[Drawing, Drawing]:
    """Under the rows, the kernel and each neighbor's weight; over them, the local fit."""
    weights = vote.votes / vote.votes.max()
    seen = np.flatnonzero(weights >= FAINTEST)
    seen = seen[:: len(seen) // MOST_WEIGHED + 1]
    rows, height = vote.rows[seen], view.y[1] - view.y[0]
    sizes = np.rint(np.sqrt(weights[seen]) * (len(HALOS) - 1)).astype(np.intp)
    halos = Marks(projection.x[rows], projection.y[rows], HALOS, sizes)

    xs = np.linspace(*view.x, SAMPLES)
    outline, stems = _kernel(projection, x, vote, xs)
    base, rise = view.y[0] + KERNEL_BASE * height, KERNEL_HEIGHT * height
    kernel = Line(np.column_stack([xs, base + rise * outline]), KERNEL_COLOR, 1.5)
    # One line that runs along the base, and up and down at each voter.
    order = projection.x[rows].argsort()
    tops = base + np.outer(rise * stems[seen][order], [0, 1, 0])
    comb = Line(
        np.column_stack([projection.x[rows][order].repeat(3), tops.ravel()]), KERNEL_COLOR, opacity=0.6
    )

    margin = 0.03 * (view.x[1] - view.x[0])
    low, high = min(x, projection.x[rows].min()) - margin, max(x, projection.x[rows].max()) + margin
    along = np.linspace(np.clip(low, *view.x), np.clip(high, *view.x), FIT_SAMPLES)
    fitted = local_curve(projection.map_model, vote, along).clip(
        view.y[0] - 10 * height, view.y[1] + 10 * height
    )
    predicted = projection.y_column.coordinates_of(np.array([vote.prediction]))
    answer = Marks.alike(np.array([x]), predicted, Symbol("diamond", FIT_COLOR, 1.3))
    upright = Line(np.column_stack([(x, x), view.y]), opacity=0.35)
    return (upright, comb, kernel, halos), (Line(np.column_stack([along, fitted]), FIT_COLOR, 2.5), answer)


def _kernel(projection: Projection, x: float, vote: Explanation, xs: Floats) -> tuple[Floats, Floats]:
    """From 0 to 1: the weight that a row would have at each of `xs`, and that of each voter."""
    model, weighting = projection.map_model, WEIGHTINGS[projection.map_model.settings.weighting]
    probe, samples = (model.located(map_points(model, at, at)) for at in (np.array([x]), xs))
    distances = np.append(model.search_space.distances(probe, samples), vote.distances)
    if not weighting.has_width:  # 1/d has no top, so it is cut off at the nearest voter's
        distances = np.maximum(distances, vote.distances[0])
    weights = weighting.weigh(distances[None], model.settings.width)[0]
    if model.k is not None:
        weights = weights * (distances <= vote.distances[-1] * (1 + TIE))
    weights = weights / weights.max()
    return weights[: len(xs)], weights[len(xs) :] * vote.shares
