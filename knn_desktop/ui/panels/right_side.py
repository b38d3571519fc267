"""The settings, above the vote."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from knn_desktop.document.document import Document
from knn_desktop.ui.labels import plain_label
from knn_desktop.ui.panels.layouts import vbox
from knn_desktop.ui.panels.settings import SettingsPanel
from knn_desktop.ui.panels.vote import VotePanel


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
