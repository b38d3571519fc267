"""The tabs, which open beside the canvas, under it or in its place. Each is built when first opened."""

import math
from collections.abc import Callable, Sequence
from typing import cast

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QActionGroup, QFontMetrics
from PySide6.QtWidgets import QApplication, QSplitter, QStackedWidget, QWidget

from knn_desktop.document.derived.value import REST_MS
from knn_desktop.document.document import Document
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.controls import LazyView, action, action_button
from knn_desktop.ui.widgets.labels import OneLine
from knn_desktop.ui.widgets.layouts import Entry, hbox, vbox
from knn_desktop.ui.widgets.table_view import TableView

PAGE = QSize(500, 260)
"""The least that a page is given: its width beside the canvas, and its height under it."""
PAGE_SHARE = 0.42
SLIDE_LINES, LARGEST_TYPE = 40, 1.6
"""A slide's type grows until so many lines fill its height, and at most by this factor."""
LARGEST_TABLE_TYPE = 1.75
"""A page of tables has as large a type in them as lets them show whole, up to this multiple of the rest."""
CONTROL_LINES, WORKING_LINES = 5, 3.5
"""About the height that such a page needs for its controls, and for the words over a second table."""
TABLES = "#pages QTableView, #pages QHeaderView, RowList QTableView, RowList QHeaderView"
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

    placed = Signal()

    def __init__(self, pictures: QWidget, plot_size: Callable[[QSize], float]) -> None:
        """`plot_size` tells how large the data would be drawn if `pictures` had a given size."""
        super().__init__()
        self.tabs: dict[str, QAction] = {}
        self._pictures, self._plot_size = pictures, plot_size
        self._shows_slides = False
        self._sizing = QTimer(self, singleShot=True)
        self._sizing.timeout.connect(self._size_type)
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
            for table in self._built[title].findChildren(TableView):
                table.refilled.connect(self._size_type_soon)
            self._built[title].installEventFilter(self)
        self.tabs[title].setChecked(True)
        self.pages.setCurrentWidget(self._built[title])
        self._place()
        return self._built[title]

    def show_as_slides(self, is_on: bool) -> None:
        """Sets whether the open page has type to suit the window, as a lesson's small tables need."""
        self._shows_slides = is_on
        self._size_type()

    def _size_type_soon(self) -> None:
        if self._shows_slides:
            self._sizing.start()

    def _size_type(self) -> None:
        font, sheet = QApplication.font(), ""
        is_slide = self._shows_slides and self.fill.isChecked()
        line = QFontMetrics(font).height()
        scale = min(max(round(self.height() / line / SLIDE_LINES, 1), 1), LARGEST_TYPE)
        if self._shows_slides and not is_slide and (factor := min(scale, self._spare_width())) > 1.1:
            sheet = f"{TABLES} {{ font-size: {font.pointSizeF() * factor:.1f}pt }}"
        elif is_slide:
            in_tables = scale
            if isinstance(page := self.pages.currentWidget(), TabPage):
                in_tables = self._fit_tables(page, scale)
            # Under the theme's style sheet, a font set on a widget does not reach its children.
            for parts, factor in (("#pages *", scale), (TABLES, in_tables)):
                sheet += f"{parts} {{ font-size: {font.pointSizeF() * factor:.1f}pt }}"
            sheet += f"QTableView::item {{ padding: 0 {round(line * (in_tables - 1) / 4)}px }}"
        if sheet != self.styleSheet():
            self.setStyleSheet(sheet)
        for table in self.findChildren(TableView):
            table.show_as_slide(is_slide)

    def _spare_width(self) -> float:
        """Returns the scale at which the first of the tables on show would fill its width."""
        metrics, tables = QFontMetrics(QApplication.font()), self.findChildren(TableView)
        scales = (t.width() / max(t.size_of_text(metrics).width(), 1) for t in tables if t.isVisibleTo(self))
        return math.floor(9 * min(scales, default=1)) / 10

    def _fit_tables(self, page: QWidget, scale: float) -> float:
        """Sets the page's tables side by side or upright, and returns the scale at which they then fit.

        `scale` is that of the other type.
        """
        metrics = QFontMetrics(QApplication.font())
        shown = [each for each in self.findChildren(TableView) if each.isVisibleTo(self)]
        tables = [each for each in shown if page.isAncestorOf(each)]
        own = [each.size_of_text(metrics) for each in tables]
        above = [each.size_of_text(metrics) for each in shown if not page.isAncestorOf(each)]
        words = WORKING_LINES * metrics.height() * scale if len(own) > 1 else 0
        width = 0.91 * self.width()
        height = self.height() - (CONTROL_LINES * metrics.height() * scale + words)
        height -= self.strip.height() if self.strip.isVisibleTo(self) else 0
        in_one_row = QSize(sum(each.width() for each in own), max((each.height() for each in own), default=0))

        def scale_of(stack: list[QSize]) -> float:
            widest, tall = max((each.width() for each in stack), default=1), sum(e.height() for e in stack)
            return min(width / max(widest, 1), height / max(tall, 1), LARGEST_TABLE_TYPE * scale)

        across, upright = scale_of([*above, in_one_row]), scale_of([*above, *own])
        found = max(math.floor(10 * max(across, upright)) / 10, 1)
        splitter = page.findChild(QSplitter, options=Qt.FindChildOption.FindDirectChildrenOnly)
        if splitter is not None and len(own) == 2 and not any(each.isEmpty() for each in own):
            is_upright = upright >= max(across, 1)
            splitter.setOrientation(UPRIGHT if is_upright else ACROSS)
            in_order = own if cast(QWidget, splitter.widget(0)).isAncestorOf(tables[0]) else own[::-1]
            first, second = (found * (each.height() if is_upright else each.width()) for each in in_order)
            whole = splitter.height() if is_upright else splitter.width()
            size = round(whole * first / (first + second + (words if is_upright else 0)))
            splitter.setSizes([size, whole - size])
        return found

    def fold(self) -> None:
        if tab := self._group.checkedAction():
            tab.trigger()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and watched is not self._splitter:
            self._size_type_soon()
        elif event.type() == QEvent.Type.Resize and self.pages.isVisible():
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
        self._size_type()
        self.placed.emit()


class TabPage(LazyView):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.rest = QTimer(self, singleShot=True, interval=REST_MS)
        self.rest.timeout.connect(super().follow)
        document.hiding_changed.connect(super().follow)

    def lay_out(self, controls: Sequence[Entry], *below: Entry) -> None:
        """Puts a line of controls over the rest. Words among them get a line of their own, to show whole."""
        words = [each for each in controls if isinstance(each, tuple) and isinstance(each[0], OneLine)]
        line = hbox(*((None, 1) if each in words else each for each in controls), spacing=4)
        vbox(line, *(each[0] for each in words), *below, parent=self, margins=(0, 2, 0, 0), spacing=3)

    def follow(self) -> None:
        self.follow_at_rest() if self._document.in_gesture else super().follow()

    def follow_at_rest(self) -> None:
        if self.isVisible():
            self.rest.start()
