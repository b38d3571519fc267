"""The whole dissimilarity matrix, on the clipboard or in a file."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from knn_desktop.document.document import Document
from knn_desktop.engine import limits
from knn_desktop.engine.errors import Progress
from knn_desktop.engine.model import Model
from knn_desktop.figures.matrix_text import matrix_as_text_and_html
from knn_desktop.files.atomic import atomic_write
from knn_desktop.files.reading import stem_of
from knn_desktop.files.writing import write_distances
from knn_desktop.ui.questions import ask_for_path


def copy_matrix(document: Document, model: Model, similarities: bool) -> None:
    def done(forms: tuple[str, str]) -> None:
        mime = QMimeData()
        mime.setText(forms[0])
        if forms[1]:
            mime.setHtml(forms[1])
        QGuiApplication.clipboard().setMimeData(mime)
        document.notify(f"Copied the matrix of {len(model.data):,} rows.")

    document.jobs.start("copy", partial(matrix_as_text_and_html, model, similarities), done, title="Copying")


def save_matrix(window: QWidget, document: Document, model: Model, similarities: bool) -> None:
    def save(path: Path) -> None:
        def work(progress: Progress) -> None:
            with atomic_write(path) as file:
                write_distances(model, file, similarities, progress)

        document.writes.start("Saving", path, work, lambda: document.notify(f"Saved {path.name}."))

    with document.refusals():
        limits.MATRIX_ROWS.check(len(model.data))
        name = f"{stem_of(document.name)} {'similarities' if similarities else 'distances'}.csv"
        ask_for_path(window, "Save the Matrix", "CSV (*.csv)", save, name)
