"""The canvas, alone or beside those of other settings."""

import math
from dataclasses import replace

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QRadioButton, QWidget

from knn_desktop.document import comparing
from knn_desktop.document.document import Document
from knn_desktop.engine.explanation import Explanation
from knn_desktop.engine.plane import Plane
from knn_desktop.figures.axis import fitted_view
from knn_desktop.figures.comparison import Comparison, contrasted
from knn_desktop.figures.scene import Scene
from knn_desktop.figures.scores import PlaneScores
from knn_desktop.figures.staging import Staging
from knn_desktop.figures.vote_words import vote_answer
from knn_desktop.project import PANEL_NAMES
from knn_desktop.ui.canvas.canvas import Canvas
from knn_desktop.ui.controls import flat_button
from knn_desktop.ui.labels import OneLine, describe, dim

SMALLEST_PANEL = QSize(150, 90)
AROUND_PLOT = QSize(80, 90)
"""About what a panel's title and axes take."""
GAP = 3
WIDE = 1.5
PANEL_MARKS = 0.7
"""Marks are smaller in a panel than on the whole canvas."""


class OtherCanvas(Canvas):
    """Every tool works here too, since the table, the view and the probe are the document's."""

    def __init__(self, document: Document, others: comparing.OtherPanels, place: int) -> None:
        self._others, self._place = others, place
        super().__init__(document, f"map {place}")
        self.setMinimumSize(SMALLEST_PANEL)
        others.changed.connect(self._follow)

    def _source(self) -> tuple[Scene | None, str]:
        if self._place >= len(self._others.panels):
            return None, ""
        panel = self._others.panels[self._place]
        self.setEnabled(panel.is_linked)
        return panel.scene, panel.problem


class Header(QWidget):
    def __init__(self, document: Document, place: int) -> None:
        super().__init__()
        name = PANEL_NAMES[place]
        self.chosen, self.title = QRadioButton(), OneLine(bold=True)
        self.result = OneLine(muted=True, cut=Qt.TextElideMode.ElideMiddle)
        describe(self.chosen, f"Panel {name}", f"Let the settings on the right change panel {name}")
        self.close_button = flat_button("✕", f"Close panel {name}")
        self.chosen.clicked.connect(lambda: comparing.choose_panel(document, place))
        self.close_button.clicked.connect(lambda: comparing.remove_panel(document, place))
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(2, 0, 0, 0)
        self._grid.setVerticalSpacing(0)
        self._grid.addWidget(self.chosen, 0, 0)
        self._grid.addWidget(self.title, 0, 1)
        self._grid.addWidget(self.close_button, 0, 3)
        self._grid.setColumnStretch(1, 1)

    def lay_out(self, is_wide: bool) -> None:
        """The result goes beside the title, or else under it."""
        self._grid.removeWidget(self.result)
        self._grid.addWidget(self.result, *((0, 2, 1, 1) if is_wide else (1, 0, 1, 4)))
        self._grid.setColumnStretch(2, is_wide)

    def mousePressEvent(self, event: object) -> None:
        self.chosen.click()


class ComparePanels(QWidget):
    def __init__(self, document: Document, canvas: Canvas) -> None:
        super().__init__()
        self._document, self._canvas, self._least_size = document, canvas, canvas.minimumSize()
        self.others = comparing.OtherPanels(document)
        self.headers: list[Header] = []
        self._spare: list[OtherCanvas] = []
        self._radios = QButtonGroup(self)
        self._staging, self._arrangement = Staging(), (1, 0, 1)
        self._decided_for, self._is_stacked = 1, False
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(GAP)
        self._grid.addWidget(canvas, 1, 0)
        analysis = document.analysis
        document.changed.connect(self._arrange)
        analysis.subject_changed.connect(self._follow_subject)
        for signal in (document.changed, analysis.subject_changed, analysis.scores_changed):
            signal.connect(self._label)
        for signal in (self.others.changed, self.others.scores_changed):
            signal.connect(self._label)

    @property
    def canvases(self) -> list[Canvas]:
        """One for each panel, in order."""
        count, own, _ = self._arrangement
        return [*self._spare[:own], self._canvas, *self._spare[own : count - 1]]

    def stage(self, staging: Staging) -> None:
        self._staging = staging
        if len(self.canvases) > 1:
            staging = replace(staging, magnification=staging.magnification * PANEL_MARKS)
        for canvas in (self._canvas, *self._spare):
            canvas.stage(staging)
        self._label()

    def pictures(self) -> dict[str, object]:
        scenes = tuple(scene for canvas in self.canvases if (scene := canvas.shown_scene()))
        return {"Comparison": Comparison(scenes)} if len(scenes) == len(self.canvases) > 1 else {}

    def resizeEvent(self, event: QResizeEvent) -> None:
        QTimer.singleShot(0, self, self._arrange)  # not in the midst of a layout

    def _follow_subject(self) -> None:
        if self._document.analysis.subject is None:  # as when another document is opened
            self._decided_for = 1
        self._arrange()

    def _arrange(self) -> None:
        project, grid, subject = self._document.project, self._grid, self._document.analysis.subject
        count = len(project.panels)
        # Decided once, so that an edit never rearranges the panels.
        if subject is not None and count != self._decided_for:
            self._decided_for, self._is_stacked = count, _stack_better(subject.plane, count)
        columns = 1 if count == 1 or self._is_stacked else _roomiest_columns(count, self.size())
        if (count, project.panel, columns) == self._arrangement:
            return
        self._arrangement = count, project.panel, columns
        self._build(count)
        while grid.count():
            grid.takeAt(0)
        self._canvas.setMinimumSize(SMALLEST_PANEL if count > 1 else self._least_size)
        for place, canvas in enumerate(self.canvases):
            row, column = divmod(place, columns)
            grid.addWidget(canvas, 2 * row + 1, column)
            if count > 1:
                grid.addWidget(self.headers[place], 2 * row, column)
        for line in range(len(PANEL_NAMES)):
            grid.setColumnStretch(line, line < columns)
            grid.setRowStretch(2 * line + 1, line * columns < count)
        for place, header in enumerate(self.headers):
            header.setVisible(count > max(place, 1))
            header.lay_out(is_wide=columns == 1)
        for place, spare in enumerate(self._spare):
            spare.setVisible(place < count - 1)
        self.headers[project.panel].chosen.setChecked(True)
        self.stage(self._staging)

    def _build(self, count: int) -> None:
        while len(self.headers) < count:
            self.headers.append(Header(self._document, len(self.headers)))
            self._radios.addButton(self.headers[-1].chosen)
        while len(self._spare) < count - 1:
            spare = OtherCanvas(self._document, self.others, len(self._spare))
            spare.pointed.connect(self._canvas.pointed)
            self._spare.append(spare)

    def _label(self) -> None:
        project, analysis, others = self._document.project, self._document.analysis, self.others
        if not project.compared:
            return
        # Some may not be worked out yet.
        votes = [panel.vote for panel in others.panels] + [None] * len(project.panels)
        votes.insert(project.panel, analysis.vote)
        parts = zip(self.headers, contrasted(project.panels)[1], votes, others.all_scores(), strict=False)
        for header, title, vote, (scores, is_stale) in parts:
            header.title.setText(title)
            header.result.setText(self._result(vote, scores))
            dim(header.result, is_stale)

    def _result(self, vote: Explanation | None, scores: PlaneScores | None) -> str:
        parts = [scores.brief] if scores else []
        if vote is not None and vote.prediction is not None and not self._staging.hides_answer:
            answer = vote_answer(vote, self._document.data)
            parts.insert(0, f"probe ⇒ {answer}")
        return " · ".join(parts)


def _roomiest_columns(count: int, room: QSize) -> int:
    """Two, or all in one line if that gives larger plots, as above an open tab."""

    def shorter_side(columns: int) -> float:
        width, height = room.width() / columns, room.height() / math.ceil(count / columns)
        return min(width - AROUND_PLOT.width(), height - AROUND_PLOT.height())

    fits_one_line = room.width() > count * (SMALLEST_PANEL.width() + GAP)
    return max(2, count, key=shorter_side) if fits_one_line else 2


def _stack_better(plane: Plane, count: int) -> bool:
    """Whether the pictures are so wide that they are larger one above another than side by side."""
    if count == 1 or plane.is_curve:
        return count < len(PANEL_NAMES)
    view = fitted_view(plane)
    return count == 2 and (view.x[1] - view.x[0]) * (view.aspect or 0) > WIDE * (view.y[1] - view.y[0])
