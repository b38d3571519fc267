"""The settings, above the vote."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from knn_desktop.document.document import Document
from knn_desktop.ui.panels.settings import SettingsPanel
from knn_desktop.ui.panels.vote import VotePanel


class RightSide(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.settings, self.vote = SettingsPanel(document), VotePanel(document)
        column = QVBoxLayout(self)
        column.setContentsMargins(6, 8, 10, 8)
        column.setSpacing(18)
        column.addWidget(self.settings)
        column.addWidget(self.vote, 1)
