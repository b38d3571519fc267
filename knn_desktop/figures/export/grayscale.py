"""A picture's colors as they are printed: unchanged, or as grays and hatching."""

from collections.abc import Sequence

import numpy as np

from knn_desktop.figures.colors import blend, channels, hex_colors
from knn_desktop.figures.export.page import INK, PAPER, FigurePage

GRAYS = ("#1a1a1a", "#ffffff", "#8c8c8c")
HATCHES = ("/", "", "\\", ".", "-", "|", "x", "+", "o")
HATCH_GROUNDS = ("#ffffff", "#ececec", "#d8d8d8", "#c4c4c4")
HATCH_INK = "#8c8c8c"
LUMA = np.array([0.299, 0.587, 0.114])


class PrintColors:
    """Maps each color to itself, or in grayscale to a gray."""

    def __init__(
        self, page: FigurePage, series: Sequence[str | None] = (), grays: Sequence[str] = GRAYS
    ) -> None:
        """`series` are the colors that must stay apart in gray: those of classes, or of curves."""
        self.is_gray = page.options.grayscale
        self._grays = {color: grays[index % len(grays)] for index, color in enumerate(series)}
        self._hatch_density = max(round(30 / page.em), 1)

    def fill(self, color: str | None) -> str:
        if color is None or not self.is_gray:
            return color or INK
        return self._grays.get(color) or hex_colors(np.full((1, 3), channels([color])[0] @ LUMA))[0]

    def stroke(self, color: str | None) -> str:
        """As `fill`, but never white."""
        fill = self.fill(color)
        return "#555555" if self.is_gray and fill == PAPER else fill

    def hatching(self, index: int) -> tuple[str, str]:
        """The ground and the pattern of the class at this index in the legend."""
        pattern = HATCHES[index % len(HATCHES)]
        ground = index % 2 + 2 * (index // (2 * len(HATCHES)) % 2)
        return HATCH_GROUNDS[ground], pattern * self._hatch_density


def tinted(color: str, strength: float) -> str:
    return hex_colors(blend(channels([PAPER]), channels([color]), strength))[0]
