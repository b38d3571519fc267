import numpy as np
import pytest

from knn_desktop import Dataset, InputError, Model, Settings
from knn_desktop.engine.maps.confidence import confidence_map
from knn_desktop.engine.maps.grid import Grid
from tests.engine.maps.scenes import BOUNDED, blobs, pixel_centers, random_scene


def assert_equals_probabilities(model, grid, note=None):
    wanted = model.probabilities(pixel_centers(grid)).max(1)
    np.testing.assert_allclose(confidence_map(model, grid).ravel(), wanted, atol=1e-6, err_msg=str(note))


@pytest.mark.usefixtures("deep_walks")
@pytest.mark.parametrize("metric", [*BOUNDED, "hamming"])
def test_confidence_is_the_winners_probability(metric):
    for seed in range(25):
        assert_equals_probabilities(*random_scene(seed, metric), seed)


@pytest.mark.parametrize("weighting", ["uniform", "inverse"])
def test_confidence_on_a_large_table(weighting):
    model = Model(blobs(5000), Settings(weighting=weighting))
    assert_equals_probabilities(model, Grid((-5, 6), (-4, 5), (90, 110)))


def test_values_have_no_confidence():
    with pytest.raises(InputError, match="holds values"):
        confidence_map(Model(Dataset.from_arrays(np.eye(2), [0.5, 1.5])), Grid((0, 1), (0, 1), (2, 2)))
