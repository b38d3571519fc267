"""The probe's position, in fields that can be typed into; and pinning it."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from knn_desktop.document.document import Document
from knn_desktop.document.edits.cells import typed_cells, typing_options
from knn_desktop.engine.data.column import Column
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.figures.axis import Axis
from knn_desktop.ui.widgets.labels import buddy_label, describe, plain_tip
from knn_desktop.ui.widgets.layouts import hbox
from knn_desktop.wording import quoted

DIGITS = 9


class ProbePosition(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.fields = [QLineEdit(), QLineEdit()]
        for axis, field in enumerate(self.fields):
            describe(field, f"Probe's {'xy'[axis]}", "Type where the probe is")
            field.setAlignment(Qt.AlignmentFlag.AlignRight)
            field.editingFinished.connect(partial(self._move, axis))
        label = buddy_label("Pro&be at", self.fields[0])
        hbox(label, *((field, 1) for field in self.fields), parent=self, spacing=4)
        document.analysis.vote_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        scene, probe = self._document.analysis.scene, self._document.project.probe
        self.setEnabled(scene is not None)
        if scene is None:
            return
        self.fields[1].setVisible(not scene.projection.has_one_attribute)
        axes = zip(self.fields, (scene.x_axis, scene.y_axis), (scene.view.x, scene.view.y), strict=True)
        for index, (field, axis, (low, high)) in enumerate(axes):
            if field.placeholderText() != axis.title:
                field.setPlaceholderText(axis.title)
                field.setToolTip(plain_tip(f"Type the probe's {axis.title}, and press Enter"))
            text = "" if probe is None else _spell(axis, probe[index], high - low)
            if not field.isModified() and (text != field.text() or field.hasFocus()):
                field.setText(text)
                field.setCursorPosition(0)
                if field.hasFocus():
                    field.selectAll()  # as after Tab, so that the next number replaces this one

    def _move(self, axis: int) -> None:
        document, field, fitted = self._document, self.fields[axis], self._document.analysis.fitted
        if (
            field.isModified()
            and fitted is not None
            and (probe := document.project.probe or _middle(document))
        ):
            field.setModified(False)
            with document.refusals():
                column = (fitted.projection.x_column, fitted.projection.y_column)[axis]
                position = _position(document, column, field.text())
                x, y = (probe[0], position) if axis else (position, probe[1])
                view = document.project.view and document.project.view.holding(np.array([x]), np.array([y]))
                document.show(probe=(x, y), pinned=True, view=view)
            self._refresh()


def pin_probe(document: Document, pinned: bool) -> None:
    """Pins the probe where it is or, if it is nowhere, in the middle of the view; or unpins it."""
    document.show(probe=document.project.probe or _middle(document) if pinned else None, pinned=pinned)


def _middle(document: Document) -> tuple[float, float] | None:
    """A round position near the middle of the view."""
    if (view := document.project.view) is None:
        return None
    x, y = (round((low + high) / 2, 2 - math.floor(math.log10(high - low))) for low, high in (view.x, view.y))
    return x, y


def _spell(axis: Axis, position: float, span: float) -> str:
    if axis.lanes is not None or axis.kind != "numeric":
        return axis.spell(position, span / 1000)
    return f"{float(axis.log.values(position)) if axis.log else position:z.{DIGITS}g}"


def _position(document: Document, column: Column, text: str) -> float:
    """Where a typed value lies on the column's axis."""
    options = typing_options(document, column.name)
    if "," not in text:  # the field itself writes a decimal point, whatever the table's file has
        options = replace(options, decimal=".")
    parsed, (cell,) = typed_cells(column, [text], options)
    if math.isnan(cell) or parsed.levels != column.levels:
        raise InputError(f"{quoted(text)} is not on the axis of {quoted(column.name)}.")
    return float(column.coordinates_of(np.array([cell]))[0])
