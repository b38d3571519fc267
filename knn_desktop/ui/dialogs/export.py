"""The export dialog: a figure's options beside a live preview."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from PySide6.QtCore import QRectF, QSettings, QSignalBlocker, QSizeF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from knn_desktop.document.derived.value import Derived
from knn_desktop.document.document import Document
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.figure_options import (
    DPI_RANGE,
    FONT_RANGE,
    LEGENDS,
    MM_PER_INCH,
    PRESETS,
    UNITS,
    FigureOptions,
)
from knn_desktop.figures.export import FORMATS, render_figure
from knn_desktop.figures.export.animation import Animation, gif_options, still_of
from knn_desktop.figures.scene import Comparison, Scene
from knn_desktop.reports.sentences import with_verdict
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.controls import Choice, Dialog, check_box, number_box
from knn_desktop.ui.widgets.labels import describe, plain_label
from knn_desktop.ui.widgets.layouts import hbox, vbox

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
        self.options, self._is_gif = options, False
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

    def show_as_gif(self, is_gif: bool) -> None:
        """Shows the resolution and the ground that a GIF gets. The choices stay for the other formats."""
        if is_gif != self._is_gif:
            self._is_gif = is_gif
            self._show()

    def _show(self) -> None:
        options = self.options
        written = gif_options(options) if self._is_gif else options
        self.switches["transparent"].setEnabled(not self._is_gif)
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
            switch.setChecked(getattr(written, name))
        for name, box in self.numbers.items():
            if name in ("width", "height") and box.decimals() != DECIMALS[options.unit]:
                with QSignalBlocker(box):
                    box.setDecimals(DECIMALS[options.unit])
                    box.setMinimum(10.0 ** -box.decimals())
            box.show_number(options.font_size_in_use if name == "font_size" else getattr(written, name))


PREVIEW_DELAY_MS = 120
VERDICT = "figure verdict"
"""A key in QSettings."""
FORMAT_TIPS = {
    "gif": "One animation, for a slide or a web page",
    "png": "Pixels, for any program",
    "svg": "Shapes and text, to edit",
    "pdf": "Shapes and text, to print",
}


class FigurePreview(QWidget):
    resized = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(420, 320)
        self.setAccessibleName("Preview")
        self.image: QImage | None = None
        self.text = "Drawing…"

    def fitted(self, width: float, height: float) -> QSizeF:
        return QSizeF(width, height).scaled(
            QSizeF(self.size()) - QSizeF(2, 2), Qt.AspectRatioMode.KeepAspectRatio
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.image is None:
                painter.drawText(
                    self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.text
                )
                return
            sheet = QRectF(0, 0, *self.fitted(self.image.width(), self.image.height()).toTuple())
            sheet.moveCenter(QRectF(self.rect()).center())
            sheet = QRectF(sheet.toRect())
            painter.fillRect(sheet, QColor("white"))
            painter.fillRect(sheet, QBrush(QColor("#c8c8c8"), Qt.BrushStyle.Dense6Pattern))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(sheet, self.image)
            painter.setPen(QColor(theme.current().rule))
            painter.drawRect(sheet.adjusted(-1, -1, 0, 0))


class ExportDialog(Dialog):
    """Gathers the choices; whoever opens it exports or copies."""

    def __init__(
        self,
        document: Document,
        window: QWidget,
        pictures: Mapping[str, object],
        options: FigureOptions,
        kind: str,
    ) -> None:
        super().__init__(window, "Export Figure")
        self._document, self._pictures = document, pictures
        self.choices = ExportChoices(options)
        self.preview = FigurePreview()
        self.facts = plain_label(muted=True)
        self.plot = Choice("Figure", "Which of the plots on screen", [(name, name, "") for name in pictures])
        self.kind, self._usual_kind = Choice("Format", "The kind of file"), kind
        tip = "State the probe's answer and the score over the plot, or over each compared panel"
        self.verdict = check_box("&Verdict and score", tip, lambda on: QSettings().setValue(VERDICT, on))
        self.verdict.setChecked(bool(QSettings().value(VERDICT, False, bool)))
        self.choices.form.addRow("", self.verdict)
        self._offer_formats()
        self.plot.chosen.connect(lambda _: self._offer_formats())
        self.choices.form.insertRow(0, "F&ormat", self.kind)
        self.choices.form.insertRow(0, "&Figure", self.plot)
        self.choices.form.setRowVisible(0, len(pictures) > 1)
        self.setTabOrder(self.plot, self.kind)
        self.setTabOrder(self.kind, self.choices.preset)

        buttons = self.button_box(
            {QDialogButtonBox.StandardButton.Close: "Keep these choices for later (Esc)"}
        )
        self.copy_button = buttons.addButton("Co&py", QDialogButtonBox.ButtonRole.ActionRole)
        self.copy_button.setToolTip("Copy the figure, to paste into a document or slide")
        self.export_button = buttons.addButton("&Export…", QDialogButtonBox.ButtonRole.AcceptRole)
        self.export_button.setToolTip("Choose a file, and write the figure to it")

        top = hbox((self.preview, 1), self.choices, spacing=16)
        vbox((top, 1), hbox((self.facts, 1), buttons), parent=self, margins=None)
        self.export_button.setDefault(True)
        self.resize(960, 560)

        self._image = Derived[QImage](document.jobs, "figure preview", self._show, view=self)
        for signal in (
            self.choices.changed,
            self.plot.chosen,
            self.kind.chosen,
            self.verdict.clicked,
            self.preview.resized,
        ):
            signal.connect(lambda *_: self._follow())

    @property
    def picture(self) -> object:
        picture: Any = self._pictures[self.plot.currentText()]
        is_wanted = self.verdict.isChecked() and self._takes_verdict
        return partial(with_verdict, picture) if is_wanted else picture

    @property
    def _takes_verdict(self) -> bool:
        """A run's frame has its own words."""
        picture = self._pictures[self.plot.currentText()]
        return isinstance(picture, Comparison) or (isinstance(picture, Scene) and not picture.headline)

    @property
    def is_current(self) -> bool:
        return not self._image.is_pending

    def _offer_formats(self) -> None:
        self.choices.form.setRowVisible(self.verdict, self._takes_verdict)
        if isinstance(self.picture, Animation):
            labels = {each: f"One {each.upper()} for each frame" for each in FORMATS}
            labels, chosen = {"gif": "GIF", **labels}, "gif"
        else:
            labels = {each: each.upper() for each in FORMATS}
            chosen = self._usual_kind if self._usual_kind in FORMATS else FORMATS[0]
        self.kind.offer((each, label, FORMAT_TIPS[each]) for each, label in labels.items())
        self.kind.show_key(chosen)

    def _follow(self) -> None:
        picture, name, options = self.picture, self._document.name, self.choices.options
        self.choices.show_as_gif(self.kind.key == "gif")
        options = gif_options(options) if self.kind.key == "gif" else options
        frames = f", {picture.length} frames" if isinstance(picture, Animation) else ""
        millimeters = " × ".join(f"{side * MM_PER_INCH:.0f}" for side in options.inches)
        self.facts.setText(f"{millimeters} mm, {options.pixels[0]:,} × {options.pixels[1]:,} pixels{frames}")
        width = max(round(self.preview.fitted(*options.inches).width() * self.devicePixelRatio()), 1)

        def work(progress: Progress) -> QImage:
            figure = render_figure(still_of(picture, progress), "png", options, progress, name, width)
            return QImage.fromData(figure.content)

        self._image.request(
            (self.plot.key, self.verdict.isChecked(), options, width), work, debounce_ms=PREVIEW_DELAY_MS
        )

    def _show(self) -> None:
        self.preview.image, self.preview.text = self._image.value, self._image.problem
        self.preview.update()
        for button in (self.export_button, self.copy_button):
            button.setEnabled(self._image.value is not None)
