"""Times exact prediction beside scikit-learn and faiss, and Gower neighbors beside R and the gower package.

python -m tests.benchmarks.search [prediction] [gaps] [gower]

Every side starts from the rows. Peak memory needs Linux.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import numpy as np

from knn_desktop import Dataset, Model, Settings

K, QUERIES, CLASSES = 5, 5000, 4
SHAPES = [(10_000, 16), (50_000, 16), (20_000, 64), (50_000, 128), (10_000, 784), (50_000, 784)]
GOWER_ROWS = 10_000


def clusters(rng, rows, attributes):
    """Overlapping classes in correlated attributes."""
    labels = rng.integers(CLASSES, size=rows)
    hidden = rng.normal(size=(rows, 12)) + rng.normal(size=(CLASSES, 12))[labels]
    return hidden @ rng.normal(size=(12, attributes)) + rng.normal(size=(rows, attributes)), labels


def unrelated(rng, rows, attributes):
    """The worst case: no few axes tell much about a distance."""
    return rng.normal(size=(rows, attributes)), rng.integers(CLASSES, size=rows)


def ours(rows, labels, queries):
    return Model(Dataset.from_arrays(rows, labels), Settings(K, scaling="none")).predict(queries)


def scikit_learn(rows, labels, queries, algorithm="brute"):
    from sklearn.neighbors import KNeighborsClassifier

    return KNeighborsClassifier(K, algorithm=algorithm, n_jobs=-1).fit(rows, labels).predict(queries)


def scikit_learn_tree(*case):
    return scikit_learn(*case, "kd_tree")


def faiss_flat(rows, labels, queries):
    import faiss

    index = faiss.IndexFlatL2(rows.shape[1])
    index.add(rows.astype(np.float32))
    near = labels[index.search(queries.astype(np.float32), K)[1]]
    return (near[:, :, None] == np.arange(CLASSES)).sum(1).argmax(1)


def seconds(job, case):
    """The best of a few runs; fewer, if they are long."""
    times = []
    while len(times) < 5 and sum(times) < 3:
        time.sleep(0.15)  # the last library's threads spin for a while
        start = time.perf_counter()
        job(*case)
        times.append(time.perf_counter() - start)
    return min(times)


def beside(theirs, mine):
    return f"{theirs:.2f} s ({theirs / mine:.1f}×)"


def prediction(rng):
    print(f"| Predict {QUERIES:,} queries, k = {K} | kNN Desktop | scikit-learn's best | faiss, flat |")
    print("|---|---|---|---|")
    for table, (rows, attributes) in product((clusters, unrelated), SHAPES):
        points, labels = table(rng, rows + QUERIES, attributes)
        case = points[:rows], labels[:rows], points[rows:]
        mine = seconds(ours, case)
        # In more attributes its trees take many times as long as its brute force.
        methods = [scikit_learn, scikit_learn_tree] if attributes <= 16 else [scikit_learn]
        best = beside(min(seconds(method, case) for method in methods), mine)
        flat = beside(seconds(faiss_flat, case), mine) if find_spec("faiss") else "not installed"
        print(
            f"| {rows:,} rows × {attributes}, {table.__name__} | {mine:.2f} s | {best} | {flat} |", flush=True
        )


def gaps(rng):
    """The peer cannot leave an attribute out, so it predicts the table with its gaps filled."""
    from knn_desktop.engine.learning.methods import learn

    ways = ("euclidean", "manhattan", "cosine", "mahalanobis", "gower", "nca")
    print(f"| {QUERIES:,} queries, 100,000 rows, a tenth blank | {' | '.join(ways)} | scikit-learn, filled |")
    print("|---" * (len(ways) + 2) + "|")
    for attributes in (4, 10, 30):
        points, labels = clusters(rng, 100_000 + QUERIES, attributes)
        points[rng.random(points.shape) < 0.1] = np.nan
        data, filled = Dataset.from_arrays(points[QUERIES:], labels[QUERIES:]), np.nan_to_num(points)
        every = [learn(way, data, Settings(K)) if way == "nca" else Settings(K, way) for way in ways]
        times = [
            seconds(lambda *case: Model(*case[:2]).predict(case[2]), (data, s, points[:QUERIES]))
            for s in every
        ]
        peer = seconds(scikit_learn, (filled[QUERIES:], labels[QUERIES:], filled[:QUERIES], "auto"))
        print(
            f"| {attributes} attributes | {' | '.join(f'{time:.2f} s' for time in (*times, peer))} |",
            flush=True,
        )


# Each in a process of its own. After loading the table, it prints its seconds and the rise in peak memory.
PYTHON = """
import re, sys, time, numpy as np
{setup}
def peak(): return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1e3
before, start = peak(), time.perf_counter()
{work}
print(time.perf_counter() - start, peak() - before)
"""
OURS = PYTHON.format(
    setup="import scipy.spatial, knn_desktop as knn; data = knn.read_table(sys.argv[1], target=None)",
    work=f"knn.Model(data, knn.Settings({K + 1}, 'gower')).neighbors(data)",
)
GOWER = PYTHON.format(
    # Given codes, it is many times as quick as on a frame with text.
    setup="import gower, pandas; table = pandas.read_csv(sys.argv[1]); words = table.dtypes != float\n"
    "cells = np.array([table[name].factorize()[0] if words[name] else table[name] for name in table]).T",
    work="matrix = gower.gower_matrix(cells, cat_features=words.to_numpy())\n"
    f"[row.argpartition({K})[:{K + 1}].copy() for row in matrix]",
)
DAISY = """
library(cluster); table <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE, na.strings = "")
line <- function() grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
peak <- function() as.numeric(gsub("[^0-9]", "", line())) / 1e3
before <- peak(); seconds <- system.time(daisy(table, "gower"))[["elapsed"]]
cat(seconds, peak() - before)
"""


def write_mixed(path, rng, gaps):
    """Six numbers and four categories."""
    numbers = np.exp(clusters(rng, GOWER_ROWS, 6)[0] / 10).round(3).astype(str)
    words = [rng.choice(list("abcdefgh"[:states]), GOWER_ROWS) for states in (2, 3, 5, 8)]
    cells = np.column_stack([numbers, *words])
    cells[rng.random(cells.shape) < gaps] = ""
    header = ",".join(f"attribute{place}" for place in range(cells.shape[1]))
    np.savetxt(path, cells, "%s", ",", header=header, comments="")


def measured(*command):
    return tuple(map(float, subprocess.check_output(command, stderr=subprocess.DEVNULL).split()))


def gower(rng):
    print(
        f"| Gower neighbors of {GOWER_ROWS:,} mixed rows | kNN Desktop | R's daisy, distances only | gower |"
    )
    print("|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path, script = Path(folder) / "mixed.csv", Path(folder) / "daisy.R"
        script.write_text(DAISY)
        peers = [
            shutil.which("Rscript") and ("Rscript", script),
            find_spec("gower") and (sys.executable, "-c", GOWER),
        ]
        for name, gaps in [("no gaps", 0), ("a tenth of the cells missing", 0.1)]:
            write_mixed(path, rng, gaps)
            mine, memory = min(measured(sys.executable, "-c", OURS, path) for _ in range(3))
            results = [peer and measured(*peer, path) for peer in peers]
            cells = [f"{beside(r[0], mine)}, {r[1]:.0f} MB" if r else "not installed" for r in results]
            print(f"| {name} | {mine:.2f} s, {memory:.0f} MB | {' | '.join(cells)} |", flush=True)


def run(parts=("prediction", "gaps", "gower"), seed=2027):
    for part in parts:
        {"prediction": prediction, "gaps": gaps, "gower": gower}[part](np.random.default_rng(seed))
        print()


if __name__ == "__main__":
    run(sys.argv[1:]) if sys.argv[1:] else run()
