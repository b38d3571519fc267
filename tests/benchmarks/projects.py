"""Saving and opening a million rows, and the window's longest pause during that and during exports."""

import os
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas
from PySide6.QtCore import QCoreApplication

from knn_desktop import Dataset
from knn_desktop.app import SWITCH_INTERVAL
from knn_desktop.document.first_projects import fish_project
from knn_desktop.document.jobs import Jobs
from knn_desktop.engine.data.column import Column
from knn_desktop.figure_options import FigureOptions
from knn_desktop.figures.export import FORMATS, export_figure
from knn_desktop.figures.scene import Scene
from knn_desktop.files.projects.archive import read_project, write_project
from knn_desktop.project import Project

ROWS = 1_000_000


def in_background(work):
    """The seconds that a job takes, and the longest that the main thread waits meanwhile."""
    jobs, ticks = Jobs(), [time.perf_counter()]
    jobs.start("work", lambda _: work(), lambda _: None)
    while jobs.is_busy():
        time.sleep(0.001)
        QCoreApplication.processEvents()
        ticks.append(time.perf_counter())
    jobs.close()
    return f"{ticks[-1] - ticks[0]:.2f} s, longest pause {1000 * np.diff(ticks).max():.0f} ms"


def pickled(frame, path):
    with path.open("wb") as file:
        frame.to_pickle(file)
        file.flush()
        os.fsync(file.fileno())


def run():
    _application = QCoreApplication.instance() or QCoreApplication()
    sys.setswitchinterval(SWITCH_INTERVAL)
    rng = np.random.default_rng(7)
    plain = Dataset.from_arrays(rng.normal(size=(ROWS, 10)), rng.integers(0, 3, ROWS))
    names = Column("name", "id", np.arange(ROWS, dtype=float), tuple(f"specimen {n}" for n in range(ROWS)))
    tables = {"": plain, " with names": replace(plain, columns=(names, *plain.columns))}
    with tempfile.TemporaryDirectory() as folder:
        path, theirs = Path(folder, "large.knn"), Path(folder, "large.pickle")
        for label, data in tables.items():
            frame = pandas.DataFrame(
                {c.name: c.texts() if c.kind == "id" else c.values for c in data.columns}
            )
            works = {
                "Save": (partial(write_project, Project(data), path), partial(pickled, frame, theirs)),
                "Open": (partial(read_project, path), partial(pandas.read_pickle, theirs)),
            }
            for verb, (ours, peer) in works.items():
                own, other = in_background(ours), in_background(peer)
                print(f"| {verb} a million rows × 10{label} | {own} | pandas pickle {other} | |")
        scene = Scene.of(fish_project())
        for place, kind in enumerate(("png", *FORMATS)):
            work = partial(
                export_figure, scene, Path(folder, f"map.{kind}"), FigureOptions().with_size("column")
            )
            when = "" if place else ", the first time"
            print(f"| Export {kind.upper()} in the background{when} | {in_background(work)} | | |")


if __name__ == "__main__":
    run()
