"""The keyboard's way through the window: the order of Tab, F6 between panes, and a ring for the focus."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QRegion
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLayout,
    QLineEdit,
    QSplitter,
    QStackedWidget,
    QTabBar,
    QWidget,
)

from knn_desktop.ui.widgets import theme

SHOW_FOCUS = (QAbstractButton, QAbstractSpinBox, QComboBox, QLineEdit, QTabBar)
"""The controls that need no ring, or put on their own."""
Reason = Qt.FocusReason
BY_KEYBOARD = (Reason.TabFocusReason, Reason.BacktabFocusReason, Reason.ShortcutFocusReason)
RING_WIDTH = 2


def stops_in(part: QWidget | QLayout) -> Iterator[QWidget]:
    """The controls on show that take the focus, as they are laid out. Some come twice."""
    inner: list[QWidget | QLayout | None]
    if isinstance(part, QLayout):
        inner = [item.widget() or item.layout() for item in map(part.itemAt, range(part.count())) if item]
    elif not part.isVisible() or not part.isEnabled() or part.isWindow():
        return
    else:
        if part.focusPolicy() & Qt.FocusPolicy.TabFocus and part.focusProxy() is None:
            yield part
        if isinstance(part, QSplitter):
            inner = [*map(part.widget, range(part.count()))]
        else:
            # A child outside the layout floats over the others, as a message does.
            layout = part.layout()
            children = (child for child in part.children() if isinstance(child, QWidget))
            others = (child for child in children if layout is None or layout.indexOf(child) < 0)
            inner = [layout, *sorted(others, key=lambda child: (child.y(), child.x()))]
    for each in filter(None, inner):
        yield from stops_in(each)


def go_to_stop(parts: Sequence[QWidget], step: int) -> None:
    """Moves the focus in layout order. Qt's order is that of creation, and tabs and panels are made late."""
    stops = dict.fromkeys(stop for part in parts for stop in stops_in(part))
    _cycle([(stop, stop) for stop in stops], step)


def go_to_pane(panes: Sequence[QWidget], step: int) -> None:
    _cycle([(pane, first) for pane in panes if (first := _first_control(pane))], step)


def _first_control(pane: QWidget) -> QWidget | None:
    """Returns the pane's first control; for the open tab, its table or plot."""
    stops = list(stops_in(pane))
    if isinstance(pane, QStackedWidget):
        stops.sort(key=lambda stop: isinstance(stop, SHOW_FOCUS))
    return stops[0] if stops else None


def _cycle(areas: Sequence[tuple[QWidget, QWidget]], step: int) -> None:
    """Moves the focus to the next or previous area, each given with the control that enters it."""
    focus = QApplication.focusWidget()
    holding = [at for at, (area, _) in enumerate(areas) if focus and area.isAncestorOf(focus)]
    target = areas[(holding[-1] + step) % len(areas) if holding else 0][1]
    target.window().setAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
    target.setFocus(Reason.TabFocusReason if step > 0 else Reason.BacktabFocusReason)
    if not isinstance(target, SHOW_FOCUS):
        FocusRing(target)


def finish_typing(window: QWidget) -> None:
    """Commits a cell's open editor, which a shortcut would leave with the focus and its text."""
    if isinstance(editor := window.focusWidget(), QLineEdit):
        for view in window.findChildren(QAbstractItemView):
            if view.isAncestorOf(editor):
                view.setFocus()


def is_ringed(control: QWidget) -> bool:
    return any(ring.isVisible() for ring in control.findChildren(FocusRing))


class FocusRing(QWidget):
    """Around a canvas, a list or a table that the keyboard has reached. It lasts until the focus leaves."""

    def __init__(self, around: QWidget) -> None:
        super().__init__(around)
        self._around = around
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        around.installEventFilter(self)
        self._reposition()
        self.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._reposition()
        elif event.type() == QEvent.Type.FocusOut:
            self.hide()
            self.deleteLater()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.current().accent))

    def _reposition(self) -> None:
        box = self._around.rect()
        self.setGeometry(box)
        self.setMask(QRegion(box) - QRegion(box.adjusted(RING_WIDTH, RING_WIDTH, -RING_WIDTH, -RING_WIDTH)))
