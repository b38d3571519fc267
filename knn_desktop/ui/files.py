"""Opening and saving, and the question before unsaved work is lost."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from knn_desktop.document.document import Document
from knn_desktop.document.first_projects import BLANK_NAME, FISH_NAME, blank_project, fish_project
from knn_desktop.engine.errors import Progress
from knn_desktop.files.options import ReadOptions, Source
from knn_desktop.files.reading import Reading, read
from knn_desktop.files.writing import write_table
from knn_desktop.project import Project

TABLES = "Tables (*.csv *.tsv *.txt *.data *.dat *.tab *.arff *.xlsx *.xls *.ods);;All files (*)"
Button = QMessageBox.StandardButton


def ask_for_path(
    parent: QWidget, title: str, filters: str, then: Callable[[Path], None], save_as: str | None = None
) -> QFileDialog:
    """To open, or to save under a suggested name. A name typed without an ending gets the suggested one."""
    dialog = QFileDialog(parent, title, str(QSettings().value("folder", str(Path.home()))), filters)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if save_as is None:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    else:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(save_as).suffix)
        dialog.selectFile(save_as)

    def take(name: str) -> None:
        QSettings().setValue("folder", str(Path(name).parent))
        then(Path(name))

    dialog.fileSelected.connect(take)
    dialog.open()
    return dialog


class Files(QObject):
    def __init__(self, document: Document, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._window = document, window
        self._saved_to: Path | None = None
        document.opened.connect(self._forget_destination)

    def new(self) -> None:
        self.after_saving(lambda: self._document.open(blank_project(), BLANK_NAME))

    def open_fish(self) -> None:
        self.after_saving(lambda: self._document.open(fish_project(), FISH_NAME))

    def choose(self) -> None:
        ask_for_path(self._window, "Open", TABLES, self.open)

    def open(self, source: Source, options: ReadOptions | None = None) -> None:
        """The open document stays as it is until the new one has been read."""
        path = source if isinstance(source, Path) else None
        name = path.name if path else "Pasted cells"

        def work(progress: Progress) -> tuple[Reading, Project]:
            reading = read(source, options or ReadOptions(), lambda done: progress(0.85 * done))
            return reading, Project.of(reading.data, progress=lambda done: progress(0.85 + 0.15 * done))

        def done(result: tuple[Reading, Project]) -> None:
            self.after_saving(lambda: self._document.open(result[1], name, path, result[0]))

        self._document.jobs.start("open", work, done, title=f"Opening {name}")

    def save(self, then: Callable[[], object] = lambda: None) -> None:
        """Never over the imported file, unless the user picks it."""
        self._write(self._saved_to, then) if self._saved_to else self.save_as(then)

    def save_as(self, then: Callable[[], object] = lambda: None) -> None:
        document = self._document
        name = Path(document.name).stem + (" edited" if document.path else "") + ".csv"
        ask_for_path(self._window, "Save as CSV", "CSV (*.csv)", lambda path: self._write(path, then), name)

    def after_saving(self, then: Callable[[], object]) -> None:
        """Goes on at once if nothing would be lost; else asks."""
        if not self._document.is_modified:
            then()
            return
        question = QMessageBox(self._window, textFormat=Qt.TextFormat.PlainText)
        question.setWindowTitle("Unsaved changes")
        question.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        question.setIcon(QMessageBox.Icon.Question)
        question.setText(f"Save the changes to “{self._document.name}”?")
        question.setStandardButtons(Button.Save | Button.Discard | Button.Cancel)
        question.setDefaultButton(Button.Save)
        question.button(Button.Save).clicked.connect(lambda: self.save(then))
        question.button(Button.Discard).clicked.connect(lambda: then())
        question.open()

    def _write(self, path: Path, then: Callable[[], object]) -> None:
        document = self._document
        data, step = document.data, document.last_table_step

        def done(_: None) -> None:
            self._saved_to, document.name = path, path.name
            document.mark_saved(step)
            document.notify(f"Saved {path.name}.")
            then()

        document.jobs.start(
            "save",
            lambda progress: write_table(data, path, progress),
            done,
            title=f"Saving {path.name}",
            yields=False,
        )

    def _forget_destination(self) -> None:
        self._saved_to = None
