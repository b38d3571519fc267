"""knn-desktop: starts the window."""

import argparse
import gc
import logging
import multiprocessing
import signal
import socket
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEvent, QSocketNotifier, QStandardPaths, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from knn_desktop.document.document import Document
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.resource_files import RESOURCES
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.window import Window

SWITCH_INTERVAL = 0.001 if sys.platform == "win32" else 0.0002
"""Seconds. With Python's default, a busy job keeps the window waiting 5 ms at every call into Qt.
Windows rounds a wait down to whole milliseconds, so with less, waiting threads would spin."""
STOP_SIGNALS = ("SIGTERM", "SIGHUP", "SIGINT", "SIGBREAK")


class Application(QApplication):
    asked_to_open = Signal(Path)
    """macOS sends a double-clicked file as an event, where other systems name it on the command line."""

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.asked_to_open.emit(Path(event.file()))
            return True
        return super().event(event)


def start(arguments: Sequence[str] | None = None) -> tuple[QApplication, Window]:
    parser = argparse.ArgumentParser(prog="knn-desktop", description="A workbench for k nearest neighbors.")
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="the table or project to open")
    file = parser.parse_args(arguments).file
    sys.setswitchinterval(SWITCH_INTERVAL)
    application = Application(sys.argv[:1])
    application.setOrganizationName("kNN Desktop")
    application.setApplicationName("kNN Desktop")
    application.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    theme.install()
    window = Window()
    window.status.improve.improvement.works_unasked = True
    catch_faults(window.document)
    application.asked_to_open.connect(window.files.open)
    application.commitDataRequest.connect(lambda: window.files.recovering.keep_work())  # at logout
    _autosave_on_signals(window)
    window.show()
    gc.freeze()  # or each full collection would stall the window to look through the libraries again
    QTimer.singleShot(100, window, window.files.recovering.offer)  # once the window has its position
    QTimer.singleShot(100, window, lambda: window.document.jobs.start("preload", _preload, lambda _: None))
    if file is not None:
        window.files.open(file)
    return application, window


def log_path() -> Path:
    return (
        Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))
        / "errors.log"
    )


def catch_faults(document: Document) -> None:
    """Has an unexpected error logged and shown. It never closes the window."""

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        where = ""
        with suppress(OSError):
            _write_log(error)
            where = f" The details are in {log_path()}."
        document.refuse(f"Something went wrong ({kind.__name__}: {error}). Your work is still open.{where}")

    sys.excepthook = report


def _write_log(error: BaseException) -> None:
    log_path().parent.mkdir(parents=True, exist_ok=True)
    with closing(RotatingFileHandler(log_path(), maxBytes=1_000_000, backupCount=1, encoding="utf-8")) as log:
        log.setFormatter(logging.Formatter("%(asctime)s Unexpected error"))
        log.handle(logging.makeLogRecord({"exc_info": (type(error), error, error.__traceback__)}))


def _autosave_on_signals(window: Window) -> None:
    """A signal to stop writes the autosave, and then ends the program as it otherwise would have."""
    known = (getattr(signal, name) for name in STOP_SIGNALS if hasattr(signal, name))
    stops = {number for number in known if signal.getsignal(number) != signal.SIG_IGN}  # as under nohup
    # A handler could run in the middle of an edit, or not at all while Qt waits. A socket wakes Qt.
    sockets = socket.socketpair()
    sockets[1].setblocking(False)
    signal.set_wakeup_fd(sockets[1].fileno())

    def stop() -> None:
        if (number := sockets[0].recv(1)[0]) in stops:
            try:
                window.files.recovering.keep_work()
                window.document.jobs.close()  # so that no write leaves its temporary file
            finally:
                signal.signal(number, signal.SIG_DFL)
                signal.raise_signal(number)

    QSocketNotifier(sockets[0].fileno(), QSocketNotifier.Type.Read, window).activated.connect(lambda: stop())
    for number in stops:
        # A second Ctrl+C does not wait. A logout may send the others more than once.
        signal.signal(number, lambda got, _: got == signal.SIGINT and signal.signal(got, signal.SIG_DFL))


def _preload(progress: Progress) -> None:
    """The first map does without scipy's trees; loading them now keeps the first drag smooth."""
    import scipy.spatial  # noqa: F401


def main() -> int:
    multiprocessing.freeze_support()  # in a bundle, the process that learns starts here too
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # until there is a window
    application, _window = start()
    return application.exec()


if __name__ == "__main__":
    sys.exit(main())
