"""The actions on the canvas and its rows, which the toolbar and the menus share, and the lists of axes."""

from dataclasses import replace

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QWidget

from knn_desktop.document.document import Document
from knn_desktop.document.edits import rows
from knn_desktop.engine.learning.auto.map_axes import has_trend
from knn_desktop.engine.projection import Axes
from knn_desktop.figures.layers import LAYERS
from knn_desktop.ui.canvas.canvas import ZOOM_STEP, Canvas
from knn_desktop.ui.canvas.gestures import TOOLS
from knn_desktop.ui.panels.probe_position import pin_probe
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.controls import Choice, Key, action
from knn_desktop.ui.widgets.labels import buddy_label
from knn_desktop.ui.widgets.layouts import hbox

LAYER_KEYS = {"lengths": "D", "grid": "G"}
"""For those past Alt+9."""


class CanvasActions(QObject):
    def __init__(self, document: Document, canvas: Canvas, window: QWidget) -> None:
        super().__init__(window)
        self._document = document
        self.undo = action(self, "&Undo", document.undo, Key.Undo, tip="Undo")
        self.redo = action(self, "&Redo", document.redo, Key.Redo, "Ctrl+Shift+Z", "Ctrl+Y", tip="Redo")
        self.select_all = action(self, "Select &All", self._select_all, Key.SelectAll)
        self.relabel = action(self, "Re&label Selection", lambda: rows.relabel_selection(document), "L")
        self.delete = action(self, "&Delete Selection", self._delete, "Del", "Backspace")
        self.clear = action(self, "&Clear All Rows", lambda: rows.clear_rows(document), "Ctrl+Shift+Del")
        self.fit = action(self, "&Fit", canvas.fit, "F", "Ctrl+0", tip="Bring every row and query into view")
        self.stretch = action(self, "Fit &and Stretch", lambda: canvas.fit(stretches=True), "Shift+F")
        self.zoom_in = action(self, "Zoom &In", lambda: canvas.zoom(ZOOM_STEP), "+", "=", Key.ZoomIn)
        self.zoom_out = action(self, "Zoom &Out", lambda: canvas.zoom(1 / ZOOM_STEP), "-", Key.ZoomOut)
        self.pin = action(self, "&Pin the Probe", lambda: pin_probe(document, self.pin.isChecked()), "Ctrl+P")
        self.pin.setCheckable(True)
        for each, icon in ((self.undo, "undo"), (self.redo, "redo"), (self.fit, "fit-to-screen-outline")):
            each.setIcon(theme.icon(icon))

        self.tools = {name: self._tool(name) for name in TOOLS}
        group = QActionGroup(self)
        for tool in self.tools.values():
            group.addAction(tool)
        self.layers = {name: self._layer(name, number) for number, name in enumerate(LAYERS, 1)}
        window.addActions([self._class_key(level) for level in range(9)])

        for signal in (
            document.changed,
            document.selection_changed,
            document.brush_changed,
            document.saved_changed,
            document.analysis.fit_changed,
        ):
            signal.connect(self._refresh)
        self._refresh()

    def _select_all(self) -> None:
        self._document.select(self._document.data.ids)

    def _delete(self) -> None:
        rows.delete_rows(self._document, self._document.selection)

    def _tool(self, name: str) -> QAction:
        tool = TOOLS[name]
        made = action(self, tool.label, lambda: self._document.set_brush(tool=name), tool.key, tip=tool.tip)
        made.setCheckable(True)
        made.setIcon(theme.icon(tool.icon))
        return made

    def _layer(self, name: str, number: int) -> QAction:
        def toggle() -> None:
            self._document.show(layers=replace(self._document.project.layers, **{name: made.isChecked()}))

        made: QAction = action(
            self, LAYERS[name].label, toggle, LAYER_KEYS.get(name, f"Alt+{number}" if number <= 9 else "")
        )
        made.setCheckable(True)
        made.setToolTip(LAYERS[name].tip)
        return made

    def _class_key(self, level: int) -> QAction:
        def choose() -> None:
            document = self._document
            if level < len(document.data.class_names):
                document.set_brush(level=level)
                if document.tool == "select":
                    rows.relabel_selection(document)

        return action(self, f"Class {level + 1}", choose, str(level + 1))

    def _refresh(self) -> None:
        document, history = self._document, self._document.history
        for each, text, name, possible in (
            (self.undo, "Undo", history.undoText(), history.canUndo()),
            (self.redo, "Redo", history.redoText(), history.canRedo()),
        ):
            each.setText(f"&{text} {name}".strip())
            each.setIconText(text)
            each.setEnabled(possible)
        self.delete.setEnabled(len(document.selection) > 0)
        self.relabel.setEnabled(len(document.selection) > 0 and document.data.target is not None)
        self.clear.setEnabled(len(document.data) > 0)
        self.pin.setChecked(document.project.pinned)
        self.tools[document.tool].setChecked(True)
        fitted = document.analysis.fitted
        for name, layer in self.layers.items():
            layer.setEnabled(fitted is not None and LAYERS[name].applies(fitted.projection))
            layer.setChecked(getattr(document.project.layers, name))


AUTO_TIP = "The trend that Auto learned, against what matters next"
COMPONENTS_TIP = "The two directions in which the rows spread most, by all attributes"


class AxisChoices(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._names: list[str] = []
        self._named_options: list[tuple[str | None, str, str]] = []
        """Kept, since making thousands anew at every edit sets off the garbage collector."""
        self.x_choice = Choice("x axis", "The attribute along the bottom", width=15)
        self.y_choice = Choice("y axis", "The attribute up the side", width=15)
        x_label, y_label = buddy_label("&x", self.x_choice), buddy_label("&y", self.y_choice)
        hbox(x_label, self.x_choice, y_label, self.y_choice, None, parent=self, margins=(6, 0, 6, 0))
        self.x_choice.chosen.connect(lambda name: self._choose(name, is_x=True))
        self.y_choice.chosen.connect(lambda name: self._choose(name, is_x=False))
        document.analysis.fit_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        fitted = self._document.analysis.fitted
        self.setEnabled(fitted is not None and not fitted.projection.has_one_attribute)
        if fitted is None:
            return
        projection = fitted.projection
        settings = projection.model.settings
        if settings.has_learned_space and not settings.is_auto and len(projection.model.data.attributes) > 2:
            self.setEnabled(False)  # a learned space is drawn only on its principal components
        if (names := [column.name for column in projection.model.data.attributes]) != self._names:
            self._names, self._named_options = names, [(name, name, "") for name in names]
        is_auto = has_trend(projection.model)
        unnamed = ("Auto's axes", AUTO_TIP) if is_auto else ("Principal components", COMPONENTS_TIP)
        options = [*self._named_options, (None, *unnamed)]
        self.x_choice.offer(options)
        self.y_choice.offer(
            [(None, projection.y_column.name, "")] if projection.has_one_attribute else options
        )
        self.x_choice.show_key(projection.axes.x)
        self.y_choice.show_key(projection.axes.y)

    def _choose(self, name: str | None, is_x: bool) -> None:
        """Sets one axis. Choosing the other axis's attribute swaps the two."""
        data = self._document.data
        axes = self._document.project.axes.fitting(data)
        own, other = (axes.x, axes.y) if is_x else (axes.y, axes.x)
        if other in (name, None):
            other = own or next(column.name for column in data.attributes if column.name != name)
        x, y = (name, other) if is_x else (other, name)
        after_auto = self._document.project.settings.is_auto
        self._document.show(axes=Axes() if name is None else Axes(x, y, after_auto=after_auto))
