"""The vote at the probe, or for the selected row: as a sentence, as bars and as a list."""

from PySide6.QtCore import QEvent, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from knn_desktop.document.document import Document
from knn_desktop.engine.explanation import Explanation
from knn_desktop.figures.vote_words import vote_remark, vote_sentence
from knn_desktop.ui import theme
from knn_desktop.ui.controls import check_box
from knn_desktop.ui.labels import OneLine, Paragraph
from knn_desktop.ui.panels.layouts import hbox, vbox
from knn_desktop.ui.panels.neighbors import NeighborList

MOST_BARS = 4


class Bars(QWidget):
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
            for place, (name, color, share) in enumerate(self.shares[:MOST_BARS]):
                row = QRectF(0, place * line, self.width(), line)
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
        self.bars, self.neighbors = Bars(), NeighborList(document)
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
        subject, case = analysis.voted_subject, analysis.case
        vote = (case.vote if case else analysis.vote) or Explanation()
        self.neighbors.show_vote(vote, subject)
        if subject is None:
            self.sentence.setText("")
            self.remark.setText("")
            self.bars.show_shares([], len(self.bars.shares))
            return
        plane, whole = subject.plane, sum(vote.totals.values())
        model = plane.whole if case else plane.model
        self.pinned.setVisible(plane.has_map)
        if case:
            self.title.setText(f"{case.title}, all {len(model.data.attributes)} attributes")
        elif not plane.has_map:
            self.title.setText("Vote")
        else:
            self.title.setText("Probe" if plane.is_whole else "Probe, on the two axes")
        if len(vote):
            self.sentence.setText(vote_sentence(vote, model))
        elif case:
            self.sentence.setText("This row shares no known attribute with another, so it has no neighbors.")
        elif not len(model.voting_rows):
            self.sentence.setText("There are no rows to vote yet.")
        else:
            self.sentence.setText(
                f"{'Point at the canvas' if plane.has_map else 'Click a row'} to see the vote."
            )
        self.remark.setText(vote_remark(vote, model) if len(vote) else "")
        shares = [(name, subject.styles[name].color, total / whole) for name, total in vote.totals.items()]
        self.bars.show_shares(shares, len(model.classes))


def pin_probe(document: Document, pinned: bool) -> None:
    """Where it is or, if it is nowhere, in the middle of the view."""
    probe, view = document.project.probe, document.project.view
    if pinned and probe is None and view is not None:
        probe = sum(view.x) / 2, sum(view.y) / 2
    document.show(probe=probe if pinned else None, pinned=pinned)
