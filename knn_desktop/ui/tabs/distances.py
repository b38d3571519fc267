"""The Distances tab: the dissimilarity matrix, and the working of any pair in it."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

from knn_desktop.document.derived.value import Derived
from knn_desktop.document.document import NO_ROWS, Document
from knn_desktop.document.edits.columns import set_target
from knn_desktop.engine.knn.scalings import SCALINGS
from knn_desktop.engine.predictor import Predictor
from knn_desktop.figures.charts.heat_map import HeatMap
from knn_desktop.figures.export import Captioned
from knn_desktop.files.tables.values.roles import is_doubtful_target
from knn_desktop.options import SETTING_OPTIONS
from knn_desktop.ui.panels.legends import ColorBar
from knn_desktop.ui.tabs.distance_matrix import HeatView, MatrixView, copy_matrix, save_matrix
from knn_desktop.ui.tabs.distance_terms import INVITATION, PairTerms, PairTermsView
from knn_desktop.ui.tabs.drawer import WORKING_LINES, TabPage
from knn_desktop.ui.widgets.controls import check_box, flat_button, small_button
from knn_desktop.ui.widgets.labels import OneLine
from knn_desktop.ui.widgets.layouts import hbox

MOST_AS_NUMBERS = 30
MOST_FOR_WORKING = 0.6
"""Of the height, under a heat map."""


class DistancesTab(TabPage):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._matrix = Derived[tuple[HeatMap, Predictor]](
            document.jobs, "matrix", self._show_matrix, view=self, refused=document.refuse, if_canceled=""
        )
        self.grid, self.view, self.bar = MatrixView(self.copy_matrix), HeatView(), ColorBar()
        self.cells, self.caption, self.breakdown = self.grid.cells, OneLine(muted=True), PairTermsView()
        self.as_heat = check_box(
            "Heat map", "Show colors, with the rows sorted by class, instead of numbers", self._choose_form
        )
        self.similarities = check_box("Similarities", "Show 1 − distance", self.follow)
        self.copy = flat_button(
            "Copy", "Copy the whole matrix, for a spreadsheet or a document", self.copy_matrix
        )
        self.save = flat_button("Save…", "Save the whole matrix as CSV")
        self.left_out = OneLine(cut=Qt.TextElideMode.ElideMiddle)
        self.use_target = small_button("Use it too", "Set the target to none, and measure this column too")
        self._lay_out()
        self._wants_heat: bool | None = None
        self._picked: tuple[int, ...] = ()
        """Two row ids, in the order of the cell."""

        self.save.clicked.connect(lambda: self._output(partial(save_matrix, self.window())))
        self.use_target.clicked.connect(lambda: set_target(document, None))
        self.view.picked.connect(self._pick)
        self.grid.selectionModel().currentChanged.connect(self._pick_cell)
        document.opened.connect(lambda: self._choose_form(None))
        document.analysis.fit_changed.connect(self.follow)
        document.selection_changed.connect(self.follow_at_rest)

    @property
    def heat(self) -> HeatMap | None:
        return self._matrix.value[0] if self._matrix.value else None

    def _lay_out(self) -> None:
        self.bar.setMaximumWidth(200)
        matrix, self._sides = QWidget(), QSplitter(childrenCollapsible=False)
        hbox(self.grid, self.view, parent=matrix)
        self._sides.addWidget(matrix)
        self._sides.addWidget(self.breakdown)
        self._sides.setSizes([370, 430])
        self._invitation = OneLine(muted=True)
        self._invitation.setText(INVITATION)
        self._invitation.hide()
        controls = self.bar, (self.caption, 1), self.similarities, self.as_heat, self.copy, self.save
        target_line = hbox((self.left_out, 1), self.use_target)
        self.lay_out(controls, target_line, (self._sides, 1), self._invitation)

    def refresh(self) -> None:
        document, fitted = self._document, self._document.analysis.fitted
        for button in (self.copy, self.save):
            button.setEnabled(fitted is not None and not document.hides_answer)
        if document.hides_answer != self.cells.hides_answer:
            self.cells.hides_answer = document.hides_answer
            self.breakdown.hide_answer(document.hides_answer)
            self.as_heat.setEnabled(not document.hides_answer)
            self._show_matrix()
        self._name_target()
        if fitted is None:
            self._matrix.clear()
            self._show_matrix()
            return
        model = fitted.projection.model
        as_heat = len(model.data) > MOST_AS_NUMBERS if self._wants_heat is None else self._wants_heat
        self.similarities.setVisible(model.space.metric.has_similarity)
        self.as_heat.setChecked(as_heat)
        options = fitted.styles, self._shows_similarities(model), as_heat
        # The space outlives a change of k or of the weighting, which change no distance.
        if not self._matrix.request(
            (model.space, *options),
            lambda progress: (HeatMap.of(model, *options, progress), model),
            title="Measuring distances",
        ):
            self._work_out_pair()

    def _name_target(self) -> None:
        """Says that a guessed target is left out of the distances, since a textbook's table has none."""
        document, data = self._document, self._document.data
        may_be_guess = data.target is not None and (document.reading is not None or is_doubtful_target(data))
        self.left_out.setText(f"“{data.target}” is the target, so these distances leave it out.")
        for part in (self.left_out, self.use_target):
            part.setVisible(may_be_guess)

    def pictures(self) -> dict[str, object]:
        """Returns the heat map by name, for export."""
        if self._matrix.value is None or self._document.hides_answer:
            return {}
        heat, model = self._matrix.value
        return {"Distances": Captioned(heat, model.settings.describe_distance())}

    def copy_matrix(self) -> None:
        self._output(copy_matrix)

    def _output(self, give: Callable[[Document, Predictor, bool], None]) -> None:
        if not self._document.refuses_to_tell() and (model := self._document.analysis.model):
            give(self._document, model, self._shows_similarities(model))

    def _shows_similarities(self, model: Predictor) -> bool:
        return self.similarities.isChecked() and model.space.metric.has_similarity

    def _choose_form(self, as_heat: bool | None) -> None:
        self._wants_heat = as_heat
        self.follow()

    def _show_matrix(self) -> None:
        heat, model = self._matrix.value or (None, None)
        if heat is None:
            self._matrix.cancel()  # so that a canceled matrix is measured again with the next change
        as_heat = heat is not None and self.as_heat.isChecked() and not self.cells.hides_answer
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
            self.bar.show_scale(heat.scale)
        self.grid.fit_columns(widest=100)
        self._work_out_pair()

    def _pick_cell(self, index: QModelIndex) -> None:
        if index.isValid() and self.grid.hasFocus() and not self.grid.is_restoring:
            self._pick(index.row(), index.column())

    def _pick(self, line: int, col: int) -> None:
        if self._matrix.value is not None:
            heat, model = self._matrix.value
            ids = model.data.ids[heat.rows[[line, col]]]
            self._picked = tuple(ids.tolist())
            self._document.select(ids)
            self.view.pair = line, col
            self._work_out_pair()

    def _work_out_pair(self) -> None:
        """Computes the working of the selection, if that is two rows."""
        document, (heat, model) = self._document, self._matrix.value or (None, None)
        ids = tuple(document.selection[:3].tolist())
        is_picked = {*ids} == {*self._picked}
        pair = np.array(self._picked if is_picked else ids, np.intp)
        rows = NO_ROWS if model is None else model.data.rows_of(pair)
        self.view.update()
        if model is None or heat is None or len(rows) != 2 or rows[0] == rows[1]:
            self.view.pair = self.view.pair if is_picked and len(rows) == 2 else None
            document.jobs.cancel("pair")
            self._show_pair(None)
            return
        found = [np.flatnonzero(heat.rows == row) for row in rows]
        self.view.pair = (int(found[0][0]), int(found[1][0])) if all(map(len, found)) else None
        first, second = map(int, rows)
        document.jobs.start("pair", lambda _: PairTerms.of(model, first, second), self._show_pair, wait=0.02)

    @property
    def _is_side_by_side(self) -> bool:
        return self._sides.orientation() == Qt.Orientation.Horizontal

    def _show_pair(self, pair: PairTerms | None) -> None:
        """Shows a pair's working. Until there is one, the numbers have all the room."""
        self.breakdown.show_pair(pair)
        has_room = self.as_heat.isChecked() or self.grid.full_width < self.width() / 2
        is_shown = pair is not None or (has_room and self._is_side_by_side)
        if is_shown != self.breakdown.isVisibleTo(self):
            self.breakdown.setVisible(is_shown)
            self._invitation.setVisible(not is_shown)
            self._sides.refresh()
            self.grid.scrollTo(self.grid.currentIndex())
        self._fit_matrix()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_matrix()

    def _fit_matrix(self) -> None:
        """Gives the matrix the width for every column, up to half; or a heat map the height that is spare."""
        if self.grid.is_on_slide and self.grid.isVisibleTo(self):
            return  # the drawer shares out the room
        if not self._is_side_by_side and self.as_heat.isChecked():
            whole, terms = self._sides.height(), self.breakdown.grid
            words = WORKING_LINES * self.fontMetrics().height()
            wanted = round(words) + terms.size_of_text(terms.fontMetrics()).height()
            self._sides.setSizes([whole - (lower := min(wanted, round(MOST_FOR_WORKING * whole))), lower])
        needed = (
            self.grid.full_width
            + 2 * self.grid.frameWidth()
            + self.grid.verticalScrollBar().sizeHint().width()
        )
        sizes = self._sides.sizes()
        is_cut = self._is_side_by_side and self.grid.isVisibleTo(self) and sizes[0] < needed
        if is_cut and self.grid.full_width < self.width() / 2:
            self._sides.setSizes([needed, sum(sizes) - needed])


def _scaling_remark(model: Predictor) -> str:
    """Returns the caption's words on scaling, without which a cell checked by hand looks wrong."""
    settings = model.settings
    if settings.scaling == "none" or not SETTING_OPTIONS["scaling"].applies(settings, model.data):
        return ""
    return f", after {SCALINGS[settings.scaling].label.lower()} scaling"
