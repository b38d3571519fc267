import sys

import pytest
from PySide6.QtCore import QTimer

from knn_desktop.app import catch_faults, log_path
from knn_desktop.document.edits import rows


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_error_is_shown_and_logged_and_the_window_goes_on(user, window, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    catch_faults(user.document)
    with monkeypatch.context() as broken:
        broken.setattr(rows, "add_rows", lambda *_: 1 / 0)
        user.document.jobs.start("broken", lambda _: rows.add_rows(), print)
        user.qtbot.waitUntil(lambda: "ZeroDivisionError" in user.message)
        window.message.hide()
        QTimer.singleShot(0, lambda: user.click((20, 70)))
        user.qtbot.waitUntil(lambda: "ZeroDivisionError" in user.message)
    assert log_path().read_text().count("Traceback") == 2
    user.click((20, 70))
    assert window.isVisible()
    assert len(user.document.data) == 61
