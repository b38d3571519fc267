"""The drop-down lists for the two axes."""

from PySide6.QtWidgets import QWidget

from knn_desktop.document.document import Document
from knn_desktop.engine.plane import Axes
from knn_desktop.ui.controls import Choice
from knn_desktop.ui.labels import buddy_label
from knn_desktop.ui.panels.layouts import hbox

COMPONENTS_TIP = "The two directions in which the rows spread most, by all attributes"


class AxisChoices(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.x_choice = Choice("x axis", "The attribute along the bottom", width=15)
        self.y_choice = Choice("y axis", "The attribute up the side", width=15)
        x_label, y_label = buddy_label("&x", self.x_choice), buddy_label("&y", self.y_choice)
        hbox(x_label, self.x_choice, y_label, self.y_choice, None, parent=self, margins=(6, 0, 6, 0))
        self.x_choice.chosen.connect(lambda name: self._choose(name, is_x=True))
        self.y_choice.chosen.connect(lambda name: self._choose(name, is_x=False))
        document.analysis.subject_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        subject = self._document.analysis.subject
        self.setEnabled(subject is not None and not subject.plane.has_one_attribute)
        if subject is None:
            return
        plane = subject.plane
        if plane.whole.settings.has_learned_space and len(plane.whole.data.attributes) > 2:
            self.setEnabled(False)  # a learned space is drawn only on its principal components
        options: list[tuple[str | None, str, str]] = [
            (c.name, c.name, "") for c in plane.whole.data.attributes
        ]
        options.append((None, "Principal components", COMPONENTS_TIP))
        self.x_choice.offer(options)
        self.y_choice.offer([(None, plane.y_column.name, "")] if plane.has_one_attribute else options)
        self.x_choice.show_key(plane.axes.x)
        self.y_choice.show_key(plane.axes.y)

    def _choose(self, name: str | None, is_x: bool) -> None:
        """Sets one axis. Choosing the other axis's attribute swaps the two."""
        data = self._document.data
        axes = self._document.project.axes.fitting(data)
        own, other = (axes.x, axes.y) if is_x else (axes.y, axes.x)
        if other in (name, None):
            other = own or next(column.name for column in data.attributes if column.name != name)
        self._document.show(axes=Axes() if name is None else Axes(name, other) if is_x else Axes(other, name))
