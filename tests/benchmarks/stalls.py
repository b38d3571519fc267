"""Times long jobs in the real window on a million rows: how long each takes, the longest that the window goes
without answering, and how soon Cancel takes hold.

    python -m tests.benchmarks.stalls [ROWS]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from knn_desktop.document.derived.learning import LEARN
from knn_desktop.document.edits import rows
from knn_desktop.document.history import SetCells
from knn_desktop.engine.projection import Axes
from tests.benchmarks.soak import resident_megabytes
from tests.benchmarks.window import private_window

CANCEL_AFTER = 0.7


def write_table(path, count):
    rng = np.random.default_rng(8)
    with path.open("w") as file:
        print(*(f"m{n}" for n in range(1, 11)), "class", sep=",", file=file)
        for start in range(0, count, 10_000):
            labels = rng.integers(3, size=min(10_000, count - start))
            points = rng.normal(size=(len(labels), 10)) + 2.5 * (labels[:, None] == np.arange(10) % 4)
            np.savetxt(file, np.column_stack([points, labels]), ["%.4f"] * 10 + ["c%d"], ",")


class Stopwatch:
    def __init__(self, application):
        self._application, self.most_memory = application, 0

    def time(self, act, is_done):
        """Seconds in all, and the longest gap between two rounds of the event loop."""
        began = last = time.perf_counter()
        act()
        longest = 0
        while True:
            self._application.processEvents()
            now = time.perf_counter()
            longest, last = max(longest, now - last), now
            self.most_memory = max(self.most_memory, resident_megabytes())
            if is_done():
                return now - began, longest
            time.sleep(0.001)


def run(count=1_000_000):
    with private_window() as (application, window), tempfile.TemporaryDirectory() as folder:
        document, live_map, jobs = window.document, window.canvas.live_map, window.document.jobs
        table, stopwatch = Path(folder, "large.csv"), Stopwatch(application)
        write_table(table, count)

        def is_exact():
            return not any(map(jobs.is_busy, ("fit", "vote"))) and live_map.picture is not None and is_fresh()

        def is_fresh():
            return live_map.is_exact and live_map.picture.request.layer == window.canvas.picture.map

        def report(name, act, is_done, key=None):
            """With a job's key, it also starts the job again and cancels it."""
            seconds, longest = stopwatch.time(act, is_done)
            canceled = ""
            if key:
                deadline = time.perf_counter() + min(CANCEL_AFTER, seconds / 2)
                stopwatch.time(act, lambda: time.perf_counter() > deadline)
                wait, _ = stopwatch.time(lambda: jobs.cancel(key), lambda: not jobs.is_busy(key))
                canceled = f"{1000 * wait:.0f} ms"
            print(f"| {name} | {seconds:.2f} s | {1000 * longest:.0f} ms | {canceled} |", flush=True)

        stopwatch.time(lambda: None, is_exact)
        print(f"| {count:,} rows × 10 | Takes | Longest stall | Cancels in |\n|---|---|---|---|")
        report(
            "Drop to the first map",
            lambda: window.files.open(table),
            lambda: len(document.data) == count and live_map.picture,
            "open",
        )
        opening_memory = stopwatch.most_memory
        axes, some = Axes("m1", "m2"), np.array([count // 2])
        report("Change the axes", lambda: document.show(axes=axes), is_exact)
        report("Change k, to the exact map", lambda: document.change_settings("k", k=9), is_exact)
        report("Change the scaling", lambda: document.change_settings("scaling", scaling="range"), is_exact)
        report("Move a point", lambda: document.do("Move", SetCells(some, {axes.x: np.ones(1)})), is_exact)
        report(
            "Add a point", lambda: rows.add_rows(document, {axes.x: np.ones(1), axes.y: np.ones(1)}), is_exact
        )
        report("Delete a point", lambda: rows.delete_rows(document, some), is_exact)
        report("Undo", document.undo, is_exact)
        report("Select all", window.canvas_actions.select_all.trigger, is_exact)
        document.select(some[:0])
        figure, project = Path(folder, "figure.pdf"), Path(folder, "large.knn")
        exporting, saving = window.exporting, window.files.saving
        for name, key, act in (
            (
                "Export a PDF",
                f"write {figure}",
                lambda: exporting._write_figure(window.canvas.picture, exporting.options, figure),
            ),
            (
                "Save the project, as autosave does",
                f"write {project}",
                lambda: saving._write(project, lambda: None),
            ),
            ("Tune", LEARN, lambda: document.learning.run("tune")),
            ("Learn weights by gradient descent", LEARN, lambda: document.learning.run("gradient")),
        ):
            jobs.cancel("score")
            report(name, act, lambda key=key: not jobs.is_busy(key), key)
        print(f"\nMost memory, opening it and then starting to open it again: {opening_memory:,.0f} MB.")


if __name__ == "__main__":
    run(*map(int, sys.argv[1:]))
