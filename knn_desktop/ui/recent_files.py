"""The files last opened or saved, and the choices last tried on tables. Every window shares them."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QMenu, QWidget

from knn_desktop.document.edits.last_choices import Choices
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import no_progress
from knn_desktop.files.options import Source
from knn_desktop.files.projects.archive import ArchiveReader, ArchiveWriter
from knn_desktop.ui.widgets.controls import action
from knn_desktop.ui.widgets.labels import plain_caption, plain_tip

MOST = 10
MOST_CHOICES = 100


def recent_paths() -> list[Path]:
    return [*map(Path, _stored("recent"))]


def remember(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent_paths()])
    QSettings().setValue("recent", [*map(str, paths)][:MOST])


def remember_choices(source: Source, choices: Choices) -> None:
    key = _key(source)
    entry = key + json.dumps(ArchiveWriter().encoded(choices))
    others = (each for each in _stored("choices") if not each.startswith(key))
    QSettings().setValue("choices", [entry, *others][:MOST_CHOICES])


def last_choices(source: Source) -> Choices | None:
    """Returns the choices that this table was last left with, unless this version cannot read them."""
    entries = _stored("choices")
    key = _key(source) if entries else ""
    for entry in entries:
        if entry.startswith(key):
            with suppress(ValueError, InputError), ZipFile(BytesIO(), "w") as no_arrays:
                reader = ArchiveReader(no_arrays, no_progress)
                choices: Choices = reader.decoded(json.loads(entry.removeprefix(key)), Choices, "choices")
                return choices
    return None


def _key(source: Source) -> str:
    """Returns a digest of a file's real path, or of pasted text."""
    text = os.path.realpath(source) if isinstance(source, Path) else source.text
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _stored(name: str) -> list[str]:
    texts = QSettings().value(name, [], list)
    return texts if isinstance(texts, list) else []


def _forget_all() -> None:
    for name in ("recent", "choices"):
        QSettings().remove(name)


class RecentMenu(QMenu):
    def __init__(self, parent: QWidget, open_file: Callable[[Path], None]) -> None:
        super().__init__("Open &Recent", parent)
        self.setToolTipsVisible(True)
        self._open_file = open_file
        self.aboutToShow.connect(self._fill)
        # macOS does not open a menu that is empty.
        self.addAction("")

    def _fill(self) -> None:
        self.clear()
        paths = recent_paths()
        names = [path.name for path in paths]
        for path in paths:
            label = path.name if names.count(path.name) == 1 else f"{path.name} — {path.parent}"
            entry = action(self, plain_caption(label), partial(self._open_file, path))
            entry.setToolTip(plain_tip(str(path)))
            self.addAction(entry)
        self.addSeparator()
        clear = action(self, "Clear List", _forget_all)
        clear.setEnabled(bool(paths or _stored("choices")))
        self.addAction(clear)
