"""The legend above the canvas: the classes, or the color scale of values."""

import math

from PySide6.QtCore import QRectF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent, QValidator
from PySide6.QtWidgets import QWidget

from knn_desktop.document.document import Document
from knn_desktop.engine.data.column import TIME_KINDS, Column
from knn_desktop.figures.axis import Axis
from knn_desktop.figures.colors import VALUE_COLORS, ColorScale
from knn_desktop.ui.panels.classes import LONGEST_NAME, ClassesBar
from knn_desktop.ui.widgets.controls import NumberBox
from knn_desktop.ui.widgets.labels import OneLine, describe, plain_label
from knn_desktop.ui.widgets.layouts import hbox
from knn_desktop.wording import truncated

BAR_HEIGHT, BAR_LENGTH = 9, 320
SECONDS_PER_DAY = 86_400
NO_TARGET = "No target: there are distances and neighbors, but nothing is predicted."


class ColorBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.scale: ColorScale | None = None
        self.setAccessibleName("Color scale")
        self.setMinimumWidth(100)

    def sizeHint(self) -> QSize:
        return QSize(BAR_LENGTH, BAR_HEIGHT + self.fontMetrics().height() + 2)

    def show_scale(self, scale: ColorScale) -> None:
        self.scale = scale
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.scale is None:
            return
        metrics, low, high = self.fontMetrics(), self.scale.low, self.scale.high
        bar = QRectF(0, 2, self.width(), BAR_HEIGHT)
        gradient = QLinearGradient(bar.topLeft(), bar.topRight())
        for index, color in enumerate(VALUE_COLORS):
            gradient.setColorAt(index / (len(VALUE_COLORS) - 1), QColor(color))
        axis = Axis("", kind=self.scale.kind, log=self.scale.log)
        only = (
            f"{low:g}"
            if axis.kind == "numeric" and not axis.log
            else axis.spell(low, 1e-4 if axis.log else 1)
        )
        ticks = axis.ticks(low, high, self.width() // 45) if high > low else [(low, only)]
        free_from = 0.0
        with QPainter(self) as painter:
            painter.fillRect(bar, gradient)
            for value, label in ticks:
                width = metrics.horizontalAdvance(label)
                left = bar.width() * (value - low) / ((high - low) or 1) - width / 2
                left = min(max(left, 0), bar.width() - width)
                if left >= free_from:
                    box = QRectF(left, bar.bottom(), width, metrics.height())
                    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, label)
                    free_from = left + width + 8


class ValueBox(NumberBox):
    """A box for a value of the target. A date or a duration is shown and typed as in the table."""

    def __init__(self) -> None:
        super().__init__()
        self._times: Column | None = None
        self.setDecimals(6)
        self.setRange(-1e12, 1e12)

    def show_value(self, value: float, target: Column) -> None:
        self._times = target if target.kind in TIME_KINDS else None
        steps = NumberBox.StepType
        self.setStepType(steps.DefaultStepType if self._times else steps.AdaptiveDecimalStepType)
        self.setSingleStep(60 if target.kind == "duration" and value >= 600 else 1)
        with QSignalBlocker(self):
            self.setValue(value)

    def textFromValue(self, value: float) -> str:
        if self._times and self._times.kind == "date":
            value = round(value * SECONDS_PER_DAY) / SECONDS_PER_DAY  # six decimals of a day are 0.09 s
        return self._times.spell(value) if self._times else super().textFromValue(value)

    def valueFromText(self, text: str) -> float:
        return self._times.parse(text) if self._times else super().valueFromText(text)

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        if self._times is None:
            return super().validate(text, position)
        states = QValidator.State
        state = states.Intermediate if math.isnan(self._times.parse(text)) else states.Acceptable
        return state, text, position

    def fixup(self, text: str) -> str:
        return text if self._times else super().fixup(text)


class ValuesBar(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.target, self.bar = plain_label(), ColorBar()
        self.value = ValueBox()
        describe(self.value, "Value of new points", "The target's value for the points that you add")
        self.value.setMinimumWidth(60)
        self.value.setMaximumWidth(170)
        self._value_label = plain_label("New points get")
        line = hbox(self.target, self.bar, (None, 1), self._value_label, self.value, parent=self, spacing=8)
        line.addStrut(self.value.sizeHint().height())  # so that the canvas stays put when the box goes
        self.value.valueChanged.connect(lambda value: document.set_brush(value=value))
        document.analysis.fit_changed.connect(self._refresh)
        document.brush_changed.connect(self._follow_brush)
        self._refresh()

    def _follow_brush(self) -> None:
        if self._document.current_value != self.value.value():  # else it would rewrite what is being typed
            self._refresh()
        self._offer_value()

    def _offer_value(self) -> None:
        fitted = self._document.analysis.fitted
        is_curve = fitted is not None and fitted.projection.is_curve  # there, the click gives the value
        for widget in (self._value_label, self.value):
            widget.setVisible(self._document.tool != "probe" and not is_curve)

    def _refresh(self) -> None:
        fitted = self._document.analysis.fitted
        if fitted is None or fitted.palette.scale is None:
            return
        self.bar.show_scale(fitted.palette.scale)
        self._offer_value()
        self.target.setText(truncated(fitted.palette.scale.title, LONGEST_NAME))
        if (target := fitted.projection.model.data.target_column) is not None:
            self.value.show_value(self._document.current_value, target)


class LegendBar(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.classes, self.values = ClassesBar(document), ValuesBar(document)
        self.neither = OneLine(muted=True)
        self.neither.setText(NO_TARGET)
        hbox(self.classes, self.values, self.neither, parent=self)
        document.data_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        data = self._document.data
        self.classes.setVisible(data.has_classes)
        self.values.setVisible(data.has_values)
        self.neither.setVisible(data.target is None)
