"""The dissimilarity matrix as plain data, for the screen and for export."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from knn_desktop.engine.knn.metrics import METRICS
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.figures.colors import NEUTRAL, ColorScale, Pixels, channels, packed
from knn_desktop.project import ClassStyle
from knn_desktop.wording import counted

MOST_ROWS = 500
MOST_DIFFERENCES = 2e8
"""Rows × rows × attributes; a very wide table shows fewer rows."""
FEWEST_ROWS = 60


class Band(NamedTuple):
    """The rows of the matrix that one class takes."""

    name: str
    color: str
    start: int
    stop: int


@dataclass(frozen=True, eq=False)
class HeatMap:
    values: Floats
    """(rows, rows), with [0, 0] at the top left."""
    rows: Ints
    """The table's row behind each of its rows."""
    names: tuple[str, ...]
    bands: tuple[Band, ...]
    """Empty unless the rows are sorted by class."""
    scale: ColorScale
    """Its title names the measure, such as "Gower distance"."""
    caption: str
    """Which rows are shown, and in what order."""

    @classmethod
    def of(
        cls,
        model: Predictor,
        styles: Mapping[str, ClassStyle],
        similarities: bool = False,
        by_target: bool = True,
        progress: Progress = no_progress,
    ) -> Self:
        """The model's matrix, of similarities only if the metric has them.

        A large table is sampled evenly along the sorted order.
        """
        data, metric = model.data, METRICS[model.settings.metric]
        target = data.target_column if by_target else None
        rows = np.arange(len(data)) if target is None else np.argsort(target.values, kind="stable")
        most = min(MOST_ROWS, max(int(math.sqrt(MOST_DIFFERENCES / len(model.space.columns))), FEWEST_ROWS))
        caption = counted(len(data), "row")
        if len(rows) > most:
            rows, caption = rows[np.linspace(0, len(rows) - 1, most).astype(np.intp)], f"{most} of {caption}"
        values = model.distances(rows, progress)
        title = f"{metric.label} distance"
        if similarities and metric.has_similarity:
            values, title = 1 - values, f"{metric.label} similarity"
        bands = []
        if target is not None:
            caption += f", sorted by {target.name}"
            if target.levels is not None:
                starts = np.searchsorted(target.values[rows], range(len(target.levels) + 1)).tolist()
                colors = [*(styles[name].color for name in target.levels), NEUTRAL]
                bands = [*map(Band, [*target.levels, "unlabeled"], colors, starts, [*starts[1:], len(rows)])]
        return cls(
            values,
            rows,
            tuple(map(data.row_name, rows.tolist())),
            tuple(band for band in bands if band.stop > band.start),
            ColorScale(title, float(values.min(initial=0)), float(values.max(initial=0))),
            caption,
        )

    def spell(self, value: float) -> str:
        return f"{value:.2f}" if 0.1 <= self.scale.high < 1e6 else f"{value:.3g}"

    def pixels(self) -> Pixels:
        """The matrix as an image, with one pixel for each cell."""
        return packed(channels(self.scale.colors))[self.scale.shades(self.values)]
