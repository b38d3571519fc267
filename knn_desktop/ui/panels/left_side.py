"""The legend that suits the target, above the layers."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QVBoxLayout, QWidget

from knn_desktop.document.document import Document
from knn_desktop.ui.labels import plain_label
from knn_desktop.ui.panels.classes import ClassesPanel
from knn_desktop.ui.panels.layers import LayersPanel
from knn_desktop.ui.panels.values import ValuesPanel


class LeftSide(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.classes, self.values, self.layers = (
            ClassesPanel(document),
            ValuesPanel(document),
            LayersPanel(document),
        )
        self._neither = plain_label(
            "No target: the probe shows neighbors, and nothing is predicted.", True, True
        )
        self._neither.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._legends = QStackedWidget()
        for legend in (self.classes, self.values, self._neither):
            self._legends.addWidget(legend)
        self._legends.setMaximumHeight(330)
        self._column = column = QVBoxLayout(self)
        column.setContentsMargins(10, 8, 6, 8)
        column.setSpacing(14)
        column.addWidget(self._legends, 100)
        column.addWidget(self.layers)
        column.addStretch(1)
        document.data_changed.connect(self._refresh)
        self._refresh()

    def lay_out(self, side_by_side: bool) -> None:
        """Side by side, it is no taller than its layers, which leaves room above it."""
        directions, policies = QVBoxLayout.Direction, QSizePolicy.Policy
        self._column.setDirection(directions.LeftToRight if side_by_side else directions.TopToBottom)
        self._column.setAlignment(self.layers, Qt.AlignmentFlag.AlignTop)
        self._legends.setSizePolicy(
            policies.Preferred, policies.Ignored if side_by_side else policies.Preferred
        )
        self._legends.setMinimumHeight(8 * self.fontMetrics().height() * side_by_side)
        self._column.activate()

    def _refresh(self) -> None:
        data = self._document.data
        legend = self.classes if data.has_classes else self.values if data.has_values else self._neither
        self._legends.setCurrentWidget(legend)
