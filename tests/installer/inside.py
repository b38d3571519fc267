"""The smoke test's second half: it runs inside the installed copy, and works the window there.

Arguments: the checkout, and the installed knn-desktop. The current folder holds smoke.py's tables.
"""

import ast
import importlib
import multiprocessing
import os
import sys
import time
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths, QUrl
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit

from knn_desktop import app
from knn_desktop.resource_files import MANUAL, RESOURCES
from knn_desktop.ui.dialogs.export import ExportDialog
from knn_desktop.ui.dialogs.manual import Manual

PATIENCE = 300


def check_imports(checkout):
    """Every import in the source, including those inside functions."""
    names = set()
    for path in (checkout / "knn_desktop").rglob("*.py"):
        names.add(".".join(path.relative_to(checkout).with_suffix("").parts).removesuffix(".__init__"))
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names.add(node.module)
    for name in sorted(names):
        importlib.import_module(name)
    return f"{len(names)} modules import"


def check_resources(checkout):
    def listing(folder):
        return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}

    for installed, original in ((RESOURCES, checkout / "resources"), (MANUAL, checkout / "docs")):
        assert installed != original, "this is the checkout, not an installed copy"
        assert listing(installed) == listing(original), listing(installed) ^ listing(original)
    return "the resources and the manual are whole"


class Session:
    def __init__(self):
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, os.getcwd())
        QStandardPaths.setTestModeEnabled(True)
        self.application, self.window = app.start([])
        self.document = self.window.document
        self.faults = []
        sys.excepthook = lambda _, error, __: self.faults.append(error)

    def wait(self, condition=lambda: True):
        deadline = time.monotonic() + PATIENCE
        while True:
            self.application.processEvents()
            if self.faults:
                raise self.faults[0]
            if condition() and not self.document.jobs.is_busy():
                return
            assert time.monotonic() < deadline, f"waited too long: {self.window.message.label.text()}"
            time.sleep(0.02)

    def dialog(self, kind):
        return next(each for each in self.window.findChildren(kind) if each.isVisible())

    def entries(self, menu):
        menu.aboutToShow.emit()
        for entry in menu.actions():
            if entry.menu():
                yield from self.entries(entry.menu())
            elif entry.text() and entry.isEnabled():
                yield entry

    def choose_each(self, menu):
        entries = list(self.entries(self.window.menus[menu]))
        for entry in entries:
            self.document.mark_saved(self.document.revision, self.document.project)
            entry.trigger()
            self.wait()
            for dialog in self.window.findChildren(QDialog):
                if isinstance(dialog, Manual):
                    assert len(dialog.page.toPlainText()) > 500
                dialog.close()
        return f"{len(entries)} entries of {menu} open"

    def first_map(self):
        self.wait(lambda: self.window.canvas.live_map.picture is not None)
        assert not self.application.windowIcon().pixmap(32).isNull()
        return "the first map and the icon are drawn"

    def open_project(self):
        event = QFileOpenEvent(QUrl.fromLocalFile(os.path.abspath("drinks.knn")))
        self.application.sendEvent(self.application, event)
        self.wait(lambda: self.document.name.startswith("drinks"))
        assert self.document.project.settings.k == 3
        return "a project opens"

    def export(self):
        self.window.exporting.ask()
        dialog = self.dialog(ExportDialog)
        self.wait(lambda: dialog.preview.image is not None)
        dialog.export_button.click()
        figure, files = Path("window.png").absolute(), self.dialog(QFileDialog)
        files.findChild(QLineEdit, "fileNameEdit").setText(str(figure))
        files.accept()
        self.wait(figure.exists)
        assert figure.read_bytes().startswith(b"\x89PNG")
        return "a figure is exported"

    def tabs(self):
        for title in self.window.drawer.tabs:
            self.window.drawer.open(title)
            self.wait()
        return f"{len(self.window.drawer.tabs)} tabs open"

    def learn(self):
        learning = self.document.learning
        learning.run("gradient")
        self.wait()
        assert "gradient" in learning.runs, self.window.message.label.text()
        weights = learning.runs["gradient"].outcome.weights
        assert weights["x"] >= weights["y"]
        return "learning runs in its own process"


def main(checkout, program):
    if getattr(sys, "frozen", False):
        # So that the process that learns is the shipped program, as it is for users.
        sys.executable = program
        multiprocessing.set_executable(program)
        del sys.modules["__main__"].__file__
    report, errors = sys.stdout, sys.stderr
    sys.stdout = sys.stderr = None  # as in a program without a console
    try:
        session = Session()
        for step in (
            session.first_map,
            session.open_project,
            session.export,
            session.learn,
            session.tabs,
            lambda: session.choose_each("Examples"),
            lambda: session.choose_each("Help"),
            lambda: check_resources(checkout),
            lambda: check_imports(checkout),
        ):
            print("window:", step(), file=report, flush=True)
        session.document.mark_saved(session.document.revision, session.document.project)
        session.window.close()
    finally:
        sys.stdout, sys.stderr, sys.excepthook = report, errors, sys.__excepthook__


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
