"""Predicting a second file: the offer, the reading and the saving."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from knn_desktop.document.document import ANSWER_HIDDEN, Document
from knn_desktop.document.origin import Origin
from knn_desktop.document.second_file import (
    can_predict,
    load_queries,
    match_values,
    require_lasting,
    setting_queries,
)
from knn_desktop.engine.errors import Progress
from knn_desktop.engine.model import Model
from knn_desktop.files.atomic import atomic_write
from knn_desktop.files.options import ReadOptions, Switch
from knn_desktop.files.predictions import save_predictions
from knn_desktop.files.reading import Reading, stem_of
from knn_desktop.files.wording import quoted
from knn_desktop.ui.files import TABLES
from knn_desktop.ui.panels.tables.match_dialog import MatchDialog
from knn_desktop.ui.questions import add_answer, ask_for_path, question

Role = QMessageBox.ButtonRole


class Predicting(QObject):
    loaded = Signal()

    def __init__(self, document: Document, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._window = document, window
        document.opened.connect(lambda: document.jobs.cancel("queries"))

    def offer(self, origin: Origin, reading: Reading, open_instead: Callable[[], None]) -> None:
        """Asks only if the table that was read could be queries for the open one."""
        document = self._document
        is_itself = document.origin is not None and document.origin.source == origin.source
        if reading.project or is_itself or not can_predict(document.data, reading.data):
            open_instead()
            return
        text = (
            f"{quoted(origin.name)} has the same attributes as {quoted(document.name)}. "
            "Predict its rows, or open it as a table of its own?"
        )
        box = question(self._window, "Second file", text, QMessageBox.StandardButton.Cancel)
        predict = add_answer(box, "&Predict", Role.AcceptRole, "Keep the open table, and let its rows vote")
        own = add_answer(box, "&Open", Role.ActionRole, "Replace the open table")
        own.clicked.connect(lambda: open_instead())
        box.setDefaultButton(predict)
        predict.clicked.connect(lambda: self.load(origin))
        box.open()

    def choose(self) -> None:
        if self._document.data.target is None:
            self._document.refuse("The table has no target to predict. Choose one.")
        else:
            ask_for_path(
                self._window, "Predict a File", TABLES, lambda path: self.load(Origin(path, ReadOptions()))
            )

    def load(self, origin: Origin) -> None:
        load_queries(self._document, origin.source, origin.options, self.loaded.emit)

    def switch(self, switch: Switch) -> None:
        """Reads the second file again, with the other side of a guess."""
        if (file := self._document.analysis.queries.file) is not None:
            with self._document.refusals():
                require_lasting(file.source)
                self.load(Origin(file.source, replace(file.options, **switch.change)))

    def match(self) -> None:
        document = self._document
        if (check := document.analysis.queries.check) is not None and check.unseen:
            dialog = MatchDialog(check.unseen, self._window)
            dialog.accepted.connect(lambda: match_values(document, dialog.matches))
            dialog.open()

    def remove(self) -> None:
        if self._document.project.queries is not None:
            self._document.do("Remove queries", *setting_queries(self._document, None, None))

    def ask_where(self) -> None:
        if self._document.hides_answer:
            self._document.refuse(ANSWER_HIDDEN)
            return
        if self._document.project.queries is None:
            self._document.refuse("There are no predictions to save. Predict a file first.")
            return
        file = self._document.analysis.queries.file
        name = f"{stem_of(file.name) if file else 'queries'} predicted.csv"
        ask_for_path(self._window, "Save Predictions", "CSV (*.csv)", self._save, name)

    def _save(self, path: Path) -> None:
        document, project = self._document, self._document.project
        queries, file = project.queries, document.analysis.queries.file
        if queries is None:
            return
        read_from = file.as_read if file else None

        def work(progress: Progress) -> None:
            with atomic_write(path) as output:
                save_predictions(Model(project.data, project.settings), queries, output, read_from, progress)

        remark = (
            ""
            if read_from
            else " The queries are spelled as they were read, since their file has changed or is not at hand."
        )
        document.writes.start("Saving", path, work, lambda: document.notify(f"Saved {path.name}.{remark}"))
