"""The choice of the score, and of the positive class."""

from PySide6.QtWidgets import QWidget

from knn_desktop.document.document import Document
from knn_desktop.document.edits.settings import choose_positive, choose_score
from knn_desktop.engine.knn.measures import measures_for
from knn_desktop.options import SETTING_OPTIONS
from knn_desktop.ui.widgets.controls import Choice
from knn_desktop.ui.widgets.labels import plain_label
from knn_desktop.ui.widgets.layouts import hbox


class ScoreChoices(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._is_asked_for = document, False
        score, positive = SETTING_OPTIONS["score"], SETTING_OPTIONS["positive"]
        self.score = Choice(score.label, score.tip, width=12)
        self.positive = Choice(positive.label, positive.tip, width=4)
        self._label = plain_label("Positive")
        hbox(self.score, self._label, self.positive, parent=self)
        self.score.chosen.connect(lambda key: choose_score(document, key))
        self.positive.chosen.connect(lambda name: choose_positive(document, name))
        document.analysis.fit_changed.connect(self._refresh)
        self._refresh()

    def ask_for_positive(self, is_asked_for: bool) -> None:
        """Shows the positive class even where neither the score nor a threshold depends on it."""
        self._is_asked_for = is_asked_for
        self._refresh()

    def _refresh(self) -> None:
        if (fitted := self._document.analysis.fitted) is None:
            return
        model = fitted.projection.model
        data, settings = model.data, model.settings
        suited = measures_for(data.has_classes)
        self.score.offer((key, each.label, each.about) for key, each in suited.items())
        self.score.show_key(settings.score_on(data))
        self.score.setVisible(data.target is not None)
        matters = self._is_asked_for or model.measure.of_positive or settings.threshold is not None
        if is_shown := matters and bool(model.classes):
            self.positive.offer((name, name, "") for name in model.class_names)
            self.positive.show_key(model.class_names[model.positive])
        for widget in (self._label, self.positive):
            widget.setVisible(is_shown)
