"""A lesson's text beside the canvas, with its numbers kept up to date."""

import html
import re
from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any, cast

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QResizeEvent, QTextCharFormat, QTextCursor, QTextDocument, QTextFormat, QTextTable
from PySide6.QtWidgets import QFrame, QLabel, QPushButton, QScrollArea, QWidget

from knn_desktop.document.derived.value import Derived
from knn_desktop.document.document import Document
from knn_desktop.examples.lesson import LessonPage
from knn_desktop.examples.placeholders import BRACES, FactFinder, placeholders, shown_fact
from knn_desktop.project import Project
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.controls import flat_button
from knn_desktop.ui.widgets.labels import ANY_SIZE, OneLine, describe, plain_label, scaled_font
from knn_desktop.ui.widgets.layouts import hbox, vbox
from knn_desktop.ui.widgets.mac_keys import native_keys

DELAY_MS = 80
GUIDE_WIDTH = 300
TEXT_SCALE, MOST_GROWTH = 1.1, 1.5
"""The text grows with a column that is wider than GUIDE_WIDTH, by at most this much."""
PARAGRAPH_GAP, CELL_PADDING = 12, 6
OPENS, CLOSES = "\ue000", "\ue001"
"""Private-use characters, around the number that stands for a fact while the Markdown is parsed."""
NUMBERED = re.compile(f"{OPENS}([0-9]{{1,6}}){CLOSES}")
Markdown = QTextDocument.MarkdownFeature


def as_html(heading: str, text: str, facts: Mapping[str, str], color: str, hides_answer: bool = False) -> str:
    """Returns a plain heading and a Markdown text as HTML, with their facts filled in as plain text."""
    names = {str(number): inside for number, inside in enumerate(placeholders(heading + text))}
    marks = {inside: f"{OPENS}{number}{CLOSES}" for number, inside in names.items()}
    heading, text = (
        BRACES.sub(lambda found: marks.get(found[1], found[0]), each) for each in (heading, text)
    )

    def fact(found: re.Match[str]) -> str:
        shown = shown_fact(names[found[1]], facts, hides_answer) if found[1] in names else ""
        return f"<b style='color: {color}'>{html.escape(shown)}</b>"

    top = f"<p style='font-size: large'><b>{html.escape(heading)}</b></p>" if heading else ""
    return NUMBERED.sub(fact, top + _markdown_html(native_keys(text)))


@lru_cache(maxsize=8)
def _markdown_html(text: str) -> str:
    """Returns Markdown as HTML. Its own HTML stays text, and images and links become their words."""
    document = QTextDocument()
    document.setLayoutEnabled(False)  # a layout would load the images
    # Or Qt would take a rule on the first line for the start of front matter.
    document.setMarkdown("\n" + text, Markdown.MarkdownDialectGitHub | Markdown.MarkdownNoHTML)
    cursor, block = QTextCursor(document), document.lastBlock()
    while block.isValid():
        parts = [each.fragment() for each in cast(Any, block.begin())]
        for start, length, style in reversed([(p.position(), p.length(), p.charFormat()) for p in parts]):
            cursor.setPosition(start)
            cursor.setPosition(start + length, QTextCursor.MoveMode.KeepAnchor)
            if style.isImageFormat():
                cursor.insertText(style.stringProperty(QTextFormat.Property.ImageAltText), QTextCharFormat())
            elif style.isAnchor():
                cursor.setCharFormat(QTextCharFormat())
        cursor.setPosition(block.position())
        if not (cursor.currentTable() or cursor.currentList() or block.blockFormat().nonBreakableLines()):
            spacing = block.blockFormat()
            spacing.setTopMargin(PARAGRAPH_GAP)
            spacing.setBottomMargin(PARAGRAPH_GAP)
            cursor.setBlockFormat(spacing)
        block = block.previous()
    for frame in document.rootFrame().childFrames():
        if isinstance(frame, QTextTable):
            grid = frame.format().toTableFormat()
            grid.setCellPadding(CELL_PADDING)
            grid.setBorder(0)
            grid.setTopMargin(CELL_PADDING)
            frame.setFormat(grid)
    # Without the body's own font, the text takes that of wherever it is shown.
    return document.toHtml().partition("<body")[2].partition(">")[2].removesuffix("</body></html>")


class PageText(QScrollArea):
    """A page's heading and text, with the facts of a project."""

    written = Signal()

    def __init__(self, document: Document, key: str) -> None:
        """`key` names its jobs."""
        super().__init__(widgetResizable=True)
        self._finder, self._source, self._hides_answer = FactFinder(), ("", ""), False
        self.facts = Derived[dict[str, str]](document.jobs, key, self._write, refused=document.refuse)
        self.label = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True, margin=2)
        self.label.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("The lesson's text")
        self.setWidget(self.label)
        self._is_snug = False

    def set_snug(self, is_snug: bool) -> None:
        """Sets whether it takes no more height than its text needs."""
        self._is_snug = is_snug
        self._fit_height()

    def _fit_height(self) -> None:
        # As if beside the scroll bar, or one that showed for a moment would stay needed.
        width = self.width() - self.verticalScrollBar().sizeHint().width()
        needed = self.label.heightForWidth(width) + PARAGRAPH_GAP // 2
        self.setMaximumHeight(needed if self._is_snug else ANY_SIZE)

    def text(self) -> str:
        """Returns it as HTML."""
        return self.label.text()

    def clear(self) -> None:
        self._finder, self._source = FactFinder(), ("", "")
        self.facts.clear()
        self.verticalScrollBar().setValue(0)
        self._write()

    def show_page(self, page: LessonPage, project: Project, hides_answer: bool) -> None:
        if (self._source, self._hides_answer) != ((page.heading, page.text), hides_answer):
            self._source, self._hides_answer = (page.heading, page.text), hides_answer
            self._write()
        work = partial(self._finder.facts, page.heading + page.text, project)
        # A moving probe must not cancel a slow fact again and again, so each job goes on to its end.
        self.facts.request((project, self._source), work, preemptible=False, throttle_ms=DELAY_MS)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.widget():
            self._write()
        elif event.type() == QEvent.Type.FontChange and self.widget():
            self._fit_font()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_font()
        super().resizeEvent(event)

    def _fit_font(self) -> None:
        growth = min(max(self.width() / GUIDE_WIDTH, 1), MOST_GROWTH)
        self.label.setFont(scaled_font(TEXT_SCALE * growth))
        self._fit_height()

    def _write(self) -> None:
        facts, accent = self.facts.value or {}, theme.current().accent
        self.label.setText(as_html(*self._source, facts, accent, self._hides_answer))
        self._fit_height()
        self.written.emit()


class Guide(QWidget):
    turned = Signal(int)
    """The number of the page that is wanted; past the last one, the next lesson."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.page: LessonPage | None = None
        self.number = 0
        self.title = plain_label(muted=True, wraps=True)
        self.counter = OneLine(muted=True, align=Qt.AlignmentFlag.AlignHCenter)
        self.close_button = flat_button("✕", "Close the text and keep the document")
        self.text = PageText(document, "facts")
        self.reveal = QPushButton("Show the Answer")
        describe(self.reveal, self.reveal.text(), "Show the votes, neighbors and distances (H)")
        self.back, self.next = self._page_button("Back", "PgUp", -1), self._page_button("Next", "PgDown", 1)

        top, bottom = hbox((self.title, 1), self.close_button), hbox(self.back, (self.counter, 1), self.next)
        words = vbox(top, (self.text, 1), self.reveal, margins=(10, 6, 8, 0), spacing=4)
        self._box = vbox((words, 100), vbox(bottom, margins=(10, 0, 8, 8)), parent=self, spacing=4)
        self.reveal.clicked.connect(lambda: document.hide_answer(False))
        document.changed.connect(self._follow)
        document.hiding_changed.connect(self._follow)

    @property
    def facts(self) -> dict[str, str]:
        return self.text.facts.value or {}

    @property
    def is_current(self) -> bool:
        return not self.text.facts.is_pending

    @property
    def poses_question(self) -> bool:
        """Whether the page opened with its answer hidden, and it still is."""
        return self.page is not None and self.page.hide_answer and self._document.hides_answer

    def take_in(self, sidebar: QWidget) -> None:
        """Shows the sidebar in the height that the text leaves, until it is given another parent."""
        self._box.insertWidget(1, sidebar, 1)

    def clear(self) -> None:
        self.page = None
        self.text.clear()

    def show_page(self, title: str, page: LessonPage, number: int, count: int, has_sequel: bool) -> None:
        self.text.clear()
        self.page, self.number, is_last = page, number, number + 1 == count
        self.title.setText(title)
        self.counter.setText(f"{number + 1} of {count}")
        for widget in (self.back, self.counter, self.next):
            widget.setVisible(count > 1 or has_sequel)
        self.back.setEnabled(number > 0)
        self.next.setEnabled(has_sequel or not is_last)
        shortcut = self.next.shortcut()
        self.next.setText("Next Lesson" if is_last and has_sequel else "Next")
        self.next.setShortcut(shortcut)  # a new text resets it
        self._follow()

    def _page_button(self, label: str, key: str, step: int) -> QPushButton:
        button = QPushButton(label)
        button.setShortcut(f"Ctrl+{key}")
        describe(button, label, native_keys(f"Turn the page (Ctrl+{key})"))
        button.clicked.connect(lambda: self.turned.emit(self.number + step))
        return button

    def _follow(self) -> None:
        if self.page is not None:
            self.reveal.setVisible(self.poses_question)
            self.text.show_page(self.page, self._document.project, self._document.hides_answer)
