"""The list in which an attribute's levels are put in order."""

from PySide6.QtWidgets import QListWidget, QWidget

from knn_desktop.document.document import Document
from knn_desktop.document.edits.columns import reorder_levels
from knn_desktop.engine.data.column import FLAG_KINDS, Column
from knn_desktop.ui.widgets.controls import flat_button
from knn_desktop.ui.widgets.labels import OneLine, describe
from knn_desktop.ui.widgets.layouts import hbox, vbox

MOST_LEVELS = 2000


class LevelOrder(QWidget):
    """For the kinds in which the order of the levels is part of the distance."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._column: Column | None = None
        self.title, self.levels = OneLine(muted=True), QListWidget()
        describe(self.levels, "Levels", "Pick a level, then move it up or down")
        self.up = flat_button("Up", "Give the level a lower rank")
        self.down = flat_button("Down", "Give the level a higher rank")
        self.swap = flat_button("Swap", "Make the other state the one that is present")
        self.setFixedWidth(160)
        vbox(self.title, self.levels, hbox(self.up, self.down, self.swap), parent=self, spacing=2)
        self.up.clicked.connect(lambda: self._exchange(self.levels.currentRow(), -1))
        self.down.clicked.connect(lambda: self._exchange(self.levels.currentRow(), 1))
        self.swap.clicked.connect(lambda: self._exchange(0, 1))

    def show_column(self, column: Column | None) -> None:
        is_ordered = column is not None and column.kind in ("ordinal", *FLAG_KINDS)
        self.setVisible(is_ordered)
        if column is None or not is_ordered or column is self._column:
            return
        self._column, is_flag = column, column.kind in FLAG_KINDS
        levels = (column.levels or ())[:MOST_LEVELS]
        self.title.setText("States" if is_flag else "Levels, lowest first")
        self.levels.clear()
        self.levels.addItems([f"absent: {levels[0]}", f"present: {levels[1]}"] if is_flag else levels)
        self.levels.setCurrentRow(-1 if is_flag else 0)
        for button in (self.up, self.down, self.swap):
            button.setVisible((button is self.swap) == is_flag)

    def _exchange(self, index: int, step: int) -> None:
        column, other = self._column, index + step
        if column is not None and min(index, other) >= 0 and other < self.levels.count():
            levels = list(column.levels or ())
            levels[index], levels[other] = levels[other], levels[index]
            with self._document.refusals():
                reorder_levels(self._document, column.name, levels)
                self.levels.setCurrentRow(other)
