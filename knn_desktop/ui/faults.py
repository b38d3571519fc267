"""An unexpected error is logged and shown. It never closes the window."""

import logging
import sys
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QStandardPaths

from knn_desktop.document.document import Document

log = logging.getLogger("knn_desktop")


def log_path() -> Path:
    return (
        Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))
        / "errors.log"
    )


def catch_faults(document: Document) -> None:
    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        where = ""
        with suppress(OSError):
            _write_log(error)
            where = f" The details are in {log_path()}."
        document.refuse(f"Something went wrong ({kind.__name__}: {error}). Your work is still open.{where}")

    sys.excepthook = report


def _write_log(error: BaseException) -> None:
    log_path().parent.mkdir(parents=True, exist_ok=True)
    handler = RotatingFileHandler(log_path(), maxBytes=1_000_000, backupCount=1, encoding="utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    log.addHandler(handler)
    try:
        log.error("Unexpected error", exc_info=error)
    finally:
        log.removeHandler(handler)
        handler.close()
