"""The choices for an exported figure, as plain values that a project can keep."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from knn_desktop.engine.runtime.errors import InputError

UNITS = ("mm", "in", "px")
LEGENDS = ("top", "right", "bottom", "none")
DPI_RANGE = (36, 2400)
FONT_RANGE = (2, 200)
POINTS_PER_INCH = 72
MM_PER_INCH = 25.4
PRESETS: dict[str, dict[str, Any]] = {
    "column": {"width": 85, "height": 75, "unit": "mm", "dpi": 600},
    "page": {"width": 170, "height": 120, "unit": "mm", "dpi": 300},
    "slide": {"width": 1920, "height": 1080, "unit": "px", "dpi": 144},
}
PRINTED_FONTS = {40: 6, 80: 8, 145: 9, 190: 14, 1900: 140}
"""Type sizes in points, by the side in mm of a square as large as the figure."""
EMS_ACROSS = 38
"""That side in type sizes, for a figure in pixels: it will be shown at any size, so it scales as a whole."""


@dataclass(frozen=True)
class FigureOptions:
    width: float = 120
    height: float = 90
    unit: str = "mm"
    dpi: int = 300
    font_size: float | None = None
    """In points; None suits it to the figure's size. Marks and lines scale with it."""
    title: str = ""
    caption: bool = True
    """Whether the data and the settings are stated under the figure."""
    legend: str = "top"
    transparent: bool = False
    grayscale: bool = False

    def __post_init__(self) -> None:
        if self.unit not in UNITS:
            raise InputError(f"There is no unit “{self.unit}”. Choose from {', '.join(UNITS)}.")
        if self.legend not in LEGENDS:
            raise InputError(f"The legend cannot be at “{self.legend}”. Choose from {', '.join(LEGENDS)}.")
        if not (0 < self.width < 1e9 and 0 < self.height < 1e9):
            raise InputError("A figure's width and height must be numbers above 0 and below a billion.")
        _check_range("dpi", self.dpi, DPI_RANGE)
        if self.font_size is not None:
            _check_range("font size", self.font_size, FONT_RANGE)

    def _per_inch(self, unit: str) -> float:
        return {"mm": MM_PER_INCH, "in": 1, "px": self.dpi}[unit]

    @property
    def inches(self) -> tuple[float, float]:
        return self.width / self._per_inch(self.unit), self.height / self._per_inch(self.unit)

    @property
    def pixels(self) -> tuple[int, int]:
        width, height = self.inches
        return round(width * self.dpi), round(height * self.dpi)

    @property
    def font_size_in_use(self) -> float:
        if self.font_size is not None:
            return self.font_size
        side = math.sqrt(math.prod(self.inches))
        if self.unit == "px":
            return max(side * POINTS_PER_INCH / EMS_ACROSS, 1)
        return (
            round(float(np.interp(side * MM_PER_INCH, [*PRINTED_FONTS], [*PRINTED_FONTS.values()])) * 2) / 2
        )

    def in_unit(self, unit: str) -> FigureOptions:
        """The same size, stated in another unit."""
        width, height = (side * self._per_inch(unit) for side in self.inches)
        return replace(self, width=width, height=height, unit=unit)

    def with_size(self, size: str) -> FigureOptions:
        """The options at another size: a preset's name, or such as 120x80mm, 4x3in or 1600x900px."""
        size = "".join(size.lower().split())
        if size in PRESETS:
            return replace(self, **PRESETS[size])
        found = re.fullmatch(r"(\d*\.?\d+)(mm|cm|in|px)?[x×](\d*\.?\d+)(mm|cm|in|px)", size)
        if not found or found[2] not in (None, found[4]):
            raise InputError(
                f"“{size}” is not a size. Write it as 120x80mm, 4x3in or 1600x900px, "
                f"or choose from {', '.join(PRESETS)}."
            )
        factor, unit = (10, "mm") if found[4] == "cm" else (1, found[4])
        return replace(self, width=float(found[1]) * factor, height=float(found[3]) * factor, unit=unit)


def _check_range(what: str, value: float, allowed: tuple[int, int]) -> None:
    if not allowed[0] <= value <= allowed[1]:
        raise InputError(f"The {what} must be from {allowed[0]} to {allowed[1]}, not {value}.")
