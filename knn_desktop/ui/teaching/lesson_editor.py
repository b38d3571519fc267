"""Making a lesson from views of the window: the commands, and the editor's own window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSignalBlocker, Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QMenu, QPlainTextEdit, QToolButton, QWidget

from knn_desktop.document.document import Document
from knn_desktop.document.lesson_draft import LessonDraft
from knn_desktop.document.recovery import RecoverySlot
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.examples.example_file import Example, lesson_of, read_example
from knn_desktop.examples.lesson import Lesson, read_lesson
from knn_desktop.files.projects import LESSON_SUFFIX
from knn_desktop.ui.dialogs.questions import Then, ask_for_path, ask_to_save, with_suffix
from knn_desktop.ui.files import Files
from knn_desktop.ui.recent_files import remember
from knn_desktop.ui.teaching.guide import GUIDE_WIDTH, PageText
from knn_desktop.ui.teaching.lesson_player import LESSON_FILES, Examples
from knn_desktop.ui.widgets.controls import Key, action, action_button, check_box, menu_button
from knn_desktop.ui.widgets.focus import finish_typing
from knn_desktop.ui.widgets.labels import buddy_label, describe, plain_label, plain_title
from knn_desktop.ui.widgets.layouts import hbox, vbox

USUAL_FACTS = {
    "k": "k",
    "rows": "The number of rows",
    "answer": "The answer at the probe",
    "vote": "The vote at the probe",
    "score": "The leave-one-out score",
    "training score": "The score on its own rows",
    "B score": "The score of compared panel B",
    "distance: 1, 2": "The distance between two rows",
    "nearest to: 1": "A row's nearest neighbor",
}
SWITCHES = {
    "hide_answer": (
        "Open with the answer &hidden",
        "Votes, neighbors and distances wait for Show the Answer",
    ),
    "sliders": ("Show the attribute &weights on sliders", "Put a slider for each weight over the picture"),
    "list_rows": ("&List the rows", "Show the table's first rows over the picture"),
}
"""By field of LessonPage: the label and the tooltip."""
NO_PAGES = "Set up the main window as students should see it, and press Add This View."
TEXT_HINT = "Markdown: **bold**, *italic*, - lists, tables.\n\nA fact in braces, such as {score}, stays live."
SIZE, LIST_WIDTH = (900, 480), 220


class Authoring(QObject):
    def __init__(self, document: Document, files: Files, examples: Examples, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._examples, self._window = document, examples, window
        self._autosave = files.recovering.lesson_autosave
        self.draft = LessonDraft(document, self._autosave)
        self.editor: LessonEditor | None = None
        tip = "Add the window as it is now to the lesson that you are making"
        self.add = action(self, "&Add This View as a Page", self.add_view, "Ctrl+L", tip=tip)
        self.edit = action(self, "Lesson &Editor", self.show, "Ctrl+Shift+L", tip="Make or change a lesson")
        files.recovering.recover_lesson = self._recover

    def show(self) -> "LessonEditor":
        editor = self.editor = self.editor or LessonEditor(self._document, self, self._window)
        editor.show()
        editor.raise_()
        editor.activateWindow()
        return editor

    def add_view(self) -> None:
        finish_typing(self._window)
        self.draft.add(self._examples.setup.current_page())
        self._count_as_kept()
        self.show().heading.setFocus()

    def replace_view(self) -> None:
        """Gives the chosen page the window as it is now. Its words and switches stay."""
        finish_typing(self._window)
        view = vars(self._examples.setup.current_page())
        self.draft.change(**{name: view[name] for name in view.keys() - {"heading", "text", *SWITCHES}})
        self._count_as_kept()

    def show_page(self) -> None:
        """Opens the lesson in the main window, at the chosen page."""
        if self.draft.page is not None:
            self._window.activateWindow()
            self._examples.show(self.draft.lesson, self.draft.number)

    def new(self) -> None:
        self.after_saving(lambda: self.draft.open(Lesson()))

    def choose(self) -> None:
        ask_for_path(self.show(), "Edit a Lesson", LESSON_FILES, self._open)

    def copy_open_lesson(self) -> None:
        """Starts from the lesson that the main window shows."""
        lesson = self._examples.lesson if self._examples.open_guide else None
        if lesson is None:
            self._document.refuse("No lesson is open. Choose one from the Examples menu first.")
        elif isinstance(lesson, Example):
            self._load(partial(lesson_of, lesson), self.draft.open)
        else:
            self.after_saving(lambda: self.draft.open(lesson))

    def save(self, then: Then = lambda: None) -> None:
        path = self.draft.path
        self._write(path, then) if path and self.draft.owns_file else self.save_as(then)

    def save_as(self, then: Then = lambda: None) -> None:
        name = (
            self.draft.path.name if self.draft.path else (self.draft.lesson.title or "Lesson") + LESSON_SUFFIX
        )
        kinds = f"Lessons (*{LESSON_SUFFIX})"
        ask_for_path(self.show(), "Save the Lesson", kinds, lambda path: self._write(path, then), name)

    def after_saving(self, then: Then) -> None:
        """Calls `then` at once if no page would be lost; else after a question."""
        if not self.draft.is_modified:
            then()
            return
        title = self.draft.lesson.title
        text = f"Save the lesson “{title}”?" if title else "Save the lesson that you are making?"
        ask_to_save(
            self.show(), "Unsaved lesson", text, lambda: self.save(lambda: self.after_saving(then)), then
        )

    def _count_as_kept(self) -> None:
        """Edits to a lesson's page need no question once the draft holds them."""
        if self._examples.open_guide is not None and not self._document.is_project:
            self._document.mark_saved(self._document.revision, self._document.project, as_project=False)

    def _write(self, path: Path, then: Then) -> None:
        def done() -> None:
            remember(path)
            then()

        with self._document.refusals():
            path = with_suffix(path, LESSON_SUFFIX)
            self.draft.save(path, done)

    def _open(self, path: Path) -> None:
        if path.suffix.lower() == LESSON_SUFFIX:
            self._load(partial(read_lesson, path), lambda lesson: self.draft.open(lesson, path))
        else:
            self._load(lambda progress: lesson_of(read_example(path), progress), self.draft.open)

    def _load(self, work: Callable[[Progress], Lesson], take: Callable[[Lesson], None]) -> None:
        def done(lesson: Lesson) -> None:
            self.after_saving(lambda: take(lesson))

        self._document.jobs.start("edit lesson", work, done, title="Opening the lesson")

    def _recover(self, slot: RecoverySlot) -> None:
        def take(lesson: Lesson) -> None:
            if not slot.take():
                self._document.refuse(f"“{slot.name}” is being recovered in another window.")
                return
            self._autosave.adopt(slot)
            self.draft.open(lesson, is_saved=False)
            self.show()

        self._load(partial(read_lesson, slot.file), take)


class LessonEditor(QDialog):
    """It stands beside the main window. Closing it only hides it: the lesson stays."""

    def __init__(self, document: Document, authoring: Authoring, window: QWidget) -> None:
        super().__init__(window)
        self._draft = draft = authoring.draft
        self.title, self.heading = QLineEdit(placeholderText="The lesson's title"), QLineEdit()
        self.pages, self.text = QListWidget(), QPlainTextEdit(placeholderText=TEXT_HINT, tabChangesFocus=True)
        describe(self.title, "Title", "Students see it over every page")
        describe(self.heading, "Heading", "The first line of this page")
        describe(self.pages, "Pages", "Choose a page to edit; a double click shows it in the main window")
        describe(self.text, "Text", "Markdown. Images and links show as their words, and HTML as it is typed")
        self.pages.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.preview, self.note = PageText(document, "draft facts"), plain_label(muted=True, wraps=True)
        self.switches = {
            name: check_box(label, tip, partial(self._switch, name))
            for name, (label, tip) in SWITCHES.items()
        }
        self.buttons: dict[str, QToolButton] = {}
        self._lay_out(authoring)
        self.resize(*SIZE)

        self.title.textEdited.connect(draft.set_title)
        self.heading.textEdited.connect(lambda heading: draft.change(heading=heading))
        self.text.textChanged.connect(lambda: draft.change(text=self.text.toPlainText()))
        self.pages.currentRowChanged.connect(draft.choose)
        self.pages.itemDoubleClicked.connect(authoring.show_page)
        draft.changed.connect(self._refresh)
        history = draft.history
        for label, changed, can in (
            ("Undo", history.canUndoChanged, history.canUndo),
            ("Redo", history.canRedoChanged, history.canRedo),
        ):
            self.buttons[label].defaultAction().setEnabled(can())
            changed.connect(self.buttons[label].defaultAction().setEnabled)
        document.notified.connect(self._repeat)
        self._refresh()

    def _button(self, text: str, do: Then, tip: str, *keys: str | Key) -> QToolButton:
        button = self.buttons[text] = action_button(action(self, text, do, *keys, tip=tip))
        button.defaultAction().setIconText(text)  # or Qt would drop the dots
        button.setAutoRaise(False)
        return button

    def _lay_out(self, authoring: Authoring) -> None:
        draft, button = self._draft, self._button
        top = hbox(
            buddy_label("&Title", self.title),
            (self.title, 1),
            button("New", authoring.new, "Start an empty lesson", Key.New),
            button("Open…", authoring.choose, "Edit a lesson file", Key.Open),
            button(
                "Copy the Open Lesson", authoring.copy_open_lesson, "Start from the one in the main window"
            ),
            button("Save", authoring.save, "Save one file for students, with every page's table", Key.Save),
            button("Save As…", authoring.save_as, "Save the lesson under another name", "Ctrl+Shift+S"),
        )
        add = button("Add This View", authoring.add_view, "Add the main window as it is now", "Ctrl+L")
        order = hbox(
            button("Up", partial(draft.move, -1), "Move the page earlier", "Alt+Up"),
            button("Down", partial(draft.move, 1), "Move the page later", "Alt+Down"),
            button("Remove", draft.remove, "Take the page out; Undo brings it back"),
            None,
        )
        history = hbox(
            button("Undo", draft.history.undo, "Take back the last change to the lesson", Key.Undo),
            button("Redo", draft.history.redo, "Make that change again", Key.Redo, "Ctrl+Y"),
            None,
        )
        left, self._middle = QWidget(), QWidget()
        vbox(hbox(add, None), (self.pages, 1), order, history, parent=left, spacing=4)
        facts = QMenu(self)
        for name, label in USUAL_FACTS.items():
            facts.addAction(action(self, label, partial(self._insert, f"{{{name}}}")))
        self.facts = menu_button(
            "Insert a Live Number", "Insert a fact that follows students' changes", facts
        )
        view = hbox(
            button("Show the Page", authoring.show_page, "Open it in the main window", "Ctrl+Return"),
            button("Replace Its View", authoring.replace_view, "Give the page the main window as it is now"),
            None,
        )
        vbox(
            hbox(buddy_label("Hea&ding", self.heading), (self.heading, 1)),
            hbox(buddy_label("Te&xt", self.text), None, self.facts),
            (self.text, 1),
            *self.switches.values(),
            view,
            parent=self._middle,
            spacing=4,
        )
        left.setMaximumWidth(LIST_WIDTH)
        self.preview.setFixedWidth(GUIDE_WIDTH)
        sides = hbox(left, (self._middle, 1), self.preview, spacing=14)
        vbox(top, (sides, 1), self.note, parent=self, margins=None)

    def _repeat(self, message: str) -> None:
        """Shows a message of the main window's, whose own bar may lie behind this one."""
        if self.isVisible():
            self.note.setText(message)

    def _switch(self, name: str, is_on: bool) -> None:
        self._draft.change(**{name: is_on})

    def _insert(self, text: str) -> None:
        self.text.insertPlainText(text)
        self.text.setFocus()

    def _refresh(self) -> None:
        draft, page, pages = self._draft, self._draft.page, self._draft.lesson.pages
        name = plain_title(draft.path.name) if draft.path else "New lesson"
        self.setWindowTitle(f"{name}[*] — Lesson Editor")
        self.setWindowModified(draft.is_modified)
        self.note.setText("" if page else NO_PAGES)
        self._middle.setEnabled(page is not None)
        enabled = dict.fromkeys(("Save", "Save As…", "Remove"), page is not None)
        enabled |= {"Up": draft.number > 0, "Down": draft.number + 1 < len(pages)}
        for label, is_enabled in enabled.items():
            self.buttons[label].defaultAction().setEnabled(is_enabled)
        lines = [f"{number}. {each.heading or 'Untitled'}" for number, each in enumerate(pages, 1)]
        with QSignalBlocker(self.pages), QSignalBlocker(self.text):
            if lines != [self.pages.item(row).text() for row in range(self.pages.count())]:
                self.pages.clear()
                self.pages.addItems(lines)
            self.pages.setCurrentRow(draft.number)
            # Setting a text again would move the cursor of whoever is typing it.
            if self.text.toPlainText() != (text := page.text if page else ""):
                self.text.setPlainText(text)
        for box, text in ((self.title, draft.lesson.title), (self.heading, page.heading if page else "")):
            if box.text() != text:
                box.setText(text)
        for field, switch in self.switches.items():
            switch.setChecked(getattr(page, field, False))
        if page is None:
            self.preview.clear()
        else:
            self.preview.show_page(page, page.project, page.hide_answer)
