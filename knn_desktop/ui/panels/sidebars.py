"""The two sidebars: the legend above the layers on the left, and the settings above the vote on the right."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QVBoxLayout, QWidget

from knn_desktop.document.document import Document
from knn_desktop.figures.layers import LAYERS
from knn_desktop.ui.panels.legends import ClassesPanel, ValuesPanel
from knn_desktop.ui.panels.settings import SettingsPanel
from knn_desktop.ui.panels.vote import VotePanel
from knn_desktop.ui.widgets.controls import check_box
from knn_desktop.ui.widgets.labels import heading, plain_label
from knn_desktop.ui.widgets.layouts import vbox


class LayersPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.boxes = {
            name: check_box(layer.label, layer.tip, lambda on, name=name: show_layer(document, name, on))
            for name, layer in LAYERS.items()
        }
        self.heading = heading("Show")
        vbox(self.heading, *self.boxes.values(), parent=self, spacing=4)
        document.changed.connect(self._refresh)
        document.analysis.fit_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        fitted = self._document.analysis.fitted
        for name, box in self.boxes.items():
            box.setChecked(getattr(self._document.project.layers, name))
            if fitted is not None:
                box.setVisible(LAYERS[name].applies(fitted.projection))
        self.heading.setVisible(any(box.isVisibleTo(self) for box in self.boxes.values()))


def show_layer(document: Document, name: str, on: bool) -> None:
    document.show(layers=replace(document.project.layers, **{name: on}))


NO_TARGET = "No target: there are distances and neighbors, but nothing is predicted."


class LeftSide(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.classes, self.values = ClassesPanel(document), ValuesPanel(document)
        self.layers = LayersPanel(document)
        self._neither = plain_label(NO_TARGET, muted=True, wraps=True)
        self._neither.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._legends = QStackedWidget()
        for legend in (self.classes, self.values, self._neither):
            self._legends.addWidget(legend)
        self._legends.setMaximumHeight(330)
        self.legend_and_layers = QWidget()
        parts = (self._legends, 100), self.layers, (None, 1)
        self._column = vbox(*parts, parent=self.legend_and_layers, margins=(10, 8, 6, 8), spacing=14)
        self._whole = vbox(self.legend_and_layers, parent=self, spacing=0)
        document.data_changed.connect(self._refresh)
        self._refresh()

    def show_above(self, text: QWidget, shown: bool) -> None:
        if self._whole.indexOf(text) < 0:
            self._whole.insertWidget(0, text, 1)
        text.setVisible(shown)
        self._lay_out(side_by_side=shown)
        self._whole.activate()  # so that the splitter knows the new least width

    def _lay_out(self, side_by_side: bool) -> None:
        """Puts the legend above the layers, or beside them, which leaves room for an example's text."""
        directions, policies = QVBoxLayout.Direction, QSizePolicy.Policy
        self._column.setDirection(directions.LeftToRight if side_by_side else directions.TopToBottom)
        self._column.setAlignment(self.layers, Qt.AlignmentFlag.AlignTop)
        self._legends.setSizePolicy(
            policies.Preferred, policies.Ignored if side_by_side else policies.Preferred
        )
        self._legends.setMinimumHeight(8 * self.fontMetrics().height() if side_by_side else 0)
        self._column.activate()

    def _refresh(self) -> None:
        data = self._document.data
        legend = self.classes if data.has_classes else self.values if data.has_values else self._neither
        self._legends.setCurrentWidget(legend)


class RightSide(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.settings, self.vote = SettingsPanel(document), VotePanel(document)
        self._question = plain_label("What will the probe's answer be? Press H to see it.", wraps=True)
        self._question.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._question.hide()
        parts = self.settings, (self.vote, 1), (self._question, 1)
        vbox(*parts, parent=self, margins=(6, 8, 10, 8), spacing=18)

    def hide_answer(self, hides: bool) -> None:
        self.vote.setVisible(not hides)
        self._question.setVisible(hides)
