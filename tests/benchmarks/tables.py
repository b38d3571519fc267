"""How long the window is held up by the tabs: python -m tests.benchmarks.tables"""

import os
import time

import numpy as np

from knn_desktop import Dataset
from knn_desktop.app import start
from knn_desktop.document.cells import type_into
from knn_desktop.document.columns import rename_column, set_weight, use_column
from knn_desktop.document.edits import SetCells
from knn_desktop.document.rows import delete_rows
from knn_desktop.engine.plane import Axes
from knn_desktop.project import Project

TABS = ("Table", "Attributes", "Distances", "Queries")


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application, window = start([])
    document, rng = window.document, np.random.default_rng(5)
    window.resize(1280, 720)

    def settle():
        for _ in range(30):
            time.sleep(0.005)
            application.processEvents()
            document.jobs.cancel("score")
        while document.jobs.is_busy():
            time.sleep(0.005)
            application.processEvents()
            document.jobs.cancel("score")

    def held(do):
        begun = time.perf_counter()
        do()
        application.processEvents()
        return 1000 * (time.perf_counter() - begun)

    def step(name, do):
        print(f"  {name:28}{held(do):8.0f} ms", flush=True)
        settle()

    def load(rows, columns):
        print(f"{rows:,} rows × {columns:,} columns")
        classes = rng.integers(3, size=rows)
        data = Dataset.from_arrays(rng.normal(size=(rows, columns - 1)) + classes[:, None], classes)
        step("show", lambda: document.open(Project(data, axes=Axes("column 1", "column 2")), "Table"))

    def drag():
        ids, frames = document.data.ids[:1], []
        with document.gesture("Move"):
            for x in np.linspace(-2, 2, 60):
                edit = SetCells(ids, {"column 1": np.array([x])})
                frames.append(held(lambda edit=edit: document.do("Move", edit)))
        document.undo()
        settle()
        return np.median(frames)

    def fold():
        for title in TABS:
            if window.drawer.tabs[title].isChecked():
                window.drawer.tabs[title].trigger()

    load(300, 3)
    print(f"  {'drag frame, folded':28}{drag():8.1f} ms")
    for title in TABS:
        window.drawer.open(title)
        settle()
        print(f"  {'drag frame, ' + title:28}{drag():8.1f} ms")

    fold()
    load(1_000_000, 10)
    for title in TABS[::-1]:
        step(f"open {title}", lambda title=title: window.drawer.open(title))
    grid = window.drawer.open("Table").grid
    step("sort", lambda: grid.horizontalHeader().sectionClicked.emit(3))
    step("scroll to the end", grid.scrollToBottom)
    step("select every other row", lambda: document.select(document.data.ids[::2]))
    step("select all", lambda: document.select(document.data.ids))
    step("select one", lambda: document.select(document.data.ids[5:6]))
    step("edit a cell", lambda: type_into(document, document.selection, "column 4", "3"))
    step("delete a row", lambda: delete_rows(document, document.selection))

    fold()
    load(100, 20_000)
    for title in ("Table", "Distances", "Queries", "Attributes"):
        step(f"open {title}", lambda title=title: window.drawer.open(title))
    step("scroll to the end", window.drawer.open("Attributes").grid.scrollToBottom)
    step("set a weight", lambda: set_weight(document, "column 9", 2))
    step("ignore one", lambda: use_column(document, "column 8", False))
    step("rename one", lambda: rename_column(document, "column 7", "seven"))
    document.jobs.close()
    window.files.recovering.autosave.close()


if __name__ == "__main__":
    main()
