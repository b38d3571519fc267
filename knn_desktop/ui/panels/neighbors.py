"""The list of voters. Pointing at one lights it on the canvas."""

from PySide6.QtCore import QEvent, QModelIndex, Qt
from PySide6.QtGui import QFocusEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QHeaderView, QTableView

from knn_desktop.document.document import NO_ROWS, Document
from knn_desktop.engine.explanation import Explanation
from knn_desktop.figures.row_marks import MOST_NAMED
from knn_desktop.figures.scene import Subject
from knn_desktop.ui.labels import describe
from knn_desktop.ui.symbols import symbol_pixmap

ROW, TARGET, DISTANCE, VOTE = range(4)
PAGE = 30
"""Lines are filled a page at a time as the user scrolls, since a vote can have a million."""
LONGEST_NAME = 10
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class NeighborList(QTableView):
    """Its cells are Qt's own items: asking a Python model for each would take much of a frame."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._vote = Explanation()
        self._subject: Subject | None = None
        self.lines = QStandardItemModel(0, 4, self)
        self.lines.setHorizontalHeaderLabels(["row", "class", "distance", "vote"])
        self.setModel(self.lines)
        describe(self, "Neighbors", "Point at a neighbor to light it on the canvas")
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setMouseTracking(True)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSectionsClickable(False)
        header.setSectionResizeMode(TARGET, QHeaderView.ResizeMode.Stretch)
        self.entered.connect(self._light)
        self.viewportEntered.connect(self._unlight)
        self.selectionModel().currentRowChanged.connect(self._light)
        self.verticalScrollBar().valueChanged.connect(self._fill_more)

    def show_vote(self, vote: Explanation, subject: Subject | None) -> None:
        self._vote, self._subject = vote, subject
        self.selectionModel().clear()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        if subject is not None:
            data = subject.plane.whole.data
            heading = "value" if data.has_values else "class" if data.has_classes else ""
            self.lines.setHeaderData(TARGET, Qt.Orientation.Horizontal, heading)
        self._fill(0, max(PAGE, self.viewport().height() // self.verticalHeader().defaultSectionSize() + 2))
        # A number cut short could lose its exponent.
        lines = range(self.lines.rowCount() if subject else 0)
        widest_row = str(max(len(subject.plane.x) if subject else 0, 100))
        for place, usual in ((ROW, widest_row), (DISTANCE, "distance"), (VOTE, "0.0000")):
            texts = usual, max((self._cell(line, place).text() for line in lines), key=len, default="")
            self.setColumnWidth(place, max(map(self.fontMetrics().horizontalAdvance, texts)) + 14)

    def _fill_more(self, position: int) -> None:
        if position and position == self.verticalScrollBar().maximum():
            self._fill(self.lines.rowCount(), self.lines.rowCount() + PAGE)

    def _fill(self, start: int, stop: int) -> None:
        vote, subject = self._vote, self._subject
        stop = min(stop, len(vote))
        self.lines.setRowCount(stop)
        if subject is None:
            return
        data, palette = subject.plane.whole.data, subject.palette
        target = data.target_column
        for line in range(start, stop):
            row = int(vote.rows[line])
            label = "" if target is None else target.spell(target.values[row])
            name = data.row_name(row)[:LONGEST_NAME] if len(data) <= MOST_NAMED else str(row + 1)
            for place, text in enumerate(
                (name, label, f"{vote.distances[line]:#.4g}".rstrip("."), f"{vote.votes[line]:.3g}")
            ):
                self._cell(line, place).setText(text)
            symbol = symbol_pixmap(palette.symbols[palette.of_rows[row]], self)
            self._cell(line, TARGET).setData(symbol, Qt.ItemDataRole.DecorationRole)

    def _cell(self, line: int, place: int) -> QStandardItem:
        if (cell := self.lines.item(line, place)) is None:
            self.lines.setItem(line, place, cell := QStandardItem())
            if place != TARGET:
                cell.setTextAlignment(RIGHT)
        return cell

    def _light(self, index: QModelIndex) -> None:
        if self._subject is not None and 0 <= index.row() < len(self._vote):
            self._document.light_up(self._subject.plane.whole.data.ids[self._vote.rows[[index.row()]]])

    def _unlight(self) -> None:
        self._document.light_up(NO_ROWS)

    def leaveEvent(self, event: QEvent) -> None:
        self._unlight()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._unlight()
        self.clearSelection()
        super().focusOutEvent(event)
