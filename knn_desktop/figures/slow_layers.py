"""The layers that can take minutes, and so come after the rest of a picture."""

from __future__ import annotations

from dataclasses import dataclass

from knn_desktop.engine.arrays import Ints
from knn_desktop.engine.errors import Progress, unwatched
from knn_desktop.engine.evaluation.score import misclassified_rows
from knn_desktop.engine.plane import Plane
from knn_desktop.figures.drawing import Drawing
from knn_desktop.figures.overlays import has_resamples, resample_lines, resamples_are_quick
from knn_desktop.project import Layers


@dataclass(frozen=True, eq=False)
class SlowLayers:
    mistakes: Ints | None = None
    resamples: Drawing = ()
    """Quick ones are among the overlays instead, where they keep in step with a drag."""

    @classmethod
    def of(cls, plane: Plane, layers: Layers, progress: Progress = unwatched) -> SlowLayers:
        return cls(
            misclassified_rows(plane.whole, progress) if layers.mistakes else None,
            resample_lines(plane, progress) if resamples_come_late(plane, layers) else (),
        )


def resamples_come_late(plane: Plane, layers: Layers) -> bool:
    return layers.resamples and has_resamples(plane) and not resamples_are_quick(plane)
