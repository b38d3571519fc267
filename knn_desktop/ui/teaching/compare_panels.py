"""The canvas, alone or beside those of other settings."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QHBoxLayout, QRadioButton, QVBoxLayout, QWidget

from knn_desktop.document import comparing
from knn_desktop.document.document import Document
from knn_desktop.engine.explanation import Explanation
from knn_desktop.figures.comparison import Comparison, contrasted
from knn_desktop.figures.scene import Scene
from knn_desktop.figures.scores import PlaneScores
from knn_desktop.figures.staging import Staging
from knn_desktop.project import PANEL_NAMES
from knn_desktop.ui.canvas.canvas import Canvas
from knn_desktop.ui.controls import flat_button
from knn_desktop.ui.labels import OneLine, describe, heading

SMALLEST_PANEL = (150, 110)


class OtherCanvas(Canvas):
    """Every tool works here too, since the table, the view and the probe are the document's."""

    def __init__(self, document: Document, others: comparing.OtherPanels, place: int) -> None:
        self._others, self._place = others, place
        super().__init__(document, f"map {place}")
        self.setMinimumSize(*SMALLEST_PANEL)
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
        self.chosen, self.title, self.result = QRadioButton(), OneLine(), OneLine(muted=True)
        describe(self.chosen, f"Panel {name}", f"Let the settings on the right change panel {name}")
        self.title.setFont(heading().font())
        self.close_button = flat_button("✕", f"Close panel {name}")
        self.chosen.clicked.connect(lambda: comparing.choose_panel(document, place))
        self.close_button.clicked.connect(lambda: comparing.remove_panel(document, place))
        top, column = QHBoxLayout(), QVBoxLayout(self)
        for widget, stretch in ((self.chosen, 0), (self.title, 1), (self.close_button, 0)):
            top.addWidget(widget, stretch)
        column.setContentsMargins(2, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(top)
        column.addWidget(self.result)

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
        self._staging, self._arrangement = Staging(), (1, 0)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(3)
        self._grid.addWidget(canvas, 1, 0)
        analysis = document.analysis
        document.changed.connect(self._arrange)
        for signal in (self.others.changed, self.others.scores_changed, analysis.scores_changed):
            signal.connect(self._label)

    @property
    def canvases(self) -> list[Canvas]:
        """One for each panel, in order."""
        count, own = self._arrangement
        return [*self._spare[:own], self._canvas, *self._spare[own : count - 1]]

    def stage(self, staging: Staging) -> None:
        self._staging = staging
        for canvas in (self._canvas, *self._spare):
            canvas.stage(staging)
        self._label()

    def pictures(self) -> dict[str, object]:
        scenes = tuple(scene for canvas in self.canvases if (scene := canvas.shown_scene()))
        return {"Comparison": Comparison(scenes)} if len(scenes) == len(self.canvases) > 1 else {}

    def _arrange(self) -> None:
        project, grid = self._document.project, self._grid
        count = len(project.panels)
        if (count, project.panel) == self._arrangement:
            return
        self._arrangement = count, project.panel
        self._build(count)
        for widget in (self._canvas, *self._spare, *self.headers):
            grid.removeWidget(widget)
        self._canvas.setMinimumSize(*SMALLEST_PANEL if count > 1 else self._least_size.toTuple())  # type: ignore[misc]
        for place, canvas in enumerate(self.canvases):
            row, column = divmod(place, 2)
            grid.addWidget(canvas, 2 * row + 1, column)
            if count > 1:
                grid.addWidget(self.headers[place], 2 * row, column, Qt.AlignmentFlag.AlignTop)
        for line in range(2):
            grid.setColumnStretch(line, count > line)
            grid.setRowStretch(2 * line + 1, count > 2 * line)
        for place, header in enumerate(self.headers):
            header.setVisible(count > max(place, 1))
        for place, spare in enumerate(self._spare):
            spare.setVisible(place < count - 1)
        self.headers[project.panel].chosen.setChecked(True)
        self._label()

    def _build(self, count: int) -> None:
        while len(self.headers) < count:
            self.headers.append(Header(self._document, len(self.headers)))
            self._radios.addButton(self.headers[-1].chosen)
        while len(self._spare) < count - 1:
            spare = OtherCanvas(self._document, self.others, len(self._spare))
            spare.stage(self._staging)
            spare.pointed.connect(self._canvas.pointed)
            self._spare.append(spare)

    def _label(self) -> None:
        project, analysis, others = self._document.project, self._document.analysis, self.others
        if not project.compared:
            return
        scores = [*others.scores, *[None] * len(others.panels)]
        results = [self._result(panel.vote, each) for panel, each in zip(others.panels, scores, strict=False)]
        results.insert(project.panel, self._result(analysis.vote, analysis.scores))
        for header, title, result in zip(self.headers, contrasted(project.panels)[1], results, strict=False):
            header.title.setText(title)
            header.result.setText(result)

    def _result(self, vote: Explanation | None, scores: PlaneScores | None) -> str:
        parts = [scores.text] if scores else []
        if vote is not None and vote.prediction is not None and not self._staging.hides_answer:
            answer = next(iter(vote.totals)) if vote.totals else f"{vote.prediction:.4g}"
            parts.insert(0, f"probe ⇒ {answer}")
        return " · ".join(parts)
