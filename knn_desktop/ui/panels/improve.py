"""The Improve button, which stands beside the score."""

from PySide6.QtWidgets import QToolButton

from knn_desktop.document.document import Document
from knn_desktop.document.edits.improvement import Improvement
from knn_desktop.reports.sentences import no_improvement, score_change
from knn_desktop.ui.widgets.controls import action
from knn_desktop.ui.widgets.labels import describe, plain_tip

ABOUT = "Auto learns which differences between rows matter. One click applies it, and Undo takes it back"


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
            text, tip = "Improving…" if improvement.is_asked else "Improve", f"{ABOUT} (I)"
        elif run.outcome.found_something:
            text = f"Improve: {score_change(run.outcome)}"
            tip = f"Held-out {run.outcome.after.name} now and with Auto, on the same five folds.\n{ABOUT} (I)"
        else:
            text, tip = "Auto does no better", no_improvement(run.outcome)
        self.setText(text)
        describe(self, text, plain_tip(tip))
        if (is_flat := run is not None and not run.outcome.found_something) != self.autoRaise():
            self.setAutoRaise(is_flat)
            self.style().polish(self)  # the style sheet goes by this property
        self.command.setEnabled(improvement.applies)
        self.setVisible(improvement.applies)
