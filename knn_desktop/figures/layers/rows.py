"""How the rows are drawn."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.projection import Projection
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask
from knn_desktop.figures.colors import NEUTRAL, ColorScale
from knn_desktop.figures.drawing import MOST_SYMBOLS, Drawing, Marks, Symbol, Tags
from knn_desktop.project import ClassStyle

UNLABELED = Symbol("cross", NEUTRAL, 0.9)
HOLLOW = Symbol("circle", NEUTRAL, 0.9, filled=False)
NOT_DRAWN = Symbol("circle", NEUTRAL, opacity=0)
GHOST_OPACITY = 0.25
DROPPED = Symbol("circle", NEUTRAL, opacity=GHOST_OPACITY)
MISTAKE = Symbol("diamond", None, 1.75, filled=False)
NESTING = 0.5
"""How much larger a mark is for each other class on top of it."""
DEEPEST = 3
GOLDEN = 0.381966
MOST_TAGS = 120
TAG_ROOM = 0.018
"""The share of the picture's side that a tag covers."""
MOST_NAMED, LONGEST_NAME = 20, 20
MOST_STACKED = 20_000
"""Past this many rows, every part of the picture is crowded and stacks are not sought."""


class Palette:
    """The symbols of a table's targets: one for each class or shade, and a last one for rows with neither."""

    def __init__(self, data: Dataset, styles: Mapping[str, ClassStyle]) -> None:
        self.scale: ColorScale | None = None
        target = data.target_column
        if target is None:
            self.symbols: tuple[Symbol, ...] = (Symbol("circle", NEUTRAL),)
        elif target.levels is not None:
            self.symbols = (
                *(Symbol(styles[name].shape, styles[name].color) for name in target.levels),
                UNLABELED,
            )
        else:
            known = target.coordinates[data.labeled] if len(data.labeled) else np.array([0.0, 1.0])
            self.scale = ColorScale(
                target.name, float(known.min()), float(known.max()), target.kind, target.log
            )
            self.symbols = (*(Symbol("circle", color) for color in self.scale.colors), UNLABELED)
        self.of_rows = np.zeros(len(data), np.intp) if target is None else self.of_targets(target.values)
        """Each row's position among the symbols."""

    def of_targets(self, cells: Floats) -> Ints:
        known = cells if self.scale is None else self.scale.shades(cells)
        return np.where(np.isnan(cells), len(self.symbols) - 1, known).astype(np.intp)


def class_symbol(style: ClassStyle | None) -> Symbol | None:
    return None if style is None else Symbol(style.shape, style.color)


def row_marks(x: Floats, y: Floats, hollow: Mask, symbols: tuple[Symbol, ...], which: Ints) -> Drawing:
    """The rows' marks. Rows on one spot become one mark for each class, nested, and a count."""
    if hollow.any():
        which = which + hollow * len(symbols)
        symbols = (*symbols, *(replace(symbol, filled=False, scale=0.9) for symbol in symbols))
    # A table sorted by class would otherwise put its last class on top of all the others.
    order = _scattered(len(x))
    x, y, which = x[order], y[order], which[order]
    if len(x) > MOST_STACKED:
        return (Marks(x, y, symbols, which),)
    size = float(np.clip(1.35 - 0.15 * np.log10(len(x) + 1) ** 1.2, 0.65, 1))
    symbols = tuple(replace(symbol, scale=symbol.scale * size) for symbol in symbols)
    spots, spot_of, counts = np.unique(x + 1j * y, return_inverse=True, return_counts=True)
    if len(spots) == len(x):
        return (Marks(x, y, symbols, which),)

    _, shown = np.unique(spot_of * len(symbols) + which, return_index=True)
    spot = spot_of[shown]
    above = np.minimum(np.searchsorted(spot, spot, "right") - 1 - np.arange(len(spot)), DEEPEST)
    stacks = np.flatnonzero(counts > 1)
    tagged = len(stacks) <= MOST_TAGS and not _are_crowded(spots[stacks], x, y)
    # Where counts would clutter the picture, a stack is a larger mark instead.
    growth = above if tagged else above + (counts[spot] > 1)
    order = np.lexsort((shown, -above))
    used, chosen = np.unique((growth * len(symbols) + which[shown])[order], return_inverse=True)
    grown = tuple(
        replace(symbols[symbol], scale=symbols[symbol].scale * (1 + NESTING * steps))
        for steps, symbol in (divmod(code, len(symbols)) for code in used.tolist())
    )
    marks = Marks(x[shown[order]], y[shown[order]], grown, chosen)
    if not tagged:
        return (marks,)
    return marks, Tags(spots.real[stacks], spots.imag[stacks], tuple(map(str, counts[stacks].tolist())))


def table_marks(projection: Projection, palette: Palette) -> Drawing:
    """Every row, with those that were dropped faded, behind the rest."""

    def marks(rows: Mask | slice, symbols: tuple[Symbol, ...]) -> Drawing:
        return row_marks(
            projection.x[rows], projection.y[rows], projection.hollow[rows], symbols, palette.of_rows[rows]
        )

    if not projection.model.settings.dropped:
        drawn = slice(None) if projection.is_drawn.all() else projection.is_drawn
        return *marks(drawn, palette.symbols), *_names(projection)
    dropped = np.zeros(len(projection.x), bool)
    dropped[projection.model.data.labeled], dropped[projection.model.voting_rows] = True, False
    faded = marks(
        dropped & projection.is_drawn,
        tuple(replace(symbol, opacity=GHOST_OPACITY) for symbol in palette.symbols),
    )
    return faded[0], *marks(~dropped & projection.is_drawn, palette.symbols)


def _names(projection: Projection) -> Drawing:
    """Tags with the rows' names, if they are few and none share a spot."""
    data = projection.model.data
    if len(data) > MOST_NAMED:
        return ()
    x, y = projection.x[projection.is_drawn], projection.y[projection.is_drawn]
    names = tuple(data.row_name(row)[:LONGEST_NAME] for row in np.flatnonzero(projection.is_drawn).tolist())
    is_stacked = len(np.unique(x + 1j * y)) < len(x)
    return () if is_stacked or all(map(str.isdecimal, names)) else (Tags(x, y, names),)


def _are_crowded(spots: np.ndarray, x: Floats, y: Floats) -> bool:
    """Whether many tags at these spots, given as x + iy, would overprint in a view of all the rows."""
    gaps = spots[:, None] - spots
    touching = (np.abs(gaps.real) <= TAG_ROOM * np.ptp(x)) & (np.abs(gaps.imag) <= TAG_ROOM * np.ptp(y))
    return bool((touching.sum(1) > 1).sum() > max(len(spots) / 3, 6))


def _scattered(total: int) -> Ints:
    """Returns an order in which each row is far from the one before."""
    if total <= MOST_SYMBOLS:  # a new row must not change which of two visible marks is on top
        return (np.arange(total) * GOLDEN % 1).argsort()
    step = int(total * GOLDEN)
    while np.gcd(step, total) != 1:
        step += 1
    return np.arange(total) * step % total


def row_label(data: Dataset, row: int) -> str:
    """The row's name if the table is small enough for the plot to show names, and else its number."""
    return data.row_name(row) if len(data) <= MOST_NAMED else str(row + 1)
