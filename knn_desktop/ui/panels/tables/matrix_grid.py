"""A small dissimilarity matrix as numbers."""

from collections.abc import Callable

from PySide6.QtGui import QColor

from knn_desktop.figures.heat_map import HeatMap
from knn_desktop.files.wording import shown
from knn_desktop.ui import theme
from knn_desktop.ui.panels.tables.cells import Cells
from knn_desktop.ui.panels.tables.grid import Grid


class MatrixCells(Cells):
    heat: HeatMap
    hides_answer = False

    def text(self, line: int, place: int) -> str:
        return "?" if self.hides_answer else self.heat.spell(self.heat.values[line, place])

    def full_text(self, line: int, place: int) -> str:
        return "?" if self.hides_answer else f"{self.heat.values[line, place]:.10g}"

    def heading(self, place: int) -> str:
        return shown(self.heat.names[place])

    def line_name(self, line: int) -> str:
        return self.heading(line)

    def is_number(self, place: int) -> bool:
        return True

    def ink(self, line: int, place: int) -> QColor | None:
        return QColor(theme.current().muted) if place >= line else None


class MatrixGrid(Grid):
    cells: MatrixCells

    def __init__(self, copy_matrix: Callable[[], None]) -> None:
        super().__init__(
            MatrixCells(), "Dissimilarity matrix", "Pick a cell to see its working", numbered=True
        )
        self._copy_matrix = copy_matrix

    @property
    def full_width(self) -> int:
        return self.verticalHeader().sizeHint().width() + self.horizontalHeader().length()

    def copy(self) -> None:
        self._copy_matrix()
