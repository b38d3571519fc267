"""The whole dissimilarity matrix, on the clipboard or in a file."""

import html
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from knn_desktop.document.document import Document
from knn_desktop.engine import limits
from knn_desktop.engine.errors import Progress
from knn_desktop.engine.limits import Limit
from knn_desktop.engine.model import Model
from knn_desktop.files.atomic import atomic_write
from knn_desktop.files.escape import escape_cell
from knn_desktop.files.reading import stem_of
from knn_desktop.files.writing import as_tab_separated, write_distances
from knn_desktop.ui.questions import ask_for_path

MOST_AS_DOCUMENT = 100
COPIED_ROWS = Limit(1000, "1,000 rows for a copied matrix", "Save the matrix as CSV instead.")


def matrix_as_text_and_html(model: Model, similarities: bool, progress: Progress) -> tuple[str, str]:
    """A document takes the HTML as a table; a matrix too large for any page has none."""
    count = len(model.data)
    COPIED_ROWS.check(count)
    matrix, names = model.distances(np.arange(count), progress), [*map(model.data.row_name, range(count))]
    lines = [["", *names]]
    for name, values in zip(names, 1 - matrix if similarities else matrix, strict=True):
        progress(len(lines) / count)
        lines.append([name, *map("{:.6g}".format, values.tolist())])
    if count > MOST_AS_DOCUMENT:
        return as_tab_separated(lines), ""
    rows = ("".join(f"<td>{html.escape(escape_cell(cell))}</td>" for cell in line) for line in lines)
    return as_tab_separated(lines), f"<meta charset='utf-8'><table><tr>{'</tr><tr>'.join(rows)}</tr></table>"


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
