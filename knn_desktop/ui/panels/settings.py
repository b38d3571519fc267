"""Metric, k, weighting and scaling."""

import math
from functools import lru_cache

import numpy as np
from PySide6.QtWidgets import QFormLayout, QLabel, QToolButton, QWidget

from knn_desktop.document.document import Document
from knn_desktop.engine import limits
from knn_desktop.engine.metrics import METRICS
from knn_desktop.engine.scalings import SCALINGS
from knn_desktop.engine.weightings import WEIGHTINGS
from knn_desktop.ui.controls import Choice, NumberBox, NumberSlider, check_box, small_button
from knn_desktop.ui.panels.local_fit import FitChoice

P_STOPS = (*(n / 10 for n in range(10, 41)), 4.5, 5, 6, 7, 8, 10, 12, 15, 20, 30, 50)
EVERY_K_UP_TO = 30


class SettingsPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        change = document.change_settings
        self.metric_choice = Choice("Metric", "", ((key, m.label, m.about) for key, m in METRICS.items()))
        self.p = NumberSlider(document, "p", "The power: 1 is Manhattan and 2 is Euclidean", 1, 1e6, 3)
        self.k = NumberSlider(
            document, "k", "How many neighbors vote; the far end is all rows", 1, limits.ROWS.most, 0
        )
        self.weighting_choice = Choice(
            "Weighting", "", ((key, w.label, w.about) for key, w in WEIGHTINGS.items())
        )
        self.kernel_width = NumberSlider(
            document, "width", "The kernel's width, as a distance", 1e-9, 1e15, 9
        )
        self.kernel_width.box.setStepType(NumberBox.StepType.AdaptiveDecimalStepType)
        self.p.box.setSingleStep(0.1)
        self.scaling_choice = Choice("Scaling", "", ((key, s.label, s.about) for key, s in SCALINGS.items()))
        self.fit_choice = FitChoice(document)
        self.one_hot = check_box("One-hot categories", "Count a category as one binary attribute per state")
        self.balance = check_box(
            "Balance classes", "Divide each class's votes by its size, and score by balanced accuracy"
        )
        self.copies_together = check_box(
            "Hold out copies together", "Score each row without its copies, which would give its answer away"
        )
        self.best_k, self.best_width = self._best_button("k"), self._best_button("width")
        self.k.row.addWidget(self.best_k)
        self.kernel_width.row.addWidget(self.best_width)

        self.form = QFormLayout(self)
        self.form.setContentsMargins(0, 0, 0, 0)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for text, field in (
            ("&Metric", self.metric_choice),
            ("&p", self.p),
            ("&k", self.k),
            ("&Weighting", self.weighting_choice),
            ("W&idth", self.kernel_width),
            ("&Local fit", self.fit_choice),
            ("&Scaling", self.scaling_choice),
        ):
            label = QLabel(text)
            label.setBuddy(field.box if isinstance(field, NumberSlider) else field)
            self.form.addRow(label, field)
        self.form.addRow(self.one_hot)
        self.form.addRow(self.balance)
        self.form.addRow(self.copies_together)

        self.metric_choice.chosen.connect(lambda key: change("Change metric", metric=key))
        self.p.changed.connect(lambda p: change("Change p", p=p))
        self.k.changed.connect(lambda k: change("Change k", k=None if k == math.inf else int(k)))
        self.weighting_choice.chosen.connect(self._choose_weighting)
        self.kernel_width.changed.connect(lambda width: change("Change width", width=width))
        self.scaling_choice.chosen.connect(lambda key: change("Change scaling", scaling=key))
        self.one_hot.clicked.connect(lambda on: change("Change one-hot", one_hot=on))
        self.balance.clicked.connect(lambda on: change("Change balance", balance=on))
        self.copies_together.clicked.connect(
            lambda on: change("Change scoring of copies", copies_together=on)
        )
        document.analysis.scores_changed.connect(self._offer_copies)
        document.settings_changed.connect(self._refresh)
        document.analysis.subject_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        data, settings = self._document.data, self._document.project.settings
        metric, weighting = METRICS[settings.metric], WEIGHTINGS[settings.weighting]
        for choice, key, about in (
            (self.metric_choice, settings.metric, metric.about),
            (self.weighting_choice, settings.weighting, weighting.about),
            (self.scaling_choice, settings.scaling, SCALINGS[settings.scaling].about),
        ):
            choice.show_key(key)
            choice.setToolTip(about)
        rows = max(len(self._document.analysis.fitted_data.labeled), 1)
        self.k.show_value(settings.k or rows, _k_stops(rows))
        if metric.has_p:
            self.p.show_value(settings.p, P_STOPS)
        if weighting.has_width:
            self.kernel_width.show_value(settings.width, _width_stops(self._typical_distance()))
        self.one_hot.setChecked(settings.one_hot)
        self.balance.setChecked(settings.balance)
        for button in (self.best_k, self.best_width):
            button.setEnabled(data.target is not None)
        subject = self._document.analysis.subject
        is_learned = subject is not None and subject.plane.whole.settings.has_learned_space
        for field, applies in (
            (self.p, metric.has_p),
            (self.kernel_width, weighting.has_width),
            (self.scaling_choice, metric.scaling is None and not is_learned),
            (self.balance, data.has_classes),
            (self.fit_choice, data.has_values),
            (self.one_hot, not is_learned and any(column.kind == "nominal" for column in data.attributes)),
        ):
            if self.form.isRowVisible(field) != applies:
                self.form.setRowVisible(field, applies)
        self._offer_copies()

    def _offer_copies(self) -> None:
        scores, is_on = self._document.analysis.scores, self._document.project.settings.copies_together
        applies = not is_on or bool(scores and scores.whole.copies)
        self.copies_together.setChecked(is_on)
        if self.form.isRowVisible(self.copies_together) != applies:
            self.form.setRowVisible(self.copies_together, applies)

    def _best_button(self, setting: str) -> QToolButton:
        button = small_button("Best", f"Choose the {setting} with the best leave-one-out score")
        button.clicked.connect(lambda: self._document.learning.choose_best(setting))
        return button

    def _choose_weighting(self, key: str) -> None:
        """A first kernel gets a width that suits the data's units."""
        settings, typical = self._document.project.settings, self._typical_distance()
        width = settings.width
        is_first_kernel = WEIGHTINGS[key].has_width and not WEIGHTINGS[settings.weighting].has_width
        if is_first_kernel and not typical / 15 <= width <= typical:
            width = float(f"{typical / 4:.1g}")
        self._document.change_settings("Change weighting", weighting=key, width=width)

    def _typical_distance(self) -> float:
        subject = self._document.analysis.subject
        if subject is None:
            return 1.0
        space = subject.plane.whole.search_space
        some = space.rows.take(slice(None, None, len(space.rows) // 16 + 1))
        mean = space.distances(some.as_rows(), some).mean() if len(some) else 0
        return float(f"{mean:.1g}") or 1.0


@lru_cache(maxsize=4)
def _k_stops(rows: int) -> tuple[float, ...]:
    """Every small k, then ever larger steps, and last of all every row."""
    most = max(rows, EVERY_K_UP_TO)
    large = np.geomspace(EVERY_K_UP_TO, most, int(3 * math.log(most))).round()
    return (*(k for k in sorted({*range(1, EVERY_K_UP_TO), *large.tolist()}) if k < rows), math.inf)


@lru_cache(maxsize=4)
def _width_stops(typical: float) -> tuple[float, ...]:
    return tuple(float(f"{width:.2g}") for width in typical * np.geomspace(0.005, 5, 61))
