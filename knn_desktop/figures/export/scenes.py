"""A Scene as a figure, or several side by side."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import Patch

from knn_desktop.engine.data.labels import as_number
from knn_desktop.engine.data.samples import estimate_rows
from knn_desktop.engine.runtime.progress import Progress, stage
from knn_desktop.figures.axis import Axis
from knn_desktop.figures.captions import projection_scores
from knn_desktop.figures.drawing import Drawing
from knn_desktop.figures.export.fonts import wrapped
from knn_desktop.figures.export.grayscale import HATCH_INK, PrintColors
from knn_desktop.figures.export.legend import MOST_ENTRIES, add_legend, no_key
from knn_desktop.figures.export.marks import draw, key_of
from knn_desktop.figures.export.page import SMALL, FigurePage, Painter
from knn_desktop.figures.export.regions import MapPainter
from knn_desktop.figures.export.ticks import add_color_bar, label_x, label_y
from knn_desktop.figures.key import figure_key
from knn_desktop.figures.scene import Comparison, Scene
from knn_desktop.project import PANEL_NAMES
from knn_desktop.wording import counted

CURVE_SAMPLES = 2000


def _paint_scene(page: FigurePage, scene: Scene) -> None:
    whole = scene.projection.model
    if scene.headline:
        page.add_headline(scene.headline)
    page.add_caption(
        f"{_size_of_table(scene)}; {whole.settings.describe(whole.data)}", _both_scores(page, scene)
    )
    _paint_panels(page, [scene], [""])


def _paint_comparison(page: FigurePage, comparison: Comparison) -> None:
    scenes, (shared, titles) = comparison.scenes, comparison.wording
    scores = zip(PANEL_NAMES, (_both_scores(page, scene) for scene in scenes), strict=False)
    page.add_caption(
        "; ".join(filter(None, [_size_of_table(scenes[0]), shared])),
        "; ".join(f"{name}: {text}" for name, text in scores if text),
    )
    titles = [f"{title}\n{scene.headline}".strip() for title, scene in zip(titles, scenes, strict=True)]
    _paint_panels(page, scenes, titles)


def _size_of_table(scene: Scene) -> str:
    return counted(len(scene.projection.model.data), "row")


def _both_scores(page: FigurePage, scene: Scene) -> str:
    """The scores of the map and of the full model, if they differ, so that neither passes for the other.

    A headline says that itself.
    """
    if scene.projection.is_whole or scene.headline:
        return ""
    most_rows = estimate_rows(len(scene.projection.model.data))
    scores = projection_scores(scene.projection, lambda _: page.progress(0), most_rows)
    return scores.text if scores else ""


def _paint_panels(page: FigurePage, scenes: Sequence[Scene], titles: Sequence[str]) -> None:
    """Paints scenes of one table in a grid, with one legend."""
    first = scenes[0]
    data = first.projection.model.data
    print_colors = PrintColors(page, [symbol.color for _, symbol in first.legend[: len(data.class_names)]])
    entries = [(name, _key(page, print_colors, first, index)) for index, (name, _) in enumerate(first.legend)]
    if data.class_names and not any(math.isnan(as_number(name)) for name in data.class_names):
        # Bare numbers do not say what they are.
        entries.insert(0, (f"{data.target}:", no_key()))
    entries += [(name, key_of(page, print_colors, symbol)) for name, symbol in figure_key(first)]
    add_legend(page, entries)
    rows, columns = _grid(len(scenes), *page.room, first.view.shape or 1.1)
    panels = page.add_axes(rows, columns)
    for spare in panels[len(scenes) :]:
        spare.remove()
    del panels[len(scenes) :]
    for axes, scene in zip(panels, scenes, strict=True):
        axes.set_box_aspect(scene.view.shape and 1 / scene.view.shape)
    if rows == 1 and (grid := panels[0].get_gridspec()):  # panels of unlike shapes get one height
        grid.set_width_ratios([scene.view.shape or 1 for scene in scenes])
    if (scale := first.scale) and not first.projection.is_curve:
        colors = [print_colors.fill(color) for color in scale.colors]
        target = data[scale.title]
        add_color_bar(page, panels, Axis.of(target, target.values), (scale.low, scale.high), colors)

    def label() -> None:
        for index, (axes, scene, title) in enumerate(zip(panels, scenes, titles, strict=True)):
            width, height = page.size_of(axes)
            view = scene.view.filling(width, height)
            label_x(page, axes, scene.x_axis, view.x)
            label_y(page, axes, scene.y_axis, view.y)
            axes.set_title(wrapped(title, width / page.em / SMALL, 4), size=page.em * SMALL)
            if index % columns and scene.y_axis == first.y_axis and scene.view == first.view:
                axes.set_ylabel("")
                axes.tick_params(labelleft=False)
            if index + columns < len(scenes) and scene.x_axis == first.x_axis and scene.view == first.view:
                axes.set_xlabel("")
                axes.tick_params(labelbottom=False)

    page.lay_out(label)
    page.point /= len(scenes) ** 0.3  # smaller panels take smaller marks
    for index, (axes, scene) in enumerate(zip(panels, scenes, strict=True)):
        _paint_panel(
            page, axes, print_colors, scene, stage(lambda done: page.progress(0.8 * done), index, len(scenes))
        )


def _grid(count: int, width: float, height: float, shape: float) -> tuple[int, int]:
    """The rows and columns that give the largest panels of that shape."""
    grids = [(math.ceil(count / columns), columns) for columns in (count, min(count, 2), 1)]
    return max(grids, key=lambda grid: min(width / grid[1], shape * height / grid[0]))


def _key(page: FigurePage, print_colors: PrintColors, scene: Scene, index: int) -> Any:
    if index >= MOST_ENTRIES:
        return None
    key = key_of(page, print_colors, scene.legend[index][1])
    layer = scene.map
    if not (print_colors.is_gray and layer and index < len(layer.model.class_names)):
        return key
    if not (layer.layers.regions or layer.shows_confidence):
        return key
    ground, pattern = print_colors.hatching(index)
    return Patch(facecolor=ground, edgecolor=HATCH_INK, hatch=pattern, linewidth=page.point * 0.7), key


def _paint_panel(
    page: FigurePage, axes: Axes, print_colors: PrintColors, scene: Scene, progress: Progress
) -> None:
    view = scene.view.filling(*page.size_of(axes))
    curve: Drawing = ()
    if scene.map is not None:
        MapPainter(page, axes, print_colors, scene.map, view, progress).paint(
            scene.projection.model.data.class_names
        )
        if scene.map.is_curve:
            curve = (scene.map.curve(view.x, CURVE_SAMPLES, progress),)
    draw(page, axes, print_colors, (*scene.under, *scene.rows, *curve, *scene.over))


PAINTERS: dict[type, Painter] = {Scene: _paint_scene, Comparison: _paint_comparison}
