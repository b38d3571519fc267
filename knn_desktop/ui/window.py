"""The main window. It only assembles."""

from functools import partial
from typing import cast

from PySide6.QtCore import QByteArray, QMargins, QSettings, QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QToolBar, QWidget

from knn_desktop.document.document import Document
from knn_desktop.document.first_projects import FISH_NAME, fish_project
from knn_desktop.ui.canvas.canvas import Canvas
from knn_desktop.ui.exporting import Exporting
from knn_desktop.ui.files import Files, dropped_paths
from knn_desktop.ui.menus import Teaching, build_menus
from knn_desktop.ui.panels.canvas_actions import AxisChoices, CanvasActions
from knn_desktop.ui.panels.legends import LegendBar
from knn_desktop.ui.panels.messages import Hint, MessageBar
from knn_desktop.ui.panels.sidebar import Sidebar
from knn_desktop.ui.panels.status_bar import StatusBar
from knn_desktop.ui.panels.step_bar import StepBar
from knn_desktop.ui.table_actions import TableActions
from knn_desktop.ui.tabs.drawer import Drawer
from knn_desktop.ui.tabs.evaluation import EvaluationTab
from knn_desktop.ui.tabs.learn import LearnTab
from knn_desktop.ui.teaching.compare_panels import ComparePanels
from knn_desktop.ui.teaching.experiments_tab import ExperimentsTab
from knn_desktop.ui.teaching.lesson_editor import Authoring
from knn_desktop.ui.teaching.lesson_player import Examples
from knn_desktop.ui.teaching.stage import Stage
from knn_desktop.ui.widgets.controls import action
from knn_desktop.ui.widgets.focus import go_to_pane, go_to_stop
from knn_desktop.ui.widgets.labels import plain_title
from knn_desktop.ui.widgets.layouts import on_paper, vbox

FIRST_SIZE = QSize(1280, 780)
SCREEN_MARGINS = QMargins(2, 30, 2, 6)
"""Room for the frame and title bar."""
SIDEBAR_WIDTH = 310
GEOMETRY, SIDEBAR = "layout/window", "layout/sidebar"
"""Keys in QSettings."""


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.document = document = Document(fish_project(), FISH_NAME, self)
        self.legend, self.canvas, self.right = LegendBar(document), Canvas(document), Sidebar(document)
        self.panels = ComparePanels(document, self.canvas)
        self.message = MessageBar(document, self.panels)
        self.hint, self.status = Hint(document), StatusBar(document)
        self.axes = AxisChoices(document)
        self.files = Files(document, self)
        self.exporting = Exporting(document, self.canvas, self.status.improve.improvement, self)
        self.canvas_actions = CanvasActions(document, self.canvas, self)
        self.steps = StepBar(document, self.exporting.ask_for_run)
        self._may_close = False

        self.drawer = Drawer(on_paper(self.panels), self.panels.plot_size)
        self.tables = TableActions(document, self.files, self.message, self.drawer, self)
        self.header, center = on_paper(QWidget()), QWidget()
        vbox(self.tables.bar, self.hint, self.legend, parent=self.header, margins=(12, 4, 10, 4), spacing=2)
        vbox(self.header, self.steps, (self.drawer, 1), parent=center, spacing=0)
        self.drawer.add("Evaluation", "How good the model is, for every k", lambda: EvaluationTab(document))
        self.drawer.add("Learn", "Tune the settings, or learn weights or a space", lambda: LearnTab(document))
        self.drawer.add("Experiments", "Small studies of how kNN behaves", lambda: ExperimentsTab(document))

        self.sides = QSplitter(childrenCollapsible=False, handleWidth=1)
        for widget in (center, self.right):
            self.sides.addWidget(widget)
        self.sides.setStretchFactor(0, 1)
        self.sides.setSizes([1, cast(int, QSettings().value(SIDEBAR, SIDEBAR_WIDTH, int))])
        self.setStatusBar(self.status)
        self.teaching = Teaching(document, self.files, self)
        self.examples = Examples(document, self.files, self.sides, self.drawer, self.canvas)
        self.authoring = Authoring(document, self.files, self.examples, self)
        self.stage = Stage(document, self, self.panels, self.drawer, self.examples, self.sides)
        parts = self.files, self.exporting, self.canvas_actions, self.tables, self.teaching, self.examples
        self.menus = build_menus(
            self,
            document,
            *parts,
            tabs=[*self.drawer.tabs.values(), self.drawer.fill],
            improve=self.status.improve.command,
            present=self.stage.toggle,
            classes=self.legend.classes.class_actions,
            axes=self.axes,
            steps=self.steps.menu,
        )
        self.menus["Examples"].addActions([self.authoring.add, self.authoring.edit])
        bars = self.menuBar(), *self.findChildren(QToolBar), self.status
        self.stage.off_stage = (*bars, self.header, self.drawer.strip, self.right)
        for text, step, key in (("Next Pane", 1, "F6"), ("Previous Pane", -1, "Shift+F6")):
            self.addAction(action(self, text, partial(self.go_to_pane, step), key))
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize().shrunkBy(SCREEN_MARGINS).boundedTo(FIRST_SIZE))
        if isinstance(geometry := QSettings().value(GEOMETRY), QByteArray):
            self.restoreGeometry(geometry)
        self.canvas.setFocus()

        self.canvas.pointed.connect(self.status.position.setText)
        # Or the key for a tool or a class would be typed into the new table's first cell.
        document.opened.connect(self.canvas.setFocus)
        self.right.vote.why.clicked.connect(lambda: self.tables.show_queries("form"))
        self.drawer.fill.toggled.connect(self.hint.set_covered)
        self.drawer.fill.toggled.connect(self.right.set_canvas_covered)
        self.drawer.fill.toggled.connect(
            lambda on: self.message.move_over(self.drawer if on else self.panels)
        )
        self.hint.lesson.clicked.connect(self.examples.open_first)
        self.examples.placed.connect(lambda: self.hint.set_in_lesson(self.examples.open_guide is not None))
        self.examples.placed.connect(lambda: self.drawer.show_as_slides(self.examples.open_guide is not None))
        document.saved_changed.connect(self._show_title)
        self._show_title()

    def _show_title(self) -> None:
        name, is_modified = plain_title(self.document.name), self.document.is_modified
        self.setWindowTitle(f"{name}{'[*]' if is_modified else ''} — kNN Desktop")
        self.setWindowModified(is_modified)

    def go_to_pane(self, step: int) -> None:
        go_to_pane([self.canvas, self.drawer.pages, self.right, self.legend], step)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Qt asks this for Tab, and also when the control that has the focus is hidden or disabled."""
        focus = self.focusWidget()
        if focus is None or not focus.isVisible():
            self.canvas.setFocus()
        elif not focus.isEnabled():
            return super().focusNextPrevChild(forward)
        else:
            go_to_stop([self.axes, self.stage.whole, self.status], 1 if forward else -1)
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
        elif not self._may_close and (self.authoring.draft.is_modified or self.files.saving.is_needed()):
            event.ignore()
            self.authoring.after_saving(lambda: self.files.after_saving(self._close_anyway))
        else:
            self.document.jobs.close()
            self.files.recovering.autosave.close()
            self.files.recovering.lesson_autosave.close()
            # The usual layout is the one to remember.
            self.stage.leave()
            self.examples.leave()
            QSettings().setValue(GEOMETRY, self.saveGeometry())
            QSettings().setValue(SIDEBAR, self.right.width())

    def _close_anyway(self) -> None:
        self._may_close = True
        self.close()
