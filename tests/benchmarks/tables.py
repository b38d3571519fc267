"""The longest stall of the window from each step in the tabs, on a long table and on a wide one.

python -m tests.benchmarks.tables
"""

import time

import numpy as np

from knn_desktop import Dataset
from knn_desktop.document.edits.cells import type_into
from knn_desktop.document.edits.columns import rename_column, set_weight, use_column
from knn_desktop.document.edits.rows import add_rows, delete_rows, relabel_selection
from knn_desktop.engine.projection import Axes
from knn_desktop.project import Project
from tests.benchmarks.stalls import Stopwatch
from tests.benchmarks.window import private_window

TABS = ("Queries", "Distances", "Attributes", "Table")
SETTLING = 0.3
"""Seconds in which the timers that follow a step run out."""


def steps(window, rows, columns):
    document, rng = window.document, np.random.default_rng(5)
    classes = rng.integers(3, size=rows)
    data = Dataset.from_arrays(rng.normal(size=(rows, columns - 1)) + classes[:, None], classes)
    yield "Show", lambda: document.open(Project(data, axes=Axes("column 1", "column 2")), "Table")
    yield "Select one row", lambda: document.select(data.ids[5:6])
    for title in TABS:
        yield f"Open {title}", lambda title=title: window.drawer.open(title)
        yield "… and edit a cell", lambda: type_into(document, data.ids[5:6], "column 4", str(rng.random()))
        yield "… and add a row", lambda: add_rows(document, {"column 1": np.ones(1)})
    grid = window.drawer.open("Table").grid
    yield "Sort", lambda: grid.horizontalHeader().sectionClicked.emit(3)
    yield "Scroll to the end", grid.scrollToBottom
    yield "Delete a row", lambda: delete_rows(document, document.selection)
    yield "Select every other row", lambda: document.select(document.data.ids[::2])
    yield "Select all", window.canvas_actions.select_all.trigger
    yield "… and undo the deletion", document.undo
    yield "… and relabel them", lambda: relabel_selection(document)
    yield "… and delete them", lambda: delete_rows(document, document.selection)
    yield "… and undo that", document.undo
    yield "Open Attributes again", lambda: window.drawer.open("Attributes")
    yield "Change a weight", lambda: set_weight(document, "column 9", 2)
    yield "Ignore a column", lambda: use_column(document, "column 8", False)
    yield "Rename a column", lambda: rename_column(document, "column 7", "seven")
    yield "Fold the tabs", window.drawer.tabs["Attributes"].trigger


def longest_stall(stopwatch, jobs, act):
    """Until its jobs have ended, but for scoring every row."""
    deadline = time.perf_counter() + SETTLING

    def is_done():
        jobs.cancel("score")
        return time.perf_counter() > deadline and not jobs.is_busy()

    return stopwatch.time(act, is_done)[1]


def run():
    with private_window() as (application, window):
        stopwatch, jobs = Stopwatch(application), window.document.jobs
        long, wide = (
            [(name, longest_stall(stopwatch, jobs, act)) for name, act in steps(window, *shape)]
            for shape in ((1_000_000, 10), (100, 20_000))
        )
    print("| Longest stall | 1,000,000 rows × 10 | 100 rows × 20,000 |\n|---|---|---|")
    for (name, first), (_, second) in zip(long, wide, strict=True):
        print(f"| {name} | {1000 * first:.0f} ms | {1000 * second:.0f} ms |")


if __name__ == "__main__":
    run()
