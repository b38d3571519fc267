"""Messages, which float over the canvas so that nothing moves when one appears."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from knn_desktop.document.document import Document
from knn_desktop.ui import theme
from knn_desktop.ui.controls import flat_button, small_button
from knn_desktop.ui.labels import describe, plain_label
from knn_desktop.ui.panels.layouts import hbox

NOTICE_MS = 6000
WIDEST = 620
LONGEST = 600


class MessageBar(QWidget):
    """A notice fades by itself. A failure stays until it is closed, replaced or overtaken by an edit."""

    def __init__(self, document: Document, over: QWidget) -> None:
        super().__init__(over)
        self.hide()
        self._over = over
        self.is_failure = False
        self.label = plain_label(wraps=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.close_button = flat_button("✕", "Close the message", self.hide)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.remedy = small_button("", "What to do about it", self._use_remedy)
        self._remedy: Callable[[], object] = self.hide
        row = hbox((self.label, 1), self.remedy, self.close_button, parent=self, margins=(12, 6, 6, 6))
        row.setAlignment(self.close_button, Qt.AlignmentFlag.AlignTop)
        self._timer = QTimer(self, singleShot=True, interval=NOTICE_MS)
        self._timer.timeout.connect(self.hide)
        over.installEventFilter(self)
        document.notified.connect(self.show_message)
        document.opened.connect(self.hide)
        document.history.indexChanged.connect(self._fade_failure)

    def show_message(self, text: str, is_failure: bool) -> None:
        self.is_failure = is_failure
        self.remedy.hide()
        self.label.setText(text if len(text) <= LONGEST else text[:LONGEST] + "…")
        self._reposition()
        self.show()
        self.raise_()
        if is_failure:
            self._timer.stop()
        else:
            self._timer.start()

    def offer(self, label: str, tip: str, remedy: Callable[[], object]) -> None:
        """Adds a button to the message on show."""
        self._remedy = remedy
        self.remedy.setText(label)
        describe(self.remedy, label, tip)
        self.remedy.show()
        self._reposition()

    def _use_remedy(self) -> None:
        self.hide()
        self._remedy()

    def _fade_failure(self) -> None:
        if self.isVisible() and not self._timer.isActive():
            self._timer.start()

    def _reposition(self) -> None:
        wanted = self.label.fontMetrics().horizontalAdvance(self.label.text()) + 64
        wanted += 0 if self.remedy.isHidden() else self.remedy.sizeHint().width() + 8
        width = min(wanted, WIDEST, self._over.width() - 24)
        self.setGeometry((self._over.width() - width) // 2, 16, width, self.heightForWidth(width))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._reposition()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        colors = theme.current()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colors.alarm if self.is_failure else colors.accent), 1.5))
            painter.setBrush(QColor(colors.window))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 6, 6)
