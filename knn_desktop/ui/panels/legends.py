"""The legends: the classes, which are also chosen and edited there, or the color scale of values."""

import math

from PySide6.QtCore import QEvent, QRectF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent, QValidator
from PySide6.QtWidgets import QColorDialog, QHeaderView, QPushButton, QTreeWidget, QTreeWidgetItem, QWidget

from knn_desktop.document.document import Document
from knn_desktop.document.edits import classes, rows
from knn_desktop.engine.data.column import TIME_KINDS, Column
from knn_desktop.figures.axis import Axis
from knn_desktop.figures.colors import VALUE_COLORS, ColorScale
from knn_desktop.figures.drawing import Symbol
from knn_desktop.reports.sentences import read_as_numbers
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.controls import NumberBox, action, action_button
from knn_desktop.ui.widgets.labels import OneLine, describe, plain_label, plain_tip
from knn_desktop.ui.widgets.layouts import hbox, vbox
from knn_desktop.ui.widgets.painting import symbol_icon

KEY, NAME, COUNT = range(3)
BAR_WIDTH = 16
SECONDS_PER_DAY = 86_400


class ClassesPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._listed: object = None
        self.title = OneLine(bold=True)
        self.list = QTreeWidget(columnCount=3)
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setUniformRowHeights(True)
        describe(self.list, "Classes", "Click the class to draw with; double-click to rename it")
        self.list.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        self.list.setAllColumnsShowFocus(True)
        header = self.list.header()
        header.setStretchLastSection(False)
        header.setMinimumSectionSize(8)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)

        self.add = action(
            self, "&Add Class", lambda: classes.add_class(document), "Ctrl+Shift+N", tip="Add a class"
        )
        self.rename = action(self, "Re&name Class", self._rename, tip="Rename the class")
        self.recolor = action(self, "Re&color Class…", self._recolor, tip="Change the class's color")
        self.remove = action(
            self,
            "&Remove Class",
            lambda: classes.remove_class(document, document.current_class),
            tip="Remove the class and its rows",
        )
        self.class_actions = [self.add, self.rename, self.recolor, self.remove]
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.addActions(self.class_actions)
        self.relabel = QPushButton()
        describe(self.relabel, "Relabel", "Give the selected rows this class")

        icons = "plus", "pencil-outline", "palette-outline", "trash-can-outline"
        for each, icon in zip(self.class_actions, icons, strict=True):
            each.setIcon(theme.icon(icon))
        self.add.setIconText("Add")
        add, *others = map(action_button, self.class_actions)
        add.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        buttons = hbox(add, None, *others, spacing=0)
        vbox(self.title, (self.list, 1), self.relabel, buttons, parent=self, spacing=4)

        self.list.currentItemChanged.connect(
            lambda item: document.set_brush(level=self.list.indexOfTopLevelItem(item))
        )
        self.list.itemActivated.connect(self._rename)
        self.list.itemChanged.connect(self._take_name, Qt.ConnectionType.QueuedConnection)
        self.relabel.clicked.connect(lambda: rows.relabel_selection(document))
        document.data_changed.connect(self._refresh)
        document.analysis.fit_changed.connect(self._refresh)
        document.brush_changed.connect(self._show_current)
        document.selection_changed.connect(self._show_current)
        self._refresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._refresh()

    def _refresh(self) -> None:
        data, styles = self._document.data, self._document.project.styles
        self.add.setEnabled(data.has_classes)
        for each in (self.rename, self.recolor, self.remove):
            each.setEnabled(bool(data.class_names))
        if not data.has_classes:
            return
        self.title.setText(f"Classes of {data.target}" if read_as_numbers(data.class_names) else "Classes")
        with QSignalBlocker(self.list):
            listed = (data.class_names, styles, theme.current())
            if listed != self._listed:
                self._listed = listed
                self.list.clear()
                for level, name in enumerate(data.class_names):
                    self.list.addTopLevelItem(self._item(level, name))
            for level, size in enumerate(self._document.analysis.class_sizes.tolist()):
                if item := self.list.topLevelItem(level):
                    item.setText(COUNT, f"{size:,}")
        self._show_current()

    def _item(self, level: int, name: str) -> QTreeWidgetItem:
        style = self._document.project.styles[name]
        item = QTreeWidgetItem([str(level + 1) if level < 9 else "", name, ""])
        item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
        item.setIcon(NAME, symbol_icon(Symbol(style.shape, style.color), self))
        item.setToolTip(NAME, plain_tip(name))
        item.setTextAlignment(COUNT, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        metrics = self.fontMetrics()
        item.setSizeHint(KEY, QSize(metrics.horizontalAdvance("0") + 10, metrics.height() + 8))
        return item

    def _show_current(self) -> None:
        if item := self.list.topLevelItem(self._document.current_class):
            with QSignalBlocker(self.list):
                self.list.setCurrentItem(item)
        selected = len(self._document.selection)
        self.relabel.setText(f"Relabel {selected:,} selected")
        self.relabel.setVisible(selected > 0)

    def _rename(self) -> None:
        if item := self.list.currentItem():
            self.list.editItem(item, NAME)

    def _take_name(self) -> None:
        """Applies a typed name. It runs after the editor has closed, since the list is then rebuilt."""
        names = self._document.data.class_names
        typed = [item.text(NAME) for level in range(len(names)) if (item := self.list.topLevelItem(level))]
        self._listed = None
        for level, (name, new) in enumerate(zip(names, typed, strict=False)):
            if new != name:
                classes.rename_class(self._document, level, new)
        self._refresh()

    def _recolor(self) -> None:
        document, level = self._document, self._document.current_class
        dialog = QColorDialog(QColor(document.project.styles[document.data.class_names[level]].color), self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.colorSelected.connect(lambda color: classes.recolor_class(document, level, color.name()))
        dialog.open()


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
        for index, color in enumerate(VALUE_COLORS):
            gradient.setColorAt(index / (len(VALUE_COLORS) - 1), QColor(color))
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


class ValuesPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.target, self.bar = OneLine(bold=True), ColorBar()
        self.value = ValueBox()
        describe(self.value, "Value of new points", "The target's value for the points that you add")
        self.value.setMinimumWidth(60)
        self._value_label = plain_label("New points get")
        vbox(self.target, (self.bar, 1), self._value_label, self.value, parent=self)
        self.value.valueChanged.connect(lambda value: document.set_brush(value=value))
        document.analysis.fit_changed.connect(self._refresh)
        document.brush_changed.connect(self._follow_brush)
        self._refresh()

    def _follow_brush(self) -> None:
        if self._document.current_value != self.value.value():  # else it would rewrite what is being typed
            self._refresh()

    def _refresh(self) -> None:
        fitted = self._document.analysis.fitted
        if fitted is None or fitted.palette.scale is None:
            return
        self.bar.show_scale(fitted.palette.scale)
        for widget in (self._value_label, self.value):
            widget.setVisible(not fitted.projection.is_curve)  # there, the click itself gives the value
        self.target.setText(fitted.palette.scale.title)
        if (target := fitted.projection.model.data.target_column) is not None:
            self.value.show_value(self._document.current_value, target)
