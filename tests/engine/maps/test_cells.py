import numpy as np
import pytest

from knn_desktop import Dataset, Model, Settings
from knn_desktop.engine.knn.decision import TIE
from knn_desktop.engine.maps.cells import cell_map
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.per_pixel import map_points
from tests.engine.maps.scenes import BOUNDED, blobs, pixel_centers, random_scene


def assert_first_nearest(model, grid, note=None):
    distances = model.space.distances(map_points(model, *pixel_centers(grid).T), model.training.points)
    wanted = (distances <= distances.min(1, keepdims=True) * (1 + TIE)).argmax(1)
    assert np.array_equal(cell_map(model, grid).ravel(), wanted), note


@pytest.mark.usefixtures("deep_walks")
@pytest.mark.parametrize("metric", [*BOUNDED, "hamming"])
def test_a_cell_is_the_first_of_the_nearest_sites(metric):
    for seed in range(20):
        assert_first_nearest(*random_scene(seed, metric, values=seed % 3 == 0), seed)


def test_cells_of_a_large_table():
    assert_first_nearest(Model(blobs(2000)), Grid((-5, 6), (-4, 5), (50, 60)))


@pytest.mark.parametrize("targets", [None, ["a", "b", "a"], [0.5, 1.5, 2.5]])
def test_rows_on_one_spot_share_a_cell_whatever_the_target(targets):
    data = Dataset.from_arrays([(2, 2), (2, 2), (6, 2)], targets)
    cells = cell_map(Model(data, Settings(k=None, scaling="none")), Grid((0, 8), (0, 4), (4, 8)))
    assert len(np.unique(cells[:, :4])) == len(np.unique(cells[:, 4:])) == 1
    assert cells[0, 0] != cells[0, -1]
