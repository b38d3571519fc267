"""The bar above the canvas that says how the table was read, and holds its target."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton, QWidget

from knn_desktop.document.document import Document
from knn_desktop.document.edits.columns import set_target
from knn_desktop.document.edits.rereading import options_in_force
from knn_desktop.files.options import ReadOptions, Source, Switch
from knn_desktop.files.tables.change_roles import holds_whole_numbers
from knn_desktop.files.tables.read import Reading
from knn_desktop.ui.panels.role_notes import NoteLines, RoleNotes
from knn_desktop.ui.widgets.controls import Choice, flat_button, small_button
from knn_desktop.ui.widgets.labels import Paragraph, buddy_label, plain_caption, plain_tip
from knn_desktop.ui.widgets.layouts import hbox, vbox

MOST_SWITCHES = 2
ROLES = (
    (True, "classes", "Predict one of the numbers, by a vote"),
    (False, "values", "Predict any number, by a mean"),
)


class TableBar(QWidget):
    def __init__(self, document: Document, read_again: Callable[[ReadOptions], None]) -> None:
        super().__init__()
        self._document, self._read_again = document, read_again
        self._reading: Reading | None = None
        self._names: list[str] | None = None
        self.notes = Paragraph(2, cut=Qt.TextElideMode.ElideRight)
        self.switches: list[QToolButton] = []
        self.target = Choice("Target", "The column to predict", width=11)
        self.role = Choice("Kind of target", "Whether the whole numbers are classes or values", ROLES, 5)
        self.options = flat_button("Preview…", "See how the file is read, and correct any guess")
        self.label = buddy_label("&Target", self.target)
        self.confirm = small_button(
            "Yes", "This column is only a guess from its place. Keep it as the target", self._settle
        )
        self._settled: Source | None = None
        """The source whose target the user has confirmed or chosen."""
        controls = self.options, self.label, self.target, self.role, self.confirm
        self.role_notes, self._guesses = RoleNotes(document, self), NoteLines()
        top = hbox((self.notes, 1), *controls, spacing=4)
        vbox(top, self.role_notes, self._guesses, parent=self, spacing=2)
        self.target.chosen.connect(lambda name: self._choose(name, None))
        self.role.chosen.connect(lambda as_classes: self._choose(document.data.target, as_classes))
        document.data_changed.connect(self._refresh)
        document.notified.connect(self._show_target)
        self.hide()

    def _choose(self, name: str | None, as_classes: bool | None) -> None:
        set_target(self._document, name, as_classes)
        self._settle()

    def _settle(self) -> None:
        origin = self._document.origin
        self._settled = origin.source if origin else None
        self._show_question()

    def _show_question(self) -> None:
        reading, origin = self._document.reading, self._document.origin
        is_guess = (
            reading is not None
            and reading.is_target_by_place
            and reading.data.target == self._document.data.target
        )
        is_open = is_guess and origin is not None and origin.source is not self._settled
        self.label.setText("Is this the &target?" if is_open else "&Target")
        self.confirm.setVisible(is_open)

    def _refresh(self) -> None:
        document = self._document
        if document.in_gesture:
            return
        # A project has no reading, but its target must still be changeable.
        data = document.data
        self.setVisible(
            document.reading is not None or len(data.columns) > 3 or bool(data.notes or data.group)
        )
        self.options.setVisible(document.origin is not None)
        if document.reading is not self._reading or document.reading is None:
            self._reading = document.reading
            self._show_notes()
        if (names := data.names) != self._names:
            self._names = names
            self.target.offer([(None, "none", "Only distances and neighbors"), *((n, n, "") for n in names)])
        self._show_target()

    def _show_target(self) -> None:
        data = self._document.data
        self.target.show_key(data.target)
        self.role.setVisible(data.target_column is not None and holds_whole_numbers(data.target_column))
        self.role.show_key(data.has_classes)
        self._show_question()

    def _show_notes(self) -> None:
        reading = self._reading
        lines = [f"{reading.summary}."] if reading else []
        lines += self._document.data.notes
        switches = reading.switches[:MOST_SWITCHES] if reading else ()
        self.notes.setText(" ".join(line for line in lines if all(line != each.note for each in switches)))
        self.notes.setToolTip(plain_tip("\n".join(lines)))
        self.switches = [*map(self._reversing_button, switches)]
        self._guesses.show_notes(
            [(each.note, [button]) for each, button in zip(switches, self.switches, strict=True)]
        )

    def _reversing_button(self, switch: Switch) -> QToolButton:

        def read_again() -> None:
            self._read_again(replace(options_in_force(self._document), **switch.change))

        button = small_button(plain_caption(switch.label), switch.label, read_again)
        button.setToolTip(plain_tip(switch.note))
        return button
