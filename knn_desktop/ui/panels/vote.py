"""The vote at the probe, or for the selected row: as a sentence, as bars and as a list."""

from PySide6.QtCore import QEvent, QModelIndex, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QFocusEvent, QPainter, QPaintEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from knn_desktop.document.document import NO_ROWS, Document
from knn_desktop.engine.knn.explanation import Explanation
from knn_desktop.figures.layers.rows import MOST_NAMED
from knn_desktop.figures.scene import FittedProject
from knn_desktop.reports.sentences import vote_remark, vote_sentence
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.controls import check_box
from knn_desktop.ui.widgets.labels import OneLine, Paragraph, describe
from knn_desktop.ui.widgets.layouts import hbox, vbox
from knn_desktop.ui.widgets.painting import symbol_pixmap

ROW, TARGET, DISTANCE, VOTE = range(4)
PAGE = 30
"""Lines are filled a page at a time as the user scrolls, since a vote can have a million."""
LONGEST_NAME = 10
MOST_BARS = 4


class NeighborList(QTableView):
    """Its cells are Qt's own items: asking a Python model for each would take much of a frame."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._vote = Explanation()
        self._fitted: FittedProject | None = None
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

    def show_vote(self, vote: Explanation, fitted: FittedProject | None) -> None:
        self._vote, self._fitted = vote, fitted
        self.selectionModel().clear()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        if fitted is not None:
            data = fitted.projection.model.data
            heading = "value" if data.has_values else "class" if data.has_classes else ""
            self.lines.setHeaderData(TARGET, Qt.Orientation.Horizontal, heading)
        self._fill(0, max(PAGE, self.viewport().height() // self.verticalHeader().defaultSectionSize() + 2))
        # A number cut short could lose its exponent.
        lines = range(self.lines.rowCount() if fitted else 0)
        widest_row = str(max(len(fitted.projection.x) if fitted else 0, 100))
        for col, usual in ((ROW, widest_row), (DISTANCE, "distance"), (VOTE, "0.0000")):
            texts = usual, max((self._cell(line, col).text() for line in lines), key=len, default="")
            self.setColumnWidth(col, max(map(self.fontMetrics().horizontalAdvance, texts)) + 14)

    def _fill_more(self, position: int) -> None:
        if position and position == self.verticalScrollBar().maximum():
            self._fill(self.lines.rowCount(), self.lines.rowCount() + PAGE)

    def _fill(self, start: int, stop: int) -> None:
        vote, fitted = self._vote, self._fitted
        stop = min(stop, len(vote))
        self.lines.setRowCount(stop)
        if fitted is None:
            return
        data, palette = fitted.projection.model.data, fitted.palette
        target = data.target_column
        for line in range(start, stop):
            row = int(vote.rows[line])
            label = "" if target is None else target.spell(target.values[row])
            name = data.row_name(row)[:LONGEST_NAME] if len(data) <= MOST_NAMED else str(row + 1)
            for col, text in enumerate(
                (name, label, f"{vote.distances[line]:#.4g}".rstrip("."), f"{vote.votes[line]:.3g}")
            ):
                self._cell(line, col).setText(text)
            symbol = symbol_pixmap(palette.symbols[palette.of_rows[row]], self)
            self._cell(line, TARGET).setData(symbol, Qt.ItemDataRole.DecorationRole)

    def _cell(self, line: int, col: int) -> QStandardItem:
        if (cell := self.lines.item(line, col)) is None:
            self.lines.setItem(line, col, cell := QStandardItem())
            if col != TARGET:
                cell.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        return cell

    def _light(self, index: QModelIndex) -> None:
        if self._fitted is not None and 0 <= index.row() < len(self._vote):
            self._document.set_highlight(
                self._fitted.projection.model.data.ids[self._vote.rows[[index.row()]]]
            )

    def _unlight(self) -> None:
        self._document.set_highlight(NO_ROWS)

    def leaveEvent(self, event: QEvent) -> None:
        self._unlight()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._unlight()
        self.clearSelection()
        super().focusOutEvent(event)


class VoteBars(QWidget):
    """Each class's share of the vote. Its height stays, so that the list under it does not jump."""

    def __init__(self) -> None:
        super().__init__()
        self.shares: list[tuple[str, str, float]] = []
        """Name, color and share."""
        self.setAccessibleName("Shares of the vote")

    def show_shares(self, shares: list[tuple[str, str, float]], classes: int) -> None:
        self.setFixedHeight(min(classes, MOST_BARS) * (self.fontMetrics().height() + 4))
        if shares != self.shares:
            self.shares = shares
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, colors = self.fontMetrics(), theme.current()
        line, names, figures = metrics.height() + 4, self.width() * 0.3, metrics.horizontalAdvance(" 100%")
        middle = Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            for index, (name, color, share) in enumerate(self.shares[:MOST_BARS]):
                row = QRectF(0, index * line, self.width(), line)
                painter.drawText(
                    row, middle, metrics.elidedText(name, Qt.TextElideMode.ElideRight, int(names) - 6)
                )
                painter.drawText(row, middle | Qt.AlignmentFlag.AlignRight, f"{share:.0%}")
                track = row.adjusted(names, 4, -figures - 2, -4)
                painter.fillRect(track, theme.translucent(colors.rule, 0.5))
                track.setWidth(track.width() * share)
                painter.fillRect(track, QColor(color))


class VotePanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.title, self.sentence, self.remark = OneLine(bold=True), Paragraph(2), Paragraph(2, muted=True)
        self.pinned = check_box("Pinned", "Keep the probe in place; otherwise it follows the pointer")
        self.bars, self.neighbors = VoteBars(), NeighborList(document)
        top = hbox((self.title, 1), self.pinned)
        vbox(top, self.sentence, self.bars, self.remark, (self.neighbors, 1), parent=self, spacing=4)
        self.pinned.clicked.connect(lambda on: pin_probe(document, on))
        document.changed.connect(lambda: self.pinned.setChecked(document.project.pinned))
        document.analysis.vote_changed.connect(self._refresh)
        self.pinned.setChecked(document.project.pinned)
        self._refresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            QTimer.singleShot(0, self, self._refresh)  # once the parts have the new font too

    def _refresh(self) -> None:
        analysis = self._document.analysis
        fitted, case = analysis.fitted_for_vote, analysis.case
        vote = (case.vote if case else analysis.vote) or Explanation()
        self.neighbors.show_vote(vote, fitted)
        if fitted is None:
            self.sentence.setText("")
            self.remark.setText("")
            self.bars.show_shares([], len(self.bars.shares))
            return
        projection, whole = fitted.projection, sum(vote.totals.values())
        model = projection.model if case else projection.map_model
        self.pinned.setVisible(projection.has_map)
        if case:
            self.title.setText(f"{case.title}, all {len(model.data.attributes)} attributes")
        elif not projection.has_map:
            self.title.setText("Vote")
        else:
            self.title.setText("Probe" if projection.is_whole else "Probe, on the two axes")
        if len(vote):
            self.sentence.setText(vote_sentence(vote, model))
        elif case:
            self.sentence.setText("This row shares no known attribute with another, so it has no neighbors.")
        elif not len(model.voting_rows):
            self.sentence.setText("There are no rows to vote yet.")
        else:
            self.sentence.setText(
                f"{'Point at the canvas' if projection.has_map else 'Click a row'} to see the vote."
            )
        self.remark.setText(vote_remark(vote, model) if len(vote) else "")
        shares = [(name, fitted.styles[name].color, total / whole) for name, total in vote.totals.items()]
        self.bars.show_shares(shares, len(model.classes))


def pin_probe(document: Document, pinned: bool) -> None:
    """Pins the probe where it is or, if it is nowhere, in the middle of the view; or unpins it."""
    probe, view = document.project.probe, document.project.view
    if pinned and probe is None and view is not None:
        probe = sum(view.x) / 2, sum(view.y) / 2
    document.show(probe=probe if pinned else None, pinned=pinned)
