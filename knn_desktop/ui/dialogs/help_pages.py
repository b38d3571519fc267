"""The Help menu's pages."""

import html
from importlib.metadata import version

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialogButtonBox, QMainWindow, QMenu, QTextBrowser

from knn_desktop.ui.dialogs.manual import Manual
from knn_desktop.ui.widgets.controls import Dialog
from knn_desktop.ui.widgets.layouts import vbox
from knn_desktop.ui.widgets.mac_keys import has_mnemonics, native_keys

POINTER = {
    "Drag a point": "Move it, or the selection that it is in",
    "Right-click": "Remove a point, or unpin the probe",
    "Drag with the right or middle button, or with Space held": "Pan",
    "Wheel or pinch": "Zoom",
    "1 to 9": "Pick a class; with Select, relabel the selection",
    "Arrow keys": "Move the probe; with Select, the selection. Shift takes long steps, and Ctrl pans",
    "Enter": "Use the current tool at the probe",
    "Esc": "Abandon a drag, or let go of the selection",
}
ELSEWHERE = {
    "F6, Shift+F6": "Go round the canvas, the open tab, the settings and the classes",
    "PgDown, PgUp, →, ←": "On the stage (F5): turn the page, or step through a run. Esc leaves",
    "Ctrl+PgDown, Ctrl+PgUp": "Turn the pages of an example",
}
MNEMONICS = {"Alt and an underlined letter": "Go to that control; Alt+K and a number set k"}


def show_manual(window: QMainWindow) -> None:
    manual = window.findChild(Manual) or Manual(window)
    manual.show()
    manual.activateWindow()


def show_keys(window: QMainWindow) -> None:
    """Lists the keys. They are read from the menus, so that the page cannot go out of date."""
    sections = {"On the canvas": POINTER, "In the window": ELSEWHERE | (MNEMONICS if has_mnemonics() else {})}
    for menu in window.menuBar().findChildren(QMenu):
        keys = {
            each.shortcut().toString(QKeySequence.SequenceFormat.NativeText): _plain(each.text())
            for each in menu.actions()
            if not each.shortcut().isEmpty()
        }
        if keys:
            sections[_plain(menu.title())] = keys
    lines = []
    for title, keys in sections.items():
        lines.append(f"<tr><td colspan=2><h3>{title}</h3></td></tr>")
        lines += [
            f"<tr><td width=190>{html.escape(k)}</td><td>{html.escape(text)}</td></tr>"
            for k, text in keys.items()
        ]
    table = f"<table cellpadding=3>{''.join(lines)}</table>"
    _show_page(window, "Keys and Pointer", native_keys(table), 560)


def show_about(window: QMainWindow) -> None:
    text = (
        f"<h2>kNN Desktop {version('knn-desktop')}</h2><p>A workbench for k nearest neighbors.</p>"
        "<p>Built with Qt (PySide6), pyqtgraph, NumPy, SciPy and Matplotlib. It never uses the network.</p>"
    )
    _show_page(window, "About kNN Desktop", text, 220)


def _plain(caption: str) -> str:
    return caption.replace("&", "").removesuffix("…")


def _show_page(window: QMainWindow, title: str, markup: str, height: int) -> None:
    dialog = Dialog(window, title)
    page = QTextBrowser()
    page.setAccessibleName(title)
    buttons = dialog.button_box({QDialogButtonBox.StandardButton.Close: "Close this page (Esc)"})
    page.setHtml(markup)
    vbox(page, buttons, parent=dialog, margins=None)
    dialog.resize(600, height)
    dialog.show()
