"""What the canvas shows besides the rows."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from knn_desktop.document.document import Document
from knn_desktop.figures.overlays import LAYERS
from knn_desktop.ui.controls import check_box
from knn_desktop.ui.labels import heading
from knn_desktop.ui.panels.layouts import vbox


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
