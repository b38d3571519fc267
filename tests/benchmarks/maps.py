"""Times the exact map beside one tree query per pixel. Both sides start from the rows.

python -m tests.benchmarks.maps [small] [metrics] [coarse] [large]
"""

import sys
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from knn_desktop import Dataset, Model, Settings
from knn_desktop.engine.maps.grid import Grid
from tests.benchmarks.timing import seconds

REAL = Path(__file__).resolve().parents[3] / "shared" / "data" / "real"
SHAPE = (700, 1000)
WIDTH = 0.3
WEIGHTS = {
    "inverse": lambda d: 1 / d,
    "inverse_square": lambda d: 1 / d**2,
    "gaussian": lambda d: np.exp((d[:1] ** 2 - d**2) / (2 * WIDTH**2)),
    "exponential": lambda d: np.exp((d[:1] - d) / WIDTH),
}


def blobs(rng, rows, classes=3):
    labels = rng.integers(classes, size=rows)
    angles = 2 * np.pi * labels / classes
    return rng.normal(size=(rows, 2)) + 0.6 * classes * np.c_[np.cos(angles), np.sin(angles)], labels


def moons(rng, rows):
    labels, angles = rng.integers(2, size=rows), rng.uniform(0, np.pi, rows)
    arcs = np.c_[np.cos(angles) + labels, (np.sin(angles) - 0.25) * (1 - 2 * labels)]
    return arcs + rng.normal(0, 0.2, (rows, 2)), labels


def rings(rng, rows):
    labels, angles = rng.integers(3, size=rows), rng.uniform(0, 2 * np.pi, rows)
    return (1 + labels + rng.normal(0, 0.25, rows))[:, None] * np.c_[np.cos(angles), np.sin(angles)], labels


def spirals(rng, rows):
    labels, turns = rng.integers(4, size=rows), np.sqrt(rng.random(rows))
    angles = 5 * turns + labels * np.pi / 2
    return turns[:, None] * np.c_[np.cos(angles), np.sin(angles)] + rng.normal(0, 0.05, (rows, 2)), labels


def checkerboard(rng, rows):
    points = rng.uniform(0, 4, (rows, 2))
    return points, points.astype(int).sum(1) % 2


def real_pairs():
    if not REAL.is_dir():
        return
    for name, header, target, pair in [
        ("penguins.csv", 1, 0, (2, 3)),
        ("iris.data", 0, 4, (0, 1)),
        ("wine.data", 0, 0, (1, 7)),
    ]:
        read = partial(np.genfromtxt, REAL / name, delimiter=",", skip_header=header)
        points, labels = read(usecols=pair), read(usecols=target, dtype=str)
        whole = np.flatnonzero(~np.isnan(points).any(1))[-300:]
        yield points[whole], np.unique(labels[whole], return_inverse=True)[1]


def grid_around(points, shape=SHAPE):
    low, high = points.min(0), points.max(0)
    x, y = np.array([low - 0.08 * (high - low), high + 0.08 * (high - low)]).T
    return Grid(tuple(x), tuple(y), shape)


def ours(points, labels, settings, grid):
    return Model(Dataset.from_arrays(points, labels), settings).regions(grid.x, grid.y, grid.shape)


def scaled(points, grid):
    """The rows and the pixels as z-scores."""
    mean, spread = points.mean(0), points.std(0)
    pixels = np.empty((*grid.shape, 2))
    pixels[..., 0], pixels[..., 1] = (grid.xs - mean[0]) / spread[0], (grid.ys[:, None] - mean[1]) / spread[1]
    return (points - mean) / spread, pixels.reshape(-1, 2)


def vote(labels, distances, rows, weighting):
    """With no care for ties, and with the neighbors along the first axis, which is the quicker way."""
    near = labels.astype(np.uint8)[rows]
    if near.ndim == 1:
        return near
    near = np.ascontiguousarray(near.T)
    classes = range(labels.max() + 1)
    if weighting == "uniform":
        return np.array([(near == label).sum(0, dtype=np.uint8) for label in classes]).argmax(0)
    weights = WEIGHTS[weighting](np.ascontiguousarray(distances.T))
    return np.array([np.einsum("kq,kq->q", weights, near == label) for label in classes]).argmax(0)


def pykdtree(points, labels, settings, grid):
    from pykdtree.kdtree import KDTree

    rows, pixels = scaled(points, grid)
    return vote(labels, *KDTree(rows).query(pixels, settings.k, sqr_dists=True), "uniform")


def ckdtree(points, labels, settings, grid):
    from scipy.spatial import cKDTree

    rows, pixels = scaled(points, grid)
    p = {"euclidean": 2, "manhattan": 1, "chebyshev": np.inf}.get(settings.metric, settings.p)
    return vote(labels, *cKDTree(rows).query(pixels, settings.k, p=p, workers=-1), settings.weighting)


def scikit_learn(points, labels, settings, grid):
    from sklearn.neighbors import KNeighborsClassifier

    rows, pixels = scaled(points, grid)
    return KNeighborsClassifier(settings.k, n_jobs=-1).fit(rows, labels).predict(pixels)


def pixels_wrong(points, labels, settings, grid):
    pixels = np.stack(np.meshgrid(grid.xs, grid.ys), -1).reshape(-1, 2)
    model = Model(Dataset.from_arrays(points, labels), settings)
    return int(
        (model.predict(pixels) != np.array(model.classes)[ours(points, labels, settings, grid).ravel()]).sum()
    )


def report(work, tables, settings, peers, shape=SHAPE, repeats=5):
    cases = [(*table, each, grid_around(table[0], shape)) for table in tables for each in settings]
    times = np.array(
        [
            [seconds(partial(ours, *case), repeats), *(seconds(partial(peer, *case), 2) for peer in peers)]
            for case in cases
        ]
    )
    wrong, mine = sum(pixels_wrong(*case) for case in cases), geometric_mean(times[:, 0])
    for peer, theirs in zip(peers, times.T[1:], strict=True):
        ratios = theirs / times[:, 0]
        print(
            f"| {work} | {mine * 1e3:.1f} ms | {peer.__name__.replace('_', '-')} "
            f"| {geometric_mean(theirs) * 1e3:.0f} ms "
            f"| {geometric_mean(ratios):.1f}× ({ratios.min():.1f} to {ratios.max():.1f}) | {wrong} |",
            flush=True,
        )


def run(parts=("small", "metrics", "coarse", "large"), seed=2027):
    """Prints Markdown rows. Times are geometric means over the cases, of the best of a few runs."""
    rng = np.random.default_rng(seed)
    shapes = [shape(rng, 300) for shape in (blobs, moons, rings)]
    print("| Work | kNN Desktop | Peer | Peer's time | Ratio (range) | Pixels unlike `predict` |")
    print("|---|---|---|---|---|---|")
    if "small" in parts:
        tables = [*shapes, *(shape(rng, 60) for shape in (blobs, moons, rings)), *real_pairs()]
        settings = [Settings(k=k) for k in (1, 4, 7, 15)]
        report("1000 × 700 map, 60 to 300 rows, k 1 to 15", tables, settings, [pykdtree, scikit_learn])
    if "metrics" in parts:
        choices = [{"metric": "manhattan"}, {"metric": "chebyshev"}, {"metric": "minkowski", "p": 3}]
        for choice in choices + [{"weighting": name, "width": WIDTH} for name in WEIGHTS]:
            work = "1000 × 700 map, 300 rows, " + ", ".join(
                f"{name} {value}" for name, value in choice.items()
            )
            report(work, shapes, [Settings(k=k, **choice) for k in (5, 10)], [ckdtree])
    if "coarse" in parts:
        report("250 × 175 map, 300 rows", shapes, [Settings(k=k) for k in (1, 5, 15)], [pykdtree], (175, 250))
    if "large" in parts:
        for rows in (20_000, 1_000_000):
            tables = [shape(rng, rows) for shape in (moons, checkerboard, rings, spirals)]
            tables.append(blobs(rng, rows, 5))
            rounded = [(points.round(2), labels) for points, labels in tables]
            for name, some in [("", tables), (", rounded to 2 decimals", rounded)]:
                settings = [Settings(k=5), Settings(k=15)]
                report(f"1000 × 700 map, {rows:,} rows{name}", some, settings, [pykdtree], repeats=2)


if __name__ == "__main__":
    run(sys.argv[1:]) if sys.argv[1:] else run()
