"""An example's text beside the canvas, with its numbers kept up to date."""

from functools import partial

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtWidgets import QFrame, QLabel, QPushButton, QScrollArea, QWidget

from knn_desktop.document.derived.value import Derived
from knn_desktop.document.document import Document
from knn_desktop.examples.example_file import Example
from knn_desktop.examples.text import FactFinder, as_html
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.controls import flat_button
from knn_desktop.ui.widgets.labels import OneLine, describe, heading, scaled_font
from knn_desktop.ui.widgets.layouts import hbox, vbox

DELAY_MS = 80
TEXT_SCALE = 1.1


class Guide(QWidget):
    turned = Signal(int)
    """The number of the page that is wanted."""
    written = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._finder = document, FactFinder()
        self.example: Example | None = None
        self.number = 0
        self._facts = Derived[dict[str, str]](document.jobs, "facts", self._write, refused=document.refuse)
        self.title, self.counter = heading(), OneLine(muted=True, align=Qt.AlignmentFlag.AlignHCenter)
        self.title.setWordWrap(True)
        self.close_button = flat_button("✕", "Close the text and keep the document")
        self.text = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True, margin=2)
        self.text.setFont(scaled_font(TEXT_SCALE))
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.page = QScrollArea(widgetResizable=True)
        self.page.setFrameShape(QFrame.Shape.NoFrame)
        self.page.setAccessibleName("The example's text")
        self.page.setWidget(self.text)
        self.back, self.next = self._page_button("Back", "PgUp", -1), self._page_button("Next", "PgDown", 1)

        top, bottom = hbox((self.title, 1), self.close_button), hbox(self.back, (self.counter, 1), self.next)
        vbox(top, (self.page, 1), bottom, parent=self, margins=(10, 6, 8, 8), spacing=4)
        document.changed.connect(self._follow)
        document.hiding_changed.connect(self._write)

    @property
    def facts(self) -> dict[str, str]:
        return self._facts.value or {}

    @property
    def is_current(self) -> bool:
        return not self._facts.is_pending

    def show_page(self, example: Example | None, number: int = 0) -> None:
        self.example, self.number, self._finder = example, number, FactFinder()
        self._facts.clear()
        if example is None:
            return
        self.title.setText(example.title)
        self.counter.setText(f"{number + 1} of {len(example.pages)}")
        for widget in (self.back, self.counter, self.next):
            widget.setVisible(len(example.pages) > 1)
        self.back.setEnabled(number > 0)
        self.next.setEnabled(number + 1 < len(example.pages))
        self.page.verticalScrollBar().setValue(0)
        self._write()
        self._follow()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._write()
        elif event.type() == QEvent.Type.FontChange:
            self.text.setFont(scaled_font(TEXT_SCALE))

    def _page_button(self, label: str, key: str, step: int) -> QPushButton:
        button = QPushButton(label)
        button.setShortcut(f"Ctrl+{key}")
        describe(button, label, f"Turn the page (Ctrl+{key})")
        button.clicked.connect(lambda: self.turned.emit(self.number + step))
        return button

    def _source(self) -> str:
        page = self.example.pages[self.number] if self.example else {}
        return (f"**{page['heading']}**\n\n" if "heading" in page else "") + page.get("text", "")

    def _follow(self) -> None:
        if self.example is not None:
            project = self._document.project
            work = partial(self._finder.facts, self._source(), project)
            # A moving probe must not cancel a slow fact again and again, so each job goes on to its end.
            self._facts.request(project, work, preemptible=False, throttle_ms=DELAY_MS)

    def _write(self) -> None:
        accent = theme.current().accent
        self.text.setText(as_html(self._source(), self.facts, accent, self._document.hides_answer))
        self.written.emit()
