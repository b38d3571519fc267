"""The Queries tab: a typed case, a picked row or a second file's, each beside its neighbors."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, Qt, QTimer
from PySide6.QtGui import QHideEvent, QResizeEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from knn_desktop.document.derived.query_neighbors import QueryNeighbors, row_title
from knn_desktop.document.derived.uncertainty import CaseAssessment, FileAssessment
from knn_desktop.document.derived.value import Derived
from knn_desktop.document.document import ANSWER_HIDDEN, NO_ROWS, Document
from knn_desktop.document.edits.second_file import remove_queries
from knn_desktop.document.history import SetFields
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.queries import typed_query
from knn_desktop.figures.scene import FittedProject
from knn_desktop.files.options import Switch
from knn_desktop.reports.sentences import vote_remark, vote_sentence
from knn_desktop.ui.dialogs.second_file import PredictionDialogs
from knn_desktop.ui.panels.ranges import AssessmentLines
from knn_desktop.ui.tabs.drawer import TabPage
from knn_desktop.ui.tabs.query_list import PredictionList
from knn_desktop.ui.tabs.query_models import CaseForm, FormModel, NeighborsModel, first_attribute
from knn_desktop.ui.widgets.controls import Choice, NameSearch, flat_button, small_button
from knn_desktop.ui.widgets.labels import (
    OneLine,
    Paragraph,
    describe,
    dim,
    heading,
    plain_caption,
    plain_label,
    plain_tip,
)
from knn_desktop.ui.widgets.layouts import hbox, vbox
from knn_desktop.ui.widgets.table_view import TableView
from knn_desktop.wording import counted

SOURCES = (
    ("form", "One case", "Type its values, or pick a row on the canvas or in the table"),
    ("file", "Second file", "The rows of another file, each with its prediction"),
)
INVITATION = "The prediction appears here, with the neighbors behind it and how each differs from the query."
MOST_NOTES = MOST_SWITCHES = 2
LIST_SHARE = 0.4
"""The most of the height that the form or the file takes, where it stands over the neighbors."""
Query = Callable[[], Dataset]
"""Makes a table of one row, which is work for a job if it is wide."""


class QueriesTab(TabPage):
    def __init__(self, document: Document, predicting: PredictionDialogs) -> None:
        super().__init__(document)
        self.form_cells, self.case_cells = FormModel(document), NeighborsModel()
        self.form = CaseForm(self.form_cells)
        self.file = PredictionList(document)
        self.cases = TableView(self.case_cells, "Cases", "The query and its neighbors", numbered=True)
        self.source = Choice("Queries", "Where the query comes from", SOURCES)
        self.summary, self.verdict = OneLine(muted=True), heading()
        self.remark, self.why = OneLine(), Paragraph(2, muted=True)
        self.verdict.setWordWrap(True)
        self.clear = flat_button("Clear", "Empty the form", self._clear)
        self.predict = flat_button(
            "Predict a File…", "Predict the rows of a file with the same attributes", predicting.choose
        )
        self.save = flat_button(
            "Save…", "Save the queries with their predictions, as CSV or Excel", predicting.ask_where
        )
        self.remove = flat_button(
            "Remove", "Take the second file off the canvas", lambda: remove_queries(document)
        )
        self.notes = plain_label(wraps=True)
        self.example = small_button(
            "Start from a Row", "Fill the form with one of the table's rows, to change it", self._take_a_row
        )
        self.match = small_button(
            "Match…", "Say which of the table's values the unseen ones stand for", predicting.match
        )
        self.switches = [small_button("", "Read the second file the other way") for _ in range(MOST_SWITCHES)]
        self._assessment = CaseAssessment(document.jobs, self)
        self.assessed = AssessmentLines(document, self._assessment)
        self._file_assessment = Derived[FileAssessment](
            document.jobs, "file assessment", self.follow, view=self
        )
        self._lay_out()
        self._guesses: Sequence[Switch] = ()
        self._picked = NO_ROWS
        """The selection that the form last took its values from."""
        self._is_typed = False
        """Whether the case was typed after the selected row was picked."""
        self._case = document.project.case

        self.source.chosen.connect(self.show_source)
        for index, button in enumerate(self.switches):
            button.clicked.connect(lambda _=False, index=index: predicting.switch(self._guesses[index]))
        self.form_cells.refused.connect(document.refuse)
        self.file.selectionModel().currentRowChanged.connect(
            lambda: None if self.file.is_restoring else self.follow()
        )
        self.file.sorted.connect(self.follow)
        self.cases.selectionModel().currentRowChanged.connect(self._light)
        document.opened.connect(self._reset)
        document.settings_changed.connect(lambda: self._dim_answer(not document.in_gesture))
        document.changed.connect(self._follow_case)
        document.analysis.fit_changed.connect(self.follow)
        document.analysis.queries.changed.connect(self.follow)
        document.analysis.queries.outdated.connect(self._dim_summary)
        document.selection_changed.connect(self.follow_at_rest)

    def _lay_out(self) -> None:
        self._lists, right = QStackedWidget(), QWidget()
        self._sides = sides = QSplitter(childrenCollapsible=False)
        self.form.horizontalHeader().setStretchLastSection(True)
        for grid in (self.form, self.file):
            self._lists.addWidget(grid)
        answer = self.verdict, self.assessed, self.assessed.unlike, self.remark, self.why
        self._invitation, words = QWidget(), plain_label(INVITATION, muted=True, wraps=True)
        words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        button = hbox(None, self.example, None)
        vbox(None, words, button, None, parent=self._invitation, margins=(30, 0, 30, 20), spacing=10)
        vbox(*answer, (self.cases, 1), (self._invitation, 1), parent=right, margins=(4, 0, 0, 0), spacing=1)
        sides.addWidget(self._lists)
        sides.addWidget(right)
        sides.setSizes([235, 565])
        sides.setStretchFactor(1, 1)
        controls = self.source, self.form.search, None, self.clear, self.predict, self.save, self.remove
        remarks = hbox((self.notes, 1), *self.switches, self.match, margins=(4, 0, 0, 0))
        self.lay_out(controls, self.summary, remarks, (sides, 1))

    def show_source(self, source: str) -> None:
        self.source.show_key(source)
        self.follow()
        self._share_height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        QTimer.singleShot(0, self, self._share_height)  # once the drawer has turned the splitter

    def _share_height(self) -> None:
        """Gives the neighbors the height that a short form does not need."""
        if self._sides.orientation() == Qt.Orientation.Vertical:
            form, whole = self.form, self._sides.height()
            height = round(LIST_SHARE * whole)
            if self.source.key == "form":
                lines = form.horizontalHeader().sizeHint().height() + form.verticalHeader().length()
                height = min(height, lines + 2 * form.frameWidth())
            self._sides.setSizes([height, whole - height])

    def refresh(self) -> None:
        fitted, is_form = self._document.analysis.fitted, self.source.key == "form"
        has_file = self._document.project.queries is not None
        self._lists.setCurrentWidget(self.form if is_form else self.file)
        self.clear.setVisible(is_form)
        self.form.search.setVisible(is_form and len(self._document.data.columns) > NameSearch.FEW_COLUMNS)
        self.save.setVisible(has_file and not is_form)
        self.remove.setVisible(has_file and not is_form)
        self._show_file_notes(not is_form)
        self._dim_summary()
        query = self._from_form(fitted) if is_form else self._from_file()
        own_row = self.form_cells.row if is_form else None
        hides = self._document.hides_answer
        self.save.setEnabled(not hides)
        if fitted is None or query is None or hides:
            self._document.jobs.cancel("cases")
            self._show_problem(ANSWER_HIDDEN if hides else self._document.analysis.problem)
            return
        self._document.jobs.start(
            "cases",
            lambda progress: QueryNeighbors.of(fitted, query(), own_row, progress),
            self._show_cases,
            refused=self._show_problem,
        )

    def hideEvent(self, event: QHideEvent) -> None:
        self._document.jobs.cancel("cases")
        self._document.analysis.queries.show_case(())
        self._document.set_highlight(NO_ROWS)

    def _from_form(self, fitted: FittedProject | None) -> Query:
        cells, selection = self.form_cells, self._document.selection
        data = fitted.projection.model.data if fitted else Dataset(())
        if not np.array_equal(selection[:2], self._picked):
            self._picked, self._is_typed = selection[:2], self._is_typed and len(selection) != 1
        rows = data.rows_of(selection[: len(selection) == 1 and not self._is_typed])
        is_new = [c.name for c in cells.attributes] != [c.name for c in data.attributes]
        with self.form.changing(len(data.attributes), 2, is_new):
            cells.attributes, cells.row = data.attributes, int(rows[0]) if len(rows) else None
        if is_new:
            self.form.fit_columns(widest=125)
            self.form.setColumnWidth(1, 40)
            self._share_height()
        if cells.row is not None:
            title = row_title(data, cells.row)
            self.summary.setText(f"{title}, left out of its own vote. Change a value to ask what if.")
            return partial(data.take, rows)
        self.summary.setText(
            "Type a case, or click a row on the canvas. An attribute left as ? does not count."
        )
        return partial(typed_query, cells.attributes, self._case)

    def _from_file(self) -> Query | None:
        queries = self._document.analysis.queries
        if (predictions := queries.predictions) is None:
            self._file_assessment.clear()
        else:
            work = partial(FileAssessment.of, predictions.model, predictions.queries)
            self._file_assessment.request(predictions, work, title="Assessing the queries")
        self.file.show_predictions(predictions, self._file_assessment.value)
        if predictions is None:
            self.summary.setText(queries.problem or "Drop a file with the same attributes on the window.")
            return None
        count = counted(len(predictions.queries), "query", "queries")
        self.summary.setText(count if self._document.hides_answer else predictions.summary)
        return partial(predictions.queries.take, np.array([self.file.current_query]))

    def _dim_summary(self) -> None:
        dim(self.summary, self.source.key == "file" and self._document.analysis.queries.is_stale)

    def _dim_answer(self, is_stale: bool) -> None:
        for part in (self.verdict, self.assessed, self.cases):
            dim(part, is_stale)

    def _show_file_notes(self, is_shown: bool) -> None:
        file = self._document.second_file
        check = self._document.analysis.queries.check if is_shown else None
        self._guesses = file.switches[:MOST_SWITCHES] if check and file else ()
        self._show_notes([*(check.notes if check else ()), *(guess.note for guess in self._guesses)])
        self.match.setVisible(bool(check and check.unseen))
        for index, button in enumerate(self.switches):
            button.setVisible(index < len(self._guesses))
        for button, guess in zip(self.switches, self._guesses, strict=False):
            label = f"Queries: {guess.label}"
            button.setText(plain_caption(label))
            describe(button, label, plain_tip(f"For the second file only. {guess.note}"))

    def _show_notes(self, notes: Sequence[str]) -> None:
        more = f" Point here for {len(notes) - MOST_NOTES} more." if len(notes) > MOST_NOTES else ""
        self.notes.setText("\n".join(notes[:MOST_NOTES]) + more)
        self.notes.setToolTip(plain_tip("\n".join(notes)))
        self.notes.setVisible(bool(notes))

    def _show_cases(self, cases: QueryNeighbors) -> None:
        model = cases.fitted.projection.model
        self._dim_answer(False)
        with self.cases.changing(len(cases.rows) + 1, first_attribute(cases) + len(cases.attributes), True):
            self.case_cells.cases = cases
        self._invitation.hide()
        self.why.show()
        self.cases.show()
        self.cases.fit_columns(widest=130)
        self.why.setText(self.case_cells.why(self.cases.currentIndex().row()))
        self.verdict.setText(vote_sentence(cases.vote, model))
        self.remark.setText(vote_remark(cases.vote, model))
        self.remark.setVisible(bool(self.remark.text()))
        own_row = self.form_cells.row if self.source.key == "form" else None
        self._assessment.follow(model, cases.query, cases.vote, own_row)
        if self.source.key == "form":
            self._show_notes([found.note for found in cases.unseen])
        self._document.analysis.queries.show_case(cases.marks)

    def _show_problem(self, problem: str) -> None:
        with self.cases.changing(0, 0):
            self.verdict.setText("")
            self.remark.setText("")
            self.why.setText(problem)
        self.cases.hide()
        self._invitation.show()
        document = self._document
        is_blank = self.source.key == "form" and self.form_cells.row is None and not self._case
        can_start = (
            is_blank and len(document.data) > 0 and not (document.hides_answer or document.analysis.problem)
        )
        self.example.setVisible(can_start)
        self.why.setVisible(not can_start)  # the line over the form says the same
        self._assessment.clear()
        self._document.analysis.queries.show_case(())

    def _light(self, index: QModelIndex) -> None:
        if index.isValid() and self.cases.hasFocus() and not self.cases.is_restoring:
            cases = self.case_cells.cases
            self.why.setText(self.case_cells.why(index.row()))
            rows = cases.rows[max(index.row() - 1, 0) : index.row()]
            self._document.set_highlight(cases.fitted.projection.model.data.ids[rows])

    def _follow_case(self) -> None:
        if (case := self._document.project.case) != self._case:
            self._case, self._is_typed = case, bool(case)
            self.follow()

    def _take_a_row(self) -> None:
        self._is_typed = False
        self._document.select(self._document.data.ids[:1])
        self.form.setFocus()
        self.follow()

    def _clear(self) -> None:
        self._is_typed = False
        self._document.select(NO_ROWS)
        if self._case:
            self._document.do("Clear the case", SetFields({"case": {}}))
        self.follow()

    def _reset(self) -> None:
        self._is_typed = False
        self.show_source("form" if self._document.project.queries is None else "file")
