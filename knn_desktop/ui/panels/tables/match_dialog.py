"""The dialog that matches the queries' unseen values to the table's own."""

from collections.abc import Sequence
from difflib import get_close_matches
from itertools import islice

from PySide6.QtCore import QStringListModel
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFrame, QGridLayout, QScrollArea, QWidget

from knn_desktop.engine.labels import folded
from knn_desktop.files.query_checks import Unseen
from knn_desktop.files.wording import quoted, shown
from knn_desktop.ui.controls import dialog_buttons
from knn_desktop.ui.labels import describe, heading, plain_label
from knn_desktop.ui.panels.layouts import vbox

MOST_LINES = 100
MOST_COMPARED = 50
"""Among more levels than this, a label that resembles one is as likely to be another thing."""
Button = QDialogButtonBox.StandardButton


def likely_level(label: str, known: Sequence[str]) -> str | None:
    """The one level that the label shortens, spells out or misspells. Labels with digits are left alone."""
    if len(known) > MOST_COMPARED or any(map(str.isdigit, label)):
        return None
    word, levels = folded(label).rstrip("."), {folded(level): level for level in known}
    found = [key for key in levels if key.startswith(word) or word.startswith(key)]
    found = found or get_close_matches(word, levels, cutoff=0.8)
    return levels[found[0]] if len(found) == 1 else None


class MatchDialog(QDialog):
    def __init__(self, unseen: Sequence[Unseen], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Match Values")
        self.finished.connect(self.deleteLater)
        self.choices: dict[tuple[str, str], QComboBox] = {}
        """By column and unseen label."""
        self._known = {found.name: found.known for found in unseen}
        lines = QWidget()
        grid = QGridLayout(lines)
        grid.setHorizontalSpacing(16)
        for place, title in enumerate(("Column", "In the queries", "Queries", "In the table")):
            grid.addWidget(heading(title), 0, place)
        for found in unseen[:MOST_LINES]:
            self._add_lines(grid, found, max(MOST_LINES // len(unseen), 1))
        grid.setRowStretch(grid.rowCount(), 1)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setWidget(lines)
        scroll.setMinimumWidth(lines.sizeHint().width() + scroll.verticalScrollBar().sizeHint().width())
        text = "Choose what each unseen value stands for. The table and the files stay as they are."
        if sum(len(found.counts) for found in unseen) > len(self.choices):
            text += " Only the commonest values are listed."
        self.buttons = dialog_buttons(
            self, {Button.Ok: "Predict the queries with these values", Button.Cancel: "Leave them unseen"}
        )
        vbox(plain_label(text, wraps=True), scroll, self.buttons, parent=self, margins=None)

    def _add_lines(self, grid: QGridLayout, found: Unseen, most: int) -> None:
        levels = QStringListModel(["(leave unseen)", *map(shown, found.known)], self)
        for label, count in islice(found.counts.items(), most):
            choice = self.choices[found.name, label] = QComboBox()
            describe(choice, f"{found.name}: {label}", "The table's value that this one stands for")
            choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            choice.setMinimumContentsLength(14)
            choice.setModel(levels)
            if (level := likely_level(label, found.known)) is not None:
                choice.setCurrentIndex(found.known.index(level) + 1)
            line = grid.rowCount()
            for place, text in enumerate((shown(found.name), quoted(label), f"{count:,}")):
                grid.addWidget(plain_label(text), line, place)
            grid.addWidget(choice, line, 3)

    @property
    def matches(self) -> dict[str, dict[str, str]]:
        """By column, the level that was chosen for each label."""
        chosen: dict[str, dict[str, str]] = {}
        for (name, label), choice in self.choices.items():
            if choice.currentIndex() > 0:
                chosen.setdefault(name, {})[label] = self._known[name][choice.currentIndex() - 1]
        return chosen
