"""Rows, the score with Improve beside it, the pointer's position, and the progress of long jobs."""

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar, QToolButton

from knn_desktop.document.document import Document
from knn_desktop.document.edits.improvement import Improvement
from knn_desktop.reports.sentences import no_improvement, score_change
from knn_desktop.ui.widgets.controls import action, flat_button, small_button
from knn_desktop.ui.widgets.labels import OneLine, describe, dim, plain_tip
from knn_desktop.wording import counted

PROGRESS_MS = 250
"""A job that ends sooner never shows."""
AUTO_TIP = (
    "Auto learns which differences between rows matter. One click applies it, and Undo takes it back (I)"
)


class ImproveButton(QToolButton):
    """It shows only while there is a score to improve. `command` is its entry for a menu."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.improvement = Improvement(document, self)
        self.command = action(self, "I&mprove with Auto", self.improvement.improve, "I")
        self.clicked.connect(self.command.trigger)
        self.improvement.changed.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        improvement, run = self.improvement, self.improvement.run
        if run is None:
            text, tip = "Improving…" if improvement.is_asked else "Improve", AUTO_TIP
        elif run.outcome.found_something:
            text = f"Improve: {score_change(run.outcome)}"
            tip = f"Held-out {run.outcome.after.name} now and with Auto, on the same five folds.\n{AUTO_TIP}"
        else:
            text, tip = "Auto does no better", no_improvement(run.outcome)
        self.setText(text)
        describe(self, text, plain_tip(tip))
        if (is_flat := run is not None and not run.outcome.found_something) != self.autoRaise():
            self.setAutoRaise(is_flat)
            self.style().polish(self)  # the style sheet goes by this property
        self.command.setEnabled(improvement.applies)
        self.setVisible(improvement.applies)


class StatusBar(QStatusBar):
    def __init__(self, document: Document) -> None:
        super().__init__(sizeGripEnabled=False)
        self._document = document
        self.summary = OneLine()
        self.position = OneLine(muted=True, align=Qt.AlignmentFlag.AlignRight)
        self.job_title = OneLine(align=Qt.AlignmentFlag.AlignRight)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedSize(90, 10)
        self.progress.setAccessibleName("Progress")
        self.cancel = flat_button("Cancel", "Stop this job", self._cancel)
        self.setContentsMargins(8, 0, 8, 0)
        self.setMinimumHeight(self.cancel.sizeHint().height() + 6)
        self.honest = small_button(
            "Honest score", "Learn again in five folds, and score each on rows that it has not seen"
        )
        self.improve = ImproveButton(document)
        # The words at the right get only what the score leaves, so that a job moves no button.
        for part, stretch in ((self.summary, 1000), (self.honest, 0), (self.improve, 0), (self.position, 1)):
            self.addWidget(part, stretch)
        for widget, stretch in ((self.job_title, 1), (self.progress, 0), (self.cancel, 0)):
            self.addPermanentWidget(widget, stretch)
            widget.hide()
        self._timer = QTimer(self, interval=PROGRESS_MS)
        self._timer.timeout.connect(self._show_progress)
        self.honest.clicked.connect(document.learning.score_honestly)
        document.opened.connect(lambda: self.position.setText(""))
        document.jobs.changed.connect(self._follow_jobs)
        document.data_changed.connect(self._summarize)
        document.analysis.scores_changed.connect(self._summarize)
        document.learning.changed.connect(self._summarize)
        document.analysis.fit_changed.connect(self._summarize)
        document.changed.connect(self._dim)
        self._summarize()

    def _summarize(self) -> None:
        rows, scores = len(self._document.data), self._document.analysis.scores
        fitted = self._document.analysis.fitted
        undrawn = int((~fitted.projection.is_drawn).sum()) if fitted else 0
        size = counted(rows, "row") + (f", {undrawn:,} not drawn" if undrawn else "")
        parts = [size, scores.plain if scores else ""]
        is_optimistic = scores is not None and scores.whole.optimistic
        honest = self._document.learning.honest if is_optimistic else None
        self.honest.setVisible(is_optimistic and honest is None)
        if honest:
            # A few groups leave much to the luck of the folds.
            low, high = (honest.spell(edge, 0) for edge in honest.interval)
            interval = f" ({low} to {high})" if honest.group else ""
            parts.insert(1, f"honest, on {honest.held_out_rows}: {honest.text}{interval}")
        self.summary.setText(" · ".join(filter(None, parts)))
        self._keep_button_beside_score()
        self._dim()

    def _dim(self) -> None:
        dim(self.summary, self._document.analysis.scores_are_stale)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            QTimer.singleShot(0, self, self._keep_button_beside_score)

    def _keep_button_beside_score(self) -> None:
        needed = self.summary.fontMetrics().horizontalAdvance(self.summary.text()) + 6
        self.summary.setMaximumWidth(needed)

    def _follow_jobs(self) -> None:
        job = self._document.jobs.shown
        if job is None:
            self._timer.stop()
            self._show_progress()
        elif not self._timer.isActive():
            self._timer.start()

    def _show_progress(self) -> None:
        job = self._document.jobs.shown
        for widget in (self.job_title, self.progress, self.cancel):
            widget.setVisible(job is not None)
        self.position.setVisible(job is None)
        if job is not None:
            self.job_title.setText(f"{job.title}…")
            self.progress.setValue(round(100 * job.fraction))

    def _cancel(self) -> None:
        if job := self._document.jobs.shown:
            self._document.jobs.cancel(job.key)
