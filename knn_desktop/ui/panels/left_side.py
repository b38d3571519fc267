"""The legend that suits the target, the layers, and room above them for an example's text."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QVBoxLayout, QWidget

from knn_desktop.document.document import Document
from knn_desktop.ui.labels import plain_label
from knn_desktop.ui.panels.classes import ClassesPanel, ValuesPanel
from knn_desktop.ui.panels.layers import LayersPanel
from knn_desktop.ui.panels.layouts import vbox

NO_TARGET = "No target: the probe shows neighbors, and nothing is predicted."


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
