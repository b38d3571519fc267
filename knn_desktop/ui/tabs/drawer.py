"""The tabs under the canvas. They start folded, and each is built when it is first opened."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QActionGroup, QShowEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from knn_desktop.document.derived.value import REST_MS
from knn_desktop.document.document import Document
from knn_desktop.ui.widgets.controls import action, action_button
from knn_desktop.ui.widgets.layouts import Entry, hbox, vbox

OPEN_HEIGHT = 260


class Drawer(QWidget):
    """Pages should work only while they are visible, and catch up in `showEvent`."""

    def __init__(self, above: QWidget) -> None:
        super().__init__()
        self.tabs: dict[str, QAction] = {}
        self._builders: dict[str, Callable[[], QWidget]] = {}
        self._built: dict[str, QWidget] = {}
        self._group = QActionGroup(self)
        # Given to the constructor, the policy is ignored.
        self._group.setExclusionPolicy(QActionGroup.ExclusionPolicy.ExclusiveOptional)
        self.pages = QStackedWidget()
        self._splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._splitter.addWidget(above)
        self._splitter.addWidget(self.pages)
        self._splitter.setStretchFactor(0, 1)
        self.pages.hide()
        self._buttons = hbox(None, spacing=2)
        vbox((self._splitter, 1), self._buttons, parent=self, spacing=3)

    def add(self, title: str, tip: str, build: Callable[[], QWidget]) -> None:
        self._builders[title] = build
        tab = self.tabs[title] = action(self, title, self._follow_tabs, f"Ctrl+{len(self.tabs) + 1}", tip=tip)
        tab.setCheckable(True)
        self._group.addAction(tab)
        button = action_button(tab)
        button.setMinimumWidth(button.sizeHint().width() + 14)
        self._buttons.insertWidget(len(self.tabs) - 1, button)

    def open(self, title: str) -> QWidget:
        if title not in self._built:
            self._built[title] = self._builders[title]()
            self.pages.addWidget(self._built[title])
        self.tabs[title].setChecked(True)
        self.pages.setCurrentWidget(self._built[title])
        if self.pages.isHidden():
            self.pages.show()
            self._splitter.setSizes([max(self._splitter.height() - OPEN_HEIGHT, 1), OPEN_HEIGHT])
        return self._built[title]

    def fold(self) -> None:
        if tab := self._group.checkedAction():
            tab.trigger()

    def _follow_tabs(self) -> None:
        if tab := self._group.checkedAction():
            self.open(tab.text())
        else:
            self.pages.hide()


class TabPage(QWidget):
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
