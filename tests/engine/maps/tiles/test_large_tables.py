"""The shortcuts of large tables: skimming in single precision, likely windows, and thinning by blocks."""

import numpy as np
import pytest

from knn_desktop import Dataset, Model, Settings
from knn_desktop.engine.maps.cells import VoronoiKind, cell_map
from knn_desktop.engine.maps.confidence import confidence_map
from knn_desktop.engine.maps.exact import exact_map
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.per_pixel import MapKind, pixel_map
from knn_desktop.engine.maps.tiles import binned_walk, quadtree
from knn_desktop.engine.runtime.progress import no_progress
from tests.engine.maps.scenes import blobs, pixel_centers

VIEW = Grid((-6, 7), (-5, 6), (110, 130))
SETTINGS = [
    Settings(k=1),
    Settings(k=4),
    Settings(k=16, balance=True),
    Settings(k=6, metric="manhattan"),
    Settings(k=2, metric="chebyshev"),
    Settings(k=5, metric="minkowski", p=1.1),
    Settings(k=12, metric="mahalanobis"),
    Settings(k=3, metric="gower", weights=(1, 7)),
    Settings(k=7, weighting="inverse_square"),
    Settings(k=9, weighting="gaussian", width=0.01),
]


@pytest.fixture
def voted_in_float32(monkeypatch):
    """How many pixels each float32 vote settled."""
    counts, float32_vote = [], quadtree.QuadtreeWalk.float32_vote

    def counting(self, tiles, chosen, *rest):
        left = float32_vote(self, tiles, chosen, *rest)
        counts.append(np.count_nonzero(chosen & ~left) * tiles.side**2)
        return left

    monkeypatch.setattr(quadtree.QuadtreeWalk, "float32_vote", counting)
    return counts


def equals_predict(model, grid):
    return np.array_equal(exact_map(model, grid).ravel(), model.predict(pixel_centers(grid)))


@pytest.mark.parametrize("settings", SETTINGS, ids=Settings.describe)
def test_voted_in_float32_pixels_equal_predict(settings, voted_in_float32, monkeypatch):
    monkeypatch.setattr(quadtree, "WORTH_THREADS", 10_000)
    assert equals_predict(Model(blobs(4000), settings), VIEW)
    assert sum(voted_in_float32) > 500


@pytest.mark.parametrize("jitter", [0, 1e-12, 1e-9, 1e-7, 1e-6])
@pytest.mark.parametrize("settings", SETTINGS[:5], ids=Settings.describe)
def test_ties_that_single_precision_cannot_see_are_left_to_the_exact_vote(settings, jitter, voted_in_float32):
    rng = np.random.default_rng(0)
    lattice = np.indices((45, 45)).reshape(2, -1).T
    data = Dataset.from_arrays(lattice + jitter * rng.normal(size=lattice.shape), rng.integers(3, size=45**2))
    # Pixel centers fall on the rows and halfway between them.
    assert equals_predict(Model(data, settings), Grid((-0.25, 44.75), (-0.25, 44.75), (90, 90)))
    assert voted_in_float32


def test_a_tied_vote_goes_to_the_class_that_is_nearer_by_a_hair(voted_in_float32):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(1000, 2)).repeat(2, 0) + 1e-8 * rng.normal(size=(2000, 2))
    assert equals_predict(Model(Dataset.from_arrays(points, np.arange(2000) % 2), Settings(k=2)), VIEW)
    assert voted_in_float32


def test_values_confidences_and_cells_are_voted_in_float32_too(voted_in_float32):
    data, queries = blobs(4000), pixel_centers(VIEW)
    classes = Model(data, Settings(k=12))
    points = np.array([column.values for column in data.attributes]).T
    values = Model(Dataset.from_arrays(points, points[:, 0] * points[:, 1]))
    for draw, wanted in [
        (lambda: exact_map(values, VIEW), values.predict(queries)),
        (lambda: confidence_map(classes, VIEW), classes.probabilities(queries).max(1)),
        (lambda: cell_map(classes, VIEW), pixel_map(VoronoiKind(classes), VIEW, no_progress).ravel()),
    ]:
        voted_in_float32.clear()
        np.testing.assert_allclose(draw().ravel(), wanted, rtol=1e-9, atol=1e-9)
        assert sum(voted_in_float32) > 500


def test_a_likely_window_that_misses_a_voter_is_not_trusted(monkeypatch):
    likely = binned_walk.SummedAreaTable.likely_windows
    monkeypatch.setattr(
        binned_walk.SummedAreaTable, "likely_windows", lambda *given: likely(*given[:-1], given[-1] / 6)
    )
    assert equals_predict(Model(blobs(20_000), Settings(k=9)), VIEW)


@pytest.mark.parametrize("settings", SETTINGS[1:7], ids=Settings.describe)
@pytest.mark.parametrize("x", [(-9, 10), (1, 14), (9, 20), (-30, -1), (-90, 90)])
def test_tiles_far_from_the_rows_equal_predict(settings, x, monkeypatch):
    monkeypatch.setattr(binned_walk, "THINNED_LOAD", 0)
    monkeypatch.setattr(binned_walk, "WIDE", 3)
    rng = np.random.default_rng(1)
    # With classes at random, a single lost voter shows.
    data = Dataset.from_arrays(rng.normal(size=(3000, 2)).clip(-9, 2), rng.integers(3, size=3000))
    assert equals_predict(Model(data, settings), Grid(x, (-9, 9), (100, 170)))


def test_far_tiles_list_the_rim_of_the_table_and_no_pixel_needs_the_search(monkeypatch):
    longest, asked, visit = [0], [], quadtree.QuadtreeWalk.visit
    monkeypatch.setattr(MapKind, "query", lambda self, xs, *rest: asked.append(len(xs)) or 0 * xs)
    monkeypatch.setattr(
        quadtree.QuadtreeWalk,
        "visit",
        lambda self, tiles: longest.append(tiles.lengths.max()) or visit(self, tiles),
    )
    exact_map(Model(blobs(100_000)), Grid((-7, 8), (-6, 8), (700, 1000)))
    assert not asked
    assert max(longest) < 2000


def test_rows_beyond_the_map_vote_in_far_tiles(monkeypatch):
    monkeypatch.setattr(binned_walk, "THINNED_LOAD", 0)
    monkeypatch.setattr(binned_walk, "WIDE", 3)
    rng = np.random.default_rng(2)
    inside, beyond = rng.uniform((6, 0), (10, 10), (2000, 2)), rng.uniform((-50, 0), (0, 10), (2000, 2))
    data = Dataset.from_arrays(np.vstack([inside, beyond]), rng.integers(3, size=4000))
    assert equals_predict(Model(data, Settings(scaling="none")), Grid((0, 10), (0, 10), (200, 200)))
