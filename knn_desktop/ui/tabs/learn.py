"""How to make the model better: a method, its held-out score before and after, and what it found."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QFont, QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QProgressBar, QPushButton, QSplitter, QTreeWidget, QTreeWidgetItem, QWidget

from knn_desktop.document.derived.learning import LEARN, LearningRun
from knn_desktop.document.document import Document
from knn_desktop.document.edits.settings import apply_learning, forget_learning
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.learning.cross_validation import LearningResult
from knn_desktop.engine.learning.methods import METHODS
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.projection import Axes
from knn_desktop.figures.export import Captioned
from knn_desktop.reports.text_tables import held_out_notes, outcome_rows
from knn_desktop.ui.tabs.evaluation.importance import ImportanceView
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.controls import LazyView, check_box, flat_button, seed_box
from knn_desktop.ui.widgets.labels import ANY_SIZE, OneLine, describe, plain_label
from knn_desktop.ui.widgets.layouts import hbox, vbox
from knn_desktop.ui.widgets.table_view import TextTable
from knn_desktop.wording import uncapitalized

HEADINGS = {
    "choices": "Learn the settings",
    "weights": "Learn which attributes count",
    "space": "Learn a new space",
    "rows": "Learn which rows to keep",
}
"""By what the methods under them learn."""


def _filed_under(learns: str) -> list[str]:
    # Best k and Best width have a button beside their setting.
    return [name for name, each in METHODS.items() if each.learns == learns and not name.startswith("best-")]


OFFERED = ["auto", *(line for learns in HEADINGS for line in (learns, *_filed_under(learns)))]
"""The lines of the list: keys of METHODS and of HEADINGS."""
PROGRESS_MS = 50
FOUND = "What the method found"


class LearnedSummary(LazyView):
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
        document.analysis.fit_changed.connect(self.follow)

    def _choose_axes(self, learned: bool) -> None:
        x, y = self._document.data.attributes
        self._document.show(axes=Axes() if learned else Axes(x.name, y.name))

    def refresh(self) -> None:
        fitted, settings = self._document.analysis.fitted, self._document.project.settings
        if fitted is None:
            return
        model = fitted.projection.model
        self.words.setText(_words(settings, model))
        self.forget.setEnabled(settings.has_seen_targets)
        # With more attributes the learned space is the only view.
        self.show_space.setVisible(model.settings.has_learned_space and len(model.data.attributes) == 2)
        self.show_space.setChecked(fitted.projection.axes.are_components)


def _words(settings: Settings, model: Predictor) -> str:
    if reason := settings.why_set_aside(model.data):
        return reason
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


class MethodList(QTreeWidget):
    """Auto, and then the other methods under what they learn, each with its sentence."""

    def __init__(self) -> None:
        super().__init__(columnCount=2)
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        describe(self, "Method", "A way to learn from the targets, with its held-out score once it has run")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAllColumnsShowFocus(True)
        self._lines = {key: QTreeWidgetItem(self) for key in OFFERED}
        bold = QFont()
        bold.setBold(True)
        for key, line in self._lines.items():
            if key in HEADINGS:
                line.setText(0, HEADINGS[key])
                line.setFlags(Qt.ItemFlag.NoItemFlags)
                line.setFirstColumnSpanned(True)
            else:
                line.setText(1, METHODS[key].about)
                for column in range(2):
                    line.setToolTip(column, METHODS[key].about)
            if key in HEADINGS or key == "auto":
                line.setFont(0, bold)
        self.setCurrentItem(self._lines["auto"])

    @property
    def method(self) -> str:
        return OFFERED[self.currentIndex().row()]

    def show_methods(self, data: Dataset, scores: dict[str, str]) -> None:
        """Lists the methods that suit the table, with the scores of those that have run."""
        for key, line in self._lines.items():
            names = _filed_under(key) if key in HEADINGS else [key]
            line.setHidden(data.has_values and not any(METHODS[name].suits(data) for name in names))
            if key in METHODS:
                line.setText(0, " · ".join(filter(None, [METHODS[key].label, scores.get(key)])))
            else:
                line.setForeground(0, QColor(theme.current().accent))
            metrics = self.fontMetrics()
            line.setSizeHint(0, QSize(metrics.horizontalAdvance(f"{line.text(0)}    "), metrics.height() + 4))
        if self._lines[self.method].isHidden():
            self.setCurrentItem(self._lines["auto"])
        self._fit_sentences()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_sentences()

    def _fit_sentences(self) -> None:
        """Hides the sentences where they would be cut short. The tab shows the chosen method's anyway."""
        sentences = (line.text(1) for line in self._lines.values() if not line.isHidden())
        needed = self.sizeHintForColumn(0) + max(map(self.fontMetrics().horizontalAdvance, sentences))
        self.setColumnHidden(1, needed > self.viewport().width())
        self.resizeColumnToContents(0)


class LearnTab(LazyView):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._learning = document, document.learning
        self.methods = MethodList()
        self.about, self.seed = plain_label(wraps=True), seed_box()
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
        self.bars, right, sides = ImportanceView(), QWidget(), QSplitter(childrenCollapsible=False)
        found = hbox((self.result, 100), (self.table, 100), (self.bars, 100), (None, 0))
        vbox(self.about, buttons, (found, 1), self.in_force, parent=right, margins=(6, 2, 0, 0), spacing=4)
        sides.addWidget(self.methods)
        sides.addWidget(right)
        sides.setSizes([520, 480])
        vbox(sides, parent=self, margins=(0, 2, 0, 0))

        self._timer = QTimer(self, interval=PROGRESS_MS)
        self._timer.timeout.connect(self._show_progress)
        self.methods.currentItemChanged.connect(self.follow)
        self.methods.itemDoubleClicked.connect(self._run_or_cancel)
        self.run.clicked.connect(self._run_or_cancel)
        self.apply.clicked.connect(lambda: self._apply(None))
        self.table.chosen.connect(self._apply_trial)
        document.jobs.changed.connect(self._show_progress)
        for signal in (document.data_changed, document.settings_changed, self._learning.changed):
            signal.connect(self.follow)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.FontChange, QEvent.Type.PaletteChange) and self.layout():
            self.follow()

    def pictures(self) -> dict[str, Captioned]:
        """Returns the chart of what mattered to Auto, if it is on show, for export."""
        run = self._learning.runs.get("auto")
        return (
            self.bars.captioned(run.outcome.settings.describe(run.data))
            if run and self.bars.isVisible()
            else {}
        )

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._show_progress()

    def hideEvent(self, event: QHideEvent) -> None:
        self._learning.stand_by(False)

    def _run_or_cancel(self) -> None:
        if self._document.jobs.progress_of(LEARN) is None:
            self._learning.run(self.methods.method, int(self.seed.value()))
        else:
            self._document.jobs.cancel(LEARN)

    def _apply(self, trial: int | None) -> None:
        if self.apply.hasFocus():  # it is about to be disabled
            self.methods.setFocus()
        if run := self._learning.runs.get(self.methods.method):
            apply_learning(self._document, run, trial)

    def _apply_trial(self, row: int) -> None:
        if self.methods.method == "tune":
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

    def refresh(self) -> None:
        data, settings = self._document.data, self._document.project.settings
        runs = self._learning.runs
        scores = {
            name: run.outcome.after.spell(run.outcome.after.value, 0)
            for name, run in runs.items()
            if run.data is data and _scored_alike(run.start, settings)
        }
        self.methods.show_methods(data, scores)
        method = METHODS[self.methods.method]
        self.about.setText(f"{method.label}: {uncapitalized(method.about)}.")
        self._show_finding(runs.get(self.methods.method))

    def _show_finding(self, run: LearningRun | None) -> None:
        holds = run is not None and self._learning.holds(run)
        importance = run.outcome.importance if run else {}
        self.bars.show_importance((importance, run.outcome.after) if run and importance else None)
        self.bars.setVisible(bool(importance))
        self.table.setVisible(run is not None and not importance)
        self.table.setEnabled(holds)
        self.copy.setEnabled(holds)
        beside_table = self.fontMetrics().horizontalAdvance("Before:  00.0% (00.0% to 100.0%)")
        self.result.setMaximumWidth(beside_table if run else ANY_SIZE)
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
    return all(
        getattr(one, n) == getattr(other, n) for n in ("balance", "copies_together", "score", "positive")
    )


def _remarks(outcome: LearningResult) -> list[str]:
    caveat = ["The table's scores flatter, since each is the best over k."] if outcome.trials else []
    return [*held_out_notes(outcome), *caveat, *outcome.notes]


def _scores(outcome: LearningResult) -> list[str]:
    before, after = outcome.before, outcome.after
    return [
        f"Held-out {after.name}, 95% interval",
        f"Before:  {before.full_text}",
        f"After:  {after.full_text}",
        f"Baseline:  {after.spell(after.baseline)}",
    ]
