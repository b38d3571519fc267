"""Where the plane lies on the screen."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TypeVar

from PySide6.QtCore import QPointF, QRectF

from knn_desktop.engine.arrays import Floats
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.project import View

Number = TypeVar("Number", float, Floats)
WIDEST = 1e100
FINEST = 1e-11
"""The narrowest view, relative to its distance from 0; closer, pixels would run out of digits."""


@dataclass(frozen=True)
class Frame:
    """Screen positions are in points from the plot's top left corner."""

    view: View
    width: float
    height: float
    density: float
    """Device pixels per point."""

    @property
    def unit(self) -> tuple[float, float]:
        """The plane's units per point."""
        return (self.view.x[1] - self.view.x[0]) / self.width, (self.view.y[1] - self.view.y[0]) / self.height

    @property
    def pixels(self) -> tuple[int, int]:
        return max(round(self.height * self.density), 1), max(round(self.width * self.density), 1)

    def grid(self, coarseness: float = 1) -> Grid:
        height, width = (max(round(side / coarseness), 1) for side in self.pixels)
        return Grid(self.view.x, self.view.y, (height, width))

    def to_screen(self, x: Number, y: Number) -> tuple[Number, Number]:
        return (x - self.view.x[0]) / self.unit[0], (self.view.y[1] - y) / self.unit[1]

    def to_plane(self, left: Number, top: Number) -> tuple[Number, Number]:
        return self.view.x[0] + left * self.unit[0], self.view.y[1] - top * self.unit[1]

    def rectangle(self, view: View) -> QRectF:
        return QRectF(
            QPointF(*self.to_screen(view.x[0], view.y[1])), QPointF(*self.to_screen(view.x[1], view.y[0]))
        )

    def panned(self, right: float, down: float) -> View:
        """The view after the picture is dragged this far."""
        x0, y1 = self.to_plane(-right, -down)
        x1, y0 = self.to_plane(self.width - right, self.height - down)
        return replace(self.view, x=(x0, x1), y=(y0, y1))

    def zoomed(self, factor: float, left: float, top: float) -> View:
        """The view magnified about a screen position, as far as numbers allow."""
        x, y = self.to_plane(left, top)
        x_edges = x + (self.view.x[0] - x) / factor, x + (self.view.x[1] - x) / factor
        y_edges = y + (self.view.y[0] - y) / factor, y + (self.view.y[1] - y) / factor
        for low, high in (x_edges, y_edges):
            too_far = high - low < max(FINEST * abs(low), 1 / WIDEST) if factor > 1 else high - low > WIDEST
            if too_far:
                return self.view
        return replace(self.view, x=x_edges, y=y_edges)
