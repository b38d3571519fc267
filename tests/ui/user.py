"""Real pointer, key and drop events for the window."""

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox, QFileDialog, QLineEdit, QMenu, QMessageBox

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PLAIN = Qt.KeyboardModifier.NoModifier


class User:
    """Positions on the canvas are (x, y) in the data's units. Events enter through the window."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.document, self.canvas = qtbot, window, window.document, window.canvas

    def wait(self):
        """Until every job is done and the exact map is on screen."""

        def is_idle():
            self.canvas.viewport().repaint()
            settled = self.document.analysis.is_current and not self.document.jobs.is_busy()
            return settled and self.canvas.live_map.is_exact

        self.qtbot.waitUntil(is_idle, timeout=60_000)

    def rest(self):
        """Until the map's lines are smooth as well."""
        self.wait()
        self.qtbot.waitUntil(lambda: self.canvas.live_map.is_final, timeout=60_000)

    def look(self):
        """As a person does before acting: until the scene shows the last change, however busy the machine."""
        self.qtbot.waitUntil(
            lambda: not any(map(self.document.jobs.is_busy, ("fit", "vote"))), timeout=60_000
        )

    def spot(self, at):
        """In the window's coordinates."""
        self.look()
        on_canvas = QPointF(*self.canvas.frame.to_screen(*at)) + self.canvas.area.scenePos()
        return self.canvas.viewport().mapTo(self.window, on_canvas.toPoint())

    def point_at(self, at):
        QTest.mouseMove(self.window.windowHandle(), at if isinstance(at, QPoint) else self.spot(at))

    def click(self, at, button=LEFT, modifier=PLAIN):
        self.drag(at, button=button, modifier=modifier)

    def drag(self, *path, button=LEFT, modifier=PLAIN, release=True):
        handle, spots = (
            self.window.windowHandle(),
            [p if isinstance(p, QPoint) else self.spot(p) for p in path],
        )
        self.point_at(spots[0])
        QTest.mousePress(handle, button, modifier, spots[0])
        for spot in spots[1:]:
            self.point_at(spot)
        if release:
            QTest.mouseRelease(handle, button, modifier, spots[-1])

    def release(self, at, button=LEFT):
        spot = at if isinstance(at, QPoint) else self.spot(at)
        QTest.mouseRelease(self.window.windowHandle(), button, PLAIN, spot)

    def open(self, project):
        self.document.open(project, "Test")
        self.wait()

    def click_on(self, widget):
        # A check box answers only on its mark and its text.
        spot = QPoint(8, widget.height() // 2) if isinstance(widget, QCheckBox) else widget.rect().center()
        QTest.mouseClick(widget, LEFT, PLAIN, spot)

    def toggle_layer(self, name):
        """Clicks its entry in the toolbar's Layers menu."""
        menu = next(menu for menu in self.window.findChildren(QMenu) if menu.title() == "La&yers")
        menu.popup(QPoint())
        QTest.mouseClick(
            menu, LEFT, PLAIN, menu.actionGeometry(self.window.canvas_actions.layers[name]).center()
        )
        self.window.activateWindow()

    def scroll(self, at, notches):
        spot = QPointF(self.canvas.viewport().mapFrom(self.window, self.spot(at)))
        turn = QPoint(0, 120 * notches)
        event = QWheelEvent(
            spot, spot, QPoint(), turn, Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False
        )
        QApplication.sendEvent(self.canvas.viewport(), event)

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(self.window.windowHandle(), QKeySequence(key))
            self.look()

    def choose(self, combo, label):
        """Opens a drop-down list and clicks the entry."""
        combo.showPopup()
        view = combo.view()
        index = view.model().index(combo.findText(label), 0)
        assert index.isValid(), f"there is no entry {label!r}"
        view.setCurrentIndex(index)
        QTest.keyClick(view, Qt.Key.Key_Return)
        self.window.activateWindow()

    def drop(self, *paths):
        """On the canvas."""
        mime = QMimeData()
        mime.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        spot = self.canvas.mapTo(self.window, self.canvas.rect().center())
        for kind in (QDragEnterEvent, QDragMoveEvent, QDropEvent):
            QApplication.sendEvent(
                self.window.windowHandle(), kind(spot, Qt.DropAction.CopyAction, mime, LEFT, PLAIN)
            )
        self.wait()

    def dialog(self, kind):
        def shown():
            return [dialog for dialog in self.window.findChildren(kind) if dialog.isVisible()]

        self.qtbot.waitUntil(lambda: bool(shown()))
        return shown()[0]

    def answer(self, button):
        self.click_on(self.dialog(QMessageBox).button(button))
        self._return_to_window()

    def name_file(self, path):
        """Types into the open file dialog."""
        box = self.dialog(QFileDialog).findChild(QLineEdit, "fileNameEdit")
        box.setText(str(path))
        QTest.keyClick(box, Qt.Key.Key_Return)
        self._return_to_window()

    def _return_to_window(self):
        self.window.activateWindow()
        self.qtbot.wait(1)

    def color_at(self, at):
        """On screen, as #rrggbb."""
        return self.window.grab().toImage().pixelColor(self.spot(at) * self.window.devicePixelRatio()).name()

    @property
    def message(self):
        return self.window.message.label.text() if self.window.message.isVisible() else ""
