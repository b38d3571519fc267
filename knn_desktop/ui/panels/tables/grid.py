"""The view of Cells: compact, edited by typing, and copied with Ctrl+C."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QModelIndex, Qt, QTimer
from PySide6.QtGui import QFocusEvent, QGuiApplication, QKeyEvent, QKeySequence, QPaintEvent
from PySide6.QtWidgets import (
    QComboBox,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from knn_desktop.files.writing import as_tab_separated
from knn_desktop.ui.labels import describe, plain_tip
from knn_desktop.ui.panels.tables.cells import EDITABLE, Cells, Index, Role

Key, Keys, Trigger = Qt.Key, QKeySequence.StandardKey, QTableView.EditTrigger
ERASING = (Key.Key_Delete, Key.Key_Backspace)
MEASURED_COLUMNS, MEASURED_LINES = 60, 25
WIDEST = 210


class Editors(QStyledItemDelegate):
    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        cells = index.model()
        assert isinstance(cells, Cells)
        choices = cells.choices(index.row(), index.column())
        if not choices:
            return super().createEditor(parent, option, index)
        box = QComboBox(parent)
        for item, (label, tip) in enumerate(choices):
            box.addItem(label)
            box.setItemData(item, plain_tip(tip), Role.ToolTipRole)
        box.activated.connect(lambda: self._finish(box))
        QTimer.singleShot(0, box, box.showPopup)
        return box

    def _finish(self, box: QComboBox) -> None:
        self.commitData.emit(box)
        self.closeEditor.emit(box)


class TableHeader(QHeaderView):
    def paintEvent(self, event: QPaintEvent) -> None:
        """Holds the GIL while painting, as the table does."""
        super().paintEvent(event)


class Grid(QTableView):
    def __init__(self, cells: Cells, name: str, tip: str, numbered: bool = False) -> None:
        super().__init__()
        self.cells, self._type_size = cells, self.font().pointSizeF()
        self.is_restoring = False
        """Whether the current cell is being put back after a change, not moved by the user."""
        cells.setParent(self)
        self.setHorizontalHeader(TableHeader(Qt.Orientation.Horizontal, self))
        self.setVerticalHeader(TableHeader(Qt.Orientation.Vertical, self))
        self.setModel(cells)
        self.setItemDelegate(Editors(self))
        describe(self, name, tip)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setEditTriggers(Trigger.DoubleClicked | Trigger.EditKeyPressed | Trigger.AnyKeyPressed)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        lines, headings = self.verticalHeader(), self.horizontalHeader()
        lines.setVisible(numbered)
        lines.setMinimumSectionSize(8)
        lines.setSectionResizeMode(lines.ResizeMode.Fixed)
        for header in (lines, headings):
            header.setHighlightSections(False)
            header.setSectionsClickable(False)
        headings.setTextElideMode(Qt.TextElideMode.ElideRight)
        self._follow_font()
        self.clicked.connect(self._offer_choices)

    @contextmanager
    def changing(self, lines: int, cols: int, moves_lines: bool = False) -> Iterator[None]:
        """Wraps a change to the model. Keeps the current cell and, unless lines move, an open editor."""
        cells, current = self.cells, self.currentIndex()
        if moves_lines or (lines, cols) != cells.shape:
            cells.beginResetModel()
            yield
            cells.shape = lines, cols
            cells.endResetModel()
            if current.isValid():
                self.is_restoring = True
                self.go_to(min(current.row(), lines - 1), min(current.column(), cols - 1), scrolls=False)
                self.is_restoring = False
        else:
            yield
        for part in (self, self.horizontalHeader(), self.verticalHeader()):
            part.viewport().update()

    def go_to(self, line: int, col: int, scrolls: bool = True) -> None:
        self.setAutoScroll(scrolls)
        self.setCurrentIndex(self.cells.index(line, col))
        self.setAutoScroll(True)

    def fit_columns(self, margin: int = 14, widest: int = WIDEST) -> None:
        cells, measure = self.cells, self.fontMetrics().horizontalAdvance
        for col in range(min(cells.shape[1], MEASURED_COLUMNS)):
            widths = [
                measure(cells.display(line, col)[:80]) + (22 if cells.symbol(line, col) else 0) + 12
                for line in range(min(cells.shape[0], MEASURED_LINES))
            ]
            self.setColumnWidth(col, min(max([*widths, measure(cells.heading(col)) + margin]), widest))

    def copy(self) -> None:
        cells, cols = self.cells, range(self.cells.shape[1])
        lines = [[cells.full_text(line, place) for place in cols] for line in range(cells.shape[0])]
        QGuiApplication.clipboard().setText(as_tab_separated([[*map(cells.heading, cols)], *lines]))

    @property
    def _can_edit(self) -> bool:
        return self.cells.flags(self.currentIndex()) == EDITABLE

    def claims(self, event: QKeyEvent) -> bool:
        """Whether a key belongs to this table rather than to the window's shortcuts."""
        is_typing = bool(event.text()) and event.text().isprintable() and not _has_command_key(event)
        return event.matches(Keys.Copy) or _is_erasing(event) or (is_typing and self._can_edit)

    def erase(self) -> None:
        if self._can_edit:
            self.cells.setData(self.currentIndex(), "")

    def event(self, event: QEvent) -> bool:
        is_offer = event.type() == QEvent.Type.ShortcutOverride
        if is_offer and isinstance(event, QKeyEvent) and self.claims(event):
            event.accept()
            return True
        return super().event(event)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._follow_font()

    def _follow_font(self) -> None:
        before, self._type_size = self._type_size, self.font().pointSizeF()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        for col in range(min(self.cells.shape[1], MEASURED_COLUMNS)):
            self.setColumnWidth(col, round(self.columnWidth(col) * self._type_size / before))

    def paintEvent(self, event: QPaintEvent) -> None:
        """Holds the GIL while painting. Otherwise each of Qt's thousand calls to the model would wait for a
        busy job to release it."""
        super().paintEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Marks Qt's move to the first cell as no choice of the user's."""
        was_restoring, self.is_restoring = self.is_restoring, True
        super().focusInEvent(event)
        self.is_restoring = was_restoring

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_editing = self.state() == QTableView.State.EditingState
        if event.matches(Keys.Copy):
            self.copy()
        elif _is_erasing(event) and not is_editing:
            self.erase()
        elif event.key() in (Key.Key_Return, Key.Key_Enter) and not is_editing:
            if self._can_edit:
                self.edit(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _offer_choices(self, index: QModelIndex) -> None:
        if self.state() != QTableView.State.EditingState and self.cells.choices(index.row(), index.column()):
            self.edit(index)


def _has_command_key(event: QKeyEvent) -> bool:
    """Whether Control or Alt is held. Both together are AltGr, which types."""
    held = event.modifiers()
    return bool(held & Qt.KeyboardModifier.ControlModifier) != bool(held & Qt.KeyboardModifier.AltModifier)


def _is_erasing(event: QKeyEvent) -> bool:
    return event.key() in ERASING and not _has_command_key(event)
