"""Where the open table and its queries came from, and how they were read."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from PySide6.QtGui import QUndoCommand

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.files.atomic import Stamp, stamp_of
from knn_desktop.files.options import ReadOptions, Source, Switch
from knn_desktop.files.tables.read import Reading, read
from knn_desktop.wording import quoted


@dataclass(frozen=True, eq=False)
class Origin:
    """A file or pasted text, and how to read it."""

    source: Source
    options: ReadOptions
    """What the user chose; the rest is guessed."""
    table_step: QUndoCommand | None = None
    """The document's `last_table_step` when it was read."""

    @property
    def name(self) -> str:
        return self.source.name if isinstance(self.source, Path) else "Pasted cells"


@dataclass(frozen=True, eq=False, kw_only=True)
class SecondFile(Origin):
    """The origin of a Project's queries."""

    like: Dataset
    """The table as it was when they were read."""
    stamp: Stamp
    switches: tuple[Switch, ...]
    warnings: tuple[str, ...]
    """Other than the notes of the switches."""

    @classmethod
    def read(cls, origin: Origin, like: Dataset, progress: Progress) -> tuple[Self, Dataset]:
        """Reads queries for the table `like`."""
        source, options = origin.source, replace(origin.options, target=..., ignore=(), kinds={})
        stamp, reading = _stamp(source), read(source, replace(options, like=like), progress)
        switches = {switch.note: switch for switch in reading.switches if switch.note in reading.warnings}
        warnings = tuple(note for note in reading.warnings if note not in switches)
        file = cls(source, options, like=like, stamp=stamp, switches=(*switches.values(),), warnings=warnings)
        # The notes on the queries would go stale with the next edit, so QueryAnalysis makes its own.
        return file, replace(reading.data, notes=())

    @property
    def as_read(self) -> tuple[Source, ReadOptions] | None:
        """What gives the same rows again; None if the file has changed or is gone."""
        is_same = _can_be_read_again(self.source) and _stamp(self.source) == self.stamp
        return (self.source, replace(self.options, like=self.like)) if is_same else None


@dataclass(frozen=True, eq=False)
class Sources:
    """What a Document knows of its files besides the Project. It follows the table through undo."""

    origin: Origin | None = None
    reading: Reading | None = None
    second_file: SecondFile | None = None


def require_lasting(source: Source) -> None:
    """Refuses a file that is gone, or a pipe, which a second reading would wait for forever."""
    if isinstance(source, Path) and not _can_be_read_again(source):
        raise InputError(f"{quoted(source.name)} is no longer there to be read again.")


def _can_be_read_again(source: Source) -> bool:
    return not isinstance(source, Path) or os.path.isfile(source)


def _stamp(source: Source) -> Stamp:
    return stamp_of(source) if isinstance(source, Path) else None
