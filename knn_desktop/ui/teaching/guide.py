"""An example's text beside the canvas, with its numbers kept up to date."""

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QPushButton, QScrollArea, QVBoxLayout, QWidget

from knn_desktop.document.document import Document
from knn_desktop.examples.example_file import Example
from knn_desktop.examples.text import FactFinder, as_html
from knn_desktop.ui import theme
from knn_desktop.ui.controls import flat_button
from knn_desktop.ui.labels import OneLine, describe, heading

LANE = "facts"
DELAY_MS = 80


class Guide(QWidget):
    turned = Signal(int)
    """The number of the page that is wanted."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._finder = document, FactFinder()
        self.example: Example | None = None
        self.number = 0
        self.facts: dict[str, str] = {}
        self._hides_answer = False
        self.title, self.place = heading(), OneLine(muted=True, align=Qt.AlignmentFlag.AlignHCenter)
        self.title.setWordWrap(True)
        self.close_button = flat_button("✕", "Close the text and keep the document")
        self.text = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True, margin=8)
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.page = QScrollArea(widgetResizable=True)
        self.page.setFrameShape(QFrame.Shape.StyledPanel)
        self.page.setBackgroundRole(theme.Role.Base)
        self.page.setAccessibleName("The example's text")
        self.page.setWidget(self.text)
        self.back, self.next = self._turner("Back", "PgUp", -1), self._turner("Next", "PgDown", 1)

        top, bottom, column = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        top.addWidget(self.title, 1)
        top.addWidget(self.close_button)
        for widget, stretch in ((self.back, 0), (self.place, 1), (self.next, 0)):
            bottom.addWidget(widget, stretch)
        column.setContentsMargins(10, 4, 2, 0)
        column.setSpacing(4)
        column.addLayout(top)
        column.addWidget(self.page, 1)
        column.addLayout(bottom)

        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self._find_facts)
        document.changed.connect(self._follow)

    @property
    def is_current(self) -> bool:
        return not (self._timer.isActive() or self._document.jobs.is_busy(LANE))

    def show_page(self, example: Example | None, number: int = 0) -> None:
        self.example, self.number, self.facts, self._finder = example, number, {}, FactFinder()
        self._document.jobs.cancel(LANE)
        if example is None:
            return
        self.title.setText(example.title)
        self.place.setText(f"{number + 1} of {len(example.pages)}")
        for widget in (self.back, self.place, self.next):
            widget.setVisible(len(example.pages) > 1)
        self.back.setEnabled(number > 0)
        self.next.setEnabled(number + 1 < len(example.pages))
        self.page.verticalScrollBar().setValue(0)
        self._write()
        self._follow()

    def hide_answer(self, hides: bool) -> None:
        self._hides_answer = hides
        self._write()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._write()

    def _turner(self, label: str, key: str, step: int) -> QPushButton:
        button = QPushButton(label)
        button.setShortcut(f"Ctrl+{key}")
        describe(button, label, f"Turn the page (Ctrl+{key})")
        button.clicked.connect(lambda: self.turned.emit(self.number + step))
        return button

    def _source(self) -> str:
        page = self.example.pages[self.number] if self.example else {}
        return (f"**{page['heading']}**\n\n" if "heading" in page else "") + page.get("text", "")

    def _follow(self) -> None:
        if self.example is not None and not self._timer.isActive():
            self._timer.start()

    def _find_facts(self) -> None:
        finder, text, project = self._finder, self._source(), self._document.project

        def done(facts: dict[str, str]) -> None:
            self.facts = facts
            self._write()

        # A moving probe must not cancel a slow fact again and again, so each run goes on to its end.
        self._document.jobs.start(
            LANE, lambda report: finder.facts(text, project, report), done, yields=False
        )

    def _write(self) -> None:
        self.text.setText(as_html(self._source(), self.facts, theme.current().accent, self._hides_answer))
