"""Puts the bar, the tabs and their actions into the window."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QWidget

from knn_desktop.document.document import Document
from knn_desktop.document.edits.cells import fill_table_gaps
from knn_desktop.document.edits.last_choices import Choices, restore_choices
from knn_desktop.document.edits.rereading import Origin, is_edited, options_in_force, read_again
from knn_desktop.files.options import Pasted, ReadOptions
from knn_desktop.ui.dialogs.import_preview import ImportPreviewDialog
from knn_desktop.ui.dialogs.questions import Role, ask
from knn_desktop.ui.dialogs.second_file import PredictionDialogs
from knn_desktop.ui.files import Files, dropped_paths
from knn_desktop.ui.panels.messages import MessageBar
from knn_desktop.ui.panels.reading_bar import TableBar
from knn_desktop.ui.tabs.attributes import AttributesTab
from knn_desktop.ui.tabs.distances import DistancesTab
from knn_desktop.ui.tabs.drawer import Drawer
from knn_desktop.ui.tabs.queries import QueriesTab
from knn_desktop.ui.tabs.table import TableTab
from knn_desktop.ui.widgets.controls import action
from knn_desktop.wording import quoted


class TableActions(QObject):
    def __init__(
        self, document: Document, files: Files, message: MessageBar, drawer: Drawer, window: QWidget
    ) -> None:
        super().__init__(window)
        self._document, self._files, self._message = document, files, message
        self._drawer, self._window = drawer, window
        self.bar, self.predicting = TableBar(document, self._read_again), PredictionDialogs(document, window)
        for title, tip, build in (
            ("Table", "Every row, to sort, select and edit", TableTab),
            ("Attributes", "Names, kinds and weights", AttributesTab),
            ("Distances", "The dissimilarity matrix, and the working of a pair", DistancesTab),
        ):
            drawer.add(title, tip, partial(build, document))
        queries = partial(QueriesTab, document, self.predicting)
        drawer.add("Queries", "A case beside its neighbors, or a second file", queries)

        self.paste = action(self, "&Paste as a Table", self._paste, QKeySequence.StandardKey.Paste)
        self.preview = action(self, "Reading &Preview…", self._preview, "Ctrl+R")
        self.case = action(self, "Predic&t One Case", self._type_case)
        self.predict = action(self, "Predict a &File…", self.predicting.choose, "Ctrl+Shift+P")
        self.save = action(self, "&Save Predictions…", self.predicting.ask_where)
        self.check = action(self, "Chec&k Rows", self._check_rows)
        self.fill = action(self, "Fi&ll Gaps", partial(fill_table_gaps, document))
        self.data_actions = [self.preview, self.case, self.predict, self.save, self.check, self.fill]
        files.before_opening = self.predicting.offer
        files.unreadable.connect(self._offer_preview)
        files.choices_found.connect(self._offer_choices)
        self.bar.options.clicked.connect(self._preview)
        self.predicting.loaded.connect(lambda: self.show_queries("file"))
        document.changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        self.preview.setEnabled(self._document.origin is not None)
        self.save.setEnabled(self._document.project.queries is not None)

    def _paste(self) -> None:
        mime = QGuiApplication.clipboard().mimeData()
        files = dropped_paths(mime) if mime else []
        text = mime.text() if mime else ""
        if len(files) == 1:
            self._files.open(files[0])
        elif "\n" in text.strip() or "\r" in text.strip():
            self._files.open(Pasted(text))
        else:
            self._document.refuse(
                "There is no table to paste. Copy two or more rows from a spreadsheet first."
            )

    def _preview(self) -> None:
        document = self._document
        if (origin := document.origin) is None:
            return
        options = options_in_force(document)
        preview = ImportPreviewDialog(document.jobs, replace(origin, options=options), self._window)
        preview.accepted.connect(
            lambda: None if preview.options == options else self._read_again(preview.options)
        )
        preview.open()

    def _offer_preview(self, origin: Origin) -> None:
        def correct() -> None:
            preview = ImportPreviewDialog(self._document.jobs, origin, self._window)
            preview.accepted.connect(lambda: self._files.open(origin.source, preview.options))
            preview.open()

        source = origin.source
        if isinstance(source, Pasted) or (os.path.isfile(source) and source.suffix.lower() != ".knn"):
            self._message.offer("Preview…", "See the first lines, and say how to read them", correct)

    def _offer_choices(self, choices: Choices) -> None:
        document = self._document
        parts = [choices.panels[choices.panel].describe()]
        if choices.target != document.data.target:
            parts.append(f"target {quoted(choices.target)}" if choices.target else "no target")
        if choices.second_file is not None:
            parts.append(f"predicting {quoted(Path(choices.second_file).name)}")
        document.notify(f"Last time: {'; '.join(parts)}.")
        tip = "Go back to the choices that you left this table with"
        self._message.offer("Restore", tip, partial(restore_choices, document, choices))

    def _read_again(self, options: ReadOptions) -> None:
        again = partial(read_again, self._document, options)
        if not is_edited(self._document):
            again()
            return
        text = "Reading the table again replaces your edits to it. The settings stay, and Undo takes it back."
        answer = "&Read Again", Role.DestructiveRole, "Replace the edits", again
        ask(self._window, "Read again", text, answer)

    def _check_rows(self) -> None:
        tab = self._drawer.open("Table")
        assert isinstance(tab, TableTab)
        tab.check.setChecked(True)
        tab.grid.setFocus()

    def _type_case(self) -> None:
        self.show_queries("form").form.start_typing()

    def show_queries(self, source: str) -> QueriesTab:
        tab = self._drawer.open("Queries")
        assert isinstance(tab, QueriesTab)
        tab.show_source(source)
        return tab
