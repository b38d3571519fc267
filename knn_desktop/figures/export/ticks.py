"""Axes labeled with the screen's own ticks, and the color bar."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize

from knn_desktop.figures.axis import Axis
from knn_desktop.figures.export.fonts import families_for, printable, shortened, width_in_ems, wrapped
from knn_desktop.figures.export.page import SMALL, FigurePage

Ticks = list[tuple[float, str]]
SLANT = 40
MOST_TICKS = 11
NARROWEST_TITLE = 9
"""In ems. Under a narrower plot, the title sticks out."""


def label_x(page: FigurePage, axes: Axes, axis: Axis, edges: tuple[float, float]) -> None:
    length = page.size_of(axes)[0] / page.em
    ticks = axis.ticks(*edges, int(length / 1.6 if axis.lanes else min(length / 2.6, MOST_TICKS)))
    for most in range(len(ticks), 1, -1):
        if axis.lanes or not _collide(ticks, length / (edges[1] - edges[0])):
            break
        ticks = axis.ticks(*edges, most)
    set_x_ticks(page, axes, ticks, edges)
    axes.set_xlabel(wrapped(axis.title, max(length, NARROWEST_TITLE), 2))


def label_y(page: FigurePage, axes: Axes, axis: Axis, edges: tuple[float, float]) -> None:
    length = page.size_of(axes)[1] / page.em
    most = int(length / 1.2 if axis.lanes else min(length / 1.8, MOST_TICKS))
    set_y_ticks(page, axes, axis.ticks(*edges, max(most, 3)), edges)
    axes.set_ylabel(wrapped(axis.title, length + 2, 2))


def set_x_ticks(
    page: FigurePage, axes: Axes, ticks: Ticks, edges: tuple[float, float], size: float = SMALL
) -> None:
    """Sets the ticks, slanted or upright if they would collide. `size` is a share of the type size."""
    ems_per_unit = page.size_of(axes)[0] / page.em / abs(edges[1] - edges[0])
    longest, style = page.room[1] / page.em / size / 3.4, {"rotation": 90, "ha": "right", "va": "center"}
    if not _collide(ticks, ems_per_unit * SMALL / size):
        longest, style = np.inf, {"rotation": 0, "ha": "center", "va": "top"}
    elif min(np.diff([at for at, _ in ticks])) * ems_per_unit > 1.8 * size:
        style["rotation"], style["va"] = SLANT, "center_baseline"
    _set_ticks(axes.set_xticks, ticks, longest, size=size * page.em, **style)
    axes.set_xlim(edges)


def set_y_ticks(
    page: FigurePage, axes: Axes, ticks: Ticks, edges: tuple[float, float], size: float = SMALL
) -> None:
    _set_ticks(axes.set_yticks, ticks, page.room[0] / page.em / size / 3.2, size=size * page.em)
    axes.set_ylim(edges)


def _set_ticks(setter: Callable[..., object], ticks: Ticks, most_ems: float, **style: object) -> None:
    labels = [printable(shortened(label, most_ems)) for _, label in ticks]
    family = families_for("".join(labels))
    mode = "anchor" if style.get("rotation") else "default"
    setter([at for at, _ in ticks], labels, family=family, rotation_mode=mode, **style)


def _collide(ticks: Ticks, ems_per_unit: float) -> bool:
    return any(
        (width_in_ems(left) + width_in_ems(right)) * SMALL / 2 + 0.5 > (end - start) * ems_per_unit
        for (start, left), (end, right) in pairwise(ticks)
    )


def add_color_bar(
    page: FigurePage, beside: Sequence[Axes], axis: Axis, edges: tuple[float, float], colors: Sequence[str]
) -> None:
    if page.options.legend == "none":
        return
    low, high = edges if edges[1] > edges[0] else (edges[0], edges[0] + max(1, 1e-3 * abs(edges[0])))
    shades = ScalarMappable(Normalize(low, high), ListedColormap(list(colors)))
    bar = page.figure.colorbar(shades, ax=list(beside), aspect=24, pad=0.025)
    if bar.solids is not None and page.kind == "pdf":
        bar.solids.set(rasterized=False, edgecolor="face", linewidth=0.3)  # edges hide the seams
    length = page.room[1] / page.em - 3
    _set_ticks(bar.ax.set_yticks, axis.ticks(low, high, max(int(length / 2), 3)), np.inf)
    bar.set_label(wrapped(axis.title, length, 2))
