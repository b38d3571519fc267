"""The range around a predicted value, its level, and the mark for a query unlike anything known."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from knn_desktop.document.derived.value import Derived
from knn_desktop.document.document import Document
from knn_desktop.engine.evaluation.scores import percent
from knn_desktop.engine.uncertainty.assessment import Assessment
from knn_desktop.options import SETTING_OPTIONS
from knn_desktop.reports.uncertainty import UNLIKE, range_sentence
from knn_desktop.ui.widgets.controls import Choice
from knn_desktop.ui.widgets.labels import OneLine, dim, plain_label
from knn_desktop.ui.widgets.layouts import hbox

LEVELS = (0.5, 0.8, 0.9, 0.95, 0.99)
LATE_MS = 150
"""A range is dimmed once its successor has taken this long."""


class LevelChoice(Choice):
    def __init__(self, document: Document) -> None:
        super().__init__(SETTING_OPTIONS["interval"].label, SETTING_OPTIONS["interval"].tip, width=3)
        self._document = document
        self.chosen.connect(lambda level: document.change_settings("Change range", interval=level))
        document.settings_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        level = self._document.project.settings.interval
        self.offer((each, percent(each), "") for each in sorted({*LEVELS, level}))
        self.show_key(level)


class AssessmentLines(QWidget):
    """The range with its level, and the label `unlike`, which its owner places. Each shows if it applies."""

    def __init__(self, document: Document, source: Derived[Assessment]) -> None:
        super().__init__()
        self._source = source
        self.range, self.level = OneLine(bold=True), LevelChoice(document)
        self.unlike = plain_label(f"⚠ {UNLIKE}", wraps=True)
        hbox(self.level, (self.range, 1), parent=self)
        self._late = QTimer(self, singleShot=True, interval=LATE_MS)
        self._late.timeout.connect(lambda: dim(self, source.is_stale))
        source.changed.connect(self._refresh)
        source.outdated.connect(lambda: None if self._late.isActive() else self._late.start())
        self._refresh()

    def _refresh(self) -> None:
        found = self._source.value
        text = range_sentence(found, with_level=False) if found else ""
        self.range.setText(text or self._source.problem)
        self.setHidden(not self.range.text())
        self.unlike.setHidden(found is None or not found.is_unlike)
        self._late.stop()
        dim(self, False)
