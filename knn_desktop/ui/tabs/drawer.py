"""The tabs, which open beside the canvas, under it or in its place. Each is built when first opened."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QActionGroup, QFontMetrics, QShowEvent
from PySide6.QtWidgets import QApplication, QSplitter, QStackedWidget, QWidget

from knn_desktop.document.derived.value import REST_MS
from knn_desktop.document.document import Document
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.controls import action, action_button
from knn_desktop.ui.widgets.labels import OneLine
from knn_desktop.ui.widgets.layouts import Entry, hbox, vbox

PAGE = QSize(500, 260)
"""The least that a page is given: its width beside the canvas, and its height under it."""
PAGE_SHARE = 0.42
SLIDE_LINES, LARGEST_TYPE = 40, 1.6
"""A slide's type grows until so many lines fill its height, and at most by this factor."""
ENLARGED = "#pages *, RowList, RowList *"
ACROSS, UPRIGHT = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


class Pages(QStackedWidget):
    def minimumSizeHint(self) -> QSize:
        """Returns the open page's. Qt would return the largest of all."""
        page = self.currentWidget()
        return page.minimumSizeHint().grownBy(self.contentsMargins()) if page else QSize()


class Drawer(QWidget):
    """Pages should work only while they are visible, and catch up in `showEvent`.

    A page's own splitters turn upright when it opens beside the canvas.
    """

    def __init__(self, pictures: QWidget, plot_size: Callable[[QSize], float]) -> None:
        """`plot_size` tells how large the data would be drawn if `pictures` had a given size."""
        super().__init__()
        self.tabs: dict[str, QAction] = {}
        self._pictures, self._plot_size = pictures, plot_size
        self._shows_slides = False
        self._builders: dict[str, Callable[[], QWidget]] = {}
        self._built: dict[str, QWidget] = {}
        self._group = QActionGroup(self)
        # Given to the constructor, the policy is ignored.
        self._group.setExclusionPolicy(QActionGroup.ExclusionPolicy.ExclusiveOptional)
        self.pages = Pages()
        self.pages.setObjectName("pages")
        self._splitter = QSplitter(UPRIGHT, childrenCollapsible=False, handleWidth=1)
        self._splitter.addWidget(pictures)
        self._splitter.addWidget(self.pages)
        self._splitter.setMinimumHeight(PAGE.height())  # or a tall page would make the window grow
        self._splitter.installEventFilter(self)
        self.pages.hide()
        self.fill = action(
            self, "Fill the &Window with the Tab", self._place, "Ctrl+M", tip="Give the tab the canvas's room"
        )
        self.fill.setCheckable(True)
        self.fill.setIcon(theme.icon("arrow-expand"))
        self.fill.setEnabled(False)
        self._fill_button = action_button(self.fill)
        policy = self._fill_button.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self._fill_button.setSizePolicy(policy)
        self._fill_button.hide()
        self.strip = QWidget()
        self._buttons = hbox(None, self._fill_button, parent=self.strip, margins=(8, 0, 8, 4), spacing=0)
        vbox((self._splitter, 1), self.strip, parent=self, spacing=0)

    @property
    def is_beside(self) -> bool:
        return self._splitter.orientation() == ACROSS

    def add(self, title: str, tip: str, build: Callable[[], QWidget]) -> None:
        self._builders[title] = build
        tab = self.tabs[title] = action(self, title, self._follow_tabs, f"Ctrl+{len(self.tabs) + 1}", tip=tip)
        tab.setCheckable(True)
        self._group.addAction(tab)
        button = action_button(tab)
        button.setObjectName("tab")
        self._buttons.insertWidget(len(self.tabs) - 1, button)

    def open(self, title: str) -> QWidget:
        if title not in self._built:
            self._built[title] = self._builders[title]()
            self.pages.addWidget(self._built[title])
        self.tabs[title].setChecked(True)
        self.pages.setCurrentWidget(self._built[title])
        self._place()
        return self._built[title]

    def show_as_slides(self, is_on: bool) -> None:
        """Sets whether a page that fills the window has type to suit it, as a lesson's small tables need."""
        self._shows_slides = is_on
        self._size_type()

    def _size_type(self) -> None:
        font = QApplication.font()
        scale = min(round(self.height() / QFontMetrics(font).height() / SLIDE_LINES, 1), LARGEST_TYPE)
        is_larger = self._shows_slides and self.fill.isChecked() and scale > 1.1
        # Under the theme's style sheet, a font set on a widget does not reach its children.
        sheet = f"{ENLARGED} {{ font-size: {font.pointSizeF() * scale:.1f}pt }}" if is_larger else ""
        if sheet != self.styleSheet():
            self.setStyleSheet(sheet)

    def fold(self) -> None:
        if tab := self._group.checkedAction():
            tab.trigger()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self.pages.isVisible():
            QTimer.singleShot(0, self, self._place)  # not in the midst of a layout
        return False

    def _follow_tabs(self) -> None:
        if tab := self._group.checkedAction():
            self.open(tab.text())
        else:
            self.fill.setChecked(False)
            self._place()

    def _place(self) -> None:
        """Shows the open page on the side that leaves the data larger."""
        is_open, was_open = self._group.checkedAction() is not None, self.pages.isVisibleTo(self)
        self.fill.setEnabled(is_open)
        self._fill_button.setVisible(is_open)
        self._pictures.setVisible(not self.fill.isChecked())
        self._size_type()
        if is_open and (page := self.pages.currentWidget()):
            room, least = self._splitter.size(), self.pages.minimumSizeHint()
            width = max(PAGE.width(), round(PAGE_SHARE * room.width()), least.width())
            height = max(PAGE.height(), round(PAGE_SHARE * room.height()), least.height())
            left, top = room - QSize(width, 0), room - QSize(0, height)
            fits = left.width() >= self._pictures.minimumSizeHint().width()
            is_beside = fits and self._plot_size(left) > self._plot_size(top)
            for splitter in page.findChildren(QSplitter, options=Qt.FindChildOption.FindDirectChildrenOnly):
                splitter.setOrientation(UPRIGHT if is_beside and not self.fill.isChecked() else ACROSS)
            # A size that the user has dragged stays until the page changes sides.
            if not was_open or is_beside != self.is_beside or (is_beside and self.pages.width() < width):
                self._splitter.setOrientation(ACROSS if is_beside else UPRIGHT)
                self.pages.show()
                self._splitter.setSizes(
                    [left.width(), width] if is_beside else [max(top.height(), 1), height]
                )
        self.pages.setVisible(is_open)


class TabPage(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.rest = QTimer(self, singleShot=True, interval=REST_MS)
        self.rest.timeout.connect(self._refresh_if_seen)
        document.hiding_changed.connect(self._refresh_if_seen)

    def lay_out(self, controls: Sequence[Entry], *below: Entry) -> None:
        """Puts a line of controls over the rest. Words among them get a line of their own, to show whole."""
        words = [each for each in controls if isinstance(each, tuple) and isinstance(each[0], OneLine)]
        line = hbox(*((None, 1) if each in words else each for each in controls), spacing=4)
        vbox(line, *(each[0] for each in words), *below, parent=self, margins=(0, 2, 0, 0), spacing=3)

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
