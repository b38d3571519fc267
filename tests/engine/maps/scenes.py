"""Seeded models and grids that are hard on a map: ties, copies, gaps, offsets and odd views."""

from dataclasses import replace

import numpy as np

from knn_desktop import Dataset, Model
from knn_desktop.engine.maps.grid import Grid
from tests.engine.random_tables import random_settings

BOUNDED = ["euclidean", "manhattan", "chebyshev", "minkowski", "mahalanobis", "gower", "cosine"]
SHAPES = [(48, 64), (37, 91), (1, 150), (130, 1), (3, 70), (1, 1), (80, 80)]


def random_scene(seed, metric, values=False):
    rng = np.random.default_rng(seed)
    rows, classes = rng.choice([1, 2, 5, 20, 60, 150]), rng.choice([1, 2, 2, 3, 3, 5, 12])
    labels = rng.integers(classes, size=rows)
    points = rng.normal(size=(rows, 2)) + rng.normal(size=(classes, 2))[labels]
    if rng.random() < 0.6:
        step = rng.choice([0.1, 0.5, 1])
        points = np.round(points / step) * step
    if rng.random() < 0.1:
        points[:, 1] = points[:, 0] + rng.choice([0, 1e-3]) * points[:, 1]
    if rng.random() < 0.25:
        points[1:][rng.random((rows - 1, 2)) < 0.1] = np.nan
    shape = SHAPES[rng.integers(len(SHAPES))]
    # The last view puts pixel centers on the rows' own grid, where ties are exact.
    on_lattice = (np.array([[-0.5, 0.5]]) * np.array(shape)[::-1, None] + 0.5) / 10
    zoom = rng.choice([1, 1, 1, 1e-3, 1e-9, 30, 1e5, 1e10])
    edges = rng.normal(size=(2, 1)) + zoom * np.array([[-4, 4], [-3, 3]])
    edges = [edges, edges, edges[:, ::-1], on_lattice][rng.integers(4)]
    offset, unit = rng.choice([0, 0, 3, 1.7e9], 2), rng.choice([1, 1, 1, 1e-6, 1e40])
    edges = (edges + offset[:, None]) * unit
    settings = replace(
        random_settings(rng, metric, 2),
        k=[1, 1, 2, 3, 4, 5, 6, 11, 14, 40, None][rng.integers(11)],
        p=float(rng.choice([1, 1.5, 3, 7, 40, 5000])),
        width=float(rng.choice([1e-4, 0.2, 2])),
    )
    if rng.random() < 0.4:
        settings = replace(settings, weighting="uniform")
    model = Model(Dataset.from_arrays((points + offset) * unit, labels * 1.5 if values else labels), settings)
    return model, Grid(tuple(edges[0]), tuple(edges[1]), shape)


def pixel_centers(grid):
    return np.stack(np.meshgrid(grid.xs, grid.ys), -1).reshape(-1, 2)


def blobs(rows, step=1e-6):
    """Three overlapping classes, rounded to a grid."""
    rng = np.random.default_rng(rows)
    labels = rng.integers(3, size=rows)
    points = rng.normal(size=(rows, 2)) + np.array([(-1.5, 0), (2.5, -1), (1, 2.5)])[labels]
    return Dataset.from_arrays(np.round(points / step) * step, labels)
