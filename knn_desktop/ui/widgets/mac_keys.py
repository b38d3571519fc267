"""Where the keyboard differs on macOS."""

import sys
from functools import partial

from PySide6.QtCore import QEvent
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QWidget

from knn_desktop.ui.widgets.controls import Key, action

IS_MAC = sys.platform == "darwin"


def native_keys(text: str) -> str:
    """Returns our own text with its keys named as this system's keyboard names them."""
    return text.replace("Ctrl", "Cmd").replace("Alt+", "Option+") if IS_MAC else text


def has_mnemonics() -> bool:
    """Whether Alt and an underlined letter go to a control."""
    return not IS_MAC


def clipboard_actions(window: QWidget, paste_table: QAction) -> list[QAction]:
    """Returns the Edit menu's entries for the clipboard.

    In macOS's own dialogs, Cmd+X, Cmd+C and Cmd+V work only through menu entries with those roles,
    which Qt gives to the entries whose captions are exactly Cut, Copy and Paste.
    """
    if not IS_MAC:
        return [paste_table]

    def paste() -> None:
        if not _offer_to_focus(Key.Paste):
            paste_table.trigger()

    paste_table.setShortcuts([])
    return [
        action(window, "Cut", partial(_offer_to_focus, Key.Cut), Key.Cut),
        action(window, "Copy", partial(_offer_to_focus, Key.Copy), Key.Copy),
        action(window, "Paste", paste, Key.Paste),
        paste_table,
    ]


def _offer_to_focus(key: Key) -> bool:
    """Presses the key in the focused widget, if that has its own use for it. Returns whether it has."""
    if (widget := QApplication.focusWidget()) is None:
        return False
    chord = QKeySequence(key)[0]  # type: ignore[index]
    offer = QKeyEvent(QEvent.Type.ShortcutOverride, chord.key(), chord.keyboardModifiers())
    offer.ignore()
    QApplication.sendEvent(widget, offer)
    if offer.isAccepted():
        QApplication.sendEvent(
            widget, QKeyEvent(QEvent.Type.KeyPress, chord.key(), chord.keyboardModifiers())
        )
    return offer.isAccepted()
