"""The files last opened or saved, shared by every window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QMenu, QWidget

from knn_desktop.ui.widgets.controls import action
from knn_desktop.ui.widgets.labels import plain_caption, plain_tip

MOST = 10


def recent_paths() -> list[Path]:
    names = QSettings().value("recent", [], list)
    return [Path(name) for name in names] if isinstance(names, list) else []


def remember(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent_paths()])
    QSettings().setValue("recent", [*map(str, paths)][:MOST])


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
        clear = action(self, "Clear List", lambda: QSettings().remove("recent"))
        clear.setEnabled(bool(paths))
        self.addAction(clear)
