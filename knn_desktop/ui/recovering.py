"""Offering back the work of a window that crashed."""

from collections.abc import Callable, Iterator
from datetime import datetime

from PySide6.QtWidgets import QWidget

from knn_desktop.document.document import Document
from knn_desktop.document.recovery import Autosave, LessonAutosave, RecoverySlot, abandoned_slots
from knn_desktop.files.tables.read import Reading, read
from knn_desktop.ui.dialogs.questions import Role, add_answer, question
from knn_desktop.ui.saving import Saving
from knn_desktop.ui.widgets.focus import finish_typing


class Recovering:
    def __init__(self, document: Document, window: QWidget, saving: Saving) -> None:
        self._document, self._window, self._saving = document, window, saving
        self.autosave, self.lesson_autosave = Autosave(document), LessonAutosave(document)
        self.recover_lesson: Callable[[RecoverySlot], None] = lambda _: None
        """Set by whoever edits lessons."""

    def keep_work(self) -> None:
        """Autosaves at once, since the program may be about to end with no time for a question."""
        finish_typing(self._window)
        self.autosave.flush()
        self.lesson_autosave.flush()

    def offer(self) -> bool:
        """Asks about each abandoned autosave in turn. Returns whether there was any."""
        return self._ask(abandoned_slots())

    def offer_on_request(self) -> None:
        if not self.offer():
            self._document.notify("There is no unsaved work to recover.")

    def _ask(self, slots: Iterator[RecoverySlot]) -> bool:
        slot = next(slots, None)
        if slot is None:
            return False
        when = datetime.fromtimestamp(slot.file.stat().st_mtime)
        text = (
            f"“{slot.name}” was left unsaved. Recover it as it was on {when:%B} {when.day} at {when:%H:%M}?"
        )
        box = question(self._window, "Recover unsaved work", text)
        recover = add_answer(box, "&Recover", Role.AcceptRole, "Open it as it was")
        discard = add_answer(box, "&Discard", Role.DestructiveRole, "Delete it for good")
        box.setDefaultButton(recover)
        box.setEscapeButton(add_answer(box, "&Later", Role.RejectRole, "Keep it, and ask at the next start"))

        def answered() -> None:
            if box.clickedButton() is discard:
                slot.remove()
            else:
                slot.release()
            if box.clickedButton() is not recover:
                self._ask(slots)
            elif slot.holds_lesson:  # it opens in its own window, so a document can be recovered too
                self.recover_lesson(slot)
                self._ask(slots)
            else:
                self._saving.after_saving(lambda: self._recover(slot))

        box.finished.connect(answered)
        box.open()
        return True

    def _recover(self, slot: RecoverySlot) -> None:
        document, name = self._document, slot.name

        def done(reading: Reading) -> None:
            if reading.project is None or not slot.take():
                document.refuse(f"“{name}” is being recovered in another window.")
                return
            document.open(reading.project, name)
            document.mark_unsaved()
            self.autosave.adopt(slot)

        document.jobs.start(
            "recover", lambda progress: read(slot.file, progress=progress), done, title="Recovering"
        )
