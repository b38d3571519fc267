"""The controls that say how the model is scored: the scheme, its seed, the group, and the score."""

import numpy as np
from PySide6.QtWidgets import QWidget

from knn_desktop.document.derived.evaluation import Evaluation
from knn_desktop.document.document import Document
from knn_desktop.document.edits.columns import set_group, set_time
from knn_desktop.document.edits.settings import choose_positive, choose_score
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.evaluation.schemes import BY_TIME, Scheme, schemes_for
from knn_desktop.engine.knn.measures import measures_for
from knn_desktop.engine.learning.threshold import is_fitted
from knn_desktop.files.tables.scoring_roles import can_be_group, dates_of
from knn_desktop.options import SETTING_OPTIONS
from knn_desktop.ui.widgets.controls import Choice, LazyView, seed_box
from knn_desktop.ui.widgets.labels import plain_label
from knn_desktop.ui.widgets.layouts import hbox

MOST_CELLS, FEWEST_ROWS = 200_000, 100
"""The first rows, by which a column of numbers is offered as the group."""
FEWEST_GROUPS = 3
AUTO_FOLDS = Scheme("Auto's folds", "Predict each fifth of the rows by what Auto learned without it")
THRESHOLD_FOLDS = Scheme(
    "Threshold's folds", "Predict each fifth of the rows by a threshold fitted without it"
)
"""Either stands in for leave-one-out."""
SECOND_FILE = ("second-file", "Second file", "Predict the second file's rows from the whole table")


class SchemeControls(LazyView):
    def __init__(self, document: Document, evaluation: Evaluation) -> None:
        super().__init__()
        self._document, self._evaluation = document, evaluation
        self.scheme = Choice("Scoring", "Which rows predict which, for the scores and tables", width=17)
        self.seed = seed_box("Another seed splits the rows another way")
        tip = (
            "A column, such as a subject, whose rows every score holds out together. It is then no attribute"
        )
        self.group = Choice("Group", tip, width=8)
        self._label = plain_label("Group")
        hbox(self.scheme, self.seed, self._label, self.group, None, parent=self)
        self.scheme.chosen.connect(self._choose_scheme)
        self.seed.valueChanged.connect(self._choose_seed)
        self.group.chosen.connect(self._choose_group)
        for signal in (document.data_changed, document.settings_changed, document.analysis.queries.changed):
            signal.connect(self.follow)

    def refresh(self) -> None:
        if self._document.in_gesture:
            return
        data, key = self._document.data, self._evaluation.scheme
        schemes, dates = schemes_for(data), [column.name for column in dates_of(data)]
        settings = self._document.project.settings.in_force_on(data)
        if is_fitted(settings):
            schemes = schemes | {"leave-one-out": THRESHOLD_FOLDS}
        elif settings.folds:
            schemes = schemes | {"leave-one-out": AUTO_FOLDS}
        # The key of a scheme by time is its column, in a tuple.
        by_time = [
            ((name,), BY_TIME.label + (f", by {name}" if dates[1:] else ""), BY_TIME.about) for name in dates
        ]
        own = [(name, each.label, each.about) for name, each in schemes.items()]
        self.scheme.offer([*own, *by_time, *([SECOND_FILE] if self._evaluation.second_file else [])])
        is_own = not self._evaluation.shows_second_file
        self.scheme.show_key(((data.by_time,) if data.by_time else key) if is_own else SECOND_FILE[0])
        self.seed.setVisible(is_own and data.by_time is None and schemes[key].split is not None)
        groups = _possible_groups(data)
        self.group.offer([(None, "none", "Each row stands alone"), *((name, name, "") for name in groups)])
        self.group.show_key(data.group)
        for widget in (self._label, self.group):
            widget.setVisible(bool(groups))

    def _choose_scheme(self, key: str | tuple[str]) -> None:
        self._evaluation.wants_second_file = key == SECOND_FILE[0]
        if not self._evaluation.wants_second_file:
            if isinstance(key, str):
                self._evaluation.scheme = key
            with self._document.refusals():
                set_time(self._document, None if isinstance(key, str) else key[0])
        self._evaluation.follow()
        self.follow()

    def _choose_seed(self) -> None:
        self._evaluation.seed = int(self.seed.value())
        self._evaluation.follow()

    def _choose_group(self, name: str | None) -> None:
        with self._document.refusals():
            set_group(self._document, name)
        self.follow()


class ScoreChoices(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._is_asked_for = document, False
        score, positive = SETTING_OPTIONS["score"], SETTING_OPTIONS["positive"]
        self.score = Choice(score.label, score.tip, width=12)
        self.positive = Choice(positive.label, positive.tip, width=7)
        self.positive_line = QWidget()
        """The tab places it."""
        hbox(plain_label("Positive"), self.positive, parent=self.positive_line)
        hbox(self.score, self.positive_line, parent=self)
        self.score.chosen.connect(lambda key: choose_score(document, key))
        self.positive.chosen.connect(lambda name: choose_positive(document, name))
        document.analysis.fit_changed.connect(self._refresh)
        self._refresh()

    def ask_for_positive(self, is_asked_for: bool) -> None:
        """Shows the positive class even where neither the score nor a threshold depends on it."""
        self._is_asked_for = is_asked_for
        self._refresh()

    def _refresh(self) -> None:
        if (model := self._document.analysis.model) is None:
            return
        data, settings = model.data, model.settings
        suited = measures_for(data.has_classes)
        self.score.offer((key, each.label, each.about) for key, each in suited.items())
        self.score.show_key(settings.score_on(data))
        self.score.setVisible(data.target is not None)
        matters = self._is_asked_for or model.measure.of_positive or settings.threshold is not None
        if is_shown := matters and bool(model.classes):
            self.positive.offer((name, name, "") for name in model.class_names)
            self.positive.show_key(model.class_names[model.positive])
        self.positive_line.setVisible(is_shown)


def _possible_groups(data: Dataset) -> list[str]:
    """The group, and the other columns of codes that repeat."""
    found, rows = [], max(MOST_CELLS // max(len(data.columns), 1), FEWEST_ROWS)
    for column in data.columns if data.target is not None else ():
        if column.levels is None:
            first = column.values[:rows]
            distinct = len(np.unique(first)) if can_be_group(column) else 0
            # The first rows of a long table can hold each of many groups only once or twice.
            most = len(first) - 1 if len(data) > rows else len(first) / 2
            repeats = FEWEST_GROUPS <= distinct <= most
        else:
            repeats = can_be_group(column) and FEWEST_GROUPS <= len(column.levels) < len(data)
        if column.name == data.group or (repeats and column.name != data.target):
            found.append(column.name)
    return found
