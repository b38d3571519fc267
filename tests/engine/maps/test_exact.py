import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import Dataset, InputError, Model, Settings
from knn_desktop.engine.knn.metrics import METRICS
from knn_desktop.engine.knn.weightings import WEIGHTINGS
from knn_desktop.engine.maps import exact
from knn_desktop.engine.maps.exact import exact_map
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.per_pixel import MapKind, map_points
from knn_desktop.engine.maps.tiles import planner, quadtree
from knn_desktop.engine.runtime.progress import Canceled
from tests.engine.maps.scenes import BOUNDED, blobs, pixel_centers, random_scene
from tests.engine.random_tables import LEVELS, random_settings, random_table

VIEW = Grid((-5, 6), (-4, 5), (150, 210))


def assert_equals_predict(model, grid, note=None):
    found, wanted = exact_map(model, grid), model.predict(pixel_centers(grid)).reshape(grid.shape)
    if model.data.has_values:
        np.testing.assert_allclose(found, wanted, rtol=1e-9, atol=1e-9, err_msg=str(note))
    else:
        assert np.array_equal(np.array(model.classes)[found], wanted), note


@pytest.mark.usefixtures("deep_walks")
@pytest.mark.parametrize("metric", METRICS)
def test_every_pixel_equals_predict(metric):
    for seed in range(60 if metric in BOUNDED else 10):
        assert_equals_predict(*random_scene(seed, metric, values=seed % 5 == 0), seed)


@pytest.mark.parametrize("metric", BOUNDED)
def test_every_pixel_equals_predict_when_rows_are_counted_in_bins(metric, monkeypatch):
    monkeypatch.setattr(planner, "MANY_SITES", 0)
    for seed in range(100, 125):
        assert_equals_predict(*random_scene(seed, metric, values=seed % 5 == 0), seed)


@pytest.mark.parametrize(
    "settings",
    [
        Settings(k=1),
        Settings(k=6, metric="mahalanobis"),
        Settings(k=15, metric="chebyshev", balance=True),
        Settings(k=7, metric="manhattan", weighting="inverse"),
        Settings(k=60, metric="minkowski", p=3),
        Settings(k=4, metric="cosine"),
    ],
    ids=Settings.describe,
)
@pytest.mark.parametrize("step", [1e-6, 0.1])
def test_a_large_table_equals_predict(settings, step):
    model = Model(blobs(20_000, step), settings)
    assert_equals_predict(model, Grid((4, -3), (-9, 7), (90, 110)))


@pytest.mark.parametrize("metric", METRICS)
def test_axes_of_every_kind_equal_the_ordinary_answers(metric):
    rng = np.random.default_rng(7)
    # Pixel centers fall on 0, on the flags' 1 and on the lanes' edges.
    grid = Grid((-1.125, 5.125), (-1.125, 3.125), (17, 25))
    xs, ys = pixel_centers(grid).T
    for case in range(30):
        kinds = rng.choice(["numeric", "numeric", "numeric", *LEVELS], rng.choice([1, 2, 2, 2])).tolist()
        data = random_table(rng, kinds, 30, gaps=rng.choice([0, 0.2]), values=case % 3 == 0)
        model = Model(data, replace(random_settings(rng, metric, len(kinds)), degree=int(case % 6 == 0)))
        wanted = model.answers(map_points(model, xs, ys))
        np.testing.assert_allclose(exact_map(model, grid).ravel(), wanted, atol=1e-6, err_msg=str(case))


@pytest.mark.parametrize(
    "settings",
    [
        *(Settings(k=k, metric=metric) for metric in BOUNDED for k in (1, 4)),
        *(Settings(weighting=weighting) for weighting in WEIGHTINGS),
        Settings(k=40),
        Settings(k=None, balance=True),
    ],
    ids=Settings.describe,
)
def test_most_pixels_are_proved_even_among_ties_and_copies(settings, monkeypatch):
    unproved = []
    monkeypatch.setattr(
        exact.WinnerKind, "answer", lambda _, found: unproved.append(len(found.answers)) or found.answers
    )
    found = exact_map(Model(blobs(150, step=0.5), settings), replace(VIEW, shape=(700, 1000)))
    assert len(np.unique(found)) == 3
    assert sum(unproved) < 0.15 * found.size


@pytest.mark.parametrize("unit", [1e-170, 1e-90, 1e140])
@pytest.mark.parametrize("metric", BOUNDED)
def test_extreme_units_equal_predict(metric, unit):
    rng = np.random.default_rng(0)
    data = Dataset.from_arrays(rng.normal(size=(30, 2)) * unit, rng.integers(3, size=30))
    model = Model(data, Settings(metric=metric, p=3, scaling="none"))
    assert_equals_predict(model, Grid((-3 * unit, 3 * unit), (-2 * unit, 2 * unit), (20, 30)))


def test_a_thousand_classes_keep_their_numbers():
    points = np.random.default_rng(0).normal(size=(1000, 2))
    assert_equals_predict(Model(Dataset.from_arrays(points, np.arange(1000))), replace(VIEW, shape=(40, 50)))


@pytest.mark.parametrize("step", [1e-9, 0.5], ids=["distinct", "tied"])
@pytest.mark.parametrize(
    "settings",
    [
        Settings(k=4),
        Settings(k=12),
        Settings(k=5, weighting="inverse"),
        Settings(k=5, balance=True),
        Settings(k=5, positive="0", threshold=0.4),
    ],
    ids=["few", "counted off", "weighted", "balanced", "threshold"],
)
def test_among_many_classes_each_pixel_still_equals_predict(settings, step):
    rng = np.random.default_rng(0)
    points = np.round(rng.normal(size=(900, 2)) / step) * step
    labels = np.where(rng.random(900) < 0.5, rng.integers(3, size=900), np.arange(900))
    model = Model(Dataset.from_arrays(points, labels.astype(str)), settings)
    assert_equals_predict(model, replace(VIEW, shape=(70, 90)))


def test_lists_too_long_to_vote_on_are_split_or_searched(monkeypatch):
    monkeypatch.setattr(quadtree, "MOST_CONTESTED", 2)
    assert_equals_predict(Model(blobs(300, step=0.25), Settings(k=4)), VIEW)


@pytest.mark.parametrize(("rows", "metric"), [(300, "euclidean"), (5000, "manhattan"), (300, "cosine")])
def test_progress_rises_to_one_and_can_cancel(rows, metric):
    model, seen = Model(blobs(rows), Settings(metric=metric)), []
    exact_map(model, VIEW, seen.append)
    assert len(seen) > 3
    assert seen == sorted(seen)
    assert seen[-1] == 1

    def cancel(fraction):
        raise Canceled

    with pytest.raises(Canceled):
        exact_map(model, VIEW, cancel)


def test_a_large_map_needs_little_memory_beyond_itself():
    model = Model(blobs(300))
    tracemalloc.start()
    found = exact_map(model, replace(VIEW, shape=(4001, 5003)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < found.nbytes + 20e6


def test_a_small_table_is_mapped_without_importing_the_tree():
    script = (
        "import sys, numpy as np; from knn_desktop import Dataset, Model;"
        "rng = np.random.default_rng(0);"
        "Model(Dataset.from_arrays(rng.random((300, 2)), rng.integers(3, size=300)))"
        ".regions((0, 1), (0, 1), (700, 1000));"
        "print('scipy.spatial' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_three_attributes_are_refused():
    with pytest.raises(InputError, match="two attributes"):
        exact_map(Model(Dataset.from_arrays(np.eye(3), [1, 2, 3])), VIEW)


def test_far_out_where_every_row_ties_the_map_is_proved_whole(monkeypatch):
    model, asked, query = Model(blobs(300)), [], MapKind.query
    monkeypatch.setattr(
        MapKind, "query", lambda self, xs, *rest: asked.append(len(xs)) or query(self, xs, *rest)
    )
    grid = Grid((-1e12, 1e12), (-1e12, 1e12), (60, 80))
    found = exact_map(model, grid)
    assert sum(asked) < found.size / 20
    assert (found.ravel() == model.predict(pixel_centers(grid))).all()


@pytest.mark.parametrize("shape", [(9, 12), (90, 120)])
def test_a_map_with_fewer_pixels_than_rows_equals_predict(shape):
    model, grid = Model(blobs(20_000)), Grid((-5, 6), (-4, 6), shape)
    assert (exact_map(model, grid).ravel() == model.predict(pixel_centers(grid))).all()


@pytest.mark.parametrize(
    ("x", "shape"), [((0, 1), 5), ((0, 1), (2.5, 3)), ((0, 1), (2, 3, 4)), (1, (2, 3)), (("a", "b"), (2, 3))]
)
def test_a_misshapen_view_is_refused(x, shape):
    with pytest.raises(InputError, match="height, width"):
        Model(blobs(30)).regions(x, (0, 1), shape)
