"""The preview, in which every guess of the reader can be corrected."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtGui import QColor, QFontDatabase
from PySide6.QtWidgets import QDialogButtonBox, QFormLayout, QPlainTextEdit, QWidget

from knn_desktop.document.derived.import_preview import ImportPreview
from knn_desktop.document.edits.rereading import Origin
from knn_desktop.document.jobs import Jobs
from knn_desktop.engine.data.column import KINDS
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.files.options import DATE_ORDERS, DECIMAL_MARKS, ENCODINGS, SEPARATORS, ReadOptions
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.controls import Choice, Dialog
from knn_desktop.ui.widgets.labels import describe, heading
from knn_desktop.ui.widgets.layouts import hbox, vbox
from knn_desktop.ui.widgets.table_model import (
    EDITABLE,
    FIXED,
    Flag,
    TableModel,
    column_foreground,
    short_text,
)
from knn_desktop.ui.widgets.table_view import TableView

Button = QDialogButtonBox.StandardButton
BUTTONS = {Button.Open: "Read the whole file in this way", Button.Cancel: "Leave everything as it is (Esc)"}
FIELDS: dict[str, tuple[str, str, dict[Any, str]]] = {
    "sheet": ("S&heet", "The sheet of the workbook", {}),
    "separator": ("&Separator", "What stands between cells", {v: name for name, v in SEPARATORS.items()}),
    "encoding": ("&Encoding", "Change it if accents or other letters look wrong", ENCODINGS),
    "transpose": ("&Lines are", "Whether to swap rows and columns", {False: "rows", True: "attributes"}),
    "header": ("&First row", "Whether the first row names the columns", {True: "names", False: "data"}),
    "decimal": ("Decimal &mark", "How numbers are written", DECIMAL_MARKS),
    "date_order": ("&Date order", "Whether 03/04/2031 has the day or the month first", DATE_ORDERS),
    "na_is_missing": ("&NA means", "In a column of categories", {True: "missing", False: "a category"}),
    "target": ("&Target", "The column to predict", {}),
}
"""By field of ReadOptions: the label, the tooltip, and the usual values."""


class PreviewModel(TableModel):
    """The kinds on the first line, and then the rows."""

    def __init__(self, choose_kind: Callable[[str, str], None]) -> None:
        super().__init__()
        self.table, self._choose_kind = Dataset(()), choose_kind

    def heading(self, col: int) -> str:
        name = self.table.columns[col].name
        role = {self.table.target: "target", self.table.group: "group"}.get(name)
        return f"{name} ({role})" if role else name

    def line_name(self, line: int) -> str:
        return str(line or "kind")

    def text(self, line: int, col: int) -> str:
        return short_text(self.table.columns[col], line - 1) if line else self.table.columns[col].kind

    def is_number(self, col: int) -> bool:
        return self.table.columns[col].levels is None

    def background(self, line: int, col: int) -> QColor | None:
        return None if line else theme.translucent(theme.current().accent, 0.12)

    def foreground(self, line: int, col: int) -> QColor | None:
        return column_foreground(self.table.columns[col])

    def cell_flags(self, line: int, col: int) -> Flag:
        return FIXED if line else EDITABLE

    def choices(self, line: int, col: int) -> Sequence[tuple[str, str]]:
        return () if line else list(KINDS.items())

    def set_text(self, line: int, col: int, text: str) -> None:
        if text:
            self._choose_kind(self.table.columns[col].name, text)


class ImportPreviewDialog(Dialog):
    """Once it is accepted, `options` is what the user settled on."""

    def __init__(self, jobs: Jobs, origin: Origin, parent: QWidget) -> None:
        super().__init__(parent, f"Reading {origin.name}")
        self._jobs, self._source, self.options = jobs, origin.source, origin.options
        self._good: ReadOptions | None = None
        """The options of the table on show."""
        self.cells = PreviewModel(
            lambda name, kind: self._change("kinds", {**self.options.kinds, name: kind})
        )
        self.grid = TableView(self.cells, "Preview", "Click a kind to change it", numbered=True)
        self.summary = heading()
        self.raw, self.notes = QPlainTextEdit(readOnly=True), QPlainTextEdit(readOnly=True)
        describe(self.raw, "The first lines", "The first lines, as they stand in the file")
        describe(self.notes, "Notes", "What was decided in reading")
        self.raw.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.raw.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.raw.hide()
        self.notes.setFixedHeight(5 * self.fontMetrics().lineSpacing() + 12)
        self.choices = {
            field: Choice(label.replace("&", ""), tip, width=16) for field, (label, tip, _) in FIELDS.items()
        }
        buttons = self.button_box(BUTTONS)
        self.open_button = buttons.button(Button.Open)
        self.form = QFormLayout()
        for field, choice in self.choices.items():
            self.form.addRow(FIELDS[field][0], choice)
            choice.chosen.connect(partial(self._change, field))
        right = vbox(self.summary, self.grid, self.raw, self.notes, buttons)
        hbox(self.form, (right, 1), parent=self, margins=None)
        self.resize(min(1000, parent.width()), min(540, parent.height()))
        self.finished.connect(lambda: jobs.cancel("preview"))
        self._try()

    def _change(self, field: str, value: Any) -> None:
        self.options = replace(self.options, **{field: value})
        if field == "transpose":
            self.options = replace(self.options, header=None)
        self._try(is_role=field in ("kinds", "target"))

    def _try(self, is_role: bool = False) -> None:
        self.open_button.setEnabled(False)
        self._jobs.start(
            "preview", partial(ImportPreview.of, self._source, self.options), partial(self._show, is_role)
        )

    def _show(self, is_role: bool, preview: ImportPreview) -> None:
        if preview.reading is None and is_role and self._good is not None:
            # The table stays, or there would be no way to take the kind back.
            self.options = self._good
            self.choices["target"].show_key(self.cells.table.target)
            self.notes.setPlainText(preview.problem)
            self.open_button.setEnabled(True)
            return
        reading, self.options = preview.reading, preview.options
        data = reading.data if reading else Dataset(())
        self._good = self.options if reading else None
        with self.grid.changing(len(data) + bool(reading), len(data.columns), moves_lines=True):
            self.cells.table = data
        self.grid.fit_columns()
        self.grid.setVisible(reading is not None)
        self.raw.setVisible(reading is None)
        self.raw.setPlainText(preview.first_lines)
        self.open_button.setEnabled(reading is not None)
        self.summary.setText(preview.summary)
        self.notes.setPlainText(preview.problem or "\n".join(data.notes))
        is_text = not preview.sheets
        for field, (_, _, usual) in FIELDS.items():
            self._offer(field, usual.items(), getattr(preview.in_effect, field), reading is None and is_text)
        self._offer("sheet", ((name, name) for name in preview.sheets), preview.in_effect.sheet)
        self._offer("target", [(None, "none"), *((name, name) for name in data.names)], data.target)
        self.form.setRowVisible(self.choices["target"], reading is not None)
        self.form.setRowVisible(
            self.choices["header"], reading is None or preview.in_effect.header is not None
        )

    def _offer(self, field: str, values: Iterable[tuple[Any, str]], value: Any, anyway: bool = False) -> None:
        """Fills a field's list. A field with no value does not apply to this file, and is hidden."""
        choice, labels = self.choices[field], dict(values)
        labels.setdefault(value, "guess" if value is None else str(value))
        choice.offer((key, label, "") for key, label in labels.items())
        choice.show_key(value)
        self.form.setRowVisible(choice, value is not None or anyway)
