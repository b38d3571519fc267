"""The predictions in detail: confusion matrix, classes and ROC curve, or predicted against actual."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTabWidget

from knn_desktop.engine.evaluation.predictions import Predictions
from knn_desktop.figures import charts, score_tables
from knn_desktop.ui import theme
from knn_desktop.ui.controls import flat_button
from knn_desktop.ui.labels import describe
from knn_desktop.ui.panels.evaluation.chart_view import ChartView
from knn_desktop.ui.panels.evaluation.text_table import TextTable


class Details(QTabWidget):
    cell_chosen = Signal(int, int)
    """The actual and the predicted class."""

    def __init__(self) -> None:
        super().__init__(documentMode=True)
        self._found: Predictions | None = None
        self.confusion = TextTable(
            "Confusion matrix",
            "Rows are actual classes, and columns predicted. Click a count to select its rows",
        )
        self.classes = TextTable(
            "Scores by class",
            "Precision: the share of its predictions that are right. Recall: the share of its rows found",
        )
        self.roc = ChartView("ROC curve", "The two kinds of error, as the vote needed for a class falls")
        self.agreement = ChartView(
            "Predicted against actual", "A row on the dashed line is predicted exactly"
        )
        self.scores = TextTable("Scores", "Over all the rows that were predicted")
        for page, title in (
            (self.confusion, "Confusion"),
            (self.classes, "Classes"),
            (self.roc, "ROC"),
            (self.agreement, "Predicted"),
            (self.scores, "Scores"),
        ):
            self.addTab(page, title)
        describe(self.tabBar(), "Details", "Which view of the predictions to show")
        self.copy = flat_button("Copy", "Copy this table", self._copy)
        self.setCornerWidget(self.copy)
        self.confusion.chosen.connect(self._choose)
        self.currentChanged.connect(self._fill)

    def show_predictions(self, found: Predictions | None) -> None:
        self._found = found
        if found is not None:
            has_classes = bool(found.class_names)
            # Pages appear before others go, so that the first of the new kind becomes current.
            applying = has_classes, has_classes, found.roc is not None, not has_classes
            for place, applies in sorted(enumerate(applying), key=lambda pair: not pair[1]):
                if self.isTabVisible(place) != applies:
                    was_current = self.currentIndex() == place
                    self.setTabVisible(place, applies)
                    if was_current:
                        self.setCurrentWidget(self.confusion if has_classes else self.agreement)
        self._fill()

    def _fill(self) -> None:
        found, page = self._found, self.currentWidget()
        self.copy.setEnabled(found is not None and isinstance(page, TextTable))
        if found is None:
            page.show_rows([()]) if isinstance(page, TextTable) else self._clear_charts()
        elif page is self.confusion and found.class_names:
            self.confusion.show_rows(score_tables.confusion_rows(found), shade=self._shade)
        elif page is self.classes and found.class_names:
            self.classes.show_rows(score_tables.class_rows(found))
        elif page is self.roc and found.roc is not None:
            self.roc.show_chart(charts.roc_chart(found.roc, found.class_names[int(found.truth.max())]))
        elif page is self.agreement:
            self.agreement.show_chart(charts.agreement_chart(found))
        elif page is self.scores:
            self.scores.show_rows(score_tables.summary_rows(found))

    def _clear_charts(self) -> None:
        for view in (self.roc, self.agreement):
            view.show_chart(None)

    def _shade(self, actual: int, column: int) -> QColor | None:
        """As strong as the count's share of its class."""
        if self._found is None or column == 0 or not (count := self._found.confusion[actual, column - 1]):
            return None
        colors, share = theme.current(), count / self._found.confusion[actual].sum()
        return theme.translucent(colors.accent if actual == column - 1 else colors.alarm, 0.12 + 0.3 * share)

    def _choose(self, actual: int, column: int) -> None:
        if self._found is not None and column > 0:
            self.cell_chosen.emit(actual, column - 1)

    def _copy(self) -> None:
        if isinstance(page := self.currentWidget(), TextTable):
            page.copy()
