"""The dissimilarity matrix as a heat map, as numbers, on the clipboard and in a file."""

import html
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QMimeData, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QGuiApplication,
    QHelpEvent,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QToolTip, QWidget

from knn_desktop.document.document import Document
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime import limits
from knn_desktop.engine.runtime.limits import Limit
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.figures.charts.heat_map import HeatMap
from knn_desktop.files.atomic import atomic_write
from knn_desktop.files.tables.read import stem_of
from knn_desktop.files.tables.values.escape import escape_cell
from knn_desktop.files.tables.write import as_tab_separated, write_distances
from knn_desktop.ui.canvas.gestures import ARROWS
from knn_desktop.ui.dialogs.questions import ask_for_path
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.labels import describe, plain_tip
from knn_desktop.ui.widgets.painting import as_image
from knn_desktop.ui.widgets.table_model import TableModel
from knn_desktop.ui.widgets.table_view import TableView
from knn_desktop.wording import shown

STRIP = 7
WIDEST_NAME = 110
MOST_AS_DOCUMENT = 100
COPIED_ROWS = Limit(1000, "1,000 rows for a copied matrix", "Save the matrix as CSV instead.")


class HeatView(QWidget):
    picked = Signal(int, int)
    """A row and a column of the matrix."""

    def __init__(self) -> None:
        super().__init__()
        self.heat: HeatMap | None = None
        self.pair: tuple[int, int] | None = None
        self._image, self._names_width = QImage(), 0
        describe(self, "Heat map of the distances", "Click, or use the arrow keys, to pick a pair of rows")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(140, 60)

    def show_heat(self, heat: HeatMap) -> None:
        self.heat, pixels = heat, heat.pixels()
        self._image = as_image(pixels, QImage.Format.Format_RGB32).copy()
        widths = [self.fontMetrics().horizontalAdvance(band.name) + 8 for band in heat.bands]
        self._names_width = min(max(widths, default=0), WIDEST_NAME)
        self.update()

    @property
    def square(self) -> QRectF:
        side = min(self.height() - STRIP, self.width() - self._names_width - STRIP) - 2
        return QRectF((self.width() + self._names_width + STRIP - side) // 2, STRIP, side, side)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.heat is None or not len(self.heat.rows):
            return
        square, metrics = self.square, self.fontMetrics()
        cell, free = square.width() / len(self.heat.rows), 0.0
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, cell < 1)
            painter.drawImage(square, self._image)
            for name, color, start, stop in self.heat.bands:
                begin, length = start * cell, (stop - start) * cell
                painter.fillRect(QRectF(square.left() + begin, 0, length, STRIP - 2), QColor(color))
                painter.fillRect(
                    QRectF(square.left() - STRIP, STRIP + begin, STRIP - 2, length), QColor(color)
                )
                top = min(STRIP + begin + (length - metrics.height()) / 2, self.height() - metrics.height())
                if top >= free:
                    free = top + metrics.height() - 2
                    label = metrics.elidedText(name, Qt.TextElideMode.ElideRight, self._names_width - 4)
                    box = QRectF(0, top, square.left() - STRIP - 4, metrics.height())
                    painter.drawText(box, Qt.AlignmentFlag.AlignRight, label)
            if self.pair is not None:
                middle = square.topLeft() + QPointF(self.pair[1] + 0.5, self.pair[0] + 0.5) * cell
                reach = max(cell / 2, 4)
                for color, width in ((theme.LIGHT.ink, 4), (theme.LIGHT.paper, 2)):
                    painter.setPen(QPen(QColor(color), width))
                    painter.drawRect(QRectF(middle.x() - reach, middle.y() - reach, 2 * reach, 2 * reach))

    def _pair_at(self, position: QPointF) -> tuple[int, int] | None:
        square = self.square
        if self.heat is None or not len(self.heat.rows) or not square.contains(position):
            return None
        count = len(self.heat.rows)
        offset = (position - square.topLeft()) * (count / square.width())
        return min(int(offset.y()), count - 1), min(int(offset.x()), count - 1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if pair := self._pair_at(event.position()):
            self.picked.emit(*pair)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.heat is None or not len(self.heat.rows) or event.key() not in ARROWS:
            event.ignore()
            return
        moved = zip(self.pair or (0, 0), reversed(ARROWS[Qt.Key(event.key())]), strict=True)
        self.picked.emit(*(min(max(at + step, 0), len(self.heat.rows) - 1) for at, step in moved))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.heat and (pair := self._pair_at(QPointF(event.pos()))):
            first, second = (self.heat.names[row] for row in pair)
            text = f"{first} and {second}: {self.heat.values[pair]:.4g}"
            QToolTip.showText(event.globalPos(), plain_tip(text), self)
            return True
        return super().event(event)


class MatrixModel(TableModel):
    heat: HeatMap
    hides_answer = False

    def text(self, line: int, col: int) -> str:
        return "?" if self.hides_answer else self.heat.spell(self.heat.values[line, col])

    def full_text(self, line: int, col: int) -> str:
        return "?" if self.hides_answer else f"{self.heat.values[line, col]:.10g}"

    def heading(self, col: int) -> str:
        return shown(self.heat.names[col])

    def line_name(self, line: int) -> str:
        return self.heading(line)

    def is_number(self, col: int) -> bool:
        return True

    def foreground(self, line: int, col: int) -> QColor | None:
        return QColor(theme.current().muted) if col >= line else None


class MatrixView(TableView):
    cells: MatrixModel

    def __init__(self, copy_matrix: Callable[[], None]) -> None:
        super().__init__(
            MatrixModel(), "Dissimilarity matrix", "Pick a cell to see its working", numbered=True
        )
        self._copy_matrix = copy_matrix

    @property
    def full_width(self) -> int:
        return self.verticalHeader().sizeHint().width() + self.horizontalHeader().length()

    def copy(self) -> None:
        self._copy_matrix()


def matrix_as_text_and_html(model: Predictor, similarities: bool, progress: Progress) -> tuple[str, str]:
    """Returns the matrix as tab-separated text and, if it could fit a page, as an HTML table."""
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


def copy_matrix(document: Document, model: Predictor, similarities: bool) -> None:
    def done(forms: tuple[str, str]) -> None:
        mime = QMimeData()
        mime.setText(forms[0])
        if forms[1]:
            mime.setHtml(forms[1])
        QGuiApplication.clipboard().setMimeData(mime)
        document.notify(f"Copied the matrix of {len(model.data):,} rows.")

    document.jobs.start("copy", partial(matrix_as_text_and_html, model, similarities), done, title="Copying")


def save_matrix(window: QWidget, document: Document, model: Predictor, similarities: bool) -> None:
    def save(path: Path) -> None:
        def work(progress: Progress) -> None:
            with atomic_write(path) as file:
                write_distances(model, file, similarities, progress)

        document.writes.start("Saving", path, work, lambda: document.notify(f"Saved {path.name}."))

    with document.refusals():
        limits.MATRIX_ROWS.check(len(model.data))
        name = f"{stem_of(document.name)} {'similarities' if similarities else 'distances'}.csv"
        ask_for_path(window, "Save the Matrix", "CSV (*.csv)", save, name)
