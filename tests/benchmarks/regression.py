"""Local regression beside statsmodels' KernelReg, and the time to redraw the curve."""

import os
import time
from dataclasses import replace

import numpy as np

from knn_desktop import Dataset, Model, Settings
from tests.benchmarks.timing import timed

ROWS = QUERIES = 5_000
CURVE_ROWS, CURVE_PIXELS = 300, 800
CURVES = {
    "mean of 5": Settings(),
    "line through 15": Settings(k=15, degree=1),
    "Gaussian average": Settings(k=None, weighting="gaussian", width=0.1),
    "Gaussian line": Settings(k=None, weighting="gaussian", width=0.1, degree=1),
    "Gaussian parabola": Settings(k=None, weighting="gaussian", width=0.1, degree=2),
    "exponential parabola": Settings(k=None, weighting="exponential", width=0.1, degree=2),
}


def noisy_wave(rows, attributes, rng):
    points = rng.uniform(0, 10, (rows, attributes))
    return points, np.sin(points).sum(1) + rng.normal(0, 0.3, rows)


def beside_statsmodels(attributes, width):
    from statsmodels.nonparametric.kernel_regression import KernelReg

    rng = np.random.default_rng(5)
    (points, values), (queries, _) = noisy_wave(ROWS, attributes, rng), noisy_wave(QUERIES, attributes, rng)
    settings = Settings(k=None, weighting="gaussian", width=width, scaling="none", degree=1)
    ours, found = timed(lambda: Model(Dataset.from_arrays(points, values), settings).predict(queries), 3)
    peer = KernelReg(values, points, "c" * attributes, "ll", bw=[width] * attributes, rng=0)
    theirs, expected = timed(lambda: peer.fit(queries)[0], 2)
    print(
        f"| Local linear, {QUERIES:,} queries on {ROWS:,} × {attributes}, width {width} | {ours:.3f} s "
        f"| statsmodels {theirs:.2f} s | {theirs / ours:.1f}×; gap {abs(found - expected).max():.0e} |",
        flush=True,
    )


def curve(name, settings):
    data = Dataset.from_arrays(*noisy_wave(CURVE_ROWS, 1, np.random.default_rng(6)))
    seconds, _ = timed(lambda: Model(data, settings).regions((-1, 11), (0, 1), (1, CURVE_PIXELS)), 20)
    print(f"| Curve of {CURVE_ROWS} rows at {CURVE_PIXELS} pixels, {name} | {1000 * seconds:.1f} ms | | |")


def redraw(name, settings, band):
    """From a change of settings until the canvas is painted, with the exact curve and the probe."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from PySide6.QtCore import QEvent
    from PySide6.QtWidgets import QApplication

    from knn_desktop.document.document import Document
    from knn_desktop.project import Layers, Project
    from knn_desktop.ui.canvas.canvas import Canvas

    application = QApplication.instance() or QApplication([])
    data = Dataset.from_arrays(*noisy_wave(CURVE_ROWS, 1, np.random.default_rng(6)))
    project = replace(Project.of(data, settings), probe=(5, 0), pinned=True, layers=Layers(band=band))
    document = Document(project, "curve")
    canvas = Canvas(document)
    canvas.resize(CURVE_PIXELS, 600)
    canvas.show()
    seconds = []
    for step in range(40):
        start = time.perf_counter()
        document.change_settings("Change width", width=settings.width * (1 + step / 100))
        application.processEvents()
        while document.analysis.scene_is_pending:  # a slow fit lands in a later frame
            time.sleep(0.0002)
            application.processEvents()
        seconds.append(time.perf_counter() - start)
    document.jobs.close()
    canvas.deleteLater()
    application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    print(f"| The same on the canvas, {name}, {band=} | {1000 * np.median(seconds):.1f} ms a frame | | |")


def run():
    for attributes, width in ((1, 2), (1, 0.3), (1, 0.03), (2, 0.5)):
        beside_statsmodels(attributes, width)
    for name, settings in CURVES.items():
        curve(name, settings)
        for band in (False, True):
            redraw(name, settings, band)


if __name__ == "__main__":
    run()
