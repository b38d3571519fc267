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
from knn_desktop.runs import RUNS
from knn_desktop.ui.dialogs.export import ExportDialog
from knn_desktop.ui.dialogs.manual import Manual
from knn_desktop.ui.panels.step_bar import open_run
from knn_desktop.ui.widgets import theme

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


def check_estimator():
    from sklearn.pipeline import make_pipeline

    from knn_desktop.sklearn import KNNClassifier

    pipeline = make_pipeline(KNNClassifier(k=1)).fit([[0.0], [1.0], [9.0]], ["a", "a", "b"])
    assert pipeline.predict([[8.0]]).tolist() == ["b"]
    return "our estimator works in scikit-learn's pipeline"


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
        assert not theme.icon("undo").pixmap(32).isNull()
        return "the first map and the icons are drawn"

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
        assert self.save_as("window.png").startswith(b"\x89PNG")
        self.window.exporting.ask_for_script()
        self.wait()
        assert b"sklearn" in self.save_as("window.py")
        return "a figure and a script are exported"

    def save_as(self, name):
        path, files = Path(name).absolute(), self.dialog(QFileDialog)
        files.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        files.accept()
        self.wait(path.exists)
        return path.read_bytes()

    def steps(self):
        playback = self.document.playback
        for name in RUNS:
            open_run(self.document, name)
            self.wait()
            assert playback.length > 1 and playback.scene is not None, playback.problem
        playback.close()
        return f"{len(RUNS)} procedures step"

    def improve(self):
        improve = self.window.status.improve
        improve.command.trigger()
        self.wait(lambda: not improve.improvement.is_asked)
        assert "auto" in self.document.learning.runs, self.window.message.label.text()
        return "Improve runs Auto"

    def lesson(self):
        authoring = self.window.authoring
        authoring.add.trigger()
        self.wait()
        pages = len(authoring.draft.lesson.pages)
        authoring.save_as()
        assert self.save_as("own.knnlesson").startswith(b"PK")
        authoring.show().close()
        self.document.mark_saved(self.document.revision, self.document.project)
        self.window.files.open(Path("own.knnlesson").absolute())
        self.wait()
        assert len(self.window.examples.lesson.pages) == pages
        return "a lesson is made, saved and opened"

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
            session.steps,
            session.improve,
            session.tabs,
            check_estimator,
            lambda: session.choose_each("Examples"),
            session.lesson,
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
