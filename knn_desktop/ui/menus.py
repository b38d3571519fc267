"""The menu bar and the toolbar."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QSizePolicy

from knn_desktop.ui import help_pages, theme
from knn_desktop.ui.controls import Key, action
from knn_desktop.ui.recent_files import RecentMenu

if TYPE_CHECKING:
    from knn_desktop.ui.window import Window


def build_menus(window: Window) -> dict[str, QMenu]:
    files, edits = window.files, window.canvas_actions
    export = action(
        window, "&Export Figure…", window.exporting.ask, "Ctrl+E", tip="Export the picture as PNG, SVG or PDF"
    )
    export.setIcon(theme.icon("tray-arrow-up"))
    export.setIconText("Export")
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
                action(window, "Save Points as &CSV…", files.saving.save_table),
            ],
            [
                export,
                action(window, "Copy &Figure", window.exporting.copy, "Ctrl+Shift+C"),
                action(window, "Export Repor&t…", window.exporting.ask_for_report, "Ctrl+Shift+E"),
            ],
            [action(window, "&Quit", window.close, "Ctrl+Q")],
        ],
        "&Edit": [
            [edits.undo, edits.redo],
            [window.tables.paste],
            [edits.select_all, edits.relabel, edits.delete, edits.clear],
            edits.tools.values(),
        ],
        "&View": [
            [edits.fit, edits.zoom_in, edits.zoom_out],
            [*edits.layers.values(), edits.pin],
            window.drawer.tabs.values(),
            [_theme_menu(window).menuAction()],
        ],
        "&Data": [window.tables.data_actions, window.left.classes.class_actions],
        "Ex&amples": [[action(window, "&Fish", files.open_fish)]],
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
    for text, step, key in (("Next Pane", 1, "F6"), ("Previous Pane", -1, "Shift+F6")):
        window.addAction(action(window, text, partial(window.go_to_pane, step), key))
    _build_toolbar(window, export)
    return menus


def _build_toolbar(window: Window, export: QAction) -> None:
    edits, toolbar = window.canvas_actions, window.addToolBar("Tools")
    toolbar.setObjectName("tools")
    toolbar.setMovable(False)
    toolbar.toggleViewAction().setVisible(False)
    toolbar.setIconSize(QSize(20, 20))
    toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    for part in (list(edits.tools.values()), [edits.undo, edits.redo], [edits.fit]):
        toolbar.addActions(part)
        toolbar.addSeparator()
    window.axes.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
    toolbar.addWidget(window.axes)
    toolbar.addAction(export)


def _theme_menu(window: Window) -> QMenu:
    menu, group = QMenu("&Theme", window), QActionGroup(window)
    for choice, label in theme.CHOICES.items():
        each = group.addAction(action(window, label, partial(theme.choose, choice)))
        each.setCheckable(True)
        each.setChecked(choice == theme.chosen())
        menu.addAction(each)
    return menu
