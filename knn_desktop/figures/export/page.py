"""One figure's sheet: its size, its style, and the bands that the title, caption and legend take from it."""

from __future__ import annotations

import io
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

from knn_desktop.engine.runtime import limits
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.figure_options import POINTS_PER_INCH, FigureOptions
from knn_desktop.figures.export.fonts import (
    FAMILY,
    embeds_as_truetype,
    left_to_right,
    missing_characters,
    refresh,
    set_fonts,
    shortened,
    wrapped,
)

PAPER, INK, FAINT_INK = "#ffffff", "#1a1a1a", "#555555"
MARGIN = 0.4
LINE = 1.3
SMALL = 0.875
"""These three are in type sizes."""
SCREEN_FONT = 15
"""Marks and lines are to the type as they are on a screen with type of this size."""
LEAST_ROOM = 8
"""The type sizes that a plot needs each way, with its ticks and titles."""
UNDATED: dict[str, dict[str, Any]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}

_drawing = threading.RLock()
"""matplotlib's settings and fonts are shared by all threads."""


@contextmanager
def styled(font_size: float) -> Iterator[None]:
    """Sets matplotlib's style, so that the user's own matplotlibrc has no effect."""
    thin = font_size / 14
    style: dict[str, Any] = {
        "svg.fonttype": "none",
        "svg.hashsalt": "knn",
        "pdf.fonttype": 42,
        "text.parse_math": False,
        "text.hinting": "no_hinting",
        "text.color": INK,
        "font.family": FAMILY,
        "font.sans-serif": [FAMILY, "Verdana", "Arial"],
        "font.size": font_size,
        "image.composite_image": False,
        "hatch.linewidth": thin * 0.6,
        "axes.facecolor": "none",
        "axes.edgecolor": INK,
        "axes.labelcolor": INK,
        "axes.linewidth": thin,
        "axes.labelpad": font_size * 0.4,
        "axes.titlesize": font_size,
        "axes.titlepad": font_size * 0.45,
    }
    for axis in ("xtick", "ytick"):
        style |= {
            f"{axis}.color": INK,
            f"{axis}.labelsize": font_size * SMALL,
            f"{axis}.major.width": thin,
            f"{axis}.major.size": font_size * 0.3,
            f"{axis}.major.pad": font_size * 0.25,
        }
    with _drawing, matplotlib.style.context(["default", style]):
        refresh()
        yield


@contextmanager
def open_page(
    kind: str, options: FigureOptions, progress: Progress, source: str, preview_width: int | None = None
) -> Iterator[FigurePage]:
    limits.PIXELS.check(options.pixels[0] * options.pixels[1], "The figure")
    with styled(options.font_size_in_use):
        yield FigurePage(kind, options, progress, source, preview_width)


class FigurePage:
    """A matplotlib figure and the room left on it. Lengths are in points, from the lower left corner."""

    def __init__(
        self, kind: str, options: FigureOptions, progress: Progress, source: str, preview_width: int | None
    ) -> None:
        self.kind, self.options, self.progress, self.source = kind, options, progress, source
        self.facts = self.caveat = ""
        """What the caller adds to the picture's own caption."""
        self.em = options.font_size_in_use
        self.point = self.em / SCREEN_FONT
        """The length of a screen point."""
        self.width, self.height = (side * POINTS_PER_INCH for side in options.inches)
        margin = MARGIN * self.em
        self.left, self.right = margin, self.width - margin
        self.bottom, self.top = margin, self.height - margin
        self._check_room()
        self.dpi = preview_width / options.inches[0] if preview_width else options.dpi
        width, height = options.inches
        if kind == "png":
            # matplotlib rounds pixels down.
            width, height = ((max(round(side * self.dpi), 1) + 1e-6) / self.dpi for side in options.inches)
        self.figure = Figure((width, height), self.dpi)
        FigureCanvasAgg(self.figure)
        if options.title.strip():
            self._add_title(options.title.strip())

    @property
    def room(self) -> tuple[float, float]:
        """The width and height that no band has taken."""
        return self.right - self.left, self.top - self.bottom

    def fraction(self, x: float, y: float) -> tuple[float, float]:
        return x / self.width, y / self.height

    def _add_title(self, title: str) -> None:
        size = 1.15 * self.em
        text = wrapped(title, self.room[0] / size / 1.17, 3)
        at = self.fraction(self.width / 2, self.top)
        self.figure.text(*at, text, size=size, weight="bold", ha="center", va="top")
        self.top -= (text.count("\n") + 1) * LINE * size

    def add_headline(self, headline: str) -> None:
        """Adds a bold line and a sentence. Their band has one height, so that a run's plots stay in place."""
        name, _, sentence = headline.partition("\n")
        size = 1.2 * self.em
        name = shortened(name, self.room[0] / size / 1.17)
        self.figure.text(
            *self.fraction(self.left, self.top - size), left_to_right(name), size=size, weight="bold"
        )
        self.top -= LINE * size
        for number, line in enumerate(wrapped(sentence, self.room[0] / self.em, 2).splitlines()):
            self.figure.text(
                *self.fraction(self.left, self.top - (1 + LINE * number) * self.em), left_to_right(line)
            )
        self.top -= 2 * LINE * self.em

    def add_caption(self, facts: str = "", required: str = "") -> None:
        """Adds the data's name and `facts` if a caption is wanted, and `required` in any case."""
        facts = "; ".join(filter(None, [facts, self.facts]))
        facts = ": ".join(filter(None, [self.source, facts])) if self.options.caption else ""
        caveat = self.caveat and f"The scores are {self.caveat}: the model was learned from these rows."
        size = 0.8 * self.em
        lines = [
            line
            for part in filter(None, [facts, required, caveat])
            for line in wrapped(part, self.room[0] / size).splitlines()
        ]
        for line in reversed(lines):
            self.figure.text(
                *self.fraction(self.left, self.bottom + size / 4),
                left_to_right(line),
                size=size,
                color=FAINT_INK,
            )
            self.bottom += LINE * size
        self.bottom += self.em / 4 if lines else 0

    def add_axes(self, rows: int = 1, columns: int = 1) -> list[Axes]:
        self._check_room()
        return list(self.figure.subplots(rows, columns, squeeze=False).flat)

    def size_of(self, axes: Axes) -> tuple[float, float]:
        box = axes.get_position()
        return box.width * self.width, box.height * self.height

    def lay_out(self, label: Callable[[], None] = lambda: None) -> None:
        """Fits the axes into the room. `label` sets their ticks, which both follow and change their size."""
        pad = 0.15 * self.em / POINTS_PER_INCH
        room = (*self.fraction(self.left, self.bottom), *self.fraction(*self.room))
        engine = ConstrainedLayoutEngine(
            h_pad=pad, w_pad=pad, hspace=0.03, wspace=0.03, rect=room, compress=True
        )
        for _ in range(2):
            label()
            self._set_fonts()
            engine.execute(self.figure)
            self.progress(0)
        label()

    def _set_fonts(self) -> str:
        texts = [text for text in self.figure.findobj(Text) if text.get_text()]
        for text in texts:
            set_fonts(text)
        return "".join(text.get_text() for text in texts)

    def _check_room(self) -> None:
        if min(self.room) < LEAST_ROOM * self.em:
            raise InputError(
                f"The figure is too small for {self.em:.3g} pt text. Choose a larger size or a smaller font."
            )

    @property
    def missing(self) -> list[str]:
        """The characters that show as boxes. An SVG has none: its viewer picks the fonts."""
        return [] if self.kind == "svg" else missing_characters(self._set_fonts())

    def content(self) -> bytes:
        if not embeds_as_truetype(self._set_fonts()):
            matplotlib.rcParams["pdf.fonttype"] = 3
        self.progress(0.9)
        file = io.BytesIO()
        self.figure.savefig(
            file,
            format=self.kind,
            dpi=self.dpi,
            facecolor="none" if self.options.transparent else PAPER,
            metadata=UNDATED[self.kind],
        )
        self.progress(1)
        return file.getvalue()


Painter = Callable[[FigurePage, Any], None]
"""Paints one kind of picture on a page."""
