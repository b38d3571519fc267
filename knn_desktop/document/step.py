"""One entry in the history."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable

from PySide6.QtGui import QUndoCommand

from knn_desktop.document.edits import Edit
from knn_desktop.document.sources import Sources

MERGE_SECONDS = 0.6
"""Seconds within which changes to one setting, as from a held key, are one step."""


class Step(QUndoCommand):
    """One entry in the history. It holds the edits that undo it or, once undone, that redo it."""

    def __init__(
        self, name: str, apply: Callable[[Step, Iterable[Edit], Sources | None], None], joins: bool = False
    ) -> None:
        """`apply` changes the document, and has the step record the inverse of each edit."""
        super().__init__(name)
        self.edits: list[Edit] = []
        self.sources: Sources | None = None
        """Those to restore with the edits, if it changes them."""
        self.revision: object = None
        """Stands for the table after this step, if the step replaces it in any way."""
        self._apply, self._joins, self._is_applied, self._time = apply, joins, True, time.monotonic()

    @property
    def changes_table(self) -> bool:
        """Whether it edits the table, as choosing a target or reading it again does not."""
        return any(edit.changes_table for edit in self.edits)

    def record(self, inverses: Iterable[Edit]) -> None:
        for inverse in inverses:
            if not (self.edits and self.edits[-1].covers(inverse)):
                self.edits.append(inverse)

    def undo(self) -> None:
        self._is_applied = False
        self._reverse()

    def redo(self) -> None:
        if not self._is_applied:
            self._is_applied = True
            self._reverse()

    def id(self) -> int:
        return 1 if self._joins else -1

    def mergeWith(self, other: QUndoCommand) -> bool:
        assert isinstance(other, Step)
        if other.text() != self.text() or other._time - self._time > MERGE_SECONDS:
            return False
        self._time, self.revision = other._time, other.revision or self.revision
        self.record(other.edits)
        return True

    def _reverse(self) -> None:
        edits, sources, self.edits, self.sources = self.edits, self.sources, [], None
        self._apply(self, reversed(edits), sources)
