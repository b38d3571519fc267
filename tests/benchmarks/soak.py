"""Works the real window at random, and checks for errors, stale maps and growing memory.

    python -m tests.benchmarks.soak [STEPS [SEED]]

Most steps do not wait for the last one's jobs, so that they race as an impatient user's would.
"""

import gc
import sys
import tempfile
import time
import traceback
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from knn_desktop.document.edits import cells, columns, pasting
from knn_desktop.engine.data.column import KINDS
from knn_desktop.figures.scene import Scene
from knn_desktop.ui.canvas.live_map import MapRequest, render
from knn_desktop.ui.widgets import theme
from tests.benchmarks.window import private_window

CHECK_EVERY = 40


def resident_megabytes():
    status = Path("/proc/self/statm")
    return int(status.read_text().split()[1]) * 4096 / 1e6 if status.exists() else float("nan")


def write_tables(folder, rng):
    """Small and large, plain and mixed, classes and values, and one that is refused."""

    def numbers(rows):
        return [f"{value:.1f}" for value in rng.normal(50, 10, rows)]

    def words(rows, *choices):
        return rng.choice(choices, rows).tolist()

    tables = {
        "pair": {"x": numbers(80), "y": numbers(80), "class": words(80, "a", "b", "c")},
        "large": {"x": numbers(4000), "y": numbers(4000), "class": words(4000, "a", "b")},
        "mixed": {
            **{name: numbers(120) for name in "uvw"},
            "gaps": words(120, "", "1.5", "2", "7"),
            "flag": words(120, "yes", "no"),
            "tree": words(120, "ash", "elm", "oak", ""),
            "label": words(120, "a<b", "鮭", ""),
        },
        "answers": {name: words(60, "red", "green", "blue") for name in ("p", "q", "r", "class")},
        "curve": {"time": numbers(70), "target": numbers(70)},
        "surface": {"east": numbers(40), "north": numbers(40), "target": numbers(40)},
        "empty": {},
    }
    for name, table in tables.items():
        lines = [table, *zip(*table.values(), strict=True)]
        (folder / f"{name}.csv").write_text("\n".join(map(",".join, lines)), "utf-8")
    return sorted(folder.glob("*.csv"))


class Monkey:
    def __init__(self, application, window, files, rng):
        self.application, self.window, self.files, self.rng = application, window, files, rng
        self.document, self.canvas = window.document, window.canvas
        self.steps = {
            self.stroke: 30,
            self.key: 22,
            self.history: 16,
            self.setting: 16,
            self.column: 5,
            self.classes: 3,
            self.axis: 3,
            self.tab: 3,
            self.load: 2,
        }

    def pick(self, choices):
        choices = list(choices)
        return choices[self.rng.integers(len(choices))]

    def step(self):
        odds = np.array(list(self.steps.values()))
        list(self.steps)[self.rng.choice(len(odds), p=odds / odds.sum())]()
        self.turn()

    def turn(self):
        """One round of the event loop, with every question answered by opening or discarding."""
        self.application.processEvents()
        self.application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if isinstance(box := self.application.activeModalWidget(), QMessageBox):
            (box.button(QMessageBox.StandardButton.Discard) or self.pick(box.buttons())).click()
            self.window.activateWindow()

    def stroke(self):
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
        self.press(self.pick([*"AAASSBEP123LFF+-", "Del", "Esc", "Left", "Return", "Ctrl+P", *layers]))

    def history(self):
        self.press(self.pick(["Ctrl+Z", "Ctrl+Z", "Ctrl+Shift+Z"]))

    def choose(self, combo):
        if combo.isEnabled() and combo.count():
            combo.setCurrentIndex(self.rng.integers(combo.count()))

    def setting(self):
        panel = self.window.right.settings
        if self.rng.random() < 0.5:
            self.choose(
                self.pick([panel.fields["metric"], panel.fields["weighting"], panel.fields["scaling"]])
            )
            return
        slider = self.pick([panel.k, panel.k, panel.p, panel.kernel_width]).slider
        slider.setValue(min(self.rng.integers(1 if slider is panel.k.slider else 0, 25), slider.maximum()))

    def column(self):
        document, data = self.document, self.document.data
        name, some = self.pick(data.names), self.rng.permutation(data.ids)[:1]
        with document.refusals():
            self.pick(
                [
                    lambda: columns.use_column(document, name, not data[name].used),
                    lambda: columns.set_kind(document, name, self.pick(KINDS)),
                    lambda: columns.set_weight(
                        document, self.pick(data.attributes).name, self.pick([0, 0.5, 3])
                    ),
                    lambda: columns.set_target(document, self.pick([name, name, None])),
                    lambda: columns.rename_column(document, name, f"{name[:8]} {self.rng.integers(99)}"),
                    lambda: cells.type_into(document, some, name, self.pick(["", "7", "oak"])),
                    lambda: pasting.paste_block(document, some, data.place(name), "7\t1\n8\n\toak"),
                ]
            )()

    def classes(self):
        panel = self.window.legend.classes
        self.pick([panel.add, panel.add, panel.remove, self.window.canvas_actions.select_all]).trigger()

    def axis(self):
        self.choose(self.pick([self.window.axes.x_choice, self.window.axes.y_choice]))

    def tab(self):
        self.pick(self.window.drawer.tabs.values()).trigger()

    def load(self):
        self.window.files.open(self.pick(self.files))

    def map_is_fresh(self):
        """At rest, the pixels on screen are those that a new model of the open project predicts."""

        def is_settled():
            self.turn()
            self.canvas.viewport().repaint()
            busy = any(map(self.document.jobs.is_busy, ("open", "fit", "vote")))
            return not busy and self.canvas.live_map.is_exact

        deadline = time.monotonic() + 120
        while not is_settled():
            assert time.monotonic() < deadline, "the map never came to rest"
            time.sleep(0.002)
        if self.document.analysis.problem:
            return self.canvas.picture is None
        project = self.document.project
        layers = replace(project.layers, mistakes=False, resamples=False)  # slow, and no part of the map
        scene, shown = Scene.of(replace(project, layers=layers)), self.canvas.live_map.picture
        if scene.map is None:
            return shown is None
        fresh = render(MapRequest(scene.map, self.canvas.frame, theme.current()), 1, lambda _: None).content
        return (
            np.array_equal(fresh.points, shown.content.points)
            if scene.map.is_curve
            else fresh == shown.content
        )


def run(steps=20_000, seed=0):
    rng, errors, stale, memory = np.random.default_rng(seed), [], 0, []

    def note(kind, error, trace):
        errors.append("".join(traceback.format_exception(error)))
        if errors.count(errors[-1]) == 1:
            print(errors[-1], file=sys.stderr)

    with private_window() as (application, window), tempfile.TemporaryDirectory() as folder:
        sys.excepthook = note
        monkey = Monkey(application, window, write_tables(Path(folder), rng), rng)
        for step in range(1, steps + 1):
            try:
                monkey.step()
                if step % CHECK_EVERY == 0 and not monkey.map_is_fresh():
                    stale += 1
                    print(f"Stale at step {step}: {window.document.project.settings}", file=sys.stderr)
            except Exception:
                note(*sys.exc_info())
            if step % (steps // 5) == 0:
                gc.collect()
                memory.append(f"{resident_megabytes():.0f}")
    print("| Steps | Errors | Stale maps | Memory after each fifth |\n|---|---|---|---|")
    print(f"| {steps:,} | {len(errors)} | {stale} of {steps // CHECK_EVERY} | {', '.join(memory)} MB |")
    return bool(errors or stale)


if __name__ == "__main__":
    sys.exit(run(*map(int, sys.argv[1:])))
