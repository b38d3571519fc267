"""The kinds of page in the Evaluation tab, and the pane that shows those that apply."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTabWidget, QWidget

from knn_desktop.document.derived.evaluation import Evaluation
from knn_desktop.document.derived.value import Derived
from knn_desktop.document.document import Document
from knn_desktop.engine.evaluation.predictions import Predictions
from knn_desktop.engine.evaluation.schemes import scheme_in_force
from knn_desktop.engine.predictor import Predictor
from knn_desktop.figures.captions import copies_remark, scored_rows
from knn_desktop.figures.charts import Chart
from knn_desktop.figures.export import Captioned
from knn_desktop.reports import text_tables
from knn_desktop.ui.widgets.chart_view import ChartView
from knn_desktop.ui.widgets.controls import LazyView, flat_button
from knn_desktop.ui.widgets.labels import describe, dim, heading, plain_label
from knn_desktop.ui.widgets.layouts import vbox
from knn_desktop.ui.widgets.table_view import TextTable

Value = TypeVar("Value")
CANCELED = "Canceled. Open this page again to resume."


def has_classes(found: Predictions) -> bool:
    return bool(found.class_names)


def has_values(found: Predictions) -> bool:
    return not found.class_names


def is_own(found: Predictions) -> bool:
    """Whether the rows are the table's, and not a second file's."""
    return not found.are_queries


class Page(LazyView):
    """One view of the evaluation."""

    title: str
    tip: str
    corner: QWidget | None = None
    """A small control that stands beside the pane's titles while the page is shown."""

    def __init__(self, document: Document, evaluation: Evaluation) -> None:
        super().__init__()
        self.document, self.evaluation = document, evaluation
        evaluation.predictions_changed.connect(self.follow)
        self.build()

    def build(self) -> None:
        """Makes the page's widgets, and connects them."""

    @staticmethod
    def applies(found: Predictions) -> bool:
        return True

    @property
    def found(self) -> Predictions | None:
        """The held-out predictions, if there are any and the page applies to them."""
        found = self.evaluation.predictions
        return found if found is not None and self.applies(found) else None

    @property
    def is_stale(self) -> bool:
        return self.evaluation.predictions_are_stale

    def plots(self) -> dict[str, Captioned]:
        """Returns its plots by name, for export, whether or not it is visible."""
        return {}

    def captioned(self, plot: Chart | Predictions) -> Captioned:
        """Returns a plot of the predictions, with how they were made."""
        found, model = self.found, self.document.analysis.model
        assert found is not None and model is not None
        score, scheme = found.score, scheme_in_force(model, self.evaluation.scheme)
        by_group = f" by {score.group}" if score.group else ""
        how = score.scheme_name if scheme.split is None or score.by_time else scheme.label.lower() + by_group
        facts = [
            "second file" if found.are_queries else how,
            scored_rows(score) if found.sampled else "",
            copies_remark(score),
            model.settings.describe(model.data),
        ]
        return Captioned(plot, "; ".join(filter(None, facts)), score.caveat)


class TablePage(Page):
    rows: Callable[[Predictions], text_tables.Rows]

    def build(self) -> None:
        self.table = TextTable(self.title, self.tip)
        self.corner = flat_button("Copy", "Copy this table", self.table.copy)
        vbox(self.table, parent=self)

    def refresh(self) -> None:
        self.table.show_rows(self.rows(self.found) if self.found else [()], shade=self.shade)

    def shade(self, row: int, column: int) -> QColor | None:
        """Returns a cell's background, if it has one."""
        return None


class ChartPage(Page):
    name: str
    """The plot's, for export."""
    chart: Callable[[Predictions], Chart]

    def build(self) -> None:
        self.view = ChartView(self.name, self.tip)
        vbox(self.view, parent=self)

    def refresh(self) -> None:
        self.view.show_chart(self.chart(self.found) if self.found else None)

    def plots(self) -> dict[str, Captioned]:
        return {self.name: self.captioned(self.chart(self.found))} if self.found else {}


class JobPage(Page, Generic[Value]):
    """A page with a `result` of its own, which is not worked out until the page is shown."""

    def __init__(self, document: Document, evaluation: Evaluation) -> None:
        super().__init__(document, evaluation)
        key = self.title.lower()
        self.result = Derived[Value](document.jobs, key, self.show_result, view=self, if_canceled=CANCELED)
        document.analysis.fit_changed.connect(self.follow)
        document.opened.connect(self.result.clear)
        document.opened.connect(self.follow)

    def request(self, model: Predictor) -> None:
        raise NotImplementedError

    def show_result(self) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        if (model := self.document.analysis.model) is None:
            self.result.clear(self.document.analysis.problem)
        else:
            self.request(model)
            self.show_result()


class VerdictPage(JobPage[Value]):
    """A sentence, the table behind it, and a note on how that was made."""

    def lay_out(self, table: TextTable) -> None:
        self.verdict, self.table, self.note = heading(), table, plain_label(muted=True, wraps=True)
        self.verdict.setWordWrap(True)
        vbox(self.verdict, (self.table, 1), self.note, parent=self, margins=(0, 4, 0, 0), spacing=4)

    def show_verdict(self, verdict: str, rows: text_tables.Rows | None = None, note: str = "") -> None:
        self.verdict.setText(verdict)
        self.note.setText(note)
        self.table.show_rows(rows or [()])


class Pane(QTabWidget):
    """Shows one page, under the titles of all that apply."""

    def __init__(self, name: str, tip: str, pages: Sequence[Page]) -> None:
        super().__init__(documentMode=True)
        self.pages = pages
        describe(self.tabBar(), name, tip)
        for page in pages:
            self.setTabToolTip(self.addTab(page, page.title), page.tip)
            if page.corner is not None:
                page.corner.setParent(self)
                page.corner.hide()
        self.currentChanged.connect(self._follow_page)
        self._follow_page()

    @property
    def page(self) -> Page:
        return self.pages[self.currentIndex()]

    def offer(self, found: Predictions) -> None:
        """Lists the pages that apply to these predictions. If the current one does not, the first opens."""
        current, applying = self.page, [page for page in self.pages if page.applies(found)]
        if applying == [page for index, page in enumerate(self.pages) if self.isTabVisible(index)]:
            return
        with QSignalBlocker(self):
            for index, page in enumerate(self.pages):
                self.setTabVisible(index, page in applying)
            self.setCurrentWidget(current if current in applying else applying[0])
        self._follow_page()

    def dim_if_stale(self) -> None:
        dim(self, self.page.is_stale)

    def _follow_page(self) -> None:
        self.setCornerWidget(self.page.corner)  # type: ignore[arg-type]
        if self.page.corner is not None:
            self.page.corner.show()
        self.dim_if_stale()
