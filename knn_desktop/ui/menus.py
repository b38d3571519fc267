"""The menu bar and the toolbar."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMainWindow, QMenu, QSizePolicy, QWidget

from knn_desktop.ui.dialogs import help_pages
from knn_desktop.ui.exporting import Exporting
from knn_desktop.ui.files import Files
from knn_desktop.ui.panels.toolbar import CanvasActions
from knn_desktop.ui.recent_files import RecentMenu
from knn_desktop.ui.table_actions import TableActions
from knn_desktop.ui.teaching.examples import Examples
from knn_desktop.ui.teaching.teaching import Teaching
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.controls import Key, action, menu_button
from knn_desktop.ui.widgets.keys import clipboard_actions


def build_menus(
    window: QMainWindow,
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
    axes: QWidget,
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
    groups: dict[str, list[Iterable[QAction]]] = {
        "&File": [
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
        ],
        "&Edit": [
            [edits.undo, edits.redo],
            clipboard_actions(window, tables.paste),
            [edits.select_all, edits.relabel, edits.delete, edits.clear],
            edits.tools.values(),
        ],
        "&View": [
            [edits.fit, edits.stretch, edits.zoom_in, edits.zoom_out],
            [layers.menuAction(), edits.pin],
            tabs,
            [_theme_menu(window).menuAction()],
            [teaching.compare, teaching.next_panel, teaching.stop],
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
    _build_toolbar(window, edits, axes, layers, export)
    return menus


def _build_toolbar(
    window: QMainWindow, edits: CanvasActions, axes: QWidget, layers: QMenu, export: QAction
) -> None:
    toolbar = window.addToolBar("Tools")
    toolbar.setObjectName("tools")
    toolbar.setMovable(False)
    toolbar.toggleViewAction().setVisible(False)
    toolbar.setIconSize(QSize(20, 20))
    toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    for part in (list(edits.tools.values()), [edits.undo, edits.redo], [edits.fit]):
        toolbar.addActions(part)
        toolbar.addSeparator()
    axes.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
    toolbar.addWidget(axes)
    button = menu_button("Layers", "Choose what the picture shows", layers)
    button.setIcon(theme.icon("layers-outline"))
    button.setIconSize(toolbar.iconSize())
    button.setToolButtonStyle(toolbar.toolButtonStyle())
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the View menu has the same entries, with their keys
    toolbar.addWidget(button)
    toolbar.addAction(export)


def _theme_menu(window: QWidget) -> QMenu:
    menu, group = QMenu("&Theme", window), QActionGroup(window)
    for choice, label in theme.CHOICES.items():
        each = group.addAction(action(window, label, partial(theme.choose, choice)))
        each.setCheckable(True)
        each.setChecked(choice == theme.chosen())
        menu.addAction(each)
    return menu
