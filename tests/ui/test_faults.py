import sys

import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from knn_desktop.app import catch_faults, log_path
from knn_desktop.document.edits import rows
from tests.ui.user import LEFT, PLAIN


def post_click(user, at):
    """From the event loop, as a real click comes. Inside a call to QTest, PySide6 6.9 drops the error."""
    spot = QPointF(user.spot(at))
    on_screen = user.window.mapToGlobal(spot)
    for kind, held in ((QEvent.Type.MouseButtonPress, LEFT), (QEvent.Type.MouseButtonRelease, Qt.NoButton)):
        QApplication.postEvent(
            user.window.windowHandle(), QMouseEvent(kind, spot, on_screen, LEFT, held, PLAIN)
        )


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_error_is_shown_and_logged_and_the_window_goes_on(user, window, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    catch_faults(user.document)
    with monkeypatch.context() as broken:
        broken.setattr(rows, "add_rows", lambda *_: 1 / 0)
        user.document.jobs.start("broken", lambda _: rows.add_rows(), print)
        user.qtbot.waitUntil(lambda: "ZeroDivisionError" in user.message)
        window.message.hide()
        post_click(user, (20, 70))
        user.qtbot.waitUntil(lambda: "ZeroDivisionError" in user.message)
    assert log_path().read_text().count("Traceback") == 2
    user.click((20, 70))
    assert window.isVisible()
    assert len(user.document.data) == 61
