"""Views of a TableModel: compact, edited by typing and copied with Ctrl+C; and one of plain rows of text."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QModelIndex, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QAction,
    QColor,
    QFocusEvent,
    QFontMetrics,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import (
    QComboBox,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from knn_desktop.files.tables.write import as_tab_separated
from knn_desktop.reports.text_tables import Rows
from knn_desktop.ui.widgets.controls import action
from knn_desktop.ui.widgets.labels import describe, plain_tip
from knn_desktop.ui.widgets.table_model import EDITABLE, Index, Role, TableModel

Key, Keys, Trigger = Qt.Key, QKeySequence.StandardKey, QTableView.EditTrigger
ERASING = (Key.Key_Delete, Key.Key_Backspace)
MEASURED_COLUMNS, MEASURED_LINES = 60, 25
WIDEST = 210
Sorting = tuple[int, bool] | None
"""The column that the lines are sorted by, and whether they descend."""
SLIDE_PADDING, SLIDE_LEADING = 2.5, 1.5
"""On a slide, a column grows by at most so many lines' heights, and a line by at most this factor."""


class Editors(QStyledItemDelegate):
    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        cells = index.model()
        assert isinstance(cells, TableModel)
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
        self.closeEditor.emit(box, QStyledItemDelegate.EndEditHint.SubmitModelCache)  # as Enter does


class TableHeader(QHeaderView):
    def paintEvent(self, event: QPaintEvent) -> None:
        """Holds the GIL while painting, as the table does."""
        super().paintEvent(event)


class TableView(QTableView):
    refilled = Signal()

    def __init__(self, cells: TableModel, name: str, tip: str, numbered: bool = False) -> None:
        super().__init__()
        self.cells, self._type_size = cells, self.font().pointSizeF()
        self.is_on_slide = False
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

    def sort_with(self, sort: Callable[[int], None]) -> QAction:
        """Has a click on a heading call `sort`. Returns an action that does so for the current column."""
        headings = self.horizontalHeader()
        headings.setSectionsClickable(True)
        headings.sectionClicked.connect(sort)
        return action(self, "Sort by This Column", lambda: sort(max(self.currentIndex().column(), 0)))

    def show_sorting(self, sorting: Sorting) -> None:
        col, descends = sorting or (-1, False)
        order = Qt.SortOrder.DescendingOrder if descends else Qt.SortOrder.AscendingOrder
        self.horizontalHeader().setSortIndicator(col, order)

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
        self.refilled.emit()

    def go_to(self, line: int, col: int, scrolls: bool = True) -> None:
        self.setAutoScroll(scrolls)
        self.setCurrentIndex(self.cells.index(line, col))
        self.setAutoScroll(True)

    def fit_columns(self, margin: int = 14, widest: int = WIDEST) -> None:
        scale = self.font().pointSizeF() / QGuiApplication.font().pointSizeF()  # over 1 on a slide
        for col, width in enumerate(self.text_widths(self.fontMetrics(), round(margin * scale))):
            self.setColumnWidth(col, min(width, round(widest * scale)))
        self._spread()

    def text_widths(self, metrics: QFontMetrics, margin: int = 14) -> list[int]:
        """Returns the width that each of the first columns needs for its heading and its first cells."""
        cells, measure, widths = self.cells, metrics.horizontalAdvance, []
        symbol, padding = max(22, metrics.height()), max(12, round(0.7 * metrics.height()))
        for col in range(min(cells.shape[1], MEASURED_COLUMNS)):
            texts = (
                measure(cells.display(line, col)[:80]) + (symbol if cells.symbol(line, col) else 0) + padding
                for line in range(min(cells.shape[0], MEASURED_LINES))
            )
            widths.append(max([*texts, measure(cells.heading(col)) + margin]))
        return widths

    def size_of_text(self, metrics: QFontMetrics) -> QSize:
        """Returns the size that its first lines and their headings need in that font."""
        lines, measure = range(min(self.cells.shape[0], MEASURED_LINES)), metrics.horizontalAdvance
        names = [] if self.verticalHeader().isHidden() else [*map(self.cells.line_name, lines)]
        width = sum(self.text_widths(metrics, metrics.height()))
        width += max((measure(name) + 12 for name in names), default=0)
        return QSize(width, (len(lines) + 1) * (metrics.height() + 5) + 2)

    def show_as_slide(self, is_on: bool) -> None:
        """Sets whether a small table spreads over its room."""
        if is_on != self.is_on_slide:
            self.is_on_slide = is_on
            self._follow_font()
            self.fit_columns()

    def _spread(self) -> None:
        (lines, cols), metrics, room = self.cells.shape, self.fontMetrics(), self.viewport().size()
        if not (self.is_on_slide and lines and 0 < cols <= MEASURED_COLUMNS):
            return
        needed, line = self.text_widths(metrics, metrics.height()), metrics.height() + 5
        widths = {col: width for col, width in enumerate(needed) if not self.isColumnHidden(col)}
        spare = (room.width() - sum(widths.values())) // len(widths)
        spare = min(max(spare, 0), round(SLIDE_PADDING * line))
        for col, width in widths.items():
            self.setColumnWidth(col, width + spare)
        self.verticalHeader().setDefaultSectionSize(
            min(max(room.height() // lines, line), round(SLIDE_LEADING * line))
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._spread()

    def copy(self) -> None:
        cells, cols = self.cells, range(self.cells.shape[1])
        lines = [[cells.full_text(line, place) for place in cols] for line in range(cells.shape[0])]
        QGuiApplication.clipboard().setText(as_tab_separated([[*map(cells.heading, cols)], *lines]))

    @property
    def _can_edit(self) -> bool:
        return self.cells.flags(self.currentIndex()) == EDITABLE

    def claims(self, event: QKeyEvent) -> bool:
        """Whether a key belongs to this table rather than to the window's shortcuts."""
        return event.matches(Keys.Copy) or _is_erasing(event) or (_is_typing(event) and self._can_edit)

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
        if lines := self.cells.shape[0]:  # or the names of the lines keep the width that they had
            self.verticalHeader().headerDataChanged(Qt.Orientation.Vertical, 0, lines - 1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        for col in range(min(self.cells.shape[1], MEASURED_COLUMNS)):
            self.setColumnWidth(col, round(self.columnWidth(col) * self._type_size / before))
        self._spread()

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
        elif _is_typing(event) and not is_editing and self._has_choices(self.currentIndex()):
            self._search_choices(event.text())
        else:
            super().keyPressEvent(event)

    def _has_choices(self, index: QModelIndex) -> bool:
        return index.isValid() and bool(self.cells.choices(index.row(), index.column()))

    def _search_choices(self, letter: str) -> None:
        """Starts a search in the cell's open list. A closed one would take each letter as a whole choice."""
        self.edit(self.currentIndex())
        if isinstance(box := self.indexWidget(self.currentIndex()), QComboBox):
            QTimer.singleShot(0, box, lambda: box.view().keyboardSearch(letter.strip()))

    def _offer_choices(self, index: QModelIndex) -> None:
        if self.state() != QTableView.State.EditingState and self._has_choices(index):
            self.edit(index)


def next_sorting(now: Sorting, col: int, starts_high: bool = False) -> Sorting:
    """Returns what a click on a heading leads to: one way, then the other, then the rows' own order."""
    if now is None or now[0] != col:
        return col, starts_high
    return (col, not starts_high) if now[1] == starts_high else None


def _has_command_key(event: QKeyEvent) -> bool:
    """Whether Control or Alt is held. Both together are AltGr, which types."""
    held = event.modifiers()
    return bool(held & Qt.KeyboardModifier.ControlModifier) != bool(held & Qt.KeyboardModifier.AltModifier)


def _is_typing(event: QKeyEvent) -> bool:
    return bool(event.text()) and event.text().isprintable() and not _has_command_key(event)


def _is_erasing(event: QKeyEvent) -> bool:
    return event.key() in ERASING and not _has_command_key(event)


Shade = Callable[[int, int], QColor | None]
MEASURED_ROWS = 60
MARGIN = 12
FEW_COLUMNS, NARROW = 5, 6
"""With more columns, those of numbers are this many characters wide, and their headings are cut short."""


class TextModel(TableModel):
    """The first row is the header. The first `names` columns are text, and the others numbers."""

    rows: Sequence[tuple[str, ...]] = ((),)
    names = 1
    shade: Shade | None = None

    def text(self, line: int, col: int) -> str:
        return self.rows[line + 1][col]

    def heading(self, col: int) -> str:
        return self.rows[0][col]

    display_heading = heading

    def tip(self, line: int, col: int) -> str:
        return "" if self.is_number(col) else self.text(line, col)

    def is_number(self, col: int) -> bool:
        return col >= self.names

    def background(self, line: int, col: int) -> QColor | None:
        return self.shade(line, col) if self.shade else None


class TextTable(TableView):
    chosen = Signal(int, int)
    """A cell's row, not counting the header, and its column: on a click, Enter or Space."""

    def __init__(self, name: str, tip: str) -> None:
        self.lines, self._widest = TextModel(), 0
        super().__init__(self.lines, name, tip)
        self.setShowGrid(False)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addAction(action(self, "Copy Table", self.copy))
        self.clicked.connect(lambda index: self.chosen.emit(index.row(), index.column()))

    def show_rows(self, rows: Rows, names: int = 1, shade: Shade | None = None, widest: int = 22) -> None:
        """Shows the rows, and keeps the current cell if only numbers change. `widest` is in characters."""
        lines = self.lines
        is_new = rows[0] != lines.rows[0] or len(rows) != len(lines.rows)
        if is_new:
            self.selectionModel().clear()
        with self.changing(len(rows) - 1, len(rows[0]), is_new):
            lines.rows, lines.names, lines.shade, self._widest = rows, names, shade, widest
        self._follow_font()

    def _follow_font(self) -> None:
        rows, names, metrics = self.lines.rows, self.lines.names, self.fontMetrics()
        self.verticalHeader().setDefaultSectionSize(metrics.height() + 6)
        for col in range(len(rows[0])):
            width = max(metrics.horizontalAdvance(row[col]) for row in rows[:MEASURED_ROWS])
            letters = NARROW if col >= names and len(rows[0]) > FEW_COLUMNS else self._widest
            self.setColumnWidth(col, min(width, letters * metrics.averageCharWidth()) + MARGIN)
        # A long first heading gives way before a number does.
        excess = self.horizontalHeader().length() - self.viewport().width()
        if excess > 0 and len(rows) > 1:
            least = max(metrics.horizontalAdvance(row[0]) for row in rows[1:MEASURED_ROWS]) + MARGIN
            self.setColumnWidth(0, max(self.columnWidth(0) - excess, min(least, self.columnWidth(0))))
        self._spread()

    def fit_columns(self, margin: int = 14, widest: int = WIDEST) -> None:
        self._follow_font()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._follow_font()

    def claims(self, event: QKeyEvent) -> bool:
        return event.matches(QKeySequence.StandardKey.Copy)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index = self.currentIndex()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and index.isValid():
            self.chosen.emit(index.row(), index.column())
        else:
            super().keyPressEvent(event)
