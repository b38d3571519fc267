"""The Distances tab: the dissimilarity matrix, and the working of any pair in it."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QMimeData, QModelIndex
from PySide6.QtGui import QColor, QGuiApplication, QHideEvent
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QSplitter, QWidget

from knn_desktop.document.document import NO_ROWS, Document
from knn_desktop.engine import limits
from knn_desktop.engine.errors import Progress
from knn_desktop.engine.model import Model
from knn_desktop.engine.scalings import SCALINGS
from knn_desktop.figures.export import Captioned
from knn_desktop.figures.heat_map import HeatMap
from knn_desktop.figures.matrix_text import matrix_as_text_and_html
from knn_desktop.files.atomic import atomic_write
from knn_desktop.files.reading import stem_of
from knn_desktop.files.wording import shown
from knn_desktop.files.writing import write_distances
from knn_desktop.ui import theme
from knn_desktop.ui.controls import flat_button
from knn_desktop.ui.labels import OneLine, describe
from knn_desktop.ui.panels.tables.cells import Cells
from knn_desktop.ui.panels.tables.grid import Grid
from knn_desktop.ui.panels.tables.heat_view import HeatView
from knn_desktop.ui.panels.tables.page import Page
from knn_desktop.ui.panels.tables.pair_working import Pair, PairWorking
from knn_desktop.ui.panels.values import ColorBar
from knn_desktop.ui.questions import ask_for_path

MOST_AS_NUMBERS = 30


class MatrixCells(Cells):
    heat: HeatMap

    def text(self, line: int, place: int) -> str:
        value = self.heat.values[line, place]
        return f"{value:.2f}" if 0.1 <= self.heat.scale.high < 1e6 else f"{value:.3g}"

    def full_text(self, line: int, place: int) -> str:
        return f"{self.heat.values[line, place]:.10g}"

    def heading(self, place: int) -> str:
        return shown(self.heat.names[place])

    def line_name(self, line: int) -> str:
        return self.heading(line)

    def is_number(self, place: int) -> bool:
        return True

    def ink(self, line: int, place: int) -> QColor | None:
        return QColor(theme.current().muted) if place >= line else None


class MatrixGrid(Grid):
    def __init__(self, tab: "DistancesTab") -> None:
        super().__init__(tab.cells, "Dissimilarity matrix", "Pick a cell to see its working", numbered=True)
        self._tab = tab

    def copy(self) -> None:
        self._tab.copy_matrix()


class DistancesTab(Page):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.heat: HeatMap | None = None
        self.cells, self.caption = MatrixCells(), OneLine(muted=True)
        self.grid, self.view, self.bar, self.working = MatrixGrid(self), HeatView(), ColorBar(), PairWorking()
        self.as_heat, self.similarities = QCheckBox("Heat map"), QCheckBox("Similarities")
        describe(self.as_heat, "Heat map", "Show colors, with the rows sorted by class, instead of numbers")
        describe(self.similarities, "Similarities", "Show 1 − distance")
        self.copy = flat_button("Copy", "Copy the whole matrix, for a spreadsheet or a document")
        self.save = flat_button("Save…", "Save the whole matrix as CSV")
        self.top.addWidget(self.caption, 1)
        for control in (self.similarities, self.as_heat, self.copy, self.save):
            self.top.addWidget(control)
        self.bar.setFixedWidth(62)
        matrix, sides = QWidget(), QSplitter(childrenCollapsible=False)
        row = QHBoxLayout(matrix)
        row.setContentsMargins(0, 0, 0, 0)
        for part in (self.grid, self.view, self.bar):
            row.addWidget(part)
        sides.addWidget(matrix)
        sides.addWidget(self.working)
        sides.setSizes([370, 430])
        self.column.addWidget(sides, 1)
        self._wants_heat: bool | None = None
        self._model: Model | None = None
        """The one that the matrix on show came from."""
        self._asked: tuple[object, ...] = ()
        self._picked: tuple[int, ...] = ()
        """Two row ids, in the order of the cell."""

        self.as_heat.clicked.connect(self._choose_form)
        self.similarities.clicked.connect(self.follow)
        self.copy.clicked.connect(self.copy_matrix)
        self.save.clicked.connect(self._ask_where)
        self.view.picked.connect(self._pick)
        self.grid.selectionModel().currentChanged.connect(self._pick_cell)
        document.opened.connect(lambda: self._choose_form(None))
        document.analysis.subject_changed.connect(self.follow)
        document.selection_changed.connect(self.follow_at_rest)

    def refresh(self) -> None:
        document, subject = self._document, self._document.analysis.subject
        for button in (self.copy, self.save):
            button.setEnabled(subject is not None)
        if subject is None:
            self._asked = ()
            document.jobs.cancel("matrix")
            self._show_matrix(None, None)
            return
        model = subject.plane.whole
        as_heat = len(model.data) > MOST_AS_NUMBERS if self._wants_heat is None else self._wants_heat
        self.similarities.setVisible(model.space.metric.has_similarity)
        self.as_heat.setChecked(as_heat)
        options = subject.styles, self._shows_similarities(model), as_heat
        # The space outlives a change of k or of the weighting, which change no distance.
        if (asked := (model.space, *options)) == self._asked:
            self._work_out_pair()
            return
        self._asked = asked
        document.jobs.start(
            "matrix",
            lambda progress: HeatMap.of(model, *options, progress),
            lambda heat: self._show_matrix(heat, model),
            title="Measuring distances",
        )

    def hideEvent(self, event: QHideEvent) -> None:
        if self._document.jobs.is_busy("matrix"):
            self._document.jobs.cancel("matrix")
            self._asked = ()

    def pictures(self) -> dict[str, object]:
        """For export."""
        if self.heat is None or self._model is None:
            return {}
        return {"Distances": Captioned(self.heat, self._document.project.settings.describe())}

    def copy_matrix(self) -> None:
        if (subject := self._document.analysis.subject) is None:
            return
        model = subject.plane.whole
        similarities = self._shows_similarities(model)

        def done(forms: tuple[str, str]) -> None:
            mime = QMimeData()
            mime.setText(forms[0])
            if forms[1]:
                mime.setHtml(forms[1])
            QGuiApplication.clipboard().setMimeData(mime)
            self._document.notify(f"Copied the matrix of {len(model.data):,} rows.")

        self._document.jobs.start(
            "copy",
            lambda progress: matrix_as_text_and_html(model, similarities, progress),
            done,
            title="Copying",
        )

    def _shows_similarities(self, model: Model) -> bool:
        return self.similarities.isChecked() and model.space.metric.has_similarity

    def _choose_form(self, as_heat: bool | None) -> None:
        self._wants_heat = as_heat
        self.follow()

    def _show_matrix(self, heat: HeatMap | None, model: Model | None) -> None:
        self.heat, self._model, as_heat = heat, model, heat is not None and self.as_heat.isChecked()
        size = 0 if heat is None or as_heat else len(heat.rows)
        self.caption.setText(
            f"{heat.scale.title}{_scaling_remark(model)}; {heat.caption}"
            if heat and model
            else self._document.analysis.problem
        )
        with self.grid.changing(size, size):
            if heat is not None:
                self.cells.heat = heat
        self.grid.setVisible(not as_heat)
        self.view.setVisible(as_heat)
        self.bar.setVisible(as_heat)
        if heat is not None and as_heat:
            self.view.show_heat(heat)
            self.bar.scale = heat.scale
            self.bar.update()
        self.grid.fit_columns(widest=100)
        self._work_out_pair()

    def _pick_cell(self, index: QModelIndex) -> None:
        if index.isValid() and self.grid.hasFocus() and not self.grid.is_restoring:
            self._pick(index.row(), index.column())

    def _pick(self, line: int, place: int) -> None:
        if self.heat is not None and self._model is not None:
            ids = self._model.data.ids[self.heat.rows[[line, place]]]
            self._picked = tuple(ids.tolist())
            self._document.select(self._document.data.ids[self._document.data.rows_of(ids)])
            self.view.pair = line, place
            self._work_out_pair()

    def _work_out_pair(self) -> None:
        """The pair is the selection, if that is two rows."""
        document, model, heat = self._document, self._model, self.heat
        ids = tuple(document.selection[:3].tolist())
        is_picked = {*ids} == {*self._picked}
        rows = (
            NO_ROWS
            if model is None
            else model.data.rows_of(np.array(self._picked if is_picked else ids, np.intp))
        )
        self.view.update()
        if model is None or heat is None or len(rows) != 2 or rows[0] == rows[1]:
            self.view.pair = self.view.pair if is_picked and len(rows) == 2 else None
            document.jobs.cancel("pair")
            self.working.show_pair(None)
            return
        places = [np.flatnonzero(heat.rows == row) for row in rows]
        self.view.pair = (int(places[0][0]), int(places[1][0])) if all(map(len, places)) else None
        first, second = map(int, rows)
        document.jobs.start(
            "pair", lambda _: Pair.of(model, first, second), self.working.show_pair, patience=0.02
        )

    def _ask_where(self) -> None:
        document = self._document
        if document.analysis.subject is None:
            return
        model = document.analysis.subject.plane.whole
        similarities = self._shows_similarities(model)

        def save(path: Path) -> None:
            def work(progress: Progress) -> None:
                with atomic_write(path) as file:
                    write_distances(model, file, similarities, progress)

            document.writes.start("Saving", path, work, lambda: document.notify(f"Saved {path.name}."))

        with document.refusals():
            limits.MATRIX_ROWS.check(len(model.data))
            name = f"{stem_of(document.name)} {'similarities' if similarities else 'distances'}.csv"
            ask_for_path(self.window(), "Save the Matrix", "CSV (*.csv)", save, name)


def _scaling_remark(model: Model) -> str:
    """Or whoever checks a cell by hand would find it wrong."""
    settings = model.settings
    if settings.scaling == "none" or settings.has_learned_space or model.space.metric.scaling is not None:
        return ""
    return f", after {SCALINGS[settings.scaling].label.lower()} scaling"
