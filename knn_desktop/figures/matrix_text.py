"""The dissimilarity matrix for the clipboard."""

import html

import numpy as np

from knn_desktop.engine.errors import Progress
from knn_desktop.engine.limits import Limit
from knn_desktop.engine.model import Model
from knn_desktop.files.escape import escape_cell
from knn_desktop.files.writing import as_tab_separated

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
