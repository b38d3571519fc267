"""`FOLDER click|type|logout`: a window that makes one edit, says so, and never autosaves by the clock."""

import ctypes
import os
import sys
from pathlib import Path
from types import SimpleNamespace

from PySide6.QtCore import QSettings, QStandardPaths
from PySide6.QtTest import QTest

from knn_desktop.app import start
from knn_desktop.document import recovery
from tests.ui.clerk import Clerk
from tests.ui.doomed_window import wait_until


def log_out():
    """Calls what Qt's platform plugins call at a logout, since only Qt can make a QSessionManager."""
    gui = ctypes.CDLL("libQt6Gui.so.6")
    application = ctypes.c_void_p.in_dll(gui, "_ZN22QGuiApplicationPrivate4selfE")
    gui["_ZN22QGuiApplicationPrivate10commitDataEv"](application)


def main(folder, job):
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(Path(folder, "preferences")))
    QStandardPaths.writableLocation = lambda _: str(Path(folder, "application data"))
    recovery.AUTOSAVE_MS = 3_600_000
    application, window = start([])
    clerk = Clerk(SimpleNamespace(waitUntil=wait_until), window, Path(folder))
    QTest.qWaitForWindowActive(window)
    clerk.wait()
    if job == "type":
        clerk.click_cell(clerk.tab("Table").grid, 0, 0)
        clerk.press("7", "7")
    else:
        clerk.click((30, 70))
    print("edited", flush=True)
    if job == "logout":
        log_out()
        os._exit(0)
    application.exec()


if __name__ == "__main__":
    main(*sys.argv[1:])
