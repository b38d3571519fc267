"""Predicting a second file: the offer, the reading and the saving."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from itertools import islice
from pathlib import Path

from PySide6.QtCore import QObject, QStringListModel, Signal
from PySide6.QtWidgets import QComboBox, QDialogButtonBox, QFrame, QGridLayout, QScrollArea, QWidget

from knn_desktop.document.document import Document
from knn_desktop.document.edits.rereading import Origin
from knn_desktop.document.edits.second_file import can_predict, load_queries, match_values, require_lasting
from knn_desktop.engine.data.dataset import NO_TARGET
from knn_desktop.engine.data.labels import folded
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.files.options import ReadOptions, Switch
from knn_desktop.files.predictions import extras_that_apply, predictions_file, save_predictions
from knn_desktop.files.tables.query_checks import Unseen
from knn_desktop.files.tables.read import Reading, stem_of
from knn_desktop.ui.dialogs.questions import SAVED_TABLES, TABLES, Role, ask, ask_for_path
from knn_desktop.ui.widgets.controls import Dialog
from knn_desktop.ui.widgets.labels import describe, heading, plain_label
from knn_desktop.ui.widgets.layouts import vbox
from knn_desktop.wording import quoted, shown

MOST_LINES = 100
MOST_COMPARED = 50
"""Among more levels than this, a label that resembles one is as likely to be another thing."""
Button = QDialogButtonBox.StandardButton


def likely_level(label: str, known: Sequence[str]) -> str | None:
    """The one level that the label shortens, spells out or misspells. Labels with digits are left alone."""
    if len(known) > MOST_COMPARED or any(map(str.isdigit, label)):
        return None
    word, levels = folded(label).rstrip("."), {folded(level): level for level in known}
    found = [key for key in levels if key.startswith(word) or word.startswith(key)]
    found = found or get_close_matches(word, levels, cutoff=0.8)
    return levels[found[0]] if len(found) == 1 else None


class MatchDialog(Dialog):
    def __init__(self, unseen: Sequence[Unseen], parent: QWidget) -> None:
        super().__init__(parent, "Match Values")
        self.choices: dict[tuple[str, str], QComboBox] = {}
        """By column and unseen label."""
        self._known = {found.name: found.known for found in unseen}
        lines = QWidget()
        grid = QGridLayout(lines)
        grid.setHorizontalSpacing(16)
        for col, title in enumerate(("Column", "In the queries", "Queries", "In the table")):
            grid.addWidget(heading(title), 0, col)
        for found in unseen[:MOST_LINES]:
            self._add_lines(grid, found, max(MOST_LINES // len(unseen), 1))
        grid.setRowStretch(grid.rowCount(), 1)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setWidget(lines)
        scroll.setMinimumWidth(lines.sizeHint().width() + scroll.verticalScrollBar().sizeHint().width())
        text = "Choose what each unseen value stands for. The table and the files stay as they are."
        if sum(len(found.counts) for found in unseen) > len(self.choices):
            text += " Only the commonest values are listed."
        self.buttons = self.button_box(
            {Button.Ok: "Predict the queries with these values", Button.Cancel: "Leave them unseen"}
        )
        vbox(plain_label(text, wraps=True), scroll, self.buttons, parent=self, margins=None)

    def _add_lines(self, grid: QGridLayout, found: Unseen, most: int) -> None:
        levels = QStringListModel(["(leave unseen)", *map(shown, found.known)], self)
        for label, count in islice(found.counts.items(), most):
            choice = self.choices[found.name, label] = QComboBox()
            describe(choice, f"{found.name}: {label}", "The table's value that this one stands for")
            choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            choice.setMinimumContentsLength(14)
            choice.setModel(levels)
            if (level := likely_level(label, found.known)) is not None:
                choice.setCurrentIndex(found.known.index(level) + 1)
            line = grid.rowCount()
            for col, text in enumerate((shown(found.name), quoted(label), f"{count:,}")):
                grid.addWidget(plain_label(text), line, col)
            grid.addWidget(choice, line, 3)

    @property
    def matches(self) -> dict[str, dict[str, str]]:
        """By column, the level that was chosen for each label."""
        chosen: dict[str, dict[str, str]] = {}
        for (name, label), choice in self.choices.items():
            if choice.currentIndex() > 0:
                chosen.setdefault(name, {})[label] = self._known[name][choice.currentIndex() - 1]
        return chosen


class PredictionDialogs(QObject):
    loaded = Signal()

    def __init__(self, document: Document, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._window = document, window
        document.opened.connect(lambda: document.jobs.cancel("queries"))

    def offer(self, origin: Origin, reading: Reading, open_instead: Callable[[], None]) -> None:
        """Asks whether to predict a table that could be queries for the open one. Any other is opened."""
        document = self._document
        is_itself = document.origin is not None and document.origin.source == origin.source
        if reading.project or is_itself or not can_predict(document.data, reading.data):
            open_instead()
            return
        text = (
            f"{quoted(origin.name)} has the same attributes as {quoted(document.name)}. "
            "Predict its rows, or open it as a table of its own?"
        )
        load = partial(self.load, origin)
        predict = "&Predict", Role.AcceptRole, "Keep the open table, and let its rows vote", load
        own = "&Open", Role.ActionRole, "Replace the open table", open_instead
        ask(self._window, "Second file", text, predict, own)

    def choose(self) -> None:
        if self._document.data.target is None:
            self._document.refuse(NO_TARGET)
        else:
            ask_for_path(
                self._window, "Predict a File", TABLES, lambda path: self.load(Origin(path, ReadOptions()))
            )

    def load(self, origin: Origin) -> None:
        load_queries(self._document, origin.source, origin.options, self.loaded.emit)

    def switch(self, switch: Switch) -> None:
        """Reads the second file again, with the other side of a guess."""
        if (file := self._document.second_file) is not None:
            with self._document.refusals():
                require_lasting(file.source)
                self.load(Origin(file.source, replace(file.options, **switch.change)))

    def match(self) -> None:
        document = self._document
        if (check := document.analysis.queries.check) is not None and check.unseen:
            dialog = MatchDialog(check.unseen, self._window)
            dialog.accepted.connect(lambda: match_values(document, dialog.matches))
            dialog.open()

    def ask_where(self) -> None:
        if self._document.refuses_to_tell():
            return
        if self._document.project.queries is None:
            self._document.refuse("There are no predictions to save. Predict a file first.")
            return
        file = self._document.second_file
        name = f"{stem_of(file.name) if file else 'queries'} predicted.csv"
        ask_for_path(self._window, "Save Predictions", SAVED_TABLES, self._save, name)

    def _save(self, path: Path) -> None:
        document, project = self._document, self._document.project
        queries, file = project.queries, document.second_file
        if queries is None:
            return
        read_from = file.as_read if file else None

        def work(progress: Progress) -> None:
            model = Predictor(project.data, project.settings)
            extras = extras_that_apply(model, queries, lambda _: progress(0))
            with predictions_file(path) as output:
                save_predictions(model, queries, output, read_from, progress, extras)

        remark = (
            ""
            if read_from
            else " The queries are spelled as they were read, since their file has changed or is not at hand."
        )
        document.writes.start("Saving", path, work, lambda: document.notify(f"Saved {path.name}.{remark}"))
