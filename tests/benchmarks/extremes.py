"""Tables that are extreme in one way: rows, attributes or classes.

python -m tests.benchmarks.extremes [labels] [tune] [gower] [pdf] [mahalanobis] [classes] [wide]
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from knn_desktop import Dataset, Model, Settings
from knn_desktop.document.derived.analysis import SCORE_SAMPLE
from knn_desktop.engine.evaluation.scores import quick_score
from knn_desktop.engine.learning.cross_validation import learn_and_score
from knn_desktop.files.projects.archive import write_project
from knn_desktop.project import Project
from tests.benchmarks import maps, scale, search
from tests.benchmarks.timing import seconds, timed

MILLION = 1_000_000
RNG = np.random.default_rng(18)


def labels():
    points, codes = maps.blobs(RNG, MILLION)
    texts = np.array(["salmon", "sea bass", "eel"])[codes]
    for given in (texts, texts.astype(object)):
        ours = seconds(lambda given=given: Dataset.from_arrays(points, given), 3)
        bare = seconds(lambda: Dataset.from_arrays(points), 3)
        peer = seconds(lambda given=given: pd.factorize(given), 3)
        yield f"A million labels as {given.dtype}", f"{ours - bare:.3f} s; pandas.factorize {peer:.3f} s"
    for shape in (maps.blobs, maps.moons, maps.rings, maps.spirals, maps.checkerboard):
        points, codes = shape(RNG, MILLION)
        case = Settings(), maps.grid_around(points)
        ours = seconds(
            partial(maps.ours, points, np.array(["salmon", "sea bass", "eel", "cod"])[codes], *case), 3
        )
        peer = seconds(partial(maps.pykdtree, points, codes, *case), 3)
        yield f"A map from such arrays, {shape.__name__}", f"{ours:.2f} s; {peer / ours:.1f}× pykdtree"


def million_by_ten():
    codes = RNG.integers(3, size=MILLION)
    return Dataset.from_arrays(RNG.normal(size=(MILLION, 10)) + codes[:, None] / 2, codes)


def tune():
    data = million_by_ten()
    took, outcome = timed(lambda: learn_and_score("tune", data, Settings()))
    yield "Tune, a million rows × 10", f"{took:.0f} s; {outcome.before.text} → {outcome.after.text}"


def gower():
    data = scale.table(RNG, MILLION, "mixed", gaps=0.1)
    took, score = timed(lambda: quick_score(Model(data, Settings(metric="gower")), most_rows=SCORE_SAMPLE))
    yield "The first score under Gower with gaps, a million rows", f"{took:.1f} s; {score.full_text}"


def plot_seconds(data, name):
    """Of the whole command, from its launch."""
    with tempfile.TemporaryDirectory() as folder:
        write_project(Project.of(data), Path(folder, "table.knn"))
        command = [
            sys.executable,
            "-m",
            "knn_desktop.cli",
            "plot",
            f"{folder}/table.knn",
            "-o",
            f"{folder}/{name}",
        ]
        return seconds(lambda: subprocess.run(command, check=True, capture_output=True), 2)


def pdf():
    yield "Export a PDF of a million rows × 10", f"{plot_seconds(million_by_ten(), 'figure.pdf'):.1f} s"


def mahalanobis():
    data = Dataset.from_arrays(RNG.normal(size=(60, 10_000)), np.arange(60) % 2)
    took = seconds(lambda: Model(data, Settings(metric="mahalanobis")).leave_one_out())
    yield "Leave-one-out under Mahalanobis, 60 rows × 10,000", f"{took:.1f} s"


def classes():
    points = RNG.normal(size=(3000, 2))
    for count in (3, 1000):
        took = plot_seconds(Dataset.from_arrays(points, np.arange(3000) % count), "figure.png")
        yield f"knn plot, 3,000 rows in {count:,} classes", f"{took:.1f} s"


def wide():
    rows, codes = search.unrelated(RNG, 25_000, 500)
    case = rows[5000:], codes[5000:], rows[:5000]
    ours, peer = (seconds(lambda each=each: each(*case), 3) for each in (search.ours, search.faiss_flat))
    yield "5,000 queries on 20,000 rows × 500", f"{ours:.2f} s; {peer / ours:.2f}× faiss"
    training, queries = (each.astype(np.float32) for each in case[::2])
    bare = seconds(lambda: [(block @ queries.T).shape for block in np.split(training, 20)], 3)
    yield "The float32 matrix product in that, alone", f"{bare:.2f} s; {peer / bare:.2f}× faiss"


PARTS = {part.__name__: part for part in (labels, tune, gower, pdf, mahalanobis, classes, wide)}


def run(names=PARTS):
    for name in names:
        for work, result in PARTS[name]():
            print(f"| {work} | {result} |", flush=True)


if __name__ == "__main__":
    run(sys.argv[1:] or PARTS)
