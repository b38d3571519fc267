"""The legend, in a band of its own so that it never hides data."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.lines import Line2D

from knn_desktop.figures.export.fonts import set_fonts, shortened, width_in_ems
from knn_desktop.figures.export.page import SMALL, FigurePage

KEY, KEY_GAP, COLUMN_GAP, ROW = 2.0, 0.3, 0.8, 1.5
"""In the legend's type sizes."""
MOST_SHARE = 0.36
"""Of the room, across the band."""
MOST_ENTRIES = 64
"""Nobody finds a mark among more, and they would take the plot's room."""


def add_legend(page: FigurePage, entries: Sequence[tuple[str, Any]]) -> None:
    """Adds a legend of names and matplotlib handles. If there are too many, the last counts the rest."""
    side = page.options.legend
    if side == "none" or not entries:
        return
    names, handles, columns, size = _fitted(page, entries)
    has_swatches = any(isinstance(handle, tuple) for handle in handles)
    middle = (page.left + page.right) / 2
    anchors: dict[str, tuple[Any, tuple[float, float]]] = {
        "top": ("upper center", (middle, page.top)),
        "bottom": ("lower center", (middle, page.bottom)),
        "right": ("upper right", (page.right, page.top - page.em / 4)),
    }
    corner, anchor = anchors[side]
    legend = page.figure.legend(
        handles,
        [""] * len(handles),
        loc=corner,
        bbox_to_anchor=page.fraction(*anchor),
        ncols=columns,
        fontsize=size,
        frameon=False,
        borderpad=0,
        borderaxespad=0,
        handlelength=KEY,
        handleheight=1.5 if has_swatches else 1,
        handletextpad=KEY_GAP,
        columnspacing=COLUMN_GAP,
        labelspacing=0.3,
    )
    legend.set_in_layout(False)
    # Named afterward, since matplotlib drops a label that starts with an underscore.
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)
        set_fonts(text)
    box = legend.get_window_extent().transformed(page.figure.transFigure.inverted())
    gap = page.em / 4
    if side == "top":
        page.top = box.y0 * page.height - gap
    elif side == "bottom":
        page.bottom = box.y1 * page.height + gap
    else:
        page.right = box.x0 * page.width - 2 * gap


def no_key() -> Line2D:
    return Line2D([], [], linestyle="none")


def _fitted(page: FigurePage, entries: Sequence[tuple[str, Any]]) -> tuple[list[str], list[Any], int, float]:
    """The names and handles that fit in the band, their number of columns, and their type size."""
    side = page.options.legend
    width, height = page.room
    width, height = (width * MOST_SHARE, height) if side == "right" else (width, height * MOST_SHARE)
    for size in (page.em * SMALL, page.em * 0.7):
        names = [shortened(name, width / size - KEY - KEY_GAP) for name, _ in entries]
        most_rows = max(int(height / size / ROW), 1)
        shown, columns = _arrangement(names, width / size, most_rows, tall=side == "right")
        if shown == len(names):
            break
    handles = [handle for _, handle in entries]
    if shown < len(names):
        names[shown - 1 :] = [f"+{len(names) - shown + 1} more"]
        handles[shown - 1 :] = [no_key()]

    return names, handles, columns, size


def _arrangement(names: list[str], width: float, most_rows: int, tall: bool) -> tuple[int, int]:
    """How many entries fit, and in how many columns."""
    most_columns = max(int(width / (KEY + KEY_GAP + COLUMN_GAP)), 1)
    widths = [
        width_in_ems(name) + KEY + KEY_GAP for name in names[: min(most_rows * most_columns, MOST_ENTRIES)]
    ]
    for shown in range(len(widths), 0, -1):
        if shown < len(names):
            widths[shown - 1] = width_in_ems(f"+{len(names)} more") + KEY + KEY_GAP
        choices = range(math.ceil(shown / most_rows), min(shown, most_columns) + 1)
        even = [columns for columns in choices if columns == math.ceil(shown / math.ceil(shown / columns))]
        for columns in even if tall else reversed(even):
            if _width(widths[:shown], columns) <= width:
                return shown, columns
    return 1, 1


def _width(widths: list[float], columns: int) -> float:
    """The legend's width. Entries run down the columns, of which the first are the longer."""
    rows, longer = divmod(len(widths), columns)
    starts = [column * rows + min(column, longer) for column in range(columns + 1)]
    return sum(max(widths[starts[n] : starts[n + 1]]) + COLUMN_GAP for n in range(columns)) - COLUMN_GAP
