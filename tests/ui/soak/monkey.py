"""Works a window at random. No step waits for the last one's jobs, so they race as an impatient user's do."""

import time
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QDoubleSpinBox,
    QMessageBox,
    QScrollBar,
    QTabBar,
    QTableView,
    QToolButton,
    QWidget,
)

from knn_desktop.document.derived import evaluation, learning
from knn_desktop.document.derived.value import Derived
from knn_desktop.document.edits import cells, classes, columns, rows, settings
from knn_desktop.document.edits.second_file import load_queries
from knn_desktop.engine.data.column import KINDS, LOG_KINDS
from knn_desktop.engine.knn.measures import MEASURES
from knn_desktop.engine.learning import rivals
from knn_desktop.examples.example_file import EXAMPLES, shipped
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.tables.scoring_roles import can_be_group, dates_of
from knn_desktop.ui.panels import settings as settings_panel
from knn_desktop.ui.tabs.drawer import TabPage
from knn_desktop.ui.tabs.evaluation import importance

CONTROLS = QAbstractButton, QAbstractSlider, QComboBox, QDoubleSpinBox, QTabBar, QTableView
QUICK_METHODS = ("best-k", "threshold", "info-gain", "select", "nca", "condense", "edit")
LONGEST_WAIT = 120
MOST_ROWS_TO_LEARN = 1000


def write_tables(folder, rng, with_large=False):
    """Plain and mixed, classes and values, and one that is refused. Each has a second file beside it."""

    def numbers(rows):
        return rng.normal(50, 10, rows).round(1)

    def words(rows, *choices):
        return rng.choice(choices, rows)

    def study(rows):
        """With a group, a date, gaps, and a signal that Auto finds."""
        dose, site = rng.lognormal(2, 1, rows).round(2), words(rows, "north", "south", "east")
        table = {
            "subject": [f"S{number}" for number in rng.integers(12, size=rows)],
            "seen": np.datetime64("2030-01-01") + rng.integers(400, size=rows),
            "dose": dose,
            "site": site,
            "age": np.where(rng.random(rows) < 0.15, "", numbers(rows).astype(str)),
            "ward": rng.integers(6, size=rows),
        }
        return table, np.log(dose) + 0.5 * (site == "east") + rng.normal(0, 0.2, rows)

    def patients(rows):
        table, effect = study(rows)
        return table | {"class": np.array(["well", "weak", "ill"])[np.digitize(effect, [2.3, 3])]}

    def prices(rows):
        table, effect = study(rows)
        return table | {"price": (100 * np.exp(effect)).round(1)}

    def mixed(rows):
        return {
            **{name: numbers(rows) for name in "uvw"},
            "gaps": words(rows, "", "1.5", "2", "7"),
            "flag": words(rows, "yes", "no"),
            "tree": words(rows, "ash", "elm", "oak", ""),
            "label": words(rows, "a<b", "鮭", ""),
        }

    def pair(rows):
        x = numbers(rows)
        return {"x": x, "y": numbers(rows), "class": np.where(x + rng.normal(0, 3, rows) > 57, "b", "a")}

    makers = {
        "patients": patients,
        "prices": prices,
        "mixed": mixed,
        "pair": pair,
        "answers": lambda rows: {name: words(rows, "red", "green", "blue") for name in (*"pqr", "class")},
        "curve": lambda rows: {"time": numbers(rows), "target": numbers(rows)},
        "surface": lambda rows: {"east": numbers(rows), "north": numbers(rows), "target": numbers(rows)},
        "empty": lambda rows: {},
    }
    for name, make in (makers | {"large": pair} if with_large else makers).items():
        for suffix, size in (("", 4000 if name == "large" else 70), (" second", 15)):
            table = make(size)
            lines = [table, *zip(*table.values(), strict=True)]
            text = "\n".join(",".join(map(str, line)) for line in lines)
            (folder / f"{name}{suffix}.csv").write_text(text, "utf-8")
    return [*makers, *["large"] * with_large]


@contextmanager
def quick_learning():
    """In threads, and with a small forest. Starting a process takes as long as a hundred steps."""

    def run(work, *arguments, progress, worker=None):
        return work(*arguments, progress=progress)

    with ExitStack() as patches:
        for module in (evaluation, learning, importance, rivals, settings_panel):
            patches.enter_context(patch.object(module, "in_subprocess", run))
        patches.enter_context(patch.object(learning.Learning, "stand_by", lambda *_: None))
        patches.enter_context(patch.object(rivals, "TREES", 3))
        yield


class Monkey:
    def __init__(self, window, folder, seed, with_large=False):
        self.window, self.document, self.canvas = window, window.document, window.canvas
        self.folder, self.rng = folder, np.random.default_rng(seed)
        self.tables = write_tables(folder, self.rng, with_large)
        self.table = self.tables[0]
        self.steps = {
            self.control: 25,
            self.stroke: 12,
            self.key: 12,
            self.history: 10,
            self.column: 7,
            self.tab: 7,
            self.setting: 5,
            self.row: 4,
            self.classes: 4,
            self.scoring: 7,
            self.improve: 2,
            self.learn: 1,
            self.predict_file: 2,
            self.type_a_case: 2,
            self.load: 0.7,
            self.mix: 1,
        }

    def pick(self, choices):
        choices = list(choices)
        return choices[self.rng.integers(len(choices))]

    def step(self):
        odds = np.array(list(self.steps.values()))
        with self.document.refusals():
            list(self.steps)[self.rng.choice(len(odds), p=odds / odds.sum())]()
        self.turn()

    def turn(self):
        """One round of the event loop. A question is answered, and any other dialog is closed."""
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if box := QApplication.activeModalWidget() or QApplication.activePopupWidget():
            if isinstance(box, QMessageBox):
                (box.button(QMessageBox.StandardButton.Discard) or self.pick(box.buttons())).click()
            else:
                box.close()
            self.window.activateWindow()

    def rest(self):
        """Until nothing is being computed or about to be."""

        def is_busy():
            self.turn()
            jobs = self.document.jobs
            if jobs.is_busy() or any(page.rest.isActive() for page in self.window.findChildren(TabPage)):
                return True
            if any(each.is_pending for each in self.window.findChildren(Derived)):
                return True
            self.canvas.viewport().repaint()  # which asks for the map
            return jobs.is_busy() or (self.canvas.isVisible() and not self.canvas.live_map.is_exact)

        self.document.playback.pause()
        deadline = time.monotonic() + LONGEST_WAIT
        while is_busy():
            assert time.monotonic() < deadline, f"never at rest; jobs: {[*self.document.jobs._running]}"
            time.sleep(0.01)

    def control(self):
        """Works any control that is on show, mostly of the open tab."""
        page = self.window.drawer.pages
        holder = page if page.isVisible() and self.rng.random() < 0.7 else self.window.centralWidget()
        found = [
            each
            for each in holder.findChildren(QWidget)
            if isinstance(each, CONTROLS) and each.isVisible() and each.isEnabled()
            if not isinstance(each, QScrollBar) and not (isinstance(each, QToolButton) and each.menu())
        ]
        match control := self.pick(found or [None]):
            case QAbstractButton():
                control.click()
            case QComboBox():
                self.choose(control)
            case QAbstractSlider():
                control.setValue(self.rng.integers(control.minimum(), control.maximum() + 1))
            case QDoubleSpinBox():
                control.stepBy(self.pick([-3, -1, 1, 3]))
            case QTabBar():
                control.setCurrentIndex(self.pick(filter(control.isTabVisible, range(control.count()))))
            case QTableView():
                self.click_on(self.pick([control, control, control.horizontalHeader()]).viewport())

    def click_on(self, widget):
        spot = QPointF(*self.rng.random(2) * widget.size().toTuple()).toPoint()
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier, spot)

    def stroke(self):
        if not self.canvas.isVisible():
            return
        area, scene = self.canvas.area.geometry(), self.canvas.picture
        spots = self.rng.random((self.pick([1, 1, 3, 5]), 2)) * (area.width(), area.height())
        if scene is not None and len(scene.projection.x) and self.rng.random() < 0.5:
            row = self.rng.integers(len(scene.projection.x))
            on_row = self.canvas.frame.to_screen(scene.projection.x[row], scene.projection.y[row])
            spots[0] = np.clip(on_row, 0, (area.width(), area.height()))
        path = [self.canvas.mapTo(self.window, (area.topLeft() + QPointF(*at)).toPoint()) for at in spots]
        button = Qt.MouseButton.RightButton if self.rng.random() < 0.2 else Qt.MouseButton.LeftButton
        handle, plain = self.window.windowHandle(), Qt.KeyboardModifier.NoModifier
        QTest.mousePress(handle, button, plain, path[0])
        for spot in path[1:]:
            QTest.mouseMove(handle, spot)
        QTest.mouseRelease(handle, button, plain, path[-1])

    def press(self, key):
        self.canvas.setFocus()
        QTest.keySequence(self.window.windowHandle(), QKeySequence(key))

    def key(self):
        layers = [f"Alt+{n}" for n in range(1, 10)]
        teaching = [*"CNH..,R", "Shift+C", "Shift+C", "Shift+R", "F5", "PgDown", "PgUp"]
        editing = [*"AAASSBEP123LFF+-", "Del", "Esc", "Esc", "Left", "Return", "Ctrl+P"]
        self.press(self.pick([*layers, *teaching, *editing]))

    def history(self):
        self.press(self.pick(["Ctrl+Z", "Ctrl+Z", "Ctrl+Shift+Z"]))

    def choose(self, combo):
        if combo.isEnabled() and combo.count():
            combo.setCurrentIndex(self.rng.integers(combo.count()))

    def setting(self):
        panel, axes = self.window.right.settings, self.window.axes
        if self.rng.random() < 0.7:
            fields = (panel.fields[name] for name in ("metric", "weighting", "scaling"))
            self.choose(self.pick([*fields, axes.x_choice, axes.y_choice]))
        else:
            self.trigger(self.window.steps.menu.actions())

    def trigger(self, actions):
        self.pick(actions).trigger()

    def some_rows(self, most):
        return np.sort(self.rng.permutation(self.document.data.ids)[: self.rng.integers(most) + 1])

    def column(self):
        document, data = self.document, self.document.data
        name, numbers = self.pick(data.names), [c.name for c in data.columns if c.kind in LOG_KINDS]
        weight = self.pick([0, 0.5, 3])
        self.pick(
            [
                lambda: columns.use_column(document, name, not data[name].used),
                lambda: columns.set_kind(document, name, self.pick(KINDS)),
                lambda: columns.set_weight(document, self.pick(data.attributes).name, weight),
                lambda: columns.set_target(document, self.pick([name, name, name, None])),
                lambda: columns.rename_column(document, name, f"{name[:8]} {self.rng.integers(99)}"),
                lambda: columns.set_log(document, self.rng.permutation(numbers)[:2].tolist(), bool(weight)),
                lambda: columns.set_log(document, {data.target} & {*numbers}, bool(weight)),
                self.window.tables.fill.trigger,
            ]
        )()

    def row(self):
        document, data = self.document, self.document.data
        name = self.pick(data.names)
        self.pick(
            [
                lambda: cells.type_into(document, self.some_rows(2), name, self.pick(["", "7", "-2", "oak"])),
                lambda: cells.paste_block(document, self.some_rows(1), data.index_of(name), "7\t1\n8\n\toak"),
                lambda: rows.delete_rows(document, self.some_rows(8)),
                lambda: rows.add_empty_row(document),
                lambda: document.select(self.some_rows(2)),
                self.window.tables.check.trigger,
            ]
        )()

    def classes(self):
        document, data, panel = self.document, self.document.data, self.window.legend.classes
        if not data.class_names:
            return
        level = self.rng.integers(len(data.class_names))
        members, other = data.ids[data.target_column.values == level], self.pick([*data.class_names, "new"])
        self.pick(
            [
                lambda: self.trigger([panel.add, panel.remove, self.window.canvas_actions.select_all]),
                lambda: classes.rename_class(document, level, f"{self.pick('amz')}{self.rng.integers(99)}"),
                lambda: cells.type_into(document, members, data.target, other),
            ]
        )()

    def scoring(self):
        document, data = self.document, self.document.data
        if data.target is None:
            return
        groups = [c.name for c in data.columns if can_be_group(c) and c.name != data.target]
        scores = [key for key, measure in MEASURES.items() if measure.for_classes == data.has_classes]
        edits = [
            lambda: columns.set_group(document, self.pick([None, *groups])),
            lambda: columns.set_time(document, self.pick([None, *(c.name for c in dates_of(data))])),
            lambda: settings.choose_score(document, self.pick(scores)),
        ]
        for_classes = [
            lambda: settings.choose_positive(document, self.pick(data.class_names)),
            lambda: settings.set_threshold(document, self.pick([None, 0.2, 0.7])),
            lambda: settings.catch_share(document, 0.9, lambda _, new: settings.apply_catch(document, new)),
            lambda: document.change_settings("Balance", balance=not document.project.settings.balance),
        ]
        self.pick(edits + for_classes if data.class_names else edits)()

    def improve(self):
        """It waits, as `learn` does, since the next step would only stop the learning."""
        if len(self.document.data) <= MOST_ROWS_TO_LEARN:
            self.window.status.improve.improvement.improve()
            self.document.jobs.finish(learning.IMPROVE)

    def learn(self):
        document, method = self.document, self.pick(QUICK_METHODS)
        if len(document.data) <= MOST_ROWS_TO_LEARN:
            document.learning.run(method)
            document.jobs.finish(learning.LEARN)
            if run := document.learning.runs.get(method):
                settings.apply_learning(document, run)

    def predict_file(self):
        load_queries(self.document, self.folder / f"{self.table} second.csv", ReadOptions(), lambda: None)

    def type_a_case(self):
        self.window.tables.show_queries("form")
        form = self.window.drawer.open("Queries").form_cells
        if form.attributes:
            line = self.rng.integers(len(form.attributes))
            form.setData(form.index(line, 1), self.pick(["0", "-3", *form.attributes[line].texts()[:4]]))

    def tab(self):
        self.trigger([*self.window.drawer.tabs.values(), *[self.window.drawer.tabs["Evaluation"]] * 4])

    def load(self, table=None):
        if table is None and self.rng.random() < 0.2:
            self.window.files.open(self.pick(shipped(EXAMPLES)))
        else:
            self.table = table or self.pick(self.tables)
            self.window.files.open(self.folder / f"{self.table}.csv")

    def mix(self):
        """Opens a study with several features at once, which single steps would seldom bring together."""
        self.load(self.pick(["patients", "prices"]))
        self.rest()
        document, has_classes = self.document, self.table == "patients"
        if document.name != f"{self.table}.csv":  # it was taken for a second file
            return
        features = [
            lambda: columns.set_time(document, "seen"),
            lambda: columns.set_log(document, ["dose"] if has_classes else ["dose", "price"], True),
            lambda: settings.add_panel(document),
            self.improve,
            self.improve,
            self.scoring,
            self.type_a_case,
            self.predict_file,
            self.tab,
        ]
        for feature in features:
            if self.rng.random() < 0.5:
                feature()
