"""Small controls that several panels share. Their signals fire for the user's changes only."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction, QFocusEvent, QIcon, QKeyEvent, QKeySequence, QMouseEvent, QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QLineEdit,
    QMenu,
    QPushButton,
    QSlider,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionSlider,
    QToolButton,
    QWidget,
)

from knn_desktop.document.document import Document
from knn_desktop.engine.data.labels import folded
from knn_desktop.ui.widgets.focus import BY_KEYBOARD, FocusRing, is_ringed
from knn_desktop.ui.widgets.labels import describe, plain_tip, plain_title
from knn_desktop.ui.widgets.layouts import hbox

Key = QKeySequence.StandardKey
TEXT_KEYS = (Key.SelectAll, Key.Cut, Key.Copy, Key.Paste)


def action(parent: QObject, text: str, do: Callable[[], object], *keys: str | Key, tip: str = "") -> QAction:
    made = QAction(text, parent)
    shortcuts = [
        s
        for key in keys
        for s in ([QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key))
    ]
    # A key listed twice would be ambiguous, and then would do nothing.
    made.setShortcuts(list({shortcut.toString(): shortcut for shortcut in shortcuts}.values()))
    if tip:
        shortcut = made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        made.setToolTip(f"{tip} ({shortcut})" if shortcut else tip)
    made.triggered.connect(lambda: do())
    return made


def flat_button(text: str, tip: str, clicked: Callable[..., object] | None = None) -> QToolButton:
    button = small_button(text, tip, clicked)
    button.setAutoRaise(True)
    return button


def small_button(text: str, tip: str, clicked: Callable[..., object] | None = None) -> QToolButton:
    button = QToolButton()
    button.setText(text)
    describe(button, tip, tip)
    if clicked:
        button.clicked.connect(clicked)
    return button


def action_button(default: QAction) -> QToolButton:
    button = QToolButton(autoRaise=True)
    button.setDefaultAction(default)
    return button


def menu_button(text: str, tip: str, menu: QMenu) -> QToolButton:
    button = flat_button(text, tip)
    button.setMenu(menu)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return button


def check_box(text: str, tip: str, clicked: Callable[..., object] | None = None) -> QCheckBox:
    box = QCheckBox(text)
    describe(box, text.replace("&", ""), tip)
    if clicked:
        box.clicked.connect(clicked)
    return box


class Dialog(QDialog):
    """A dialog that is deleted once it is closed."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(plain_title(title))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def button_box(self, tips: Mapping[QDialogButtonBox.StandardButton, str]) -> QDialogButtonBox:
        buttons = QDialogButtonBox()
        for button, tip in tips.items():
            buttons.addButton(button).setToolTip(tip)
        drop_icons(buttons)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        return buttons


def drop_icons(holder: QWidget) -> None:
    """Removes Qt's icons from OK, Cancel and the like: they suit neither the window nor its dark theme."""
    for button in holder.findChildren(QPushButton):
        button.setIcon(QIcon())


class LazyView(QWidget):
    """A view that is refreshed only while it is visible, and catches up when it is shown."""

    def refresh(self) -> None:
        raise NotImplementedError

    def follow(self) -> None:
        if self.isVisible():
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()


class Choice(QComboBox):
    """A drop-down list of (key, label, tooltip). Reached by the keyboard, it takes letters for its own."""

    chosen = Signal(object)

    def __init__(
        self, name: str, tip: str, options: Iterable[tuple[object, str, str]] = (), width: int = 10
    ) -> None:
        super().__init__()
        describe(self, name, tip)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(width)
        self.setMaxVisibleItems(16)
        self.setItemDelegate(QStyledItemDelegate(self))  # Qt's own ignores the style sheet
        self._options: list[tuple[object, str, str]] = []
        self.offer(options)
        self.currentIndexChanged.connect(lambda: self.chosen.emit(self.key))

    @property
    def key(self) -> Any:
        """The key of the current option."""
        return self._options[self.currentIndex()][0]

    def offer(self, options: Iterable[tuple[object, str, str]]) -> None:
        if (listed := list(options)) == self._options:
            return
        self._options = listed
        with QSignalBlocker(self):
            self.clear()
            self.addItems([label for _, label, _ in listed])
            for index, (_, _, tip) in enumerate(listed):
                if tip:
                    self.setItemData(index, plain_tip(tip), Qt.ItemDataRole.ToolTipRole)

    def show_key(self, key: object) -> None:
        index = next((index for index, option in enumerate(self._options) if option[0] == key), -1)
        if index != self.currentIndex():
            with QSignalBlocker(self):
                self.setCurrentIndex(index)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() in BY_KEYBOARD:
            FocusRing(self)

    def event(self, event: QEvent) -> bool:
        if (key := _offered_letter(event)) and not key.modifiers() and is_ringed(self):
            event.accept()
            return True
        return super().event(event)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, 600))
        super().showPopup()


class NameSearch(QLineEdit):
    """Finds columns by parts of their names, with commas between. Ctrl+F goes to it while it shows."""

    FEW_COLUMNS = 12

    def __init__(self) -> None:
        super().__init__(placeholderText="Find by name", clearButtonEnabled=True)
        describe(self, "Find by name", "List the columns with any of these in their names: area, year")
        self.setMaximumWidth(160)
        self.addAction(action(self, "Find by Name", self.start, Key.Find))

    @property
    def words(self) -> list[str]:
        return [*filter(None, map(folded, self.text().split(",")))]

    def find_in(self, names: Sequence[str]) -> list[int]:
        """Returns the positions of the names that match, which is all of them while nothing is typed."""
        words = self.words
        return [at for at, name in enumerate(names) if not words or any(w in folded(name) for w in words)]

    def start(self) -> None:
        self.setFocus()
        self.selectAll()


class NumberBox(QDoubleSpinBox):
    """Shows a number without trailing zeros, and leaves Undo, Export and the other letters to the window."""

    def show_number(self, value: float) -> None:
        """Shows a value without a signal. The same one again would rewrite what the user is typing."""
        if self.value() != value:
            with QSignalBlocker(self):
                self.setValue(value)

    def event(self, event: QEvent) -> bool:
        if (key := _offered_letter(event)) and not any(map(key.matches, TEXT_KEYS)):
            return False
        return super().event(event)

    def textFromValue(self, value: float) -> str:
        text, point = super().textFromValue(value), self.locale().decimalPoint()
        return text.rstrip("0").removesuffix(point) if point in text else text


def number_box(name: str, tip: str, least: float, most: float, decimals: int = 0) -> NumberBox:
    box = NumberBox()
    box.setDecimals(decimals)
    box.setRange(least, most)
    describe(box, name, tip)
    return box


def seed_box(tip: str = "The same seed gives the same result", prefix: str = "seed ") -> NumberBox:
    box = number_box("Seed", tip, 0, 9999)
    box.setPrefix(prefix)
    return box


def _offered_letter(event: QEvent) -> QKeyEvent | None:
    """Returns the event if it is a letter that Qt offers to a control before it looks for a shortcut."""
    if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
        return event if Qt.Key.Key_A <= event.key() <= Qt.Key.Key_Z else None
    return None


class Slider(QSlider):
    """A press on its groove takes the handle there. Qt's own would move it by a page, however near."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        option, spot = QStyleOptionSlider(), event.position()
        self.initStyleOption(option)
        part = self.style().hitTestComplexControl(
            QStyle.ComplexControl.CC_Slider, option, spot.toPoint(), self
        )
        is_beside_handle = part != QStyle.SubControl.SC_SliderHandle and self.maximum() > self.minimum()
        if event.buttons() == Qt.MouseButton.LeftButton and is_beside_handle:
            self.setSliderDown(True)  # first, so that the jump is part of the drag
            jumps = Qt.MouseButton.MiddleButton
            event = QMouseEvent(event.type(), spot, event.globalPosition(), jumps, jumps, event.modifiers())
        super().mousePressEvent(event)


class NumberSlider(QWidget):
    """A slider over chosen stops, beside a box for any number. One drag is one step in the history."""

    changed = Signal(float)
    LEAST_DIGITS = 4

    def __init__(
        self, document: Document, name: str, tip: str, least: float, most: float, decimals: int
    ) -> None:
        super().__init__()
        self.slider = Slider()
        self.box = number_box(name, tip, least, most, decimals)
        describe(self.slider, name, tip)
        self.slider.setPageStep(5)
        self.slider.setMaximum(0)
        self._fit_box()
        self._stops: Sequence[float] = (least,)
        self._lay_out()
        self.slider.sliderPressed.connect(lambda: document.begin_gesture(f"Change {name}"))
        self.slider.sliderReleased.connect(document.end_gesture)
        self.slider.valueChanged.connect(lambda index: self.changed.emit(self._stops[index]))
        self.box.valueChanged.connect(self.changed)

    def _lay_out(self) -> None:
        self.buttons = hbox((self.slider, 1), self.box, parent=self)

    def show_value(self, value: float, stops: Sequence[float]) -> None:
        self.box.show_number(value)
        if not self.slider.isSliderDown():  # a slider that changed its length would jump under the pointer
            self._stops = stops
            with QSignalBlocker(self.slider):
                self.slider.setMaximum(len(stops) - 1)
                self.slider.setValue(bisect_left(stops, value))
            self._fit_box()

    def _fit_box(self) -> None:
        digits = min(max(len(self.box.text()), self.LEAST_DIGITS), 8)
        self.box.setFixedWidth(self.box.fontMetrics().horizontalAdvance("0" * digits) + 34)
