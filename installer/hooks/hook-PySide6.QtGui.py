"""PyInstaller's own hook takes every plugin, and with them QML, GTK and a PDF engine."""

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

from installer.contents import is_used_by_qt

hiddenimports, binaries, datas = add_qt6_dependencies(__file__)
binaries = [(source, place) for source, place in binaries if is_used_by_qt(source)]
