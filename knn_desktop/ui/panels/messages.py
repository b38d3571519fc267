"""The hint above the canvas, and messages, which float over it so that nothing moves when one appears."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from knn_desktop.document.document import Document
from knn_desktop.document.first_projects import FISH_NAME
from knn_desktop.reports.sentences import map_caution
from knn_desktop.ui.canvas.gestures import TOOLS
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.controls import flat_button, small_button
from knn_desktop.ui.widgets.labels import OneLine, describe, plain_label
from knn_desktop.ui.widgets.layouts import hbox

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

    def move_over(self, over: QWidget) -> None:
        is_shown = not self.isHidden()
        self._over = over
        over.installEventFilter(self)
        self.setParent(over)
        self._reposition()
        self.setVisible(is_shown)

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
        """Adds a button to the message on show, which then stays as a failure does."""
        self._timer.stop()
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


WELCOME = "kNN names an unknown fish (✛) by a vote of the k most similar known ones. Drag it."


class Hint(QWidget):
    """What the tool does. On the first screen it says what kNN does, and leads to the first lesson."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._is_in_lesson = self._is_covered = False
        self.line = OneLine(muted=True)
        self.lesson = flat_button("Start lesson 1 →", "Open the first lesson; the others are under Examples")
        self.lesson.setObjectName("link")
        policy = self.lesson.sizePolicy()
        policy.setVerticalPolicy(policy.Policy.Ignored)  # so that the canvas stays put when the button goes
        self.lesson.setSizePolicy(policy)
        hbox((self.line, 1), self.lesson, parent=self).addStrut(self.lesson.sizeHint().height())
        for signal in (
            document.brush_changed,
            document.selection_changed,
            document.analysis.fit_changed,
            document.saved_changed,
            document.playback.changed,
        ):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        document, fitted = self._document, self._document.analysis.fitted
        selected, hint = len(document.selection), TOOLS[document.tool].hint
        is_fixed = fitted is not None and fitted.projection.axes.are_components
        if selected and document.tool in ("add", "select"):
            relabel = (
                " keys 1 to 9 relabel;" if document.data.has_classes and document.tool == "select" else ""
            )
            move = "" if is_fixed else " drag to move;"
            hint = f"{selected:,} selected:{move}{relabel} Delete removes; Esc lets go."
        elif is_fixed and document.tool in ("add", "spray"):
            hint = "To add or move points, choose two attributes as the axes."
        elif document.tool == "probe" and fitted is not None and not fitted.projection.is_whole:
            hint = "Point to see the vote; click to pin it. Click a row for its all-attribute neighbors."
        elif document.tool == "add" and document.name == FISH_NAME and not document.is_modified:
            hint = WELCOME
        elif document.tool in ("add", "spray") and document.data.has_classes:
            hint += " Keys 1 to 9 pick the class."
        caution = map_caution(fitted.projection) if fitted else ""
        self.line.setText(f"⚠ {caution}" if caution else hint)
        role = theme.Role.Text if hint == WELCOME or caution else theme.Role.PlaceholderText
        if role != self.line.foregroundRole():
            self.line.setForegroundRole(role)
        self.lesson.setVisible(hint == WELCOME)
        # A lesson and a run say what to do themselves, and need the room.
        is_hidden = self._is_covered or bool(document.playback.name) or (self._is_in_lesson and not caution)
        if self.parent() is not None and is_hidden != self.isHidden():
            self.setHidden(is_hidden)

    def set_covered(self, is_covered: bool) -> None:
        """Tells it whether a tab has taken the canvas's place."""
        self._is_covered = is_covered
        self._refresh()

    def set_in_lesson(self, is_in_lesson: bool) -> None:
        self._is_in_lesson = is_in_lesson
        self._refresh()

    def text(self) -> str:
        return self.line.text()
