"""Opening an example, and turning its pages."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QSplitter, QWidget

from knn_desktop.document.document import Document
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.examples.example_file import (
    EXAMPLES,
    SAMPLES,
    Example,
    ExamplePage,
    page_project,
    read_example,
    shipped,
)
from knn_desktop.project import Project
from knn_desktop.reports.experiments import EXPERIMENTS
from knn_desktop.ui.canvas.gestures import TOOLS
from knn_desktop.ui.dialogs.questions import ask_for_path
from knn_desktop.ui.files import Files
from knn_desktop.ui.tabs.drawer import Drawer
from knn_desktop.ui.teaching.guide import Guide
from knn_desktop.ui.widgets.controls import action
from knn_desktop.ui.widgets.focus import finish_typing
from knn_desktop.ui.widgets.labels import plain_caption

GUIDE_WIDTH = 300


class Examples(QObject):
    placed = Signal()
    """A page has been opened, or the example has been left."""
    written = Signal()
    """The open page's text has changed."""

    def __init__(
        self,
        document: Document,
        files: Files,
        sides: QSplitter,
        drawer: Drawer,
        canvas: QWidget,
    ) -> None:
        super().__init__(sides)
        self._document, self._files, self._autosave = document, files, files.recovering.autosave
        self._sides, self._drawer, self._canvas = sides, drawer, canvas
        self.guide: Guide | None = None
        self._shows_text = True
        self._edited: dict[int, tuple[Example, Project]] = {}
        """The pages left with unsaved work on them. Lessons invite edits, so turning never asks."""
        files.example_given.connect(self.open)
        files.saving.leaving.connect(self._bring_back_edits)
        self._document.opened.connect(self._end)

    @property
    def open_guide(self) -> Guide | None:
        return self.guide if self.guide is not None and self.guide.example is not None else None

    def show_text(self, shown: bool) -> None:
        """Shows or hides the text of whatever example is open, now or later."""
        self._shows_text = shown
        self._place_guide()

    def _place_guide(self) -> None:
        if self.guide is None:
            return
        is_shown, was_shown = self._shows_text and self.open_guide is not None, not self.guide.isHidden()
        right = self._sides.sizes()[-1]
        self.guide.setVisible(is_shown)
        if is_shown and not was_shown:
            self._sides.setSizes([GUIDE_WIDTH, self._sides.width() - GUIDE_WIDTH - right - 2, right])
        self.placed.emit()

    def choose(self) -> None:
        ask_for_path(self._sides.window(), "Open an Example", "Examples (*.toml)", self.open)

    def fill_menu(self, menu: QMenu) -> None:
        """Puts the shipped examples at the top of the menu. It reads all their files."""
        first = next(each for each in menu.actions() if not each.isSeparator())
        for folder in (EXAMPLES, SAMPLES):
            menu.insertSeparator(first)
            for path in shipped(folder):
                with self._document.refusals():
                    # A lesson's number is its key.
                    caption = re.sub(r"^(\d*)(\d\.)", r"\1&\2", plain_caption(read_example(path).title))
                    menu.insertAction(first, action(self, caption, partial(self.open, path)))

    def open(self, path: Path) -> None:
        self._read(path, 0, self._start)

    def open_first(self) -> None:
        self.open(shipped(EXAMPLES)[0])

    def leave(self) -> None:
        if self.guide is not None and self.guide.example is not None:
            self.guide.show_page(None)
            self._place_guide()

    def _end(self) -> None:
        self._forget_edits()
        self.leave()

    def _forget_edits(self) -> None:
        self._edited = {}
        self._autosave.drop_pages()

    def _read(self, path: Path, number: int, then: Callable[[Example, Project], None]) -> None:
        """Reads a page in a job. The file is read anew each time, so that its author sees each change."""

        def work(progress: Progress) -> tuple[Example, Project]:
            example = read_example(path)
            if number >= len(example.pages):
                raise InputError(f"“{path.name}” no longer has a page {number + 1}.")
            return example, page_project(example, number, progress)

        self._document.jobs.start("open", work, lambda page: then(*page), title="Opening the example")

    def _start(self, example: Example, project: Project) -> None:
        def show() -> None:
            self._forget_edits()
            self._show(example, project, 0)

        self._files.after_saving(show)

    def _turn(self, number: int) -> None:
        guide, document = self.guide, self._document
        if guide is None or guide.example is None:
            return

        def show(example: Example, project: Project) -> None:
            if guide.example is None:  # it was closed meanwhile
                return
            finish_typing(self._sides.window())
            left, has_edits = guide.number, document.is_modified
            if has_edits:
                self._edited[left] = guide.example, document.project
                self._autosave.set_aside(left)
            self._show(example, project, number)
            if has_edits:
                document.notify(f"Your changes stay on page {left + 1}.")

        self._read(guide.example.path, number, show)

    def _bring_back_edits(self) -> None:
        if self._edited and not self._document.is_modified:
            number = max(self._edited)
            self._show(*self._edited[number], number)

    def _show(self, example: Example, project: Project, number: int) -> None:
        document, guide = self._document, self.guide or self._build_guide()
        edited = self._edited.pop(number, None)
        document.opened.disconnect(self._end)
        document.open(edited[1] if edited else project, example.title)
        document.opened.connect(self._end)
        if edited:
            document.mark_unsaved()
            self._autosave.take_back(number)
        guide.show_page(example, number)
        self._place_guide()
        with document.refusals():
            self._set_up(example.pages[number])
        self._canvas.setFocus()

    def _set_up(self, page: ExamplePage) -> None:
        drawer = self._drawer
        steps: list[tuple[str, list[str], Callable[[str], object]]] = [
            ("tool", list(TOOLS), lambda tool: self._document.set_brush(tool=tool)),
            ("tab", list(drawer.tabs), drawer.open),
            ("experiment", list(EXPERIMENTS), lambda key: drawer.open("Experiments").choose(key)),  # type: ignore[attr-defined]
        ]
        drawer.fold()
        for key, choices, take in steps:
            if key in page and page[key] not in choices:
                raise InputError(f"There is no {key} “{page[key]}”. Choose from {', '.join(choices)}.")
            if key in page:
                take(page[key])

    def _build_guide(self) -> Guide:
        guide = self.guide = Guide(self._document)
        guide.close_button.clicked.connect(self.leave)
        guide.turned.connect(self._turn)
        guide.written.connect(self.written)
        self._sides.insertWidget(0, guide)
        guide.hide()
        return guide
