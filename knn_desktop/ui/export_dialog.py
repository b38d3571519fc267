"""The export dialog: a figure's options beside a live preview."""

from collections.abc import Mapping

from PySide6.QtCore import QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from knn_desktop.document.derived.value import Derived
from knn_desktop.document.document import Document
from knn_desktop.engine.errors import Progress
from knn_desktop.figure_options import MM_PER_INCH, FigureOptions
from knn_desktop.figures.export import FORMATS, render_figure
from knn_desktop.ui import theme
from knn_desktop.ui.controls import Choice, dialog_buttons
from knn_desktop.ui.export_choices import ExportChoices
from knn_desktop.ui.labels import plain_label
from knn_desktop.ui.panels.layouts import hbox, vbox

PREVIEW_DELAY_MS = 120
FORMAT_TIPS = {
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

    def display(self, image: QImage | None, text: str = "") -> None:
        self.image, self.text = image, text
        self.update()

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


class ExportDialog(QDialog):
    """Gathers the choices; whoever opens it exports or copies."""

    def __init__(
        self,
        document: Document,
        window: QWidget,
        pictures: Mapping[str, object],
        options: FigureOptions,
        kind: str,
    ) -> None:
        super().__init__(window)
        self.setWindowTitle("Export Figure")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._document, self._pictures = document, pictures
        self.choices, self.preview, self.facts = (
            ExportChoices(options),
            FigurePreview(),
            plain_label(muted=True),
        )
        self.plot = Choice("Figure", "Which of the plots on screen", [(name, name, "") for name in pictures])
        self.kind = Choice(
            "Format", "The kind of file", [(each, each.upper(), FORMAT_TIPS[each]) for each in FORMATS]
        )
        self.kind.show_key(kind if kind in FORMATS else FORMATS[0])
        self.choices.form.insertRow(0, "F&ormat", self.kind)
        self.choices.form.insertRow(0, "&Figure", self.plot)
        self.choices.form.setRowVisible(0, len(pictures) > 1)
        self.setTabOrder(self.plot, self.kind)
        self.setTabOrder(self.kind, self.choices.preset)

        buttons = dialog_buttons(
            self, {QDialogButtonBox.StandardButton.Close: "Keep these choices for later (Esc)"}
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
        for signal in (self.choices.changed, self.plot.chosen, self.preview.resized):
            signal.connect(lambda *_: self._follow())

    @property
    def picture(self) -> object:
        return self._pictures[self.plot.currentText()]

    @property
    def is_current(self) -> bool:
        return not self._image.is_pending

    def _follow(self) -> None:
        options = self.choices.options
        millimeters = " × ".join(f"{side * MM_PER_INCH:.0f}" for side in options.inches)
        self.facts.setText(f"{millimeters} mm, {options.pixels[0]:,} × {options.pixels[1]:,} pixels")
        picture, name = self.picture, self._document.name
        width = max(round(self.preview.fitted(*options.inches).width() * self.devicePixelRatio()), 1)

        def work(progress: Progress) -> QImage:
            return QImage.fromData(render_figure(picture, "png", options, progress, name, width).content)

        self._image.request((self.plot.key, options, width), work, debounce_ms=PREVIEW_DELAY_MS)

    def _show(self) -> None:
        self.preview.display(self._image.value, self._image.problem)
        for button in (self.export_button, self.copy_button):
            button.setEnabled(self._image.value is not None)
