"""What the model now holds that was learned from the targets."""

from dataclasses import replace

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from knn_desktop.document.document import Document
from knn_desktop.engine.learning.methods import METHODS
from knn_desktop.engine.model import Model
from knn_desktop.engine.plane import Axes
from knn_desktop.engine.settings import Settings
from knn_desktop.ui.controls import check_box, flat_button
from knn_desktop.ui.labels import OneLine
from knn_desktop.ui.panels.layouts import hbox


class InForce(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.words = OneLine()
        self.show_space = check_box(
            "Show the learned space", "Draw the rows where the learned space puts them", self._choose_axes
        )
        self.forget = flat_button("Forget", "Go back to the settings from before any learning")
        hbox((self.words, 1), self.show_space, self.forget, parent=self)
        self.forget.clicked.connect(document.learning.forget)
        document.analysis.subject_changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _choose_axes(self, learned: bool) -> None:
        x, y = self._document.data.attributes
        self._document.show(axes=Axes() if learned else Axes(x.name, y.name))

    def _refresh(self) -> None:
        subject, settings = self._document.analysis.subject, self._document.project.settings
        if subject is None or not self.isVisible():
            return
        model = subject.plane.whole
        self.words.setText(_words(settings, model))
        self.forget.setEnabled(settings.has_seen_targets)
        # With more attributes the learned space is the only view.
        self.show_space.setVisible(model.settings.has_learned_space and len(model.data.attributes) == 2)
        self.show_space.setChecked(subject.plane.axes.are_components)


def _words(settings: Settings, model: Model) -> str:
    if settings.has_learned_space and not model.settings.has_learned_space:
        return "The learned space is set aside: the attributes, weights or target have changed."
    labels = []
    while settings.lesson and settings.has_seen_targets:
        earlier = settings.with_lesson_result(settings.lesson.before)
        if replace(earlier, lesson=None) != replace(settings, lesson=None):
            labels.append(METHODS[settings.lesson.method].label)
        settings = earlier
    kept = (
        f" · {len(model.voting_rows):,} of {len(model.data.labeled):,} rows vote"
        if model.settings.dropped
        else ""
    )
    return f"In the model: {', '.join(reversed(labels))}{kept}" if labels else ""
