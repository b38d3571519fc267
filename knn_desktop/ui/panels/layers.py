"""What the canvas shows besides the rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from PySide6.QtWidgets import QWidget

from knn_desktop.document.document import Document
from knn_desktop.engine.plane import Plane
from knn_desktop.figures.overlays import has_centroids, has_resamples, has_truth
from knn_desktop.ui.controls import check_box
from knn_desktop.ui.labels import heading
from knn_desktop.ui.panels.layouts import vbox


@dataclass(frozen=True)
class Layer:
    label: str
    tip: str
    applies: Callable[[Plane], bool] = lambda plane: True


def _has_map(plane: Plane) -> bool:
    return plane.has_map and plane.whole.data.target is not None and not plane.is_curve


LAYERS = {
    "regions": Layer("Regions", "Color every spot by its prediction", _has_map),
    "borders": Layer("Borders", "Outline where the prediction changes", _has_map),
    "confidence": Layer(
        "Confidence",
        "Color more strongly where the vote is more one-sided",
        lambda plane: plane.has_map and plane.whole.data.has_classes,
    ),
    "voronoi": Layer(
        "Voronoi cells",
        "Outline the area nearest to each row",
        lambda plane: plane.has_map and not plane.is_curve,
    ),
    "probe": Layer("Probe", "Show the probe and its neighbors", lambda plane: plane.has_map),
    "mistakes": Layer(
        "Misclassified",
        "Mark the rows that all the others, by all attributes, would give another class",
        lambda plane: plane.whole.data.has_classes,
    ),
    "centroids": Layer("Centroids", "The borders of a rule that picks the nearest class mean", has_centroids),
    "truth": Layer("Bayes rule", "The best possible border or curve: the one behind the points", has_truth),
    "resamples": Layer("Resample", "Overlay what the same settings give on other samples", has_resamples),
}
"""By field of Layers."""


class LayersPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.boxes = {
            name: check_box(layer.label, layer.tip, lambda on, name=name: show_layer(document, name, on))
            for name, layer in LAYERS.items()
        }
        vbox(heading("Show"), *self.boxes.values(), parent=self, spacing=4)
        document.changed.connect(self._refresh)
        document.analysis.subject_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        subject = self._document.analysis.subject
        for name, box in self.boxes.items():
            box.setChecked(getattr(self._document.project.layers, name))
            if subject is not None:
                box.setVisible(LAYERS[name].applies(subject.plane))


def show_layer(document: Document, name: str, on: bool) -> None:
    document.show(layers=replace(document.project.layers, **{name: on}))
