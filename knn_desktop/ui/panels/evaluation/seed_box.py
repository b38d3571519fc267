"""The seed of anything random."""

from PySide6.QtWidgets import QSpinBox

from knn_desktop.ui.labels import describe


def seed_box(tip: str) -> QSpinBox:
    box = QSpinBox()
    box.setPrefix("seed ")
    box.setMaximum(9999)
    describe(box, "Seed", tip)
    return box
