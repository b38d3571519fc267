"""How to make the model better: a method, its held-out score before and after, and what it found."""

from dataclasses import replace

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QListWidget, QProgressBar, QPushButton, QWidget

from knn_desktop.document.derived.learning import LEARN, LearningRun
from knn_desktop.document.document import Document
from knn_desktop.document.edits.settings import apply_learning, forget_learning
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.learning.cross_validation import LearningResult
from knn_desktop.engine.learning.methods import METHODS
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.projection import Axes
from knn_desktop.reports.text_tables import held_out_notes, outcome_rows
from knn_desktop.ui.widgets.controls import check_box, flat_button, seed_box
from knn_desktop.ui.widgets.labels import OneLine, describe, plain_label
from knn_desktop.ui.widgets.layouts import hbox, vbox
from knn_desktop.ui.widgets.table_view import TextTable

OFFERED = [name for name in METHODS if not name.startswith(("best-", "threshold"))]
"""The others have a button beside their setting."""
PROGRESS_MS = 50
FOUND = "What the method found"


class LearnedSummary(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.words = OneLine()
        self.show_space = check_box(
            "Show the learned space", "Draw the rows where the learned space puts them", self._choose_axes
        )
        self.forget = flat_button("Forget", "Go back to the settings from before any learning")
        hbox((self.words, 1), self.show_space, self.forget, parent=self)
        self.forget.clicked.connect(lambda: forget_learning(document))
        document.analysis.fit_changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _choose_axes(self, learned: bool) -> None:
        x, y = self._document.data.attributes
        self._document.show(axes=Axes() if learned else Axes(x.name, y.name))

    def _refresh(self) -> None:
        fitted, settings = self._document.analysis.fitted, self._document.project.settings
        if fitted is None or not self.isVisible():
            return
        model = fitted.projection.model
        self.words.setText(_words(settings, model))
        self.forget.setEnabled(settings.has_seen_targets)
        # With more attributes the learned space is the only view.
        self.show_space.setVisible(model.settings.has_learned_space and len(model.data.attributes) == 2)
        self.show_space.setChecked(fitted.projection.axes.are_components)


def _words(settings: Settings, model: Predictor) -> str:
    if settings.has_learned_space and not model.settings.has_learned_space:
        return "The learned space is set aside: the attributes, weights or target have changed."
    labels = []
    while settings.lesson and settings.has_seen_targets:
        earlier = settings.with_learned(settings.lesson.before)
        if replace(earlier, lesson=None) != replace(settings, lesson=None):
            labels.append(METHODS[settings.lesson.method].label)
        settings = earlier
    kept = (
        f" · {len(model.voting_rows):,} of {len(model.data.labeled):,} rows vote"
        if model.settings.dropped
        else ""
    )
    return f"In the model: {', '.join(reversed(labels))}{kept}" if labels else ""


class LearnTab(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._learning = document, document.learning
        self.methods = QListWidget()
        describe(
            self.methods, "Method", "A way to learn from the targets, with its held-out score once it has run"
        )
        self.methods.addItems([METHODS[name].label for name in OFFERED])
        self.methods.setCurrentRow(0)
        self.methods.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.about, self.seed = OneLine(muted=True), seed_box()
        self.run, self.apply = QPushButton("Learn"), QPushButton("Apply")
        describe(self.run, "Learn", "Run the method, and score it on rows that it has not seen")
        describe(self.apply, "Apply", "Make the result part of the model; Undo takes it back")
        self.progress = QProgressBar(textVisible=False)
        self.progress.setMaximumHeight(10)
        self.progress.setAccessibleName("Progress")
        self.result = plain_label(wraps=True)
        self.result.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.result.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.table = TextTable("What was learned", FOUND)
        self.table.setSelectionBehavior(TextTable.SelectionBehavior.SelectRows)
        self.copy = flat_button("Copy", "Copy this table", self.table.copy)
        self.in_force = LearnedSummary(document)
        buttons = hbox(self.run, self.apply, self.seed, (self.progress, 100), (None, 1), self.copy)
        right = vbox(self.about, buttons, (hbox((self.result, 1), (self.table, 1)), 1), self.in_force)
        hbox(self.methods, (right, 1), parent=self, margins=(0, 2, 0, 0))
        self._fit_to_font()

        self._timer = QTimer(self, interval=PROGRESS_MS)
        self._timer.timeout.connect(self._show_progress)
        self.methods.currentRowChanged.connect(self._refresh)
        self.methods.itemDoubleClicked.connect(self._run_or_cancel)
        self.run.clicked.connect(self._run_or_cancel)
        self.apply.clicked.connect(lambda: self._apply(None))
        self.table.chosen.connect(self._apply_trial)
        document.jobs.changed.connect(self._show_progress)
        for signal in (document.data_changed, document.settings_changed, self._learning.changed):
            signal.connect(self._refresh)

    def _fit_to_font(self) -> None:
        width_of = self.fontMetrics().horizontalAdvance
        self.methods.setFixedWidth(max(width_of(f"{METHODS[name].label} · 100%") for name in OFFERED) + 28)
        self.result.setMaximumWidth(width_of("Before:  00.0% (00.0% to 100.0%)"))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._fit_to_font()

    @property
    def _method(self) -> str:
        return OFFERED[self.methods.currentRow()]

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()
        self._show_progress()

    def hideEvent(self, event: QHideEvent) -> None:
        self._learning.stand_by(False)

    def _run_or_cancel(self) -> None:
        if self._document.jobs.progress_of(LEARN) is None:
            self._learning.run(self._method, int(self.seed.value()))
        else:
            self._document.jobs.cancel(LEARN)

    def _apply(self, trial: int | None) -> None:
        if self.apply.hasFocus():  # it is about to be disabled
            self.methods.setFocus()
        if run := self._learning.runs.get(self._method):
            apply_learning(self._document, run, trial)

    def _apply_trial(self, row: int) -> None:
        if self._method == "tune":
            self._apply(row)

    def _show_progress(self) -> None:
        fraction = self._document.jobs.progress_of(LEARN)
        if fraction is None and self.isVisible():
            self._learning.stand_by(True)
        self.run.setText("Learn" if fraction is None else "Cancel")
        self.progress.setVisible(fraction is not None)
        self.progress.setValue(round(100 * (fraction or 0)))
        if fraction is not None and self.isVisible():
            self._timer.start()
        else:
            self._timer.stop()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        data, settings = self._document.data, self._document.project.settings
        runs = self._learning.runs
        for index, name in enumerate(OFFERED):
            method, found = METHODS[name], runs.get(name)
            is_comparable = found and found.data is data and _scored_alike(found.start, settings)
            score = f" · {found.outcome.after.text.removeprefix('RMSE ')}" if found and is_comparable else ""
            self.methods.item(index).setText(method.label + score)
            self.methods.item(index).setToolTip(method.about)
            self.methods.item(index).setHidden(data.has_values and not method.suits(data))
        if self.methods.currentItem().isHidden():
            self.methods.setCurrentRow(0)
        self.about.setText(METHODS[self._method].about)
        self._show_finding(runs.get(self._method))

    def _show_finding(self, run: LearningRun | None) -> None:
        holds = run is not None and self._learning.holds(run)
        self.table.setEnabled(holds)
        self.copy.setEnabled(holds)
        if run is None:
            self.apply.setEnabled(False)
            self.result.setText(
                "Learn scores the method on rows that it has not seen. Nothing changes until you apply it."
            )
            self.table.show_rows([()])
            return
        outcome = run.outcome
        is_applied = outcome.settings == self._document.project.settings
        self.apply.setEnabled(holds and outcome.found_something and not is_applied)
        stale = () if holds else ("The table or the settings have changed since. Learn again.",)
        self.result.setText("\n".join([*_scores(outcome), "", *(stale or _remarks(outcome))]))
        self.table.setToolTip("Click a row to apply it" if outcome.trials else FOUND)
        if outcome.trials:
            self.table.show_rows(outcome_rows(outcome), names=3, widest=12)
        else:
            self.table.show_rows(outcome_rows(outcome), widest=30)


def _scored_alike(one: Settings, other: Settings) -> bool:
    return (one.balance, one.copies_together) == (other.balance, other.copies_together)


def _remarks(outcome: LearningResult) -> list[str]:
    caveat = ["The table's scores flatter, since each is the best over k."] if outcome.trials else []
    return [*held_out_notes(outcome), *caveat, *outcome.notes]


def _scores(outcome: LearningResult) -> list[str]:
    before, after = outcome.before, outcome.after
    return [
        f"Held-out {after.name}, 95% interval",
        f"Before:  {before.full_text}",
        f"After:  {after.full_text}",
    ]
