"""Times the real window: from a pointer event to its painted frame, and from launch to the first map.

    python -m tests.benchmarks.window [ROWS ...]

It uses the display if there is one (xvfb-run serves), and else draws off screen.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from itertools import product

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from knn_desktop import Dataset
from knn_desktop.app import start
from knn_desktop.document.first_projects import fish_project
from knn_desktop.engine.projection import Axes
from knn_desktop.project import Project
from tests.benchmarks.maps import blobs
from tests.benchmarks.scale import heading, row, table
from tests.benchmarks.timing import seconds

MOVES = 96
FRAME = 1 / 60
PLAIN = Qt.KeyboardModifier.NoModifier


def wave(x, noise):
    return Dataset.from_arrays(x[:, None], np.sin(3 * x) + 0.3 * noise, ["number 0"])


TABLES = {
    "numeric": lambda rng, rows: Dataset.from_arrays(*blobs(rng, rows), ["number 0", "number 1"]),
    "mixed": partial(table, kind="mixed", gaps=0.05),
    "heavily tied": partial(table, kind="heavily tied"),
    "a curve": lambda rng, rows: wave(rng.normal(size=rows), rng.normal(size=rows)),
}

LAUNCH = """
import os
from knn_desktop.app import start
application, window = start([])
while window.canvas.live_map.picture is None:
    application.processEvents()
window.canvas.viewport().repaint()
print(flush=True)
os._exit(0)
"""
PEER_LAUNCH = """
import os, numpy as np, matplotlib.figure
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.neighbors import KNeighborsClassifier
points = np.random.default_rng(0).random((60, 2))
figure = matplotlib.figure.Figure()
model = KNeighborsClassifier().fit(points, np.arange(60) % 3)
DecisionBoundaryDisplay.from_estimator(model, points, response_method="predict", ax=figure.add_subplot())
figure.savefig(os.devnull, format="raw")
print(flush=True)
os._exit(0)
"""


def launch_seconds(script):
    times = []
    for _ in range(5):
        began = time.perf_counter()
        with subprocess.Popen(
            [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as app:
            assert app.stdout.readline(), "it did not start"
            times.append(time.perf_counter() - began)
    return np.median(times)


def settle(application, window):
    analysis, live_map = window.document.analysis, window.canvas.live_map
    while analysis.scene is None or not live_map.is_exact or window.document.jobs.is_busy("fit"):
        application.processEvents()
        time.sleep(0.001)
    application.processEvents()


def frame_times(application, window, moves):
    """Moves come at 60 a second, as from a mouse. Each is timed until the window has been repainted."""
    times = []
    for move in moves:
        began = time.perf_counter()
        move()
        application.processEvents()
        times.append(time.perf_counter() - began)
        time.sleep(max(FRAME - times[-1], 0))
    settle(application, window)
    return 1000 * np.array(times)


def loop_milliseconds():
    """The median time of a fixed loop, which shows when a shared processor runs slow."""
    return 1000 * seconds(lambda: [str(number) for number in range(40_000)], 30, np.median)


def spot(window, at):
    canvas = window.canvas
    return canvas.mapTo(window, (QPointF(*canvas.frame.to_screen(*at)) + canvas.area.scenePos()).toPoint())


def dragging(window, grip, path=None, button=Qt.MouseButton.LeftButton):
    """Through these offsets, or twice round a circle."""
    handle, turns = window.windowHandle(), np.linspace(0, 4 * np.pi, MOVES)
    QTest.mousePress(handle, button, PLAIN, grip)
    for right, down in 110 * np.column_stack([np.sin(turns), np.cos(turns) - 1]) if path is None else path:
        yield partial(QTest.mouseMove, handle, grip + QPoint(int(right), int(down)))
    QTest.mouseRelease(handle, button, PLAIN, grip)


def drag_a_point(window):
    projection, data = window.canvas.picture.projection, window.document.data
    nearest = np.hypot(projection.x - 1, projection.y + 1).argmin()
    yield from dragging(window, spot(window, (projection.x[nearest], projection.y[nearest])))
    assert window.document.data is not data, "the drag missed its point"


def zoom(window):
    viewport = window.canvas.viewport()
    middle, still = QPointF(viewport.rect().center()), (Qt.MouseButton.NoButton, PLAIN)
    for way in np.repeat([1, -1, -1, 1], MOVES // 4).tolist():
        turn = QPoint(0, 30 * way)
        event = QWheelEvent(middle, middle, QPoint(), turn, *still, Qt.ScrollPhase.NoScrollPhase, False)
        yield partial(QApplication.sendEvent, viewport, event)


def slide_k(window):
    slider = window.right.settings.k.slider
    travel = (slider.width() - 14) / slider.maximum()
    handle = slider.mapTo(window, QPoint(int(7 + travel * slider.value()), slider.height() // 2))
    # Every move lands on another k, from 1 to 25 and back.
    ks = np.abs(np.arange(MOVES) % 48 - 24) - slider.value()
    return dragging(window, handle, np.column_stack([ks * travel, 0 * ks]))


GESTURES = {
    "Drag a point": drag_a_point,
    "Drag the probe": lambda window: dragging(window, spot(window, window.document.project.probe)),
    "Pan": lambda window: dragging(window, spot(window, (0, 0)), button=Qt.MouseButton.MiddleButton),
    "Zoom": zoom,
    "k slider": slide_k,
}


@contextmanager
def private_window():
    """The application and its window, apart from the user's own layout and recovery files."""
    if sys.platform == "linux" and "DISPLAY" not in os.environ:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home)
        application, window = start([])
        sys.excepthook = sys.__excepthook__
        window.resize(1280, 720)
        yield application, window
        window._close_anyway()


def run(sizes=(300, 2400, 10_000, 100_000, 1_000_000)):
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program is compiled once
    with private_window() as (application, window):
        time_frames(application, window, sizes)
        window.document.open(fish_project(), "Fish")
        ours, peer = launch_seconds(LAUNCH), launch_seconds(PEER_LAUNCH)
    print(f"\nLaunch to the first map: {ours:.2f} s; a scikit-learn script takes {peer:.2f} s.")


def time_frames(application, window, sizes):
    print(
        "Milliseconds from a pointer event to its frame: the median, the 95th percentile and the longest.\n"
    )
    heading("Table", *GESTURES, "A fixed loop")
    for _ in range(100):  # the second after launch, in which the app finishes loading
        application.processEvents()
        time.sleep(0.01)
    for (kind, make), rows in product(TABLES.items(), sizes):
        data = make(np.random.default_rng(rows), rows)
        axes = Project.of(data).axes if data.has_values else Axes("number 0", "number 1")
        window.document.open(Project(data, axes=axes, probe=(0, 1), pinned=True), kind)
        window.document.set_brush(tool="add")
        settle(application, window)
        times = (frame_times(application, window, moves(window)) for moves in GESTURES.values())
        row(
            f"{kind}, {rows:,}",
            *("{:.1f}, {:.1f}, {:.0f}".format(*np.percentile(t, [50, 95, 100])) for t in times),
            f"{loop_milliseconds():.1f}",
        )


if __name__ == "__main__":
    run(*([[int(rows) for rows in sys.argv[1:]]] if sys.argv[1:] else []))
