"""Setting the window up as a lesson's page asks, and reading such a page off the window."""

from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QBoxLayout, QFormLayout, QWidget

from knn_desktop.document.document import Document
from knn_desktop.document.edits.columns import set_weight
from knn_desktop.engine.evaluation.schemes import SCHEMES
from knn_desktop.examples.lesson import LessonPage, check_choice
from knn_desktop.ui.canvas.gestures import TOOLS
from knn_desktop.ui.panels.step_bar import open_run
from knn_desktop.ui.tabs.drawer import Drawer
from knn_desktop.ui.tabs.evaluation import EvaluationTab
from knn_desktop.ui.teaching.experiments_tab import ExperimentsTab
from knn_desktop.ui.widgets.controls import LazyView, NumberSlider
from knn_desktop.ui.widgets.labels import plain_label
from knn_desktop.ui.widgets.layouts import on_paper, vbox
from knn_desktop.ui.widgets.table_view import TextTable

MOST_SLIDERS = 6
WEIGHT_STOPS = (0, *(float(f"{weight:.2g}") for weight in np.geomspace(0.01, 100, 41)))
MOST_LISTED, MOST_IN_VIEW, MOST_COLUMNS = 100, 12, 30
MOST_SELECTED = 10_000


class WeightSliders(LazyView):
    """A slider for the weight of each of the first attributes."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._form = document, QFormLayout(on_paper(self), verticalSpacing=2)
        self._form.setContentsMargins(12, 2, 10, 4)
        self._labels = [plain_label() for _ in range(MOST_SLIDERS)]
        tip = "How much the attribute counts in a distance; 0 leaves it out"
        self.sliders = [NumberSlider(document, "weight", tip, 0, 1e9, 4) for _ in self._labels]
        for index, (label, slider) in enumerate(zip(self._labels, self.sliders, strict=True)):
            self._form.addRow(label, slider)
            slider.changed.connect(partial(self._change, index))
        for signal in (document.data_changed, document.settings_changed):
            signal.connect(self.follow)

    def _change(self, index: int, weight: float) -> None:
        with self._document.refusals():
            set_weight(self._document, self._document.data.attributes[index].name, weight)
        self.follow()

    def refresh(self) -> None:
        weights = list(self._document.project.settings.weights_by_name(self._document.data).items())
        for index, (label, slider) in enumerate(zip(self._labels, self.sliders, strict=True)):
            self._form.setRowVisible(index, index < len(weights))
            if index < len(weights):
                label.setText(f"Weight of {weights[index][0]}")
                slider.show_value(weights[index][1], WEIGHT_STOPS)


class RowList(LazyView):
    """The table's first rows, for a page whose data no scatter plot can show."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.table = TextTable("Rows", "The table's rows; edit them in the Table tab")
        vbox(self.table, parent=self, margins=(8, 4, 8, 4))
        document.data_changed.connect(self.follow)
        self.table.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FontChange:
            QTimer.singleShot(0, self, self.follow)  # once the table's heading has the new font too
        return False

    def refresh(self) -> None:
        columns = [each.take(slice(MOST_LISTED)) for each in self._document.data.columns[:MOST_COLUMNS]]
        rows = list(zip(*(column.texts() for column in columns), strict=True))
        self.table.show_rows([tuple(column.name for column in columns), *rows], names=len(columns))
        line = self.table.fontMetrics().height() + 6
        header = self.table.horizontalHeader().sizeHint().height()
        self.table.setFixedHeight(header + line * min(len(rows), MOST_IN_VIEW) + 2 * self.table.frameWidth())


class PageSetup:
    def __init__(self, document: Document, drawer: Drawer) -> None:
        self._document, self._drawer = document, drawer
        self.extras: dict[type[WeightSliders | RowList], QWidget] = {}
        """Each is built when a page first asks for it."""
        self._page: LessonPage | None = None

    def clear(self) -> None:
        """Takes back what only the page wanted. An answer that the user hid stays hidden."""
        page, self._page = self._page, None
        for extra in self.extras.values():
            extra.hide()
        if page is not None and page.hide_answer:
            self._document.hide_answer(False)
        if page is not None and page.fill:
            self._drawer.fold()

    def apply(self, page: LessonPage) -> None:
        document, drawer = self._document, self._drawer
        self.clear()
        drawer.fold()
        self._page = page
        if page.hide_answer:
            document.hide_answer(True)
        for kind, is_wanted in ((WeightSliders, page.sliders), (RowList, page.list_rows)):
            if is_wanted:
                self._extra(kind).show()
        check_choice("tool", page.tool, TOOLS)
        check_choice("tab", page.tab, drawer.tabs)
        document.set_brush(tool=page.tool or None)
        document.select(page.project.data.ids[np.array(page.select, np.intp) - 1])
        if page.tab:
            drawer.open(page.tab)
        if page.experiment:
            cast(ExperimentsTab, drawer.open("Experiments")).choose(page.experiment)
        if page.panes or page.scheme:
            self._set_up_evaluation(page)
        if page.fill and drawer.fill.isEnabled():
            drawer.fill.trigger()
        if page.run:
            open_run(document, page.run, page.frame - 1)

    def current_page(self) -> LessonPage:
        """Returns the window as it is now, as a page with no text."""
        document, drawer, playback = self._document, self._drawer, self._document.playback
        project = document.project
        title = next((title for title, tab in drawer.tabs.items() if tab.isChecked()), "")
        tab = drawer.pages.currentWidget() if title else None
        selected = project.data.rows_of(document.selection[:MOST_SELECTED]) + 1
        page = LessonPage(
            project if project.pinned else replace(project, probe=None),
            hide_answer=document.hides_answer,
            sliders=self._page is not None and self._page.sliders,
            list_rows=self._page is not None and self._page.list_rows,
            tool=document.tool,
            tab=title,
            fill=drawer.fill.isChecked(),
            experiment=tab.choice.key if isinstance(tab, ExperimentsTab) else "",
            run=playback.name or "",
            frame=playback.index + 1 if playback.name else 1,
            select=tuple(selected.tolist()),
        )
        if not isinstance(tab, EvaluationTab):
            return page
        return replace(
            page, panes=(tab.curves.page.title, tab.results.page.title), scheme=tab.evaluation.scheme
        )

    def _extra(self, kind: type[WeightSliders | RowList]) -> QWidget:
        if kind not in self.extras:
            self.extras[kind] = kind(self._document)
            cast(QBoxLayout, self._drawer.layout()).insertWidget(0, self.extras[kind])
        return self.extras[kind]

    def _set_up_evaluation(self, page: LessonPage) -> None:
        tab = cast(EvaluationTab, self._drawer.open("Evaluation"))
        if not self._document.data.by_time:
            tab.scheme.setCurrentIndex(list(SCHEMES).index(page.scheme) if page.scheme else 0)
        for title in page.panes:
            check_choice("pane", title, tab.pages)
            tab.open(title)
