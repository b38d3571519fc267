"""Opening a lesson, and turning its pages."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QSplitter, QWidget

from knn_desktop.document.document import Document
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.examples.example_file import (
    EXAMPLES,
    SAMPLES,
    Example,
    following,
    lesson_page,
    read_example,
    shipped,
)
from knn_desktop.examples.lesson import Lesson, LessonPage, read_lesson
from knn_desktop.files.projects import LESSON_SUFFIX
from knn_desktop.project import Project
from knn_desktop.ui.dialogs.questions import ask_for_path
from knn_desktop.ui.files import Files
from knn_desktop.ui.recent_files import remember
from knn_desktop.ui.tabs.drawer import Drawer
from knn_desktop.ui.teaching.guide import GUIDE_WIDTH, Guide
from knn_desktop.ui.teaching.lesson_setup import PageSetup
from knn_desktop.ui.widgets.controls import action
from knn_desktop.ui.widgets.focus import finish_typing
from knn_desktop.ui.widgets.labels import plain_caption

LESSON_FILES = f"Lessons (*{LESSON_SUFFIX} *.toml)"
AnyLesson = Example | Lesson
GUIDE_SHARE = 0.23
"""Of a wide window."""
THREE_COLUMNS = 1500
"""In a narrower window, plots that share their room get the sidebar's too: it moves under the text."""
LEAST_SIDEBAR_HEIGHT = 130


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
        self._sidebar = cast(QWidget, sides.widget(sides.count() - 1))
        self._sidebar_width = 0
        """Its own, while it stands under the text."""
        self._placing = QTimer(self, singleShot=True)  # not in the midst of a layout, or of a page's setup
        self._placing.timeout.connect(self._size_guide)
        self._placing.timeout.connect(self._place_sidebar)
        self._sized_for = 0
        self.setup = PageSetup(document, drawer)
        self.lesson: AnyLesson | None = None
        """The one that was shown last."""
        self.guide: Guide | None = None
        self._shows_text = True
        self._edited: dict[int, tuple[LessonPage, Project]] = {}
        """The pages left with unsaved work on them. Lessons invite edits, so turning never asks."""
        files.example_given.connect(self.open)
        files.saving.leaving.connect(self._bring_back_edits)
        self._document.opened.connect(self._end)

    @property
    def open_guide(self) -> Guide | None:
        return self.guide if self.guide is not None and self.guide.page is not None else None

    def show_text(self, shown: bool) -> None:
        """Shows or hides the text of whatever example is open, now or later."""
        self._shows_text = shown
        self._place_guide()

    def _place_guide(self) -> None:
        if self.guide is None:
            return
        is_shown, was_shown = self._shows_text and self.open_guide is not None, not self.guide.isHidden()
        if not is_shown:
            self._place_sidebar()
        self.guide.setVisible(is_shown)
        if is_shown and not was_shown:
            self._sized_for = 0
            self._size_guide()
        self._placing.start()
        self.placed.emit()

    def _size_guide(self) -> None:
        """Gives the text its share of a new width of the window. Until then, a dragged width stays."""
        sides, whole = self._sides, self._sides.width()
        if self.guide is not None and not self.guide.isHidden() and whole != self._sized_for:
            self._sized_for, left = whole, max(GUIDE_WIDTH, round(GUIDE_SHARE * whole))
            right = [self._sidebar.width()] if sides.indexOf(self._sidebar) >= 0 else []
            sides.setSizes([left, whole - left - sum(right) - sides.count() + 1, *right])

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._placing.start()
        return False

    def _place_sidebar(self) -> None:
        guide, sides, sidebar, drawer = self.guide, self._sides, self._sidebar, self._drawer
        shares_room = drawer.pages.isVisibleTo(drawer) or bool(self._document.project.compared)
        is_crowded = shares_room and not drawer.fill.isChecked() and sides.width() < THREE_COLUMNS
        goes_under = is_crowded and self._shows_text and self.open_guide is not None
        if guide is None or goes_under == guide.isAncestorOf(sidebar):
            return
        focus, is_shown, left = sides.window().focusWidget(), not sidebar.isHidden(), sides.sizes()[0]
        if goes_under:
            self._sidebar_width = sidebar.width()
            guide.take_in(sidebar)
            sides.setSizes([left, sides.width() - left - 1])
        else:
            sides.addWidget(sidebar)
            sides.setSizes([left, sides.width() - left - self._sidebar_width - 2, self._sidebar_width])
        guide.text.set_snug(goes_under)
        sidebar.setMinimumHeight(LEAST_SIDEBAR_HEIGHT if goes_under else 0)
        sidebar.setVisible(is_shown)
        if focus is not None and sidebar.isAncestorOf(focus):
            focus.setFocus()

    def choose(self) -> None:
        ask_for_path(self._sides.window(), "Open a Lesson", LESSON_FILES, self.open)

    def fill_menu(self, menu: QMenu) -> None:
        """Puts the shipped examples at the top of the menu. It reads all their files."""
        first = next(each for each in menu.actions() if not each.isSeparator())
        samples = QMenu("Sample &Tables", menu)
        menu.insertSeparator(first)
        for path in shipped(EXAMPLES):
            menu.insertActions(first, self._entry(path))
        menu.insertSeparator(first)
        menu.insertMenu(first, samples)
        for path in shipped(SAMPLES):
            samples.addActions(self._entry(path))

    def _entry(self, path: Path) -> list[QAction]:
        """Returns the file's action, or none if it cannot be read."""
        with self._document.refusals():
            # The number of each of the first ten lessons is its key.
            caption = re.sub(r"^(1(?=0)|)(\d\.)", r"\1&\2", plain_caption(read_example(path).title))
            return [action(self, caption, partial(self.open, path))]
        return []

    def open(self, path: Path) -> None:
        if path.suffix.lower() != LESSON_SUFFIX:
            self._read(path, 0, self._start)
            return

        def done(lesson: Lesson) -> None:
            remember(path)
            self.show(lesson)

        self._document.jobs.start("open", partial(read_lesson, path), done, title=f"Opening {path.name}")

    def show(self, lesson: Lesson, number: int = 0) -> None:
        self._start(lesson, lesson.pages[number], number)

    def open_first(self) -> None:
        self.open(shipped(EXAMPLES)[0])

    def leave(self) -> None:
        if guide := self.open_guide:
            guide.clear()
            self.setup.clear()
            self._place_guide()

    def _end(self) -> None:
        self._forget_edits()
        self.leave()

    def _forget_edits(self) -> None:
        self._edited = {}
        self._autosave.drop_pages()

    def _read(self, path: Path, number: int, then: Callable[[Example, LessonPage], None]) -> None:
        """Reads a page of a TOML file in a job, anew each time, so that its author sees each change."""

        def work(progress: Progress) -> tuple[Example, LessonPage]:
            example = read_example(path)
            if number >= len(example.pages):
                raise InputError(f"“{path.name}” no longer has a page {number + 1}.")
            return example, lesson_page(example, number, progress)

        self._document.jobs.start("open", work, lambda page: then(*page), title="Opening the lesson")

    def _start(self, lesson: AnyLesson, page: LessonPage, number: int = 0) -> None:
        def show() -> None:
            self._forget_edits()
            self._show(lesson, page, number)

        self._files.after_saving(show)

    def _turn(self, number: int) -> None:
        guide, document, lesson = self.open_guide, self._document, self.lesson
        if guide is None or lesson is None:
            return

        def show(lesson: AnyLesson, page: LessonPage) -> None:
            if guide.page is None:  # it was closed meanwhile
                return
            finish_typing(self._sides.window())
            left, has_edits = guide.number, document.is_modified
            if has_edits:
                self._edited[left] = guide.page, document.project
                self._autosave.set_aside(left)
            self._show(lesson, page, number)
            if has_edits:
                document.notify(f"Your changes stay on page {left + 1}.")

        if isinstance(lesson, Lesson):
            show(lesson, lesson.pages[number])
        elif number < len(lesson.pages):
            self._read(lesson.path, number, show)
        elif path := following(lesson):
            self.open(path)

    def _bring_back_edits(self) -> None:
        if self._edited and self.lesson is not None and not self._document.is_modified:
            number = max(self._edited)
            self._show(self.lesson, self._edited[number][0], number)

    def _show(self, lesson: AnyLesson, page: LessonPage, number: int) -> None:
        document, guide = self._document, self.guide or self._build_guide()
        edited, title = self._edited.pop(number, None), lesson.title or "Lesson"
        self.lesson = lesson
        document.opened.disconnect(self._end)
        document.open(edited[1] if edited else page.project, title)
        document.opened.connect(self._end)
        if edited:
            document.mark_unsaved()
            self._autosave.take_back(number)
        has_sequel = isinstance(lesson, Example) and following(lesson) is not None
        guide.show_page(title, page, number, len(lesson.pages), has_sequel)
        self._place_guide()
        with document.refusals():
            self.setup.apply(page)
        self._canvas.setFocus()

    def _build_guide(self) -> Guide:
        guide = self.guide = Guide(self._document)
        guide.close_button.clicked.connect(self.leave)
        guide.turned.connect(self._turn)
        guide.text.written.connect(self.written)
        self._sides.insertWidget(0, guide)
        guide.hide()
        self._sides.installEventFilter(self)
        for signal in (self._drawer.placed, self._document.changed):
            signal.connect(self._placing.start)
        return guide
