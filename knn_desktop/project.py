"""Everything that describes a piece of work, as one immutable value."""

from __future__ import annotations

import colorsys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.projection import Axes, first_axes
from knn_desktop.engine.runtime.arrays import Floats
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.figure_options import FigureOptions

# From Okabe and Ito's and Paul Tol's palettes for color-blind readers.
COLORS = (
    "#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e6ab00", "#56b4e9",
    "#7a5cc6", "#999933", "#aa3355", "#44aa99", "#8c6d46", "#aa4499",
)  # fmt: skip
SHAPES = (
    "circle",
    "square",
    "triangle",
    "diamond",
    "plus",
    "wedge",
    "pentagon",
    "star",
    "cross",
    "left",
    "right",
)
PANEL_NAMES = ("A", "B", "C", "D")
FRAME_MARGIN = 0.04
NARROWEST, FLATTEST = 1 / 4, 6
"""The limits of a plot's width over its height. Past them, its short axis is padded."""
SLIVER = 8
"""A view that is this many times as long as wide is not worth its true shape, unless units are equal."""


@dataclass(frozen=True)
class ClassStyle:
    color: str
    """As #rrggbb."""
    shape: str


@dataclass(frozen=True)
class ColumnKind:
    """What a column is, apart from its cells."""

    kind: str
    levels: tuple[str, ...] | None
    used: bool


@dataclass(frozen=True)
class Layers:
    regions: bool = True
    borders: bool = True
    confidence: bool = False
    voronoi: bool = False
    probe: bool = True
    mistakes: bool = False
    centroids: bool = False
    truth: bool = False
    resamples: bool = False
    lengths: bool = False
    grid: bool = False
    band: bool = False


@dataclass(frozen=True)
class View:
    """A rectangle of the plane that a picture must show."""

    x: tuple[float, float]
    y: tuple[float, float]
    aspect: float | None = None
    """y units per x unit over one length of the picture; None if the rectangle may be stretched."""

    def __post_init__(self) -> None:
        # A comparison of numpy's floats gives numpy's bool, which Qt refuses.
        for name in ("x", "y"):
            object.__setattr__(self, name, tuple(map(float, getattr(self, name))))
        object.__setattr__(self, "aspect", None if self.aspect is None else float(self.aspect))

    @property
    def true_shape(self) -> float | None:
        """Its width over its height, where distances look true; None if it is stretched."""
        return self.aspect and self.aspect * (self.x[1] - self.x[0]) / (self.y[1] - self.y[0])

    @property
    def shape(self) -> float | None:
        """Its plot's width over its height: the true shape, as far as that is usable."""
        return self.true_shape and min(max(self.true_shape, NARROWEST), FLATTEST)

    @property
    def is_sliver(self) -> bool:
        return self.true_shape is not None and not 1 / SLIVER <= self.true_shape <= SLIVER

    def holding(self, x: Floats, y: Floats) -> View:
        """The view widened to these positions, with a margin on each side that had to move."""
        return replace(self, x=_widened(self.x, x), y=_widened(self.y, y))

    def size_in(self, width: float, height: float) -> tuple[float, float]:
        """The size of the largest plot that shows just this view in so much room."""
        shape = self.shape
        return (width, height) if shape is None else (min(width, height * shape), min(height, width / shape))

    def filling(self, width: float, height: float) -> View:
        """The view grown about its center to fill a plot."""
        if self.aspect is None:
            return self
        unit = max((self.x[1] - self.x[0]) / width, (self.y[1] - self.y[0]) / self.aspect / height)
        return replace(self, x=_around(self.x, unit * width), y=_around(self.y, unit * height * self.aspect))


@dataclass(frozen=True, eq=False)
class Project:
    data: Dataset
    settings: Settings = field(default_factory=Settings)
    axes: Axes = field(default_factory=Axes)
    styles: Mapping[str, ClassStyle] = field(default_factory=dict)
    """By class name. A class that has none is given the first that is free."""
    layers: Layers = field(default_factory=Layers)
    view: View | None = None
    """None until the data have been fitted in."""
    probe: tuple[float, float] | None = None
    pinned: bool = False
    figure: FigureOptions = field(default_factory=FigureOptions)
    queries: Dataset | None = None
    """A second table, which this one predicts."""
    case: Mapping[str, str] = field(default_factory=dict)
    """A typed query, by attribute. As text, its values outlast a change of kind or of levels."""
    compared: tuple[Settings, ...] = ()
    """Other settings, shown beside its own."""
    panel: int = 0
    """Where its own settings stand among those."""
    former_styles: Mapping[str, Mapping[str, ClassStyle]] = field(default_factory=dict)
    """By column: the styles that were chosen for its classes while it was the target."""
    former_kinds: Mapping[str, ColumnKind] = field(default_factory=dict)
    """By column: what it was before it became the target or ceased to be, if that would not be guessed."""

    def __post_init__(self) -> None:
        names = self.data.class_names
        if len(self.styles) != len(names) or any(name not in self.styles for name in names):
            object.__setattr__(self, "styles", _styles_for(names, self.styles))

    @property
    def panels(self) -> tuple[Settings, ...]:
        return (*self.compared[: self.panel], self.settings, *self.compared[self.panel :])

    @classmethod
    def of(cls, data: Dataset, settings: Settings | None = None, progress: Progress = no_progress) -> Project:
        """The project for a table that has just been opened, on its best axes."""
        settings = settings or Settings()
        layers = Layers(band=data.has_values and data.recipe is None)
        return cls(data, settings, first_axes(data, settings, progress), layers=layers)


def _widened(edges: tuple[float, float], positions: Floats) -> tuple[float, float]:
    low, high = edges
    positions = np.asarray(positions, float)  # whole numbers would round the edges too
    least, most = float(positions.min(initial=low)), float(positions.max(initial=high))
    margin = FRAME_MARGIN * (most - least)
    return least - margin * (least < low), most + margin * (most > high)


def _around(edges: tuple[float, float], span: float) -> tuple[float, float]:
    middle = (edges[0] + edges[1]) / 2
    return middle - span / 2, middle + span / 2


def _styles_for(names: Iterable[str], known: Mapping[str, ClassStyle]) -> dict[str, ClassStyle]:
    kept = {name: known[name] for name in names if name in known}
    colors, shapes = {s.color for s in kept.values()}, {s.shape for s in kept.values()}
    free = (
        style
        for index, style in enumerate(map(_nth_style, count()))
        if style.color not in colors and (style.shape not in shapes or index >= len(SHAPES))
    )
    return {name: kept.get(name) or next(free) for name in names}


def _nth_style(index: int) -> ClassStyle:
    shape = SHAPES[index % len(SHAPES)]
    if index < len(COLORS):
        return ClassStyle(COLORS[index], shape)
    # Steps of irrational size never return to an earlier hue and lightness.
    rgb = colorsys.hls_to_rgb(index * 0.618034 % 1, 0.3 + 0.3 * (index * 0.414214 % 1), 0.75)
    return ClassStyle("#" + bytes(round(255 * part) for part in rgb).hex(), shape)
