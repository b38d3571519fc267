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

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

from knn_desktop import Dataset
from knn_desktop.app import start
from knn_desktop.document.first_projects import fish_project
from knn_desktop.engine.plane import Axes
from knn_desktop.project import Project
from tests.benchmarks.maps import blobs

MOVES = 240
FRAME = 1 / 60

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


def frame_times(application, window, grip, path, button):
    """Moves come at 60 a second, as from a mouse. Each is timed until the window has been repainted."""
    handle, times = window.windowHandle(), []
    QTest.mousePress(handle, button, Qt.KeyboardModifier.NoModifier, grip)
    for right, down in path:
        began = time.perf_counter()
        QTest.mouseMove(handle, grip + QPoint(int(right), int(down)))
        application.processEvents()
        times.append(time.perf_counter() - began)
        time.sleep(max(FRAME - times[-1], 0))
    QTest.mouseRelease(handle, button, Qt.KeyboardModifier.NoModifier, grip)
    settle(application, window)
    return 1000 * np.array(times)


def gestures(window):
    """Name, where to press, the offsets to move through, and the button."""
    canvas, turns = window.canvas, np.linspace(0, 4 * np.pi, MOVES)
    loop = 110 * np.column_stack([np.sin(turns), np.cos(turns) - 1])

    def spot(at):
        return canvas.mapTo(
            window, (QPointF(*canvas.frame.to_screen(*at)) + canvas.area.scenePos()).toPoint()
        )

    plane, left = canvas.picture.plane, Qt.MouseButton.LeftButton
    row = np.hypot(plane.x - 1, plane.y + 1).argmin()
    yield "Drag a point", spot((plane.x[row], plane.y[row])), loop, left
    yield "Drag the probe", spot(window.document.project.probe), loop, left
    yield "Pan", spot((0, 0)), loop, Qt.MouseButton.MiddleButton
    slider = window.right.settings.k.slider
    travel = (slider.width() - 14) / slider.maximum()
    handle = slider.mapTo(window, QPoint(int(7 + travel * slider.value()), slider.height() // 2))
    # Every move lands on another k, from 1 to 25 and back.
    ks = np.abs(np.arange(MOVES) % 48 - 24) - slider.value()
    yield "Move the k slider", handle, np.column_stack([ks * travel, 0 * ks]), left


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


def run(sizes=(300, 10_000, 100_000, 1_000_000)):
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program is compiled once
    with private_window() as (application, window):
        time_frames(application, window, sizes)
        window.document.open(fish_project(), "Fish")
        ours, peer = launch_seconds(LAUNCH), launch_seconds(PEER_LAUNCH)
    print(f"\nLaunch to the first map: {ours:.2f} s; a scikit-learn script takes {peer:.2f} s.")


def time_frames(application, window, sizes):
    print("| Pointer event to painted frame | Median | 95th percentile | Longest |\n|---|---|---|---|")
    for _ in range(100):  # the second after launch, in which the app finishes loading
        application.processEvents()
        time.sleep(0.01)
    for rows in sizes:
        data = Dataset.from_arrays(*blobs(np.random.default_rng(rows), rows))
        window.document.open(Project(data, axes=Axes("column 1"), probe=(0, 1), pinned=True), "Blobs")
        settle(application, window)
        for name, *gesture in gestures(window):
            median, high, longest = np.percentile(frame_times(application, window, *gesture), [50, 95, 100])
            cells = f"{name}, {rows:,} rows", f"{median:.1f} ms", f"{high:.1f} ms", f"{longest:.0f} ms"
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    run(*([[int(rows) for rows in sys.argv[1:]]] if sys.argv[1:] else []))
