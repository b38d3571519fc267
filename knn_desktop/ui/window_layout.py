"""The window's size, place and panel widths, from one session to the next."""

from PySide6.QtCore import QByteArray, QSettings
from PySide6.QtWidgets import QSplitter, QWidget


def remember_layout(window: QWidget, sides: QSplitter) -> None:
    settings = QSettings()
    settings.setValue("layout/window", window.saveGeometry())
    settings.setValue("layout/sides", sides.saveState())


def restore_layout(window: QWidget, sides: QSplitter) -> None:
    """Qt brings a window back from a screen that has gone."""
    for key, restore in (("layout/window", window.restoreGeometry), ("layout/sides", sides.restoreState)):
        if isinstance(state := QSettings().value(key), QByteArray):
            restore(state)
