"""The settings panel, with a control for each setting of the distance and the vote."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QFormLayout, QToolButton, QWidget

from knn_desktop.document.document import Document
from knn_desktop.document.edits.settings import choose_best, set_threshold
from knn_desktop.document.history import SetFields
from knn_desktop.engine import regression
from knn_desktop.engine.evaluation.scores import percent
from knn_desktop.engine.knn.metrics import METRICS
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.knn.weightings import WEIGHTINGS
from knn_desktop.engine.learning.methods import NETWORK_METHOD, with_local_net
from knn_desktop.engine.runtime import limits
from knn_desktop.engine.runtime.processes import in_subprocess
from knn_desktop.options import SETTING_OPTIONS
from knn_desktop.ui.panels.step_bar import step_button
from knn_desktop.ui.widgets.controls import (
    Choice,
    NumberBox,
    NumberSlider,
    check_box,
    flat_button,
    small_button,
)
from knn_desktop.ui.widgets.labels import OneLine, buddy_label, scaled_font
from knn_desktop.ui.widgets.layouts import hbox, vbox

NET = "net"
DEGREES = {
    0: ("Mean", "The weighted mean of the neighbors' values"),
    1: ("Line (degree 1)", "A line or plane through the neighbors; it can follow a trend past the data"),
    2: ("Parabola (degree 2)", "Follows peaks and valleys, but needs more neighbors"),
    3: ("Cubic (degree 3)", "Bends more freely, and is wild past the data"),
}
HIGHEST_OFFERED = 6
P_STOPS = (*(n / 10 for n in range(10, 41)), 4.5, 5, 6, 7, 8, 10, 12, 15, 20, 30, 50)
EVERY_K_UP_TO = 30
K_SCALE = 1.9
"""Of k's type, against the window's."""
LABELS = {
    "k": "&k =",
    "metric": "&Metric",
    "p": "&p",
    "weighting": "&Weighting",
    "width": "W&idth",
    "degree": "&Local fit",
    "scaling": "&Scaling",
}
"""The settings that come first, with their shortcuts."""
SWITCHES = ("one_hot", "balance", "copies_together")
FORMULAS: dict[str, tuple[str, Mapping[str, Any]]] = {
    "metric": ("d", METRICS),
    "weighting": ("vote", WEIGHTINGS),
}


class FitChoice(Choice):
    def __init__(self, document: Document) -> None:
        super().__init__(SETTING_OPTIONS["degree"].label, SETTING_OPTIONS["degree"].tip)
        self._document = document
        self.chosen.connect(self._choose)
        document.settings_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        settings = self._document.project.settings
        degrees = sorted({*range(HIGHEST_OFFERED + 1), settings.degree})
        net = NET, "Local neural net", "Train a small network, and fit a plane to its hidden activations"
        self.offer([*((degree, *DEGREES.get(degree, (f"Degree {degree}", ""))) for degree in degrees), net])
        self.show_key(NET if regression.is_local_net(settings) else settings.degree)

    def _choose(self, key: int | str) -> None:
        document, settings = self._document, self._document.project.settings
        document.jobs.cancel(NET)
        if isinstance(key, int):
            with document.refusals():
                self._apply(regression.with_degree(document.data, _without_net(settings), key))
        else:
            self._train(settings)
        self._refresh()

    def _train(self, settings: Settings) -> None:
        document, data = self._document, self._document.data

        def done(trained: Settings) -> None:
            if document.data is data and document.project.settings is settings:
                self._apply(trained)
            else:
                document.refuse("The table or the settings changed while the network was trained. Try again.")

        document.jobs.start(
            NET,
            lambda progress: in_subprocess(with_local_net, data, settings, progress=progress),
            done,
            title="Training the network",
        )

    def _apply(self, settings: Settings) -> None:
        k = self._document.project.settings.k
        self._document.do("Change local fit", SetFields({"settings": settings}))
        if settings.k != k:
            self._document.notify(f"k is now {settings.k}: three rows for each term of the fit.")


def _without_net(settings: Settings) -> Settings:
    if not regression.is_local_net(settings):
        return settings
    if settings.lesson and settings.lesson.method == NETWORK_METHOD:
        settings = settings.with_learned(settings.lesson.before)
    return replace(settings, learned_space=None)


class KControl(NumberSlider):
    """k in large type, with its buttons, over a slider of the full width."""

    LEAST_DIGITS = 3

    def __init__(self, document: Document) -> None:
        super().__init__(document, "k", SETTING_OPTIONS["k"].tip, 1, limits.ROWS.most, 0)
        self._document, self.step = document, step_button(document)
        self.buttons.addWidget(self.step)
        self.changed.connect(self._change)
        document.settings_changed.connect(self._refresh)
        document.analysis.fit_changed.connect(self._refresh)
        self._refresh()

    def _lay_out(self) -> None:
        self.label = buddy_label(LABELS["k"], self.box)
        for part in (self.slider, self.box):
            part.setObjectName("large")
        self.box.setButtonSymbols(NumberBox.ButtonSymbols.NoButtons)
        self.buttons = hbox(self.label, self.box, None, spacing=4)
        self._lines = vbox(self.buttons, (self.slider, 1), parent=self, spacing=0)
        self._set_font()

    def set_in_one_line(self, is_one_line: bool) -> None:
        directions = QBoxLayout.Direction
        self._lines.setDirection(directions.LeftToRight if is_one_line else directions.TopToBottom)
        self._lines.setSpacing(10 if is_one_line else 0)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._set_font()

    def _set_font(self) -> None:
        for part in (self.label, self.box):
            part.setFont(scaled_font(K_SCALE, bold=True))
        self._fit_box()

    def _change(self, k: float) -> None:
        self._document.change_settings("Change k", k=None if k == math.inf else int(k))

    def _refresh(self) -> None:
        rows = max(len(self._document.analysis.fitted_data.labeled), 1)
        self.show_value(self._document.project.settings.k or rows, _k_stops(rows))


class SettingsPanel(QWidget):
    """A setting with choices gets a drop-down list, and a bool a check box. A number needs its own."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.p = self._slider("p", 1, 1e6, 3)
        self.p.box.setSingleStep(0.1)
        self.k = KControl(document)
        self.kernel_width = self._slider("width", 1e-9, 1e15, 9)
        self.kernel_width.box.setStepType(NumberBox.StepType.AdaptiveDecimalStepType)
        self.best_k = self._best_button("k", self.k)
        self.best_width = self._best_button("width", self.kernel_width)
        self.fit_choice = FitChoice(document)
        numbers = {"p": self.p, "k": self.k, "width": self.kernel_width, "degree": self.fit_choice}
        self.fields = {name: numbers.get(name) or self._control(name) for name in (*LABELS, *SWITCHES)}

        self.formulas = {name: OneLine(muted=True) for name in FORMULAS}

        self.form = QFormLayout(self, verticalSpacing=4, horizontalSpacing=8)
        self.form.setContentsMargins(0, 0, 0, 0)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for name, field in self.fields.items():
            if isinstance(field, QCheckBox | KControl):
                self.form.addRow(field)
            else:
                buddy = field.box if isinstance(field, NumberSlider) else field
                self.form.addRow(buddy_label(LABELS[name], buddy), field)
            if name in FORMULAS:
                self.form.addRow("", self.formulas[name])

        self.threshold = OneLine()
        tip = "Remove the threshold, which was set in the Evaluation tab"
        self.no_threshold = flat_button("✕", tip, lambda: set_threshold(document, None))
        self._threshold_row = hbox((self.threshold, 1), self.no_threshold)
        self.form.addRow(self._threshold_row)

        self._offers_balance = False
        """Whether the classes have differed in size, or been balanced, since the document opened."""
        document.opened.connect(self._forget_balance)
        document.analysis.scores_changed.connect(self._show_those_that_apply)
        document.settings_changed.connect(self._refresh)
        document.analysis.fit_changed.connect(self._refresh)
        self._refresh()

    def _slider(self, name: str, least: float, most: float, decimals: int) -> NumberSlider:
        slider = NumberSlider(self._document, name, SETTING_OPTIONS[name].tip, least, most, decimals)
        slider.changed.connect(lambda value: self._change(name, value))
        return slider

    def _best_button(self, name: str, slider: NumberSlider) -> QToolButton:
        tip = f"Choose the {name} with the best score on rows that are left out"
        button = small_button("Best", tip, lambda: choose_best(self._document, name))
        slider.buttons.addWidget(button)
        return button

    def _control(self, name: str) -> QWidget:
        option = SETTING_OPTIONS[name]
        if option.choices is None:
            assert option.type is bool, f"the setting {name} needs a control"
            return check_box(option.label, option.tip, lambda on: self._change(name, on))
        choice = Choice(
            option.label, option.tip, ((key, c.label, c.about) for key, c in option.choices.items())
        )
        choice.chosen.connect(lambda key: self._change(name, key))
        return choice

    def _change(self, name: str, value: Any) -> None:
        changes = {name: value}
        if name == "weighting":
            changes["width"] = self._width_for(value)
        words = "scoring of copies" if name == "copies_together" else name.replace("_", "-")
        self._document.change_settings(f"Change {words}", **changes)

    def _refresh(self) -> None:
        data, settings = self._document.data, self._document.project.settings
        for name, field in self.fields.items():
            value, choices = getattr(settings, name), SETTING_OPTIONS[name].choices
            if isinstance(field, QCheckBox):
                field.setChecked(value)
            elif isinstance(field, Choice) and choices:
                field.show_key(value)
                if field.toolTip() != choices[value].about:
                    field.setToolTip(choices[value].about)
        for name, line in self.formulas.items():
            letter, table = FORMULAS[name]
            line.setText(f"{letter} = {table[getattr(settings, name)].formula}")
        in_force = settings.in_force_on(data) if settings.threshold else settings
        self.threshold.setText(
            f"“{in_force.positive}” wins from {percent(in_force.threshold or 0)} of the vote"
        )
        self.form.setRowVisible(self._threshold_row, in_force.threshold is not None)
        self.p.show_value(settings.p, P_STOPS)
        if WEIGHTINGS[settings.weighting].has_width:
            self.kernel_width.show_value(settings.width, _width_stops(self._typical_distance()))
        for button in (self.best_k, self.best_width):
            button.setEnabled(data.target is not None)
        self._show_those_that_apply()

    def _forget_balance(self) -> None:
        self._offers_balance = False

    def _show_those_that_apply(self) -> None:
        analysis, settings = self._document.analysis, self._document.project.settings
        if not self._offers_balance and self._document.data.has_classes:
            self._offers_balance = settings.balance or len(np.unique(analysis.class_sizes)) > 1
        # A learned space counts only while the model uses it.
        in_use = analysis.model.settings.learned_space if analysis.model else None
        if in_use is not settings.learned_space:
            settings = replace(settings, learned_space=in_use)
        for name, field in self.fields.items():
            applies = SETTING_OPTIONS[name].applies(settings, self._document.data)
            if name == "balance":
                applies = applies and self._offers_balance
            if name == "copies_together":
                applies = not settings.copies_together or bool(
                    analysis.scores and analysis.scores.whole.copies
                )
            if self.form.isRowVisible(field) != applies:
                for part in filter(None, (field, self.formulas.get(name))):
                    self.form.setRowVisible(part, applies)

    def _width_for(self, key: str) -> float:
        """Returns the width to go with a weighting. A first kernel gets one that suits the data's units."""
        settings, typical = self._document.project.settings, self._typical_distance()
        is_first_kernel = WEIGHTINGS[key].has_width and not WEIGHTINGS[settings.weighting].has_width
        if is_first_kernel and not typical / 15 <= settings.width <= typical:
            return float(f"{typical / 4:.1g}")
        return settings.width

    def _typical_distance(self) -> float:
        if (model := self._document.analysis.model) is None:
            return 1.0
        space = model.search_space
        some = space.rows.take(slice(None, None, len(space.rows) // 16 + 1))
        mean = space.distances(some.as_rows(), some).mean() if len(some) else 0
        return float(f"{mean:.1g}") or 1.0


@lru_cache(maxsize=4)
def _k_stops(rows: int) -> tuple[float, ...]:
    """Returns the slider's values: every small k, then ever larger steps, and last all rows."""
    most = max(rows, EVERY_K_UP_TO)
    large = np.geomspace(EVERY_K_UP_TO, most, int(3 * math.log(most))).round()
    return (*(k for k in sorted({*range(1, EVERY_K_UP_TO), *large.tolist()}) if k < rows), math.inf)


@lru_cache(maxsize=4)
def _width_stops(typical: float) -> tuple[float, ...]:
    return tuple(float(f"{width:.2g}") for width in typical * np.geomspace(0.005, 5, 61))
