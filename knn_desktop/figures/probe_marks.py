"""How a query and its neighbors are drawn."""

import numpy as np

from knn_desktop.engine.arrays import Ints
from knn_desktop.engine.explanation import Explanation
from knn_desktop.engine.maps.ball import ball_outline
from knn_desktop.engine.plane import Plane
from knn_desktop.figures.curve_probe import curve_probe_marks
from knn_desktop.figures.drawing import Drawing, Line, Marks, Symbol
from knn_desktop.figures.row_marks import Palette
from knn_desktop.project import View

MOST_LINKS = 300
"""Of more neighbors, the nearest are linked and the ball shows the rest."""
RING = Symbol("circle", None, 1.75, filled=False, opacity=0.8)


def probe_marks(
    plane: Plane, palette: Palette, at: tuple[float, float], vote: Explanation, view: View
) -> tuple[Drawing, Drawing]:
    """What goes under the rows, and what goes over them."""
    under: Drawing = ()
    over: Drawing = (rings(plane, vote.rows[:MOST_LINKS]),)
    if len(vote) and plane.is_curve:
        under, over = curve_probe_marks(plane, at[0], vote, view)
    elif len(vote):
        reach = 10 * float(np.abs([*view.x, *view.y, *at]).max())
        outlines = ball_outline(plane.model, at, float(vote.distances[-1]), reach=reach)
        under = (
            *(Line(outline, width=1.2, opacity=0.75) for outline in outlines),
            *links(plane, palette, at, vote),
        )
    x, y = np.array([at[0]]), np.array([at[1]])
    sight = Marks.alike(x, y, Symbol("sight", None, 1.7))
    return under, (*over, sight)


def links(
    plane: Plane, palette: Palette, at: tuple[float, float], vote: Explanation, dashed: bool = False
) -> Drawing:
    """A line to each voter in its class's color, as thick as its vote."""
    rows, votes = vote.rows[:MOST_LINKS], vote.votes[:MOST_LINKS]
    rows, votes = rows[plane.is_drawn[rows]], votes[plane.is_drawn[rows]]
    if not votes.any():
        return ()
    # A crowd gets thinner lines: thick ones would hide the map, and are slow to draw.
    thickest = float(np.clip(40 / len(rows), 1, 2 if dashed else 3.5))
    widths = np.maximum(thickest * votes / votes.max(), 0.3)
    colors = (palette.symbols[which].color for which in palette.of_rows[rows].tolist())
    # Tied voters often share a spot, and then one line serves for all that look alike.
    ends = dict.fromkeys(
        zip(plane.x[rows].tolist(), plane.y[rows].tolist(), colors, widths.tolist(), strict=True)
    )
    return tuple(Line(np.array([at, (x, y)]), color, width, dashed, 0.9) for x, y, color, width in ends)


def rings(plane: Plane, rows: Ints, symbol: Symbol = RING) -> Marks:
    rows = rows[plane.is_drawn[rows]]
    return Marks.alike(plane.x[rows], plane.y[rows], symbol)
