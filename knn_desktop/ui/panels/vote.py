"""The vote at the probe, or for the selected row: as a sentence, as bars and as a list."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QModelIndex, QRect, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QFontMetrics,
    QPainter,
    QPaintEvent,
    QStandardItem,
    QStandardItemModel,
)
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from knn_desktop.document.derived.uncertainty import VoteAssessment
from knn_desktop.document.document import NO_ROWS, Document
from knn_desktop.engine.knn.explanation import Explanation
from knn_desktop.engine.predictor import Predictor
from knn_desktop.figures.drawing import MARK_SIZE, Symbol
from knn_desktop.figures.layers.rows import class_symbol, row_label
from knn_desktop.figures.scene import FittedProject
from knn_desktop.reports.sentences import vote_remark, vote_sentence, vote_support, vote_verdict
from knn_desktop.ui.panels.probe_position import ProbePosition, pin_probe
from knn_desktop.ui.panels.ranges import AssessmentLines
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.controls import check_box, flat_button
from knn_desktop.ui.widgets.labels import OneLine, Paragraph, describe, plain_label, scaled_font
from knn_desktop.ui.widgets.layouts import hbox, vbox
from knn_desktop.ui.widgets.painting import sprite, symbol_pixmap

ROW, TARGET, DISTANCE, VOTE = range(4)
PAGE = 30
"""Lines are filled a page at a time as the user scrolls, since a vote can have a million."""
PAUSE_MS = 60
LONGEST_NAME = 10
MOST_BARS = 4
VERDICT_SCALE = 1.9
"""Of the verdict's type, against the window's."""


class NeighborList(QTableView):
    """Its cells are Qt's own items: asking a Python model for each would take much of a frame."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._vote = Explanation()
        self._fitted: FittedProject | None = None
        self._due: tuple[Explanation, FittedProject | None] | None = None
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._catch_up)
        self.lines = QStandardItemModel(0, 4, self)
        self.lines.setHorizontalHeaderLabels(["row", "class", "distance", "vote"])
        self.setModel(self.lines)
        describe(self, "Neighbors", "Point at a neighbor to light it on the canvas")
        self.setObjectName("bare")
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setMouseTracking(True)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        for col in range(self.lines.columnCount()):
            side = Qt.AlignmentFlag.AlignLeft if col == TARGET else Qt.AlignmentFlag.AlignRight
            self.lines.horizontalHeaderItem(col).setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        header.setSectionsClickable(False)
        header.setSectionResizeMode(TARGET, QHeaderView.ResizeMode.Stretch)
        self.entered.connect(self._light)
        self.viewportEntered.connect(self._unlight)
        self.selectionModel().currentRowChanged.connect(self._light)
        self.verticalScrollBar().valueChanged.connect(self._fill_more)

    def sizeHint(self) -> QSize:
        """Returns the least, so that the list yields to the notes under it before the sidebar scrolls."""
        return self.minimumSizeHint()

    def show_vote(self, vote: Explanation, fitted: FittedProject | None) -> None:
        """While a drag refits the model in every frame, the list waits for the next pause."""
        is_rushed = self._document.in_gesture and fitted is not self._fitted and self._pause.isActive()
        self._due = (vote, fitted) if is_rushed else None
        self._pause.start()
        if not is_rushed:
            self._list(vote, fitted)

    def _catch_up(self) -> None:
        if self._due:
            self._list(*self._due)

    def _list(self, vote: Explanation, fitted: FittedProject | None) -> None:
        self._vote, self._fitted, self._due = vote, fitted, None
        self.setVisible(len(vote) > 0)
        self.selectionModel().clear()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        if fitted is not None:
            data = fitted.projection.model.data
            heading = "value" if data.has_values else "class" if data.has_classes else ""
            if heading != self.lines.headerData(TARGET, Qt.Orientation.Horizontal):
                self.lines.setHeaderData(TARGET, Qt.Orientation.Horizontal, heading)
        in_view = self.viewport().height() // self.verticalHeader().defaultSectionSize() + 2
        texts = self._fill(0, in_view if self._document.in_gesture else max(PAGE, in_view))
        # A number cut short could lose its exponent.
        widest_row = str(max(len(fitted.projection.x) if fitted else 0, 100))
        for col, usual in ((ROW, widest_row), (DISTANCE, "distance"), (VOTE, "0.0000")):
            longest = max((line[col] for line in texts), key=len, default="")
            self.setColumnWidth(col, max(map(self.fontMetrics().horizontalAdvance, (usual, longest))) + 14)

    def _fill_more(self, position: int) -> None:
        if position and position == self.verticalScrollBar().maximum():
            self._fill(self.lines.rowCount(), self.lines.rowCount() + PAGE)

    def _fill(self, start: int, stop: int) -> list[tuple[str, ...]]:
        """Shows these lines, and returns their texts."""
        vote, fitted = self._vote, self._fitted
        stop = min(stop, len(vote))
        self.lines.setRowCount(stop)
        if fitted is None:
            return []
        data, palette = fitted.projection.model.data, fitted.palette
        target, rows = data.target_column, vote.rows[start:stop].tolist()
        marks = palette.of_rows[rows].tolist()
        symbols = {mark: symbol_pixmap(palette.symbols[mark], self) for mark in set(marks)}
        texts: list[tuple[str, ...]] = []
        for line, row, mark in zip(range(start, stop), rows, marks, strict=True):
            label = "" if target is None else target.spell(target.values[row])
            distance = f"{vote.distances[line]:#.4g}".rstrip(".")
            weight = f"{vote.votes[line] * vote.scale:.3g}"
            texts.append((row_label(data, row)[:LONGEST_NAME], label, distance, weight))
            for col, text in enumerate(texts[-1]):
                self._cell(line, col).setText(text)
            self._cell(line, TARGET).setData(symbols[mark], Qt.ItemDataRole.DecorationRole)
        return texts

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


class Verdict(OneLine):
    """The answer in large type, with its class's symbol and its share of the vote."""

    def __init__(self) -> None:
        super().__init__()
        self.support = ""
        self._symbol: Symbol | None = None

    def show_vote(self, vote: Explanation, model: Predictor | None, fitted: FittedProject | None) -> None:
        self.setText(vote_verdict(vote, model.data) if model else "")
        style = fitted.styles[next(iter(vote.totals))] if fitted and vote.totals else None
        shown = vote_support(vote, model) if model else "", class_symbol(style)
        if shown != (self.support, self._symbol):
            self.support, self._symbol = shown
            self.update()

    def terms(self) -> list[tuple[QRect, str]]:
        return []

    def sizeHint(self) -> QSize:
        return QSize(100, QFontMetrics(scaled_font(VERDICT_SCALE, bold=True)).height() + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, side, small = theme.current(), self.height(), scaled_font(1.15)
        left = side if self._symbol else 0
        # A long name shrinks, and then takes the share's room, before it is cut short.
        room, support = self.width() - left, f"  {self.support}"
        beside = room - QFontMetrics(small).horizontalAdvance(support)
        if QFontMetrics(scaled_font(1, bold=True)).horizontalAdvance(self.text()) < beside:
            room = beside
        else:
            support = ""
        wanted = QFontMetrics(scaled_font(VERDICT_SCALE, bold=True)).horizontalAdvance(self.text())
        large = scaled_font(max(VERDICT_SCALE * min(0.96 * room / (wanted or 1), 1), 1), bold=True)
        metrics = QFontMetrics(large)
        name = metrics.elidedText(self.text(), Qt.TextElideMode.ElideMiddle, room)
        base = (side + metrics.capHeight()) // 2
        with QPainter(self) as painter:
            if not name:
                name = "?"
                painter.setPen(QColor(colors.muted))
            if self._symbol:
                symbol = replace(self._symbol, scale=0.55 * side / MARK_SIZE)
                painter.drawPixmap(-3, 0, sprite(symbol, colors, self.devicePixelRatioF(), side))
            painter.setFont(large)
            painter.drawText(left, base, name)
            painter.setFont(small)
            painter.setPen(QColor(colors.muted))
            painter.drawText(left + metrics.horizontalAdvance(name), base, support)


class VoteBars(QWidget):
    """Each class's share of the vote. Its height stays, so that the list under it does not jump."""

    def __init__(self) -> None:
        super().__init__()
        self.shares: list[tuple[str, str, float]] = []
        """Name, color and share."""
        self.totals: list[str] = []
        self.mark: tuple[str, float] | None = None
        """The class that has a threshold, and that threshold."""
        self.setAccessibleName("Shares of the vote")

    def show_threshold(self, model: Predictor) -> None:
        positive, threshold = model.settings.positive, model.settings.threshold
        if (mark := (positive, threshold) if positive and threshold else None) != self.mark:
            self.mark = mark
            self.update()

    def show_shares(self, shares: list[tuple[str, str, float]], totals: list[str], classes: int) -> None:
        self.setFixedHeight(min(classes, MOST_BARS) * (self.fontMetrics().height() + 4))
        if (shares, totals) != (self.shares, self.totals):
            self.shares, self.totals = shares, totals
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, colors, shares = self.fontMetrics(), theme.current(), self.shares[:MOST_BARS]
        line, width_of = metrics.height() + 4, metrics.horizontalAdvance
        longest = max((width_of(name) for name, _, _ in shares), default=0)
        names = min(max(longest + 10, self.width() // 4), self.width() // 2)
        percents, totals = width_of("  100%"), max(map(width_of, ["00", *self.totals[:MOST_BARS]])) + 8
        middle = Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, ((name, color, share), total) in enumerate(zip(shares, self.totals, strict=False)):
                row = QRectF(0, index * line, self.width(), line)
                painter.setPen(QColor(colors.ink))
                painter.drawText(
                    row, middle, metrics.elidedText(name, Qt.TextElideMode.ElideRight, names - 6)
                )
                painter.drawText(
                    row.adjusted(0, 0, -percents, 0), middle | Qt.AlignmentFlag.AlignRight, total
                )
                painter.setPen(QColor(colors.muted))
                painter.drawText(row, middle | Qt.AlignmentFlag.AlignRight, f"{share:.0%}")
                track = row.adjusted(names, 5, -percents - totals, -5)
                painter.setPen(Qt.PenStyle.NoPen)
                for fill, length in ((colors.hover, track.width()), (color, track.width() * share)):
                    painter.setBrush(QColor(fill))
                    painter.drawRoundedRect(QRectF(track.x(), track.y(), length, track.height()), 3, 3)
                if self.mark and self.mark[0] == name:
                    at = track.x() + track.width() * self.mark[1]
                    painter.fillRect(QRectF(at - 1, row.y() + 1, 2, line - 2), QColor(colors.ink))


class VotePanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.title, self.sentence = OneLine(muted=True), Paragraph(2)
        self.remark = plain_label(muted=True, wraps=True)
        self.pinned = check_box("Pinned", "Keep the probe in place; otherwise it follows the pointer")
        self.verdict, self.bars, self.neighbors = Verdict(), VoteBars(), NeighborList(document)
        self.why = flat_button("Why?", "Set this row beside its neighbors, with what makes each one near")
        self.position = ProbePosition(document)
        self.assessed = AssessmentLines(document, VoteAssessment(document.analysis, self))
        top = hbox((self.position, 1), self.pinned)
        parts = (
            top,
            hbox((self.title, 1), self.why),
            self.verdict,
            self.assessed,
            self.sentence,
            self.bars,
            (self.neighbors, 1),
            self.remark,
            self.assessed.unlike,  # last, so that nothing jumps as the probe leaves the rows
            None,
        )
        vbox(*parts, parent=self, spacing=5)
        self.pinned.clicked.connect(lambda on: pin_probe(document, on))
        document.changed.connect(lambda: self.pinned.setChecked(document.project.pinned))
        document.analysis.vote_changed.connect(self._refresh)
        self.pinned.setChecked(document.project.pinned)
        self._refresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            QTimer.singleShot(0, self, self._refresh)  # once the parts have the new font too

    def _show_remark(self, text: str) -> None:
        self.remark.setText(text)
        self.remark.setVisible(bool(text))

    def _refresh(self) -> None:
        analysis = self._document.analysis
        fitted, case = analysis.fitted_for_vote, analysis.case
        vote = (case.vote if case else analysis.vote) or Explanation()
        self.neighbors.show_vote(vote, fitted)
        self.why.setVisible(case is not None and len(vote) > 0)
        if fitted is None:
            self.sentence.setText("")
            self._show_remark("")
            self.verdict.show_vote(vote, None, None)
            self.bars.show_shares([], [], len(self.bars.shares))
            return
        projection, whole = fitted.projection, sum(vote.totals.values())
        model = projection.model if case else projection.map_model
        self.verdict.show_vote(vote, model, fitted)
        self.verdict.setVisible(model.data.target is not None)
        for part in (self.position, self.pinned):
            part.setVisible(projection.has_map)
        self.title.setVisible(bool(case) or not projection.is_whole)
        if case:
            count = len(model.data.attributes)
            self.title.setText(f"{case.title}, all {count} attributes" if count > 1 else case.title)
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
        self._show_remark(vote_remark(vote, model) if len(vote) else "")
        shares = [(name, fitted.styles[name].color, total / whole) for name, total in vote.totals.items()]
        totals = [
            f"{total:,.0f}" if total >= 1000 else f"{total:.3g}" for total in vote.weight_totals.values()
        ]
        self.bars.show_shares(shares, totals, len(model.classes))
        self.bars.show_threshold(model)
