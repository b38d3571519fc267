"""Predicting a second file: the offer, the reading and the saving."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from knn_desktop.document.columns import customs_of
from knn_desktop.document.document import Document
from knn_desktop.document.edits import SetFields
from knn_desktop.document.origin import Origin
from knn_desktop.document.second_file import can_predict, save_predictions
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.errors import Progress
from knn_desktop.engine.model import Model
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.reading import Reading, read, stem_of
from knn_desktop.files.wording import quoted
from knn_desktop.ui.files import TABLES
from knn_desktop.ui.questions import add_answer, ask_for_path, question
from knn_desktop.ui.saving import stamp_of

Role = QMessageBox.ButtonRole


class Predicting(QObject):
    loaded = Signal()

    def __init__(self, document: Document, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._window = document, window
        self._last: tuple[Origin, Dataset, object] | None = None
        """The file that was last read, what it gave, and its stamp then."""
        document.opened.connect(self._forget)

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
        document, data = self._document, self._document.data
        date_order = origin.options.date_order or customs_of(document).date_order
        options = replace(origin.options, like=data, date_order=date_order, target=..., ignore=(), kinds={})
        origin, stamp = replace(origin, options=options), _stamp(origin)

        def done(reading: Reading) -> None:
            self._last = origin, reading.data, stamp
            document.do("Predict a file", SetFields({"queries": reading.data}))
            self.loaded.emit()
            if reading.warnings:
                document.notify(" ".join(reading.warnings))

        document.jobs.start(
            "queries",
            lambda progress: read(origin.source, options, progress),
            done,
            title=f"Reading {origin.name}",
        )

    def remove(self) -> None:
        if self._document.project.queries is not None:
            self._document.do("Remove queries", SetFields({"queries": None}))

    def ask_where(self) -> None:
        if self._document.project.queries is None:
            self._document.refuse("There are no predictions to save. Predict a file first.")
            return
        name = f"{stem_of(self._last[0].name) if self._last else 'queries'} predicted.csv"
        ask_for_path(self._window, "Save Predictions", "CSV (*.csv)", self._save, name)

    def _save(self, path: Path) -> None:
        document, project, origin = self._document, self._document.project, None
        queries = project.queries
        if queries is None:
            return
        if self._last is not None and self._last[1:] == (queries, _stamp(self._last[0])):
            origin = self._last[0]

        def work(progress: Progress) -> None:
            save_predictions(Model(project.data, project.settings), queries, origin, path, progress)

        remark = (
            "" if origin else " The queries are spelled as they were read, since their file or names changed."
        )
        document.writes.start("Saving", path, work, lambda: document.notify(f"Saved {path.name}.{remark}"))

    def _forget(self) -> None:
        self._document.jobs.cancel("queries")
        self._last = None


def _stamp(origin: Origin) -> object:
    return stamp_of(origin.source) if isinstance(origin.source, Path) else None
