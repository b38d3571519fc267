"""Fills the Examples menu. The files are first read when the menu is."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from knn_desktop.document.document import Document
from knn_desktop.ui.controls import action
from knn_desktop.ui.labels import plain_caption
from knn_desktop.ui.questions import ask_for_path


class ExamplesMenu(QObject):
    def __init__(self, document: Document, menu: QMenu, open_example: Callable[[Path], None]) -> None:
        super().__init__(menu)
        self._document, self._menu, self._open = document, menu, open_example
        choose = partial(
            ask_for_path, menu.parentWidget() or menu, "Open an Example", "Examples (*.toml)", open_example
        )
        menu.addSeparator()
        menu.addAction(action(self, "&Open an Example File…", choose))
        menu.aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        from knn_desktop.examples.example_file import EXAMPLES, SAMPLES, read_example, shipped

        self._menu.aboutToShow.disconnect(self._fill)
        fish = next(each for each in self._menu.actions() if not each.isSeparator())
        for folder in (EXAMPLES, SAMPLES):
            self._menu.insertSeparator(fish)
            for path in shipped(folder):
                with self._document.refusals():
                    caption = _with_digit_as_key(plain_caption(read_example(path).title))
                    self._menu.insertAction(fish, action(self, caption, partial(self._open, path)))


def _with_digit_as_key(caption: str) -> str:
    return re.sub(r"^(\d*)(\d\.)", r"\1&\2", caption)
