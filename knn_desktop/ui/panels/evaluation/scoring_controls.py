"""The two buttons that reach outside the tabs: Best, beside a setting, and the honest score."""

from PySide6.QtWidgets import QToolButton

from knn_desktop.document.document import Document
from knn_desktop.ui.controls import flat_button


def best_button(document: Document, setting: str) -> QToolButton:
    button = flat_button("Best", f"Choose the {setting} with the best leave-one-out score")
    button.setAutoRaise(False)
    button.clicked.connect(lambda: document.learning.choose_best(setting))
    return button


def honest_button(document: Document) -> QToolButton:
    """Shows only while the score is optimistic and the honest one is not known."""
    button = flat_button(
        "Honest score", "Learn again in five folds, and score each on rows that it has not seen"
    )
    button.setAutoRaise(False)

    def refresh() -> None:
        scores = document.analysis.scores
        button.setVisible(scores is not None and scores.whole.optimistic and document.learning.honest is None)

    button.clicked.connect(document.learning.score_honestly)
    document.analysis.scores_changed.connect(refresh)
    document.learning.changed.connect(refresh)
    return button
