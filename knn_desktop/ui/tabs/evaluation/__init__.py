"""How good the model is: a pane of curves beside a pane of results, or above it where the tab is tall."""

from PySide6.QtCore import QEvent, QSize
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from knn_desktop.document.derived.evaluation import Evaluation
from knn_desktop.document.document import Document
from knn_desktop.engine.evaluation.predictions import Predictions
from knn_desktop.engine.evaluation.scores import spell_score
from knn_desktop.figures.captions import copies_remark, scored_rows
from knn_desktop.ui.tabs.evaluation.importance import ImportancePage
from knn_desktop.ui.tabs.evaluation.pages import Page, Pane
from knn_desktop.ui.tabs.evaluation.results import (
    AgreementPage,
    ClassesPage,
    ConfusionPage,
    RangesPage,
    RivalsPage,
    ScoresPage,
)
from knn_desktop.ui.tabs.evaluation.score_curve import CurvePage
from knn_desktop.ui.tabs.evaluation.scoring_controls import SchemeControls, ScoreChoices
from knn_desktop.ui.tabs.evaluation.threshold import CalibrationPage, ThresholdPage, has_both_kinds
from knn_desktop.ui.widgets.labels import OneLine, dim
from knn_desktop.ui.widgets.layouts import hbox, vbox

CURVES = (CurvePage, ThresholdPage, CalibrationPage, ImportancePage)
RESULTS = (ConfusionPage, ClassesPage, AgreementPage, RangesPage, ScoresPage, RivalsPage)
SIDE_BY_SIDE = 1.6
"""From this ratio of width to height, the panes stand side by side."""
SUMMARY_LETTERS = 95
GAP = 6
Direction = QBoxLayout.Direction


class EvaluationTab(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.evaluation = evaluation = Evaluation(document.analysis, self)
        self.schemes = SchemeControls(document, evaluation)
        self.scheme, self.seed = self.schemes.scheme, self.schemes.seed
        self.choices, self.summary = ScoreChoices(document), OneLine()
        self.curves = Pane("Curves", "Which curve to show", [page(document, evaluation) for page in CURVES])
        self.results = Pane(
            "Results", "Which result to show", [page(document, evaluation) for page in RESULTS]
        )
        self.pages = {page.title: page for page in (*self.curves.pages, *self.results.pages)}
        self._score_line = hbox(self.choices, None)
        self._controls = hbox(hbox(self.schemes), self._score_line)
        self._summary_line = hbox((self.summary, 1), self.choices.positive_line)
        self._summary_line.addStrut(self.choices.positive.sizeHint().height())
        self._top = hbox(self._controls, (self._summary_line, 1))
        self._panes = hbox((self.curves, 2), (self.results, 2))
        vbox(self._top, (self._panes, 1), parent=self, margins=(0, 2, 0, 0), spacing=4)

        for signal in (self.scheme.chosen, self.seed.valueChanged):
            signal.connect(self._dim)
        evaluation.predictions_changed.connect(self._show_predictions)
        self.curves.currentChanged.connect(self._follow_page)
        for signal in (evaluation.curve_changed, document.changed, document.analysis.fit_changed):
            signal.connect(self._dim)

    def open(self, title: str) -> Page:
        """Shows a page, and returns it."""
        page = self.pages[title]
        (self.curves if page in self.curves.pages else self.results).setCurrentWidget(page)
        return page

    def showEvent(self, event: QShowEvent) -> None:
        self._show_predictions()

    def minimumSizeHint(self) -> QSize:
        """As narrow as it is with everything stacked, and as low as with the panes side by side."""
        parts = self.schemes, self.choices, self.curves, self.results
        panes = max(pane.minimumSizeHint().height() for pane in (self.curves, self.results))
        width = max(part.minimumSizeHint().width() for part in parts)
        return QSize(width, self._top.minimumSize().height() + panes + GAP)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._arrange()
        return super().event(event)

    def _arrange(self) -> None:
        """Stacks the panes if the tab is tall, and the controls and the summary if they lack room."""
        width = self.width()
        controls = self.schemes.sizeHint().width() + self.choices.sizeHint().width() + GAP
        panes = self.curves.minimumSizeHint().width() + self.results.minimumSizeHint().width() + GAP
        is_wide = width >= max(SIDE_BY_SIDE * self.height(), panes)
        has_summary_beside = width >= controls + SUMMARY_LETTERS * self.fontMetrics().averageCharWidth()
        for box, is_row in (
            (self._controls, width >= controls),
            (self._top, has_summary_beside),
            (self._panes, is_wide),
        ):
            box.setDirection(Direction.LeftToRight if is_row else Direction.TopToBottom)
        # The positive class joins a line that is there anyway, so that nothing moves when it appears.
        line = self._summary_line if width >= controls else self._score_line
        positive = self.choices.positive_line
        if line.indexOf(positive) < 0:
            line.insertWidget(1, positive)
        self._top.setStretch(1, int(has_summary_beside))
        self._panes.setStretch(0, 2 if is_wide else 4)

    def pictures(self) -> dict[str, object]:
        """Returns the plots by name, for export: first those on show, and of them the one with the focus."""
        if self._document.analysis.fitted is None:
            return {}
        shown = [self.curves.page, self.results.page]
        if self.results.isAncestorOf(self.window().focusWidget() or self):
            shown.reverse()
        pages = dict.fromkeys([*shown, *self.pages.values()])
        return {name: plot for page in pages if not page.is_stale for name, plot in page.plots().items()}

    def _show_predictions(self) -> None:
        found = self.evaluation.predictions
        self.summary.setText(
            self.evaluation.problem if found is None else _summary(found, len(self._document.data))
        )
        if found is not None:
            self.curves.offer(found)
            self.results.offer(found)
        self._follow_page()
        self._dim()

    def _follow_page(self) -> None:
        self.choices.ask_for_positive(self.curves.page.applies is has_both_kinds)

    def _dim(self) -> None:
        if self.isVisible():
            dim(self.summary, self.evaluation.predictions_are_stale)
            self.curves.dim_if_stale()
            self.results.dim_if_stale()


def _summary(found: Predictions, table_rows: int) -> str:
    score = found.score
    parts = [f"{score.measure.label} {score.full_text}", f"baseline {score.spell(score.baseline)}"]
    if score.optimistic:
        parts.append(f"{score.caveat}; choose folds for an honest score")
    elif score.is_accuracy:
        other = score.as_balanced(not score.is_balanced)
        parts.append(f"{'balanced' if other.is_balanced else 'plain'} {spell_score(other.value, True)}")
    elif not found.class_names:
        parts.append(f"R² {spell_score(found.r2, False)}")
    # The status bar has the number of all the rows.
    is_part = score.sampled or found.are_queries or score.rows != table_rows
    return " · ".join(filter(None, [*parts, scored_rows(score) if is_part else "", copies_remark(score)]))
