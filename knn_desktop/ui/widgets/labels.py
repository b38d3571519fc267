"""Text in the window. Users' text must stay text, and Qt reads HTML and & wherever it can."""

import html
import re
from collections.abc import Iterator

from PySide6.QtCore import QEvent, QRect, QSize, Qt
from PySide6.QtGui import QFont, QHelpEvent, QPainter, QPaintEvent, QPalette, QPen
from PySide6.QtWidgets import QApplication, QLabel, QSizePolicy, QToolTip, QWidget

VEIL_OPACITY = 0.6
ANY_SIZE = 16_000
WRAPPED = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap
_LEFT_OUT = (
    "Leave-one-out: each row is predicted from all the others, as if it were new. "
    "The score says how often, or how closely, that comes out right."
)
_HELD_OUT = "Held out: the rows that are scored were set aside while the model was fitted and tuned."
_BASELINE = "The baseline ignores the attributes and gives every row the same answer. A model should beat it."
GLOSSARY = {
    "leave-one-out": _LEFT_OUT,
    "each row left out": _LEFT_OUT,
    "predicting later ones": "The rows are cut into six blocks of time, and each of the last five is "
    "predicted from the rows before it, as a forecast must be.",
    "held-out": _HELD_OUT,
    "held out": _HELD_OUT,
    "always guessing": _BASELINE,
    "baseline": _BASELINE,
    "optimistic": "Optimistic: something was chosen by looking at these very rows, so new rows will "
    "probably score worse.",
    "biased": "Biased: the rows that vote were picked by looking at these very rows, so the score can err "
    "either way.",
    "honest": "Honest: whatever was learned is learned again without the rows that it is scored on.",
    "balanced": "Balanced accuracy is the mean of each class's own accuracy, so a rare class counts as much "
    "as a common one.",
    "RMSE": "Root mean squared error: the typical size of an error, in the target's unit. Large errors "
    "count extra.",
    "MAE": "Mean absolute error: the average size of an error, in the target's unit.",
    "R²": "R² is the share of the target's variance that the predictions explain: 1 is perfect, and 0 is no "
    "better than the mean.",
    "F1": "F1 is the harmonic mean of precision and recall: high only if the positive class is both found "
    "and rarely claimed wrongly.",
    "AUC": "AUC is how often a positive row gets a higher probability than another row. 0.5 is chance.",
    "Brier score": "The Brier score is the mean squared error of a probability. Lower is better.",
    "precision": "Precision: of the rows that are given a class, the share that have it.",
    "recall": "Recall: of the rows that have a class, the share that are given it.",
    "map of": "The map is kNN on the two axes alone. The score before it uses every attribute.",
    "estimate": "An estimate from a sample of the rows, with its 95% interval, until every row is scored.",
    "copies": "Copies are rows that are equal in every attribute. Left out singly, each would be predicted "
    "by its twin.",
    "folds": "The rows are split into parts, called folds. Each is predicted from the others in turn.",
    "components": "Principal components are the directions in which the rows spread most, by all attributes.",
}
"""What the window's technical words mean, for whoever points at one."""
_TERMS = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, GLOSSARY))})(?!\w)", re.IGNORECASE)
_MEANINGS = {term.casefold(): meaning for term, meaning in GLOSSARY.items()}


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


def plain_title(text: str) -> str:
    """Escapes text for a window's title, where [*] stands for the modified mark."""
    return text.replace("[*]", "[*][*]")


def describe(widget: QWidget, name: str, tip: str) -> None:
    """Gives a widget its accessible name and its tooltip."""
    widget.setAccessibleName(name)
    widget.setToolTip(tip)


def terms_in(text: str) -> Iterator[tuple[int, int, str]]:
    """Yields where each term of the glossary starts and ends in the text, and its meaning."""
    for found in _TERMS.finditer(text):
        if meaning := _MEANINGS.get(found[0].casefold()):
            yield *found.span(), meaning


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
