"""The lines of the table's bar on its group, its leaks and a target that drifts, each with its remedy."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from PySide6.QtWidgets import QToolButton, QWidget

from knn_desktop.document.derived.value import Derived
from knn_desktop.document.document import Document
from knn_desktop.document.edits.columns import set_group, set_time, use_columns
from knn_desktop.files.tables.scoring_roles import FEWEST_GROUPS, RoleNote, can_be_group, role_notes
from knn_desktop.ui.widgets.controls import flat_button, small_button
from knn_desktop.ui.widgets.labels import plain_label
from knn_desktop.ui.widgets.layouts import hbox, vbox

Remedy = tuple[str, str, Callable[[], None]]
"""A button's label, its tooltip and what it does."""


class NoteLines(QWidget):
    """Notes, each on a line beside its buttons. With none, it takes no room."""

    def __init__(self) -> None:
        super().__init__()
        self._box, self._lines = vbox(parent=self, spacing=2), list[QWidget]()
        self.hide()

    def show_notes(self, notes: Sequence[tuple[str, Sequence[QToolButton]]]) -> None:
        for line in self._lines:
            line.hide()
            line.deleteLater()
        self._lines = [QWidget() for _ in notes]
        for line, (text, buttons) in zip(self._lines, notes, strict=True):
            hbox((plain_label(text, wraps=True), 1), *buttons, parent=line, spacing=4)
            self._box.addWidget(line)
        self.setVisible(bool(notes))


class RoleNotes(NoteLines):
    def __init__(self, document: Document, bar: QWidget) -> None:
        """The notes are looked for only while the `bar` is visible."""
        super().__init__()
        self._document = document
        self._notes = Derived[list[RoleNote]](document.jobs, "role notes", self._show, view=bar)
        self._closed: set[str] = set()
        self.texts: list[str] = []
        self.buttons: dict[str, QToolButton] = {}
        document.opened.connect(self._start_over)
        document.data_changed.connect(self._request)

    def _start_over(self) -> None:
        self._closed.clear()
        self._notes.clear()
        self._request()

    def _request(self) -> None:
        data = self._document.data
        # Only other roles, kinds or size call for a new search, so that the bar holds still in editing.
        heads = data.names, [c.kind for c in data.columns], [c.used for c in data.columns]
        inputs = data.target, data.group, data.by_time, heads, len(data).bit_length()
        if not self._document.in_gesture:
            self._notes.request(inputs, partial(role_notes, data))

    def _show(self) -> None:
        notes = [note for note in self._notes.value or () if note.text not in self._closed]
        lines, self.buttons, self.texts = [], {}, [note.text for note in notes]
        for note in notes:
            buttons = {
                label: small_button(label, tip, partial(self._apply, remedy))
                for label, tip, remedy in self._remedies(note)
            }
            close = flat_button("✕", "Hide this note, and change nothing", partial(self._close, note))
            sign = "⚠ " if note.kind in ("leak", "drift") else ""
            lines.append((sign + note.text, [*buttons.values(), close]))
            self.buttons |= buttons
        self.show_notes(lines)

    def _remedies(self, note: RoleNote) -> Iterator[Remedy]:
        document, first = self._document, note.columns[0]
        it = "it" if len(note.columns) == 1 else "them"
        if note.kind == "group":
            tip = "Score each row alone. Rows of one group can then give each other's target away"
            yield "No group", tip, partial(set_group, document, None)
        elif note.kind == "dropped":
            tip = "Right only if the value is known before the target is"
            yield f"Use {it}", tip, partial(use_columns, document, note.columns, True)
        elif note.kind == "drift":
            tip = "Predict each block of time from the rows before it, as a forecast must"
            yield "Earlier predicts later", tip, partial(set_time, document, first)
        else:
            if self._may_be_group(note):
                tip = "If it names a subject with several rows: hold those rows out together in every score"
                yield "Make it the group", tip, partial(set_group, document, first)
            tip = "Leave it out of the distances, so that the score shows what the others can tell"
            yield f"Drop {it}", tip, partial(use_columns, document, note.columns, False)

    def _may_be_group(self, note: RoleNote) -> bool:
        data = self._document.data
        if len(note.columns) > 1 or data.group is not None or data.find(note.columns[0]) is None:
            return False
        column = data[note.columns[0]]
        return can_be_group(column) and len(column.levels or ()) >= FEWEST_GROUPS

    def _apply(self, remedy: Callable[[], None], *_: object) -> None:
        with self._document.refusals():
            remedy()

    def _close(self, note: RoleNote, *_: object) -> None:
        self._closed.add(note.text)
        self._show()
