"""The form of a figure's options, and the memory of the last ones used."""

import json
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from PySide6.QtCore import QSettings, QSignalBlocker, Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from knn_desktop.figure_options import DPI_RANGE, FONT_RANGE, LEGENDS, PRESETS, UNITS, FigureOptions
from knn_desktop.ui.controls import Choice, check_box, number_box
from knn_desktop.ui.labels import describe, plain_label
from knn_desktop.ui.panels.layouts import hbox

PRESET_LABELS = {"column": "Journal column", "page": "Page", "slide": "Slide"}
SIZE = ("width", "height", "unit")
DECIMALS = {"mm": 1, "in": 2, "px": 0}
SWITCHES = {
    "caption": ("&Caption", "State the data and the settings under the figure"),
    "grayscale": ("&Grayscale with hatching", "For printing without color"),
    "transparent": ("Transparent &background", "Leave the paper clear instead of white"),
}


def remembered_options() -> FigureOptions:
    with suppress(TypeError, ValueError):
        return FigureOptions(**json.loads(str(QSettings().value("figure", "{}"))))
    return FigureOptions()


def remember_options(options: FigureOptions) -> None:
    """Keeps the options for other documents, without the title."""
    QSettings().setValue("figure", json.dumps(asdict(replace(options, title=""))))


class ExportChoices(QWidget):
    changed = Signal()

    def __init__(self, options: FigureOptions) -> None:
        super().__init__()
        self.options = options
        presets = [
            (name, PRESET_LABELS[name], "{width} × {height} {unit}".format(**PRESETS[name]))
            for name in PRESETS
        ]
        self.preset = Choice("Size", "A usual size", [*presets, (None, "Custom", "")])
        self.unit = Choice("Unit", "The unit of the size", [(unit, unit, "") for unit in UNITS], 3)
        self.legend = Choice(
            "Legend", "Where the legend goes", [(side, side.title(), "") for side in LEGENDS]
        )
        self.numbers = {
            "width": number_box("Width", "The figure’s width", 0.1, 100_000, 1),
            "height": number_box("Height", "The figure’s height", 0.1, 100_000, 1),
            "dpi": number_box("Resolution", "Pixels per inch", *DPI_RANGE),
            "font_size": number_box("Font size", "Marks and lines scale with it", *FONT_RANGE, 1),
        }
        self.numbers["dpi"].setSuffix(" dpi")
        self.numbers["font_size"].setSuffix(" pt")
        self.automatic_font = check_box("Auto&matic", "Suit the font size to the figure")
        self.title = QLineEdit(placeholderText="None")
        describe(self.title, "Title", "A heading over the figure")
        self.switches = {name: check_box(text, tip) for name, (text, tip) in SWITCHES.items()}
        self._lay_out()
        self._show()

        self.preset.chosen.connect(
            lambda name: self._change(font_size=None, **PRESETS[name]) if name else None
        )
        self.unit.chosen.connect(lambda unit: self._change(**asdict(self.options.in_unit(unit))))
        self.legend.chosen.connect(lambda side: self._change(legend=side))
        self.title.textEdited.connect(lambda text: self._change(title=text))
        self.automatic_font.clicked.connect(
            lambda on: self._change(font_size=None if on else self.numbers["font_size"].value())
        )
        for name, box in self.numbers.items():
            box.valueChanged.connect(
                lambda n, name=name: self._change(**{name: round(n) if name == "dpi" else n})
            )
        for name, switch in self.switches.items():
            switch.clicked.connect(lambda on, name=name: self._change(**{name: on}))

    def _lay_out(self) -> None:
        self.form = form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("&Size", self.preset)
        form.addRow(
            "", hbox((self.numbers["width"], 1), plain_label("×"), (self.numbers["height"], 1), self.unit)
        )
        form.addRow("&Resolution", self.numbers["dpi"])
        form.addRow("Font size", hbox((self.numbers["font_size"], 1), self.automatic_font))
        form.addRow("&Title", self.title)
        form.addRow("&Legend", self.legend)
        for switch in self.switches.values():
            form.addRow("", switch)

    def _change(self, **changes: Any) -> None:
        self.options = replace(self.options, **changes)
        self._show()
        self.changed.emit()

    def _show(self) -> None:
        options = self.options
        sizes = (
            name for name, size in PRESETS.items() if all(vars(options)[key] == size[key] for key in SIZE)
        )
        self.preset.show_key(next(sizes, None))
        self.unit.show_key(options.unit)
        self.legend.show_key(options.legend)
        self.automatic_font.setChecked(options.font_size is None)
        if self.title.text() != options.title:
            self.title.setText(options.title)
        for name, switch in self.switches.items():
            switch.setChecked(getattr(options, name))
        for name, box in self.numbers.items():
            value = options.font_size_in_use if name == "font_size" else getattr(options, name)
            with QSignalBlocker(box):
                if name in ("width", "height") and box.decimals() != DECIMALS[options.unit]:
                    box.setDecimals(DECIMALS[options.unit])
                    box.setMinimum(10.0 ** -box.decimals())
                # Setting it again would rewrite what the user is typing.
                if box.value() != value:
                    box.setValue(value)
