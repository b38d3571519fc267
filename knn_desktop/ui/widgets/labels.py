"""Text in the window. Users' text must stay text, and Qt reads HTML and & wherever it can."""

import html

from PySide6.QtCore import QEvent, QRect, QSize, Qt
from PySide6.QtGui import QFont, QHelpEvent, QPainter, QPaintEvent, QPalette, QPen
from PySide6.QtWidgets import QApplication, QLabel, QSizePolicy, QToolTip, QWidget

from knn_desktop.ui.widgets.glossary import terms_in

VEIL_OPACITY = 0.6
ANY_SIZE = 16_000
WRAPPED = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap


def plain_label(text: str = "", muted: bool = False, wraps: bool = False) -> QLabel:
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wraps)
    if muted:
        label.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    return label


def buddy_label(text: str, control: QWidget) -> QLabel:
    """Returns a label whose & shortcut gives the control the focus."""
    label = plain_label(text)
    label.setBuddy(control)
    return label


def heading(text: str = "") -> QLabel:
    label = plain_label(text)
    _set_bold(label)
    return label


def _set_bold(widget: QWidget) -> None:
    font = widget.font()
    font.setBold(True)
    widget.setFont(font)


def scaled_font(scale: float, bold: bool = False) -> QFont:
    """Returns the application's font at a multiple of its size."""
    font = QApplication.font()
    font.setPointSizeF(font.pointSizeF() * scale)
    font.setBold(bold)
    return font


def plain_tip(text: str) -> str:
    """Escapes text for a tooltip, which is always open to markup."""
    return f"<div style='white-space: pre-wrap'>{html.escape(text)}</div>" if text else ""


def plain_caption(text: str) -> str:
    """Escapes text for a button, tab or menu item, where & marks a shortcut."""
    return text.replace("&", "&&")


def describe(widget: QWidget, name: str, tip: str) -> None:
    """Gives a widget its accessible name and its tooltip."""
    widget.setAccessibleName(name)
    widget.setToolTip(tip)


class DimOverlay(QWidget):
    """Covers its parent with the window's color. With an opacity effect, old pixels show through tables."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(ANY_SIZE, ANY_SIZE)  # the parent clips it

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setOpacity(VEIL_OPACITY)
            painter.fillRect(event.rect(), self.palette().window())


def dim(widget: QWidget, is_stale: bool) -> None:
    """Fades a result while a newer one is on its way."""
    veil = widget.findChild(DimOverlay, options=Qt.FindChildOption.FindDirectChildrenOnly) or DimOverlay(
        widget
    )
    veil.setVisible(is_stale)
    widget.setAccessibleDescription("Out of date" if is_stale else "")


class OneLine(QWidget):
    """A line of plain text that is cut short rather than widening the window, and is cheap to change.

    Words of the glossary have a dotted line, and explain themselves when pointed at.
    """

    def __init__(
        self,
        muted: bool = False,
        align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft,
        bold: bool = False,
        cut: Qt.TextElideMode = Qt.TextElideMode.ElideRight,
    ) -> None:
        super().__init__()
        self._text, self._align, self._cut = "", align, cut
        if bold:
            _set_bold(self)
        self.setForegroundRole(QPalette.ColorRole.PlaceholderText if muted else QPalette.ColorRole.WindowText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self.setAccessibleName(text)
            self.setToolTip(plain_tip(text))
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(100, self.fontMetrics().height() + 2)

    def terms(self) -> list[tuple[QRect, str]]:
        """Returns where each word of the glossary is, and its meaning."""
        metrics, shown = self.fontMetrics(), self._shown()
        line = metrics.boundingRect(self.rect(), self._align | Qt.AlignmentFlag.AlignVCenter, shown)
        found = []
        for start, end, meaning in terms_in(shown):
            left, right = (line.left() + metrics.horizontalAdvance(shown[:at]) for at in (start, end))
            found.append((QRect(left, line.top(), right - left, line.height()), meaning))
        return found

    def _shown(self) -> str:
        return self.fontMetrics().elidedText(self._text, self._cut, self.width())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            for box, meaning in self.terms():
                if box.contains(event.pos()):
                    QToolTip.showText(event.globalPos(), plain_tip(meaning), self, box)
                    return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self._align | Qt.AlignmentFlag.AlignVCenter, self._shown())
            painter.setPen(QPen(self.palette().placeholderText(), 1, Qt.PenStyle.DotLine))
            for box, _ in self.terms():
                painter.drawLine(box.bottomLeft(), box.bottomRight())


class Paragraph(OneLine):
    """The same, wrapped over a fixed number of lines."""

    def __init__(
        self, lines: int, muted: bool = False, cut: Qt.TextElideMode = Qt.TextElideMode.ElideMiddle
    ) -> None:
        super().__init__(muted, cut=cut)
        self._lines = lines

    def terms(self) -> list[tuple[QRect, str]]:
        return []

    def _shown(self) -> str:
        metrics = self.fontMetrics()
        if metrics.boundingRect(self.rect(), WRAPPED, self._text).height() <= self.height():
            return self._text
        return metrics.elidedText(self._text, self._cut, int(self.width() * (self._lines - 0.35)))

    def sizeHint(self) -> QSize:
        return QSize(100, self._lines * self.fontMetrics().lineSpacing() + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawText(self.rect(), WRAPPED, self._shown())
