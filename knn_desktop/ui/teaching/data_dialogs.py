"""Data > Generate and Data > Add Noise."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialogButtonBox, QFormLayout, QSpinBox, QWidget

from knn_desktop.document.document import Document
from knn_desktop.document.edits.add_noise import add_noise
from knn_desktop.engine.data.synthetic_recipe import MOST_NOISE, MOST_ROWS, SHAPES, Recipe
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.synthetic import noise
from knn_desktop.engine.synthetic.tables import generate
from knn_desktop.figures.scene import Scene
from knn_desktop.project import Project
from knn_desktop.ui.canvas.scene_view import SceneView
from knn_desktop.ui.widgets.controls import Choice, Dialog, number_box, seed_box
from knn_desktop.ui.widgets.labels import describe, plain_label
from knn_desktop.ui.widgets.layouts import hbox, vbox

Button = QDialogButtonBox.StandardButton
PREVIEW_ROWS = 1000


class FormDialog(Dialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent, title)
        self.form = QFormLayout()
        self.seed = seed_box(prefix="")
        self.buttons = self.button_box({Button.Ok: "Go ahead (Enter)", Button.Cancel: "Change nothing (Esc)"})
        self.buttons.button(Button.Ok).setText(title)
        self.body = hbox(self.form)
        vbox((self.body, 1), self.buttons, parent=self, margins=None)

    def add_count(self, label: str, tip: str, least: int, most: int, value: int) -> QSpinBox:
        box = QSpinBox(minimum=least, maximum=most, value=value)
        describe(box, label.replace("&", ""), tip)
        self.form.addRow(label, box)
        return box


class GenerateDialog(FormDialog):
    """Opens a synthetic table. `after_saving` guards the document that it replaces."""

    def __init__(
        self, document: Document, parent: QWidget, after_saving: Callable[[Callable[[], object]], None]
    ) -> None:
        super().__init__(parent, "Generate")
        self._document, self._after_saving = document, after_saving
        start = document.data.recipe or Recipe.usual("blobs")
        self.shape = Choice(
            "Shape", "How the points lie", ((key, shape.label, shape.about) for key, shape in SHAPES.items())
        )
        self.shape.show_key(start.shape)
        self.form.addRow("&Shape", self.shape)
        self.rows = self.add_count("&Rows", "How many points", 1, MOST_ROWS, start.rows)
        self.rows.setSingleStep(50)
        self.noise = number_box("Noise", "The standard deviation of the scatter", 0, MOST_NOISE, 3)
        self.noise.setSingleStep(0.05)
        self.noise.setValue(start.noise)
        self.seed.setValue(start.seed)
        self.form.addRow("&Noise", self.noise)
        self.form.addRow("See&d", self.seed)
        self.about = plain_label(muted=True, wraps=True)
        self.form.addRow(self.about)
        self.preview = SceneView(document.jobs, "generated")
        self.preview.setMinimumSize(400, 320)
        self.preview.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.body.addWidget(self.preview, 1)

        self.shape.chosen.connect(self._choose_shape)
        for box in (self.rows, self.noise, self.seed):
            box.valueChanged.connect(self._show_preview)
        self.finished.connect(lambda: self.preview.show_scene(None))
        self.accepted.connect(self._generate)
        self._show_preview()

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.shape.key, self.rows.value(), self.noise.value(), int(self.seed.value()))

    def _choose_shape(self, key: str) -> None:
        self.noise.show_number(SHAPES[key].usual_noise)
        self._show_preview()

    def _show_preview(self) -> None:
        recipe = self.recipe
        remark = f" The preview has {PREVIEW_ROWS:,} rows." if recipe.rows > PREVIEW_ROWS else ""
        self.about.setText(f"{SHAPES[recipe.shape].about}.{remark}")
        self.preview.show_scene(Scene.of(_project(replace(recipe, rows=min(recipe.rows, PREVIEW_ROWS)))))

    def _generate(self) -> None:
        document, recipe, after_saving = self._document, self.recipe, self._after_saving
        document.jobs.start(
            "open",
            lambda _: _project(recipe),
            lambda project: after_saving(lambda: document.open(project, SHAPES[recipe.shape].label)),
            title="Generating",
        )


class NoiseDialog(FormDialog):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent, "Add Noise")
        self._document = document
        tip = "How many attributes of pure noise to add"
        self.attributes = self.add_count("Noise &attributes", tip, 0, noise.MOST_ATTRIBUTES, 0)
        tip = "The share of rows that get another class, or another row's value"
        self.labels = self.add_count("Wrong &labels", tip, 0, 100, 0)
        self.labels.setSuffix("%")
        self.labels.setEnabled(document.data.target is not None)
        self.form.addRow("See&d", self.seed)
        for box in (self.attributes, self.labels):
            box.valueChanged.connect(self._enable)
        self.accepted.connect(self._add)
        self._enable()

    def _enable(self) -> None:
        self.buttons.button(Button.Ok).setEnabled(bool(self.attributes.value() or self.labels.value()))

    def _add(self) -> None:
        add_noise(self._document, self.attributes.value(), self.labels.value() / 100, int(self.seed.value()))


def _project(recipe: Recipe) -> Project:
    return Project.of(generate(recipe), Settings(scaling="none"))
