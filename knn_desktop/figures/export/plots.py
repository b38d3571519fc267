"""Charts, the confusion matrix and the heat map of distances as figures."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D

from knn_desktop.engine.evaluation.predictions import Predictions
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.figures.axis import Axis
from knn_desktop.figures.captions import copies_remark, scored_rows
from knn_desktop.figures.charts import LEFT_OUT, TRAINING, Chart
from knn_desktop.figures.charts.heat_map import HeatMap
from knn_desktop.figures.colors import channels, packed
from knn_desktop.figures.export.grayscale import LUMA, PrintColors, tinted
from knn_desktop.figures.export.legend import add_legend
from knn_desktop.figures.export.marks import DRAWING_ORDER, add_image, draw, line_of
from knn_desktop.figures.export.page import FAINT_INK, INK, PAPER, SMALL, FigurePage, Painter
from knn_desktop.figures.export.ticks import add_color_bar, label_x, label_y, set_x_ticks, set_y_ticks

GRAY_STROKES = ("#9a9a9a", INK, "#5e5e5e")
SHARP_SIDE = 500
"""Pixels. Some viewers blur an image as they enlarge it, so a small matrix comes enlarged already."""
SMALLEST, LEADING = 0.55, 1.15
"""In type sizes. A matrix leaves out the counts and labels that would have to be smaller."""


def _paint_chart(page: FigurePage, chart: Chart) -> None:
    page.add_caption()
    colors = [*dict.fromkeys(line.color for _, line in chart.legend if line.color)]
    print_colors = PrintColors(page, colors, GRAY_STROKES if len(colors) > 1 else (INK,))
    add_legend(page, [(name, line_of(page, print_colors, line)) for name, line in chart.legend])
    (axes,) = page.add_axes()
    if chart.view.x == chart.view.y:
        axes.set_box_aspect(1)

    def label() -> None:
        label_x(page, axes, chart.x_axis, chart.view.x)
        label_y(page, axes, chart.y_axis, chart.view.y)

    page.lay_out(label)
    draw(page, axes, print_colors, chart.drawing)


def _paint_confusion(page: FigurePage, found: Predictions) -> None:
    """Paints the confusion matrix, each cell as deep as its share of its row."""
    score = found.score
    scored = f"{score.name} {score.full_text} on {scored_rows(score)}"
    page.add_caption(", ".join(filter(None, [scored, copies_remark(score)])))
    names, counts = found.listed_confusion
    axes = _matrix_axes(
        page, [(index + 0.5, name) for index, name in enumerate(names)], len(names), "predicted", "actual"
    )
    cells = np.argwhere(counts).tolist()
    shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
    right, wrong = (FAINT_INK, FAINT_INK) if page.options.grayscale else (LEFT_OUT, TRAINING)
    colors = [tinted(right if i == j else wrong, 0.12 + 0.4 * shares[i, j]) for i, j in cells]
    squares = [[(j, i), (j + 1, i), (j + 1, i + 1), (j, i + 1)] for i, j in cells]
    axes.add_collection(PolyCollection(squares, facecolors=colors, linewidths=0), autolim=False)
    _write_cells(page, axes, counts, "{:,}".format, lambda cell: INK if counts[cell] else "#999999")


def _paint_heat_map(page: FigurePage, heat: HeatMap) -> None:
    page.add_caption(heat.caption)
    total, print_colors, scale = len(heat.rows), PrintColors(page), heat.scale
    colors = [print_colors.fill(color) for color in scale.colors]
    labels = [(index + 0.5, name) for index, name in enumerate(heat.names)]
    if heat.bands and total * LEADING * SMALL * page.em > 0.7 * min(page.room):
        labels = [((band.start + band.stop) / 2, band.name) for band in heat.bands]

    def add_bar(axes: Axes) -> None:
        add_color_bar(page, [axes], Axis(scale.title, kind=scale.kind), (scale.low, scale.high), colors)

    axes = _matrix_axes(page, labels, max(total, 1), beside=add_bar)
    if total:
        shades, repeats = scale.shades(heat.values), max(SHARP_SIDE // total, 1)
        add_image(axes, packed(channels(colors))[shades][::-1].repeat(repeats, 0).repeat(repeats, 1))
        brightness = (channels(colors) @ LUMA)[shades]
        _write_cells(
            page, axes, heat.values, heat.spell, lambda cell: INK if brightness[cell] > 140 else PAPER
        )
    for band in heat.bands[1:]:
        for line in (([band.start] * 2, [0, total]), ([0, total], [band.start] * 2)):
            axes.add_artist(Line2D(*line, color=PAPER, linewidth=page.point, zorder=DRAWING_ORDER))


def _write_cells(
    page: FigurePage,
    axes: Axes,
    numbers: Floats | Ints,
    spell: Callable[[Any], str],
    ink_at: Callable[[tuple[int, ...]], str],
) -> None:
    side, least = page.size_of(axes)[0] / len(numbers), SMALLEST * page.em
    if side < least:  # before a large matrix is spelled out in vain
        return
    texts = {cell: spell(number) for cell, number in np.ndenumerate(numbers)}
    size = min(page.em, side / (0.64 * max(map(len, texts.values())) + 0.5))
    if size >= least:
        for (i, j), text in texts.items():
            axes.text(
                j + 0.5, i + 0.5, text, size=size, color=ink_at((i, j)), ha="center", va="center_baseline"
            )


def _matrix_axes(
    page: FigurePage,
    labels: list[tuple[float, str]],
    size: int,
    x_title: str = "",
    y_title: str = "",
    beside: Callable[[Axes], None] = lambda axes: None,
) -> Axes:
    """Square axes from (0, 0) at the top left to (size, size), with the labels that there is room for."""
    (axes,) = page.add_axes()
    axes.set_box_aspect(1)
    axes.set(xlabel=x_title, ylabel=y_title)
    beside(axes)

    def label() -> None:
        cell = page.size_of(axes)[1] / page.em / size
        closest = min(np.diff([at for at, _ in labels]), default=size) * cell
        type_size, shown = float(np.clip(closest / LEADING, SMALLEST, SMALL)), labels[:1]
        for tick in labels:
            if (tick[0] - shown[-1][0]) * cell >= type_size:
                shown.append(tick)
        set_x_ticks(page, axes, shown, (0, size), type_size)
        set_y_ticks(page, axes, shown, (size, 0), type_size)

    page.lay_out(label)
    return axes


PAINTERS: dict[type, Painter] = {Chart: _paint_chart, Predictions: _paint_confusion, HeatMap: _paint_heat_map}
