from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import Dataset, Model, Settings
from knn_desktop.engine.knn.weightings import WEIGHTINGS
from knn_desktop.engine.maps.exact import exact_map
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.kernels import cluster_tree, dual_tree
from knn_desktop.engine.maps.per_pixel import MapKind
from tests.engine.maps.scenes import BOUNDED, blobs, pixel_centers, random_scene

KERNELS = [name for name, weighting in WEIGHTINGS.items() if weighting.has_width]


def equals_predict(model, grid):
    return np.array_equal(
        np.array(model.classes)[exact_map(model, grid)].ravel(), model.predict(pixel_centers(grid))
    )


@pytest.fixture
def always_lumps(monkeypatch):
    monkeypatch.setattr(dual_tree, "MANY_SITES", 0)
    monkeypatch.setattr(dual_tree, "is_separable", lambda *_: False)
    monkeypatch.setattr(cluster_tree, "FEWEST", 1)


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_kernel_is_convex_in_the_squared_distance(kernel):
    weights = WEIGHTINGS[kernel].weigh(np.sqrt(np.linspace(0, 30, 500))[None], 1.3)[0]
    assert (np.diff(weights, 2) > 0).all()


@pytest.mark.usefixtures("always_lumps")
@pytest.mark.parametrize("metric", [metric for metric in BOUNDED if metric != "cosine"])
def test_every_pixel_equals_predict(metric):
    for seed in range(30):
        model, grid = random_scene(seed, metric)
        settings = replace(model.settings, k=None, weighting=KERNELS[seed % len(KERNELS)])
        assert equals_predict(Model(model.data, settings), grid), seed


@pytest.mark.usefixtures("always_lumps")
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "mahalanobis"])
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("width", [0.03, 0.4, 3])
def test_close_votes_among_mixed_classes_equal_predict(metric, kernel, width):
    rng = np.random.default_rng(0)
    data = Dataset.from_arrays(rng.normal(size=(900, 2)) @ [[1, 0.5], [0, 1]], rng.integers(2, size=900))
    model = Model(data, Settings(None, metric, weighting=kernel, width=width, balance=True))
    assert equals_predict(model, Grid((-4, 4), (-4, 4), (30, 40)))


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_large_table_is_mapped_without_weighing_most_rows(kernel, monkeypatch):
    weighed, asked, query = [], [0], MapKind.query
    mean_weights = dual_tree.DualTreeWalk._mean_weights
    monkeypatch.setattr(
        dual_tree.DualTreeWalk,
        "_mean_weights",
        lambda self, tiles, *rest: weighed.append(len(tiles.sites)) or mean_weights(self, tiles, *rest),
    )
    monkeypatch.setattr(
        MapKind, "query", lambda self, xs, *rest: asked.append(len(xs)) or query(self, xs, *rest)
    )
    model = Model(blobs(30_000), Settings(None, weighting=kernel, width=0.2))
    assert equals_predict(model, Grid((-6, 7), (-5, 6), (20, 30)))
    assert 0 < sum(weighed) + 30_000 * sum(asked) < 600 * 30_000 / 20
