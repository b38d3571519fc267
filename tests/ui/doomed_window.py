"""A window for a test to kill: `FOLDER edit` clicks in points, and `FOLDER save FILE` also saves after each.

It prints the number of rows after each click, or after each save.
"""

import sys
from pathlib import Path
from types import SimpleNamespace

from PySide6.QtCore import QSettings, QStandardPaths
from PySide6.QtTest import QTest

from knn_desktop.app import start
from tests.ui.user import User


def wait_until(holds, timeout=None):
    while not holds():
        QTest.qWait(2)


def main(folder, job, *file):
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(Path(folder, "preferences")))
    QStandardPaths.writableLocation = lambda _: str(Path(folder, "application data"))
    _, window = start(file)
    user, document = User(SimpleNamespace(waitUntil=wait_until), window), window.document
    QTest.qWaitForWindowActive(window)
    wait_until(
        lambda: window.canvas.frame and (document.is_project or not file) and document.analysis.is_current
    )
    for step in range(3000):
        user.click((20 + step * 3 % 60, 40 + step // 20 * 3 % 50))
        if job == "save":
            user.press("Ctrl+S")
            wait_until(lambda: not document.writes.is_busy)
        else:
            QTest.qWait(50)
        print(len(document.data), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
