"""A class's symbol in lists and tables."""

from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QWidget

from knn_desktop.figures.drawing import Symbol
from knn_desktop.ui import theme
from knn_desktop.ui.canvas.painting import sprite

SIDE = 16


def symbol_pixmap(symbol: Symbol, widget: QWidget) -> QPixmap:
    return sprite(symbol, theme.current(), widget.devicePixelRatioF(), SIDE)


def symbol_icon(symbol: Symbol, widget: QWidget) -> QIcon:
    """Keeps its color when its row is selected."""
    icon = QIcon(pixmap := symbol_pixmap(symbol, widget))
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon
