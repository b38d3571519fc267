"""Small controls that several panels share. Their signals fire for the user's changes only."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence

from PySide6.QtCore import QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QHBoxLayout,
    QSlider,
    QToolButton,
    QWidget,
)

from knn_desktop.document.document import Document
from knn_desktop.ui.labels import describe, plain_tip

Keys = str | QKeySequence.StandardKey


def action(parent: QObject, text: str, do: Callable[[], object], *keys: Keys, tip: str = "") -> QAction:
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


def flat_button(text: str, tip: str) -> QToolButton:
    button = QToolButton(autoRaise=True)
    button.setText(text)
    describe(button, tip, tip)
    return button


def dialog_buttons(dialog: QDialog, tips: Mapping[QDialogButtonBox.StandardButton, str]) -> QDialogButtonBox:
    buttons = QDialogButtonBox()
    for button, tip in tips.items():
        buttons.addButton(button).setToolTip(tip)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return buttons


class Choice(QComboBox):
    """A drop-down list of (key, label, tooltip)."""

    chosen = Signal(object)

    def __init__(
        self, name: str, tip: str, options: Iterable[tuple[object, str, str]] = (), width: int = 10
    ) -> None:
        super().__init__()
        describe(self, name, tip)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(width)
        self._options: list[tuple[object, str, str]] = []
        self.offer(options)
        self.currentIndexChanged.connect(lambda place: self.chosen.emit(self._options[place][0]))

    def offer(self, options: Iterable[tuple[object, str, str]]) -> None:
        if (listed := list(options)) == self._options:
            return
        self._options = listed
        with QSignalBlocker(self):
            self.clear()
            self.addItems([label for _, label, _ in listed])
            for place, (_, _, tip) in enumerate(listed):
                if tip:
                    self.setItemData(place, plain_tip(tip), Qt.ItemDataRole.ToolTipRole)

    def show_key(self, key: object) -> None:
        with QSignalBlocker(self):
            self.setCurrentIndex(next((place for place, o in enumerate(self._options) if o[0] == key), -1))

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, 600))
        super().showPopup()


class NumberBox(QDoubleSpinBox):
    """Shows a number without trailing zeros."""

    def textFromValue(self, value: float) -> str:
        text, point = super().textFromValue(value), self.locale().decimalPoint()
        return text.rstrip("0").removesuffix(point) if point in text else text


class NumberSlider(QWidget):
    """A slider over chosen stops, beside a box for any number. One drag is one step in the history."""

    changed = Signal(float)

    def __init__(
        self, document: Document, name: str, tip: str, least: float, most: float, decimals: int
    ) -> None:
        super().__init__()
        self.slider, self.box = QSlider(Qt.Orientation.Horizontal), NumberBox()
        self.slider.setPageStep(5)
        self.slider.setMaximum(0)
        self.box.setDecimals(decimals)
        self.box.setRange(least, most)
        self.box.setFixedWidth(self.fontMetrics().horizontalAdvance("00000") + 28)
        self._stops: Sequence[float] = (least,)
        self.row = QHBoxLayout(self)
        self.row.setContentsMargins(0, 0, 0, 0)
        for widget, stretch in ((self.slider, 1), (self.box, 0)):
            describe(widget, name, tip)
            self.row.addWidget(widget, stretch)
        self.slider.sliderPressed.connect(lambda: document.begin_gesture(f"Change {name}"))
        self.slider.sliderReleased.connect(document.end_gesture)
        self.slider.valueChanged.connect(lambda place: self.changed.emit(self._stops[place]))
        self.box.valueChanged.connect(self.changed)

    def show_value(self, value: float, stops: Sequence[float]) -> None:
        with QSignalBlocker(self.slider), QSignalBlocker(self.box):
            if not self.slider.isSliderDown():
                self._stops = stops
                self.slider.setMaximum(len(stops) - 1)
                self.slider.setValue(bisect_left(stops, value))
            # Setting it again would rewrite what the user is typing.
            if self.box.value() != value:
                self.box.setValue(value)
