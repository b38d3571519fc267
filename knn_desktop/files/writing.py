"""Tables out."""

import csv
import io
import os
from collections.abc import Iterable

from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.errors import Progress, unwatched
from knn_desktop.files.atomic import atomic_write


def escape_cell(text: str) -> str:
    return "'" + text if text.startswith(("=", "@")) else text


def as_tab_separated(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, "excel-tab", lineterminator="\n").writerows(map(escape_cell, row) for row in rows)
    return text.getvalue()


def write_table(data: Dataset, path: str | os.PathLike[str], progress: Progress = unwatched) -> None:
    text = io.StringIO()
    csv.writer(text).writerows([data.names, *zip(*(c.texts() for c in data.columns), strict=True)])
    with atomic_write(path) as file:
        file.write(text.getvalue().encode())
