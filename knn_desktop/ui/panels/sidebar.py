"""The panel beside the canvas: the settings above the vote."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from knn_desktop.document.document import Document
from knn_desktop.ui.panels.probe_position import ProbePosition
from knn_desktop.ui.panels.settings import SettingsPanel
from knn_desktop.ui.panels.step_bar import FIRST_RUN
from knn_desktop.ui.panels.vote import VotePanel
from knn_desktop.ui.widgets.labels import dim, plain_label
from knn_desktop.ui.widgets.layouts import on_paper, vbox

QUESTION = "What will the probe's answer be? Press H to see it."
STEP_ON = "What will the probe's answer be? Step on to the vote."
MARGINS = (14, 8, 14, 10)


class Sidebar(QScrollArea):
    """It scrolls only when many settings apply at once on a low screen."""

    def __init__(self, document: Document) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._document, self._whole, self._is_canvas_covered = document, QWidget(), False
        self.settings, self.vote = SettingsPanel(document), VotePanel(document)
        self._question = plain_label(QUESTION, wraps=True)
        self._question.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._position = ProbePosition(document)
        answer = on_paper(QWidget())
        vbox(self.vote, self._position, (self._question, 1), parent=answer, margins=MARGINS)
        vbox(vbox(self.settings, margins=MARGINS), (answer, 1), parent=self._whole, spacing=0)
        self.setWidget(self._whole)
        for signal in (document.playback.changed, document.hiding_changed):
            signal.connect(self._refresh)
        document.analysis.vote_changed.connect(lambda: self._refresh() if self._is_canvas_covered else None)
        self._refresh()

    def minimumSizeHint(self) -> QSize:
        return QSize(self._whole.minimumSizeHint().width() + self.verticalScrollBar().sizeHint().width(), 0)

    def set_canvas_covered(self, is_covered: bool) -> None:
        """With no canvas to point at, an empty vote is not shown."""
        self._is_canvas_covered = is_covered
        self._refresh()

    def _refresh(self) -> None:
        document, playback = self._document, self._document.playback
        # The vote is the document's, not that of a frame with another k or other rows.
        dim(self.vote, playback.name not in (None, FIRST_RUN))
        if playback.name is not None and playback.run is None and not playback.problem:
            return  # the run is on its way, and the answer must not flash meanwhile
        hides = document.hides_answer or playback.withholds_answer
        self._question.setText(QUESTION if document.hides_answer else STEP_ON)
        analysis = document.analysis
        self.vote.setVisible(
            not hides and bool(not self._is_canvas_covered or analysis.vote or analysis.case)
        )
        self._position.setVisible(hides)
        self._question.setVisible(hides)
