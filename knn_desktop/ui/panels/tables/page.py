"""What the tabs share: they work only while they are seen, and never during a frame of a drag."""

from collections.abc import Sequence

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from knn_desktop.document.derived.value import REST_MS
from knn_desktop.document.document import Document
from knn_desktop.ui.panels.layouts import Entry, hbox, vbox


class Page(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.rest = QTimer(self, singleShot=True, interval=REST_MS)
        self.rest.timeout.connect(self._refresh_if_seen)
        document.hiding_changed.connect(self._refresh_if_seen)

    def lay_out(self, controls: Sequence[Entry], *below: Entry) -> None:
        """Puts a line of controls over the rest."""
        vbox(hbox(*controls, spacing=4), *below, parent=self, margins=(0, 2, 0, 0), spacing=3)

    def refresh(self) -> None:
        raise NotImplementedError

    def follow(self) -> None:
        self.follow_at_rest() if self._document.in_gesture else self._refresh_if_seen()

    def follow_at_rest(self) -> None:
        if self.isVisible():
            self.rest.start()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _refresh_if_seen(self) -> None:
        if self.isVisible():
            self.refresh()
