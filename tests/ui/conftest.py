import threading

import pytest
from PySide6.QtCore import QPoint, QSettings, QStandardPaths
from PySide6.QtWidgets import QDialog

from knn_desktop.ui.widgets import theme
from knn_desktop.ui.window import Window
from tests.ui.clerk import TREES, Clerk
from tests.ui.user import User


@pytest.fixture(autouse=True)
def own_preferences(qapp, tmp_path, monkeypatch):
    """Nothing that a test remembers reaches the real user's settings, or the next test."""
    qapp.setOrganizationName("kNN Desktop tests")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "preferences"))
    monkeypatch.setattr(QStandardPaths, "writableLocation", lambda _: str(tmp_path / "application data"))
    theme.install()


@pytest.fixture
def window(qtbot):
    threads = set(threading.enumerate())
    shown = Window()
    shown.resize(1280, 720)
    with qtbot.waitActive(shown):
        shown.show()
    yield shown
    for dialog in shown.findChildren(QDialog):
        dialog.close()
    # A window rightly stays open while it writes a file.
    qtbot.waitUntil(lambda: not shown.document.writes.is_busy, timeout=60_000)
    shown._close_anyway()
    shown.deleteLater()
    assert set(threading.enumerate()) <= threads, "a job outlived its window"


@pytest.fixture
def user(qtbot, window):
    """Works the window with real events."""
    person = User(qtbot, window)
    person.point_at(QPoint(1, 1))  # Qt drops a move to where the last test left the pointer
    person.wait()
    return person


@pytest.fixture
def clerk(qtbot, window, tmp_path):
    person = Clerk(qtbot, window, tmp_path)
    person.wait()
    yield person
    person.clipboard.clear()


@pytest.fixture
def trees(clerk):
    """With a small table of every common kind open."""
    clerk.drop_text(TREES, "trees.csv")
    return clerk
