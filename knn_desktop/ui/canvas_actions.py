"""The actions on the canvas and its rows, which the menus and the toolbar share."""

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QWidget

from knn_desktop.document import rows
from knn_desktop.document.document import Document
from knn_desktop.figures.overlays import LAYERS
from knn_desktop.ui import theme
from knn_desktop.ui.canvas.canvas import ZOOM_STEP, Canvas
from knn_desktop.ui.canvas.tools import TOOLS
from knn_desktop.ui.controls import Key, action
from knn_desktop.ui.panels.layers import show_layer
from knn_desktop.ui.panels.vote import pin_probe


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
            document.analysis.subject_changed,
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
            show_layer(self._document, name, made.isChecked())

        made: QAction = action(self, LAYERS[name].label, toggle, f"Alt+{number}" if number <= 9 else "")
        made.setCheckable(True)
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
        subject = document.analysis.subject
        for name, layer in self.layers.items():
            layer.setEnabled(subject is not None and LAYERS[name].applies(subject.plane))
            layer.setChecked(getattr(document.project.layers, name))
