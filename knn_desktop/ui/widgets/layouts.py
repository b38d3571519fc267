"""Builds Qt's box layouts in one call."""

from typing import TypeVar

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLayout, QVBoxLayout, QWidget

Box = TypeVar("Box", bound=QBoxLayout)
Item = QWidget | QLayout | None
"""None is empty space that stretches."""
Entry = Item | tuple[Item, int]
"""An item, or an item and its stretch factor."""
Margins = tuple[int, int, int, int] | None
"""Left, top, right and bottom; None for the style's own."""


def hbox(
    *entries: Entry, parent: QWidget | None = None, margins: Margins = (0, 0, 0, 0), spacing: int = -1
) -> QHBoxLayout:
    """Returns a layout of the entries from left to right. A spacing of -1 is that of the outer layout."""
    return _fill(QHBoxLayout(), entries, parent, margins, spacing)


def vbox(
    *entries: Entry, parent: QWidget | None = None, margins: Margins = (0, 0, 0, 0), spacing: int = -1
) -> QVBoxLayout:
    """Returns a layout of the entries from top to bottom."""
    return _fill(QVBoxLayout(), entries, parent, margins, spacing)


def on_paper(widget: QWidget) -> QWidget:
    """Gives the widget the canvas's background, and returns it."""
    widget.setBackgroundRole(QPalette.ColorRole.Base)
    widget.setAutoFillBackground(True)
    return widget


def _fill(
    box: Box, entries: tuple[Entry, ...], parent: QWidget | None, margins: Margins, spacing: int
) -> Box:
    if parent is not None:
        parent.setLayout(box)
    if margins is not None:
        box.setContentsMargins(*margins)
    box.setSpacing(spacing)
    for entry in entries:
        item, stretch = entry if isinstance(entry, tuple) else (entry, 0)
        if item is None:
            box.addStretch(stretch)
        elif isinstance(item, QLayout):
            box.addLayout(item, stretch)
        else:
            box.addWidget(item, stretch)
    return box
