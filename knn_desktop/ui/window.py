"""The main window. It only assembles."""

from PySide6.QtCore import QMargins, QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QVBoxLayout, QWidget

from knn_desktop.document.document import Document
from knn_desktop.document.first_projects import FISH_NAME, fish_project
from knn_desktop.ui.axis_choices import AxisChoices
from knn_desktop.ui.canvas.canvas import Canvas
from knn_desktop.ui.canvas_actions import CanvasActions
from knn_desktop.ui.exporting import Exporting
from knn_desktop.ui.files import Files, dropped_paths
from knn_desktop.ui.focus import go_to_pane, go_to_stop
from knn_desktop.ui.menus import build_menus
from knn_desktop.ui.message_bar import MessageBar
from knn_desktop.ui.panels.drawer import Drawer
from knn_desktop.ui.panels.evaluation.evaluation_tab import EvaluationTab
from knn_desktop.ui.panels.evaluation.learn_tab import LearnTab
from knn_desktop.ui.panels.hint import Hint
from knn_desktop.ui.panels.left_side import LeftSide
from knn_desktop.ui.panels.right_side import RightSide
from knn_desktop.ui.panels.tables.wiring import TableActions
from knn_desktop.ui.status_bar import StatusBar
from knn_desktop.ui.teaching.compare_panels import ComparePanels
from knn_desktop.ui.teaching.teaching import Teaching, experiments_tab
from knn_desktop.ui.window_layout import remember_layout, restore_layout

FIRST_SIZE = QSize(1280, 780)
SCREEN_MARGINS = QMargins(2, 30, 2, 6)
"""Room for the frame and title bar."""


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.document = document = Document(fish_project(), FISH_NAME, self)
        self.left, self.canvas, self.right = LeftSide(document), Canvas(document), RightSide(document)
        self.panels = ComparePanels(document, self.canvas)
        self.message = MessageBar(document, self.panels)
        self.hint, self.status = Hint(document), StatusBar(document)
        self.axes = AxisChoices(document)
        self.files, self.exporting = Files(document, self), Exporting(document, self.canvas, self)
        self.canvas_actions = CanvasActions(document, self.canvas, self)
        self._may_close = False

        center = QWidget()
        self.center_column = QVBoxLayout(center)
        self.center_column.setContentsMargins(0, 6, 0, 0)
        self.center_column.setSpacing(4)
        self.center_column.addWidget(self.hint)
        self.center_column.addWidget(self.panels, 1)
        self.drawer = Drawer(center)
        self.tables = TableActions(document, self.files, self.message, self.drawer, self)
        self.center_column.insertWidget(0, self.tables.bar)
        self.drawer.add("Evaluation", "How good the model is, for every k", lambda: EvaluationTab(document))
        self.drawer.add("Learn", "Tune the settings, or learn weights or a space", lambda: LearnTab(document))
        self.drawer.add("Experiments", "Small studies of how kNN behaves", lambda: experiments_tab(document))

        self.sides = QSplitter(childrenCollapsible=False)
        for widget in (self.left, self.drawer, self.right):
            self.sides.addWidget(widget)
        self.sides.setStretchFactor(1, 1)
        self.sides.setSizes([175, 780, 295])
        self.setCentralWidget(self.sides)
        self.setStatusBar(self.status)
        self.menus = build_menus(self)
        self.teaching = Teaching(self)
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize().shrunkBy(SCREEN_MARGINS).boundedTo(FIRST_SIZE))
        restore_layout(self, self.sides)
        self.canvas.setFocus()

        self.canvas.pointed.connect(self.status.position.setText)
        # Or the key for a tool or a class would be typed into the new table's first cell.
        document.opened.connect(self.canvas.setFocus)
        document.saved_changed.connect(self._show_title)
        self._show_title()

    def _show_title(self) -> None:
        # Qt shows the modified mark at [*], and a literal one is written twice.
        name, is_modified = self.document.name.replace("[*]", "[*][*]"), self.document.is_modified
        self.setWindowTitle(f"{name}{'[*]' * is_modified} — kNN Desktop")
        self.setWindowModified(is_modified)

    def go_to_pane(self, step: int) -> None:
        go_to_pane([self.canvas, self.drawer.pages, self.right, self.left.legend_and_layers], step)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Qt asks this for Tab, and also when the control that has the focus is hidden or disabled."""
        focus = self.focusWidget()
        if focus is None or not focus.isVisible():
            self.canvas.setFocus()
        elif not focus.isEnabled():
            return super().focusNextPrevChild(forward)
        else:
            go_to_stop([self.axes, self.sides, self.status], 1 if forward else -1)
        return True

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_paths(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.take_drop(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.document.writes.is_busy:
            event.ignore()
            self._may_close = False
            self.document.writes.when_done(self.close)
        elif not self._may_close and self.files.saving.is_needed():
            event.ignore()
            self.files.after_saving(self._close_anyway)
        else:
            self.document.jobs.close()
            self.files.recovering.autosave.close()
            self.teaching.leave()
            remember_layout(self, self.sides)

    def _close_anyway(self) -> None:
        self._may_close = True
        self.close()
