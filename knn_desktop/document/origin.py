"""Where the open table came from, and reading it again in another way."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtGui import QUndoCommand

from knn_desktop.document.edits import Edit, SetFields
from knn_desktop.document.viewing import NEW_PLANE
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.errors import InputError, Progress
from knn_desktop.engine.first_axes import first_axes
from knn_desktop.engine.plane import Axes
from knn_desktop.engine.settings import Settings
from knn_desktop.files.options import ReadOptions, Source
from knn_desktop.files.reading import Reading, read
from knn_desktop.files.wording import quoted
from knn_desktop.project import Project

if TYPE_CHECKING:
    from knn_desktop.document.document import Document


@dataclass(frozen=True, eq=False)
class Origin:
    source: Source
    options: ReadOptions
    """What the user chose; the rest was guessed."""
    table_step: QUndoCommand | None = None
    """The document's `last_table_step` when it was read."""

    @property
    def name(self) -> str:
        return self.source.name if isinstance(self.source, Path) else "Pasted cells"


@dataclass(frozen=True, eq=False)
class SetOrigin(Edit):
    """Lets the notes on a table follow it through undo."""

    changes_table = False
    document: Document
    origin: Origin | None
    reading: Reading | None

    def apply(self, project: Project) -> tuple[Project, Edit]:
        document = self.document
        inverse = SetOrigin(document, document.origin, document.reading)
        document.origin, document.reading = self.origin, self.reading
        return project, inverse


def require_lasting(source: Source) -> None:
    """Reading a pipe a second time would wait forever."""
    if isinstance(source, Path) and not os.path.isfile(source):
        raise InputError(f"{quoted(source.name)} is no longer there to be read again.")


def is_edited(document: Document) -> bool:
    """Whether reading again would replace edits to the table."""
    return document.origin is not None and document.last_table_step is not document.origin.table_step


def options_in_force(document: Document) -> ReadOptions:
    """As chosen for the last reading, with the target, kinds and ignored columns chosen since."""
    assert document.origin is not None and document.reading is not None
    options, original, data = document.origin.options, document.reading.data, document.data
    pairs = list(zip(original.columns, data.columns, strict=False))  # added noise comes last
    kinds = {**options.kinds, **{was.name: now.kind for was, now in pairs if was.kind != now.kind}}
    ignore = tuple(
        was.name for was, now in pairs if not now.used and (was.used or was.name in options.ignore)
    )
    options = replace(options, kinds=kinds, ignore=ignore)
    was = next((was for was, now in pairs if now.name == data.target), None)
    if was is None or was.name == original.target:
        return options if (was and was.name) == original.target else replace(options, target=None)
    return replace(options, target=was.name, kinds={**kinds, was.name: data[data.target or ""].kind})


def read_again(document: Document, options: ReadOptions) -> None:
    """As one step in the history. The settings, the colors and, where they fit, the axes stay."""
    assert document.origin is not None
    origin, before = document.origin, document.project

    def work(progress: Progress) -> tuple[Reading, Axes]:
        require_lasting(origin.source)
        reading = read(origin.source, options, lambda done: progress(0.85 * done))
        settings = _carried_over(before.settings, before.data, reading.data)
        return reading, axes_for(before, reading.data, settings, lambda done: progress(0.85 + 0.15 * done))

    def done(result: tuple[Reading, Axes]) -> None:
        (reading, axes), project = result, document.project
        if document.origin is not origin:
            return
        if project.data is not before.data:
            document.refuse("The table was edited while it was being read again, so it stays as it is.")
            return
        every = (project.settings, *project.compared)
        settings, *compared = (_carried_over(each, project.data, reading.data) for each in every)
        fields: dict[str, Any] = {"data": reading.data, "settings": settings, "compared": tuple(compared)}
        fields |= {"axes": axes, "styles": project.styles, **NEW_PLANE}
        fresh = Origin(origin.source, options, document.last_table_step)
        document.select(reading.data.ids[:0])
        document.do("Read again", SetOrigin(document, fresh, reading), SetFields(fields))

    document.jobs.start("open", work, done, title=f"Reading {origin.name}")


def axes_for(before: Project, data: Dataset, settings: Settings, progress: Progress) -> Axes:
    """The same axes, unless they are gone or were chosen to suit another target."""
    axes = before.axes
    if axes.fitting(data) == axes and (data.target == before.data.target or not axes.by_score):
        is_same_table = data.names == before.data.names
        if is_same_table or not axes.are_components:
            return axes
    return first_axes(data, settings, progress) if data.attributes else axes


def _carried_over(settings: Settings, old: Dataset, data: Dataset) -> Settings:
    if settings.weights is not None:
        # A renamed column has its name from the file again.
        names = data.names if len(data.columns) == len(old.columns) else old.names
        own = settings.weights_by_name(old)
        weights = {n if data.find(n) is not None else names[old.place(n)]: w for n, w in own.items()}
        kept = {name: weight for name, weight in weights.items() if data.find(name) is not None}
        settings = replace(settings, weights=kept or None)
    # Dropped rows go by their ids, which now name other rows.
    is_same_rows = len(data) == len(old) and (data.ids == old.ids).all()
    return settings if is_same_rows else replace(settings, dropped=None)
