"""For a target of values: the color scale, and the value that new points get."""

from PySide6.QtCore import QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from knn_desktop.document.document import Document
from knn_desktop.figures.axis import Axis
from knn_desktop.figures.colors import VALUE_COLORS, ColorScale
from knn_desktop.ui.controls import NumberBox, number_box
from knn_desktop.ui.labels import OneLine, plain_label
from knn_desktop.ui.panels.layouts import vbox

BAR_WIDTH = 16
UNITS = {"date": " (days)", "duration": " (seconds)"}


class ColorBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.scale: ColorScale | None = None
        self.setAccessibleName("Color scale")
        self.setMinimumHeight(80)

    def show_scale(self, scale: ColorScale) -> None:
        self.scale = scale
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.scale is None:
            return
        line, low, high = self.fontMetrics().height(), self.scale.low, self.scale.high
        bar = QRectF(0, line / 2, BAR_WIDTH, self.height() - line)
        gradient = QLinearGradient(bar.bottomLeft(), bar.topLeft())
        for place, color in enumerate(VALUE_COLORS):
            gradient.setColorAt(place / (len(VALUE_COLORS) - 1), QColor(color))
        axis = Axis("", kind=self.scale.kind)
        only = f"{low:g}" if axis.kind == "numeric" else axis.spell(low, 1)
        ticks = axis.ticks(low, high, int(bar.height() / 30)) if high > low else [(low, only)]
        with QPainter(self) as painter:
            painter.fillRect(bar, gradient)
            for value, label in ticks:
                top = bar.bottom() - bar.height() * (value - low) / ((high - low) or 1) - line / 2
                painter.drawText(
                    QRectF(BAR_WIDTH + 6, top, self.width(), line), Qt.AlignmentFlag.AlignVCenter, label
                )


class ValuesPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.target, self.bar = OneLine(bold=True), ColorBar()
        self.value = number_box(
            "Value of new points", "The target's value for the points that you add", -1e12, 1e12, 6
        )
        self.value.setMinimumWidth(60)
        self.value.setStepType(NumberBox.StepType.AdaptiveDecimalStepType)
        self._value_label = plain_label("New points get")
        vbox(self.target, (self.bar, 1), self._value_label, self.value, parent=self)
        self.value.valueChanged.connect(lambda value: document.set_brush(value=value))
        document.analysis.subject_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        subject = self._document.analysis.subject
        if subject is None or subject.palette.scale is None:
            return
        self.bar.show_scale(subject.palette.scale)
        for widget in (self._value_label, self.value):
            widget.setVisible(not subject.plane.is_curve)  # there, the click itself gives the value
        self._value_label.setText(f"New points get{UNITS.get(subject.palette.scale.kind, '')}")
        self.target.setText(subject.palette.scale.title)
        with QSignalBlocker(self.value):
            self.value.setValue(self._document.current_value)
