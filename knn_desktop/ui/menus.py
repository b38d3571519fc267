"""The menu bar and the toolbar."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMainWindow, QMenu, QSizePolicy, QToolBar, QWidget

from knn_desktop.document.document import Document
from knn_desktop.document.edits.settings import add_panel, choose_panel, stop_comparing
from knn_desktop.project import PANEL_NAMES
from knn_desktop.ui.dialogs import help_pages
from knn_desktop.ui.exporting import Exporting
from knn_desktop.ui.files import Files
from knn_desktop.ui.panels.canvas_actions import AxisChoices, CanvasActions
from knn_desktop.ui.recent_files import RecentMenu
from knn_desktop.ui.table_actions import TableActions
from knn_desktop.ui.teaching.data_dialogs import GenerateDialog, NoiseDialog
from knn_desktop.ui.teaching.lesson_player import Examples
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.controls import Key, action, menu_button
from knn_desktop.ui.widgets.mac_keys import clipboard_actions


class Teaching(QObject):
    """The entries for a class: comparing settings, hiding the answer, generating points and adding noise."""

    def __init__(self, document: Document, files: Files, window: QWidget) -> None:
        super().__init__(window)
        self._document = document
        self.compare = action(self, "", partial(add_panel, document), "C")
        self.compare_copy = action(
            self, "Compare with the Same &k", partial(add_panel, document, True), "Ctrl+D"
        )
        self.next_panel = action(self, "Choose the Ne&xt Panel", self._choose_next_panel, "N")
        self.stop = action(self, "&Stop Comparing", partial(stop_comparing, document), "Shift+C")
        self.hide_answer = action(
            self, "&Hide the Answer", self._hide, "H", tip="Hide votes, neighbors and distances"
        )
        self.hide_answer.setCheckable(True)
        self.generate = action(
            self, "&Generate…", lambda: GenerateDialog(document, window, files.after_saving).open(), "Ctrl+G"
        )
        self.add_noise = action(self, "Add N&oise…", lambda: NoiseDialog(document, window).open())
        document.changed.connect(self._enable)
        document.hiding_changed.connect(lambda: self.hide_answer.setChecked(document.hides_answer))
        self._enable()

    def _enable(self) -> None:
        count = len(self._document.project.panels)
        self.compare.setText("&Compare Settings" if count == 1 else "&Compare One More")
        for each in (self.compare, self.compare_copy):
            each.setEnabled(count < len(PANEL_NAMES))
        for each in (self.next_panel, self.stop):
            each.setEnabled(count > 1)

    def _choose_next_panel(self) -> None:
        project = self._document.project
        choose_panel(self._document, (project.panel + 1) % len(project.panels))

    def _hide(self) -> None:
        self._document.hide_answer(self.hide_answer.isChecked())


def build_menus(
    window: QMainWindow,
    document: Document,
    files: Files,
    exporting: Exporting,
    edits: CanvasActions,
    tables: TableActions,
    teaching: Teaching,
    examples: Examples,
    *,
    tabs: Iterable[QAction],
    improve: QAction,
    present: QAction,
    classes: Iterable[QAction],
    axes: AxisChoices,
    steps: QMenu,
) -> dict[str, QMenu]:
    """Fills the window's menu bar and toolbar. Returns the menus by title."""
    export = action(
        window, "&Export Figure…", exporting.ask, "Ctrl+E", tip="Export the picture as PNG, SVG or PDF"
    )
    export.setIcon(theme.icon("tray-arrow-up"))
    export.setIconText("Export")
    layers = QMenu("La&yers", window, toolTipsVisible=True)
    layers.addActions(list(edits.layers.values()))
    toolbar = Toolbar(document, edits, axes, layers, export)
    window.addToolBar(toolbar)
    groups: dict[str, list[Iterable[QAction]]] = {
        "&File": _file_entries(window, files, exporting, export),
        "&Edit": [
            [edits.undo, edits.redo],
            clipboard_actions(window, tables.paste),
            [edits.select_all, edits.relabel, edits.delete, edits.clear],
            edits.tools.values(),
        ],
        "&View": [
            [edits.fit, edits.stretch, edits.zoom_in, edits.zoom_out],
            [toolbar.choose_axes, layers.menuAction(), edits.pin],
            tabs,
            [_theme_menu(window).menuAction()],
            [teaching.compare, teaching.compare_copy, teaching.next_panel, teaching.stop],
            [steps.menuAction(), present, teaching.hide_answer],
        ],
        "&Data": [tables.data_actions, classes, [teaching.generate, teaching.add_noise], [improve]],
        "Ex&amples": [
            [action(window, "&Fish", files.open_fish)],
            [action(window, "&Open a Lesson File…", examples.choose)],
        ],
        "&Help": [
            [
                action(window, "&Manual", lambda: help_pages.show_manual(window), "Shift+F1"),
                action(window, "&Keys and Pointer", lambda: help_pages.show_keys(window), "F1"),
                action(window, "&About kNN Desktop", lambda: help_pages.show_about(window)),
            ]
        ],
    }
    menus = {}
    for title, parts in groups.items():
        menu = menus[title.replace("&", "")] = window.menuBar().addMenu(title)
        for part in parts:
            menu.addSeparator()
            menu.addActions(list(part))
    fill = partial(examples.fill_menu, menus["Examples"])
    menus["Examples"].aboutToShow.connect(fill, Qt.ConnectionType.SingleShotConnection)
    return menus


def _file_entries(
    window: QMainWindow, files: Files, exporting: Exporting, export: QAction
) -> list[Iterable[QAction]]:
    return [
        [
            action(window, "&New", files.new, Key.New),
            action(window, "&Open…", files.choose, Key.Open),
            RecentMenu(window, files.open).menuAction(),
            action(window, "Reco&ver Unsaved Work…", files.recovering.offer_on_request),
        ],
        [
            action(window, "&Save", files.saving.save, Key.Save),
            action(window, "Save &As…", files.saving.save_as, "Ctrl+Shift+S"),
            action(window, "Save Points as &CSV or Excel…", files.saving.save_table),
        ],
        [
            export,
            action(window, "Copy &Figure", exporting.copy, "Ctrl+Shift+C"),
            action(window, "Export Repor&t…", exporting.ask_for_report, "Ctrl+Shift+E"),
            action(
                window,
                "Export Scr&ipt…",
                exporting.ask_for_script,
                tip="Write this model as a program for scikit-learn or R",
            ),
            action(window, "Export &Worksheet…", partial(exporting.ask_for_worksheet, False)),
            action(window, "Export Worksheet’s &Key…", partial(exporting.ask_for_worksheet, True)),
        ],
        [action(window, "&Quit", window.close, "Ctrl+Q")],
    ]


class Toolbar(QToolBar):
    """A control appears once it applies, and stays until another document opens. The menus have them all."""

    def __init__(
        self, document: Document, edits: CanvasActions, axes: AxisChoices, layers: QMenu, export: QAction
    ) -> None:
        super().__init__("Tools", movable=False)
        self._document, self._edits, self._axes = document, edits, axes
        self.setObjectName("tools")
        self.toggleViewAction().setVisible(False)
        self.setIconSize(QSize(20, 20))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.addActions(list(edits.tools.values()))
        self.addSeparator()
        self.addAction(edits.fit)
        self._axes_entry = self.addWidget(axes)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(gap)
        button = menu_button("Layers", "Choose what the picture shows", layers)
        button.setIcon(theme.icon("layers-outline"))
        button.setIconSize(self.iconSize())
        button.setToolButtonStyle(self.toolButtonStyle())
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the View menu has the same entries, with their keys
        layers_entry = self.addWidget(button)
        self.addAction(export)
        # Undo and Redo stand at the right, where their coming moves no other button.
        self._successors = {
            edits.tools["add"]: edits.tools["select"],
            edits.tools["spray"]: edits.tools["erase"],
            edits.undo: layers_entry,
            edits.redo: layers_entry,
        }
        """The buttons that can be absent, each with the one that it goes before."""
        self.choose_axes = action(self, "Choose the Axes to &Draw", self._choose_axes)
        document.opened.connect(self._reset)
        for signal in (document.brush_changed, document.saved_changed, document.analysis.fit_changed):
            signal.connect(self._reveal)
        self._reset()

    def _reset(self) -> None:
        for each in self._successors:
            self.removeAction(each)
        self._axes_entry.setVisible(False)
        self._reveal()

    def _reveal(self) -> None:
        document, edits, fitted = self._document, self._edits, self._document.analysis.fitted
        is_wide = len(document.data.attributes) > 2
        if is_wide or (fitted is not None and fitted.projection.axes.are_components):
            self._axes_entry.setVisible(True)
        if not is_wide or document.tool in ("add", "spray"):
            self._insert(edits.tools["add"], edits.tools["spray"])
        if document.history.count():
            self._insert(edits.undo, edits.redo)

    def _insert(self, *actions: QAction) -> None:
        for each in actions:
            if each not in self.actions():
                self.insertAction(self._successors[each], each)

    def _choose_axes(self) -> None:
        self._axes_entry.setVisible(True)
        self._axes.show()  # now, since the toolbar would do so too late for the focus
        self._axes.x_choice.setFocus(Qt.FocusReason.ShortcutFocusReason)


def _theme_menu(window: QWidget) -> QMenu:
    menu, group = QMenu("&Theme", window), QActionGroup(window)
    for choice, label in theme.CHOICES.items():
        each = group.addAction(action(window, label, partial(theme.choose, choice)))
        each.setCheckable(True)
        each.setChecked(choice == theme.chosen())
        menu.addAction(each)
    return menu
