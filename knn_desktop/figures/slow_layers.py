"""The layers that can take minutes, and so come after the rest of a picture."""

from knn_desktop.engine.errors import Progress
from knn_desktop.engine.plane import Plane
from knn_desktop.figures.overlays import Overlays, draw_overlays, slow_overlays
from knn_desktop.project import Layers


class SlowLayers(Overlays):
    @classmethod
    def of(cls, plane: Plane, layers: Layers, progress: Progress) -> "SlowLayers":
        return cls(draw_overlays(plane, layers, {}, True, progress))


def resamples_come_late(plane: Plane, layers: Layers) -> bool:
    return "resamples" in slow_overlays(plane, layers)
